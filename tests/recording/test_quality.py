import numpy as np
import pytest

import sktmd


def noise(time, level):
    return time, np.random.default_rng(0).normal(level, 0.1, (len(time), len(level)))


def test_a_good_recording_has_no_problems():
    table = sktmd.Recording(accelerometer=noise(np.arange(3000) / 50, [0, 0, 9.8])).describe()
    row = table.loc["accelerometer"]
    assert (row["samples"], row["gaps"], row["problems"]) == (3000, 0, "")
    assert (row["rate_hz"], row["coverage"]) == pytest.approx((50, 1))


def test_a_sleeping_sensor_shows():
    time = np.arange(5000) / 50
    awake = time[(time < 20) | (time >= 80)]
    table = sktmd.Recording(
        gyroscope=noise(awake, [0, 0, 0]),
        magnetometer=noise(time[:2500], [20, 0, 40]),
        barometer=noise(time, [1000]),
    ).describe()
    assert table["coverage"].tolist() == pytest.approx([0.4, 0.5, 1])
    assert table["rate_hz"].tolist() == pytest.approx([50] * 3)
    assert table["longest_gap_s"].tolist() == pytest.approx([60.02, 0, 0])
    assert table["problems"].tolist() == ["covers 40%; silent for 60 s", "covers 50%", ""]


def test_stuck_implausible_and_dropped_samples_are_counted():
    time, values = noise(np.arange(201.0), [1000])
    values[50:151], values[0], values[-1] = 1001, 3, np.nan
    recording = sktmd.Recording(barometer=(time, values), dropped={"barometer": 4})
    row = recording.describe().loc["barometer"]
    assert (row["stuck_s"], row["implausible"], row["dropped"]) == (100, 1, 5)
    assert row["repeated"] == pytest.approx(100 / 199)
    assert row["problems"] == "stuck for 100 s; 1 outside 500 to 1100 hPa; 5 dropped"


def test_a_cell_id_is_not_a_measurement():
    recording = sktmd.Recording(cell=([0, 1, 2], [10**8] * 3, [-90, np.nan, -24]))
    assert recording.describe()["implausible"].tolist() == [1]


def test_one_sample_or_none_give_the_usual_columns():
    one, none = sktmd.Recording(barometer=([0], [1000])).describe(), sktmd.Recording().describe()
    assert np.isnan(one["rate_hz"]).all()
    assert none.empty
    assert none.dtypes.equals(one.dtypes)
