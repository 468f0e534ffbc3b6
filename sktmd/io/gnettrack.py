"""G-NetTrack Pro: the raw log, and the CSV form of University College Cork's data sets."""

import warnings

import numpy as np
import pandas as pd

from sktmd.io.cells import numbers, text
from sktmd.io.clock import read_clock
from sktmd.io.signals import Signals
from sktmd.io.tables import Table
from sktmd.recording.quality import implausible
from sktmd.recording.samples import cell_numbers

_ID_KEYS = (("lac", "lachex"), ("node", "nodehex"), ("cellid",))
KEYS = {"timestamp", "networktech", "networkmode", "level", "rsrp"}.union(*_ID_KEYS)
# A phone switches between these names of a technology without leaving its cell.
_GENERATIONS = {"GSM|GPRS|EDGE": "2G", "UMTS|WCDMA|HS.*": "3G", "LTE.*": "4G", "NR.*": "5G"}


def recognises(table: Table) -> bool:
    """Whether the table has this app's columns."""
    return {"timestamp", "cellid"} <= table.keys and bool(
        {"networktech", "networkmode"} & table.keys
    )


def read(table: Table) -> Signals:
    """Read the serving cell and its level. The clock starts at the first row."""
    time, start = read_clock(table["timestamp"])
    level = numbers(table["level" if "level" in table.keys else "rsrp"])
    parts = [table.get(*keys) for keys in (("networktech", "networkmode"), *_ID_KEYS)]
    ids = _identify(pd.concat([part for part in parts if part is not None], axis=1))
    written = ~np.isnan(time) | ~np.isnan(level)
    signals = Signals(start)
    signals.add_cell(time[written], ids[written], level[written], table.broken)
    if count := implausible("cell", signals.sensors["cell"][2][:, None]).sum():
        warnings.warn(
            f"{count} signal levels of the G-NetTrack log from {start} lie outside what a phone "
            "can report. They are kept; see Recording.describe().",
            stacklevel=2,
        )
    return signals


def _identify(parts: pd.DataFrame) -> np.ndarray:
    """One number for each cell. A CellID alone may be just the sector of a mast."""
    groups = parts.groupby(list(parts.columns), dropna=False, sort=False).ngroup().to_numpy()
    distinct = parts.iloc[np.unique(groups, return_index=True)[1]]
    words = distinct.apply(lambda c: text(c).str.upper().str.removesuffix(".0").fillna(""))
    technology = words.iloc[:, 0]
    for rule, generation in _GENERATIONS.items():
        technology = technology.mask(technology.str.fullmatch(rule), generation)
    names = technology.str.cat(words.iloc[:, 1:], sep="/")
    return cell_numbers(names)[groups]
