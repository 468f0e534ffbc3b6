"""Made-up recordings whose right answers are known."""

import numpy as np
from scipy.spatial.transform import Rotation

import sktmd

UP = np.array([0.0, 0.0, 9.81])


def clock(seconds, rate_hz=100):
    return np.arange(round(seconds * rate_hz)) / rate_hz


def noisy(seconds=60, rate_hz=100, seed=0, time=None, **extra):
    """All five sensors, as noise around plausible levels."""
    rng = np.random.default_rng(seed)
    t = clock(seconds, rate_hz) if time is None else time
    slow = t[:: round(rate_hz)]
    return sktmd.Recording(
        accelerometer=(t, UP + rng.gamma(2, 0.2, (len(t), 3)) - 0.4),
        gyroscope=(t, rng.normal(0, 0.3, (len(t), 3))),
        magnetometer=(t, rng.normal([20, 5, -40], 2, (len(t), 3))),
        barometer=(t, 1013 + rng.gamma(2, 0.01, len(t))),
        cell=(slow, rng.integers(0, 4, len(slow)).cumsum() // 9, rng.normal(-90, 5, len(slow))),
        **extra,
    )


def posed(t, seed, **vectors):
    """A recording of vectors given with z up, from a phone in a random pose."""
    pose = Rotation.random(random_state=seed)
    return sktmd.Recording(**{name: (t, pose.apply(v)) for name, v in vectors.items()})


def rows(recording, step_s=5.0, **gravity):
    """The recording's rows, with gravity."""
    return sktmd.GravityRemover(**gravity).transform(sktmd.make_windows(recording, step_s))
