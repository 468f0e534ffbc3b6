"""The one-dimensional signals that each sensor offers, by name."""

import numpy as np

from sktmd.preprocessing.gravity import with_gravity
from sktmd.recording.cache import cached
from sktmd.recording.recording import Recording
from sktmd.recording.resample import resample
from sktmd.recording.samples import Samples
from sktmd.recording.sensors import STANDARD_GRAVITY
from sktmd.recording.signal import Signal

_VECTOR = ("norm", "x", "y", "z", "change", "vertical", "horizontal")
# A feature that names no signal is computed on its sensor's first.
SIGNALS = {
    "accelerometer": (*_VECTOR, "xz", "zg"),
    "gyroscope": _VECTOR,
    "magnetometer": _VECTOR,
    "barometer": ("pressure",),
}
_CHANNELS = {"x": 0, "y": 1, "z": 2, "pressure": 0}
_PARTS = {"vertical": 0, "horizontal": 1}


def get_signal(recording: Recording, name: str, sensor: str, rate_hz: float) -> Signal | None:
    """One of ``SIGNALS[sensor]`` at ``rate_hz``, or None if a sensor that it needs is missing."""
    if name in _PARTS:
        recording = with_gravity(recording, f"The {name} part of the {sensor}")
        if sensor not in recording or "accelerometer" not in recording:
            return None
        signal = recording.split(sensor, rate_hz)
        return signal.with_values(signal.values[_PARTS[name]])
    if sensor not in recording:
        return None
    if name in _CHANNELS:
        signal = resample(recording.samples(sensor), sensor, rate_hz)
        return signal.with_values(signal.values[_CHANNELS[name]])
    return _combine(recording.samples(sensor), sensor, name, rate_hz)


@cached
def _combine(samples: Samples, sensor: str, name: str, rate_hz: float) -> Signal:
    signal = resample(samples, sensor, rate_hz)
    vectors = signal.values
    if name == "zg":
        return signal.with_values(vectors[2] / STANDARD_GRAVITY)
    if name == "xz":
        vectors = vectors[::2]
    elif name == "change":
        vectors = np.diff(vectors, prepend=vectors[:, :1])
        vectors[:, signal.bounds[:-1]] = 0
    squares = np.einsum("ij,ij->j", vectors, vectors)
    return signal.with_values(np.sqrt(squares, out=squares))
