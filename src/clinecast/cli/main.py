"""The `clinecast` command: gathers the subcommands and turns faults into exit codes."""

import gc
import logging
import signal
import sys
from typing import Annotated

import typer

from clinecast.cli import demo, eddies, files, forecast, links, outlook, verify, water
from clinecast.cli.bars import progress_bars
from clinecast.cli.command_line import CommandLine
from clinecast.cli.process_settings import tune_process
from clinecast.cli.quick_start import with_quick_start
from clinecast.core.errors import InputError
from clinecast.core.version import __version__
from clinecast.core.wording import spelling

_STOP_SIGNALS = [stop for stop in signal.Signals if stop.name in ("SIGTERM", "SIGHUP")]

# Rich's help pages take several times as long to start as plain ones.
app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for commands in (demo, forecast, outlook, verify, water, links, files, eddies):
    for command in commands.app.registered_commands:
        command.callback = command.callback and with_quick_start(command.callback)
for commands in (demo, forecast, outlook, verify, water, links, files):
    app.add_typer(commands.app)
app.add_typer(eddies.app, name="eddies")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"clinecast {__version__}")
        raise typer.Exit


@app.callback()
def _common(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Predict the upper ocean from its own past profiles."""


def _unwind(number: int, _frame: object) -> None:
    """Unwinding, unlike dying at once, clears half-written scratch files."""
    # A closing terminal hangs up twice, and the second must not cut the clearing short.
    for stop in _STOP_SIGNALS:
        signal.signal(stop, lambda _number, _frame: None)
    sys.exit(128 + number)


class _NoteFormat(logging.Formatter):
    """Notes may come from Dask's threads, which do not inherit the context's spelling."""

    def __init__(self, typed: CommandLine) -> None:
        super().__init__()
        self._typed = typed

    def format(self, record: logging.LogRecord) -> str:
        text = super().format(record)
        return self._typed.with_flags(text) if record.name == "clinecast" else text


def main() -> None:
    """Run the command line. Status 2 means bad input, 1 a failure of the system, 130 Ctrl-C."""
    typed = CommandLine(app, sys.argv[1:])
    spelling.set(typed.with_flags)
    notes = logging.StreamHandler()
    notes.setFormatter(_NoteFormat(typed))
    logging.basicConfig(handlers=[notes])
    for stop in _STOP_SIGNALS:
        # Under nohup a hang-up is ignored, and must stay so.
        if signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, _unwind)
    tune_process()
    try:
        with progress_bars():
            app(prog_name="clinecast")
    except InputError as fault:
        print(f"clinecast: {typed.message(fault)}", file=sys.stderr)
        sys.exit(2)
    except OSError as fault:
        print(f"clinecast: {typed.with_flags(str(fault))}", file=sys.stderr)
        sys.exit(1)
    finally:
        gc.freeze()
