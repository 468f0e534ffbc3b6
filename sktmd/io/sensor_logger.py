"""Sensor Logger: a table for each sensor, as CSV files or in one JSON array."""

import json
import warnings
from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress

import numpy as np
import pandas as pd

from sktmd.io.cells import numbers, text
from sktmd.io.files import File, naming
from sktmd.io.names import key
from sktmd.io.signals import Signals
from sktmd.io.tables import Table, from_frame

KEYS = {"time", "secondselapsed", "x", "y", "z", "pressure"}
KEYS |= {"platform", "appversion", "standardisation", "recordingtimezone"}
# For each sensor, the tables that can give it, best first.
_SOURCES = {
    "gyroscope": ("gyroscope", "gyroscopeuncalibrated"),
    "magnetometer": ("magnetometer", "magnetometeruncalibrated"),
    "barometer": ("barometer",),
}
_ACCELERATIONS = ("totalacceleration", "accelerometer", "gravity", "accelerometeruncalibrated")
TABLES = {"metadata", *_ACCELERATIONS}.union(*_SOURCES.values())
PLATFORMS = ("android", "ios", "ios-standardised")
_EARLIEST_S = -60.0  # a sensor may hand over its last reading from before the start


def recognises(table: Table) -> bool:
    """Whether the table has the columns of one of this app's sensors."""
    timed = {"time", "secondselapsed"} <= table.keys
    return timed and ("x" in table.keys or "relativealtitude" in table.keys)


def needless(names: Collection[str]) -> set[str]:
    """Those of an export's tables that a better one replaces, and that need not be parsed."""
    spare = {worse for best, *rest in _SOURCES.values() if best in names for worse in rest}
    if "totalacceleration" in names:
        spare |= set(_ACCELERATIONS[1:])
    elif "accelerometer" in names and "gravity" in names:
        spare.add("accelerometeruncalibrated")
    return spare.intersection(names)


def json_tables(file: File) -> dict[str, Table]:
    """The records of a JSON export, as the tables that the CSV export has."""
    try:
        records = json.loads(file.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"The JSON is damaged or cut off ({error}).") from None
    groups = defaultdict(list)
    for record in records if isinstance(records, list) else []:
        if isinstance(record, dict):
            groups[str(record.get("sensor"))].append(record)
    tables = {n: from_frame(pd.DataFrame(g)) for n, g in groups.items() if key(n) in TABLES}
    if not tables:
        raise ValueError("This JSON is not a Sensor Logger export: no record names a known sensor.")
    return tables


def read(tables: Mapping[str, Table], platform: str | None) -> Signals:
    """Read an export. Time counts from the press of the start button."""
    tables = {key(name): table for name, table in tables.items() if len(table.frame)}
    metadata = tables.pop("metadata", None)
    if not tables.keys() <= TABLES:
        raise ValueError(
            "Only its original name tells what a Sensor Logger file holds. Give the whole export, "
            "or name the columns with columns=."
        )
    signals = Signals(_start_time(tables, _field(metadata, "recordingtimezone")))
    for sensor, names in _SOURCES.items():
        if name := next((name for name in names if name in tables), None):
            _add(signals, sensor, tables, name)
    if "totalacceleration" in tables:  # only Android writes it
        _add(signals, "accelerometer", tables, "totalacceleration")
    elif tables.keys() & {"accelerometer", "accelerometeruncalibrated"}:
        _add_acceleration(signals, tables, (platform or _platform(metadata)) == "ios")
    return signals


def _add_acceleration(signals: Signals, tables: Mapping[str, Table], apple_signs: bool) -> None:
    sensor = "accelerometer"
    if {"accelerometer", "gravity"} <= tables.keys():
        gravity = Signals()
        _add(signals, sensor, tables, "accelerometer")
        _add(gravity, sensor, tables, "gravity")
        if sensor in signals.sensors:
            (time, values), other = signals.sensors[sensor], gravity.sensors.get(sensor)
            signals.sensors[sensor] = (time, values + (_at(time, *other) if other else np.nan))
    elif "accelerometeruncalibrated" in tables:
        _add(signals, sensor, tables, "accelerometeruncalibrated", "g" if apple_signs else "")
    else:
        _add(signals, sensor := "linear_acceleration", tables, "accelerometer")
    if apple_signs and sensor in signals.sensors:
        time, values = signals.sensors[sensor]
        signals.sensors[sensor] = (time, -values)


def _at(time: np.ndarray, own_time: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The values that are stamped with each of ``time``, and NaN where there is none."""
    if np.array_equal(time, own_time):
        return values
    order = np.argsort(own_time, kind="stable")
    rows = order[np.searchsorted(own_time[order], time).clip(max=len(order) - 1)]
    return np.where((own_time[rows] == time)[:, None], values[rows], np.nan)


def _add(
    signals: Signals, sensor: str, tables: Mapping[str, Table], name: str, unit: str = ""
) -> None:
    table = tables[name]
    with naming(name):
        columns = [table[k] for k in (["pressure"] if sensor == "barometer" else "xyz")]
        time = numbers(table["secondselapsed"])
        if (stray := time < _EARLIEST_S).any():
            time, columns = time[~stray], [column[~stray] for column in columns]
        signals.dropped[sensor] += int(stray.sum())
        signals.add(sensor, time, columns, unit, table.broken)


def _platform(metadata: Table | None) -> str:
    platform = _field(metadata, "platform").lower()
    if platform not in PLATFORMS:
        raise ValueError(
            "Without Metadata.csv the sign and unit of acceleration are unknown. Give the whole "
            f"export, or platform= as one of: {', '.join(PLATFORMS)}."
        )
    standardised = _field(metadata, "standardisation").lower()
    version = [int(part) for part in _field(metadata, "appversion").split(".") if part.isdigit()]
    if platform == "ios" and not standardised and version >= [1, 29]:
        warnings.warn(
            "This Sensor Logger export does not say whether its units were standardised, and is "
            "read as if not. State it with platform='ios' or platform='ios-standardised'.",
            stacklevel=2,
        )
    return "ios-standardised" if platform == "ios" and standardised == "true" else platform


def _field(metadata: Table | None, name: str) -> str:
    column = None if metadata is None else metadata.get(name)
    return "" if column is None else next(iter(text(column).dropna()), "")


def _start_time(tables: Mapping[str, Table], zone: str) -> pd.Timestamp | None:
    for table in tables.values():
        zeros_ms = numbers(table["time"][:100]) / 1e6 - numbers(table["secondselapsed"][:100]) * 1e3
        if len(zeros_ms := zeros_ms[np.isfinite(zeros_ms) & (zeros_ms > 0)]):
            start = pd.Timestamp(round(np.median(zeros_ms)), unit="ms", tz="UTC")
            with suppress(KeyError, ValueError):  # the instant is right without a known zone
                start = start.tz_convert(zone or "UTC")
            return start
    return None
