"""Each command's flags are the keywords of the function that docs/reference.md gives for it."""

import inspect
import re
import typing
from pathlib import Path

import pytest
from typer.core import TyperGroup
from typer.main import get_command

import clinecast
from clinecast.cli.command_line import CommandLine
from clinecast.cli.main import app

REFERENCE = (Path(__file__).parents[2] / "docs" / "reference.md").read_text("utf-8")
# The command decides this one by whether it was given an output.
PYTHON_ONLY = {"hindcast": {"scores_only"}}


def command_names(group):
    for name, command in group.commands.items():
        if isinstance(command, TyperGroup):
            yield from (f"{name} {inner}" for inner in command_names(command))
        else:
            yield name


def keyword_defaults(command):
    (name,) = re.findall(rf"^\| `{command} [^`]*` \| `(\w+)` \|", REFERENCE, re.MULTILINE)
    function = getattr(clinecast, name)
    defaults = {}
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind is parameter.VAR_KEYWORD:
            (typed_dict,) = typing.get_args(typing.get_type_hints(function)[parameter.name])
            defaults |= dict.fromkeys(typing.get_type_hints(typed_dict))
        else:
            defaults[parameter.name] = parameter.default
    return defaults


@pytest.mark.parametrize("command", list(command_names(get_command(app))))
def test_flags_are_the_keywords(command):
    options = CommandLine(app, command.split()).options
    defaults = keyword_defaults(command)
    first = next(iter(defaults))
    if first not in options:
        del defaults[first]  # The command's argument.
    assert set(options) == set(defaults) - PYTHON_ONLY.get(command, set())

    for keyword, option in options.items():
        flag = option.opts[0].removeprefix("--").replace("-", "_")
        assert flag == keyword or (keyword, flag) == ("names", "name")
        if not option.required:
            assert option.default == defaults[keyword], keyword
