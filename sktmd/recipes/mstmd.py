"""The pipelines of "A traffic pattern detection algorithm based on multimodal sensing"."""

from typing import Any

from sklearn.pipeline import FeatureUnion, Pipeline

from sktmd.features.raw import RawWindows
from sktmd.features.sets import SETS
from sktmd.features.turn_stop import TurnStopFeaturizer
from sktmd.features.window import WindowFeaturizer
from sktmd.models.adapter import AdaptedClassifier
from sktmd.models.network import SensorCNN
from sktmd.models.raw_network import RawCNN
from sktmd.models.tables import check_choice
from sktmd.models.voting import SensorVotingClassifier
from sktmd.preprocessing.gravity import GravityRemover


def make_mstmd(
    variant: str = "voting", *, estimator: Any = None, random_state: Any = None
) -> Pipeline:
    """MSTMD: networks on the accelerometer, gyroscope, magnetometer and barometer.

    Parameters
    ----------
    variant : {"voting", "mixed", "raw"}, default="voting"
        One network for each sensor's features and a vote; one network on all features; or one
        network on the raw samples.
    estimator : classifier, optional
        Takes the place of the network. For ``"raw"`` it must take an array of shape
        (rows, channels, samples) with NaN.
    random_state : int, RandomState or None, default=None

    Returns
    -------
    model : Pipeline
        The steps ``gravity``, ``features`` and ``classifier``; ``"raw"`` has no ``gravity``.
        The features are a union of one step for each sensor, and ``turn_stop``.

    Examples
    --------
    >>> model = make_mstmd().set_params(classifier__estimator__epochs=5, features__turn_stop="drop")
    >>> list(model.named_steps)
    ['gravity', 'features', 'classifier']
    """
    check_choice("variant", variant, ("voting", "mixed", "raw"))
    if variant == "raw":
        network = RawCNN(random_state=random_state) if estimator is None else estimator
        return Pipeline([("features", RawWindows()), ("classifier", network)])
    frames = [(sensor, WindowFeaturizer(sensor)) for sensor in SETS["mstmd"]]
    features = FeatureUnion([*frames, ("turn_stop", TurnStopFeaturizer())])
    wrap = SensorVotingClassifier if variant == "voting" else AdaptedClassifier
    if estimator is None:
        estimator = SensorCNN(class_weight=None)  # balancing is left to the step's own parameter
    classifier = wrap(estimator, random_state=random_state)
    steps = [("gravity", GravityRemover()), ("features", features), ("classifier", classifier)]
    return Pipeline(steps).set_output(transform="pandas")
