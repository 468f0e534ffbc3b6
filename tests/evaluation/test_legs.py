import numpy as np
import pandas as pd
import pytest
from made_up import clock

import sktmd
from sktmd import to_legs

MODES = ["bus", "car", "walk"]
BUS, CAR, EITHER, WALK = [0.9, 0.1, 0], [0.1, 0.9, 0], [0.5, 0.4, 0.1], [0, 0.2, 0.8]


def rows(t=None, **options):
    t = clock(30, 10) if t is None else t
    return sktmd.make_windows(sktmd.Recording(barometer=(t, 0 * t + 1000), name="a", **options))


def test_joins_rows_in_any_order_and_counts_repeats_once():
    order = [3, 0, 5, 1, 1, 4, 2]
    table = np.array([WALK, [0, 0, 1], BUS, BUS, BUS, CAR])
    legs = to_legs(rows().iloc[order], table[order], MODES)
    assert legs.round(6).to_numpy().tolist() == [
        ["a", 0, 10, "walk", 0.9],
        ["a", 10, 25, "bus", 0.9],
        ["a", 25, 30, "car", 0.9],
    ]


def test_a_gap_is_no_data_in_clock_time():
    X = rows(np.append(clock(10, 10), 67 + clock(8, 10)), start_time="2024-06-06 09:00+02:00")
    legs = to_legs(X, [BUS] * 4, MODES)
    assert legs["mode"].tolist() == ["bus", "no data", "bus"]
    assert legs["end"][1] == pd.Timestamp("2024-06-06 09:01:07+02:00")
    assert legs["confidence"].isna().tolist() == [False, True, False]


def test_falls_back_to_the_family():
    table = [EITHER, EITHER, [0.4, 0.5, 0.1], WALK, BUS, BUS]
    legs = to_legs(rows(), table, MODES)
    assert legs["mode"].tolist() == ["road", "walk", "bus"]
    np.testing.assert_allclose(legs["confidence"], [0.9, 0.8, 0.9])
    assert to_legs(rows(), table, MODES, families=None)["mode"][:2].tolist() == ["bus", "car"]
    assert to_legs(rows(), table, MODES, families={"motor": MODES[:2]})["mode"][0] == "motor"


def test_recordings_never_join():
    X = pd.concat([rows(), rows(30 + clock(30, 10))])
    legs = to_legs(X, ["walk"] * 12)
    assert legs[["start", "end"]].to_numpy().tolist() == [[0, 30], [30, 60]]
    assert legs["confidence"].isna().all()


def test_no_rows_give_the_usual_columns():
    assert list(to_legs(rows()[:0], np.empty((0, 3)), MODES)) == list(to_legs(rows(), ["bus"] * 6))


def test_probabilities_need_their_classes():
    with pytest.raises(ValueError, match="classes_"):
        to_legs(rows(), [BUS] * 6)
