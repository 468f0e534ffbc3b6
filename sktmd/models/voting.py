"""One classifier for each sensor, and a vote among those that have data."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, Self

import numpy as np

from sktmd.models.adapter import NanTolerantClassifier, fit_adapted, probabilities
from sktmd.models.network import SensorCNN
from sktmd.models.tables import (
    check_choice,
    check_table,
    check_training_table,
    check_weights,
    filled_columns,
    has_data,
    mode_shares,
)
from sktmd.recording.sensors import MODEL_SENSORS, check_sensor

VOTINGS = ("hard", "soft", "product")
MIN_PROBABILITY = 1e-6  # trees give exact zeros, which would be a veto in a product
_TIE_BREAK = 1e-6


def combine_votes(
    votes: np.ndarray, weights: np.ndarray, voting: str, prior: np.ndarray
) -> np.ndarray:
    """Merge several voters' probabilities into one set for each row.

    Parameters
    ----------
    votes : ndarray of shape (voters, rows, modes)
        NaN where a voter abstains: on a row without its sensor, and on a mode it never saw.
    weights : ndarray of shape (voters,)
        Above 0. Factors of a mean, or exponents of a product.
    voting : {"hard", "soft", "product"}
    prior : ndarray of shape (modes,)
        The result for a row on which all voters abstain.

    Returns
    -------
    probabilities : ndarray of shape (rows, modes)
    """
    cast = ~np.isnan(votes)
    votes = np.where(cast, votes, 0.0)
    weight = cast * weights[:, None, None]
    if voting == "hard":
        choice = np.arange(votes.shape[2]) == votes.argmax(axis=2, keepdims=True)
        votes = choice + _TIE_BREAK * votes
    # Relative to chance among the modes that a voter knows, so that 1 is having no opinion and
    # a voter gains nothing by knowing few modes.
    odds = np.maximum(votes, MIN_PROBABILITY if voting == "product" else 0.0)
    odds = np.where(cast, odds * cast.sum(axis=2, keepdims=True), 1.0)
    if voting == "product":
        logs = (weight * np.log(odds)).sum(axis=0)
        scores = np.exp(logs - logs.max(axis=1, keepdims=True))
    else:
        total = weight.sum(axis=0)
        scores = np.divide(
            (weight * odds).sum(axis=0), total, out=np.ones_like(total), where=total > 0
        )
    scores /= scores.sum(axis=1, keepdims=True)
    return np.where(cast.any(axis=(0, 2))[:, None], scores, prior)


def sensor_of(column: str) -> str:
    """The sensor with which a column's name begins, after any ``step__`` prefix."""
    sensor = column.rpartition("__")[2].partition("_")[0]
    if sensor not in MODEL_SENSORS:
        raise ValueError(
            f"The column {column!r} does not begin with a sensor ({', '.join(MODEL_SENSORS)}). "
            "Rename or drop it, or give each sensor's columns with sensors=."
        )
    return sensor


