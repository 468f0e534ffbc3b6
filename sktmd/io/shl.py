"""The Sussex-Huawei Locomotion data set: headless tables of motion, and lines of cells."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import cast

import pandas as pd

from sktmd.io.cells import numbers
from sktmd.io.clock import read_clock
from sktmd.io.delimited import read_headless
from sktmd.io.files import File, head
from sktmd.io.signals import UNKNOWN_INTEGER, Signals
from sktmd.io.tables import to_frame

_MOTION = {
    "accelerometer": (1, 2, 3),
    "gyroscope": (4, 5, 6),
    "magnetometer": (7, 8, 9),
    "barometer": (20,),
}
# For each technology: how many values an entry has, and which of them identify the cell.
_ENTRIES = {"LTE": (9, (2, 3, 5, 1)), "GSM": (8, (3, 4, 2, 1)), "WCDMA": (9, (3, 4, 2, 1))}
_STAMP = rb"(?:\xef\xbb\xbf)?\s*\d{13}(?:\.\d*)?"


def is_motion(start: bytes) -> bool:
    """Whether a file begins like ``<position>_Motion.txt``."""
    return re.match(_STAMP + rb"(?: \S+){22} ?[\r\n]", start) is not None and not is_cells(start)


def is_cells(start: bytes) -> bool:
    """Whether a file begins like ``<position>_Cells.txt``."""
    return re.search(b"(?m)^" + _STAMP + rb" \S+ \S+ \d+ (?:LTE|GSM|WCDMA) ", start) is not None


def read_columns(file: File, positions: Sequence[int]) -> tuple[pd.DataFrame, int]:
    """Some columns of a headless table, and how many lines were broken."""
    first = head(file).strip(b"\r\n").splitlines()[:1]
    if not first:
        raise ValueError("The file is empty.")
    separator = b"\t" if b"\t" in first[0] else b" "
    width = first[0].count(separator) + 1
    if width <= max(positions):
        raise ValueError(f"Expected at least {max(positions) + 1} columns, but found {width}.")
    wanted = [str(i) for i in positions]
    table, broken, _ = read_headless(file, separator.decode(), width, include_columns=wanted)
    return to_frame(table), broken


def read_motion(file: File) -> Signals:
    """Read a motion file, with the cells of the same position if they lie beside it."""
    frame, broken = read_columns(file, [0, *(i for part in _MOTION.values() for i in part)])
    time, start = read_clock(frame["0"], "ms")
    signals = Signals(start)
    for sensor, positions in _MOTION.items():
        signals.add(sensor, time, [frame[str(i)] for i in positions], broken=broken)
    cells = cast(Path, file.parent) / file.name.replace("Motion", "Cells")
    if cells.name != file.name and cells.is_file():
        _add_cells(signals, cells)
    return signals


def read_cells(file: File) -> Signals:
    """Read the serving cell of each line."""
    signals = Signals()
    _add_cells(signals, file)
    return signals


def _add_cells(signals: Signals, file: File) -> None:
    lines = [line.split() for line in file.read_text("utf-8-sig").splitlines() if line.strip()]
    rows = [(words[0], *cell) for words in lines if (cell := _serving_cell(words))]
    if not rows:
        return
    stamps, ids, levels = (pd.Series(part) for part in zip(*rows, strict=True))
    if signals.start_time is None:
        time, signals.start_time = read_clock(stamps, "ms")
    else:
        time = (numbers(stamps) - signals.start_time.value / 10**6) / 1000
    signals.add_cell(time, ids, numbers(levels), len(lines) - len(rows))


def _serving_cell(words: list[str]) -> tuple[str, str] | None:
    """The id and level of a line's registered cell, or None if the line is broken."""
    at, entries = 4, []
    while at < len(words) and words[at] in _ENTRIES:
        size = _ENTRIES[words[at]][0]
        entries.append((words[at], words[at + 1 : at + 1 + size]))
        at += 1 + size
    if at != len(words) or words[3] != str(len(entries)):
        return None
    for technology, values in entries:
        if values[0] == "1" and values[1] != str(UNKNOWN_INTEGER):
            return "/".join([technology, *(values[i] for i in _ENTRIES[technology][1])]), values[-2]
    return "no cell", "NaN"
