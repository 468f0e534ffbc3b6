"""Which way is up: gravity from the accelerometer, and vectors split along it."""

from typing import NamedTuple

import numpy as np

from sktmd.recording.cache import cached
from sktmd.recording.jit import jit
from sktmd.recording.resample import resample
from sktmd.recording.samples import Samples
from sktmd.recording.signal import Signal, n_samples

FRAME_S = 1.2


class GravityMethod(NamedTuple):
    """The parameters of :class:`~sktmd.GravityRemover`."""

    method: str
    window_s: float
    rate_hz: float
    lookahead_s: float


@cached
def estimate_gravity(accelerometer: Samples, how: GravityMethod) -> Signal:
    """Gravity on the phone's three axes. Resampling to ``how.rate_hz`` is the low-pass filter."""
    signal = resample(accelerometer, "accelerometer", how.rate_hz)
    if how.method == "mean":
        return signal.averaged(how.window_s, how.lookahead_s)
    hop = n_samples(FRAME_S / 2, how.rate_hz)
    return signal.with_values(_adaptive(signal.values, signal.first, signal.bounds, hop))


@jit
def _adaptive(values: np.ndarray, first: np.ndarray, bounds: np.ndarray, hop: int) -> np.ndarray:
    out = np.empty_like(values)
    gravity, means = np.zeros(3), np.zeros((5, 3))
    for run in range(len(first)):
        threshold, growth = 1.0, 0.3
        # Frames end at multiples of the hop on the clock, wherever the run begins.
        for count, edge in enumerate(range(bounds[run] - first[run] % hop, bounds[run + 1], hop)):
            start, stop = max(edge - hop, bounds[run]), min(edge + hop, bounds[run + 1])
            mean, variance, distance = means[count % 5], 0.0, 0.0
            for axis in range(3):
                frame = values[axis, start:stop]
                total = squares = 0.0
                for value in frame:
                    total += value
                    squares += np.float64(value) ** 2
                mean[axis] = total / len(frame)
                variance += squares / len(frame) - mean[axis] ** 2
                distance += (mean[axis] - gravity[axis]) ** 2
            if distance > 4.0**2:  # the phone was turned
                threshold = 1.0
            if edge - hop < bounds[run]:  # no whole frame yet
                gravity[:] = mean
            elif variance >= 1.5:
                for axis in range(3):
                    gravity[axis] = means[: min(count + 1, 5), axis].mean()
            elif variance < threshold:
                gravity[:] = mean
                threshold = (threshold + variance) / 2
                growth = max(0.3 * threshold, 0.01)
            else:
                threshold += growth
            for axis in range(3):
                out[axis, max(edge, bounds[run]) : stop] = gravity[axis]
    return out


@cached
def split_by_gravity(
    samples: Samples, sensor: str, rate_hz: float, accelerometer: Samples, how: GravityMethod
) -> Signal:
    """Two channels: a vector sensor's part along gravity, and the length of the rest.

    For the accelerometer, gravity itself is taken off the first.
    """
    signal = resample(samples, sensor, rate_hz)
    gravity = estimate_gravity(accelerometer, how).on(signal)
    return signal.with_values(_split(signal.values, gravity, float(sensor == "accelerometer")))


@jit
def _split(vectors: np.ndarray, gravity: np.ndarray, subtract: float) -> np.ndarray:
    out = np.empty((2, vectors.shape[1]), np.float32)
    for i in range(vectors.shape[1]):
        x, y, z = np.float64(vectors[0, i]), np.float64(vectors[1, i]), np.float64(vectors[2, i])
        gx, gy, gz = np.float64(gravity[0, i]), np.float64(gravity[1, i]), np.float64(gravity[2, i])
        length = np.sqrt(gx * gx + gy * gy + gz * gz) + 1e-12
        along = (x * gx + y * gy + z * gz) / length
        out[0, i] = along - subtract * length
        out[1, i] = np.sqrt(abs(x * x + y * y + z * z - along * along))
    return out
