"""One sensor's samples, on the phone's own uneven clock."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import xxhash

from sktmd.recording.sensors import SENSORS

MIN_GAP_S = 5.0
# A serving cell holds, and while nothing changes a log may repeat it only every 10 s. A longer
# limit would hide the pauses of the whole phone, and a stream could not wait for it.
MIN_CELL_GAP_S = 12.0
GAP_STEPS = 5
MAX_STEP_S = 300.0


@dataclass(frozen=True, eq=False)
class Samples:
    """Read-only float64 arrays: rising ``time`` (n,) in seconds, and ``values`` (n, columns)."""

    time: np.ndarray
    values: np.ndarray
    min_gap_s: float = MIN_GAP_S

    def __post_init__(self) -> None:
        self.time.flags.writeable = self.values.flags.writeable = False

    def __reduce__(self) -> tuple[Any, ...]:
        return Samples, (self.time, self.values, self.min_gap_s)  # without the cached properties

    @cached_property
    def digest(self) -> bytes:
        """A fingerprint of the content."""
        hasher = xxhash.xxh3_128(self.time.data)
        hasher.update(self.values.data)
        return hasher.digest()

    @cached_property
    def median_step_s(self) -> float:
        """The median time between samples; NaN for a single sample."""
        return float(np.median(np.diff(self.time))) if len(self.time) > 1 else np.nan

    @cached_property
    def bounds(self) -> np.ndarray:
        """Positions that part the gap-free runs: run ``i`` is ``bounds[i]:bounds[i + 1]``.

        A gap is a step longer than both ``min_gap_s`` and five median steps, or longer than 300 s.
        """
        steps = np.diff(self.time)
        gaps = np.flatnonzero(steps > self.min_gap_s)
        if len(gaps):
            gaps = gaps[steps[gaps] > min(GAP_STEPS * self.median_step_s, MAX_STEP_S)]
        return np.concatenate([[0], gaps + 1, [len(self.time)]])

    @cached_property
    def spans(self) -> np.ndarray:
        """Start and end of each run in seconds, shape (runs, 2). A sample lasts one step."""
        first, last = self.time[self.bounds[:-1]], self.time[self.bounds[1:] - 1]
        step = (last - first) / np.maximum(np.diff(self.bounds) - 1, 1)
        return np.column_stack([first, last + step])

    @cached_property
    def duration_s(self) -> float:
        """How long the runs last together."""
        return float(np.diff(self.spans).sum())


class Unshared(tuple):
    """Arrays that nothing else will use, so that they can become samples without a copy."""


def clean_samples(sensor: str, data: Any) -> tuple[Samples, int]:
    """Copy ``(time, values)``, sort it, and drop unusable or repeated samples.

    Returns the samples and how many were dropped.
    """
    time, values = _as_arrays(sensor, data, copy=None if isinstance(data, Unshared) else True)
    given = len(time)
    needed = values[:, :1] if sensor == "cell" else values  # a cell's level is NaN without signal
    if not (np.isfinite(time).all() and np.isfinite(needed).all()):
        usable = np.isfinite(time) & np.isfinite(needed).all(axis=1)
        time, values = time[usable], values[usable]
    if not (time[1:] > time[:-1]).all():
        time, first = np.unique(time, return_index=True)
        values = values[first]
    min_gap_s = MIN_CELL_GAP_S if sensor == "cell" else MIN_GAP_S
    return Samples(time, values, min_gap_s), given - len(time)


def _as_arrays(sensor: str, data: Any, copy: bool | None) -> tuple[np.ndarray, np.ndarray]:
    columns = SENSORS[sensor].columns
    if isinstance(data, pd.DataFrame) and set(columns) <= set(data.columns):
        data = (data.index, data[list(columns)])
    if sensor == "cell" and isinstance(data, tuple | list) and len(data) == 3:
        if len(data[1]) != len(data[2]):
            raise ValueError(f"cell has {len(data[1])} ids but {len(data[2])} levels.")
        data = (data[0], np.column_stack([cell_numbers(data[1]), data[2]]))
    if not isinstance(data, tuple | list) or len(data) != 2:
        raise TypeError(
            f"Give {sensor} as a pair (time in seconds, values), not as {type(data).__name__}."
        )
    if _holds_dates(data[0]):
        raise TypeError(
            f"The time of {sensor} must be in seconds, not dates. sktmd.read(table) takes dates."
        )
    try:
        time, values = (np.array(part, np.float64, copy=copy, order="C") for part in data)
    except (TypeError, ValueError) as error:
        raise ValueError(f"The time and values of {sensor} must be numbers: {error}") from None
    if values.ndim == 1 and (len(columns) == 1 or not len(values)):
        values = values.reshape(-1, len(columns))
    if time.ndim != 1 or values.shape != (len(time), len(columns)):
        raise ValueError(
            f"{sensor} needs time of shape (n,) and values of shape (n, {len(columns)}) for "
            f"{', '.join(columns)}, but got {time.shape} and {values.shape}."
        )
    return time, values


def _holds_dates(time: Any) -> bool:
    if isinstance(time, np.ndarray) and time.dtype != object:
        return time.dtype.kind in "mM"
    return pd.Index(time[:1] if np.ndim(time) == 1 else []).dtype.kind in "mM"


def cell_numbers(ids: Any) -> np.ndarray:
    """Numbers for cell ids of any type, the same in every chunk and process."""
    ids = pd.Series(ids)
    if ids.dtype.kind in "iuf":
        return ids.to_numpy(np.float64, na_value=np.nan)
    hashes = pd.util.hash_array(ids.astype(str).to_numpy(object)) >> 12  # exact in float64
    return np.where(ids.isna(), np.nan, hashes)
