"""The transformer that gives recordings their gravity."""

from typing import Any, Self

import numpy as np
import pandas as pd

from sktmd.preprocessing.base import Context, RowTransformer
from sktmd.preprocessing.vertical import FRAME_S, GravityMethod, estimate_gravity, split_by_gravity
from sktmd.recording.recording import Recording
from sktmd.recording.resample import FILTER_REACH
from sktmd.recording.rows import map_recordings
from sktmd.recording.signal import Signal

_SETTLING_S = 60.0  # after this long, the adaptive estimate has forgotten how it began


class GravityRecording(Recording):
    """A recording that also offers ``["gravity"]``, ``["vertical"]`` and ``["horizontal"]``.

    It shares the original's samples and holds only the method. The signals are computed when
    first needed, and cached outside it.
    """

    how: GravityMethod

    def __init__(self, recording: Recording, how: GravityMethod) -> None:
        vars(self).update(vars(recording), how=how)

    def gravity(self) -> Signal:
        """Gravity on the phone's axes."""
        return estimate_gravity(self.samples("accelerometer"), self.how)

    def split(self, sensor: str, rate_hz: float) -> Signal:
        """A vector sensor's part along gravity, and the length of the rest."""
        accelerometer = self.samples("accelerometer")
        return split_by_gravity(self.samples(sensor), sensor, rate_hz, accelerometer, self.how)

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name == "gravity":
            signal, columns = self.gravity(), ["x", "y", "z"]
        elif name in ("vertical", "horizontal"):
            rate_hz = np.ceil(round(1 / self.samples("accelerometer").median_step_s, 1))
            signal, columns = self.split("accelerometer", rate_hz), ["vertical", "horizontal"]
        else:
            return super().__getitem__(name)
        time = pd.Index(signal.time_at(np.arange(signal.bounds[-1])), name="time")
        table = pd.DataFrame(signal.values.T, time, columns, copy=True)
        return table if name == "gravity" else table[[name]]

    def _identity(self) -> tuple[Any, ...]:
        return *super()._identity(), self.how


def with_gravity(recording: Recording, user: str) -> GravityRecording:
    """Return ``recording`` if it passed a GravityRemover; else say that ``user`` needs one."""
    if not isinstance(recording, GravityRecording):
        raise ValueError(
            f"{user} needs the direction of gravity. Put sktmd.GravityRemover() before it in the "
            "pipeline."
        )
    return recording


class GravityRemover(RowTransformer):
    """Give each row's recording its gravity, and its vertical and horizontal acceleration.

    Rows go in and the same rows come out. Their recordings then offer ``["gravity"]``,
    ``["vertical"]`` and ``["horizontal"]``, which the featurizers use.

    Parameters
    ----------
    method : {"adaptive", "mean"}, default="adaptive"
        ``"adaptive"`` is MSTMD's: gravity is the mean of the latest 1.2 s frame whose variance
        was under a threshold that follows the ride, or of five frames under strong motion.
        ``"mean"`` is the plain sliding mean.
    window_s : float, default=5.0
        The length of the sliding mean. Only for ``"mean"``.
    rate_hz : float, default=10.0
        The rate of the estimate. Resampling to it is the method's low-pass filter; vertical and
        horizontal acceleration keep the full rate.
    lookahead_s : float, default=0.0
        How far the sliding mean reaches into the future. Only for ``"mean"``.

    Notes
    -----
    No accelerometer can tell a tilt from a perfectly smooth acceleration, and the adaptive method
    takes one for gravity. The paper does not say how fast its threshold grows. Here it grows by
    0.3 of its last value for each frame, and at least by 0.01, so that it recovers from a rest.
    """

    def __init__(
        self,
        method: str = "adaptive",
        window_s: float = 5.0,
        rate_hz: float = 10.0,
        lookahead_s: float = 0.0,
    ) -> None:
        self.method = method
        self.window_s = window_s
        self.rate_hz = rate_hz
        self.lookahead_s = lookahead_s

    def transform(self, X: Any) -> pd.DataFrame:
        """The rows ``X``, with recordings that know their gravity."""
        self._check(X)
        return map_recordings(X, self.transform_recording)

    def transform_recording(self, recording: Recording) -> GravityRecording:
        """One recording, with its gravity."""
        how = GravityMethod(self.method, self.window_s, self.rate_hz, self.lookahead_s)
        return GravityRecording(recording, how)

    def fit_transform(self, X: Any, y: Any = None) -> pd.DataFrame:
        """The same as :meth:`transform`."""
        return self.transform(X)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Do nothing: rows are always a pandas DataFrame."""
        return self

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The columns of the rows, which do not change."""
        default = ["recording", "trip", "start", "end"]
        return np.asarray(default if input_features is None else input_features, object)

    def context(self) -> Context:
        """How much signal this step needs before and after a row's end."""
        filter_s = (FILTER_REACH + 1) / self.rate_hz
        if self.method == "mean":
            return Context(self.window_s + filter_s, self.lookahead_s + filter_s)
        return Context(_SETTLING_S, FRAME_S / 2 + filter_s)

    def _check(self, X: Any) -> None:
        super()._check(X)
        if self.method not in ("adaptive", "mean"):
            raise ValueError(f"method must be 'adaptive' or 'mean', but is {self.method!r}.")
