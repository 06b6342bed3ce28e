"""Time zones as titles and cells name them."""

import re

# AST, BST, CST and IST are left out, as each stands for zones that lie hours apart.
_NAMES_BY_HOURS = {
    -10: "hst", -9: "akst hdt", -8: "pst akdt", -7: "mst pdt", -6: "mdt", -5: "est cdt",
    -4: "edt", -3: "adt brt", -2.5: "ndt", 0: "utc gmt wet", 1: "cet mez west",
    2: "cest mesz eet sast", 3: "eest msk", 8: "awst hkt sgt", 9: "jst kst", 9.5: "acst",
    10: "aest", 10.5: "acdt", 11: "aedt", 12: "nzst", 13: "nzdt",
}  # fmt: skip
ZONE_MINUTES = {
    name: round(60 * hours) for hours, names in _NAMES_BY_HOURS.items() for name in names.split()
}
"""East of Greenwich."""
_ALSO_WORDS = ("est", "wet", "west")
_OFFSET = re.compile(r"(?i)(?:(?:utc|gmt) ?|^(?=.\d\d:?\d\d$))([-+]) ?(\d\d?)(?::?(\d\d)|(\.\d+))?")
_LOCAL = re.compile(r"(?i:local)|(?<![A-Za-z])(LT|[A-Z]{1,2}[SD]T)\b")


def offset_minutes(text: str) -> int | None:
    """East of Greenwich, if `text` states one offset, as "Time, GMT-04:00" and "PDT" do."""
    if found := _OFFSET.search(text.replace("\u2212", "-")):
        hours = float(found[2] + (found[4] or ""))
        return round(60 * hours + int(found[3] or 0)) * (-1 if found[1] == "-" else 1)
    words = [w.lower() for w in re.findall("[A-Z]{3,}|[A-Z]?[a-z]+", text) if w not in _ALSO_WORDS]
    offsets = {ZONE_MINUTES[word] for word in words if word in ZONE_MINUTES}
    return offsets.pop() if len(offsets) == 1 else None


def is_local(title: str) -> bool:
    return _LOCAL.search(title) is not None


def heads_zones(title: str) -> bool:
    return re.search(r"(?i)time[ _.]?zone|(?<![a-z])tz(?![a-z])", title) is not None
