import numpy as np
import pandas as pd
import pytest

import sktmd

# The first sensor's rate in Hz, and the start on the clock that the export states.
EXPORTS = {
    "androsensor-pressure/*.csv": (9.4, "2015-08-25 14:32:43"),
    "androsensor/Sensor*": (37, "2020-06-13 23:56:34"),
    "androsensor/semicolon*": (33, "2020-06-19 13:37:11"),
    "gnettrack/*_log.txt": (0.377, "2025-07-18 22:12:21"),
    "phyphox-android-xls/*.xls": (209, "2025-10-29 13:13:30+09:00"),
    "phyphox-ios-paused/Car*": (10, "2024-06-06 10:42:08+02:00"),
    "phyphox-linear-only/*.zip": (100, "2025-07-23 19:56:37-05:00"),
    "physics-toolbox-clock/*.csv": (200, "2023-02-28 11:41:59"),
    "physics-toolbox-multi/*.csv": (14.6, None),
    "sensor-logger-android/2023*": (50, "2023-03-17 15:50:47Z"),
    "sensor-logger-ios/2023*": (100, "2023-06-21 12:44:17Z"),
    "sensor-logger-json/*.json": (100, "2023-06-21 07:50:55Z"),
    "shl-cells/Cells*": (1 / 24, "2017-03-25 08:35:23Z"),
    "us-tmd/*.csv": (1.45, "2016-11-30 08:44:04Z"),
}


def export(shared, pattern):
    return sktmd.read(next((shared / "exports").glob(pattern)))


@pytest.mark.parametrize("pattern", EXPORTS)
def test_rate_and_start(pattern, shared):
    rate_hz, start = EXPORTS[pattern]
    recording = export(shared, pattern)
    assert recording.describe()["rate_hz"].iloc[0] == pytest.approx(rate_hz, rel=0.02)
    assert (recording.start_time and recording.start_time.floor("s")) == (
        start and pd.Timestamp(start)
    )


@pytest.mark.parametrize(
    "pattern",
    [
        "phyphox-android-xls/*.xls",
        "phyphox-ios-paused/Car*",
        "physics-toolbox-clock/*.csv",
        "sensor-logger-android/2023*",
    ],
)
def test_a_phone_that_lies_face_up_reads_plus_g(pattern, shared):
    assert export(shared, pattern)["accelerometer"]["z"].median() == pytest.approx(9.8, abs=0.6)


def test_both_ios_sources_of_acceleration_agree(shared):
    whole = export(shared, "sensor-logger-ios/2023*")["accelerometer"]
    file = next((shared / "exports").glob("sensor-logger-ios/*/AccelerometerUncalibrated.csv"))
    alone = sktmd.read(file, platform="ios")["accelerometer"]
    assert np.allclose(whole.mean(), alone.mean(), atol=0.2)


def test_the_paused_ride(shared):
    table = export(shared, "phyphox-ios-paused/Car*").describe().loc["accelerometer"]
    assert (table["gaps"], round(table["longest_gap_s"]), round(table["end_s"])) == (1, 58, 180)


def test_linear_only(shared):
    assert export(shared, "phyphox-linear-only/*.zip").sensors == ("linear_acceleration",)
