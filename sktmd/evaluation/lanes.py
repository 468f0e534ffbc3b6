"""Drawing along a recording's time. The cost of a picture does not grow with the samples."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from sktmd.recording.recording import Recording
from sktmd.recording.rows import covered_spans
from sktmd.recording.sensors import SENSORS

N_BINS = 1500
INK = "#39434f"


def envelope(time: np.ndarray, values: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Time, lowest and highest value of short bins, shape (3, bins), with NaN at each gap.

    Unlike skipping samples, this loses no peak.
    """
    edges = np.searchsorted(time, np.linspace(time[0], time[-1], N_BINS))
    starts = np.union1d(edges, bounds[:-1])
    bins = [time[starts], np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)]
    return np.insert(bins, np.searchsorted(starts, bounds[1:-1]), np.nan, axis=1)


def sensor_envelope(recording: Recording, sensor: str) -> np.ndarray:
    """The :func:`envelope` of a vector sensor's norm, of the pressure or of the cell's level."""
    samples = recording.samples(sensor)
    values = samples.values
    level = (
        np.sqrt(np.einsum("ij,ij->i", values, values)) if values.shape[1] == 3 else values[:, -1]
    )
    return envelope(samples.time, level, samples.bounds)


def sensor_label(sensor: str) -> str:
    """A sensor's name over its unit."""
    unit = SENSORS[sensor].unit.replace("s2", "s²").replace("uT", "µT")
    return f"{sensor.replace('_', ' ')}\n{unit}"


class Lanes:
    """Lanes stacked from the top of one Axes, over clock time where known and else minutes."""

    def __init__(self, ax: Axes, recording: Recording) -> None:
        if not isinstance(recording, Recording) or not recording.sensors:
            raise ValueError(
                "Expected a Recording that has samples. Get one from sktmd.read(path)."
            )
        self.ax, self.origin, self.bottom = ax, recording.start_time, 0.0
        self._ticks: dict[float, str] = {}
        spans = covered_spans(recording)
        ax.set_xlim(*self._x(np.array([spans[0, 0], max(spans[-1, 1], spans[0, 0] + 1)])))
        ax.spines[["top", "right", "left"]].set_visible(False)
        ax.tick_params(axis="y", length=0)
        if self.origin is None:
            ax.set_xlabel("minutes")
        else:
            locator = dates.AutoDateLocator(self.origin.tz)
            ax.xaxis.set_major_locator(locator)
            ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator, self.origin.tz))

    def seconds(self, table: pd.DataFrame) -> np.ndarray:
        """A table's ``start`` and ``end`` on the recording's clock, shape (rows, 2)."""
        times = table[["start", "end"]]
        if not pd.api.types.is_datetime64_any_dtype(table["start"]):
            return times.to_numpy(float)
        if self.origin is None:
            raise ValueError("The legs have dates, but the recording has no start_time to match.")
        return times.apply(lambda column: (column - self.origin).dt.total_seconds()).to_numpy()

    def add_signal(self, label: str, bins: np.ndarray, height: float) -> None:
        """A lane with an :func:`envelope`, and its lowest and highest value beside it."""
        self._add_lane(label, height)
        if np.isnan(bins[1]).all():
            return
        low, high = np.nanmin(bins[1]), np.nanmax(bins[2])
        lower, upper = self.bottom + height * (bins[1:] - low) / (high - low or 1)
        self.ax.fill_between(self._x(bins[0]), lower, upper, color=INK, linewidth=0.5, zorder=2)
        digits = int(np.clip(1 - np.floor(np.log10(high - low or 1)), 0, 4))
        self._add_scale(f"{low:.{digits}f}", f"{high:.{digits}f}", height)

    def add_spans(self, label: str, seconds: np.ndarray, colors: Any, height: float = 0.6) -> None:
        """A lane of coloured stretches."""
        self._add_lane(label, height)
        self.shade(seconds, colors, self.bottom, self.bottom + height)

    def add_shares(self, label: str, seconds: np.ndarray, colors: Any, shares: np.ndarray) -> None:
        """A lane of stretches whose heights run from 0 to 1."""
        self._add_lane(label, 1.0)
        self.ax.axhspan(self.bottom, self.bottom + 1, color="#f6f7f9", linewidth=0, zorder=0)
        self.shade(seconds, colors, self.bottom, self.bottom + np.nan_to_num(shares), alpha=0.6)
        self._add_scale("0", "1", 1.0)

    def shade(
        self, seconds: np.ndarray, colors: Any, low: Any, high: Any, alpha: float = 1
    ) -> None:
        """Rectangles from ``low`` to ``high``, as one artist however many they are."""
        left, right, low, high = np.broadcast_arrays(*self._x(seconds).T, low, high)
        corners = np.transpose([[left, left, right, right], [low, high, high, low]])
        self.ax.add_collection(
            PolyCollection(
                corners,  # type: ignore[arg-type]
                facecolors=colors,
                alpha=alpha,
                linewidths=0,
                antialiaseds=len(corners) > N_BINS / 3,  # seams or vanishing slivers otherwise
                rasterized=len(corners) > N_BINS / 3,
            ),
            autolim=False,
        )

    def _add_lane(self, label: str, height: float) -> None:
        self.bottom -= height + 0.2
        self._ticks[self.bottom + height / 2] = label
        self.ax.set_yticks(list(self._ticks), list(self._ticks.values()))
        self.ax.set_ylim(self.bottom - 0.15, 0)

    def _add_scale(self, low: str, high: str, height: float) -> None:
        for text, y, side in ((low, self.bottom, "bottom"), (high, self.bottom + height, "top")):
            place = self.ax.get_yaxis_transform()
            self.ax.text(1.005, y, text, transform=place, va=side, size="x-small", color=INK)

    def _x(self, seconds: np.ndarray) -> np.ndarray:
        if self.origin is None:
            return seconds / 60
        return dates.date2num(self.origin) + seconds / 86_400
