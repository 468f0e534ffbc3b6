"""Physics Toolbox Sensor Suite: one table, with a row for each event of any sensor."""

import re

import numpy as np
import pandas as pd

from sktmd.io.cells import TIME_OF_DAY, text, times_of_day
from sktmd.io.clock import DAY_S, read_clock
from sktmd.io.names import split_name
from sktmd.io.signals import Signals
from sktmd.io.tables import Table

# Here ax, ay and az are without gravity, unlike in most other tables.
_SENSOR_KEYS = {
    "accelerometer": ("gfx", "gfy", "gfz"),
    "linear_acceleration": ("ax", "ay", "az"),
    "gyroscope": ("wx", "wy", "wz"),
    "magnetometer": ("bx", "by", "bz"),
    "barometer": ("p",),
}
KEYS = {"time"}.union(*_SENSOR_KEYS.values())


def recognises(table: Table) -> bool:
    """Whether the table has this app's g-force or one of its totals."""
    totals = ({"gfx"}, {"ax", "at"}, {"wx", "wt"}, {"bx", "bt"})
    return "time" in table.keys and any(keys <= table.keys for keys in totals)


def read(table: Table, name: str) -> Signals:
    """Read each sensor at its own rate. The date comes from the file's ``name``."""
    column = table["time"]
    time, start = read_clock(column, split_name(column.name)[1])
    signals = Signals(start or _start_time(name, column, time))
    for sensor, keys in _SENSOR_KEYS.items():
        if keys[0] in table.keys:
            unit = "g" if sensor == "accelerometer" else ""
            signals.add(sensor, time, [table[k] for k in keys], unit, table.broken)
    if len(signals.sensors) > 1:
        signals.thin_held()
        for sensor, (time, values) in signals.sensors.items():
            # Columns hold zeros until their sensor first reports.
            first = next((i for i, row in enumerate(values) if row.any()), len(values))
            signals.sensors[sensor] = (time[first:], values[first:])
    return signals


def _start_time(name: str, column: pd.Series, time: np.ndarray) -> pd.Timestamp | None:
    match = re.search(r"(\d{4}-\d\d-\d\d)[ _]?(\d\d)\.(\d\d)\.(\d\d)", name)
    named = match and pd.to_datetime("{} {}:{}:{}".format(*match.groups()), errors="coerce")
    if not isinstance(named, pd.Timestamp):
        return None
    first = text(column[time == 0][:1])
    if not first.str.fullmatch(TIME_OF_DAY).any():
        return named
    late_s = times_of_day(first)[0] - (named - named.normalize()).total_seconds()
    return (named + pd.Timedelta(seconds=(late_s + DAY_S / 2) % DAY_S - DAY_S / 2)).round("us")
