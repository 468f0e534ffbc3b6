"""Features of one sensor over a window of time."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from sktmd.features.base import Featurizer, TimedRows
from sktmd.features.blocks import Column, fill_columns
from sktmd.features.formulas import FORMULAS, find_formula, from_function
from sktmd.features.pieces import sensor_pieces
from sktmd.features.ride import RIDE_CONTEXT, RIDE_SIGNALS
from sktmd.features.sets import SETS
from sktmd.features.signals import SIGNALS, get_signal
from sktmd.preprocessing.base import Context
from sktmd.recording.sensors import check_sensor


class WindowFeaturizer(Featurizer):
    """Statistical, time and frequency features of one sensor.

    A window ends at the row's ``end`` plus ``lookahead_s``. It is cut short at the edge of the
    data, and gives NaN if less remains than both half of it and 2 s.

    Parameters
    ----------
    sensor : {"accelerometer", "gyroscope", "magnetometer", "barometer"}
        The sensor to read.
    window_s : float, default=2.56
        The length of the window.
    features : str, callable or list of them, default="mstmd"
        Any mix of the sets ``"mstmd"``, ``"fang7"``, ``"fang14"`` and ``"collin"``; single
        features such as ``"vertical_std"``; and functions from an array of shape
        (windows, samples) to one of shape (windows,), alone or as ``("vertical", function)``.
        Without a signal's name, the norm or the pressure is used.
    rate_hz : float, default=100.0
        Every recording is resampled to this rate first.
    lookahead_s : float, default=0.0
        How far the window reaches past the row.

    Examples
    --------
    >>> WindowFeaturizer("gyroscope", features=["std", "vertical_q90"]).get_feature_names_out()
    array(['gyroscope_norm_std', 'gyroscope_vertical_q90'], dtype=object)
    """

    def __init__(
        self,
        sensor: str = "accelerometer",
        window_s: float = 2.56,
        features: str | Callable[..., Any] | Sequence[Any] = "mstmd",
        rate_hz: float = 100.0,
        lookahead_s: float = 0.0,
    ) -> None:
        self.sensor = sensor
        self.window_s = window_s
        self.features = features
        self.rate_hz = rate_hz
        self.lookahead_s = lookahead_s

    def context(self) -> Context:
        """How much signal this step needs before and after a row's end."""
        signals, ride = {column.signal for column in self._columns()}, RIDE_SIGNALS[self.sensor]
        contexts = [] if signals.issubset(ride) else [super().context()]
        if signals.intersection(ride):
            past_s, future_s = RIDE_CONTEXT
            contexts.append(Context(self.window_s + past_s, self.lookahead_s + future_s))
        return Context(*map(max, zip(*contexts, strict=True)))

    def _names(self) -> list[str]:
        return [column.name for column in self._columns()]

    def _fill(self, table: np.ndarray, parts: TimedRows) -> None:
        pieces = sensor_pieces(parts, self.sensor, self.rate_hz, self.context())
        signals = (
            (partial(get_signal, recording, samples, self.sensor, self.rate_hz), rows, times)
            for recording, samples, rows, times in pieces
        )
        fill_columns(table, signals, self._columns(), self.rate_hz, self.lookahead_s)

    def _columns(self) -> Sequence[Column]:
        check_sensor(self.sensor, tuple(SIGNALS))
        if not (items := tuple(self._items())):
            raise ValueError("features is empty. Name a set, a feature or a function.")
        find = _find_named_columns if set(map(type, items)) == {str} else _find_columns
        return find(items, self.sensor, self.window_s)

    def _items(self) -> Iterator[Any]:
        features: Any = self.features
        for item in [features] if isinstance(features, str) or callable(features) else features:
            if not isinstance(item, str) or item not in SETS:
                yield item
            elif self.sensor in SETS[item]:
                yield from SETS[item][self.sensor]
            else:
                raise ValueError(
                    f"The set {item!r} has no {self.sensor} features, only {list(SETS[item])}."
                )


def _find_columns(items: tuple[Any, ...], sensor: str, window_s: float) -> tuple[Column, ...]:
    columns: dict[str, Column] = {}
    for item in items:
        if isinstance(item, str):
            column = _named(item, sensor, window_s)
        elif (column := _custom(item, sensor, window_s)).name in columns:
            column = column._replace(name=f"{column.name}_{len(columns)}")
        columns.setdefault(column.name, column)
    return tuple(columns.values())


_find_named_columns = lru_cache(256)(_find_columns)  # a user's function need not be hashable


def _custom(item: Any, sensor: str, window_s: float) -> Column:
    signals = SIGNALS[sensor]
    signal, function = item if isinstance(item, tuple) else (signals[0], item)
    if signal not in signals or not callable(function):
        raise ValueError(
            f"A feature is a name, a function, or a pair of a signal ({', '.join(signals)}) "
            f"and a function, but got {item!r}."
        )
    name = getattr(function, "__name__", "custom").strip("<>")
    return Column(f"{sensor}_{signal}_{name}", signal, window_s, from_function(function))


def _named(item: str, sensor: str, window_s: float) -> Column:
    signal, _, feature = item.partition("_")
    if signal not in SIGNALS[sensor]:
        signal, feature = SIGNALS[sensor][0], item
    try:
        formula = find_formula(feature)
    except KeyError:
        raise ValueError(
            f"Unknown feature {item!r}. Use a set ({', '.join(SETS)}), or a feature "
            f"({', '.join(FORMULAS)}, q90, fft_2hz, band_1_3hz, share_1_3hz), perhaps after "
            f"a signal ({', '.join(SIGNALS[sensor])}) and an underscore."
        ) from None
    return Column(f"{sensor}_{signal}_{feature}", signal, window_s, formula)
