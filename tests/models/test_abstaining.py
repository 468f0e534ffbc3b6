import numpy as np
import pytest
from made_up_tables import table
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

import sktmd
from sktmd.models.abstaining import error_coverage


def test_error_and_coverage_treat_equal_confidences_together():
    levels, errors, coverages = error_coverage([0.6, 0.9, 0.6, 0.8], [True, False, False, True])
    assert_allclose(levels, [0.9, 0.8, 0.6])
    assert_allclose(errors, [0, 1 / 2, 2 / 4])
    assert_allclose(coverages, [1 / 4, 2 / 4, 1])


@pytest.mark.parametrize("unknown", ["unknown", -1])
def test_rows_below_the_confidence_are_unknown(unknown):
    X, y = table(apart=0.5)
    y = np.unique(y, return_inverse=True)[1]
    model = sktmd.AbstainingClassifier(LogisticRegression(), min_confidence=0.7, unknown=unknown)
    said, sure = model.fit(X, y).predict(X), model.predict_proba(X).max(axis=1) >= 0.7
    assert set(said[~sure]) == {unknown}
    assert_array_equal(said[sure], model.estimator_.predict(X)[sure])


def test_the_chosen_error_rate_holds_on_new_rows():
    model = sktmd.AbstainingClassifier(LogisticRegression(), max_error=0.1)
    model.fit(*table(4000, apart=0.7), groups=np.arange(4000) // 100)
    X, y = table(4000, apart=0.7, seed=1)
    answered = (said := model.predict(X)) != "unknown"
    assert np.mean(said[answered] != y[answered]) == pytest.approx(0.1, abs=0.025)
    assert answered.mean() == pytest.approx(model.coverage_, abs=0.04)
    assert 1 - model.estimator_.score(X, y) > 0.2


def test_a_model_that_only_recognises_its_trips_is_not_trusted():
    X, y = table(30, apart=0)
    trips = np.repeat(np.arange(30), 10)
    model = sktmd.AbstainingClassifier(KNeighborsClassifier(), max_error=0.05)
    with pytest.warns(UserWarning, match="every answer will be 'unknown'"):
        model.fit(X.iloc[trips], y[trips], groups=trips)
    assert set(model.predict(X)) == {"unknown"}


@pytest.mark.parametrize(
    "pipeline",
    [
        sktmd.make_collin(),
        sktmd.make_mstmd(estimator=RandomForestClassifier(20), random_state=0),
        sktmd.SmoothedClassifier(sktmd.make_collin()),
    ],
)
def test_it_wraps_our_pipelines(pipeline, trips):
    X, y = trips
    model = sktmd.AbstainingClassifier(pipeline, max_error=0.25, cv=3).fit(X, y)
    answered = (said := model.predict(X)) != "unknown"
    assert 0 < model.coverage_ < 1
    assert np.mean(said[answered] != y[answered]) < 0.25


@pytest.mark.parametrize(
    ("options", "groups", "message"),
    [
        ({"max_error": 0.1}, None, "not every row has a trip"),
        ({"max_error": 0.1}, np.arange(300) % 2, "at least 3 trips"),
        ({"max_error": 0.1, "min_confidence": 0.9}, None, "not both"),
        ({"min_confidence": 90}, None, "from 0 to 1"),
        ({"estimator": SVC()}, None, "gives no probabilities"),
    ],
)
def test_bad_input_names_its_cause(options, groups, message):
    model = sktmd.AbstainingClassifier(LogisticRegression()).set_params(**options)
    with pytest.raises((TypeError, ValueError), match=message):
        model.fit(*table(), groups=groups)
