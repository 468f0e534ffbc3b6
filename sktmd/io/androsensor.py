"""AndroSensor: one table, written on a timer, in which each sensor repeats its last value."""

import numpy as np
import pandas as pd

from sktmd.io import plain
from sktmd.io.cells import dates, numbers
from sktmd.io.signals import Signals
from sktmd.io.tables import Table

_ELAPSED, _DATE = "timesincestart", "yyyymoddhhmisssss"
KEYS = {_ELAPSED, _DATE}


def recognises(table: Table) -> bool:
    """Whether the table has this app's columns."""
    return _ELAPSED in table.keys


def read(table: Table) -> Signals:
    """Read each sensor at the rate at which its values change."""
    signals = plain.read(table, "", {"time": str(table[_ELAPSED].name)}, {"time": "ms"})
    signals.thin_held()
    if (date := table.get(_DATE)) is not None:
        elapsed = numbers(table[_ELAPSED])
        first = int(np.nanargmin(elapsed))
        stamp = dates(date[first : first + 1]).iloc[0]
        if pd.notna(stamp) and np.isfinite(elapsed[first]):
            signals.start_time = stamp - pd.Timedelta(milliseconds=elapsed[first])
    return signals
