"""The two kinds of ``X``: rows that refer to recordings, and tables of finished features."""

from contextlib import suppress
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from sktmd.models.smoothing import SmoothedClassifier
from sktmd.models.tables import check_labelled
from sktmd.models.voting import sensor_of
from sktmd.preprocessing.base import reads_rows
from sktmd.recording.recording import Recording
from sktmd.recording.rows import by_recording, drop_sensors
from sktmd.recording.sensors import MODEL_SENSORS

ROW_COLUMNS = ("recording", "trip", "person", "start", "end")


def check_labels(y: Any, n_rows: int) -> np.ndarray:
    """``y`` as an array with one label for each row, of two or more modes."""
    y = np.asarray(y)
    if y.shape != (n_rows,):
        raise ValueError(
            f"y must hold one mode for each of {n_rows} rows, but has shape {y.shape}."
        )
    check_labelled(y)
    if len(modes := pd.unique(y).tolist()) < 2:
        raise ValueError(f"y must hold two or more modes to tell apart, but has only {modes}.")
    return y


def has_recordings(X: pd.DataFrame) -> bool:
    """Whether ``X`` still needs featurizing.

    A feature table may keep its recordings. Its float32 columns give it away: featurizers make
    them, and an index never has any.
    """
    return (
        "recording" in X
        and isinstance(X["recording"].iloc[0], Recording)
        and np.float32 not in list(X.dtypes[feature_columns(X)])
    )


def feature_columns(X: pd.DataFrame) -> list[Any]:
    """The columns that are named after a sensor, or if there are none, all numeric ones.

    A numeric column that came from the index could give away the mode.
    """
    return list(_sensor_columns(X)) or _numeric_columns(X)


def notes_on_columns(X: pd.DataFrame) -> list[str]:
    """A note on the numeric columns of a feature table that are not taken for features."""
    unused = sorted(map(str, set(_numeric_columns(X)) - set(feature_columns(X))))
    if has_recordings(X) or not unused:
        return []
    return [f"Not used as features, since their names begin with no sensor: {', '.join(unused)}."]


def prepare(model: Any, X: pd.DataFrame) -> tuple[Any, pd.DataFrame]:
    """A clone of the model and its input, so that no classifier learns a row's person or time."""
    model = clone(model)
    if has_recordings(X):
        return model, X
    if reads_rows(model):
        raise ValueError(
            "X holds finished features, but the model begins with featurizers. Leave them out, as "
            "sktmd.on_tables(X, model) does for the tables of sktmd.load_features."
        )
    features = feature_columns(X)
    parts = [model, *model.get_params().values()]
    smoother = next((part for part in parts if isinstance(part, SmoothedClassifier)), None)
    if smoother is None:
        return model, X[features]
    # The smoother needs the time, and the classifier inside it must not see it.
    if not isinstance(smoother.estimator, Pipeline):
        smoother.estimator = Pipeline([("classifier", smoother.estimator)])
    only_features = "only_features", FunctionTransformer(itemgetter(features))
    smoother.estimator.steps = [only_features, *smoother.estimator.steps]
    if "recording" in X:
        return model, X
    if "trip" not in X or X["trip"].isna().any() or X.duplicated(["trip", "start"]).any():
        raise ValueError("Smoothing needs each row's file. Name it in a column 'recording' of X.")
    return model, X.assign(recording=X["trip"])


def sensors_in(X: pd.DataFrame) -> list[str]:
    """The sensors that have data in any row."""
    if has_recordings(X):
        present = {sensor for recording, _ in by_recording(X) for sensor in recording.sensors}
    else:
        columns = _sensor_columns(X)
        present = {sensor for name, sensor in columns.items() if X[name].notna().any()}
    return [sensor for sensor in MODEL_SENSORS if sensor in present]


def take_away(X: pd.DataFrame, sensor: str) -> pd.DataFrame:
    """``X`` as it would be if no phone had the sensor."""
    if has_recordings(X):
        return drop_sensors(X, sensor)
    columns = _sensor_columns(X)
    return X.assign(**{name: np.float32("nan") for name in columns if columns[name] == sensor})


def _numeric_columns(X: pd.DataFrame) -> list[Any]:
    return [name for name in X.select_dtypes(["number", "bool"]) if name not in ROW_COLUMNS]


def _sensor_columns(X: pd.DataFrame) -> dict[str, str]:
    """The sensor of each column that is named after one."""
    sensors = {}
    for name in _numeric_columns(X):
        with suppress(ValueError):
            sensors[name] = sensor_of(str(name))
    return sensors
