"""MSTMD's features of a longer stretch: turns, stops and acceleration peaks."""

import numpy as np
import pandas as pd

from sktmd.features.base import Featurizer, TimedRows
from sktmd.features.events import (
    FRAME_S,
    PEAK_FEATURES,
    TURN_S,
    find_peaks,
    find_stops,
    find_turns,
    mean_and_variance,
)
from sktmd.preprocessing.base import Context
from sktmd.preprocessing.gravity import GravityRecording, GravityRemover, with_gravity
from sktmd.recording.recording import Recording
from sktmd.recording.resample import resample
from sktmd.recording.signal import Signal

_PEAK_KINDS = ("speeding_up", "braking")
_PEAK_NAMES = (*PEAK_FEATURES, *(f"{name}_variance" for name in PEAK_FEATURES), "rate")
_ACCELEROMETER = (
    *(f"{kind}_{name}" for kind in _PEAK_KINDS for name in _PEAK_NAMES),
    "stop_duration",
    "stop_rate",
)
_GYROSCOPE = ("turn_rate", "big_turns", "small_turns")
_LONGEST_EVENT_S = 120.0  # how far back a peak or a turn that is still open may have begun


class TurnStopFeaturizer(Featurizer):
    """Turns, stops and acceleration peaks in a long window. Needs :class:`GravityRemover`.

    For speeding up and for braking: the mean and the variance of the peaks' volume, intensity,
    length, kurtosis and skewness, and the peaks a minute. Then the seconds stopped and the stops a
    minute. From the gyroscope, the turns a minute; one alone in its window is a big turn, and
    several are small turns. Without events these are 0.

    A peak opens above 0.2 m/s2 of horizontal acceleration and closes under 0.15. A stop begins
    after 2 s under an RMS of 0.1 m/s2. A turn is more than 50 degrees about the vertical within
    25.6 s, leaving out any 1.28 s in which the phone rotates more than 60 degrees about any axis.

    Parameters
    ----------
    window_s : float, default=25.6
        The length of the window.
    rate_hz : float, default=10.0
        The rate at which events are found. Resampling to it is the paper's low-pass filter.
    lookahead_s : float, default=0.0
        How far the window reaches past the row.
    """

    def __init__(
        self, window_s: float = 25.6, rate_hz: float = 10.0, lookahead_s: float = 0.0
    ) -> None:
        self.window_s = window_s
        self.rate_hz = rate_hz
        self.lookahead_s = lookahead_s

    def events(self, recording: Recording) -> pd.DataFrame:
        """The ``kind``, ``start`` and ``end`` in seconds of each event of a recording.

        The kinds are ``turn``, ``stop``, ``speeding_up`` and ``braking``. A recording that has no
        gravity yet gets that of the default :class:`GravityRemover`.
        """
        if not isinstance(recording, GravityRecording):
            recording = GravityRemover().transform_recording(recording)
        found: list[tuple[str, Signal, np.ndarray]] = []
        if "accelerometer" in recording:
            signal, stops, peaks = self._stops_and_peaks(recording)
            found += [("stop", signal, stops)]
            found += [(k, signal, p) for k, (p, _) in zip(_PEAK_KINDS, peaks, strict=True)]
            if "gyroscope" in recording:
                found += [("turn", *self._turns(recording))]
        lines = [
            (kind, start, end + 1 / self.rate_hz)
            for kind, signal, events in found
            for start, _, end in signal.time_at(events)
        ]
        table = pd.DataFrame(lines, columns=["kind", "start", "end"])
        return table.sort_values("start", ignore_index=True)

    def context(self) -> Context:
        """How much signal this step needs before and after a row's end."""
        past_s, future_s = super().context()
        return Context(past_s + TURN_S + _LONGEST_EVENT_S, future_s + FRAME_S)

    def _names(self) -> list[str]:
        return [
            *(f"accelerometer_{name}" for name in _ACCELEROMETER),
            *(f"gyroscope_{name}" for name in _GYROSCOPE),
        ]

    def _fill(self, table: np.ndarray, parts: TimedRows) -> None:
        for plain, rows, times in parts:
            recording = with_gravity(plain, "TurnStopFeaturizer")
            if "accelerometer" in recording:
                table[: len(_ACCELEROMETER), rows] = self._acceleration_features(recording, times)
                if "gyroscope" in recording:
                    table[len(_ACCELEROMETER) :, rows] = self._turn_features(recording, times)

    def _stops_and_peaks(
        self, recording: GravityRecording
    ) -> tuple[Signal, np.ndarray, list[tuple[np.ndarray, np.ndarray]]]:
        signal = recording.split("accelerometer", self.rate_hz)
        peaks, features, up = find_peaks(signal)
        stops = find_stops(signal.channel(1))
        return signal, stops, [(peaks[kind], features[kind]) for kind in (up, ~up)]

    def _turns(self, recording: GravityRecording) -> tuple[Signal, np.ndarray]:
        rotation = resample(recording.samples("gyroscope"), "gyroscope", self.rate_hz)
        return rotation, find_turns(rotation, recording.split("gyroscope", self.rate_hz).values[0])

    def _acceleration_features(self, recording: GravityRecording, times: np.ndarray) -> np.ndarray:
        signal, stops, peaks = self._stops_and_peaks(recording)
        window, minutes = self._locate(signal, times)
        parts = []
        for events, features in peaks:
            low, high = np.searchsorted(events[:, 1], window)
            parts += [*mean_and_variance(features, low, high), (high - low) / minutes]
        # A stop counts from the moment when it is certain.
        begins, ends = stops[:, 1], stops[:, 2] + 1
        begun, ended = np.searchsorted(begins, window), np.searchsorted(ends, window, side="right")
        stopped = np.append(0, np.cumsum(ends - begins))[begun]
        stopped -= np.maximum(np.append(0, ends)[begun] - window, 0)
        parts += [(stopped[1] - stopped[0]) / self.rate_hz, (begun[1] - ended[0]) / minutes]
        return np.where(np.isnan(minutes), np.nan, np.vstack(parts))

    def _turn_features(self, recording: GravityRecording, times: np.ndarray) -> np.ndarray:
        signal, turns = self._turns(recording)
        window, minutes = self._locate(signal, times)
        low, high = np.searchsorted(turns[:, 1], window)
        count = high - low
        unknown = np.isnan(minutes + self._locate(recording.gravity(), times)[1])
        return np.where(unknown, np.nan, [count / minutes, count == 1, count * (count > 1)])

    def _locate(self, signal: Signal, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The windows' edges, shape (2, rows), and their minutes, which are NaN without data."""
        position, length = signal.locate(times, self.window_s, self.lookahead_s)
        minutes = np.where(length > 0, length / signal.rate_hz / 60, np.nan)
        return np.stack([position, position + length]), minutes
