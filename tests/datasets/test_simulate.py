import numpy as np
import pandas as pd
import pytest
from scipy.integrate import cumulative_trapezoid
from scipy.signal import detrend, welch

from sktmd import simulate_trips
from sktmd.datasets.profiles import PROFILES
from sktmd.datasets.route import plan_route
from sktmd.datasets.simulate import simulate_recording
from sktmd.recording.modes import MODES
from sktmd.recording.sensors import MODEL_SENSORS

SMALL = {"leg_s": 30, "rate_hz": 10, "random_state": 0}


def ride(mode, seconds=600, rate_hz=25):
    """A recording that starts with 10 s at rest, which shows where up is."""
    legs = [("still", 10), (mode, seconds)]
    return simulate_recording(legs, rate_hz=rate_hz, random_state=1)


def norm(recording, sensor):
    return np.linalg.norm(recording[sensor], axis=1)


def up(recording):
    gravity = recording["accelerometer"].loc[:9].mean().to_numpy()
    return gravity / np.linalg.norm(gravity)


def test_every_mode_is_travelled_by_several_people():
    X, y = simulate_trips(40, **SMALL)
    assert list(X) == ["recording", "trip", "start", "end", "person"]
    assert y.name == "mode" and y.index.equals(X.index)
    assert set(y) == set(MODES)
    assert X["person"].groupby(y).nunique().min() >= 5
    assert (y.groupby(X["trip"]).nunique() == 3).all()
    assert (X.groupby("trip")["person"].nunique() == 1).all()


def test_one_seed_gives_one_study():
    (X, y), (X_again, y_again) = simulate_trips(3, **SMALL), simulate_trips(3, **SMALL)
    pd.testing.assert_frame_equal(X, X_again)
    pd.testing.assert_series_equal(y, y_again)
    other, _ = simulate_trips(3, **SMALL | {"random_state": 1})
    assert not set(X["recording"]) & set(other["recording"])


def test_labels_match_the_signal():
    X, y = simulate_trips(4, modes=["still", "run"], step_s=2.5, **SMALL)
    shaking = [
        np.linalg.norm(row.recording["accelerometer"].loc[row.start : row.end], axis=1).std()
        for row in X.itertuples()
    ]
    assert list(np.array(shaking) > 0.15) == list(y == "run")


def test_phones_differ_in_rate_and_pose():
    X, _ = simulate_trips(8, modes=["still"], leg_s=10, random_state=0)
    recordings = X["recording"].unique()
    assert {round(1 / r.samples("accelerometer").median_step_s, -1) for r in recordings} == {
        50,
        100,
    }
    assert np.std([up(recording) for recording in recordings], axis=0).min() > 0.3


@pytest.mark.parametrize(
    ("chance", "sensors", "runs"), [(0, MODEL_SENSORS, 1), (1, ("accelerometer",), 2)]
)
def test_missing_sensors_and_gaps(chance, sensors, runs):
    X, _ = simulate_trips(3, missing_probability=chance, gap_probability=chance, **SMALL)
    for recording in X["recording"].unique():
        assert recording.sensors == sensors
        assert len(recording.samples("accelerometer").spans) == runs


@pytest.mark.parametrize("rate_hz", [2, 25, 400])
def test_a_recording_covers_its_legs_at_any_rate(rate_hz):
    recording = simulate_recording([("walk", 12), ("bus", 8)], rate_hz=rate_hz, random_state=0)
    assert len(recording["gyroscope"]) == 20 * rate_hz
    for sensor in MODEL_SENSORS:
        np.testing.assert_allclose(recording.samples(sensor).spans, [[0, 20]], atol=1e-9)


@pytest.mark.parametrize("rate_hz", [25, 200])
@pytest.mark.parametrize(("mode", "low_hz", "high_hz"), [("walk", 1.6, 2.1), ("run", 2.4, 3.1)])
def test_gait_has_a_human_cadence(mode, low_hz, high_hz, rate_hz):
    recording = ride(mode, 60, rate_hz)
    hz, power = welch(norm(recording, "accelerometer"), rate_hz, nperseg=10 * rate_hz)
    assert low_hz < hz[power.argmax()] < high_hz


def test_the_compass_turns_as_the_gyroscope_says():
    recording = ride("car")
    vertical, field = up(recording), recording["magnetometer"].to_numpy()
    east = np.cross(field[0], vertical)
    compass = np.unwrap(np.arctan2(field @ east, field @ np.cross(vertical, east)))
    gyroscope = recording["gyroscope"]
    turned = cumulative_trapezoid(gyroscope @ vertical, gyroscope.index, initial=0)
    assert np.ptp(turned) > np.pi / 2
    assert np.degrees(np.std(detrend(compass - turned))) < 10  # a bias makes a gyroscope drift


def test_corners_push_sideways_at_a_plausible_speed():
    recording = ride("car")
    means = {s: recording[s].groupby(lambda t: t // 1).mean() for s in MODEL_SENSORS[:2]}
    yaw_rate = np.abs(means["gyroscope"] @ up(recording))
    sideways = np.linalg.norm(np.cross(means["accelerometer"], up(recording)), axis=1)
    speed = (sideways / yaw_rate)[yaw_rate > 0.3]  # a = v * omega
    assert len(speed) > 10
    assert np.median(speed) == pytest.approx(np.sqrt(2.2 * 15), rel=0.1)


@pytest.mark.parametrize("mode", MODES[1:])
def test_routes_keep_to_the_limits_of_their_mode(mode):
    profile = PROFILES[mode]
    route = plan_route(np.random.default_rng(0), [(profile, 1800)])
    assert route["speed"].quantile(0.9) == pytest.approx(profile.speed_m_s, rel=0.2)
    assert route["speed"].iloc[[0, -1]].max() < 1
    assert route["forward"].abs().max() < 2 * profile.traction_m_s2
    assert route["lateral"].abs().max() < 2 * profile.lateral_m_s2


def test_rail_shows_in_field_pressure_and_cell():
    metro, still = ride("metro"), ride("still")
    assert norm(metro, "magnetometer").std() > 10 * norm(still, "magnetometer").std()
    steps = [r["barometer"]["pressure"].diff(25).abs().max() for r in (metro, still)]
    assert steps[0] > 0.2 > 0.06 > steps[1]
    assert metro["cell"]["cell_id"].nunique() > 4
    assert still["cell"]["cell_id"].nunique() <= 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_trips": 0}, "n_trips must be"),
        ({"modes": ["ferry"]}, "ferry.*Choose from"),
        ({"sensors": ["gps"]}, "Unknown sensor"),
        ({"gap_probability": 2}, "between 0 and 1"),
        ({"rate_hz": 0}, "rate_hz must be"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        simulate_trips(**options)


def test_a_leg_cannot_be_too_short():
    with pytest.raises(ValueError, match="at least 5 s"):
        simulate_recording([("walk", 0)])
