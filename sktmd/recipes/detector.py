"""Our own pipeline, made to work on people and phones that it has not seen."""

from collections.abc import Collection, Mapping
from typing import Any

from imblearn.pipeline import Pipeline
from lightgbm import LGBMClassifier
from sklearn.pipeline import FeatureUnion

from sktmd.features.cell import CellTowerFeaturizer
from sktmd.features.window import WindowFeaturizer
from sktmd.models.augmenting import ContextMixer, PhoneAugmenter
from sktmd.models.smoothing import SmoothedClassifier
from sktmd.models.voting import SensorVotingClassifier
from sktmd.preprocessing.gravity import GravityRemover
from sktmd.recording.modes import FAMILIES

# Step, feature set, window_s, rate_hz, and the lookahead_s that live use can afford beside the
# filters. A step's name begins with its sensor, and ContextMixer acts on those that end in "_long".
_WINDOWS = [
    ("accelerometer", "invariant", 10.24, 50.0, 2.0),
    ("accelerometer_ride", "ride", 32.0, 2.0, 0.0),
    ("accelerometer_long", "ride", 128.0, 2.0, 0.0),
    ("gyroscope", "invariant", 10.24, 50.0, 2.0),
    ("gyroscope_ride", "ride", 32.0, 2.0, 0.0),
    ("magnetometer", "invariant", 10.24, 10.0, 2.0),
    ("magnetometer_ride", "ride", 32.0, 2.0, 0.0),
    ("magnetometer_long", "ride", 128.0, 2.0, 0.0),
    ("barometer", "invariant", 24.0, 2.0, 0.0),
    ("barometer_ride", "ride", 128.0, 2.0, 0.0),
]
# The weaker sensors repeat their mistakes for longer, so each of their rows counts for less.
_WEIGHTS = {"barometer": 0.4, "cell": 0.4}


def make_detector(
    causal: bool = False,
    *,
    families: Mapping[str, Collection[str]] = FAMILIES,
    random_state: Any = 0,
) -> SmoothedClassifier:
    """Make the model that we recommend: boosted trees for each sensor, voted and smoothed.

    Its features depend neither on how the phone is held nor on the place or the day. It works from
    any subset of the five sensors, at 2 to 500 Hz.

    Parameters
    ----------
    causal : bool, default=False
        Look at most 5 s past a row, for live use. Otherwise windows are centred on the row, and
        smoothing uses the whole recording.
    families : mapping of str to collection of str
        The modes that are hard to tell apart. By default ``road`` and ``rail``.
    random_state : int, RandomState or None, default=0

    Returns
    -------
    model : SmoothedClassifier
        Around a pipeline of the steps ``phones``, ``gravity``, ``features``, ``contexts`` and
        ``classifier``. The first and the fourth are samplers, and act only in training.
    """
    features: list[tuple[str, Any]] = []
    for step, name, window_s, rate_hz, live_s in _WINDOWS:
        lookahead_s = live_s if causal else round(window_s / 2 - 2.5, 2)  # centred on a 5 s row
        sensor = step.partition("_")[0]
        features.append((step, WindowFeaturizer(sensor, window_s, name, rate_hz, lookahead_s)))
    cell = CellTowerFeaturizer((30, 60), features="invariant", lookahead_s=0.0 if causal else 17.5)
    # Small, random trees that each see few features cannot lean on what marks one phone.
    trees = LGBMClassifier(
        n_estimators=120,
        learning_rate=0.1,
        num_leaves=8,
        extra_trees=True,
        colsample_bytree=0.15,
        min_child_samples=20,
        max_bin=31,
        reg_lambda=5.0,
        n_jobs=1,
        verbose=-1,
    )
    voter = SensorVotingClassifier(
        trees, voting="product", weights=dict(_WEIGHTS), random_state=random_state
    )
    steps = [
        ("phones", PhoneAugmenter(random_state=random_state)),
        ("gravity", GravityRemover("mean", window_s=4.0, lookahead_s=1.5)),
        ("features", FeatureUnion([*features, ("cell", cell)])),
        ("contexts", ContextMixer(families=dict(families), random_state=random_state)),
        ("classifier", voter),
    ]
    return SmoothedClassifier(
        Pipeline(steps).set_output(transform="pandas"),
        # Live, a change shows only in the rows so far, so the model must let go sooner.
        dwell_s=600.0 if causal else 3000.0,
        evidence_s=7.0 if causal else 10.0,
        temperature=1.5 if causal else 2.5,
        families=dict(families),
        causal=causal,
    )
