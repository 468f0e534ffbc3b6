"""The checks and weights that all classifiers of feature tables share."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

ARRAY_OPTIONS: dict[str, Any] = {
    "dtype": [np.float64, np.float32],
    "ensure_all_finite": "allow-nan",
}


def check_training_table(model: Any, X: Any, y: Any, **options: Any) -> tuple[Any, Any]:
    """``X`` and ``y`` as arrays. Gives ``model`` its ``classes_`` and the names of the columns."""
    refuse_rows(model, X)
    X, y = validate_data(model, X, y, **ARRAY_OPTIONS, **options)
    check_classification_targets(y)
    model.classes_ = np.unique(y)
    if len(model.classes_) < 2:
        raise ValueError(
            f"Training needs at least two modes, but y has only one class: {y.tolist()[0]!r}."
        )
    if np.isnan(X).all():
        raise ValueError(
            "Every feature is NaN, so the recordings have none of the sensors that this model "
            "reads. Look at recording.sensors, and choose featurizers for those."
        )
    return X, y


def check_table(model: Any, X: Any, **options: Any) -> np.ndarray:
    """``X`` as an array, if it has the columns that ``model`` was trained on."""
    check_is_fitted(model, "classes_")
    names = getattr(model, "feature_names_in_", None)
    # scikit-learn inspects a DataFrame column by column, which costs more than predicting a row.
    if isinstance(X, pd.DataFrame) and names is not None and X.columns.tolist() == names.tolist():
        return check_array(X.to_numpy(), **ARRAY_OPTIONS, **options)
    refuse_rows(model, X)
    return validate_data(model, X, reset=False, **ARRAY_OPTIONS, **options)


def holds_recordings(X: Any) -> bool:
    """Whether ``X`` is a table of rows that refer to recordings, rather than one of features."""
    return isinstance(X, pd.DataFrame) and "recording" in X.columns


def check_labelled(y: Any) -> None:
    """Raise a ValueError if any row has no mode."""
    if y is not None and (unlabelled := np.count_nonzero(pd.isna(y))):
        raise ValueError(f"{unlabelled} rows have no mode in y. Label them or drop them.")


def take_rows(data: Any, positions: np.ndarray) -> Any:
    """Rows of a pandas object or an array, by position."""
    return data.iloc[positions] if hasattr(data, "iloc") else np.asarray(data)[positions]


def refuse_rows(model: Any, X: Any) -> None:
    """Raise a TypeError if ``X`` holds recordings where features are due."""
    if holds_recordings(X):
        raise TypeError(
            f"{type(model).__name__} takes features, but got rows of recordings. Put a featurizer "
            "before it in a Pipeline, as sktmd.make_mstmd() does."
        )


def check_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    """One weight of 0 or more for each row; all 1 for ``None``."""
    weights = np.ones(n_rows) if sample_weight is None else np.asarray(sample_weight, float)
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, but X has {n_rows} rows.")
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise ValueError("sample_weight must be finite, not negative, and not all zero.")
    return weights


def mode_shares(y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each mode's share of the total weight, in the order of ``numpy.unique(y)``."""
    return np.bincount(np.unique(y, return_inverse=True)[1], weights) / weights.sum()


def weigh_modes(y: np.ndarray, weights: np.ndarray, class_weight: Any) -> np.ndarray:
    """``weights`` times the weight of each row's mode, scaled to a mean of 1."""
    if class_weight == "balanced":
        shares = mode_shares(y, weights)[np.unique(y, return_inverse=True)[1]]
        weights = np.divide(weights, shares, out=np.zeros(len(y)), where=shares > 0)
    elif isinstance(class_weight, dict):
        weights = weights * compute_sample_weight(class_weight, y)
    elif class_weight is not None:
        raise ValueError(
            "class_weight must be 'balanced', None or a dict from modes to weights, but is "
            f"{class_weight!r}."
        )
    return weights / weights.mean()


def has_data(X: np.ndarray) -> np.ndarray:
    """Whether each row has any value that is not NaN."""
    return ~np.isnan(X).all(axis=tuple(range(1, X.ndim)))


def filled_columns(X: np.ndarray) -> np.ndarray:
    """The positions of the columns, or channels, that have any value that is not NaN."""
    return np.flatnonzero(has_data(X.swapaxes(0, 1)))


def rows_to_train(X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Whether each row has data and weight. Raises a ValueError unless two modes have such rows."""
    rows = has_data(X) & (weights > 0)
    if len(np.unique(y[rows])) < 2:
        raise ValueError(
            "The rows that have features and a weight hold only one class. Train on "
            "recordings of at least two modes that have the sensors which this model reads."
        )
    return rows


def rows_to_predict(X: np.ndarray) -> np.ndarray:
    """Whether each row has data. Raises a ValueError if none has."""
    if not (rows := has_data(X)).any():
        raise ValueError(
            "No row has any of the sensors that this model was trained on. They are missing, or "
            "too short for the model's windows."
        )
    return rows


def check_choice(name: str, value: Any, choices: Any) -> None:
    """Raise a ValueError unless the parameter ``name`` is one of ``choices``."""
    if value not in tuple(choices):
        raise ValueError(f"{name} must be one of {tuple(choices)}, but is {value!r}.")
