"""Plain tables: a time column, and any of the sensors' channels under their usual names."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from sktmd.io.cells import TIME_OF_DAY, numbers, text
from sktmd.io.clock import read_clock
from sktmd.io.names import CHANNELS, SENSOR_FILES, key, split_name
from sktmd.io.signals import Signals
from sktmd.io.tables import Table
from sktmd.recording.sensors import SENSORS

KEYS = {*CHANNELS, "x", "y", "z", "date"}
# Rows this far apart are more likely milliseconds than seconds.
_MAX_MOTION_STEP_S = 1.5
_MAX_SLOW_STEP_S = 5.0

Columns = Mapping[str, str | Sequence[str]]


def by_channel(columns: Columns) -> dict[str, str]:
    """The user's ``columns``, with each sensor spelled out as its channels."""
    known = {name: sensor.channels for name, sensor in SENSORS.items()}
    known |= {name: (name,) for name in CHANNELS.values()}
    named: dict[str, str] = {}
    for ours, theirs in columns.items():
        if ours not in known:
            raise ValueError(
                f"columns= maps our names to the file's, as in {{'time': 'clock'}}, and {ours!r} "
                f"is none of: {', '.join(known)}."
            )
        names = list(theirs) if isinstance(theirs, list | tuple) else [theirs]
        if len(names) != len(known[ours]):
            raise ValueError(f"columns= needs {len(known[ours])} names for {ours}, not {theirs!r}.")
        named.update(zip(known[ours], map(str, names), strict=True))
    return named


def read(table: Table, name: str, named: Mapping[str, str], units: Mapping[str, str]) -> Signals:
    """Read a table. Its ``name`` tells the sensor of columns that are only called x, y and z."""
    found = _find_channels(table, name, named)
    sensors = {s: v.channels for s, v in SENSORS.items() if found.keys() & v.channels}
    if "cell_id" not in found:  # many things are called a level
        sensors.pop("cell", None)
    if "time" not in found or not sensors:
        raise ValueError(
            f"Found no {'sensor' if 'time' in found else 'time'} column among {table.listed()}. "
            "If this is a table of samples, name its columns, as in "
            "columns={'time': 't', 'accelerometer': ['x', 'y', 'z']}."
        )
    for sensor, channels in sensors.items():
        if missing := [channel for channel in channels if channel not in found]:
            raise ValueError(f"The {sensor} lacks {', '.join(missing)}. Name it with columns=.")

    moving = sensors.keys() - {"barometer", "cell"}
    unit = units.get("time") or _time_unit(found["time"])
    limit = _MAX_MOTION_STEP_S if moving else _MAX_SLOW_STEP_S
    if moving and found["time"].dtype.kind in "iu":
        limit = 1  # a row counter, or milliseconds at 1 kHz
    time, start = read_clock(_with_date(found["time"], table), unit, limit)
    signals = Signals(start)
    for sensor, channels in sensors.items():
        columns = [found[channel] for channel in channels]
        if sensor == "cell":
            _add_cell(signals, time, found["cell_id"], found["level"], table.broken)
        else:
            signals.add(sensor, time, columns, units.get(sensor, ""), table.broken)
    for sensor in moving & signals.sensors.keys():
        _check_resolution(signals.sensors[sensor][0])
    if "gyro_x" not in named and "gyroscope" in signals.sensors:
        _check_not_gravity(found["gyro_x"], signals.sensors["gyroscope"][1])
    return signals


def _find_channels(table: Table, name: str, named: Mapping[str, str]) -> dict[str, pd.Series]:
    spellings = dict(CHANNELS)
    if sensor := SENSOR_FILES.get(key(name)):
        spellings.update(zip("xyz", SENSORS[sensor].channels, strict=False))
    found = {channel: _named_column(table, column) for channel, column in named.items()}
    taken = {column.name for column in found.values()}
    candidates: dict[str, list[str]] = {}
    for column in table.frame.columns:
        channel = spellings.get(key(column))
        if channel and channel not in named and column not in taken:
            candidates.setdefault(channel, []).append(column)
    for channel, names in candidates.items():
        exact = [column for column in names if key(column) == key(channel)]
        if len(choice := exact or names) > 1:
            raise ValueError(
                f"Each of the columns {choice} could be {channel}. Choose one, as in "
                f"columns={{{channel!r}: {choice[0]!r}}}."
            )
        found[channel] = table.frame[choice[0]]
    if "time" not in found and (date := table.get("date")) is not None:
        found["time"] = date
    return found


def _named_column(table: Table, name: str) -> pd.Series:
    column = table.frame[name] if [*table.frame].count(name) == 1 else table.get(key(name))
    if column is None:
        raise ValueError(f"columns= names {name!r}, which is not among {table.listed()}.")
    return column


def _time_unit(column: pd.Series) -> str:
    name, unit = split_name(column.name)
    return unit or ("s" if name == "secondselapsed" else "")


def _with_date(time: pd.Series, table: Table) -> pd.Series:
    """Join times of day to the dates in a column of their own."""
    date = table.get("date")
    if date is None or not text(time[:100]).str.fullmatch(TIME_OF_DAY).any():
        return time
    return (text(date) + " " + text(time)).rename(time.name)


def _add_cell(
    signals: Signals, time: np.ndarray, ids: pd.Series, level: pd.Series, broken: int
) -> None:
    ids = pd.Series(numbers(ids)) if ids.dtype.kind in "iuf" else text(ids)
    if (rows := ids.notna().to_numpy()).any():
        signals.add_cell(time[rows], ids[rows], numbers(level)[rows], broken)


def _check_resolution(time: np.ndarray) -> None:
    some = time[:10_000][np.isfinite(time[:10_000])]
    distinct = np.unique(some)
    if len(some) > 2 * len(distinct) and (np.diff(distinct) > 0.99).all():
        raise ValueError(
            "Many samples share each time, so the times have lost their fractions of a second. "
            "Export them again with all digits; a spreadsheet rounds them when it saves."
        )


def _check_not_gravity(column: pd.Series, values: np.ndarray) -> None:
    norms = np.linalg.norm(values[:1000], axis=1)
    if key(column.name) == "gx" and any(np.allclose(norms, g, rtol=0.02) for g in (1, 9.81)):
        raise ValueError(
            f"The column {column.name!r} looks like gravity, not the gyroscope. Remove it, or "
            "name the gyroscope's columns with columns=."
        )
