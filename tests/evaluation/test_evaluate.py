import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy.stats import bootstrap
from sklearn import metrics
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import sktmd
from sktmd import evaluate
from sktmd.recording.rows import drop_sensors

FEATURES = ["accelerometer_level", "gyroscope_level"]


@pytest.fixture(scope="module")
def table():
    """Six people with three one-mode trips each, shuffled. The accelerometer tells the mode."""
    rng = np.random.default_rng(0)
    trip, start = np.repeat(np.arange(18), 20), np.tile(np.arange(20) * 6.0, 18)
    X = pd.DataFrame({"trip": trip, "person": trip // 3, "start": start, "end": start + 6})
    X[FEATURES] = rng.normal(0, 0.5, (len(X), 2)) + np.outer(trip % 3, [1, 0])
    y = pd.Series(np.array(["walk", "bus", "ferry"])[trip % 3])
    order = rng.permutation(len(X))
    return X.iloc[order], y.iloc[order]


@pytest.fixture(scope="module")
def result(table):
    return evaluate(GaussianNB(), *table)


def test_predictions_equal_cross_val_predict(table, result):
    X, y = table
    cv = PredefinedSplit(result.predictions["fold"])
    expected = cross_val_predict(GaussianNB(), X[FEATURES], y, cv=cv, method="predict_proba")
    assert result.predictions.index.equals(X.index)
    np.testing.assert_allclose(result.probabilities, expected)
    np.testing.assert_allclose(result.predictions["confidence"], expected.max(axis=1))
    assert list(result.predictions["predicted"]) == list(result.probabilities.idxmax(axis=1))


def test_scores_equal_those_of_scikit_learn(table, result):
    y, predicted, modes = table[1], result.predictions["predicted"], ["walk", "bus", "ferry"]
    assert list(result.modes) == modes
    assert result.macro_f1 == pytest.approx(metrics.f1_score(y, predicted, average="macro"))
    assert result.accuracy == pytest.approx(metrics.accuracy_score(y, predicted))
    *expected, rows = metrics.precision_recall_fscore_support(y, predicted, labels=modes)
    np.testing.assert_allclose(result.per_mode.T, [*expected, rows / 10, [6, 6, 6]])
    confusion = metrics.confusion_matrix(y, predicted, labels=modes)
    np.testing.assert_allclose(result.confusion_minutes, confusion / 10)
    for group, own in result.predictions.groupby("group"):
        score = metrics.f1_score(own["truth"], own["predicted"], average="macro")
        assert result.per_group.loc[group, "macro_f1"] == pytest.approx(score)


def test_the_interval_resamples_groups_not_rows():
    right = np.array([100, 95, 90, 90, 85, 80, 70, 60, 40, 10])
    rows = pd.DataFrame({"group": np.repeat(np.arange(10), 100), "truth": "walk"})
    rows["predicted"] = np.where(np.arange(100) < right[:, None], "walk", "bus").ravel()
    expected = bootstrap([right / 100], np.mean, method="percentile", random_state=0)
    interval = sktmd.Evaluation("", "people", rows).accuracy_interval
    assert interval == pytest.approx(expected.confidence_interval, abs=0.015)


def test_a_model_that_only_recognises_people_scores_nothing():
    person = np.repeat(np.arange(8), 20)
    X = pd.DataFrame({"person": person, "trip": np.arange(160) // 5, "start": 0, "end": 5})
    X["habit"], y = person, person % 2
    assert evaluate(KNeighborsClassifier(1), X, y, n_folds=8).accuracy == 0
    assert evaluate(KNeighborsClassifier(1), X, y, hold_out="trips").accuracy == 1


class Spy(ClassifierMixin, BaseEstimator):
    """Answers with the columns that it was trained on."""

    def fit(self, X, y):
        self.classes_, self.seen_ = np.unique(y), " ".join(X)
        return self

    def predict(self, X):
        return np.full(len(X), self.seen_)


def test_a_classifier_sees_only_the_features(table):
    X, y = table
    result = evaluate(Spy(), X.assign(path=y, recording="file", ticket=y == "bus"), y)
    assert set(result.predictions["predicted"]) == {" ".join(FEATURES)}
    assert "ticket" in result.notes[-1]
    own = X.rename(columns=dict(zip(FEATURES, "ab", strict=True)))
    assert set(evaluate(Spy(), own, y).predictions["predicted"]) == {"a b"}


def test_smoothing_works_on_a_feature_table_and_hides_the_time(table, result):
    X, y = table
    model = sktmd.SmoothedClassifier(GaussianNB())
    assert evaluate(model, X, y).accuracy > result.accuracy + 0.1
    assert isinstance(model.estimator, GaussianNB)
    offset = y.map({"walk": 0, "bus": 1000, "ferry": 2000})
    telling = X.assign(start=X["start"] + offset, end=X["end"] + offset, accelerometer_level=0.0)
    assert evaluate(model, telling, y).accuracy < 0.6


def test_unknown_counts_as_wrong(table):
    result = evaluate(sktmd.AbstainingClassifier(GaussianNB(), min_confidence=0.8), *table)
    rows = result.predictions
    unknown = rows["predicted"] == "unknown"
    assert 0.1 < unknown.mean() == pytest.approx(1 - result.coverage)
    assert rows["confidence"].isna().equals(unknown)
    score = metrics.f1_score(rows["truth"], rows["predicted"], labels=result.modes, average="macro")
    assert result.macro_f1 == pytest.approx(score)
    assert result.confusion_minutes["unknown"].sum() == pytest.approx(unknown.sum() / 10)
    error = (rows["truth"] != rows["predicted"])[~unknown].mean()
    assert list(result.error_coverage.iloc[-1]) == pytest.approx([result.coverage, error])
    assert "Coverage" in str(result)


def test_numbered_modes_may_be_unknown_too(table):
    X, y = table
    model = sktmd.AbstainingClassifier(GaussianNB(), min_confidence=0.8)
    numbered = evaluate(model, X, np.unique(y, return_inverse=True)[1])
    assert numbered.macro_f1 == pytest.approx(evaluate(model, X, y).macro_f1)
    assert list(numbered.confusion_minutes) == [0, 1, 2, "unknown"]


def test_models_are_compared_on_the_same_folds(table, result):
    results = evaluate({"bayes": GaussianNB(), "svm": SVC()}, *table)
    assert results["svm"].predictions["fold"].equals(result.predictions["fold"])
    assert results.table.loc["bayes", "macro_f1"] == result.macro_f1
    assert results["svm"].probabilities is None and results["svm"].error_coverage.empty
    assert results["svm"].model_bytes > results["bayes"].model_bytes > 0
    assert f"{results['svm'].macro_f1:.1%}" in str(results)


def test_a_search_inside_gets_the_groups(table, result):
    search = GridSearchCV(GaussianNB(), {"var_smoothing": [1e-9, 1e-8]}, cv=GroupKFold(2))
    assert evaluate(search, *table).macro_f1 == result.macro_f1


def test_a_model_with_a_lambda_has_no_size(table, result):
    other = evaluate(make_pipeline(FunctionTransformer(lambda X: X), GaussianNB()), *table)
    assert np.isnan(other.model_bytes) and other.macro_f1 == result.macro_f1


def test_taking_sensors_from_a_feature_table(table):
    voter = sktmd.SensorVotingClassifier(GaussianNB())
    change = evaluate(voter, *table, without_sensors=True).without_sensor["change"]
    assert change["accelerometer"] < -0.3 and abs(change["gyroscope"]) < 0.05


def test_a_model_that_needs_a_sensor_scores_nothing_without_it(table):
    result = evaluate(GaussianNB(), *table, without_sensors=True)
    assert list(result.without_sensor["macro_f1"]) == [0, 0]
    assert "refused without the gyroscope" in str(result)


def test_recordings_and_their_feature_table_give_the_same_result():
    sensors = ["accelerometer", "gyroscope"]
    X, y = sktmd.simulate_trips(
        4, modes=["walk", "bus", "car"], leg_s=40, sensors=sensors, random_state=0
    )
    X["room"] = 1.0  # a numeric column of the index does not make a feature table
    features = make_union(*map(sktmd.WindowFeaturizer, sensors))
    voter = sktmd.SensorVotingClassifier(DecisionTreeClassifier(), random_state=0)
    model = make_pipeline(sktmd.GravityRemover(), features, voter).set_output(transform="pandas")
    before = X.copy()
    whole = evaluate(model, X, y, n_folds=2, without_sensors=True)
    pd.testing.assert_frame_equal(X, before)

    table = X.drop(columns="room").join(model[:-1].fit_transform(X))
    ready = evaluate(voter, table, y, n_folds=2, without_sensors=True)
    pd.testing.assert_frame_equal(whole.predictions, ready.predictions)
    pd.testing.assert_frame_equal(whole.predicted_without, ready.predicted_without)
    test = whole.predictions["fold"] == 0
    expected = model.fit(X[~test], y[~test]).predict(drop_sensors(X[test], "accelerometer"))
    assert list(whole.predicted_without["accelerometer"][test]) == list(expected)


def test_parallel_folds_and_progress(table, result, capsys):
    with joblib.parallel_config("threading"):
        parallel = evaluate(GaussianNB(), *table, n_jobs=2, progress=True)
    pd.testing.assert_frame_equal(parallel.predictions, result.predictions)
    out, err = capsys.readouterr()
    assert not out and "5/5" in err


def test_the_summary_survives_pickling_and_scores_each_mode(result):
    lines = [line.split() for line in str(pickle.loads(pickle.dumps(result))).splitlines()]
    assert "people:" in lines[0]
    for mode, row in result.per_mode.iterrows():
        assert [mode, *(f"{value:.1%}" for value in row.iloc[:3]), "12.0", "6"] in lines


def test_a_mode_of_one_group_is_pointed_out(table):
    X, y = table
    result = evaluate(GaussianNB(), X, y.mask(X["trip"] == 0, "horse"))
    assert result.per_mode.loc["horse", "f1"] == 0
    assert result.notes[0].startswith("Only 0 has the mode horse")
    np.testing.assert_allclose(result.probabilities.sum(axis=1), 1)


def test_a_fold_with_one_mode_to_train_on(table):
    X, y = table
    few = X["trip"].isin([0, 1, 3])
    result = evaluate(LogisticRegression(), X[few], y[few], hold_out="trips")
    assert set(result.predictions.query("trip == 1")["predicted"]) == {"walk"}
    assert "only walk to train on" in result.notes[0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X, y: (X, y.mask(y != "walk", "walk")), "two or more modes.*walk"),
        (lambda X, y: (X, y.mask(y == "bus")), "120 rows have no mode"),
        (lambda X, y: (X, y[1:]), "one mode for each of 360 rows"),
        (lambda X, y: (X.to_numpy(), y), "must be a DataFrame"),
        (lambda X, y: (X.assign(end=X["start"]), y), "end after it starts"),
        (lambda X, y: (X.drop(columns=FEATURES), y), "neither recordings nor"),
        (lambda X, y: (X.assign(trip="day"), y), "the one trip 'day'"),
        (lambda X, y: (X.assign(trip=y, person=y), y), "No mode occurs in more than one"),
    ],
)
def test_bad_input(table, change, message):
    with pytest.raises(ValueError, match=message):
        evaluate(GaussianNB(), *change(*table))
