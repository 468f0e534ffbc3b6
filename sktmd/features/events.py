"""Turns, stops and acceleration peaks, found once over a continuous signal.

Each finder returns one line for each event: the positions of its start, of the sample at which
it became certain, and of its end. A row counts only events that were certain by its window's
end, so it never depends on what comes later.
"""

import numpy as np

from sktmd.recording.jit import jit
from sktmd.recording.signal import Signal, n_samples

FRAME_S = 1.28
TURN_DEG, TURN_S = 50.0, 20 * FRAME_S
HANDLING_DEG = 60.0
STRAIGHT_DEG_S = 1.0  # a turn is over when the heading changes more slowly than this
STOP_LEVEL, STOP_S = 0.1, 2.0
PEAK_OPEN, PEAK_CLOSE = 0.2, 0.15
PEAK_FEATURES = ("volume", "intensity", "length", "kurtosis", "skewness")


def find_turns(rotation: Signal, yaw: np.ndarray) -> np.ndarray:
    """Turns, from the gyroscope's three axes and their part along gravity, in rad/s."""
    rate_hz, frame = rotation.rate_hz, n_samples(FRAME_S, rotation.rate_hz)
    turned = rotation.averaged(FRAME_S).values * np.degrees(frame / rate_hz)
    too_fast = np.einsum("ij,ij->j", turned, turned) > HANDLING_DEG**2
    # Every sample of a frame that turned too fast is the phone being handled.
    marks = rotation.with_values(too_fast.astype(np.float32))
    handled = marks.averaged(FRAME_S, (frame - 1) / rate_hz).values[0] > 0
    heading = np.cumsum(np.where(handled | np.isnan(yaw), 0, yaw), dtype=float)
    heading *= np.degrees(1 / rate_hz)
    least = STRAIGHT_DEG_S * frame / rate_hz
    return _turns(heading, rotation.bounds, n_samples(TURN_S, rate_hz), frame, least)


@jit
def _turns(
    heading: np.ndarray, bounds: np.ndarray, memory: int, frame: int, least: float
) -> np.ndarray:
    events, count = np.empty((len(heading), 3), np.int64), 0
    for run in range(len(bounds) - 1):
        since = i = bounds[run]
        last = bounds[run + 1] - 1
        while i < last:
            i += 1
            earliest = max(since, i - memory)
            angle = heading[i] - heading[earliest]
            if abs(angle) > TURN_DEG:
                side, start, certain = np.sign(angle), i, i
                while start > earliest and (
                    side * (heading[start] - heading[max(start - frame, earliest)]) > least
                ):
                    start -= 1
                while i < last and side * (heading[i] - heading[max(i - frame, since)]) > least:
                    i += 1
                events[count] = start, certain, i
                count, since = count + 1, i
    return events[:count].copy()


def find_stops(horizontal: Signal) -> np.ndarray:
    """Stops: 2 s or more in which each frame's horizontal RMS is under 0.1 m/s2.

    The paper also asks for a variance under 0.1, which that implies.
    """
    rms = np.sqrt(np.abs(horizontal.with_values(horizontal.values**2).averaged(FRAME_S).values[0]))
    start, end = _stretches(-rms, horizontal.bounds, -STOP_LEVEL, -STOP_LEVEL).T
    certain = start + n_samples(STOP_S, horizontal.rate_hz) - 1
    return np.column_stack([start, certain, end])[certain <= end]


def find_peaks(acceleration: Signal) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Peaks of horizontal acceleration, from the channels vertical and horizontal.

    Returns the events, their ``PEAK_FEATURES``, and whether each is speeding up. A ride shakes
    more the faster it goes, so a peak counts as speeding up if its second half has more vertical
    vibration than its first, and as braking otherwise. That rule is ours; the paper has none.
    """
    vertical, horizontal = acceleration.values
    start, end = _stretches(horizontal, acceleration.bounds, PEAK_OPEN, PEAK_CLOSE).T
    features, speeding_up = _describe_peaks(vertical, horizontal, start, end, acceleration.rate_hz)
    return np.column_stack([start, end, end]), features, speeding_up


@jit
def _stretches(x: np.ndarray, bounds: np.ndarray, opens: float, closes: float) -> np.ndarray:
    """First and last position of each stretch that passes ``opens`` and stays above ``closes``."""
    found, count = np.empty((len(x), 2), np.int64), 0
    for run in range(len(bounds) - 1):
        inside = False
        for i in range(bounds[run], bounds[run + 1]):
            if not inside and x[i] > opens:
                found[count, 0] = i
                count += 1
            inside = x[i] > (closes if inside else opens)
            if inside:
                found[count - 1, 1] = i
    return found[:count].copy()


@jit
def _describe_peaks(
    vertical: np.ndarray, horizontal: np.ndarray, start: np.ndarray, end: np.ndarray, rate_hz: float
) -> tuple[np.ndarray, np.ndarray]:
    features, speeding_up = np.zeros((len(start), 5)), np.empty(len(start), np.bool_)
    for i in range(len(start)):
        n = end[i] + 1 - start[i]
        total = highest = m2 = m3 = m4 = trend = 0.0
        for j in range(start[i], end[i] + 1):
            total += horizontal[j]
            highest = max(highest, horizontal[j])
            trend += np.sign(2 * j - start[i] - end[i]) * vertical[j] ** 2
        for j in range(start[i], end[i] + 1):
            d = horizontal[j] - total / n
            m2, m3, m4 = m2 + d**2, m3 + d**3, m4 + d**4
        features[i, 0], features[i, 1], features[i, 2] = total / rate_hz, highest, n / rate_hz
        if m2 > 1e-12:
            features[i, 3], features[i, 4] = n * m4 / m2**2 - 3, np.sqrt(n / m2) * m3 / m2
        speeding_up[i] = trend > 0
    return features, speeding_up


@jit
def mean_and_variance(values: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Of each slice ``values[low:high]``: shape (2, columns, slices), and 0 for an empty one."""
    out = np.zeros((2, values.shape[1], len(low)))
    for row in range(len(low)):
        n = high[row] - low[row]
        for column in range(values.shape[1] if n else 0):
            part = values[low[row] : high[row], column]
            out[0, column, row], out[1, column, row] = part.mean(), part.var()
    return out
