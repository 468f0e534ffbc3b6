import numpy as np
import pandas as pd
import pytest
from made_up import clock, noisy

import sktmd


@pytest.fixture(scope="module")
def collin(trips):
    return sktmd.make_collin().fit(*trips)


def no_data(legs):
    return legs.loc[legs["mode"] == "no data", ["start", "end"]].to_numpy().round().tolist()


def test_the_legs_are_those_of_the_models_own_predictions(trips, causal_model):
    X, _ = trips
    recording = X["recording"][0]
    rows = sktmd.make_windows(recording)
    offline = sktmd.SmoothedClassifier(sktmd.make_fang(estimator="tree", random_state=0))
    for model in (causal_model, offline.fit(*trips)):
        expected = sktmd.to_legs(rows, model.predict_proba(rows), model.classes_)
        pd.testing.assert_frame_equal(sktmd.detect(recording, model), expected, atol=1)


def test_a_path_works_for_the_recording_and_for_the_model(collin, tmp_path):
    recording = noisy(name="ride.csv")
    table = recording["accelerometer"].add_prefix("acc_").rename_axis("time (s)")
    table.to_csv(tmp_path / "ride.csv")
    sktmd.save_model(collin, tmp_path / "model.sktmd")
    legs = sktmd.detect(tmp_path / "ride.csv", tmp_path / "model.sktmd")
    pd.testing.assert_frame_equal(legs, sktmd.detect(recording, collin), atol=1e-3)


def test_the_shipped_model_shows_a_pause_as_no_data():
    legs = sktmd.detect(noisy(time=np.append(clock(40), 100 + clock(40))))
    assert no_data(legs) == [[40, 100]]
    assert legs["confidence"].isna().tolist() == (legs["mode"] == "no data").tolist()


def test_time_with_only_untrained_sensors_is_no_data(collin):
    whole = noisy(200)
    shaking = whole["accelerometer"]
    recording = sktmd.Recording(
        accelerometer=pd.concat([shaking.loc[30:70], shaking.loc[110:150]]),
        barometer=whole["barometer"],
    )
    assert no_data(sktmd.detect(recording, collin)) == [[0, 30], [70, 110], [150, 200]]


def test_time_in_which_no_feature_exists_is_no_data(trips):
    features = sktmd.WindowFeaturizer("gyroscope", features=["vertical_std", "horizontal_std"])
    model = sktmd.make_collin().set_params(features=features)
    model.steps.insert(0, ("gravity", sktmd.GravityRemover()))
    model = sktmd.SmoothedClassifier(model).fit(*trips)
    whole = noisy(100)
    half = sktmd.Recording(
        accelerometer=whole["accelerometer"].loc[:50], gyroscope=whole["gyroscope"]
    )
    assert no_data(sktmd.detect(half, model)) == [[50, 100]]
    with pytest.raises(ValueError, match="none of its features"):
        sktmd.detect(whole.drop("accelerometer"), model)


def test_a_model_without_the_recordings_sensors_says_so(collin):
    with pytest.raises(ValueError, match=r"none of the sensors.*accelerometer"):
        sktmd.detect(noisy().drop("accelerometer"), collin)


def test_an_abstaining_model_says_unknown_where_it_would_predict_that(trips):
    model = sktmd.AbstainingClassifier(sktmd.make_collin()).fit(*trips)
    recording = trips[0]["recording"][0]
    rows = sktmd.make_windows(recording.drop(*recording.sensors[1:]))
    expected_s = (rows["end"] - rows["start"])[model.predict(rows) == "unknown"].sum()
    unknown = sktmd.detect(recording, model).query("mode == 'unknown'")
    assert 0 < expected_s == pytest.approx((unknown["end"] - unknown["start"]).sum())


def test_a_paused_phyphox_export(shared):
    [export] = (shared / "exports" / "phyphox-ios-paused").glob("Car*")
    legs = sktmd.detect(export)
    pauses = legs[legs["mode"] == "no data"]
    assert (pauses["end"] - pauses["start"]).dt.total_seconds().tolist() == [
        pytest.approx(57, abs=3)
    ]


def test_legs_without_a_motion_sensor_come_with_a_warning():
    recording = sktmd.Recording(barometer=noisy(60)["barometer"])
    with pytest.warns(UserWarning, match="From the barometer alone"):
        assert len(sktmd.detect(recording))


@pytest.mark.parametrize("mode", ["still", "walk", "run", "bike"])
def test_the_shipped_model_and_the_simulator_agree(mode):
    """The model has seen only real recordings, so each is a check on the other."""
    legs = sktmd.detect(sktmd.simulate_recording([(mode, 180)], random_state=0))
    assert legs["mode"].tolist() == [mode]
