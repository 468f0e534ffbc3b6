import numpy as np
import pandas as pd
import pytest
from made_up import UP, clock, noisy, posed, rows
from scipy.spatial.transform import Rotation

import sktmd
from sktmd import CellTowerFeaturizer, WindowFeaturizer
from sktmd.features.ride import RIDE_SIGNALS


def mean(x, seconds):
    """A sliding mean at 10 Hz that looks up to 1 s ahead."""
    ahead, x = round(10 * min(seconds / 2, 1)), pd.DataFrame(x)
    padded = x.reindex(range(len(x) + ahead))
    return padded.rolling(round(10 * seconds), min_periods=1).mean().to_numpy()[ahead:]


def size(vectors):
    return np.linalg.norm(vectors, axis=1, keepdims=True)


def steps(x):
    return np.diff(x, axis=0, prepend=x[:1])


@pytest.fixture(scope="module")
def plain():
    """A recording at 10 Hz, and each of its ride signals by pandas."""
    recording = noisy(60, 10)
    a, w, field, pressure = (recording[sensor].to_numpy() for sensor in RIDE_SIGNALS)
    gravity = pd.DataFrame(a).rolling(50, min_periods=1).mean().to_numpy()
    up = gravity / size(gravity)

    def across(vectors):
        return size(np.cross(vectors, up))

    yaw = (w * up).sum(axis=1, keepdims=True)
    roll, wobble = w - yaw * up, np.sqrt(mean(across(a - mean(a, 1)) ** 2, 1))
    field, level = mean(size(field), 1), mean(pressure, 3)
    return recording, {
        "shake": np.log(1e-3 + np.sqrt(mean((size(a) - mean(size(a), 1)) ** 2, 1))),
        "wobble": np.log(1e-3 + wobble),
        "push": np.log(1e-3 + across(mean(a, 2) - mean(a, 30))),
        "sway": np.log(1e-3 + across(mean(a, 1) - mean(a, 4))),
        "heave": np.log(1e-3 + abs(size(mean(a, 2)) - mean(size(mean(a, 2)), 10))),
        "drive": np.log(1e-3 + across(mean(a, 2) - mean(a, 10)) / (wobble + 0.02)),
        "turn": np.log(1e-4 + abs(mean(yaw, 3))),
        "tilt": np.log(1e-4 + size(mean(roll, 3))),
        "rock": np.log(1e-4 + mean(size(roll), 1)),
        "weave": np.log(1e-4 + abs(mean(yaw, 0.5) - mean(yaw, 3))),
        "jerk": np.log(1e-4 + across(mean(mean(10 * steps(a) + np.cross(roll, a), 2), 2))),
        "field": field,
        "flux": np.log(1e-2 + abs(field - mean(field, 4))),
        "level": level,
        "climb": np.log(1e-4 + 10 * abs(mean(steps(level), 1))),
    }


@pytest.mark.parametrize(
    ("sensor", "signal"), [(s, name) for s, names in RIDE_SIGNALS.items() for name in names]
)
def test_equals_a_plain_computation(plain, sensor, signal):
    recording, signals = plain
    featurizer = WindowFeaturizer(sensor, 5, [f"{signal}_mean", f"{signal}_std"], rate_hz=2)
    windows = signals[signal][::5].reshape(12, 10)
    expected = np.column_stack([windows.mean(axis=1), windows.std(axis=1)])
    np.testing.assert_allclose(featurizer.transform(rows(recording, method="mean")), expected, 2e-3)


def test_jerk_tells_braking_from_tilting_the_phone():
    t = clock(60)
    angle = 0.1 * np.sin(2 * np.pi * t / 12)
    acceleration = Rotation.from_rotvec(np.outer(-angle, [1, 0, 0])).apply(UP)
    tilting = np.outer(np.gradient(angle, t), [1, 0, 0])
    featurizer = WindowFeaturizer("gyroscope", 48, "jerk_median", rate_hz=2)
    tilted, braked = (
        featurizer.transform(rows(posed(t, 0, accelerometer=acceleration, gyroscope=w))).iloc[-1, 0]
        for w in (tilting, 0 * tilting)
    )
    assert braked - tilted > np.log(10)


@pytest.mark.parametrize("features", ["invariant", "ride"])
@pytest.mark.parametrize("sensor", RIDE_SIGNALS)
def test_depends_on_neither_pose_nor_weather(sensor, features):
    recording, pose = noisy(), Rotation.random(random_state=0)
    moved = {
        s: (clock(60), recording[s].to_numpy() @ pose.as_matrix()) for s in [*RIDE_SIGNALS][:3]
    }
    other = sktmd.Recording(**moved, barometer=recording["barometer"] - 40)
    featurizer = WindowFeaturizer(sensor, 20, features, rate_hz=50)
    before, after = (featurizer.transform(rows(r, method="mean")) for r in (recording, other))
    np.testing.assert_allclose(after, before, rtol=5e-3, atol=1e-4)


def test_cell_features_depend_on_neither_level_nor_ids():
    recording, featurizer = noisy(), CellTowerFeaturizer([30], features="invariant")
    cell = recording["cell"]
    features = featurizer.transform(rows(recording))
    elsewhere = featurizer.transform(rows(sktmd.Recording(cell=cell * [-7, 1] + [5, 20])))
    np.testing.assert_allclose(elsewhere, features, rtol=1e-4, atol=1e-5)
    expected = cell["level"].diff().abs().to_numpy()[-30:].mean()
    assert features["cell_step_mean_30s"].iloc[-1] == pytest.approx(expected)
