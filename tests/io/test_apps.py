from functools import partial

import layouts
import numpy as np
import pandas as pd
import pytest
from layouts import LOCAL_START, SENSORS, START, START_MS, zipped
from numpy.testing import assert_allclose, assert_array_equal

import sktmd

DIALECTS = [(",", "."), ("\t", "."), (";", "."), ("\t", ","), (";", ",")]
ios = partial(layouts.sensor_logger, platform="ios")
LAYOUTS = {
    "csv": (layouts.plain_csv, None),
    "parquet": (layouts.plain_parquet, None),
    "excel": (layouts.plain_excel, None),
    "logger android": (layouts.sensor_logger, START),
    "logger android sum": (partial(layouts.sensor_logger, without=["TotalAcceleration"]), START),
    "logger ios": (ios, START),
    "logger ios standardised": (partial(ios, standardised=True), START),
    "logger ios uncalibrated": (partial(ios, without=["Gravity"]), START),
    "logger zip": (lambda m, folder: zipped(ios(m, folder)), START),
    "logger json": (layouts.sensor_logger_json, START),
    "phyphox zip": (lambda m, folder: zipped(layouts.phyphox(m, folder)), START),
    "phyphox ios": (partial(layouts.phyphox, platform="ios"), START),
    "phyphox excel": (layouts.phyphox_excel, START),
    **{
        f"phyphox {s!r} {d!r}": (partial(layouts.phyphox, separator=s, decimal=d), START)
        for s, d in DIALECTS
    },
    "toolbox": (layouts.physics_toolbox, LOCAL_START.floor("s")),
    "toolbox clock": (partial(layouts.physics_toolbox, clock=True), LOCAL_START),
    "androsensor": (layouts.androsensor, LOCAL_START),
    "shl": (layouts.shl, START),
    "us-tmd": (layouts.us_tmd, START),
}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_back_the_motion(layout, seed, tmp_path):
    write, start = LAYOUTS[layout]
    m = layouts.motion(seed, samples=120 + 30 * seed)
    path = write(m, tmp_path)
    recording = sktmd.read(path)
    assert (recording.name, recording.start_time) == (path.name, start)
    assert not any(recording.dropped.values())
    for sensor in SENSORS:
        assert_allclose(recording.samples(sensor).time, m.time, atol=1e-6)
        assert_allclose(recording.samples(sensor).values, getattr(m, sensor), atol=1e-9)


def test_phyphox_pause_is_a_gap_and_later_samples_keep_their_wall_time(tmp_path):
    m = layouts.motion()
    recording = sktmd.read(layouts.phyphox(m, tmp_path, pause=(2.0, 58.0)))
    assert_allclose(recording["gyroscope"].index, m.time + 58 * (m.time >= 2), atol=1e-6)
    assert recording.start_time.hour == 10


def test_phyphox_without_events_keeps_its_own_clock(tmp_path):
    folder = layouts.phyphox(layouts.motion(), tmp_path)
    (folder / "meta/time.csv").write_text('"event","experiment time","system time"\n')
    assert sktmd.read(folder).start_time is None


def test_acceleration_without_gravity_is_kept_apart(tmp_path):
    m = layouts.motion()
    folder = layouts.phyphox(m, tmp_path, "ios")
    (folder / "Accelerometer.csv").unlink()
    logger = ios(m, tmp_path, without=["Gravity", "AccelerometerUncalibrated"])
    for recording in sktmd.read(folder), sktmd.read(logger):
        assert recording.sensors == (*SENSORS[1:], "linear_acceleration")
        expected = m.accelerometer - m.accelerometer.mean(axis=0)
        assert_allclose(recording["linear_acceleration"], expected, atol=1e-6)


def test_sensor_logger_needs_to_know_the_platform(tmp_path):
    folder = ios(layouts.motion(), tmp_path)
    expected = sktmd.read(folder)["accelerometer"]
    (folder / "Metadata.csv").write_text("platform,appVersion\nios,1.30\n")
    with pytest.warns(UserWarning, match="standardised"):
        sktmd.read(folder)
    (folder / "Metadata.csv").unlink()
    with pytest.raises(ValueError, match="platform="):
        sktmd.read(folder)
    assert sktmd.read(folder, platform="ios")["accelerometer"].equals(expected)


