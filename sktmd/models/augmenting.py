"""Samplers that keep a classifier from learning the phones and the long trips of its training set.

Studies are small: a mode often comes from three or four phones, in files of one mode each.
"""

from collections.abc import Collection, Mapping
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.ndimage import uniform_filter1d
from sklearn.base import BaseEstimator
from sklearn.utils import check_consistent_length, check_random_state, column_or_1d

from sktmd.models.tables import has_data
from sktmd.models.voting import sensor_of
from sktmd.recording.modes import FAMILIES, family_names
from sktmd.recording.recording import Recording
from sktmd.recording.rows import by_recording, drop_sensors, map_recordings
from sktmd.recording.samples import Samples
from sktmd.recording.signal import BLOCK_SAMPLES, overlapping_blocks

_MOTION = {"accelerometer": np.inf, "gyroscope": 35.0}  # each sensor's range, in its own unit
_KNOT_S = 60.0
_SLOW_KNOTS = 3  # a slow spell is longer than the longest window
_BLIND_EVERY = 5
_FEW_ROWS = 30  # added to each phone's count, so that a handful of rows is not repeated endlessly


class PhoneAugmenter(BaseEstimator):
    """Train as if on many phones, held in many ways. Goes first in imbalanced-learn's pipeline.

    Within each mode, rows are drawn so that each kind of phone, known by its sensors and its
    rate, has an equal share. Two thirds of them then refer to an altered copy of their recording,
    whose vibration is stronger or weaker and duller or sharper from minute to minute. Every fifth
    row is added once more without its accelerometer, for the features that need gravity.

    Parameters
    ----------
    strength : float, default=0.6
        The standard deviation of the logarithm of the gains.
    slow_share : float, default=0.15
        The share of the copy's minutes that keep only 2 to 15 samples a second.
    random_state : int, RandomState or None, default=None
    """

    def __init__(
        self, strength: float = 0.6, slow_share: float = 0.15, random_state: Any = None
    ) -> None:
        self.strength = strength
        self.slow_share = slow_share
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Do nothing: all the work is in :meth:`fit_resample`."""
        return self

    def fit_resample(self, X: Any, y: Any) -> tuple[pd.DataFrame, Any]:
        """The rows to train on, and their labels."""
        check_consistent_length(X, y)
        random = check_random_state(self.random_state)
        alter = partial(self._alter, seed=random.randint(2**31 - 1))
        rows = _draw_evenly(column_or_1d(y), _phone_kinds(X), random)
        X = X.iloc[rows].reset_index(drop=True)
        altered = map_recordings(X, alter)["recording"]
        X = X.assign(recording=altered.where(np.arange(len(X)) % 3 > 0, X["recording"]))
        blind = np.flatnonzero([_can_lose_gravity(r) for r in X["recording"][::_BLIND_EVERY]])
        blind *= _BLIND_EVERY
        X = pd.concat([X, drop_sensors(X.iloc[blind], "accelerometer")], ignore_index=True)
        return X, np.asarray(y)[np.append(rows, rows[blind])]

    def _alter(self, recording: Recording, seed: int) -> Recording:
        moving = [recording.samples(sensor) for sensor in _MOTION if sensor in recording]
        if not moving:
            return recording
        # Seeded by the content, so that every fold gets the same copy and finds it in the cache.
        random = np.random.default_rng([seed, *moving[0].digest])
        knots = np.unique(moving[0].time // _KNOT_S) * _KNOT_S
        levels, sharpness = random.normal(0, self.strength, (2, len(knots)))
        spells = (np.arange(len(knots)) + random.integers(_SLOW_KNOTS)) // _SLOW_KNOTS
        chance, pace = random.random((2, spells[-1] + 1))[:, spells]
        rates_hz = np.where(chance < self.slow_share, 2 * 7.5**pace, 1e6)
        minutes = _Minutes(knots, np.exp(0.6 * levels), np.exp(1.5 * sharpness), rates_hz)
        sensors = {sensor: recording.samples(sensor) for sensor in recording.sensors}
        for sensor, limit in _MOTION.items():
            if sensor in sensors and len(sensors[sensor].time) > 1:
                sensors[sensor] = minutes.apply(sensors[sensor], limit)
        return recording._with(_samples=sensors)  # a rare gain would fail the check of units


class _Minutes(NamedTuple):
    """What is done to each minute: a gain on its vibration, one on the fast part, and a rate."""

    knots: np.ndarray
    levels: np.ndarray
    sharpness: np.ndarray
    rates_hz: np.ndarray

    def apply(self, samples: Samples, limit: float) -> Samples:
        """The altered samples, made in blocks so that the intermediate results stay small."""
        sizes = [max(1, round(s / samples.median_step_s)) for s in (1.5, 0.15)]
        margin, parts = sizes[0], []
        block = max(BLOCK_SAMPLES, 4 * margin)
        for near, own in overlapping_blocks(len(samples.time), block, margin):
            time, values = samples.time[near], samples.values[near]
            steady, dull = (uniform_filter1d(values, size, axis=0) for size in sizes)
            level = np.interp(time, self.knots, self.levels)[:, None]
            sharp = np.interp(time, self.knots, self.sharpness)[:, None]
            values = steady + level * (dull - steady + sharp * (values - dull))
            # A slow phone skips samples; it does not filter them.
            ticks = np.floor(time * self.rates_hz[np.searchsorted(self.knots, time, "right") - 1])
            kept = own.start + np.flatnonzero(np.diff(ticks, prepend=np.nan)[own])
            parts.append((time[kept], values.take(kept, axis=0).clip(-limit, limit)))
        times, blocks = zip(*parts, strict=True)
        return Samples(np.concatenate(times), np.concatenate(blocks))


def _can_lose_gravity(recording: Recording) -> bool:
    return "accelerometer" in recording and (
        "gyroscope" in recording or "magnetometer" in recording
    )


def _phone_kinds(X: Any) -> np.ndarray:
    """For each row, a number for its recording's sensors and the octave of its rate."""
    kinds, seen = np.empty(len(X), np.int64), dict[Any, int]()
    for recording, rows in by_recording(X):
        steps_s = [recording.samples(s).median_step_s for s in recording.sensors[:1]]
        kind = recording.sensors, str(np.log2(steps_s).round())
        kinds[rows] = seen.setdefault(kind, len(seen))
    return kinds


