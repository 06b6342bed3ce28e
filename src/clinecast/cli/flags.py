"""Turns the Python keywords that messages name in backticks into the running command's flags."""

import ast
import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

import typer
from typer.core import TyperGroup, TyperOption

# Backticks inside quotes, a word or a path belong to a user's title or file name.
_KEYWORD = re.compile(r"(?<![^\s(])`(?P<keyword>\w+)(?:=(?P<literal>[^`\n]+))?`(?![\w/]|\.\w)")


class CommandLine:
    """The words that a user typed after `clinecast`, and the options of the command they name."""

    def __init__(self, app: typer.Typer, arguments: Sequence[str]) -> None:
        command = typer.main.get_command(app)
        for word in arguments:
            if isinstance(command, TyperGroup):
                command = command.commands.get(word, command)
        self.arguments = list(arguments)
        self.options = {p.name: p for p in command.params if isinstance(p, TyperOption)}

    def with_flags(self, text: str) -> str:
        """`text` with `train_until` as --train-until, and `model='ridge'` as --model ridge."""
        return _KEYWORD.sub(self._as_flag, text)

    def words(self, keyword: str, value: Any) -> list[str]:
        """What to type in order to pass `value` for `keyword`."""
        option = self.options[keyword]
        flag = option.opts[0]
        if value is True:
            return [flag]
        if isinstance(value, Mapping):
            value = [f"{role}={text}" for role, text in value.items()]
        texts = [str(item) for item in (value if isinstance(value, list | tuple) else [value])]
        if option.multiple:
            return [word for text in texts for word in (flag, text)]
        return [flag, *texts] if option.nargs > 1 else [flag, ",".join(texts)]

    def _as_flag(self, match: re.Match[str]) -> str:
        keyword, literal = match["keyword"], match["literal"]
        if keyword not in self.options or any(match[0] in word for word in self.arguments):
            return match[0]
        if literal is None:
            return self.options[keyword].opts[0]
        try:
            return shlex.join(self.words(keyword, ast.literal_eval(literal)))
        except (ValueError, SyntaxError, TypeError):
            return match[0]
