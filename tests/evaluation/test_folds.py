import numpy as np
import pandas as pd
import pytest

import sktmd
from sktmd.evaluation.folds import assign_folds, find_groups


@pytest.mark.parametrize(
    ("columns", "held_out", "names"),
    [
        ({"trip": [1, 1, 2]}, "trips", ["1", "1", "2"]),
        ({"trip": [1, 2, 3], "person": list("aab")}, "people", list("aab")),
        ({"trip": [1, 2, 3], "person": [None] * 3}, "trips", list("123")),
        ({"trip": [None] * 3, "person": list("aab")}, "people", list("aab")),
        ({"trip": [1, 2, 3], "person": list("aaa")}, "trips", list("123")),
        # b travels with a and with c, which ties all three together.
        ({"trip": [1, 1, 2, 2, 3], "person": list("abbcd")}, "people", ["a + b + c"] * 4 + ["d"]),
        (
            {"trip": [1, 1, 2, 3], "person": ["a", None, "", np.nan]},
            "people and trips",
            list("aa23"),
        ),
        ({"trip": ["x", "1"], "person": ["1", None]}, "people and trips", ["1", "1'"]),
        ({"trip": [1, 2, 3], "recording": list("ffg")}, "trips", ["1 + 2", "1 + 2", "3"]),
        ({"person": list("aab"), "recording": list("fff")}, "people", list("aab")),
        ({"trip": [1, 2, 3], "recording": list("fff")}, "trips", list("123")),
    ],
)
def test_groups(columns, held_out, names):
    groups = find_groups(pd.DataFrame(columns))
    assert (groups.held_out, list(groups.names)) == (held_out, names)


def test_one_person_is_said_and_cannot_be_held_out():
    X = pd.DataFrame({"trip": [1, 2], "person": "a"})
    assert "nothing about new people" in find_groups(X).notes[0]
    with pytest.raises(ValueError, match="two or more"):
        find_groups(X, "people")


def test_rows_without_a_trip_are_refused():
    X = sktmd.windows_from_array(np.full((4, 1, 10), 1000.0), ["pressure"], 1)
    with pytest.raises(ValueError, match=r"4 of 4 rows name no trip.*trips="):
        find_groups(X)
    with pytest.raises(ValueError, match="1 of 4 rows name no trip"):
        find_groups(X.assign(trip=[1, 2, None, None], person=["a", "b", "b", None]))


@pytest.mark.parametrize("seed", range(5))
def test_folds_keep_groups_whole_and_a_rare_mode_in_training(seed):
    rng = np.random.default_rng(seed)
    modes = rng.permutation(["walk"] * 10 + ["bus"] * 5 + ["tram"] * 2)
    groups = np.repeat(np.arange(len(modes)), rng.integers(10, 60, len(modes)))
    folds = pd.Series(assign_folds(modes[groups], groups, 5))
    assert (folds.groupby(groups).nunique() == 1).all()
    assert folds.groupby(modes[groups]).nunique().to_dict() == {"walk": 5, "bus": 5, "tram": 2}


def test_few_groups_each_get_a_fold():
    groups = np.repeat([0, 1, 2], 10)
    assert len(set(assign_folds(np.arange(30) % 2, groups, 5))) == 3
