import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm
from sklearn.base import clone
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import sktmd
from sktmd.recipes.collin import probability_of_error
from sktmd.recording.rows import drop_sensors

TREE = DecisionTreeClassifier(max_features="sqrt")
RECIPES = {
    "voting": (sktmd.make_mstmd(estimator=TREE, random_state=0), 166),
    "mixed": (sktmd.make_mstmd("mixed", estimator=TREE, random_state=0), 166),
    "fang knn": (sktmd.make_fang(), 14),
    "fang tree": (sktmd.make_fang(7, estimator="tree", random_state=0), 7),
    "fang svm": (sktmd.make_fang(estimator="svm"), 14),
    "monosense": (sktmd.make_monosense(random_state=0), 36),
    "monosense linear": (sktmd.make_monosense(["linear"], random_state=0), 18),
    "collin": (sktmd.make_collin(), 6),
}


@pytest.mark.parametrize("name", RECIPES)
def test_each_recipe_has_its_features_learns_and_repeats(name, trips):
    (X, y), (recipe, n_features) = trips, RECIPES[name]
    model = clone(recipe).fit(X, y)
    assert model["classifier"].n_features_in_ == n_features
    assert model.score(X, y) > 3 / y.nunique()
    assert_array_equal(clone(model).fit(X, y).predict_proba(X), model.predict_proba(X))


@pytest.mark.parametrize("name", ["voting", "mixed", "fang svm"])
def test_recipes_tolerate_missing_sensors(name, trips):
    X, y = trips
    few = drop_sensors(X, "gyroscope", "magnetometer", "barometer")
    assert clone(RECIPES[name][0]).fit(few, y).score(X, y) > 3 / y.nunique()
    assert clone(RECIPES[name][0]).fit(X, y).score(few, y) > 2 / y.nunique()


@pytest.mark.parametrize("name", ["voting", "fang knn", "monosense", "collin"])
def test_recordings_without_the_recipes_sensors_are_an_error(name, trips):
    X, y = trips
    unread = "accelerometer" if name == "monosense" else "cell"
    sensors = {"accelerometer", "gyroscope", "magnetometer", "barometer", "cell"} - {unread}
    with pytest.raises(ValueError, match="No row has any of the sensors"):
        clone(RECIPES[name][0]).fit(X, y).predict(drop_sensors(X, *sensors))


@pytest.mark.parametrize(
    "estimator",
    [SVC(), KNeighborsClassifier(), AdaBoostClassifier(n_estimators=10), RandomForestClassifier(5)],
)
def test_any_classifier_replaces_the_network(estimator, trips):
    X, y = trips
    X, y = X[y.isin(["walk", "car", "train"])], y[y.isin(["walk", "car", "train"])]
    model = sktmd.make_mstmd(random_state=0).set_params(classifier__estimator=estimator)
    assert model.fit(X, y).score(X, y) > 0.85
    model.set_params(classifier__estimator=TREE, classifier__gyroscope=estimator).fit(X, y)
    assert type(estimator).__name__ in repr(model["classifier"].estimators_["gyroscope"])
    assert isinstance(model["classifier"].estimators_["barometer"], DecisionTreeClassifier)


def test_the_raw_variant_learns_under_pandas_output_with_sensors_missing(trips):
    X, y = trips
    y = y.where(y == "run", "other")
    model = sktmd.make_mstmd("raw", random_state=0).set_output(transform="pandas")
    model.set_params(features__rate_hz=25, classifier__epochs=2, classifier__filters=4)
    model.fit(drop_sensors(X, "gyroscope", "magnetometer"), y)
    assert model.score(drop_sensors(X, "barometer"), y) > 0.95


def test_collins_priors_are_equal_and_his_error_is_the_overlap_of_the_gaussians():
    y = np.repeat(["bike", "walk"], [30_000, 10_000])
    X = np.random.default_rng(0).normal(size=(len(y), 2))
    X[y == "walk", 0] += 2
    model = sktmd.make_collin()[-1:].fit(X @ [[1, 2], [-1, 5]], y)
    assert_allclose(model[-1].estimator_[-1].priors_, 0.5)
    assert_allclose(probability_of_error(model), norm.cdf(-1), atol=0.01)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: sktmd.make_mstmd("cooked"), "variant must be one of"),
        (lambda: sktmd.make_fang(10), r"features must be one of \(14, 7\)"),
        (lambda: sktmd.make_fang(estimator="forest"), "estimator must be one of"),
    ],
)
def test_a_bad_choice_lists_the_good_ones(make, message):
    with pytest.raises(ValueError, match=message):
        make()
