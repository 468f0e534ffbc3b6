import numpy as np
import pandas as pd
import pytest
from made_up import UP, clock, posed, rows
from scipy.spatial.transform import Rotation

import sktmd


def with_gravity(recording, **parameters):
    return rows(recording, **parameters)["recording"][0]


def plain_adaptive(values):
    """The paper's steps, frame by frame, on a 10 Hz signal."""
    gravity, threshold, growth = values[:6].mean(0), 1.0, 0.3
    means, out = [gravity], [gravity]
    for start in range(0, len(values) - 6, 6):
        mean, variance = values[start : start + 12].mean(0), values[start : start + 12].var(0).sum()
        means.append(mean)
        if np.linalg.norm(mean - gravity) > 4:
            threshold = 1.0
        if variance >= 1.5:
            gravity = np.mean(means[-5:], axis=0)
        elif variance < threshold:
            gravity, threshold = mean, (threshold + variance) / 2
            growth = max(0.3 * threshold, 0.01)
        else:
            threshold += growth
        out.append(gravity)
    return np.repeat(out, 6, axis=0)


def test_both_methods_equal_a_plain_computation():
    rng = np.random.default_rng(0)
    t = clock(120, 10)
    values = UP + rng.normal(size=(1200, 3)) * np.repeat(rng.uniform(0, 1, 40), 30)[:, None]
    values[600:] = values[600:, ::-1]
    recording = sktmd.Recording(accelerometer=(t, values))
    np.testing.assert_allclose(
        with_gravity(recording)["gravity"], plain_adaptive(values), atol=1e-4
    )
    sliding = pd.DataFrame(values).rolling(50, min_periods=1).mean()
    np.testing.assert_allclose(
        with_gravity(recording, method="mean")["gravity"], sliding, atol=1e-4
    )


@pytest.mark.parametrize("seed", range(3))
def test_splits_acceleration_at_any_pose(seed):
    t = clock(30)
    bounce, sway = 3 * np.sin(2 * np.pi * 5 / 3 * t), np.sin(2 * np.pi * 2.5 * t)
    recording = with_gravity(posed(t, seed, accelerometer=UP + np.c_[sway, 0 * t, bounce]))
    np.testing.assert_allclose(
        recording["vertical"]["vertical"].loc[5:29], bounce[500:2901], atol=0.05
    )
    np.testing.assert_allclose(
        recording["horizontal"]["horizontal"].loc[5:29], abs(sway[500:2901]), atol=0.05
    )


@pytest.mark.parametrize("tilt_deg", [15, 80])
def test_recovers_when_the_phone_leaves_a_table_for_a_vehicle(tilt_deg):
    t = clock(180)
    tilted = Rotation.from_euler("x", tilt_deg, degrees=True).apply(UP)
    noise = np.random.default_rng(0).normal(size=(len(t), 3))
    values = np.where(t[:, None] < 120, UP + 0.005 * noise, tilted + 0.5 * noise)
    gravity = with_gravity(sktmd.Recording(accelerometer=(t, values)))["gravity"]
    assert np.linalg.norm(gravity.loc[128:] - tilted, axis=1).max() < 0.3


def test_other_columns_pass_through(trips):
    X, _ = trips
    out = sktmd.GravityRemover().set_output(transform="pandas").fit_transform(X)
    pd.testing.assert_frame_equal(out.drop(columns="recording"), X.drop(columns="recording"))
