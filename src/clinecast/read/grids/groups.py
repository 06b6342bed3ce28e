"""Reads each group of a netCDF file or Zarr store as if it were a file of its own."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import replace

import xarray as xr

from clinecast.read.grids.stored import Stored
from clinecast.read.sources import Source

Result = tuple[xr.Dataset, list[Source]]

_REFERENCES = ("coordinates", "bounds", "ancillary_variables", "formula_terms")
_COORDINATE = re.compile(
    r"(nav_|sea_water_)?(time2?|date_?time|juld|lat(itude)?|lon(gitude)?|depth|z|pres(sure)?"
    r"|station(_name|_id)?)",
    re.I,
)
_GROUP_OF_COORDINATES = re.compile(r"navigation|coord|geoloc|^grid$", re.I)


def read_by_group(
    read: Callable[[dict[Source, Stored]], Result], files: dict[Source, Stored]
) -> Result:
    """What `read` makes of all the groups of `files`, and the files whose groups it used."""
    groups, file_of = {}, {}
    for source, root in files.items():
        for stored in whole_groups(root):
            own = source if stored is root else replace(source, name=stored.name, named=False)
            groups[own], file_of[own] = stored, source
    dataset, used = read(groups)
    return dataset, list(dict.fromkeys(file_of[group] for group in used))


def whole_groups(root: Stored) -> list[Stored]:
    """Each group that holds variables, with the coordinates and attributes that it inherits."""
    if not any(group.variables for group in root.groups.values()):
        return [root]
    tree = {"/": root, **root.groups}
    return [_completed(tree, path) for path, group in tree.items() if group.variables]


def _completed(tree: dict[str, Stored], path: str) -> Stored:
    above = [other for other in tree if f"{path}/".startswith(other.rstrip("/") + "/")]
    above.sort(key=len, reverse=True)
    beside = [
        other
        for other in tree
        if posixpath.dirname(other) in above
        and _GROUP_OF_COORDINATES.search(posixpath.basename(other))
    ]
    variables = dict(tree[path].variables)
    sizes = dict(tree[path].sizes)

    def inherit(name: str, variable: xr.Variable) -> None:
        if all(sizes.get(dim, size) == size for dim, size in variable.sizes.items()):
            variables.setdefault(name, variable)

    # CF's order of search: a path as given, then the nearest ancestor, then sideways.
    named = {word for variable in variables.values() for word in _references(variable)}
    for reference in sorted(word for word in named if "/" in word):
        folder, name = posixpath.split(posixpath.normpath(posixpath.join(path, reference)))
        if folder in tree and name in tree[folder].variables:
            inherit(name, tree[folder].variables[name])
    for other in above + beside:
        found = tree[other].variables
        wanted = named | {name for name in found if _is_coordinate(name, found[name])}
        wanted |= {word for name in wanted & set(found) for word in _references(found[name])}
        for name in filter(wanted.__contains__, found):
            inherit(name, found[name])
    attrs = {key: value for other in reversed(above) for key, value in tree[other].attrs.items()}
    variables = {name: _without_paths(variable) for name, variable in variables.items()}
    return Stored(tree["/"].name + path.rstrip("/"), variables, attrs)


def _references(variable: xr.Variable) -> list[str]:
    return [word for key in _REFERENCES for word in str(variable.attrs.get(key, "")).split()]


def _is_coordinate(name: str, variable: xr.Variable) -> bool:
    """Measurements are never inherited: they would be read once for every group below them."""
    titles = (name, str(variable.attrs.get("standard_name")))
    declared = {"axis", "positive", "cf_role", "sample_dimension", "instance_dimension"}
    return (
        name in variable.dims
        or any(map(_COORDINATE.fullmatch, titles))
        or bool(declared & set(variable.attrs))
    )


def _without_paths(variable: xr.Variable) -> xr.Variable:
    variable = variable.copy(deep=False)
    for key in set(_REFERENCES) & set(variable.attrs):
        variable.attrs[key] = re.sub(r"\S*/", "", str(variable.attrs[key]))
    return variable
