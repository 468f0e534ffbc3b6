"""Apply formulas to windows in blocks that fit the processor's cache, so memory stays flat."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from sktmd.features.formulas import Formula
from sktmd.features.windows import Windows, gather
from sktmd.recording.signal import Signal, n_samples

_BLOCK_SAMPLES = 2**18

SignalByName = Callable[[str], Signal | None]  # None if the signal cannot be had


class Column(NamedTuple):
    """One feature: a formula, applied to windows of a named signal."""

    name: str
    signal: str
    window_s: float
    formula: Formula


def fill_columns(
    table: np.ndarray,
    parts: Iterable[tuple[SignalByName, np.ndarray, np.ndarray]],
    columns: Sequence[Column],
    rate_hz: float,
    lookahead_s: float,
) -> None:
    """Write ``columns`` for the rows into ``table``, of shape (columns, rows).

    Each of ``parts`` has the signals of a recording, and the positions and times of its rows.
    """
    blocks: dict[tuple[str, float], _Block] = {}
    for out, column in zip(table, columns, strict=True):
        if (key := (column.signal, column.window_s)) not in blocks:
            blocks[key] = _Block(n_samples(column.window_s, rate_hz), len(out), rate_hz)
        blocks[key].outputs.append((out, column.formula))
    for get_signal, rows, times in parts:
        places = {}  # the channels of one signal have their windows in the same places
        for (name, window_s), block in blocks.items():
            if (signal := get_signal(name)) is None:
                continue
            if (grid := (window_s, signal.first.tobytes(), signal.bounds.tobytes())) not in places:
                position, length = signal.locate(times, window_s, lookahead_s)
                found = length > 0
                places[grid] = position[found], length[found], rows[found]
            block.add(signal.values[0], *places[grid])
    for block in blocks.values():
        block.flush()


class _Block:
    """Collects windows, from as many recordings as it takes, and computes them when full."""

    def __init__(self, width: int, n_rows: int, rate_hz: float) -> None:
        size = max(1, min(_BLOCK_SAMPLES // width, n_rows))
        self.centred, self.mean = np.empty((size, width), np.float32), np.empty(size)
        self.length, self.rows = np.empty(size, np.int64), np.empty(size, np.int64)
        self.filled, self.rate_hz = 0, rate_hz
        self.outputs: list[tuple[np.ndarray, Formula]] = []

    def add(
        self, values: np.ndarray, position: np.ndarray, length: np.ndarray, rows: np.ndarray
    ) -> None:
        while count := min(len(rows), len(self.rows) - self.filled):
            free = slice(self.filled, self.filled + count)
            gather(values, position[:count], length[:count], self.centred[free], self.mean[free])
            self.length[free], self.rows[free] = length[:count], rows[:count]
            position, length, rows = position[count:], length[count:], rows[count:]
            self.filled += count
            if self.filled == len(self.rows):
                self.flush()

    def flush(self) -> None:
        known = np.isfinite(self.mean[: self.filled])  # a derived signal can lack its gravity
        count = np.count_nonzero(known)
        used = slice(count) if count == self.filled else np.flatnonzero(known)
        self.filled = 0
        if count:
            windows = Windows(self.centred[used], self.mean[used], self.length[used], self.rate_hz)
            rows = self.rows[used]
            for out, formula in self.outputs:
                out[rows] = formula(windows)
