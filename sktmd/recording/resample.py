"""From a phone's uneven samples to an even signal."""

import numpy as np

from sktmd.recording.cache import cached
from sktmd.recording.jit import jit
from sktmd.recording.samples import Samples
from sktmd.recording.signal import Signal, empty_signal

FILTER_REACH = 4  # output steps on each side
_FINENESS = 256  # entries of the kernel's table for each output step
_LAGS = np.arange(-FILTER_REACH * _FINENESS, FILTER_REACH * _FINENESS + 1) / _FINENESS
_KERNEL = np.sinc(0.9 * _LAGS) * np.kaiser(len(_LAGS), 5.0)  # a low-pass at 0.45 of the rate


@cached
def resample(samples: Samples, sensor: str, rate_hz: float) -> Signal:
    """Bring a sensor's samples to the ticks of ``rate_hz``, never across a gap.

    Where the phone samples faster than ``rate_hz``, a windowed sinc filters out what would alias.
    Elsewhere the samples are joined by straight lines, so a signal that is already on the ticks
    stays as it is. The choice is made at each tick, since a phone's rate can change. A serving
    cell is no quantity to average, and holds until its next sample.
    """
    time = samples.time
    starts, stops = samples.bounds[:-1], samples.bounds[1:]
    grid, runs = empty_signal(time[starts], time[stops - 1], rate_hz)
    size = grid.bounds[-1]
    if sensor == "cell":
        ticks = grid.time_at(np.arange(size)) + 1e-4 / rate_hz
        return grid.with_values(samples.values[np.searchsorted(time, ticks, "right") - 1].T.copy())
    dtype = np.float64 if sensor == "barometer" else np.float32  # it varies in its seventh digit
    if runs.all() and len(time) == size and _on_ticks(time, float(rate_hz)):
        return grid.with_values(np.ascontiguousarray(samples.values.T, dtype))
    out = np.empty((samples.values.shape[1], size), dtype)
    parts = starts[runs], stops[runs], grid.first, grid.bounds
    _resample(time, samples.values, *parts, float(rate_hz), _KERNEL, out)
    return grid.with_values(out)


@jit
def _on_ticks(time: np.ndarray, rate_hz: float) -> bool:
    off = 0
    for t in time:
        off += abs(t * rate_hz - np.rint(t * rate_hz)) > 1e-6
    return off == 0


@jit
def _resample(
    time: np.ndarray,
    values: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    first: np.ndarray,
    bounds: np.ndarray,
    rate_hz: float,
    kernel: np.ndarray,
    out: np.ndarray,
) -> None:
    # Three running sums serve one channel as well as three, and stay in registers.
    b, c = np.uint64(values.shape[1] // 2), np.uint64(values.shape[1] - 1)
    step, scale = 1 / rate_hz, rate_hz * _FINENESS
    reach = FILTER_REACH * step
    for run in range(len(first)):
        t, x = time[starts[run] : stops[run]], values[starts[run] : stops[run]]
        last = len(t) - 1
        lasts = np.zeros(len(t), np.float32)  # how much of the time each sample stands for
        for j in range(last):
            lasts[j + 1] = min(t[j + 1] - t[j], 1.5 * step)
            lasts[j] += lasts[j + 1]
        low = near = high = 0  # t[low:high] is in the filter's reach; t[near] precedes the tick
        hole = 0  # the last sample in reach that comes after too long a step to filter across
        for i in range(bounds[run], bounds[run + 1]):
            now = (first[run] + i - bounds[run]) * step
            while near < last - 1 and t[near + 1] <= now:
                near += 1
            while low < last and t[low] <= now - reach:
                low += 1
            while high <= last and t[high] < now + reach:
                if high and t[high] - t[high - 1] > 1.5 * step:
                    hole = high
                high += 1
            dense = high - low > 2 * FILTER_REACH + 1 and hole <= low
            if dense and t[low] <= now <= t[high - 1]:
                total = sum_a = sum_b = sum_c = 0.0
                origin, near_a, near_b, near_c = now - reach, x[near, 0], x[near, b], x[near, c]
                # Unsigned positions spare numba its test for negative ones, a third of the time.
                for j in range(np.uint64(low), np.uint64(high)):
                    weight = kernel[np.uint32((t[j] - origin) * scale + 0.5)] * lasts[j]
                    total += weight
                    sum_a += weight * (x[j, 0] - near_a)
                    sum_b += weight * (x[j, b] - near_b)
                    sum_c += weight * (x[j, c] - near_c)
                share = 1 / total
            else:
                share = min(max((now - t[near]) / (t[near + 1] - t[near]), 0.0), 1.0)
                sum_a = x[near + 1, 0] - x[near, 0]
                sum_b = x[near + 1, b] - x[near, b]
                sum_c = x[near + 1, c] - x[near, c]
            out[0, i] = x[near, 0] + share * sum_a
            out[b, i] = x[near, b] + share * sum_b
            out[c, i] = x[near, c] + share * sum_c