def test_sensor_logger_joins_gravity_by_time_and_drops_stray_rows(tmp_path):
    m = layouts.motion()
    folder = ios(m, tmp_path)
    header, _, *rows = (folder / "Gravity.csv").read_text().splitlines(keepends=True)
    (folder / "Gravity.csv").write_text("".join([header, *rows]))
    with (folder / "Gyroscope.csv").open("a") as file:
        file.write(f"{START.value - 162447 * 10**9},-162447,0,0,0\n")
    recording = sktmd.read(folder)
    assert_allclose(recording["accelerometer"], m.accelerometer[1:])
    assert_allclose(recording["gyroscope"], m.gyroscope)
    assert recording.describe()["dropped"].tolist() == [1, 1, 0, 0]


def test_physics_toolbox_passes_midnight(tmp_path):
    m, start = layouts.motion(), pd.Timestamp("2024-06-06 23:59:58.5")
    recording = sktmd.read(layouts.physics_toolbox(m, tmp_path, clock=True, start=start))
    assert recording.start_time == start
    assert_allclose(recording["gyroscope"].index, m.time)


def test_held_values_are_thinned_but_leave_no_gap(tmp_path):
    m = layouts.motion(samples=1000)
    gyroscope = m.gyroscope[np.arange(1000) // 4]
    gyroscope[:8] = 0
    held = m._replace(gyroscope=gyroscope, barometer=np.full((1000, 1), 1000.0))
    recording = sktmd.read(layouts.physics_toolbox(held, tmp_path))
    assert_allclose(recording["gyroscope"].index, m.time[8::4])
    assert_allclose(np.diff(recording["barometer"].index), 2, atol=0.03)


@pytest.mark.parametrize("raw", [True, False])
def test_gnettrack(raw, tmp_path):
    rng = np.random.default_rng(0)
    ids, levels = rng.integers(0, 5, 50), rng.integers(-120, -60, 50)
    levels[[3, 7]] = -200, 2147483647
    recording = sktmd.read(layouts.gnettrack(ids, levels, tmp_path, raw))
    cell = recording["cell"]
    assert recording.start_time == LOCAL_START.floor("s")
    assert_array_equal(cell.index, np.arange(50))
    assert_array_equal(pd.factorize(cell["cell_id"])[0], pd.factorize(ids)[0])
    assert_array_equal(cell["level"], np.where(abs(levels) < 200, levels, np.nan))


def test_gnettrack_tells_cells_apart_by_generation_and_node(tmp_path):
    rows = ["HSPA+,1,4,-80", "UMTS,1,4,-80", "LTE,1,4,-80", "LTE,2,4,-24"]
    lines = [f"2020.01.02_10.00.0{i},{row}" for i, row in enumerate(rows)]
    (tmp_path / "a.csv").write_text("\n".join(["Timestamp,NetworkMode,Node,CellID,RSRP", *lines]))
    with pytest.warns(UserWarning, match="1 signal levels"):
        ids = sktmd.read(tmp_path / "a.csv")["cell"]["cell_id"]
    assert pd.factorize(ids)[0].tolist() == [0, 0, 1, 2]


def test_shl_motion_takes_the_serving_cells_beside_it(tmp_path):
    neighbour = "GSM 0 2147483647 2147483647 200 1 9 -90 2"
    (tmp_path / "Hips_Cells.txt").write_text(
        f"{START_MS + 1000} 5 6 2 {neighbour} LTE 1 77 200 1 3 8 30 -110 2\n"
        f"{START_MS + 2000} 5 6 1 WCDMA 1 78 4 200 1 3 9 -95 2\n"
        f"{START_MS + 3000} 5 6 0\n"
        f"{START_MS + 4000} 5 6 2 LTE 1 77 2"
    )
    recording = sktmd.read(layouts.shl(layouts.motion(), tmp_path))
    assert_array_equal(recording["cell"].index, [1, 2, 3])
    assert_array_equal(recording["cell"]["level"], [-110, -95, np.nan])
    assert recording.dropped["cell"] == 1


def test_us_tmd_counts_bad_rows(tmp_path):
    path = layouts.us_tmd(layouts.motion(), tmp_path)
    with path.open("a") as file:
        file.write(
            "-5,sound,3\n\n9/>1,android.sensor.gyroscope,1,2,3\n7,android.sensor.gyroscope,1"
        )
    gyroscope = sktmd.read(path).describe().loc["gyroscope"]
    assert (gyroscope["samples"], gyroscope["dropped"]) == (300, 2)
