import numpy as np
import pytest
from lightgbm import LGBMClassifier
from made_up_tables import table, without
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from sktmd.models.adapter import AdaptedClassifier, repeat_by_weight

SKEWED = [0.9, 0.07, 0.03]


@pytest.mark.parametrize(
    "estimator",
    [SVC(), KNeighborsClassifier(), AdaBoostClassifier(), QuadraticDiscriminantAnalysis()],
)
def test_classifiers_that_refuse_nan_work_despite_holes_and_units(estimator):
    X, y = table()
    X["barometer_a"] = np.random.default_rng(0).normal(0, 1e6, len(y))
    X = without(X, "gyroscope", rows=X.index % 3 == 0)
    model = AdaptedClassifier(estimator).fit(X[:200], y[:200])
    assert model.score(X[200:], y[200:]) > 0.9
    assert_allclose(model.predict_proba(X).sum(axis=1), 1)


def test_a_classifier_of_counts_gets_no_negative_values():
    X, y = table()
    scaled = AdaptedClassifier(MultinomialNB()).fit(X, y).estimator_[:-1].transform(X.to_numpy())
    assert scaled.min() == 0


@pytest.mark.filterwarnings("error")
def test_lightgbm_gets_nan_as_it_is():
    X, y = table(apart=0)
    X = without(X, "gyroscope", rows=y == "car")
    model = AdaptedClassifier(LGBMClassifier(n_estimators=5, n_jobs=1, verbose=-1)).fit(X, y)
    assert isinstance(model.estimator_, LGBMClassifier)
    assert_array_equal(model.predict(X) == "car", y == "car")


def test_columns_that_training_never_saw_are_ignored():
    X, y = table()
    model = AdaptedClassifier(SVC()).fit(without(X, "barometer"), y)
    assert model.score(X.assign(barometer_a=1013.0), y) > 0.98
    with pytest.raises(ValueError, match="No row has any of the sensors"):
        model.predict(without(X, "accelerometer", "gyroscope"))


@pytest.mark.parametrize("estimator", [LogisticRegression(), KNeighborsClassifier(25)])
def test_modes_are_balanced_by_default(estimator):
    training, (X, y) = table(1000, SKEWED, apart=0.5), table(1000, apart=0.5, seed=1)
    plain, balanced = (
        recall_score(y, model.fit(*training).predict(X), average="macro")
        for model in (AdaptedClassifier(estimator, class_weight=None), AdaptedClassifier(estimator))
    )
    assert balanced > plain + 0.05


def test_a_classifier_that_balances_itself_is_not_balanced_twice():
    X, y = table(shares=SKEWED, apart=0.5)
    own, ours = (AdaptedClassifier(LogisticRegression(class_weight=w)) for w in ("balanced", None))
    assert_allclose(own.fit(X, y).predict_proba(X), ours.fit(X, y).predict_proba(X), atol=1e-3)


def test_repeating_keeps_every_row_and_evens_the_modes():
    y = np.array([0, 1, 0, 0, 1, 0, 0])
    rows = repeat_by_weight(y, np.where(y == 0, 1 / 5, 1 / 2))
    assert set(rows) == set(range(7))
    assert_array_equal(np.bincount(y[rows]), [5, 5])
    assert len(repeat_by_weight(y, np.where(y == 0, 1e-9, 1))) == 14


def test_the_seed_reaches_only_estimators_without_their_own():
    X, y = table(apart=0.5)

    def fit(own, ours):
        forest = RandomForestClassifier(3, random_state=own)
        return AdaptedClassifier(forest, random_state=ours).fit(X, y).predict_proba(X)

    assert_array_equal(fit(None, 0), fit(None, 0))
    assert not np.array_equal(fit(None, 0), fit(None, 1))
    assert_array_equal(fit(7, 0), fit(7, 1))
