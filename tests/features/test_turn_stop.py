import numpy as np
import pytest
from made_up import UP, clock, posed, rows
from scipy import stats
from scipy.spatial.transform import Rotation

import sktmd
from sktmd import TurnStopFeaturizer

T = clock(120)


def during(start, end):
    return (start <= T) & (end > T)


def last_row(recording, seconds=120, **gravity):
    return TurnStopFeaturizer(seconds).transform(rows(recording, **gravity)).iloc[-1]


def driving(seed, *corners):
    """A ride through corners, each given as start, end and degrees."""
    yaw = sum(np.radians(deg) / (end - start) * during(start, end) for start, end, deg in corners)
    noise = np.random.default_rng(seed).normal(size=(2, len(T), 3))
    acceleration = UP + np.outer(4 * yaw, [0, 1, 0]) + 0.3 * noise[0]
    gyroscope = np.outer(yaw, [0, 0, 1]) + 0.02 * noise[1]
    return posed(T, seed, accelerometer=acceleration, gyroscope=gyroscope)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("corner", [(50, 55, 90), (40, 60, -90), (50, 60, 180)])
def test_a_corner_at_any_pose_is_one_turn(seed, corner):
    recording = driving(seed, corner)
    features = last_row(recording)
    assert features["gyroscope_turn_rate":].tolist() == pytest.approx([0.5, 1, 0])
    turns = TurnStopFeaturizer().events(recording).query("kind == 'turn'")
    np.testing.assert_allclose(turns[["start", "end"]], [corner[:2]], atol=1.5)


def test_two_corners_are_small_turns_and_a_bend_is_none():
    features = last_row(driving(0, (20, 25, 90), (30, 35, -70), (80, 90, 35)))
    assert features["gyroscope_turn_rate":].tolist() == pytest.approx([1, 0, 2])


@pytest.mark.parametrize("axis", [[1, 0, 0], [0, 0, 1], [0.6, 0, 0.8]])
def test_a_flipped_phone_is_no_turn(axis):
    rate = np.pi * during(50, 51)
    pose = Rotation.from_rotvec(np.outer(rate.cumsum() / 100, axis))
    recording = posed(T, 0, accelerometer=pose.inv().apply(UP), gyroscope=np.outer(rate, axis))
    assert last_row(recording)["gyroscope_turn_rate"] == 0


def test_three_halts_are_three_stops():
    halted = during(10, 25) | during(50, 65) | during(90, 105)
    noise = np.random.default_rng(0).normal(size=(len(T), 3))
    recording = posed(T, 0, accelerometer=UP + noise * np.where(halted, 0.02, 0.8)[:, None])
    features = last_row(recording)
    assert features["accelerometer_stop_rate"] == pytest.approx(3 / 2)
    assert features["accelerometer_stop_duration"] == pytest.approx(3 * (15 - 2 - 1.28), abs=2)
    assert TurnStopFeaturizer().events(recording)["kind"].tolist().count("stop") == 3
    # The window from 95 s holds the end of the last halt.
    stopped_s = last_row(recording, 25)["accelerometer_stop_duration"]
    assert stopped_s == pytest.approx(10, abs=0.5)


def test_peak_features_equal_a_plain_computation():
    t = clock(120, 10)
    pushes = [np.linspace(0.3, top, n) ** 2 + 0.2 for top, n in [(1, 30), (1.4, 50), (1.2, 40)]]
    values = np.tile(UP, (len(t), 1))
    # Each push has its opposite, so that the mean over the whole ride is gravity.
    for start, push in zip([100, 400, 700], pushes, strict=True):
        shake = 0.3 * np.resize([1, -1], len(push))
        values[start : start + len(push)] += np.c_[push, 0 * push, shake * (push > np.median(push))]
        start += 150
        values[start : start + len(push)] -= np.c_[push, 0 * push, shake * (push < np.median(push))]
    recording = sktmd.Recording(accelerometer=(t, values))
    features = last_row(recording, method="mean", window_s=240, lookahead_s=120)
    each = [[p.sum() / 10, p.max(), len(p) / 10, stats.kurtosis(p), stats.skew(p)] for p in pushes]
    expected = [*np.mean(each, axis=0), *np.var(each, axis=0), 1.5]
    np.testing.assert_allclose(features[:22], expected * 2, rtol=1e-3, atol=1e-5)
