"""Rows: moments in recordings, which is what every pipeline takes as ``X``."""

from collections.abc import Iterable, Iterator, Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from sktmd.recording.recording import Recording
from sktmd.recording.sensors import MODEL_SENSORS, SENSORS

MAX_DAYS = 31
MAX_ROWS = 20_000_000


def make_windows(recordings: Recording | Iterable[Recording], step_s: float = 5.0) -> pd.DataFrame:
    """Make one row for each step of time in which any sensor has data.

    Rows begin at multiples of ``step_s`` on the recording's clock. A row at the edge of the data
    is trimmed to it, and left out if less than half a step remains.

    Parameters
    ----------
    recordings : Recording or iterable of Recording
        Each may hold up to 31 days of data.
    step_s : float, default=5.0
        The length of a row. Featurizers choose their own window around it.

    Returns
    -------
    X : DataFrame
        ``recording`` (the object itself), ``trip`` (its name, or a number if it has none), and
        ``start`` and ``end`` in seconds.
    """
    check_positive(step_s=step_s)
    items = list(recordings) if isinstance(recordings, Iterable) else [recordings]
    if not items or not all(isinstance(item, Recording) for item in items):
        raise TypeError(
            "make_windows takes one or more Recording objects. Get one from a file with "
            "sktmd.read(path), or rows from an array with sktmd.windows_from_array."
        )
    times = [row_times(recording, step_s) for recording in items]
    trips = [recording.name or f"recording-{i}" for i, recording in enumerate(items)]
    return _table(items, trips, [len(part) for part in times], np.concatenate(times))


def row_times(recording: Recording, step_s: float) -> np.ndarray:
    """Start and end of a recording's rows, shape (rows, 2)."""
    spans = covered_spans(recording)
    lengths = spans[:, 1] - spans[:, 0]
    if lengths.max(initial=0) < step_s - 1e-6:
        raise ValueError(
            f"{recording!r} is shorter than one row: its longest stretch without a gap lasts "
            f"{lengths.max(initial=0):.3g} s and step_s is {step_s:g}. Record for longer or lower "
            "step_s, and check that time is in seconds."
        )
    if lengths.sum() > min(MAX_DAYS * 86_400, MAX_ROWS * step_s):
        raise ValueError(
            f"{recording!r} holds {lengths.sum() / 86_400:.3g} days of data. The limit is "
            f"{MAX_DAYS} days and {MAX_ROWS:,} rows: split it, and check that time is in seconds."
        )
    return split_spans(spans, step_s)


def split_spans(spans: np.ndarray, step_s: float) -> np.ndarray:
    """Cut spans at multiples of ``step_s``, and keep the pieces of half a step or more."""
    pieces = [np.empty((0, 2))]
    for start, end in spans:
        edges = np.arange(np.floor(start / step_s), np.ceil(end / step_s) + 1) * step_s
        edges = edges.clip(start, end).round(6)
        pieces.append(np.column_stack([edges[:-1], edges[1:]]))
    rows = np.concatenate(pieces)
    return rows[rows[:, 1] - rows[:, 0] >= step_s / 2 - 1e-6]


def covered_spans(recording: Recording) -> np.ndarray:
    """The stretches of time in which any sensor has data, shape (stretches, 2)."""
    if not recording.sensors:
        return np.empty((0, 2))
    spans = np.concatenate([recording.samples(sensor).spans for sensor in recording.sensors])
    starts, ends = np.sort(spans, axis=0).T
    apart = starts[1:] > ends[:-1]
    return np.column_stack([starts[np.append(True, apart)], ends[np.append(apart, True)]])


