"""Collin's partial classification: the option not to answer."""

import warnings
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.model_selection import StratifiedGroupKFold, check_cv
from sklearn.utils import Tags, check_consistent_length, column_or_1d, get_tags
from sklearn.utils.validation import check_is_fitted

from sktmd.models.tables import take_rows
from sktmd.recording.modes import UNKNOWN

DEFAULT_CONFIDENCE = 0.8


def error_coverage(confidence: Any, wrong: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """What answering only at or above each confidence would give.

    Returns the distinct confidences in falling order, and for each the share of the answers that
    are wrong and the share of the rows that are answered.
    """
    levels, level = np.unique(-np.asarray(confidence), return_inverse=True)
    answered = np.bincount(level).cumsum()
    return -levels, np.bincount(level, wrong).cumsum() / answered, answered / len(level)


class AbstainingClassifier(MetaEstimatorMixin, ClassifierMixin, BaseEstimator):
    """Answer ``"unknown"`` where the highest probability is too low.

    The estimator's probabilities must have degrees: one that gives only 0 and 1, such as a fully
    grown tree, is always certain.

    Parameters
    ----------
    estimator : classifier
        Any classifier or pipeline that has ``predict_proba``.
    min_confidence : float, optional
        The lowest probability that is answered. 0.8 if ``max_error`` is not given either.
    max_error : float, optional
        The share of the answers that may be wrong. The threshold is the lowest that meets it on
        held-out trips of the training data. It holds on average, for trips like those.
    cv : int or splitter, default=5
        The folds for ``max_error``. A number of folds never splits a trip.
    unknown : label, default="unknown"
        The answer below the threshold. With numbered modes, give a number such as -1.

    Attributes
    ----------
    estimator_ : classifier
        Fitted on all training rows.
    classes_ : ndarray of shape (modes,)
        The columns of ``predict_proba``, without ``unknown``.
    threshold_ : float
        Infinite if no threshold met ``max_error``, so that every answer is ``unknown``.
    coverage_ : float
        With ``max_error``, the share of the held-out rows that reached the threshold.
    """

    def __init__(
        self,
        estimator: Any,
        *,
        min_confidence: float | None = None,
        max_error: float | None = None,
        cv: Any = 5,
        unknown: Any = UNKNOWN,
    ) -> None:
        self.estimator = estimator
        self.min_confidence = min_confidence
        self.max_error = max_error
        self.cv = cv
        self.unknown = unknown

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Train the estimator and settle the threshold.

        ``groups`` is what the folds for ``max_error`` keep together, by default ``X["trip"]``.
        Give ``X["person"]`` if the error rate must hold for new people.
        """
        self._check_parameters()
        self.estimator_ = clone(self.estimator).fit(X, y)
        self.classes_ = self.estimator_.classes_
        if self.max_error is not None:
            self._calibrate(X, column_or_1d(y), groups)
        elif self.min_confidence is not None:
            self.threshold_ = float(self.min_confidence)
        else:
            self.threshold_ = DEFAULT_CONFIDENCE
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The estimator's probabilities, shape (rows, modes)."""
        check_is_fitted(self)
        return self.estimator_.predict_proba(X)

    def predict(self, X: Any) -> np.ndarray:
        """The most probable mode of each row, or ``unknown``."""
        probabilities = self.predict_proba(X)
        modes = self.classes_[probabilities.argmax(axis=1)]
        unsure = probabilities.max(axis=1) < self.threshold_
        if not unsure.any():
            return modes
        if isinstance(self.unknown, str):  # or NumPy would turn numbered modes into text
            modes = modes.astype(object)
        return np.where(unsure, self.unknown, modes)

    @property
    def n_features_in_(self) -> int:
        """The number of columns that the estimator saw in training."""
        return self.estimator_.n_features_in_

    def _calibrate(self, X: Any, y: np.ndarray, groups: Any) -> None:
        confidence, wrong = [], []
        for train, test in self._split(X, y, groups):
            model = clone(self.estimator).fit(take_rows(X, train), y[train])
            probabilities = model.predict_proba(take_rows(X, test))
            confidence.append(probabilities.max(axis=1))
            wrong.append(model.classes_[probabilities.argmax(axis=1)] != y[test])
        levels, errors, coverages = error_coverage(
            np.concatenate(confidence), np.concatenate(wrong)
        )
        if len(met := np.flatnonzero(errors <= self.max_error)):
            self.threshold_, self.coverage_ = float(levels[met[-1]]), float(coverages[met[-1]])
            return
        self.threshold_, self.coverage_ = np.inf, 0.0
        warnings.warn(
            f"No confidence keeps the error on held-out trips within max_error={self.max_error:g}, "
            f"so every answer will be {self.unknown!r}. The lowest error was {errors.min():.3g}.",
            stacklevel=3,
        )

    def _split(self, X: Any, y: np.ndarray, groups: Any) -> Any:
        if groups is None and isinstance(X, pd.DataFrame):
            groups = X.get("trip")
        if not isinstance(self.cv, Integral):
            return check_cv(self.cv).split(X, y, groups)
        if groups is None or pd.isna(np.asarray(groups)).any():
            raise ValueError(
                "max_error is measured on held-out trips, but not every row has a trip. Wrap the "
                "whole pipeline and give it rows with a 'trip' column, or pass groups= to fit."
            )
        check_consistent_length(y, groups)
        groups, trips = pd.factorize(np.asarray(groups))
        if len(trips) < 3:
            raise ValueError(
                f"max_error needs at least 3 trips to hold some out, but there are {len(trips)}. "
                "Record more, or use min_confidence."
            )
        return StratifiedGroupKFold(min(int(self.cv), len(trips))).split(X, y, groups)

    def _check_parameters(self) -> None:
        if self.min_confidence is not None and self.max_error is not None:
            raise ValueError("Give min_confidence or max_error, not both.")
        for name in ("min_confidence", "max_error"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Real) and 0 <= float(value) <= 1):
                raise ValueError(f"{name} must be a share from 0 to 1, but is {value!r}.")
        if not hasattr(self.estimator, "predict_proba"):
            raise TypeError(
                f"{self.estimator!r} gives no probabilities, so it has no confidence. Wrap it in "
                "scikit-learn's CalibratedClassifierCV."
            )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self.estimator).input_tags
        return tags
