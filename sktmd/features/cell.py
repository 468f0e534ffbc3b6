"""Features of the serving cell and its signal level."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from sktmd.features.base import Featurizer, TimedRows
from sktmd.features.blocks import Column, fill_columns
from sktmd.features.formulas import find_formula
from sktmd.preprocessing.base import Context
from sktmd.recording.cache import cached
from sktmd.recording.jit import jit
from sktmd.recording.resample import resample
from sktmd.recording.samples import Samples
from sktmd.recording.signal import Signal

_SIGNALS = ("id", "log", "linear", "step")
_ID_FEATURES = {"unique_cells": "distinct", "residence": "residence"}
_LEVEL_FEATURES = ("variance", "mean_abs_step", "peak_frequency", "spectral_energy")
_INVARIANT = {
    "id": "distinct residence",
    "log": "std iqr range autocorrelation kurtosis residence mean_crossing_rate "
    "band_0.005_0.04hz band_0.04_0.08hz band_0.08_0.2hz band_0.2_0.5hz",
    "step": "mean q75 q90 max",
}


class CellTowerFeaturizer(Featurizer):
    """MonoSense's features of the serving cell: six, on two scales, over three windows.

    They are the number of cells, the mean seconds in each, and the level's variance, mean step,
    peak frequency and spectral energy. The last two are assumed, since our text of the paper does
    not name its spectral features. The linear scale is in femtowatts, because milliwatts are too
    small for scikit-learn's trees to split. Without signal, the last level holds.

    Parameters
    ----------
    windows_s : sequence of float, default=(10, 30, 60)
        The lengths of the windows.
    scales : sequence of {"log", "linear"}, default=("log", "linear")
        The scales of the level, for MonoSense's features.
    features : {"monosense", "invariant"}, default="monosense"
        The linear scale gives away the level, and so the place. ``"invariant"`` has only the
        cells, and the spread, rhythm and steps of the level in dB.
    ping_pong_s : float, default=3.0
        A visit to another cell that is this short, in the middle of a stay in one, is ignored.
    rate_hz : float, default=1.0
        The rate at which the serving cell is looked up.
    lookahead_s : float, default=0.0
        How far the windows reach past the row.
    """

    def __init__(
        self,
        windows_s: Sequence[float] = (10, 30, 60),
        scales: Sequence[str] = ("log", "linear"),
        features: str = "monosense",
        ping_pong_s: float = 3.0,
        rate_hz: float = 1.0,
        lookahead_s: float = 0.0,
    ) -> None:
        self.windows_s = windows_s
        self.scales = scales
        self.features = features
        self.ping_pong_s = ping_pong_s
        self.rate_hz = rate_hz
        self.lookahead_s = lookahead_s

    def context(self) -> Context:
        """How much signal this step needs before and after a row's end."""
        past_s = max(self._windows_s()) + 2 * self.ping_pong_s + 1 / self.rate_hz
        return Context(past_s, self.lookahead_s + self.ping_pong_s)

    def _windows_s(self) -> tuple[float, ...]:
        return tuple(np.atleast_1d(self.windows_s).tolist())

    def _names(self) -> list[str]:
        return [column.name for column in self._columns()]

    def _fill(self, table: np.ndarray, parts: TimedRows) -> None:
        signals = (
            (partial(self._signal, recording.samples("cell")), rows, times)
            for recording, rows, times in parts
            if "cell" in recording
        )
        fill_columns(table, signals, self._columns(), self.rate_hz, self.lookahead_s)

    def _signal(self, samples: Samples, name: str) -> Signal:
        return _cell_signals(samples, self.rate_hz, self.ping_pong_s).channel(_SIGNALS.index(name))

    def _columns(self) -> list[Column]:
        return [
            Column(f"cell_{name}_{window_s:g}s", signal, window_s, find_formula(formula))
            for window_s in self._windows_s()
            for name, signal, formula in self._features()
        ]

    def _features(self) -> list[tuple[str, str, str]]:
        """The name, signal and formula of each feature of one window."""
        if self.features == "invariant":
            return [(f"{s}_{f}", s, f) for s, names in _INVARIANT.items() for f in names.split()]
        if self.features != "monosense":
            raise ValueError(f"features must be 'monosense' or 'invariant', not {self.features!r}.")
        scales = np.atleast_1d(self.scales).tolist()
        if not scales or not set(scales) <= {"log", "linear"}:
            raise ValueError(f"scales must be 'log', 'linear' or both, but is {self.scales!r}.")
        features = []
        for scale in scales:
            features += [(f"{scale}_{name}", "id", f) for name, f in _ID_FEATURES.items()]
            features += [(f"{scale}_{name}", scale, name) for name in _LEVEL_FEATURES]
        return features


@cached
def _cell_signals(samples: Samples, rate_hz: float, ping_pong_s: float) -> Signal:
    signal = resample(samples, "cell", rate_hz)
    ids = pd.factorize(signal.values[0])[0]  # small numbers, which float32 can tell apart
    filter_ping_pong(ids, signal.bounds, round(ping_pong_s * rate_hz))
    last_heard = np.maximum.accumulate(np.arange(len(ids)) * ~np.isnan(signal.values[1]))
    level = signal.values[1, last_heard]
    step = np.abs(signal.with_values(level).steps()[0])
    return signal.with_values(np.stack([ids, level, 10 ** (level / 10 + 12), step]))


@jit
def filter_ping_pong(ids: np.ndarray, bounds: np.ndarray, longest: int) -> None:
    """Overwrite visits of up to ``longest`` samples that interrupt a longer stay in one cell."""
    for run in range(len(bounds) - 1):
        stay = 1
        for i in range(bounds[run] + 1, bounds[run + 1]):
            if ids[i] != ids[i - 1]:
                for back in range(i + 1, min(i + min(longest, stay) + 1, bounds[run + 1])):
                    if ids[back] == ids[i - 1]:
                        ids[i:back] = ids[i - 1]
                        break
            stay = stay + 1 if ids[i] == ids[i - 1] else 1
