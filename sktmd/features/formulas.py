"""Every feature of a window, by name. Each maps a block of windows to one number for each."""

import re
from collections.abc import Callable
from functools import cache, partial

import numpy as np

from sktmd.features.windows import Windows

Formula = Callable[[Windows], np.ndarray]


def ratio(top: np.ndarray | np.floating, bottom: np.ndarray) -> np.ndarray:
    """``top / bottom``, and 0 where ``bottom`` is 0, so that a flat window has finite features."""
    return top / np.where(bottom, bottom, np.inf)


def _kurtosis(w: Windows) -> np.ndarray:
    return ratio(w.sums["fourths"] / w.length - 3 * w.variance**2, w.variance**2)


def _autocorrelation(w: Windows) -> np.ndarray:
    """Pearson's correlation between the window without its last and without its first sample."""
    head = w.centred[:, 0].astype(float)
    tail = w.centred[np.arange(len(head)), w.length - 1].astype(float)
    pairs, squares = w.length - 1, w.sums["squares"]
    spread = (squares - head**2 * w.length / pairs) * (squares - tail**2 * w.length / pairs)
    spread[spread < 1e-9 * squares**2] = 0  # one of the two is flat, up to rounding
    return ratio(w.sums["lagged"] - head * tail / pairs, np.sqrt(spread))


def _double_integral(w: Windows) -> np.ndarray:
    return (w.sums["cumulated"] + w.mean * w.length * (w.length + 1) / 2) / w.rate_hz**2


def _entropy(energy: np.ndarray, total: np.ndarray) -> np.ndarray:
    """Shannon's entropy, in bits, of each row's shares of its total."""
    share = energy * ratio(np.float32(1), total)[:, None]
    logs = share + np.float32(1e-30)
    np.log(logs, out=logs)  # NumPy vectorises log on more processors than log2
    return np.einsum("ij,ij->i", share, logs) / -np.log(2)


def _peak_ratio(w: Windows) -> np.ndarray:
    top = np.sort(w.power)[:, -2:]
    return np.sqrt(ratio(top[:, -1], top[:, 0]))


def _distinct(w: Windows) -> np.ndarray:
    return 1 + ((w.ordered[:, 1:] > w.ordered[:, :-1]) & (w.ordered[:, 1:] < np.inf)).sum(axis=1)


def _residence(w: Windows) -> np.ndarray:
    """The mean time in seconds for which the value stays the same."""
    inside = np.arange(1, w.width) < w.length[:, None]
    changes = ((w.centred[:, 1:] != w.centred[:, :-1]) & inside).sum(axis=1)
    return w.length / w.rate_hz / (changes + 1)


def _quantile(percent: float, w: Windows) -> np.ndarray:
    return w.mean + w.centred_quantile(percent / 100)


def _fft(frequency_hz: float, w: Windows) -> np.ndarray:
    """The amplitude in the nearest bin; 0 above half the sampling rate."""
    k = max(1, round(frequency_hz * w.width / w.rate_hz))
    return w.amplitude(w.power[:, k - 1 : k].sum(axis=1))


def _band(low_hz: float, high_hz: float, w: Windows) -> np.ndarray:
    """The variance that lies from ``low_hz`` up to, but without, ``high_hz``."""
    return w.variance_under(high_hz) - w.variance_under(low_hz)


def _share(low_hz: float, high_hz: float, w: Windows) -> np.ndarray:
    return ratio(_band(low_hz, high_hz, w), w.variance)


FORMULAS: dict[str, Formula] = {
    "mean": lambda w: w.mean,
    "std": lambda w: np.sqrt(w.variance),
    "variance": lambda w: w.variance,
    "median": partial(_quantile, 50),
    "min": partial(_quantile, 0),
    "max": partial(_quantile, 100),
    "range": lambda w: w.centred_quantile(1) - w.centred_quantile(0),
    "iqr": lambda w: w.centred_quantile(0.75) - w.centred_quantile(0.25),
    "kurtosis": _kurtosis,
    "skewness": lambda w: ratio(w.sums["cubes"] / w.length, w.variance * np.sqrt(w.variance)),
    "rms": lambda w: np.sqrt(w.variance + w.mean**2),
    "integral": lambda w: w.mean * w.length / w.rate_hz,
    "double_integral": _double_integral,
    "autocorrelation": _autocorrelation,
    "mean_crossing_rate": lambda w: w.sums["crossings"] * w.rate_hz / w.length,
    "mean_abs_step": lambda w: w.sums["steps"] / (w.length - 1),
    "distinct": _distinct,
    "residence": _residence,
    "fft_dc": lambda w: np.abs(w.mean),
    "spectral_energy": lambda w: w.total_power / w.width,
    "spectral_entropy": lambda w: _entropy(w.power, w.total_power),
    "peak_frequency": lambda w: (w.peak + 1) * (w.total_power > 0) * w.rate_hz / w.width,
    "peak_amplitude": lambda w: w.amplitude(w.power[np.arange(len(w.peak)), w.peak]),
    "peak_ratio": _peak_ratio,
    "peak_share": lambda w: ratio(w.power[np.arange(len(w.peak)), w.peak], w.total_power),
    "wavelet_entropy": lambda w: _entropy(w.wavelet_energy, w.wavelet_energy.sum(axis=1)),
    "wavelet_magnitude": lambda w: np.sqrt(w.wavelet_energy[:, 1:].sum(axis=1)),
}
_NUMBER = r"(\d+(?:\.\d+)?)"
_PATTERNS: dict[str, Callable[..., np.ndarray]] = {
    r"q(\d\d?)": _quantile,
    rf"fft_{_NUMBER}hz": _fft,
    rf"band_{_NUMBER}_{_NUMBER}hz": _band,
    rf"share_{_NUMBER}_{_NUMBER}hz": _share,
}


@cache
def find_formula(name: str) -> Formula:
    """The formula of this name, such as ``std``, ``q90``, ``fft_2hz`` or ``band_1_3hz``.

    Raises a KeyError if there is none.
    """
    for pattern, function in _PATTERNS.items():
        if match := re.fullmatch(pattern, name):
            return partial(function, *map(float, match.groups()))
    return FORMULAS[name]


def from_function(function: Callable[[np.ndarray], np.ndarray]) -> Formula:
    """Make a formula of a user's function from (windows, samples) to (windows,)."""

    def formula(w: Windows) -> np.ndarray:
        out = np.empty(len(w.length))
        for length in np.unique(w.length):
            same = w.length == length
            result = function(w.centred[same, :length] + w.mean[same, None])
            if np.shape(result) != (same.sum(),):
                raise ValueError(
                    f"The feature {function!r} must map an array of shape (windows, samples) to "
                    f"one of shape (windows,), but gave {np.shape(result)}. Use axis=1."
                )
            out[same] = result
        return out

    return formula
