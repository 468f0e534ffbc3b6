"""One file and its labels to rows and their modes."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from sktmd.datasets.index import RESOLVED
from sktmd.io.clock import DAY_S
from sktmd.io.files import naming
from sktmd.io.read import read
from sktmd.recording.recording import Recording
from sktmd.recording.rows import make_windows

_SLACK_S = 1e-3  # clock times and their differences are rounded


def load_file(
    labels: pd.DataFrame, *, step_s: float = 5.0, **read_options: Any
) -> tuple[pd.DataFrame, pd.Series]:
    """Read one file of a data set and label its rows.

    A row is kept only if one mode covers all of it.

    Parameters
    ----------
    labels : DataFrame
        The rows of :func:`~sktmd.datasets.index.read_index` that share one ``resolved_path``.
    step_s : float, default=5.0
        The length of a row.
    **read_options
        Passed to :func:`sktmd.read`.

    Returns
    -------
    X, y : DataFrame and Series
        As from :func:`sktmd.load_dataset`, with ``X.attrs["dropped_rows"]``.
    """
    if labels[RESOLVED].nunique() != 1:
        raise ValueError(f"Expected the labels of one file, not of {labels[RESOLVED].nunique()}.")
    path = labels[RESOLVED].iloc[0]
    recording = read(path, **read_options)
    with naming(path):
        rows = make_windows(recording, step_s)
        times = rows[["start", "end"]].to_numpy()
        spans = _label_spans(labels, recording, times, read_options.get("timezone") is not None)
        chosen, touched = _match(times, spans, labels["mode"].to_numpy())
        if not touched.any():
            clock = f", where 0 s is {recording.start_time}" if recording.start_time else ""
            raise ValueError(
                f"No label lies within the recording. The labels run from {spans.min():.0f} to "
                f"{spans.max():.0f} s and the data from {times.min():.0f} to {times.max():.0f} s"
                f"{clock}."
            )
    outside = (spans[:, 0] > times.max()) | (spans[:, 1] < times.min())
    if outside.any():
        mode, (start, end) = labels["mode"][outside].iloc[0], spans[outside][0]
        warnings.warn(
            f"{recording.name} has no data for {outside.sum()} of its labels, such as {mode!r} "
            f"from {start:.0f} to {end:.0f} s. Its data runs from {times.min():.0f} to "
            f"{times.max():.0f} s. Check their times.",
            stacklevel=2,
        )
    kept = chosen >= 0
    own = labels.iloc[chosen[kept]].reset_index(drop=True)
    X = rows[kept].reset_index(drop=True).assign(trip=own["trip"])
    X = X.join(own.drop(columns=[RESOLVED, "mode", "trip", "start", "end"]))
    X.attrs["dropped_rows"] = {
        "across_labels": int((touched & ~kept).sum()),
        "unlabelled": int((~touched).sum()),
    }
    return X, own["mode"]


def _match(
    times: np.ndarray, spans: np.ndarray, modes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the label that it takes or -1, and whether any label touches it."""
    chosen, touched = np.full(len(times), -1), np.zeros(len(times), bool)
    starts, ends = times[:, 0] + _SLACK_S, times[:, 1] - _SLACK_S
    # Labels of one mode that meet or overlap form one stretch, from `begin` to `reach`.
    begin, reach, mode = -np.inf, -np.inf, None
    for label in np.argsort(spans[:, 0], kind="stable"):
        start, end = spans[label]
        if modes[label] != mode and mode is not None and start < reach - _SLACK_S:
            raise ValueError(
                f"The labels {mode!r} and {modes[label]!r} overlap from "
                f"{max(start, times.min()):.1f} to {min(reach, end, times.max()):.1f} s. "
                "A moment can have only one mode."
            )
        if modes[label] != mode or start > reach + _SLACK_S:
            begin, mode = start, modes[label]
        reach = max(reach, end)
        first, last = np.searchsorted(ends, start, "right"), np.searchsorted(starts, end)
        touched[first:last] = True
        within = (starts[first:last] >= begin) & (ends[first:last] <= reach)
        chosen[first:last][within & (chosen[first:last] < 0)] = label
    return chosen, touched


def _label_spans(
    labels: pd.DataFrame, recording: Recording, times: np.ndarray, zone_stated: bool
) -> np.ndarray:
    """Start and end of each label in seconds on the recording's clock, shape (labels, 2)."""
    spans = np.tile([-np.inf, np.inf], (len(labels), 1))
    for span, pair in zip(spans, zip(labels["start"], labels["end"], strict=True), strict=True):
        for i, time in enumerate(pair):
            if isinstance(time, pd.Timestamp | pd.Timedelta):
                span[i] = _clock_seconds(time, recording.start_time, times, zone_stated)
            elif pd.notna(time):
                span[i] = time
        if span[1] < span[0]:
            raise ValueError(f"The label from {pair[0]} to {pair[1]} ends before it starts.")
    return spans


def _clock_seconds(
    time: pd.Timestamp | pd.Timedelta, zero: pd.Timestamp | None, times: np.ndarray, stated: bool
) -> float:
    if zero is None:
        raise ValueError("The file does not say when it began. Give its labels in seconds.")
    if isinstance(time, pd.Timedelta):
        if np.ptp(times) > DAY_S:
            raise ValueError("The recording lasts over a day, so its labels need dates.")
        # Of all the days with this time of day, take the one nearest to the recording.
        middle = (zero + pd.Timedelta(seconds=times.min() + np.ptp(times) / 2)).tz_localize(None)
        time = middle.normalize() + time
        time += (middle - time).round("D")
    # An epoch time tells the instant, but not what the clocks at that place showed.
    unplaced = str(zero.tz) == "UTC" and not stated
    if (time.tz is None and unplaced) or (time.tz is not None and zero.tz is None):
        raise ValueError(
            "The file does not say in which time zone it was recorded, which its labels' clock "
            "times need. Give one, as in timezone='Europe/Dublin'."
        )
    if time.tz is None and zero.tz is not None:
        local, time = time, time.tz_localize(zero.tz, ambiguous="NaT", nonexistent="NaT")
        if time is pd.NaT:
            raise ValueError(f"The clocks changed around {local}. Add its offset, as in +01:00.")
    return (time - zero).total_seconds()
