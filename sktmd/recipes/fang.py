"""Fang et al., "Transportation Modes Classification Using Sensors on Smartphones"."""

from typing import Any

from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from sktmd.features.sets import SETS
from sktmd.features.window import WindowFeaturizer
from sktmd.models.adapter import AdaptedClassifier
from sktmd.models.tables import check_choice

RATE_HZ = 30.0
WINDOW_S = 512 / RATE_HZ


def make_fang(features: int = 14, *, estimator: Any = "knn", random_state: Any = None) -> Pipeline:
    """Fang et al.: a few features of accelerometer, gyroscope and magnetometer over 17 s.

    The labels choose between the paper's two tasks. Name every vehicle ``"vehicle"`` for the
    coarse one, and train on vehicles alone for the other.

    Parameters
    ----------
    features : {14, 7}, default=14
        The paper's proposed features, or its baseline. Some of the 14 depend on the phone's pose.
    estimator : {"knn", "tree", "svm"} or classifier, default="knn"
        Its features are imputed and standardised if it needs that, and modes are balanced.
    random_state : int, RandomState or None, default=None

    Returns
    -------
    model : Pipeline
        The steps ``features``, a union of one step for each sensor, and ``classifier``.

    Examples
    --------
    >>> len(make_fang(features=7)["features"].transformer_list)
    3
    """
    check_choice("features", features, (14, 7))
    if isinstance(estimator, str):
        named = {
            "knn": KNeighborsClassifier(),
            "tree": DecisionTreeClassifier(min_samples_leaf=20),
            "svm": SVC(),
        }
        check_choice("estimator", estimator, named)
        estimator = named[estimator]
    name = f"fang{features}"
    frames = [(sensor, WindowFeaturizer(sensor, WINDOW_S, name, RATE_HZ)) for sensor in SETS[name]]
    classifier = AdaptedClassifier(estimator, random_state=random_state)
    steps = [("features", FeatureUnion(frames)), ("classifier", classifier)]
    return Pipeline(steps).set_output(transform="pandas")
