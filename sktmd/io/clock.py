"""A time column to seconds and a wall-clock start."""

import numpy as np
import pandas as pd

from sktmd.io.cells import NUMBER, TIME_OF_DAY, dates, numbers, text, times_of_day
from sktmd.io.names import UNITS, unit_factor
from sktmd.recording.samples import MAX_STEP_S

DAY_S = 86_400
_EPOCH_S = (946_684_800, 4_102_444_800)  # the years 2000 to 2100
_SPREADSHEET_DAYS = (36_526, 73_051)  # the same years
_MIN_STEP_S = 5e-4
_SAMPLE = 1000

Clock = tuple[np.ndarray, pd.Timestamp | None]


def read_clock(column: pd.Series, unit: str = "", max_step_s: float = np.inf) -> Clock:
    """Seconds for each row, and the wall-clock time at 0 s if the column tells it.

    Elapsed time keeps its zero. Dates and epoch times count from the first sample. Numbers
    without a ``unit`` must be less than ``max_step_s`` apart to be taken for seconds.
    """
    if column.dtype.kind == "m":
        return column.dt.total_seconds().to_numpy(np.float64, na_value=np.nan), None
    if column.dtype.kind == "M":
        return _from_dates(column)
    if column.dtype.kind not in "iuf":
        some = text(column[:: max(1, len(column) // _SAMPLE)]).dropna()
        if some.str.fullmatch(TIME_OF_DAY).sum() > len(some) / 2:
            seconds = _past_midnight(times_of_day(column))
            return (seconds - _first(seconds)).round(6), None
        if some.str.replace(r"[,.' ]", "", regex=True).str.fullmatch(NUMBER).sum() < len(some) / 2:
            return _from_dates(dates(column))
    return _from_numbers(column, unit, max_step_s)


def epoch_unit(value: float) -> str | None:
    """The unit in which ``value`` is a time since 1970 in this century, if there is one."""
    units = ("s", "ms", "us", "ns")
    return next((u for u in units if _EPOCH_S[0] < value * UNITS["time"][u] < _EPOCH_S[1]), None)


def _from_numbers(column: pd.Series, unit: str, max_step_s: float) -> Clock:
    values = numbers(column)
    some = values if (finite := np.isfinite(values)).all() else values[finite]
    if not len(some):
        return values, None
    epoch = epoch_unit(np.median(some[:: max(1, len(some) // _SAMPLE)]))
    factor = unit_factor("time", unit or epoch or "s")
    if not unit:
        _check_step(column, some, factor, MAX_STEP_S if epoch else max_step_s)
    if epoch is None or factor != UNITS["time"][epoch]:
        return (values if factor == 1 else values / round(1 / factor, 9)), None
    zero = _first(some, MAX_STEP_S / factor)
    if column.dtype.kind == "i" and not column.hasnans:  # float64 cannot hold epoch nanoseconds
        zero = column.to_numpy()[values == zero].min()
        values = column.to_numpy()
    start = pd.Timestamp(zero, unit=epoch, tz="UTC").round("us")
    return ((values - zero) * factor).round(9 if epoch == "ns" else 6), start


def _check_step(column: pd.Series, values: np.ndarray, factor: float, max_step_s: float) -> None:
    steps = np.diff(np.unique(values[: 100 * _SAMPLE]))
    step = np.median(steps) if len(steps) else np.nan
    if step < _MIN_STEP_S and _SPREADSHEET_DAYS[0] < np.median(values) < _SPREADSHEET_DAYS[1]:
        raise ValueError(
            f"The column {column.name!r} looks like a spreadsheet's day numbers. Format it as "
            "dates before saving, or if it is in seconds, give units={'time': 's'}."
        )
    if step * factor >= max_step_s:
        raise ValueError(
            f"The column {column.name!r} advances by {step:.6g} a row, so its unit is unclear. "
            "State it, as in units={'time': 'ms'} or a header such as 'time (ms)'; the units are "
            f"{', '.join(UNITS['time'])}."
        )


def _from_dates(column: pd.Series) -> Clock:
    seconds = (column - column.min()) / pd.Timedelta(seconds=1)
    seconds = seconds.to_numpy(np.float64, na_value=np.nan)
    if np.isnan(seconds).all():
        return seconds, None
    start = column.iloc[np.argmax(seconds == _first(seconds))]
    if start != column.min():
        seconds = ((column - start) / pd.Timedelta(seconds=1)).to_numpy(np.float64, na_value=np.nan)
    return seconds, start


def _first(times: np.ndarray, max_step: float = MAX_STEP_S) -> float:
    """The earliest time that has a neighbour, so that a stray row does not move the zero."""
    count = min(_SAMPLE, len(times))
    earliest = np.unique(np.partition(times, count - 1)[:count])
    return float(earliest[np.argmax(np.diff(earliest, append=np.inf) <= max_step)])


def _past_midnight(seconds: np.ndarray) -> np.ndarray:
    """Add a day to the times after midnight. The recording begins after its longest silence."""
    if np.nanmax(seconds, initial=0) - np.nanmin(seconds, initial=DAY_S) < DAY_S / 2:
        return seconds
    known = np.unique(seconds[~np.isnan(seconds)])
    begin = known[np.argmax(np.diff(known, prepend=known[-1] - DAY_S))]
    return seconds + DAY_S * (seconds < begin)
