"""MSTMD's curation of the training set, as samplers for imbalanced-learn's pipeline."""

from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.utils import check_consistent_length, check_random_state, column_or_1d, gen_batches

from sktmd.models.adapter import AdaptedClassifier, seeded_clone
from sktmd.models.tables import check_training_table, has_data, holds_recordings, take_rows
from sktmd.recording.rows import check_positive

BLOCK_ROWS = 2048


def distinct_rows(points: np.ndarray, distance: float) -> np.ndarray:
    """Whether each point is at least ``distance`` from all earlier points that were kept."""
    keep = np.ones(len(points), bool)
    for some in gen_batches(len(points), 128):
        # Only the points that are still in play are compared.
        rest = some.start + np.flatnonzero(keep[some.start :])
        if own := np.count_nonzero(keep[some]):
            near = euclidean_distances(points[rest[:own]], points[rest]) < distance
            for i in range(own):
                if keep[rest[i]]:
                    keep[rest[i + 1 :]] &= ~near[i, i + 1 :]
    return keep


def balance_rows(rows: np.ndarray, y: np.ndarray, random: np.random.RandomState) -> np.ndarray:
    """Thin or repeat the positions ``rows`` until each mode has as many as the median mode."""
    modes, counts = np.unique(y[rows], return_counts=True)
    size = round(np.median(counts))
    parts = [np.resize(random.permutation(rows[y[rows] == mode]), size) for mode in modes]
    return np.sort(np.concatenate(parts))


class RowSampler(BaseEstimator):
    """A sampler that selects rows with ``_select``, and then balances them."""

    def _select(self, X: Any, y: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def fit(self, X: Any, y: Any) -> Self:
        """Choose the rows, and keep their positions in ``sample_indices_``."""
        check_consistent_length(X, y)
        modes = column_or_1d(y)
        rows = np.flatnonzero(self._select(X, modes))
        if self.balance:
            rows = balance_rows(rows, modes, check_random_state(self.random_state))
        self.sample_indices_ = rows
        return self

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        """The chosen rows of ``X`` and ``y``, in their order and with their types."""
        rows = self.fit(X, y).sample_indices_
        return take_rows(X, rows), take_rows(y, rows)


class RedundancySampler(RowSampler):
    """Drop rows whose features are much like those of an earlier row of the same mode.

    It goes after the featurizers. Each feature is replaced by its rank, from 0 to 1, and the
    distance of two rows is the root mean square difference of their ranks. Rows with different
    sensors are far apart. A mode's rows are compared in blocks of 2,048, so the cost is linear.

    Parameters
    ----------
    min_distance : float, default=0.1
        Nearer rows are redundant. Unrelated rows are about 0.4 apart.
    balance : bool, default=True
        Afterwards thin or repeat each mode's rows to the size of the median mode.
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    sample_indices_ : ndarray of int
        The positions of the chosen rows.
    """

    def __init__(
        self, min_distance: float = 0.1, *, balance: bool = True, random_state: Any = None
    ) -> None:
        self.min_distance = min_distance
        self.balance = balance
        self.random_state = random_state

    def _select(self, X: Any, y: np.ndarray) -> np.ndarray:
        check_positive(min_distance=self.min_distance)
        X, y = check_training_table(self, X, y)
        ranks = pd.DataFrame(X).rank(pct=True).fillna(-1).to_numpy()
        # The mean runs over the features that a row has, whichever the other rows have.
        ranks = ranks / np.sqrt(np.maximum((~np.isnan(X)).sum(axis=1, keepdims=True), 1))
        keep = np.zeros(len(y), bool)
        for mode in self.classes_:
            rows = np.flatnonzero(y == mode)
            for block in gen_batches(len(rows), BLOCK_ROWS):
                keep[rows[block]] = distinct_rows(ranks[rows[block]], self.min_distance)
        return keep


class NoveltySampler(RowSampler):
    """Admit new rows only where a model of the rows so far is wrong.

    Each mode's rows are cut, in their order, into batches that stand for successive collections
    of data. The first batch is kept whole. For each later one, the estimator is trained on what
    has been kept, and the rows that it gets wrong are added. Wrong labels are admitted too.

    Parameters
    ----------
    estimator : classifier, optional
        By default a forest of 50 trees. Before the featurizers, give a whole pipeline.
    n_batches : int, default=5
    balance : bool, default=True
        Afterwards thin or repeat each mode's rows to the size of the median mode.
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    sample_indices_ : ndarray of int
        The positions of the chosen rows.
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_batches: int = 5,
        balance: bool = True,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_batches = n_batches
        self.balance = balance
        self.random_state = random_state

    def _select(self, X: Any, y: np.ndarray) -> np.ndarray:
        if not isinstance(self.n_batches, Integral) or self.n_batches < 2:
            raise ValueError(
                f"n_batches must be a whole number above 1, but is {self.n_batches!r}."
            )
        model, usable = self.estimator, np.ones(len(y), bool)
        if model is None or not holds_recordings(X):
            X, y = check_training_table(self, X, y)
            model = AdaptedClassifier(RandomForestClassifier(50) if model is None else model)
            usable = has_data(X)
        batch = np.full(len(y), -1)
        for mode in np.unique(y[usable]):
            rows = np.flatnonzero((y == mode) & usable)
            batch[rows] = np.arange(len(rows)) * self.n_batches // len(rows)
        keep = batch == 0
        for number in np.unique(batch[batch > 0]):
            known, new = np.flatnonzero(keep), np.flatnonzero(batch == number)
            fitted = seeded_clone(model, self.random_state).fit(take_rows(X, known), y[known])
            keep[new] = fitted.predict(take_rows(X, new)) != y[new]
        return keep
