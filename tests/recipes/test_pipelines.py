"""Our steps inside the stock tools of scikit-learn and imbalanced-learn."""

import os
import pickle
import subprocess
import sys
from collections import Counter

import imblearn.pipeline
import pytest
from imblearn.over_sampling import RandomOverSampler
from imblearn.under_sampling import RandomUnderSampler
from numpy.testing import assert_allclose
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import FeatureUnion, Pipeline

import sktmd
from sktmd.recording import cache
from sktmd.recording.rows import drop_sensors

PREDICT = """
import pickle, sys
model, X = pickle.load(sys.stdin.buffer)
pickle.dump((model.predict_proba(X), "tensorflow" in sys.modules), sys.stdout.buffer)
"""


def in_fresh_process(model, X):
    command = [sys.executable, "-c", PREDICT]
    done = subprocess.run(command, input=pickle.dumps((model, X)), capture_output=True, check=True)
    return pickle.loads(done.stdout)


def example(estimator):
    features = [
        ("accelerometer", sktmd.WindowFeaturizer("accelerometer")),
        ("gyroscope", sktmd.WindowFeaturizer("gyroscope")),
        ("magnetometer", sktmd.WindowFeaturizer("magnetometer")),
        ("barometer", sktmd.WindowFeaturizer("barometer")),
        ("turn_stop", sktmd.TurnStopFeaturizer()),
        ("cell", sktmd.CellTowerFeaturizer()),
    ]
    return Pipeline(
        [
            ("gravity", sktmd.GravityRemover()),
            ("features", FeatureUnion(features)),
            ("classifier", sktmd.SensorVotingClassifier(estimator)),
        ]
    ).set_output(transform="pandas")


def forest():
    return RandomForestClassifier(5, random_state=0)


def search(X, y, estimators, n_folds, n_jobs):
    grid = {"features__accelerometer__window_s": [2.56, 5.12], "classifier__estimator": estimators}
    model = example(sktmd.SensorCNN())
    tool = GridSearchCV(model, grid, cv=GroupKFold(n_folds), n_jobs=n_jobs, error_score="raise")
    return tool.fit(X, y, groups=X["trip"])


def test_a_search_over_windows_and_classifiers(trips):
    X, y = trips
    X = drop_sensors(X, "gyroscope", "magnetometer", "barometer", "cell")  # one network a fit
    network = sktmd.SensorCNN(filters=2, epochs=2, random_state=0)
    scores = search(X, y, [network, forest()], 2, None).cv_results_["mean_test_score"]
    assert scores.min() > 2 / y.nunique()


def test_a_search_in_two_processes_gives_the_same_scores(trips):
    one, two = (search(*trips, [forest()], 2, n).cv_results_["mean_test_score"] for n in (1, 2))
    assert_allclose(one, two)
    assert one[0] != one[1]


@pytest.mark.skipif("SKTMD_SLOW" not in os.environ, reason="trains 100 networks; set SKTMD_SLOW=1")
@pytest.mark.parametrize("n_jobs", [None, 2])
def test_the_search_at_full_size(trips, n_jobs):
    found = search(*trips, [sktmd.SensorCNN(), RandomForestClassifier()], 5, n_jobs)
    assert found.cv_results_["mean_test_score"].min() > 3 / trips[1].nunique()


@pytest.mark.parametrize(
    ("sampler", "position"),
    [
        *((RandomUnderSampler(random_state=0), position) for position in (0, 2)),
        *((RandomOverSampler(random_state=0), position) for position in (0, 2)),
        (sktmd.RedundancySampler(random_state=0), 2),
        (sktmd.NoveltySampler(forest(), random_state=0), 2),
    ],
)
def test_a_sampler_goes_before_or_after_the_featurizers(sampler, position, trips):
    X, y = trips
    steps = example(forest()).steps
    steps.insert(position, ("sampler", sampler))
    model = imblearn.pipeline.Pipeline(steps).fit(X, y)
    assert_allclose(model["classifier"].class_prior_, 1 / y.nunique())
    assert model.score(X, y) > 0.8


def test_a_pipeline_without_networks_survives_a_fresh_process_without_tensorflow(trips):
    X, y = trips
    model = sktmd.make_mstmd(estimator=forest()).fit(X, y)
    probabilities, imported_tensorflow = in_fresh_process(model, X[:20])
    assert_allclose(probabilities, model.predict_proba(X[:20]))
    assert not imported_tensorflow


def test_training_without_networks_never_imports_tensorflow():
    script = """
import sys, sktmd
from sklearn.svm import SVC
model = sktmd.make_mstmd().set_params(classifier__estimator=SVC())
model.fit(*sktmd.simulate_trips(n_trips=2, random_state=0))
print("tensorflow" in sys.modules or "keras" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def test_the_voting_networks_learn_and_survive_a_fresh_process(trips):
    X, y = trips
    model = sktmd.make_mstmd(random_state=0).set_params(classifier__estimator__epochs=4).fit(X, y)
    assert len(model["classifier"].estimators_) == 4
    assert model.score(X, y) > 0.6
    assert_allclose(in_fresh_process(model, X[:20])[0], model.predict_proba(X[:20]), atol=1e-6)


def test_a_search_resamples_and_finds_gravity_just_once(monkeypatch):
    computed, keep = Counter(), type(cache._store).__setitem__

    def count(store, key, signal):
        computed[key] += 1
        keep(store, key, signal)

    monkeypatch.setattr(type(cache._store), "__setitem__", count)
    sktmd.clear_cache()
    X, y = sktmd.simulate_trips(4, rate_hz=100, random_state=0)
    search(X, y, [forest()], n_folds=2, n_jobs=1)
    assert {"resample", "estimate_gravity"} <= {function.__name__ for function, *_ in computed}
    assert set(computed.values()) == {1}
