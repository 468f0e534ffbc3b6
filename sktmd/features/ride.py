"""Slow signals that describe a ride, whatever the phone's pose, the place or the day.

They are made of sliding means at 10 Hz, so they mean the same for fast and slow phones. Sizes
are logarithms, which makes their spread over a window independent of how firmly the phone is held.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from sktmd.preprocessing.base import Context
from sktmd.preprocessing.vertical import GravityMethod, estimate_gravity
from sktmd.recording.cache import cached
from sktmd.recording.resample import resample
from sktmd.recording.samples import Samples
from sktmd.recording.signal import Signal

RATE_HZ = 10.0
RIDE_CONTEXT = Context(past_s=32.0, future_s=2.5)
RIDE_SIGNALS = {
    "accelerometer": ("shake", "wobble", "push", "sway", "heave", "drive"),
    "gyroscope": ("turn", "tilt", "rock", "weave", "jerk"),
    "magnetometer": ("field", "flux"),
    "barometer": ("level", "climb"),
}
NEED_GRAVITY = ("accelerometer", "gyroscope")


@cached
def ride_signals(
    samples: Samples,
    sensor: str,
    rate_hz: float,
    accelerometer: Samples | None = None,
    how: GravityMethod | None = None,
) -> Signal:
    """One channel for each of ``RIDE_SIGNALS[sensor]``."""
    gravity = acceleration = None
    if accelerometer is not None and how is not None:
        gravity = estimate_gravity(accelerometer, how)
        if sensor == "gyroscope":
            acceleration = resample(accelerometer, "accelerometer", RATE_HZ)
    channels = partial(_channels, sensor=sensor, gravity=gravity, acceleration=acceleration)
    signal = resample(samples, sensor, RATE_HZ)
    return signal.map_blocks(channels, RIDE_CONTEXT.past_s).at_rate(rate_hz)


def _channels(
    signal: Signal, sensor: str, gravity: Signal | None, acceleration: Signal | None
) -> np.ndarray:
    def mean(values: np.ndarray, window_s: float) -> np.ndarray:
        # Centred where that looks at most 1 s ahead, so that live use is possible.
        return signal.with_values(values).averaged(window_s, min(window_s / 2, 1.0)).values

    if gravity is None:
        channels = _field(signal, mean) if sensor == "magnetometer" else _pressure(signal, mean)
        return np.vstack(channels)
    vectors = gravity.on(signal)
    up = np.nan_to_num(vectors / _norm(vectors))
    if acceleration is None:
        channels = _acceleration(signal.values, up, mean)
    else:
        channels = _rotation(signal, np.nan_to_num(acceleration.on(signal)), up, mean)
    return np.where(np.isnan(vectors[0]), np.nan, np.vstack(channels))


Mean = Callable[[np.ndarray, float], np.ndarray]


def _acceleration(a: np.ndarray, up: np.ndarray, mean: Mean) -> list[np.ndarray]:
    second, slow, norm = mean(a, 1), mean(a, 2), _norm(a)
    shake = np.sqrt(abs(mean((norm - mean(norm, 1)) ** 2, 1)))  # vibration, up and down
    wobble = np.sqrt(abs(mean(_across(a - second, up) ** 2, 1)))  # and from side to side
    push = _across(slow - mean(a, 30), up)  # speeding up, braking and cornering
    sway = _across(second - mean(a, 4), up)  # the quicker part of those
    heave = abs(_norm(slow) - mean(_norm(slow), 10))  # crests and dips, which no tilt can fake
    # A hand that tilts the phone also wobbles it; a vehicle pushes without.
    drive = _across(slow - mean(a, 10), up) / (wobble + 0.02)
    return [_log(size, 1e-3) for size in (shake, wobble, push, sway, heave, drive)]


def _rotation(signal: Signal, a: np.ndarray, up: np.ndarray, mean: Mean) -> list[np.ndarray]:
    yaw = _dot(signal.values, up)
    roll = signal.values - yaw * up
    turn = mean(yaw, 3)
    weave = mean(yaw, 0.5) - turn
    # The change of acceleration that the phone's own tilting does not explain.
    change = signal.with_values(a).steps() * RATE_HZ + np.cross(roll, a, axis=0)
    jerk = _across(mean(mean(change, 2), 2), up)
    sizes = abs(turn), _norm(mean(roll, 3)), abs(mean(_norm(roll), 1)), abs(weave), jerk
    return [_log(size, 1e-4) for size in sizes]


def _field(signal: Signal, mean: Mean) -> list[np.ndarray]:
    field = mean(_norm(signal.values), 1)
    return [field, _log(abs(field - mean(field, 4)), 1e-2)]


def _pressure(signal: Signal, mean: Mean) -> list[np.ndarray]:
    level = mean(signal.values, 3)
    return [level, _log(abs(mean(signal.with_values(level).steps(), 1)) * RATE_HZ, 1e-4)]


def _dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", a, b)


def _norm(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(_dot(vectors, vectors))


def _across(vectors: np.ndarray, up: np.ndarray) -> np.ndarray:
    return _norm(vectors - _dot(vectors, up) * up)


def _log(size: np.ndarray, floor: float) -> np.ndarray:
    """The floor lies near a phone's noise, below which sizes say nothing about the ride."""
    return np.log(size + floor)
