"""What the simulator assumes about each mode: round figures of a plausible size."""

from typing import NamedTuple

import numpy as np


class Profile(NamedTuple):
    """How one mode moves and shakes. Levels of noise are standard deviations at full speed."""

    speed_m_s: float = 0.0
    traction_m_s2: float = 1.0  # how hard it speeds up and brakes
    cruise_s: float = 30.0  # from one corner or halt to the next
    halt_share: float = 0.0  # of those events; the others are corners
    halt_s: float = 12.0
    corner_deg: float = 90.0
    corner_m: float = 15.0  # the radius
    lateral_m_s2: float = 1.5  # the sideways acceleration that limits its speed in a corner
    leans: bool = False
    slope: float = 0.02
    shake_m_s2: float = 0.02
    shake_hz: float = 5.0  # the suspension's resonance
    sway_deg: float = 0.2
    beat_hz: float = 0.0  # steps or pedal strokes
    beat_m_s2: float = 0.0
    swing_deg: float = 0.0  # of the leg that carries the phone
    idle_hz: float = 0.0  # a combustion engine's firing rate
    engine_m_s2: float = 0.0
    field_ut: float = 0.5  # steel that passes by
    motor_ut: float = 0.0  # the field of the traction current
    tunnel_share: float = 0.0
    cell_m: float = 500.0  # between towers


# fmt: off
PROFILES = {
    "still": Profile(shake_m_s2=0.1, field_ut=0),
    "walk": Profile(
        1.4, corner_m=2, shake_m_s2=0.8, sway_deg=4, beat_hz=1.85, beat_m_s2=3.5, swing_deg=14,
        field_ut=2),
    "run": Profile(
        3.0, 1.5, 45, corner_m=4, shake_m_s2=2, sway_deg=4, beat_hz=2.75, beat_m_s2=14,
        swing_deg=25, field_ut=2),
    "bike": Profile(
        5.0, 0.7, halt_share=0.2, corner_m=8, leans=True, shake_m_s2=1.6, shake_hz=12, sway_deg=2,
        beat_hz=2.3, beat_m_s2=1.2, swing_deg=12, field_ut=1.2),
    "motorcycle": Profile(
        14, 2.2, 20, 0.3, corner_m=12, lateral_m_s2=2.5, leans=True, shake_m_s2=0.8, shake_hz=4,
        sway_deg=1.2, idle_hz=14, engine_m_s2=0.5, field_ut=1.2, cell_m=700),
    "car": Profile(
        15, 1.6, 22, 0.35, lateral_m_s2=2.2, shake_m_s2=0.55, shake_hz=2.2, sway_deg=0.6,
        idle_hz=27, engine_m_s2=0.06, field_ut=1, tunnel_share=0.03, cell_m=700),
    "bus": Profile(
        11, 1.1, 16, 0.6, 15, corner_m=18, lateral_m_s2=1.4, shake_m_s2=0.6, shake_hz=1.3,
        sway_deg=0.7, idle_hz=19, engine_m_s2=0.18, field_ut=1.2, cell_m=600),
    "tram": Profile(
        10, 1.1, 20, 0.7, 15, 70, 30, 0.9, slope=0.012, shake_m_s2=0.2, shake_hz=8, sway_deg=0.3,
        field_ut=2, motor_ut=14, cell_m=600),
    "metro": Profile(
        18, 1.0, 30, 0.85, 20, 30, 250, 0.8, slope=0.015, shake_m_s2=0.24, shake_hz=4,
        sway_deg=0.35, field_ut=4, motor_ut=25, tunnel_share=0.9, cell_m=900),
    "train": Profile(
        28, 0.6, 90, 0.5, 30, 25, 900, 0.7, slope=0.005, shake_m_s2=0.28, shake_hz=1.6,
        sway_deg=0.2, field_ut=3, motor_ut=8, tunnel_share=0.08, cell_m=1800),
    "hsr": Profile(
        75, 0.45, 400, 0.2, 60, 12, 6000, 0.6, slope=0.004, shake_m_s2=0.16, shake_hz=0.9,
        sway_deg=0.1, field_ut=1.5, motor_ut=3, tunnel_share=0.25, cell_m=2500),
}
# fmt: on

# The standard deviation of the logarithm, between one person and their vehicles and the next.
_SPREAD = {
    "speed_m_s": 0.12,
    "traction_m_s2": 0.15,
    "shake_m_s2": 0.25,
    "shake_hz": 0.15,
    "sway_deg": 0.3,
    "beat_hz": 0.06,
    "beat_m_s2": 0.2,
    "swing_deg": 0.3,
    "idle_hz": 0.1,
    "engine_m_s2": 0.3,
    "field_ut": 0.3,
    "motor_ut": 0.3,
}


def draw_person(rng: np.random.Generator) -> dict[str, Profile]:
    """One person's own version of every mode, which makes their trips resemble each other."""
    return {
        mode: profile._replace(
            **{name: getattr(profile, name) * rng.lognormal(0, s) for name, s in _SPREAD.items()}
        )
        for mode, profile in PROFILES.items()
    }
