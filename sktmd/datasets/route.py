"""The slow part of a simulated trip: speed, corners, hills and tunnels."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from sktmd.datasets.profiles import Profile
from sktmd.recording.sensors import STANDARD_GRAVITY

ROUTE_HZ = 10.0


def drift(rng: np.random.Generator, position: np.ndarray, length: float) -> np.ndarray:
    """A smooth landscape of variance near 1, read at rising positions. A halt holds its value."""
    steps = (position - position[0]) * (8 / length)
    heights = gaussian_filter1d(rng.standard_normal(int(steps[-1]) + 2), 4) * 3.77
    return np.interp(steps, np.arange(len(heights)), heights)


def plan_route(rng: np.random.Generator, legs: Sequence[tuple[Profile, float]]) -> pd.DataFrame:
    """The state of the traveller, in SI units, indexed by time. Every sensor follows from it."""
    route = pd.concat([_plan_leg(rng, *leg) for leg in legs], ignore_index=True)
    route.index = route.index / ROUTE_HZ
    return route.assign(
        forward=np.gradient(route["speed"]) * ROUTE_HZ,
        distance=route["speed"].cumsum() / ROUTE_HZ,
        heading=route["yaw_rate"].cumsum() / ROUTE_HZ + rng.uniform(0, 2 * np.pi),
        altitude=route["climb"].cumsum() / ROUTE_HZ,
        towers=route["tower_rate"].cumsum() / ROUTE_HZ + rng.uniform(1, 2),
    )


def _plan_leg(rng: np.random.Generator, profile: Profile, duration_s: float) -> pd.DataFrame:
    time = np.arange(round(duration_s * ROUTE_HZ)) / ROUTE_HZ
    speed, curvature = np.zeros((2, len(time)))
    if profile.speed_m_s:
        times, speeds, curvatures = _manoeuvres(rng, profile, duration_s)
        wavering = drift(rng, time, 5 + 0.5 * profile.speed_m_s / profile.traction_m_s2)
        speed = np.interp(time, times, speeds) * (1 + 0.04 * wavering)
        speed = np.minimum(speed, profile.traction_m_s2 * (duration_s - 1 - time).clip(0))
        speed = gaussian_filter1d(speed, 0.5 * ROUTE_HZ)
        curvature = gaussian_filter1d(np.interp(time, times, curvatures), 0.5 * ROUTE_HZ)
    distance = speed.cumsum() / ROUTE_HZ
    top_m_s = profile.speed_m_s or 1.0
    bends = 0.12 * min(profile.lateral_m_s2 / top_m_s**2, 0.5 / profile.corner_m)
    yaw_rate = speed * (curvature + bends * drift(rng, distance, 5 * top_m_s))
    landscape = drift(rng, distance, 25 * top_m_s)
    tunnel = (1 + np.tanh(0.8 * landscape)) / 2 < profile.tunnel_share
    return pd.DataFrame(
        {
            "speed": speed,
            "pace": speed / top_m_s,
            "yaw_rate": yaw_rate,
            "lateral": speed * yaw_rate,
            "lean": -np.arctan(speed * yaw_rate / STANDARD_GRAVITY) * profile.leans,
            "climb": speed * profile.slope * drift(rng, distance, 300),
            "tunnel": gaussian_filter1d(tunnel.astype(float), 0.5 * ROUTE_HZ),
            "tower_rate": speed / profile.cell_m,
            "field_ut": profile.field_ut,
            "motor_ut": profile.motor_ut,
        }
    )


def _manoeuvres(rng: np.random.Generator, profile: Profile, duration_s: float) -> np.ndarray:
    """Time, speed and curvature at each point where the driver changes something."""
    points = [(0.0, 0.0, 0.0)]

    def reach(speed: float, hold_s: float, curvature: float = 0.0) -> None:
        time, before, _ = points[-1]
        time += 0.1 + abs(speed - before) / (profile.traction_m_s2 * rng.uniform(0.8, 1.2))
        points.append((time, speed, 0.0))
        points.append((time + 0.01, speed, curvature))
        points.append((time + 0.02 + hold_s, speed, curvature))
        points.append((time + 0.03 + hold_s, speed, 0.0))

    while points[-1][0] < duration_s:
        cruise = profile.speed_m_s * rng.uniform(0.8, 1.15)
        reach(cruise, profile.cruise_s * rng.gamma(3, 1 / 3))
        if rng.random() < profile.halt_share:
            reach(0.0, profile.halt_s * rng.uniform(0.6, 1.5))
        else:
            speed = min(cruise, np.sqrt(profile.lateral_m_s2 * profile.corner_m))
            arc_m = np.radians(profile.corner_deg) * rng.uniform(0.7, 1.2) * profile.corner_m
            reach(speed, arc_m / speed, rng.choice([-1, 1]) / profile.corner_m)
    return np.transpose(points)
