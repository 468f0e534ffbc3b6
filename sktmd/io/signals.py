"""What a reader hands over: sensors in our units, gathered from columns."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sktmd.io.cells import FLOATS, numbers
from sktmd.io.names import split_name, unit_factor

HOLD_S = 2.0
NO_SIGNAL_DBM = -200
UNKNOWN_INTEGER = 2**31 - 1  # Android's mark for a value that the radio did not report


@dataclass
class Signals:
    """The arguments of a :class:`Recording`, while a reader collects them."""

    start_time: pd.Timestamp | None = None
    sensors: dict[str, tuple[Any, ...]] = field(default_factory=dict)
    dropped: Counter[str] = field(default_factory=Counter)

    def add(
        self,
        sensor: str,
        time: np.ndarray,
        columns: Sequence[pd.Series],
        unit: str = "",
        broken: int = 0,
    ) -> None:
        """Add the rows in which the sensor reported, in ``unit`` or else that of the header."""
        time, values = _reported(time, columns)
        if not len(time):
            return
        for column, part in zip(columns, values.T, strict=True):
            _check_readable(f"the column {column.name!r}", part)
            if (factor := unit_factor(sensor, unit or split_name(column.name)[1])) != 1:
                part *= factor
        _check_readable("the time column", time)
        self.sensors[sensor] = (time, values)
        self.dropped[sensor] += broken

    def add_cell(self, time: np.ndarray, ids: Any, level: np.ndarray, broken: int = 0) -> None:
        """Add the serving cell. A level that stands for no signal becomes NaN."""
        _check_readable("the time column", time[pd.notna(ids)])
        _check_readable("the level column", np.where(np.isnan(level), 0, level))
        time = np.where(np.isinf(level), np.nan, time)  # unreadable is not the same as no signal
        signal = (level > NO_SIGNAL_DBM) & (level < UNKNOWN_INTEGER)
        self.sensors["cell"] = (time, ids, np.where(signal, level, np.nan))
        self.dropped["cell"] += broken

    def thin_held(self) -> None:
        """Leave out the copies that a logger writes of a sensor's last value.

        One is kept every ``HOLD_S``, so that a steady value does not become a gap.
        """
        for sensor, (time, values) in self.sensors.items():
            if not (time[1:] >= time[:-1]).all():
                order = np.argsort(time, kind="stable")
                time, values = time[order], values[order]
            keep = np.append(True, reduce(np.logical_or, (values[1:] != values[:-1]).T))
            edges = np.flatnonzero(np.diff(keep, append=True))
            firsts, lasts = edges[::2], edges[1::2]  # of the runs of equal values
            long = (time[lasts] >= time[firsts] + HOLD_S) & np.isfinite(time[lasts])
            for first, last in zip(firsts[long], lasts[long], strict=True):
                periods = (time[first : last + 1] - time[first]) // HOLD_S
                keep[first + 1 : last + 1] = periods[1:] != periods[:-1]
            if not keep.all():
                time, values = time.compress(keep), values.compress(keep, axis=0)
            self.sensors[sensor] = (time, values)


def _reported(time: np.ndarray, columns: Sequence[pd.Series]) -> tuple[np.ndarray, np.ndarray]:
    """Copies of the time and the values of the rows that are not empty in all ``columns``."""
    # A file's floats go in blocks. Text goes whole, since any cell may tell what a comma means.
    parts = [pa.array(c if c.dtype in FLOATS.values() else numbers(c)) for c in columns]
    table = pa.table(parts, [str(i) for i in range(len(parts))])
    empty = reduce(pc.and_, (pc.is_null(part, nan_is_null=True) for part in table.columns))
    reported = pc.invert(empty)
    time = time[reported.to_numpy()]
    values, at = np.empty((len(time), len(columns))), 0
    for block in (table if len(time) == len(table) else table.filter(reported)).to_batches(2**14):
        for i, part in enumerate(block.columns):
            values[at : at + len(block), i] = part.to_numpy(zero_copy_only=False)
        at += len(block)
    return time, values


def _check_readable(what: str, values: np.ndarray) -> None:
    if np.count_nonzero(np.isfinite(values)) < len(values) / 2:
        raise ValueError(f"Most cells of {what} are empty or unreadable.")
