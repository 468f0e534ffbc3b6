"""Results on stdout and everything else on stderr, with users' text kept as text."""

import re
import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

from rich import box
from rich.console import Console
from rich.progress import track
from rich.table import Table
from rich.text import Text

Item = TypeVar("Item")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_UNLIMITED = 10_000
_FLAGS = {
    "columns=": "--columns NAME=COLUMN[,COLUMN...]",
    "units=": "--units NAME=UNIT",
    "platform=": "--platform NAME",
    "step_s": "--step SECONDS",
    "n_folds": "--folds N",
    "n_jobs": "--jobs N",
    "on_error=": "--skip-errors",
}


def printable(text: object) -> str:
    """Text with its control characters spelled out, so that a terminal does not obey them."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], str(text))


def note(message: object) -> None:
    """Write one line to stderr."""
    print(printable(message), file=sys.stderr)


def complain(kind: str, problem: object) -> None:
    """Write an error or a warning as one line, with the flag for any argument that it names."""
    if isinstance(problem, OSError) and problem.filename:
        problem = f"{problem.filename}: {problem.strerror}."
    message = " ".join(str(problem).split())
    if flags := [flag for argument, flag in _FLAGS.items() if argument in message]:
        message += f" On the command line: {' or '.join(flags)}."
    note(f"{kind}: {message}")


def show(text: object) -> None:
    """Write lines to stdout."""
    print(*map(printable, str(text).split("\n")), sep="\n")


def show_table(header: Sequence[str], lines: Iterable[Sequence[object]]) -> None:
    """Write a table to stdout. In a pipe it is never wrapped."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in header:
        table.add_column(name, overflow="fold")
    for line in lines:
        table.add_row(*(Text(printable(cell)) for cell in line))
    Console(width=None if sys.stdout.isatty() else _UNLIMITED).print(table)


def progress(items: Iterable[Item], total: int, description: str) -> Iterable[Item]:
    """Go through ``items`` behind a bar on stderr, if that is a terminal."""
    console = Console(stderr=True)
    return track(
        items, description, total, console=console, transient=True, disable=not sys.stderr.isatty()
    )