class SensorVotingClassifier(NanTolerantClassifier):
    """Train one classifier for each sensor, and let those that have data vote.

    Each voter trains on the rows that have its sensor, imputed, scaled and balanced as far as it
    needs. A sensor that training saw with fewer than two modes is left out. A voter abstains on
    the modes that it never saw. A row without any sensor gets the class prior.

    Parameters
    ----------
    estimator : classifier, optional
        Cloned for each sensor. By default a :class:`SensorCNN`.
    voting : {"soft", "hard", "product"}, default="soft"
        The mean of the probabilities; the share of first choices, with ties settled by the
        probabilities; or the product of the probabilities.
    weights : dict of str to float, optional
        Each sensor's weight, 1 if not given; 0 leaves it out. With ``voting="product"`` they are
        exponents, and are not normalised.
    sensors : dict or list, optional
        For a table without names: a dict from each sensor to its columns (positions, names, a
        slice or a mask), or a list with the sensor of each column. By default a column's name
        begins with its sensor.
    accelerometer, gyroscope, magnetometer, barometer, cell : classifier, optional
        Takes the place of ``estimator`` for that sensor.
    class_weight : "balanced", dict or None, default="balanced"
        How much each mode counts. A classifier whose own ``class_weight`` is set keeps that.
    random_state : int, RandomState or None, default=None
        Seeds the voters that have no seed of their own.

    Attributes
    ----------
    classes_ : ndarray of shape (modes,)
    class_prior_ : ndarray of shape (modes,)
        Each mode's share of the training rows.
    estimators_ : dict of str to classifier
        Each sensor's fitted clone, in a Pipeline behind an imputer and a scaler if it refuses NaN.
    columns_ : dict of str to ndarray
        The positions of the columns that each voter reads: those that had values in training.
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        voting: str = "soft",
        weights: Mapping[str, float] | None = None,
        sensors: Any = None,
        accelerometer: Any = None,
        gyroscope: Any = None,
        magnetometer: Any = None,
        barometer: Any = None,
        cell: Any = None,
        class_weight: Any = "balanced",
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.voting = voting
        self.weights = weights
        self.sensors = sensors
        self.accelerometer = accelerometer
        self.gyroscope = gyroscope
        self.magnetometer = magnetometer
        self.barometer = barometer
        self.cell = cell
        self.class_weight = class_weight
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train each sensor's classifier on its columns of the table ``X``."""
        say = self._check_vote()
        X, y = check_training_table(self, X, y)
        weights = check_weights(sample_weight, len(y))
        self.class_prior_ = mode_shares(y, weights)
        self.estimators_, self.columns_ = {}, {}
        for sensor, columns in self._find_columns().items():
            rows = has_data(X[:, columns]) & (weights > 0)
            if not say[sensor] or len(np.unique(y[rows])) < 2:
                continue
            self.columns_[sensor] = columns[filled_columns(X[np.ix_(rows, columns)])]
            choices = getattr(self, sensor), self.estimator, SensorCNN(class_weight=None)
            self.estimators_[sensor] = fit_adapted(
                next(choice for choice in choices if choice is not None),
                X[np.ix_(rows, self.columns_[sensor])],
                y[rows],
                weights[rows],
                self.class_weight,
                self.random_state,
            )
        if not self.estimators_:
            raise ValueError(
                "No sensor with a weight above 0 has rows of more than one class. Train on "
                "recordings of at least two modes that have a sensor in common."
            )
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The voted probability of each mode, shape (rows, modes)."""
        X = check_table(self, X)
        say = self._check_vote()
        voters = [sensor for sensor in self.estimators_ if say[sensor]]
        votes = np.full((len(voters), len(X), len(self.classes_)), np.nan)
        for vote, sensor in zip(votes, voters, strict=True):
            classifier, table = self.estimators_[sensor], X[:, self.columns_[sensor]]
            if (rows := has_data(table)).any():
                known = np.searchsorted(self.classes_, classifier.classes_)
                vote[np.ix_(rows, known)] = probabilities(classifier, table[rows])
        if np.isnan(votes).all():
            raise ValueError(
                f"No row has any of the sensors that this model was trained on: "
                f"{', '.join(voters)}. They are missing, or too short for the model's windows."
            )
        weights = np.array([say[sensor] for sensor in voters], float)
        return combine_votes(votes, weights, self.voting, self.class_prior_)

    def _check_vote(self) -> dict[str, float]:
        """Check ``voting`` and ``weights``, and return every sensor's weight."""
        check_choice("voting", self.voting, VOTINGS)
        given = {} if self.weights is None else self.weights
        if not isinstance(given, Mapping) or not all(
            isinstance(weight, Real) and 0 <= float(weight) < np.inf for weight in given.values()
        ):
            raise ValueError(
                "weights must be a dict from sensors to numbers of 0 or more, such as "
                f"{{'barometer': 0.5}}, but is {self.weights!r}."
            )
        for sensor in given:
            check_sensor(sensor, MODEL_SENSORS)
        return {sensor: given.get(sensor, 1.0) for sensor in MODEL_SENSORS}

    def _find_columns(self) -> dict[str, np.ndarray]:
        """The positions of each sensor's columns."""
        names = list(getattr(self, "feature_names_in_", []))
        if self.sensors is None and not names:
            raise ValueError(
                "The table has no column names, so the voter cannot tell the sensors apart. Call "
                ".set_output(transform='pandas') on the pipeline, or name the columns in sensors=."
            )
        owners = [sensor_of(name) for name in names] if self.sensors is None else self.sensors
        for sensor in owners:
            check_sensor(sensor, MODEL_SENSORS)
        if isinstance(owners, Mapping):
            return {sensor: self._positions(owners[sensor], names) for sensor in owners}
        if len(owners) != self.n_features_in_:
            raise ValueError(
                f"sensors must name the sensor of each of the {self.n_features_in_} columns, but "
                f"has {len(owners)} entries. To leave a sensor out, give it a weight of 0."
            )
        return {
            sensor: np.flatnonzero(np.equal(owners, sensor)) for sensor in dict.fromkeys(owners)
        }

    def _positions(self, columns: Any, names: list[str]) -> np.ndarray:
        try:
            if not isinstance(columns, slice):
                columns = [names.index(c) if isinstance(c, str) else c for c in columns]
            return np.arange(self.n_features_in_)[columns]
        except (IndexError, TypeError, ValueError) as error:
            raise ValueError(
                f"sensors holds {columns!r}, which is not a list or slice of the table's "
                f"{self.n_features_in_} columns."
            ) from error
