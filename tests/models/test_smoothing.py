from itertools import product

import numpy as np
import pandas as pd
import pytest
from made_up import clock
from scipy.special import logit
from sklearn.base import BaseEstimator, ClassifierMixin

import sktmd
from sktmd import SmoothedClassifier


class Told(ClassifierMixin, BaseEstimator):
    """Reads the probability of the mode "b" from the column ``p``."""

    def fit(self, X, y):
        self.classes_, self.class_prior_ = np.array(["a", "b"]), np.array([0.125, 0.875])
        return self

    def predict_proba(self, X):
        return np.column_stack([1 - X["p"], X["p"]])


def rows(p, t=None, step_s=5):
    t = clock(len(p) * step_s, 2) if t is None else t
    return sktmd.make_windows(sktmd.Recording(barometer=(t, 0 * t + 1000)), step_s).assign(p=p)


def smoothed(X, **parameters):
    return SmoothedClassifier(Told(), **parameters).fit(X, None).predict_proba(X)[:, 1]


def sum_over_all_paths(p, keep):
    totals = np.zeros((len(p), 2))
    for path in map(np.array, product([0, 1], repeat=len(p))):
        moves = keep * (path[1:] == path[:-1]) + (1 - keep) / 2
        totals[range(len(p)), path] += (
            moves.prod() * (np.where(path, p, 1 - p) + 0.01).prod() ** 0.5
        )
    return totals[:, 1] / totals.sum(axis=1)


def test_equals_the_sum_over_all_paths():
    p, keep = np.random.default_rng(0).uniform(0.1, 0.9, 8), np.exp(-5 / 30)
    settings = {"dwell_s": 30, "evidence_s": 10}
    np.testing.assert_allclose(smoothed(rows(p), **settings), sum_over_all_paths(p, keep), 1e-3)
    so_far = [sum_over_all_paths(p[: i + 1], keep)[-1] for i in range(8)]
    np.testing.assert_allclose(smoothed(rows(p), causal=True, **settings), so_far, 1e-3)


def test_removes_a_flicker_and_follows_a_change():
    p = np.repeat([0.1, 0.9, 0.1, 0.9], [10, 1, 9, 20])
    assert (smoothed(rows(p)) > 0.5).tolist() == [False] * 20 + [True] * 20


def test_is_the_same_at_any_step():
    p = np.repeat([0.3, 0.8, 0.4], 10)
    fine = smoothed(rows(np.repeat(p, 5), step_s=1))
    np.testing.assert_allclose(fine[2::5], smoothed(rows(p)), atol=0.02)


def test_takes_rows_in_any_order_and_repeated():
    X = rows(np.random.default_rng(0).uniform(size=20))
    order = np.random.default_rng(1).permutation(np.r_[0:20, 3, 3, 3, 7])
    np.testing.assert_allclose(smoothed(X.iloc[order]), smoothed(X)[order])


@pytest.mark.parametrize("causal", [False, True])
def test_restarts_at_gaps_and_recordings(causal):
    sure, unsure = [0.01] * 10, [0.6] * 2
    alone = smoothed(rows(unsure), causal=causal)
    gap = rows(sure + unsure, np.append(clock(50, 2), 60 + clock(10, 2)))
    two = pd.concat([rows(sure), rows(unsure, 50 + clock(10, 2))])
    for X in (gap, two):
        np.testing.assert_allclose(smoothed(X, causal=causal)[-2:], alone)


def test_rows_that_were_left_out_are_no_gap():
    X = rows([0.01] * 10 + [0.6] * 6).drop(index=range(10, 14))
    assert (smoothed(X) < 0.5).all()


def test_the_prior_of_a_row_without_sensors_is_no_evidence():
    assert (smoothed(rows([0.1] * 10 + [0.875] * 30)) < 0.5).all()


def test_a_change_within_a_family_takes_longer_evidence():
    X = rows(np.repeat([0.1, 0.9, 0.1], [60, 12, 60]))
    assert smoothed(X).max() > 0.9
    assert smoothed(X, families={"road": ["a", "b"]}).max() < 0.5


def test_temperature_divides_the_log_odds():
    X = rows(np.random.default_rng(0).uniform(size=20))
    np.testing.assert_allclose(logit(smoothed(X, temperature=2)), logit(smoothed(X)) / 2)


def test_rows_without_a_mode_are_counted():
    X, y = sktmd.simulate_trips(2, n_legs=1, leg_s=30, random_state=0)
    with pytest.raises(ValueError, match="2 rows have no mode"):
        sktmd.make_detector().fit(X, y.mask(y.index < 2))
