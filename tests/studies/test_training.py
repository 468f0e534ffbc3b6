import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, GroupKFold

import sktmd


@pytest.fixture(scope="module")
def stored(original_study, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    sktmd.write_features(original_study, folder)
    return sktmd.load_features(folder)


def small_detector():
    return sktmd.make_detector().set_params(estimator__classifier__estimator__n_estimators=30)


def test_tables_train_the_model_that_recordings_do(stored, original_study, tmp_path):
    X, y = stored
    rows, _ = sktmd.load_dataset(original_study)
    direct = small_detector().set_params(estimator__phones="passthrough").fit(rows, y)
    # A column of the index must not become a feature, whatever its name.
    X = X.assign(accelerometer_hint=(y == "car").astype(np.float32))
    model = sktmd.on_recordings(sktmd.on_tables(X, small_detector()).fit(X, y))
    np.testing.assert_allclose(model.predict_proba(rows), direct.predict_proba(rows))
    assert "contexts" in model.estimator_.named_steps
    assert clone(model).fit(rows, y).score(rows, y) == model.score(rows, y)

    sktmd.save_model(model, tmp_path / "own.sktmd")
    legs = sktmd.detect(original_study / "trip-000.parquet", tmp_path / "own.sktmd")
    assert set(legs["mode"]) == {"walk", "car"}


def test_evaluation_equals_that_of_the_recordings(stored, original_study):
    X, y = stored
    rows, _ = sktmd.load_dataset(original_study)
    model = small_detector().set_params(estimator__phones="passthrough")
    direct = sktmd.evaluate(model, rows, y, n_folds=2)
    result = sktmd.evaluate(sktmd.on_tables(X, model), X, y, n_folds=2)
    assert result.held_out == "people"
    np.testing.assert_allclose(result.probabilities, direct.probabilities)


def test_a_search_around_a_threshold_becomes_a_whole_model(stored, original_study):
    X, y = stored
    model = sktmd.on_tables(X, sktmd.AbstainingClassifier(small_detector()))
    grid = {"estimator__estimator__contexts__across": [0.0, 0.5]}
    search = GridSearchCV(model, grid, cv=GroupKFold(2)).fit(X, y, groups=X["person"])
    legs = sktmd.detect(original_study / "trip-000.parquet", sktmd.on_recordings(search))
    assert {"walk", "car"} <= set(legs["mode"])


def test_mismatches_name_their_fix(stored, original_study):
    X, y = stored
    rows, _ = sktmd.load_dataset(original_study)
    for action, message in [
        (lambda: sktmd.on_tables(X, sktmd.make_detector(causal=True)), "featurizers differ"),
        (lambda: sktmd.on_tables(rows), "load_features"),
        (lambda: sktmd.on_tables(X).fit(rows, y), "on_recordings"),
        (lambda: sktmd.evaluate(sktmd.make_detector(), X, y), "on_tables"),
        (lambda: sktmd.on_recordings(sktmd.make_collin().fit(rows, y)), "on_tables"),
    ]:
        with pytest.raises(ValueError, match=message):
            action()