def _draw_evenly(y: np.ndarray, kinds: np.ndarray, random: np.random.RandomState) -> np.ndarray:
    """Positions of as many rows of each mode as it has, spread evenly over its kinds."""
    drawn = []
    for mode in np.unique(y):
        rows = np.flatnonzero(y == mode)
        total = np.cumsum(1 / (np.bincount(kinds[rows])[kinds[rows]] + _FEW_ROWS))
        marks = (np.arange(len(rows)) + random.random_sample()) * total[-1] / len(rows)
        drawn.append(rows[np.searchsorted(total[:-1], marks)])
    return np.sort(np.concatenate(drawn))


class ContextMixer(BaseEstimator):
    """Teach which features to trust when. Goes after the featurizers.

    Features of a long window reach across changes of mode, which one-mode files never show. So some
    rows get the long features of a row from another family: the short ones must tell the family.
    Within a family, the short ones mostly tell the phone and the seat. So some rows get the short
    features of another row of their family: the long ones must tell bus from car.

    Parameters
    ----------
    long : str, default="_long__"
        The text that marks the names of the long windows' columns.
    across, within : float, default=0.6 and 0.25
        The shares of rows that are mixed in the first and in the second way.
    families : mapping of str to collection of str, optional
        The modes of each family. By default ``road`` and ``rail``.
    random_state : int, RandomState or None, default=None
    """

    def __init__(
        self,
        long: str = "_long__",
        *,
        across: float = 0.6,
        within: float = 0.25,
        families: Mapping[str, Collection[str]] | None = None,
        random_state: Any = None,
    ) -> None:
        self.long = long
        self.across = across
        self.within = within
        self.families = families
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Do nothing: all the work is in :meth:`fit_resample`."""
        return self

    def fit_resample(self, X: Any, y: Any) -> tuple[pd.DataFrame, Any]:
        """A mixed copy of the table ``X``, and the same labels."""
        if not isinstance(X, pd.DataFrame):
            raise TypeError(
                "ContextMixer needs column names. Call .set_output(transform='pandas') on the "
                "pipeline."
            )
        check_consistent_length(X, y)
        random = check_random_state(self.random_state)
        modes, mode = np.unique(column_or_1d(y), return_inverse=True)
        families = FAMILIES if self.families is None else self.families
        family = np.array(family_names(modes, families), str)[mode]
        table, long = X.to_numpy(copy=True), X.columns.str.contains(self.long, regex=False)
        sensors = X.columns.map(sensor_of)
        for sensor in sensors[long].unique():
            own = sensors == sensor
            if long[own].all():
                continue
            # Rows trade only with rows that have the same sensor.
            rows = np.flatnonzero(has_data(table[:, own]))
            for name in np.unique(family[rows]):
                kin = rows[family[rows] == name]
                if len(np.unique(mode[kin])) > 1:
                    takers = kin[random.random_sample(len(kin)) < self.within]
                    _copy(table, random.choice(kin, len(takers)), takers, own & ~long)
            givers = random.permutation(rows)
            takes = (random.random_sample(len(rows)) < self.across) & (
                family[givers] != family[rows]
            )
            _copy(table, givers[takes], rows[takes], own & long)
        return pd.DataFrame(table, X.index, X.columns, copy=False), y


def _copy(table: np.ndarray, givers: np.ndarray, takers: np.ndarray, columns: np.ndarray) -> None:
    table[np.ix_(takers, columns)] = table[np.ix_(givers, columns)]
