"""Rules that hold for all of the package's source."""

import ast
import re
from collections import Counter
from pathlib import Path

import clinecast

PACKAGE = Path(clinecast.__file__).parent
TREES = {
    file.relative_to(PACKAGE): ast.parse(file.read_text("utf-8")) for file in PACKAGE.rglob("*.py")
}
FLAG = re.compile(r"(?<![\w-])(?:--[a-z][a-z-]+|-o\b)")


def nodes(kind):
    return [
        (file, node)
        for file, tree in TREES.items()
        for node in ast.walk(tree)
        if isinstance(node, kind)
    ]


def test_only_the_command_line_spells_flags():
    """Elsewhere, name the Python keyword in backticks; the command line shows it as its flag."""
    spelt = [
        (file, node.lineno, flag)
        for file, node in nodes(ast.Constant)
        if isinstance(node.value, str)
        for flag in FLAG.findall(node.value)
    ]
    assert spelt
    assert [place for place in spelt if place[0].parts[0] != "cli"] == []


def test_no_two_classes_share_a_name():
    counts = Counter(node.name.lstrip("_") for _file, node in nodes(ast.ClassDef))
    assert counts["InputError"] == 1
    assert [name for name, count in counts.items() if count > 1] == []
