from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

import sktmd
from sktmd.models.adapter import AdaptedClassifier

ALL = {"accelerometer": slice(None)}
WEIGHTS = "check_sample_weight_equivalence_on_dense_data"
LEARNING = {
    "check_classifiers_train",
    "check_classifiers_classes",
    "check_class_weight_classifiers",
}


def expected_failures(estimator):
    if isinstance(estimator, sktmd.SensorCNN):
        return {WEIGHTS: "Repeating rows changes the batches and the medians."}
    if isinstance(estimator, sktmd.AbstainingClassifier):
        return {}
    return {WEIGHTS: "Weights are scaled to a mean of 1, and the scaler does not see them."}


@parametrize_with_checks(
    [
        AdaptedClassifier(LogisticRegression()),
        AdaptedClassifier(KNeighborsClassifier()),
        sktmd.SensorVotingClassifier(LogisticRegression(), sensors=ALL),
        sktmd.AbstainingClassifier(LogisticRegression(), min_confidence=0.0),
    ],
    expected_failed_checks=expected_failures,
)
def test_classifiers(estimator, check):
    check(estimator)


@parametrize_with_checks(
    [sktmd.SensorCNN(units=16, epochs=3, learning_rate=0.05)],
    expected_failed_checks=expected_failures,
)
def test_network(estimator, check, monkeypatch):
    # TensorFlow takes a second to set up any training, so checks that pass or fail whatever the
    # weights are get a network that is built but not trained.
    if check.func.__name__ not in LEARNING:
        monkeypatch.setattr(sktmd.SensorCNN, "_train", lambda *arguments: [])
    check(estimator)
