"""How well each sensor of a recording was recorded."""

import numpy as np
import pandas as pd

from sktmd.recording.samples import Samples
from sktmd.recording.sensors import SENSORS

# What a phone on a journey can read. The limit of a motion sensor is that of its widest range.
PLAUSIBLE = {
    "accelerometer": (-160.0, 160.0),
    "linear_acceleration": (-160.0, 160.0),
    "gyroscope": (-35.0, 35.0),
    "magnetometer": (-2000.0, 2000.0),
    "barometer": (500.0, 1100.0),
    "cell": (-156.0, -25.0),
}
# A cell's level is coarse and seldom refreshed, and some barometers are heavily filtered.
_STUCK_S = {"cell": 600.0, "barometer": 60.0}
_MOTION_STUCK_S = 10.0
_MIN_MOTION_HZ = 10.0
_COLUMNS = {
    "samples": int,
    "rate_hz": float,
    "start_s": float,
    "end_s": float,
    "coverage": float,
    "gaps": int,
    "longest_gap_s": float,
    "repeated": float,
    "stuck_s": float,
    "implausible": int,
    "dropped": int,
    "problems": str,
}


def describe(samples: dict[str, Samples], dropped: dict[str, int]) -> pd.DataFrame:
    """Measure the rate, coverage and faults of each sensor.

    Parameters
    ----------
    samples : dict of str to Samples
        The sensors of one recording.
    dropped : dict of str to int
        For each sensor, how many samples were left out when it was read.

    Returns
    -------
    DataFrame
        One row for each sensor: ``samples``; ``rate_hz`` outside gaps; ``start_s`` and ``end_s``;
        ``coverage``, the share of the whole recording's time that it has data for; ``gaps`` and
        ``longest_gap_s``; ``repeated``, the share of samples equal to the one before; ``stuck_s``,
        the longest time without a change; the counts of ``implausible`` and ``dropped`` samples;
        and ``problems``, which says in words what deserves a look.
    """
    spans = np.concatenate([np.empty((0, 2)), *(part.spans for part in samples.values())])
    duration_s = np.ptp(spans) if len(spans) else 0.0
    rows = [_measure(s, part, duration_s, dropped.get(s, 0)) for s, part in samples.items()]
    index = pd.Index(list(samples), name="sensor")
    return pd.DataFrame(rows, index, list(_COLUMNS)).astype(_COLUMNS)


def implausible(sensor: str, values: np.ndarray) -> np.ndarray:
    """Which samples lie outside what a phone can read. A cell's id is no measurement."""
    low, high = PLAUSIBLE[sensor]
    measured = values[:, -1:] if sensor == "cell" else values
    return np.logical_or.reduce((measured < low) | (measured > high), axis=1)


def _measure(sensor: str, samples: Samples, duration_s: float, dropped: int) -> dict:
    time, values = samples.time, samples.values
    steps = np.diff(time)
    is_gap = np.zeros(len(steps), bool)
    is_gap[samples.bounds[1:-1] - 1] = True
    same = (values[1:] == values[:-1]).all(axis=1)
    changes = np.flatnonzero(np.concatenate([[True], ~same | is_gap, [True]]))
    row = {
        "samples": len(time),
        "rate_hz": np.nan if is_gap.all() else 1 / steps[~is_gap].mean(),
        "start_s": time[0],
        "end_s": time[-1],
        "coverage": samples.duration_s / duration_s if duration_s else 0.0,
        "gaps": is_gap.sum(),
        "longest_gap_s": steps[is_gap].max(initial=0),
        "repeated": same.sum() / max(len(same), 1),
        "stuck_s": (time[changes[1:] - 1] - time[changes[:-1]]).max(),
        "implausible": implausible(sensor, values).sum(),
        "dropped": dropped,
    }
    return row | {"problems": _problems(sensor, row)}


def _problems(sensor: str, row: dict) -> str:
    low, high = PLAUSIBLE[sensor]
    slow = sensor in ("accelerometer", "gyroscope") and row["rate_hz"] < 0.95 * _MIN_MOTION_HZ
    stuck = row["stuck_s"] > _STUCK_S.get(sensor, _MOTION_STUCK_S)
    found = {
        f"covers {row['coverage']:.0%}": row["coverage"] < 0.8,
        f"silent for {row['longest_gap_s']:.0f} s": row["gaps"],
        f"only {row['rate_hz']:.2g} Hz": slow,
        f"stuck for {row['stuck_s']:.0f} s": stuck,
        f"{row['implausible']} outside {low:g} to {high:g} {SENSORS[sensor].unit}": row[
            "implausible"
        ],
        f"{row['dropped']} dropped": row["dropped"] > 0.01 * row["samples"],
    }
    return "; ".join(problem for problem, present in found.items() if present)
