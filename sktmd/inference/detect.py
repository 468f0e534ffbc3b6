"""``detect``: from a recording to a travel diary."""

import os
import warnings
from typing import Any

import numpy as np
import pandas as pd

from sktmd.evaluation.legs import to_legs
from sktmd.inference.model_file import as_model
from sktmd.inference.stages import Stages
from sktmd.io.read import read
from sktmd.recording.cache import private_cache
from sktmd.recording.modes import NO_DATA
from sktmd.recording.recording import Recording
from sktmd.recording.rows import check_positive, covered_spans, row_times


def detect(
    source: str | os.PathLike[str] | Recording, model: Any = None, *, step_s: float = 5.0
) -> pd.DataFrame:
    """Tell how someone travelled during a recording.

    Parameters
    ----------
    source : path or Recording
        Anything that :func:`read` takes. To give it options, call it yourself.
    model : classifier or path, optional
        A trained pipeline or a model file. By default the shipped model.
    step_s : float, default=5.0
        The length of a row, which is how finely the legs are cut.

    Returns
    -------
    legs : DataFrame
        ``recording``, ``start``, ``end``, ``mode`` and ``confidence``, as from :func:`to_legs`.
        Time in which none of the model's sensors has data is a leg of ``"no data"``.

    Raises
    ------
    ValueError
        If the recording has none of the sensors that the model was trained on.

    Warns
    -----
    UserWarning
        If the model reads motion, but the recording has no motion sensor.
    """
    check_positive(step_s=step_s)
    stages = Stages(as_model(model))
    recording = source if isinstance(source, Recording) else read(source)
    usable = stages.trained_part(recording)
    if not usable.sensors:
        raise ValueError(
            f"{recording!r} has none of the sensors that this model was trained on: "
            f"{', '.join(stages.sensors)}. Record one of those, or use another model."
        )
    times = row_times(usable, step_s)
    with private_cache():  # nothing else will ask for these signals
        table = stages.predict(rows_at(recording, times))
    known = ~np.isnan(table[:, 0])
    if not known.any():
        raise ValueError(
            f"This model can compute none of its features from {recording!r}. The sensors are too "
            "short or slow for its windows, or it needs the accelerometer for gravity."
        )
    if "accelerometer" in stages.sensors and set(usable.sensors) <= {"barometer", "cell"}:
        warnings.warn(
            f"From the {' and '.join(usable.sensors)} alone, legs are coarse and unsure. "
            "Record the accelerometer too.",
            stacklevel=2,
        )
    return _legs(recording, times[known], table[known], stages, step_s)


def rows_at(recording: Recording, times: np.ndarray) -> pd.DataFrame:
    """Rows of one recording, from their start and end in an array of shape (rows, 2)."""
    column = np.repeat(np.fromiter([recording], object), len(times))
    return pd.DataFrame({"recording": column, "start": times[:, 0], "end": times[:, 1]})


def _legs(
    recording: Recording, times: np.ndarray, table: np.ndarray, stages: Stages, step_s: float
) -> pd.DataFrame:
    # to_legs fills the holes between rows, but not the time before the first and after the last.
    spans = covered_spans(recording)
    margins = np.array([[spans[0, 0], times[0, 0]], [times[-1, 1], spans[-1, 1]]])
    margins = margins[margins[:, 1] - margins[:, 0] >= step_s]

    # With columns of their own, "unknown" and "no data" make legs as any mode does.
    names = list(dict.fromkeys([*stages.classes.tolist(), stages.unknown, NO_DATA]))
    unsure = np.flatnonzero(table.max(axis=1) < stages.threshold)
    table = np.pad(table, [(0, len(margins)), (0, len(names) - table.shape[1])])
    table[unsure] = np.eye(len(names))[names.index(stages.unknown)]
    table[len(times) :, names.index(NO_DATA)] = 1
    legs = to_legs(rows_at(recording, np.vstack([times, margins])), table, names)
    legs.loc[legs["mode"].isin([stages.unknown, NO_DATA]), "confidence"] = np.nan
    return legs
