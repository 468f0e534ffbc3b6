"""phyphox: a table for each sensor, on a clock that stands still during pauses.

A folder of plain tables that are named for their sensors has the same shape, and is read here too.
"""

import re
from collections.abc import Mapping
from datetime import timedelta, timezone

import numpy as np
import pandas as pd

from sktmd.io import plain
from sktmd.io.cells import numbers, text
from sktmd.io.files import naming
from sktmd.io.names import SENSOR_FILES, key
from sktmd.io.signals import Signals
from sktmd.io.tables import Table

KEYS = plain.KEYS | {"event", "experimenttime", "systemtime", "systemtimetext"}
_EVENT_TABLES = ("time", "metadatatime")
TABLES = {*SENSOR_FILES, "rawdata", *_EVENT_TABLES}


def read(
    tables: Mapping[str, Table], named: Mapping[str, str], units: Mapping[str, str]
) -> Signals:
    """Read the sensors' tables, and put the pauses back into their times.

    A table's name decides what it holds, since Gravity has the header of Accelerometer.
    """
    events = next((table for name, table in tables.items() if key(name) in _EVENT_TABLES), None)
    if events is not None:  # the app's own headers state their units
        units = {}
    signals = Signals()
    for name, table in tables.items():
        if table is events:
            continue
        with naming(name):
            own = {c: column for c, column in named.items() if key(column) in table.keys}
            part = plain.read(table, name, own, units)
            if twice := part.sensors.keys() & signals.sensors.keys():
                raise ValueError(f"Another table also holds the {min(twice)}. Remove one.")
        _align(part, signals)
        signals.sensors |= part.sensors
        signals.dropped.update(part.dropped)
    if events is not None and "event" in events.keys:
        with naming("meta/time"):
            _restore_pauses(signals, events)
    return signals


def _align(part: Signals, whole: Signals) -> None:
    """Bring a table whose times are dates to the clock of the tables before it."""
    if part.start_time is None:
        return
    whole.start_time = whole.start_time or part.start_time
    if (part.start_time.tz is None) != (whole.start_time.tz is None):
        raise ValueError("Only some of the tables state a time zone.")
    shift = (part.start_time - whole.start_time).total_seconds()
    part.sensors = {s: (time + shift, *rest) for s, (time, *rest) in part.sensors.items()}


def _restore_pauses(signals: Signals, events: Table) -> None:
    experiment, system = numbers(events["experimenttime"]), numbers(events["systemtime"])
    starts = text(events["event"]).str.upper().isin(["START"]).to_numpy(bool)
    rows = np.flatnonzero(starts & np.isfinite(experiment + system))
    if not len(rows):
        return
    rows = rows[np.argsort(system[rows])]
    zeros = system[rows] - experiment[rows]
    start = pd.Timestamp(zeros[0], unit="s", tz="UTC").round("ms")
    stated = events.get("systemtimetext")
    if stated is not None and (zone := re.search(r"([-+]\d\d):(\d\d)$", str(stated.iloc[rows[0]]))):
        offset = timedelta(hours=int(zone[1]), minutes=int(zone[1][0] + zone[2]))
        start = start.tz_convert(timezone(offset, f"UTC{zone[0]}"))
    signals.start_time = start
    if len(rows) > 1:
        for sensor, (time, *rest) in signals.sensors.items():
            segment = np.searchsorted(experiment[rows[1:]], time, side="right")
            signals.sensors[sensor] = (time + (zeros - zeros[0])[segment], *rest)
