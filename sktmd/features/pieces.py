"""Slow recordings in pieces, so that resampling them upwards does not multiply their memory."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from sktmd.features.base import TimedRows
from sktmd.preprocessing.base import Context
from sktmd.recording.recording import Recording
from sktmd.recording.samples import Samples

PIECE_TICKS = 2**16
MAX_GROWTH = 2  # ticks for each sample of a recording's fastest sensor
_MOST_PIECES = 32  # each asks for the whole gravity, which may be too large for the cache
_SPARE_SAMPLES = 2  # on each side, to interpolate between


@dataclass(frozen=True, eq=False)
class Piece(Samples):
    """A stretch of a sensor's samples. What is derived from it stays in its own ``store``."""

    store: dict[Any, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, whole: Samples, start_s: float, end_s: float) -> Self:
        """The samples of that time, with the same gaps as in the whole."""
        low, high = np.searchsorted(whole.time, [start_s, end_s])
        inside = slice(max(low - _SPARE_SAMPLES, 0), high + _SPARE_SAMPLES)
        piece = cls(whole.time[inside], whole.values[inside], whole.min_gap_s)
        vars(piece)["median_step_s"] = whole.median_step_s
        return piece


def sensor_pieces(
    parts: TimedRows, sensor: str, rate_hz: float, context: Context
) -> Iterator[tuple[Recording, Samples, np.ndarray, np.ndarray]]:
    """Each recording that has the sensor, with its samples, and the positions and times of rows.

    A recording that is much slower than ``rate_hz`` comes several times, with a piece of its
    samples and the rows in it. Pieces lie at fixed times, whichever rows are asked for.
    """
    for recording, rows, times in parts:
        if sensor not in recording:
            continue
        samples = recording.samples(sensor)
        most = max(len(recording.samples(other).time) for other in recording.sensors)
        if samples.duration_s * rate_hz <= MAX_GROWTH * (most + 1):
            yield recording, samples, rows, times
            continue
        piece_s = max(PIECE_TICKS / rate_hz, 2 * sum(context), samples.duration_s / _MOST_PIECES)
        order = np.argsort(times[:, 1])
        numbers, firsts = np.unique(times[order, 1] // piece_s, return_index=True)
        for start_s, own in zip(numbers * piece_s, np.split(order, firsts[1:]), strict=True):
            piece = Piece.of(
                samples, start_s - context.past_s, start_s + piece_s + context.future_s
            )
            yield recording, piece, rows[own], times[own]
