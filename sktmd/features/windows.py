"""A block of windows, and the intermediate results that their features share."""

from functools import cached_property
from math import ceil

import numpy as np
import pywt
import scipy.fft

from sktmd.recording.jit import jit

WAVELET, WAVELET_LEVELS = "db2", 4


class Windows:
    """Windows of one signal. Whatever several features need is computed once, on first use.

    Parameters
    ----------
    centred : float32 array of shape (windows, width)
        The samples less their mean, followed by zeros where a window was cut short.
    mean, length : arrays of shape (windows,)
        Each window's mean and number of samples.
    rate_hz : float
        The sampling rate.
    """

    def __init__(
        self, centred: np.ndarray, mean: np.ndarray, length: np.ndarray, rate_hz: float
    ) -> None:
        self.centred, self.mean, self.length, self.rate_hz = centred, mean, length, rate_hz
        self.width = centred.shape[1]

    @cached_property
    def sums(self) -> dict[str, np.ndarray]:
        """Sums over each centred window ``c``, in one pass."""
        names = "squares", "cubes", "fourths", "lagged", "cumulated", "crossings", "steps"
        return dict(zip(names, _sums(self.centred, self.length), strict=True))

    @cached_property
    def variance(self) -> np.ndarray:
        return self.sums["squares"] / self.length

    @cached_property
    def ordered(self) -> np.ndarray:
        """The centred samples in rising order, followed by the padding."""
        ordered = self.centred.copy()
        for row in np.flatnonzero(self.length < self.width):
            ordered[row, self.length[row] :] = np.inf
        ordered.sort()
        return ordered

    def centred_quantile(self, q: float) -> np.ndarray:
        """The quantile ``q``, interpolated as in NumPy, less the mean."""
        return _quantile(self.ordered, self.length, float(q))

    @cached_property
    def power(self) -> np.ndarray:
        """``|FFT|**2`` of the centred windows, from the first frequency above 0 Hz."""
        return _squared_modulus(scipy.fft.rfft(self.centred))

    @cached_property
    def _running_variance(self) -> np.ndarray:
        return _running_sums(self.power, 2 / self.width / self.length)

    def variance_under(self, frequency_hz: float) -> np.ndarray:
        """The variance that lies below a frequency."""
        bins = ceil(frequency_hz * self.width / self.rate_hz - 1e-9) - 1
        return self._running_variance[:, min(max(bins, 0), self.width // 2)]

    @cached_property
    def total_power(self) -> np.ndarray:
        return self.power.sum(axis=1)

    @cached_property
    def peak(self) -> np.ndarray:
        """The position of the highest power."""
        return self.power.argmax(axis=1)

    def amplitude(self, power: np.ndarray) -> np.ndarray:
        """The amplitude of the sine that has this power."""
        return 2 * np.sqrt(power) / self.length

    @cached_property
    def wavelet_energy(self) -> np.ndarray:
        """The energy at each scale of the centred windows, shape (windows, scales)."""
        levels = min(WAVELET_LEVELS, pywt.dwt_max_level(self.width, WAVELET))
        scales = pywt.wavedec(self.centred, WAVELET, "periodization", levels)
        return np.column_stack([np.einsum("ij,ij->i", scale, scale) for scale in scales])


@jit
def gather(
    values: np.ndarray,
    position: np.ndarray,
    length: np.ndarray,
    centred: np.ndarray,
    mean: np.ndarray,
) -> None:
    """Copy windows of ``values`` into ``centred`` and their means into ``mean``.

    The mean goes in float64 before the cast, or the barometer would be left with rounding noise.
    """
    for row in range(len(position)):
        window, out = values[position[row] : position[row] + length[row]], centred[row]
        origin, total = np.float64(window[0]), 0.0
        for i in range(len(window)):
            total += window[i] - origin
        mean[row] = middle = origin + total / len(window)
        for i in range(len(window)):
            out[i] = window[i] - middle
        out[len(window) :] = 0


@jit
def _sums(centred: np.ndarray, length: np.ndarray) -> np.ndarray:
    out = np.empty((7, len(length)))
    for row in range(len(length)):
        c, n = centred[row], length[row]
        squares = cubes = fourths = cumulated = 0.0
        for i in range(n):
            value = np.float64(c[i])
            square = value * value
            squares += square
            cubes += square * value
            fourths += square * square
            cumulated += value * np.int32(n - i)
        lagged, steps, crossings = np.float32(0), np.float32(0), np.float32(0)
        for i in range(n - 1):
            lagged += c[i] * c[i + 1]
            steps += abs(c[i + 1] - c[i])
            crossings += np.float32((c[i] > 0) != (c[i + 1] > 0))
        out[0, row], out[1, row], out[2, row], out[3, row] = squares, cubes, fourths, lagged
        out[4, row], out[5, row], out[6, row] = cumulated, crossings, steps
    return out


@jit
def _quantile(ordered: np.ndarray, length: np.ndarray, q: float) -> np.ndarray:
    out = np.empty(len(length))
    for row in range(len(length)):
        at = q * (length[row] - 1)
        below, above = ordered[row, int(at)], ordered[row, min(int(at) + 1, length[row] - 1)]
        out[row] = below + (at - int(at)) * (above - below)
    return out


@jit
def _running_sums(power: np.ndarray, scale: np.ndarray) -> np.ndarray:
    out = np.empty((len(power), power.shape[1] + 1))
    for row in range(len(power)):
        out[row, 0] = total = 0.0
        for k in range(power.shape[1]):
            total += power[row, k] * scale[row]
            out[row, k + 1] = total
    return out


@jit
def _squared_modulus(spectrum: np.ndarray) -> np.ndarray:
    out = np.empty((len(spectrum), spectrum.shape[1] - 1), np.float32)
    for row in range(len(out)):
        for k in range(out.shape[1]):
            out[row, k] = spectrum[row, k + 1].real ** 2 + spectrum[row, k + 1].imag ** 2
    return out
