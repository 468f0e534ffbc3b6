"""What a phone's sensors read along a simulated route.

Vectors have shape (3, n). The traveller's axes are forward, left and up.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import fft
from scipy.spatial.transform import Rotation

from sktmd.datasets.profiles import Profile
from sktmd.datasets.route import drift
from sktmd.recording.sensors import STANDARD_GRAVITY

BAROMETER_HZ = 5.0
CELL_HZ = 1.0
HPA_PER_M = 0.12
AIR_KG_M3 = 1.2
_JOLTS = (1, 0.4), (1.5, 0.15), (2, 0.075)  # multiples of the step rate, and shares of the swing


def motion_sensors(
    rng: np.random.Generator,
    route: pd.DataFrame,
    legs: Sequence[tuple[Profile, float]],
    rate_hz: float,
) -> dict[str, tuple[np.ndarray, ...]]:
    """Accelerometer, gyroscope and magnetometer of a phone that is carried in a random pose."""
    ends_s = np.cumsum([duration_s for _, duration_s in legs])
    time = _clock(rng, ends_s[-1], rate_hz)

    def follow(values: pd.Series | np.ndarray) -> np.ndarray:
        return np.interp(time, route.index, values)

    paces = np.split(follow(route["pace"]), np.searchsorted(time, ends_s[:-1]))
    parts = [
        _shake(rng, profile, pace, rate_hz)
        for (profile, _), pace in zip(legs, paces, strict=True)
        if len(pace)
    ]
    force, angles = (np.hstack(part) for part in zip(*parts, strict=True))
    force[0] += follow(route["forward"])
    force[1] += follow(route["lateral"])
    force[2] += STANDARD_GRAVITY
    angles[0] += follow(route["lean"])
    yaw = angles[2] + follow(route["heading"])
    field = np.array([follow(axis) for axis in _field(rng, route)], np.float32)
    _turn(field, yaw, 2)

    # Each rate of turn joins at its own link of the chain heading, pitch, roll.
    spin = np.zeros_like(force)
    spin[2] = np.gradient(yaw) * rate_hz
    for axis in (1, 0):
        for vectors in (force, field, spin):
            _turn(vectors, angles[axis], axis)
        spin[axis] += np.gradient(angles[axis]) * rate_hz

    pose = Rotation.from_quat(rng.standard_normal(4)).as_matrix().astype(np.float32)

    def read(vectors: np.ndarray, bias: float, hiss: float) -> tuple[np.ndarray, np.ndarray]:
        values = pose @ vectors + hiss * rng.standard_normal(vectors.shape, np.float32)
        return time, (values + rng.normal(0, bias, (3, 1))).T

    return {
        "accelerometer": read(force, 0.03, 0.012),
        "gyroscope": read(spin, 0.0005, 0.002),
        "magnetometer": read(field, 1.0, 0.2),
    }


def barometer(
    rng: np.random.Generator, route: pd.DataFrame, duration_s: float
) -> tuple[np.ndarray, ...]:
    """Pressure in hPa: the place, the weather, the height, and the suction in tunnels."""
    seconds = route.index.to_numpy()
    # Fast trains are sealed, so the cabin feels no more than it would at 35 m/s.
    dynamic_hpa = AIR_KG_M3 / 2 * route["speed"].clip(upper=35) ** 2 / 100
    suction = dynamic_hpa * route["tunnel"] * (0.15 + 0.03 * drift(rng, seconds, 6))
    weather = rng.uniform(960, 1025) + 0.1 * drift(rng, seconds, 900)
    time = _clock(rng, duration_s, BAROMETER_HZ)
    pressure = np.interp(time, seconds, weather - HPA_PER_M * route["altitude"] - suction)
    return time, pressure + rng.normal(0, 0.007, len(time))


def cell(
    rng: np.random.Generator, route: pd.DataFrame, duration_s: float
) -> tuple[np.ndarray, ...]:
    """The serving cell and its level in dBm: the stronger of the towers behind and ahead."""
    time = _clock(rng, duration_s, CELL_HZ)
    towers, distance, tunnel, speed = (
        np.interp(time, route.index, route[name])
        for name in ("towers", "distance", "tunnel", "speed")
    )
    # Even and odd towers each keep their own shadows, so no level jumps as a tower is passed.
    nearest = np.array([2 * np.round((towers - parity) / 2) + parity for parity in (0, 1)])
    shadows = np.array([drift(rng, distance, 60) for _ in nearest])
    fading = rng.standard_normal(nearest.shape) * (0.6 + 1.5 * np.tanh(speed))
    levels = -35 * np.log10(np.hypot(towers - nearest, 0.15)) + 5 * shadows + fading
    serving = np.take_along_axis(nearest, levels.argmax(axis=0)[None], axis=0)[0]
    level = rng.normal(-105, 5) + levels.max(axis=0) - 15 * tunnel
    return time, serving + rng.integers(10**7), level.clip(-140, -44).round()


def _clock(rng: np.random.Generator, duration_s: float, rate_hz: float) -> np.ndarray:
    """Slightly uneven times, as a phone gives them, that cover the duration exactly."""
    ticks = np.arange(max(2, round(duration_s * rate_hz)), dtype=float)
    ticks[1:-1] += rng.uniform(-0.02, 0.02, len(ticks) - 2)
    return ticks * (duration_s / len(ticks))


def _shake(
    rng: np.random.Generator, profile: Profile, pace: np.ndarray, rate_hz: float
) -> tuple[np.ndarray, np.ndarray]:
    """One leg's fast acceleration, and its roll, pitch and yaw about the route in radians."""
    n = len(pace)
    time = np.arange(n) / rate_hz
    effort = (0.1 + 0.9 * np.sqrt(pace)).astype(np.float32)
    rough = effort * np.exp(0.25 * drift(rng, time, 8))
    force = _vibration(rng, n, rate_hz, profile.shake_hz)
    force *= profile.shake_m_s2 * rough
    force[:2] *= 0.5
    angles = np.array([drift(rng, time, 0.35) for _ in range(3)], np.float32)
    angles *= np.radians(profile.sway_deg) * effort

    def wave(hz: np.ndarray) -> np.ndarray:
        phase = (hz.cumsum() / rate_hz + rng.random()) % 1 * (2 * np.pi)
        return np.sin(phase.astype(np.float32)) * (hz < rate_hz / 2)

    if profile.beat_hz:
        beat_hz, strength = profile.beat_hz * (0.8 + 0.2 * pace), pace.clip(max=1)
        force[2] += profile.beat_m_s2 * strength * (wave(beat_hz) + 0.35 * wave(2 * beat_hz))
        force[0] += profile.beat_m_s2 * strength * 0.45 * wave(beat_hz)
        force[1] += profile.beat_m_s2 * strength * 0.25 * wave(beat_hz / 2)
        swing = np.radians(profile.swing_deg) * strength
        angles[1] += swing * wave(beat_hz / 2)
        if not profile.leans:  # on foot, each step also jolts the phone about every axis
            for angle in angles:
                angle += swing * sum(size * wave(times * beat_hz) for times, size in _JOLTS)
    if profile.idle_hz:
        force[1:] += profile.engine_m_s2 * wave(profile.idle_hz * (1 + 0.8 * pace))
    # The phone settles between legs, so that its pose never jumps.
    angles *= np.minimum(time, time[::-1]).clip(max=1)
    return force, angles


