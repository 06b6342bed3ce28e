"""Arguments and options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

Inputs = Annotated[
    list[str],
    typer.Argument(metavar="INPUT...", help="Files, a folder, a quoted glob, an archive or a URL."),
]
Output = Annotated[Path, typer.Option("--output", "-o", help="Where to write the result.")]
TableOutput = Annotated[Path, typer.Option("--output", "-o", help="A .csv or .xlsx to write.")]
Report = Annotated[
    Path | None, typer.Option("--report", metavar="PAGE.html", help="Also write a report.")
]
Scheduler = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="Run on this dask.distributed cluster."),
]

# The keywords of `read.reading.Reading`, which would load NumPy before `--help` could answer.
# Each has its flag, its type, what follows the flag, and its help. A test keeps the two in step.
_READING: dict[str, tuple[str, Any, str, str]] = {
    "region": ("--region", tuple[float, float, float, float], "W E S N", "Keep this box."),
    "depth": ("--depth", tuple[float, float], "TOP BOTTOM", "Keep these depths, in metres."),
    "period": ("--period", tuple[str, str], "FIRST LAST", "Keep these dates, as in 1993 2020-06."),
    "step": ("--step", str, "week|1|2|3|cast", "Average to weeks or months, or keep every cast."),
    "levels": ("--levels", str, "0,10,20", "Depths in metres for sigma levels and casts."),
    "names": ("--name", list[str], "ROLE=NAME", "Name a variable or column: temperature=T2."),
    "units": ("--units", list[str], "ROLE=UNIT", "State units: depth=ft."),
    "origin": ("--origin", str, "DATE", "The date that the input's times count from."),
    "dates": ("--dates", str, "dmy|mdy|ymd", "How a table spells dates such as 01/02/20."),
    "encoding": ("--encoding", str, "NAME", "The encoding of text that is not Unicode: cp949."),
    "flags": ("--flags", str, "SCHEME", "The scheme of a file's quality flags: woce, wod, none."),
    "vtransform": ("--vtransform", int, "1|2", "The transform of ROMS files that do not say."),
}


Command = Callable[..., None]


def option(kind: Any, follows: str, text: str) -> Any:
    """The annotation of an option that may be left out. `follows` is what follows its flag."""
    return Annotated[kind | None, typer.Option(metavar=follows, help=text)]


def with_options(**annotations: Any) -> Callable[[Command], Command]:
    """Give a command shared options; those that were used arrive as its `**options`.

    The others are left out, so that their defaults stand in the Python function alone.
    """
    shared = [
        inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for key, annotation in annotations.items()
    ]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            unused = {key for key in annotations if arguments[key] is None}
            command(**{key: value for key, value in arguments.items() if key not in unused})

        signature = inspect.signature(command)
        own = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
        run.__dict__["__signature__"] = signature.replace(parameters=[*own, *shared])
        run.__annotations__ = {p.name: p.annotation for p in [*own, *shared]}
        return run

    return decorate


def with_reading(command: Command) -> Command:
    """Give a command the options of `open_record`."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        for key in {"names", "units"} & set(arguments):
            arguments[key] = dict(_role_and_value(key, text) for text in arguments[key])
        command(**arguments)

    annotations = {
        key: Annotated[kind | None, typer.Option(flag, metavar=follows, help=text)]
        for key, (flag, kind, follows, text) in _READING.items()
    }
    return with_options(**annotations)(run)


def _role_and_value(keyword: str, text: str) -> tuple[str, str]:
    flag, _kind, follows, _help = _READING[keyword]
    role, equals, value = text.partition("=")
    if not equals:
        raise typer.BadParameter(f"expected {follows}, found {text!r}.", param_hint=flag)
    return role.strip().lower(), value.strip()
