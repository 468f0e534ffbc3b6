import numpy as np
import pandas as pd
import pytest
from made_up_tables import table, without
from numpy.testing import assert_array_equal
from sklearn.base import clone

import sktmd
from sktmd.models.samplers import distinct_rows

SAMPLERS = [sktmd.RedundancySampler(random_state=0), sktmd.NoveltySampler(random_state=0)]


def test_near_copies_are_dropped_within_a_mode_only():
    X, y = table(50, apart=0)
    copies = pd.concat([X, X + 1e-6, X], ignore_index=True)
    modes = np.concatenate([y, y, np.full(50, "train")])
    sampler = sktmd.RedundancySampler(0.02, balance=False).fit(copies, modes)
    assert_array_equal(sampler.sample_indices_, [*range(50), *range(100, 150)])


def test_a_row_with_other_sensors_is_not_redundant():
    X, y = table(50, apart=0)
    both = pd.concat([X, without(X, "barometer")])
    sampler = sktmd.RedundancySampler(0.02, balance=False).fit(both, np.tile(y, 2))
    assert len(sampler.sample_indices_) == 100


def test_only_rows_that_surprise_the_model_are_admitted():
    y = np.repeat(["bus", "car"], 100)
    X = np.random.default_rng(0).normal(size=(200, 1)) + 20 * (y == "car")[:, None]
    X[60:100] += 50  # a new kind of bus, which fills the last two of five batches
    sampler = sktmd.NoveltySampler(balance=False, random_state=0).fit(X, y)
    assert_array_equal(sampler.sample_indices_, [*range(20), *range(60, 80), *range(100, 120)])


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_the_result_is_balanced_seeded_and_made_of_whole_rows(sampler):
    X, y = table(shares=[0.7, 0.2, 0.1], apart=1)
    X = without(X, "gyroscope", rows=X.index % 4 == 0).set_axis(X.index[::-1])
    y = pd.Series(y, X.index)
    X_kept, y_kept = clone(sampler).fit_resample(X, y)
    assert y_kept.value_counts().nunique() == 1
    assert y_kept.nunique() == 3
    pd.testing.assert_frame_equal(X_kept, X.loc[y_kept.index])
    pd.testing.assert_frame_equal(X_kept, clone(sampler).fit_resample(X, y)[0])


def test_novelty_takes_rows_with_a_whole_pipeline(trips):
    X, y = sktmd.NoveltySampler(sktmd.make_collin(), balance=False).fit_resample(*trips)
    assert len(X) < 0.7 * len(trips[0])
    assert set(y) == set(trips[1])


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_rows_in_place_of_features_name_the_fix(sampler, trips):
    with pytest.raises(TypeError, match="Put a featurizer before it"):
        clone(sampler).fit_resample(*trips)


@pytest.mark.parametrize("distance", [0.02, 0.1, 0.5])
def test_distinct_rows_are_those_of_a_plain_greedy_pass(distance):
    points, kept = np.random.default_rng(0).random((500, 3)), []
    for i, point in enumerate(points):
        if (np.linalg.norm(points[kept] - point, axis=1) >= distance).all():
            kept.append(i)
    assert np.flatnonzero(distinct_rows(points, distance)).tolist() == kept
