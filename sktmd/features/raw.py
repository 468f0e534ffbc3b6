"""The resampled samples themselves, for networks and time-series libraries."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from sktmd.features.base import timed_rows
from sktmd.features.pieces import sensor_pieces
from sktmd.features.signals import SIGNALS
from sktmd.preprocessing.base import RowTransformer
from sktmd.recording.resample import resample
from sktmd.recording.sensors import SENSORS, check_sensor
from sktmd.recording.signal import n_samples


class RawWindows(RowTransformer):
    """Rows in, a float32 array of shape (rows, channels, samples) out.

    A missing sensor is NaN. A window that is cut short at the edge of the data comes last in its
    row, after NaN. The result has three dimensions, so it stays an array under
    ``set_output(transform="pandas")``.

    Parameters
    ----------
    sensors : sequence of str, default=all but the cell
        Their channels come in this order: x, y and z, or the one pressure.
    window_s : float, default=2.56
        The length of the window.
    rate_hz : float, default=100.0
        Every recording is resampled to this rate first.
    lookahead_s : float, default=0.0
        How far the window reaches past the row.
    """

    def __init__(
        self,
        sensors: Sequence[str] = tuple(SIGNALS),
        window_s: float = 2.56,
        rate_hz: float = 100.0,
        lookahead_s: float = 0.0,
    ) -> None:
        self.sensors = sensors
        self.window_s = window_s
        self.rate_hz = rate_hz
        self.lookahead_s = lookahead_s

    def transform(self, X: Any) -> np.ndarray:
        """The windows of the rows ``X``."""
        self._check(X)
        width = n_samples(self.window_s, self.rate_hz)
        edges = np.cumsum([0, *(len(SENSORS[sensor].columns) for sensor in self._sensors())])
        out = np.full((len(X), edges[-1], width), np.nan, np.float32)
        parts = timed_rows(X)
        for sensor, low, high in zip(self._sensors(), edges, edges[1:], strict=False):
            for _, samples, rows, times in sensor_pieces(
                parts, sensor, self.rate_hz, self.context()
            ):
                signal = resample(samples, sensor, self.rate_hz)
                found = signal.locate(times, self.window_s, self.lookahead_s)
                for row, at, length in zip(rows, *found, strict=True):
                    out[row, low:high, width - length :] = signal.values[:, at : at + length]
        return out

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """The same as :meth:`transform`."""
        return self.transform(X)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Do nothing: no table can hold three dimensions."""
        return self

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The names of the channels."""
        names = [f"{s}_{column}" for s in self._sensors() for column in SENSORS[s].columns]
        return np.array(names, object)

    def _sensors(self) -> Sequence[str]:
        return [self.sensors] if isinstance(self.sensors, str) else self.sensors

    def _check(self, X: Any) -> None:
        super()._check(X)
        for sensor in self._sensors():
            check_sensor(sensor, tuple(SIGNALS))
