import os
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from made_up_tables import table, without
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV

import sktmd
from sktmd.models.neural import load_keras


def layer_kinds(model):
    return [type(layer).__name__ for layer in model.network_.layers[-1].layers]


def test_the_network_learns_rare_modes_despite_nan_and_offsets():
    X, y = table(600, shares=[0.9, 0.07, 0.03])
    training = without(without(X + 1000, "barometer"), "gyroscope", rows=X.index % 2 == 0)
    weights = np.ones(len(y))
    model = sktmd.SensorCNN(epochs=4, random_state=np.int64(0))
    model.fit(training.astype(np.float32), y, sample_weight=weights)
    X, y = table(seed=1)
    assert model.score(X + 1000, y) > 0.95
    assert_array_equal(weights, 1)
    assert "Conv2D" not in layer_kinds(model)
    assert_allclose(model.predict_proba(X), model.predict_proba(without(X, "barometer")))
    blank = without(X, "accelerometer", "gyroscope", rows=[0])
    assert_allclose(model.predict_proba(blank)[0], model.class_prior_)


def test_one_seed_gives_one_network_even_in_threads():
    X, y = table(100, apart=1)

    def fit(seed):
        model = sktmd.SensorCNN(epochs=1, random_state=np.random.RandomState(seed))
        return model.fit(X, y).predict_proba(X)

    with ThreadPoolExecutor(3) as pool:
        first, again, other = pool.map(fit, [0, 0, 1])
    assert_array_equal(first, again)
    assert not np.allclose(first, other)


def test_many_features_get_the_papers_convolution():
    X, y = table(100)
    model = sktmd.SensorCNN(epochs=1, random_state=0).fit(np.tile(X, 18)[:, :105], y)
    convolution = model.network_.layers[-1].layers[layer_kinds(model).index("Conv2D")]
    assert convolution.input.shape[1:] == (11, 11, 1)
    assert convolution.kernel.shape == (3, 3, 1, 52)


def test_kinds_of_convolution_are_searchable():
    X, y = table()
    grid = {"convolution": ["separable", "transposed"], "kernel_size": np.array([2])}
    model = sktmd.SensorCNN(filters=8, epochs=4, random_state=0)
    search = GridSearchCV(model, grid, cv=[(np.arange(200), np.arange(200, 300))]).fit(X, y)
    assert search.cv_results_["mean_test_score"].min() > 0.9
    assert {"SeparableConv2D", "Conv2DTranspose"} & set(layer_kinds(search.best_estimator_))


def test_the_raw_network_hears_a_frequency_with_sensors_missing():
    rng = np.random.default_rng(0)
    y = rng.choice([2, 12], 300)
    X = rng.normal(0, 0.3, (300, 4, 64))
    X[:, 0] += np.sin(2 * np.pi * (y[:, None] * np.arange(64) / 64 + rng.random((300, 1))))
    X[::2, 1] = X[::3, 0, :10] = X[:200, 2:] = np.nan
    before = X.copy()
    model = sktmd.RawCNN(sensor_channels=(2, 2), epochs=4, random_state=0).fit(X[:200], y[:200])
    assert model.score(X[200:], y[200:]) > 0.95
    assert_array_equal(X, before)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(X), model.predict_proba(X))
    with pytest.raises(ValueError, match=r"shape \(4, 64\), but got \(4, 32\)"):
        model.predict(X[..., :32])


@pytest.mark.parametrize(
    ("model", "shape", "message"),
    [
        (sktmd.SensorCNN(convolution="round"), (6, 3), "convolution must be one of"),
        (sktmd.SensorCNN(epochs=0), (6, 3), "epochs must be a whole number"),
        (sktmd.SensorCNN(dropout=1), (6, 3), "dropout must be"),
        (sktmd.RawCNN(), (6, 3), "RawWindows"),
        (sktmd.RawCNN(sensor_channels=(3, 3)), (6, 4, 8), "add up to the 4 channels"),
    ],
)
def test_bad_input_names_its_cause(model, shape, message):
    with pytest.raises(ValueError, match=message):
        model.fit(np.ones(shape), [0, 1] * 3)


def test_tensorflow_gets_a_workers_share_of_the_cores_unless_told_otherwise(monkeypatch):
    monkeypatch.setattr(os, "environ", {"OMP_NUM_THREADS": "3", "TF_NUM_INTEROP_THREADS": "1"})
    monkeypatch.setitem(sys.modules, "keras", object())
    load_keras.__wrapped__()
    assert [os.environ[f"TF_NUM_{kind}OP_THREADS"] for kind in ("INTRA", "INTER")] == ["3", "1"]
