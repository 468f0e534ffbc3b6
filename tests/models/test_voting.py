from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from made_up_tables import MODES, table, without
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import sktmd
from sktmd.models.voting import VOTINGS, combine_votes

SENSORS = ("accelerometer", "gyroscope", "barometer")
SUBSETS = [subset for n in (1, 2) for subset in combinations(SENSORS, n)]
VOTES = np.array([[[0.5, 0.3, 0.2]], [[0.1, 0.8, 0.1]], [[0.4, 0.3, 0.3]]])
PRIOR = np.array([0.2, 0.3, 0.5])


def voter(**options):
    return sktmd.SensorVotingClassifier(LogisticRegression(), **options)


def test_each_kind_of_vote_follows_its_formula():
    weights = np.array([1.0, 2.0, 0.5])
    product = (VOTES ** weights[:, None, None]).prod(axis=0)
    soft = np.average(VOTES, axis=0, weights=weights)
    assert_allclose(combine_votes(VOTES, weights, "product", PRIOR), product / product.sum())
    assert_allclose(combine_votes(VOTES, weights, "soft", PRIOR), soft)
    assert_allclose(combine_votes(VOTES, weights, "hard", PRIOR), [[3 / 7, 4 / 7, 0]], atol=1e-5)


def test_probabilities_settle_a_tie_of_hard_votes():
    assert combine_votes(VOTES[:2], np.ones(2), "hard", PRIOR).argmax() == 1


def test_a_zero_is_no_veto_in_a_product():
    votes = np.array([[[1.0, 0, 0]], [[0, 1.0, 0]], [[0, 1.0, 0]]])
    assert combine_votes(votes, np.ones(3), "product", PRIOR)[0, 1] > 0.99


@pytest.mark.parametrize("voting", VOTINGS)
def test_voters_abstain_on_a_mode_they_never_saw(voting):
    X, y = table()
    training = without(X, "gyroscope", "barometer", rows=y == "walk")
    model = voter(voting=voting).fit(training, y)
    assert list(model.estimators_["gyroscope"].classes_) == ["bus", "car"]
    assert model.score(X, y) > 0.98


@pytest.mark.parametrize("missing", SUBSETS)
def test_any_sensors_may_be_missing(missing):
    X, y = table()
    some = without(X, *missing)
    absent_in_training = voter().fit(some, y)
    assert set(absent_in_training.estimators_) == set(SENSORS) - set(missing)
    assert_allclose(voter().fit(X, y).predict_proba(some), absent_in_training.predict_proba(X))
    patchy = without(X, *missing, rows=X.index % 2 == 0)
    assert voter().fit(patchy, y).score(patchy, y) > 0.98


def test_a_row_without_sensors_gets_the_prior_and_a_table_without_them_is_an_error():
    X, y = table(shares=[0.6, 0.3, 0.1])
    model = voter().fit(X, y)
    answer = model.predict_proba(without(X, *SENSORS, rows=[0]))[0]
    assert_allclose(answer, [np.mean(y == mode) for mode in MODES])
    with pytest.raises(ValueError, match="trained on: accelerometer, gyroscope, barometer"):
        model.predict(without(X, *SENSORS))


def test_a_sensor_seen_with_one_mode_or_without_weight_is_left_out():
    X, y = table()
    model = voter(weights={"barometer": 0}).fit(without(X, "gyroscope", rows=y != "car"), y)
    assert list(model.estimators_) == ["accelerometer"]


@pytest.mark.parametrize(
    "sensors",
    [
        {"accelerometer": [0, 1], "gyroscope": slice(2, 4), "barometer": np.arange(6) > 3},
        np.repeat(SENSORS, 2).tolist(),
    ],
)
def test_columns_are_found_by_name_prefix_or_parameter(sensors):
    X, y = table(apart=1)
    prefixed = X.add_prefix("features__gyroscope__")
    by_name = voter().fit(prefixed, y)
    assert_array_equal(by_name.columns_["barometer"], [4, 5])
    by_position = voter(sensors=sensors).fit(X.to_numpy(), y)
    assert_allclose(by_position.predict_proba(X.to_numpy()), by_name.predict_proba(prefixed))


def test_one_sensor_has_its_own_searchable_classifier():
    X, y = table()
    model = voter(gyroscope=DecisionTreeClassifier(), weights={"gyroscope": 10}, barometer=SVC())
    search = GridSearchCV(model, {"gyroscope__max_depth": [1, 3]}, scoring="neg_log_loss", cv=2)
    voters = search.fit(X, y).best_estimator_.estimators_
    assert voters["gyroscope"].max_depth == 3
    assert isinstance(voters["barometer"][-1], SVC)
    assert isinstance(voters["accelerometer"][-1], LogisticRegression)


def test_the_users_data_is_not_modified():
    X, y = table()
    X, weights = without(X, "gyroscope", rows=[1, 2]), np.linspace(1, 2, len(y))
    before = X.copy(), weights.copy()
    voter().fit(X, y, sample_weight=weights).predict(X)
    pd.testing.assert_frame_equal(X, before[0])
    assert_array_equal(weights, before[1])


@pytest.mark.parametrize(
    ("options", "change", "message"),
    [
        ({}, lambda X: X.to_numpy(), "set_output"),
        ({}, lambda X: X.assign(person=1), "'person' does not begin with a sensor"),
        ({}, lambda X: X * np.nan, "Every feature is NaN"),
        ({}, lambda X: X.assign(recording=None), "Put a featurizer"),
        ({"voting": "loud"}, None, "voting must be one of"),
        ({"weights": [1, 2, 3]}, None, "weights must be a dict"),
        ({"weights": {"barometer": -1}}, None, "0 or more"),
        ({"weights": {"gps": 1}}, None, "Unknown sensor 'gps'"),
        ({"sensors": ["accelerometer"]}, None, "each of the 6 columns"),
        ({"sensors": {"cell": ["level"]}}, None, "not a list or slice"),
        ({"gyroscope": "svm"}, None, "Expected a scikit-learn classifier"),
        ({"class_weight": "even"}, None, "class_weight must be"),
    ],
)
def test_bad_input_names_its_cause(options, change, message):
    X, y = table()
    with pytest.raises((TypeError, ValueError), match=message):
        voter(**options).fit(change(X) if change else X, y)
