"""The pipeline of MonoSense, which needs only the serving cell."""

from collections.abc import Sequence
from typing import Any

from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeClassifier

from sktmd.features.cell import CellTowerFeaturizer
from sktmd.models.adapter import AdaptedClassifier


def make_monosense(
    scales: Sequence[str] = ("log", "linear"), *, estimator: Any = None, random_state: Any = None
) -> Pipeline:
    """MonoSense: a decision tree on the serving cell and its signal level.

    Parameters
    ----------
    scales : sequence of {"log", "linear"}, default=("log", "linear")
        The scales of the level. Each gives 18 features.
    estimator : classifier, optional
        Takes the place of the tree, whose leaves hold at least 20 rows.
    random_state : int, RandomState or None, default=None

    Returns
    -------
    model : Pipeline
        The steps ``features`` and ``classifier``.

    Examples
    --------
    >>> len(make_monosense()["features"].get_feature_names_out())
    36
    """
    estimator = DecisionTreeClassifier(min_samples_leaf=20) if estimator is None else estimator
    classifier = AdaptedClassifier(estimator, random_state=random_state)
    return Pipeline([("features", CellTowerFeaturizer(scales=scales)), ("classifier", classifier)])