def _vibration(rng: np.random.Generator, n: int, rate_hz: float, peak_hz: float) -> np.ndarray:
    """Noise on three axes that is strongest around ``peak_hz``.

    Its variance is 1 at an unlimited rate. A lower rate loses what lies above its Nyquist
    frequency, as behind a phone's own filter.
    """
    size = fft.next_fast_len(n, real=True)
    ratio = fft.rfftfreq(size, 1 / rate_hz) / peak_hz
    density = 4 / (np.pi * peak_hz) * (ratio / (1 + ratio**2)) ** 2  # its integral is 1
    spectrum = fft.rfft(rng.standard_normal((3, size), np.float32))
    return fft.irfft(spectrum * np.sqrt(density * rate_hz / 2).astype(np.float32), size)[:, :n]


def _field(rng: np.random.Generator, route: pd.DataFrame) -> np.ndarray:
    """The magnetic field in microtesla, on the axes north, west and up."""
    dip = np.radians(rng.uniform(40, 70))
    earth = rng.uniform(42, 54) * np.array([[np.cos(dip)], [0], [-np.sin(dip)]])
    seconds, distance = route.index.to_numpy(), route["distance"].to_numpy()
    steel = np.array([drift(rng, np.cumsum(route["pace"].to_numpy()), 15) for _ in range(3)])
    current = np.abs(route["forward"].to_numpy()) * (1 + 0.4 * drift(rng, seconds, 1.5))
    motor = np.array([0.6 + 0.3 * drift(rng, distance, 100) for _ in range(3)]) * current
    return earth + steel * route["field_ut"].to_numpy() + motor * route["motor_ut"].to_numpy()


def _turn(vectors: np.ndarray, angle: np.ndarray, axis: int) -> None:
    """Express ``vectors``, in place, on axes that have turned by ``angle`` about ``axis``."""
    a, b = (axis + 1) % 3, (axis + 2) % 3
    cos, sin = np.cos(angle), np.sin(angle)
    vectors[a], vectors[b] = (
        cos * vectors[a] + sin * vectors[b],
        cos * vectors[b] - sin * vectors[a],
    )
