"""Evenly sampled signals, and where a row's window lies in one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from sktmd.recording.jit import jit

MIN_WINDOW_S = 2.0
BLOCK_SAMPLES = 2**16
_EDGE_S = 1.0  # sensors of one phone start and stop this far apart


def tick_at(time_s: np.ndarray, rate_hz: float) -> np.ndarray:
    """The first tick at or after each time. Tick ``k`` is at ``k / rate_hz`` seconds."""
    return np.ceil(time_s * rate_hz - 1e-4).astype(np.int64)


def n_samples(duration_s: float, rate_hz: float) -> int:
    """How many samples a duration holds; at least one."""
    return max(1, round(duration_s * rate_hz))


def overlapping_blocks(size: int, block: int, margin: int) -> Iterator[tuple[slice, slice]]:
    """Each block of ``size`` samples with its margins, and the block's own place within those."""
    for start in range(0, size, block):
        low, high = max(start - margin, 0), min(start + block + margin, size)
        yield slice(low, high), slice(start - low, start - low + block)


@dataclass(frozen=True, eq=False)
class Signal:
    """Gap-free runs of samples, stored end to end, at the ticks of the recording's clock.

    Run ``i`` is ``values[:, bounds[i]:bounds[i + 1]]`` and begins at tick ``first[i]``. All signals
    of one rate share their ticks, whichever sensor or part of a recording they come from.
    """

    rate_hz: float
    first: np.ndarray
    bounds: np.ndarray
    values: np.ndarray

    @property
    def nbytes(self) -> int:
        return self.values.nbytes + self.first.nbytes + self.bounds.nbytes

    def with_values(self, values: np.ndarray) -> Self:
        """Other values, of shape (samples,) or (channels, samples), at the same ticks."""
        values = values[None] if values.ndim == 1 else values
        return type(self)(self.rate_hz, self.first, self.bounds, values)

    def channel(self, position: int) -> Self:
        """One of the channels."""
        return self.with_values(self.values[position])

    def time_at(self, positions: np.ndarray) -> np.ndarray:
        """The time in seconds of the samples at these positions."""
        run = np.searchsorted(self.bounds, positions, side="right") - 1
        return (self.first[run] + positions - self.bounds[run]) / self.rate_hz

    def locate(
        self, times: np.ndarray, window_s: float, lookahead_s: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Position and length of the window of each row, given as start and end in ``times``.

        The window is cut to the run that the row lies in. Its length is 0 if the row is in a gap,
        or if less remains than two samples, or than both half the window and 2 s.
        """
        width = n_samples(window_s, self.rate_hz)
        least = max(2, n_samples(min(window_s / 2, MIN_WINDOW_S), self.rate_hz))
        ticks = tick_at(times[:, [0, 1, 1]] + [0, 0, lookahead_s], self.rate_hz)
        return _locate(self.first, self.bounds, ticks, width, least)

    def on(self, other: "Signal") -> np.ndarray:
        """The values, interpolated at the ticks of ``other``; NaN where this signal has a gap."""
        out = np.full((len(self.values), other.bounds[-1]), np.nan, self.values.dtype)
        ratio, edge = self.rate_hz / other.rate_hz, _EDGE_S * self.rate_hz
        _align(self.first, self.bounds, self.values, other.first, other.bounds, ratio, edge, out)
        return out

    def at_rate(self, rate_hz: float) -> "Signal":
        """The values at the ticks of another rate. Only for a signal that is smooth already."""
        starts, ends = self.time_at(self.bounds[:-1]), self.time_at(self.bounds[1:] - 1)
        grid, _ = empty_signal(starts, ends, rate_hz)
        return grid.with_values(self.on(grid))

    def steps(self) -> np.ndarray:
        """Each sample less the one before it; 0 at the start of a run."""
        steps = np.diff(self.values, prepend=self.values[:, :1])
        steps[:, self.bounds[:-1]] = 0
        return steps

    def averaged(self, window_s: float, lookahead_s: float = 0.0) -> Self:
        """The sliding mean over a window that ends ``lookahead_s`` after each sample."""
        width, ahead = n_samples(window_s, self.rate_hz), round(lookahead_s * self.rate_hz)
        return self.with_values(_sliding_mean(self.values, self.bounds, width, ahead))

    def map_blocks(self, function: Callable[[Self], np.ndarray], margin_s: float) -> Self:
        """``function(self)``, in blocks so that its intermediate results stay small.

        It gives values of shape (channels, samples), and may look ``margin_s`` to either side.
        """
        size, margin = self.bounds[-1], n_samples(margin_s, self.rate_hz)
        if size <= BLOCK_SAMPLES:
            return self.with_values(function(self))
        values = np.empty(0)
        for near, own in overlapping_blocks(size, BLOCK_SAMPLES, margin):
            block = function(self._part(near.start, near.stop))
            if not values.size:
                values = np.empty((len(block), size), block.dtype)
            values[:, near][:, own] = block[:, own]
        return self.with_values(values)

    def _part(self, low: int, high: int) -> Self:
        """The samples from one position up to another."""
        a, b = np.searchsorted(self.bounds, [low + 1, high]) - [1, 0]
        bounds = self.bounds[a : b + 1].clip(low, high)
        first = self.first[a:b] + bounds[:-1] - self.bounds[a:b]
        return type(self)(self.rate_hz, first, bounds - low, self.values[:, low:high].copy())


def empty_signal(starts: np.ndarray, ends: np.ndarray, rate_hz: float) -> tuple[Signal, np.ndarray]:
    """A signal of no channels on the ticks from each start to its end, and which runs have two."""
    first = tick_at(starts, rate_hz)
    counts = 1 - tick_at(-ends, rate_hz) - first
    kept = counts > 1
    bounds = np.concatenate([[0], np.cumsum(counts[kept])])
    return Signal(rate_hz, first[kept], bounds, np.empty((0, bounds[-1]))), kept


@jit
def _locate(
    first: np.ndarray, bounds: np.ndarray, ticks: np.ndarray, width: int, least: int
) -> tuple[np.ndarray, np.ndarray]:
    positions, lengths = np.zeros(len(ticks), np.int64), np.zeros(len(ticks), np.int64)
    for row in range(len(ticks)):
        row_start, row_end, window_end = ticks[row]
        run = np.searchsorted(first, row_end) - 1
        if run < 0:
            continue
        run_end = first[run] + bounds[run + 1] - bounds[run]
        start, end = max(window_end - width, first[run]), min(window_end, run_end)
        if run_end >= row_start and end - start >= least:
            positions[row], lengths[row] = bounds[run] + start - first[run], end - start
    return positions, lengths


@jit
def _align(
    first: np.ndarray,
    bounds: np.ndarray,
    values: np.ndarray,
    other_first: np.ndarray,
    other_bounds: np.ndarray,
    ratio: float,
    edge: float,
    out: np.ndarray,
) -> None:
    run = 0
    for other in range(len(other_first) if len(first) else 0):
        for i in range(other_bounds[other], other_bounds[other + 1]):
            tick = (other_first[other] + i - other_bounds[other]) * ratio
            while run + 1 < len(first) and tick >= first[run + 1] - edge:
                run += 1
            at, last = tick - first[run], bounds[run + 1] - bounds[run] - 1
            if -edge <= at <= last + edge:
                at = min(max(at, 0.0), last)
                left, right = bounds[run] + int(at), bounds[run] + min(int(at) + 1, last)
                for c in range(len(values)):
                    step = values[c, right] - values[c, left]
                    out[c, i] = values[c, left] + (at - int(at)) * step


@jit
def _sliding_mean(values: np.ndarray, bounds: np.ndarray, width: int, ahead: int) -> np.ndarray:
    out = np.empty_like(values)
    for c in range(len(values)):
        for run in range(len(bounds) - 1):
            low = high = bounds[run]
            total = 0.0
            for i in range(bounds[run], bounds[run + 1]):
                while high < min(i + 1 + ahead, bounds[run + 1]):
                    total += values[c, high]
                    high += 1
                while low < min(i + 1 + ahead - width, i):
                    total -= values[c, low]
                    low += 1
                out[c, i] = total / (high - low)
    return out
