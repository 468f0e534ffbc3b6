import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from made_up import UP, clock, noisy

import sktmd
from sktmd import Recording, make_windows, windows_from_array

T = clock(10)
REST = np.tile(UP, (len(T), 1))


def test_samples_are_sorted_and_bad_ones_counted():
    recording = Recording(barometer=([2, 0, 1, 1, 3], [1002, 1000, 1001, 999, np.nan]))
    assert recording["barometer"]["pressure"].to_dict() == {0: 1000, 1: 1001, 2: 1002}
    assert recording.dropped == {"barometer": 2}


def test_is_immutable_and_leaves_the_users_arrays_alone():
    values = REST.copy()
    recording = Recording(accelerometer=(T, values))
    values[:] = 0
    table = recording["accelerometer"]
    table["z"] = 0.0
    assert (recording["accelerometer"]["z"] == 9.81).all()
    with pytest.raises(AttributeError, match="immutable"):
        recording.name = "other"


def test_drop_leaves_the_original():
    recording = noisy(10)
    assert recording.drop("cell", "gyroscope").sensors == (
        "accelerometer",
        "magnetometer",
        "barometer",
    )
    assert len(recording.sensors) == 5


def test_use_changes_neither_pickle_nor_equality():
    recording = noisy(10)
    before = joblib.hash(recording)
    sktmd.WindowFeaturizer("gyroscope").transform(make_windows(recording))
    assert joblib.hash(recording) == before
    assert pickle.loads(pickle.dumps(recording)) == recording != noisy(10, seed=1)


def test_recordings_of_other_names_differ_without_reading_their_samples(monkeypatch):
    a, b = noisy(10, name="a"), noisy(10, name="b")
    monkeypatch.delattr("sktmd.recording.samples.Samples.digest")
    assert a != b


@pytest.mark.parametrize(
    ("sensors", "message"),
    [
        ({"accelerometer": (T, REST.T)}, r"shape \(n, 3\)"),
        ({"accelerometer": (T[:-1], REST)}, r"\(999,\) and \(1000, 3\)"),
        ({"accelerometer": REST}, "pair"),
        ({"accel": (T, REST)}, "Unknown sensor 'accel'.*accelerometer"),
        ({"accelerometer": (T, REST / 9.81)}, "looks like g: multiply"),
        ({"accelerometer": (T, 12 * np.sin(17 * T)[:, None] * [1, 0, 1])}, "without gravity"),
        ({"accelerometer": (T * 1000, REST)}, "divide milliseconds"),
        ({"gyroscope": (T, REST * 9)}, "degrees"),
        ({"barometer": (T, T + 101_300)}, "looks like Pa"),
        ({"barometer": (pd.to_datetime(T, unit="s"), T + 1000)}, "seconds, not dates"),
    ],
)
def test_bad_input_names_cause_and_fix(sensors, message):
    with pytest.raises((ValueError, TypeError), match=message):
        Recording(**sensors)


def test_a_runner_passes_the_check_of_units():
    bounce = 28 * np.sin(2 * np.pi * 2.8 * T)[:, None] * [0.6, 0, 0.8]
    assert "accelerometer" in Recording(accelerometer=(T, REST + bounce))


def test_rows_skip_gaps_and_stray_samples():
    t = np.concatenate([[-45 * 3600], clock(14), 1501 + clock(9)])
    X = make_windows(Recording(barometer=(t, np.full(len(t), 1000))))
    expected = [[0, 5], [5, 10], [10, 14], [1501, 1505], [1505, 1510]]
    np.testing.assert_allclose(X[["start", "end"]], expected)


def test_a_row_exists_where_any_sensor_has_data():
    X = make_windows(Recording(accelerometer=(T, REST), barometer=(T + 8, T + 1000)))
    assert X["end"].tolist() == [5, 10, 15, 18]


def test_a_slow_sensor_has_no_gaps():
    t = np.arange(10) * 8.0
    assert len(make_windows(Recording(barometer=(t, t + 1000)))) == 16


def test_a_serving_cell_holds_for_12_s():
    t = np.concatenate([np.arange(10), 21 + np.arange(10), 43 + np.arange(10)])
    recording = Recording(cell=(t, t // 20, t - 120), barometer=(t, t + 900))
    copy = pickle.loads(pickle.dumps(recording))
    assert copy.describe()["gaps"].to_dict() == {"barometer": 2, "cell": 1}


def test_rows_group_by_recording():
    X = make_windows([noisy(10, name="b"), noisy(15, name="a"), noisy(20)])
    assert X.groupby("recording").size().tolist() == [4, 3, 2]
    assert X["trip"].unique().tolist() == ["b", "a", "recording-2"]


def test_too_short_or_too_long_is_refused():
    with pytest.raises(ValueError, match="shorter than one row"):
        make_windows(noisy(3))
    t = np.arange(20_000) * 200.0
    with pytest.raises(ValueError, match="limit is 31 days"):
        make_windows(Recording(barometer=(t, np.full(len(t), 1000))))


def test_windows_from_array_round_trip():
    array = np.random.default_rng(0).normal(size=(3, 4, 256)) + np.array([0, 0, 9.8, 1000])[:, None]
    array[1, 3] = np.nan
    X = windows_from_array(array, ["acc_x", "acc_y", "acc_z", "barometer"], rate_hz=100)
    back = sktmd.RawWindows(["accelerometer", "barometer"]).transform(X)
    np.testing.assert_allclose(back, array, rtol=1e-6, atol=1e-6)
    with pytest.raises(ValueError, match="swapaxes"):
        windows_from_array(array.swapaxes(1, 2), ["accelerometer", "barometer"], 100)
    with pytest.raises(ValueError, match="whole sensors"):
        windows_from_array(array[:, :2], ["acc_x", "acc_y"], 100)