def windows_from_array(
    array: Any, channels: Sequence[str], rate_hz: float, trips: Any = None
) -> pd.DataFrame:
    """Make one row, with a recording of its own, from each window of an array.

    Parameters
    ----------
    array : array-like of shape (windows, channels, samples)
        In the units of :class:`Recording`. A sensor that is NaN in a window is missing there.
    channels : sequence of str
        The name of each channel: ``acc_x``, ``acc_y``, ``acc_z``, likewise ``gyro_`` and ``mag_``,
        ``pressure``, ``cell_id`` and ``level``. A sensor's name stands for all of its channels.
    rate_hz : float
        The sampling rate.
    trips : array-like of shape (windows,), optional
        The trip of each window. Without it the trips are unknown, and ``trip`` is empty.

    Returns
    -------
    X : DataFrame
        Rows as from :func:`make_windows`.
    """
    check_positive(rate_hz=rate_hz)
    array = np.asarray(array)
    names = [
        c for name in channels for c in (SENSORS[name].channels if name in SENSORS else [name])
    ]
    if array.ndim != 3 or array.shape[1] != len(names) or not array.size:
        raise ValueError(
            f"Expected an array of shape (windows, {len(names)}, samples) for the channels "
            f"{names}, but got {array.shape}. If channels come last, use array.swapaxes(1, 2)."
        )
    positions = {
        sensor: [names.index(channel) for channel in SENSORS[sensor].channels]
        for sensor in SENSORS
        if set(SENSORS[sensor].channels) <= set(names)
    }
    if sum(map(len, positions.values())) != len(names):
        groups = "; ".join(", ".join(SENSORS[sensor].channels) for sensor in MODEL_SENSORS)
        raise ValueError(
            f"The channels {names} must be whole sensors, each once, out of: {groups}."
        )
    if trips is not None and len(trips) != len(array):
        raise ValueError(f"There are {len(array)} windows but {len(trips)} trips.")
    time = np.arange(array.shape[2]) / rate_hz
    recordings = []
    for i, window in enumerate(array):
        sensors: dict[str, Any] = {s: (time, window[at].T) for s, at in positions.items()}
        recordings.append(Recording(name=f"window-{i}", **sensors))
    times = np.tile([0.0, len(time) / rate_hz], (len(array), 1))
    return _table(recordings, [None] * len(array) if trips is None else trips, 1, times)


def _table(recordings: list[Any], trips: Any, counts: Any, times: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "recording": np.repeat(np.fromiter(recordings, object), counts),
            "trip": np.repeat(np.asarray(trips), counts),
            "start": times[:, 0],
            "end": times[:, 1],
        }
    )


def check_positive(**numbers: Any) -> None:
    """Raise a ValueError that names the first argument that is not a finite number above 0."""
    for name, value in numbers.items():
        if not isinstance(value, Real) or not 0 < float(value) < np.inf:
            raise ValueError(f"{name} must be a number above 0, but is {value!r}.")


def check_rows(X: Any) -> pd.DataFrame:
    """Return ``X`` if it is a table of rows, and otherwise say how to make one."""
    if not isinstance(X, pd.DataFrame):
        raise TypeError(
            f"Expected a DataFrame of rows, but got {type(X).__name__}. Use "
            "sktmd.make_windows(recordings), or sktmd.windows_from_array(array, channels, rate_hz) "
            "for an array of windows."
        )
    if missing := [name for name in ("recording", "start", "end") if name not in X.columns]:
        raise ValueError(
            f"The rows lack the columns {missing}. Make rows with sktmd.make_windows(recordings); "
            "sktmd.read(table) turns a table of samples into a recording."
        )
    return X


def recording_objects(X: Any) -> tuple[np.ndarray, np.ndarray]:
    """The objects in the column ``recording``, as they first appear, and each row's place in them.

    Equal objects are not merged yet. Going by address spares a hash for every row.
    """
    column = check_rows(X)["recording"].to_numpy(object)
    place = pd.factorize(np.fromiter(map(id, column), np.int64, len(column)))[0]
    return column[np.unique(place, return_index=True)[1]], place


def by_recording(X: Any) -> Iterator[tuple[Recording, np.ndarray]]:
    """Each recording of the rows ``X``, with the positions of its rows."""
    objects, place = recording_objects(X)
    order, groups = np.argsort(place, kind="stable"), dict[Recording, list[np.ndarray]]()
    parts = np.split(order, np.bincount(place).cumsum())[:-1]
    for recording, part in zip(objects, parts, strict=True):
        if not isinstance(recording, Recording):
            raise TypeError(
                f"The column 'recording' must hold Recording objects, but has {recording!r}. "
                "Make rows with sktmd.make_windows(recordings)."
            )
        groups.setdefault(recording, []).append(part)
    for recording, group in groups.items():
        yield recording, np.concatenate(group)


def drop_sensors(X: Any, *sensors: str) -> pd.DataFrame:
    """The same rows, with recordings that lack the given sensors."""
    return map_recordings(X, lambda recording: recording.drop(*sensors))


def map_recordings(X: Any, function: Any) -> pd.DataFrame:
    """The same rows, with ``function(recording)`` in place of each recording."""
    column = np.empty(len(check_rows(X)), object)
    for recording, positions in by_recording(X):
        column[positions] = np.fromiter([function(recording)], object)
    return X.assign(recording=column)
