"""The one-dimensional signals that each sensor offers, by name."""

from typing import Any

import numpy as np

from sktmd.features.ride import NEED_GRAVITY, RIDE_SIGNALS, ride_signals
from sktmd.preprocessing.gravity import with_gravity
from sktmd.preprocessing.vertical import split_by_gravity
from sktmd.recording.cache import cached
from sktmd.recording.recording import Recording
from sktmd.recording.resample import resample
from sktmd.recording.samples import Samples
from sktmd.recording.sensors import STANDARD_GRAVITY
from sktmd.recording.signal import Signal

_VECTOR = ("norm", "x", "y", "z", "change", "vertical", "horizontal")
# A feature that names no signal is computed on its sensor's first.
SIGNALS = {
    "accelerometer": (*_VECTOR, "xz", "zg", *RIDE_SIGNALS["accelerometer"]),
    "gyroscope": (*_VECTOR, *RIDE_SIGNALS["gyroscope"]),
    "magnetometer": (*_VECTOR, *RIDE_SIGNALS["magnetometer"]),
    "barometer": ("pressure", *RIDE_SIGNALS["barometer"]),
}
_CHANNELS = {"x": 0, "y": 1, "z": 2, "pressure": 0}
_PARTS = {"vertical": 0, "horizontal": 1}


def get_signal(
    recording: Recording, samples: Samples, sensor: str, rate_hz: float, name: str
) -> Signal | None:
    """One of ``SIGNALS[sensor]`` from a recording's ``samples``; None if it lacks gravity."""
    ride = RIDE_SIGNALS[sensor]
    gravity: tuple[Any, ...] = ()
    if name in _PARTS or (name in ride and sensor in NEED_GRAVITY):
        how = with_gravity(recording, f"The {sensor}'s signal {name!r}").how
        if "accelerometer" not in recording:
            return None
        gravity = recording.samples("accelerometer"), how
    if name in _PARTS:
        return split_by_gravity(samples, sensor, rate_hz, *gravity).channel(_PARTS[name])
    if name in ride:
        return ride_signals(samples, sensor, rate_hz, *gravity).channel(ride.index(name))
    if name in _CHANNELS:
        return resample(samples, sensor, rate_hz).channel(_CHANNELS[name])
    return _combine(samples, sensor, name, rate_hz)


@cached
def _combine(samples: Samples, sensor: str, name: str, rate_hz: float) -> Signal:
    signal = resample(samples, sensor, rate_hz)
    vectors = signal.values
    if name == "zg":
        return signal.with_values(vectors[2] / STANDARD_GRAVITY)
    if name == "xz":
        vectors = vectors[::2]
    elif name == "change":
        vectors = signal.steps()
    squares = np.einsum("ij,ij->j", vectors, vectors)
    return signal.with_values(np.sqrt(squares, out=squares))
