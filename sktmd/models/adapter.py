"""Make any scikit-learn classifier work on unbalanced tables with missing sensors."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone, is_classifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.utils import Tags, check_random_state, get_tags
from sklearn.utils.validation import has_fit_parameter

from sktmd.models.tables import (
    check_table,
    check_training_table,
    check_weights,
    filled_columns,
    mode_shares,
    rows_to_predict,
    rows_to_train,
    weigh_modes,
)


def fit_adapted(
    estimator: Any,
    X: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    class_weight: Any,
    random_state: Any,
) -> Any:
    """Fit a clone of ``estimator``, with whatever help it needs.

    Every column of ``X`` must have a value somewhere. Returns the clone itself if it takes NaN,
    and otherwise a Pipeline of the steps ``imputer``, ``scaler`` and ``classifier``.
    """
    if not (hasattr(estimator, "__sklearn_tags__") and is_classifier(estimator)):
        raise TypeError(f"Expected a scikit-learn classifier such as SVC(), but got {estimator!r}.")
    classifier = seeded_clone(estimator, random_state)
    accepts = get_tags(classifier).input_tags
    steps = []
    if not accepts.allow_nan:
        scaler = MinMaxScaler(clip=True) if accepts.positive_only else StandardScaler()
        steps = [("imputer", SimpleImputer(strategy="median")), ("scaler", scaler)]
        X = Pipeline(steps).set_output(transform="default").fit_transform(X)

    # Balancing a classifier that weighs its own classes would favour rare modes twice.
    weighs_itself = any(value is not None for value in _named(classifier, "class_weight").values())
    weights = weigh_modes(y, weights, None if weighs_itself else class_weight)
    if np.allclose(weights, 1):
        classifier.fit(X, y)
    elif has_fit_parameter(classifier, "sample_weight"):
        classifier.fit(X, y, sample_weight=weights)
    else:
        rows = repeat_by_weight(y, weights)
        classifier.fit(X[rows], y[rows])
    return Pipeline([*steps, ("classifier", classifier)]) if steps else classifier


def seeded_clone(estimator: Any, random_state: Any) -> Any:
    """A clone in which every ``random_state`` that is unset follows from the given one."""
    estimator = clone(estimator)
    if random_state is None:
        return estimator
    seed = int(check_random_state(random_state).randint(2**31 - 1))
    unset = [name for name, value in _named(estimator, "random_state").items() if value is None]
    return estimator.set_params(**dict.fromkeys(unset, seed))


def _named(estimator: Any, name: str) -> dict[str, Any]:
    """The parameters called ``name``, at any depth."""
    return {k: v for k, v in estimator.get_params().items() if k.rpartition("__")[2] == name}


def repeat_by_weight(y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Positions of rows, each repeated in proportion to its weight.

    No mode shrinks, unless that would take more than ``len(y)`` rows for each mode.
    """
    modes = np.unique(y, return_inverse=True)[1]
    means = np.bincount(modes, weights) / np.bincount(modes)
    lightest = max(means.min(), weights.mean() / len(means))
    # Rounding a running total spreads the fractions evenly over each mode, and needs no seed.
    order = np.argsort(modes, kind="stable")
    totals = np.cumsum(weights[order] / lightest).round().astype(int)
    return np.sort(np.repeat(order, np.diff(totals, prepend=0)))


def probabilities(classifier: Any, X: np.ndarray) -> np.ndarray:
    """The probability of each of ``classifier.classes_``. A plain label counts as certain."""
    if hasattr(classifier, "predict_proba"):
        return classifier.predict_proba(X)
    return (classifier.predict(X)[:, None] == classifier.classes_).astype(float)


class NanTolerantClassifier(ClassifierMixin, BaseEstimator):
    """A classifier that takes NaN and predicts the mode of the highest probability."""

    classes_: np.ndarray

    def predict(self, X: Any) -> np.ndarray:
        """The most probable mode of each row."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class AdaptedClassifier(NanTolerantClassifier):
    """One classifier for all columns, imputed, scaled and balanced as far as it needs.

    A classifier that refuses NaN gets median-imputed, standardised features. One that takes no
    weights gets the rows of rare modes repeated. One without probabilities gives one-hot votes.
    A row without any feature gets the class prior.

    Parameters
    ----------
    estimator : classifier
        Any scikit-learn classifier.
    class_weight : "balanced", dict or None, default="balanced"
        How much each mode counts. An estimator whose own ``class_weight`` is set keeps that.
    random_state : int, RandomState or None, default=None
        Seeds the estimator, unless it has a seed of its own.

    Attributes
    ----------
    classes_ : ndarray of shape (modes,)
    class_prior_ : ndarray of shape (modes,)
        Each mode's share of the training rows.
    columns_ : ndarray of int
        The positions of the columns that had values in training. The others are ignored.
    estimator_ : classifier
        The fitted clone, in a Pipeline behind an imputer and a scaler if it refuses NaN.
    """

    def __init__(
        self, estimator: Any, *, class_weight: Any = "balanced", random_state: Any = None
    ) -> None:
        self.estimator = estimator
        self.class_weight = class_weight
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train on the rows of the table ``X`` that have any feature."""
        X, y = check_training_table(self, X, y)
        weights = check_weights(sample_weight, len(y))
        rows = rows_to_train(X, y, weights)
        self.class_prior_ = mode_shares(y, weights)
        self.columns_ = filled_columns(X[rows])
        table = X[np.ix_(rows, self.columns_)]
        self.estimator_ = fit_adapted(
            self.estimator, table, y[rows], weights[rows], self.class_weight, self.random_state
        )
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each mode, shape (rows, modes)."""
        X = check_table(self, X)[:, self.columns_]
        rows = rows_to_predict(X)
        result = np.where(rows[:, None], 0.0, self.class_prior_)
        known = np.searchsorted(self.classes_, self.estimator_.classes_)
        result[np.ix_(rows, known)] = probabilities(self.estimator_, X[rows])
        return result
