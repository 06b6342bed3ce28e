"""Turns the Python keywords that messages name in backticks into the running command's flags."""

import ast
import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

import typer
from typer.core import TyperGroup, TyperOption

from clinecast.core.errors import InputError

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

    def mended(self, remedy: Mapping[str, Any]) -> str:
        """The whole command with the flags for `remedy`. They come last, and so overrule."""
        typed = self.arguments
        flags = [word for keyword, value in remedy.items() for word in self._words(keyword, value)]
        end = typed.index("--") if "--" in typed else len(typed)
        return shlex.join(["clinecast", *typed[:end], *flags, *typed[end:]])

    def message(self, fault: InputError) -> str:
        """The cause, then the commands that mend it, where this command has the flags for them."""
        remedies = [fault.remedy, *fault.choices.values()]
        if any(keyword not in self.options for remedy in remedies for keyword in remedy):
            return self.with_flags(fault.cause)
        advice = fault.advice(lambda remedy: f"run:\n{self.mended(remedy)}")
        return self.with_flags(fault.cause) + advice

    def _words(self, keyword: str, value: Any) -> list[str]:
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
            return shlex.join(self._words(keyword, ast.literal_eval(literal)))
        except (ValueError, SyntaxError, TypeError):
            return match[0]
