"""Simulated trips, for tests, examples and benchmarks."""

from collections.abc import Iterable, Iterator, Sequence
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from sktmd.datasets import signals
from sktmd.datasets.profiles import PROFILES, Profile, draw_person
from sktmd.datasets.route import plan_route
from sktmd.recording.modes import MODES
from sktmd.recording.recording import Recording
from sktmd.recording.rows import by_recording, check_positive, make_windows
from sktmd.recording.sensors import MODEL_SENSORS, check_sensor

MIN_LEG_S = 5.0
PHONE_RATES_HZ = (50.0, 100.0)


def simulate_trips(
    n_trips: int = 40,
    *,
    modes: Sequence[str] = MODES,
    step_s: float = 5.0,
    n_people: int = 8,
    n_legs: int = 3,
    leg_s: float = 150.0,
    rate_hz: float | None = None,
    sensors: Sequence[str] = MODEL_SENSORS,
    missing_probability: float = 0.1,
    gap_probability: float = 0.1,
    random_state: Any = None,
) -> tuple[pd.DataFrame, pd.Series]:
    """Simulate labelled trips of several legs each.

    All sensors follow from one route with halts, corners, hills and tunnels. Each person has
    their own gait, vehicles and phone; each trip has its own pose, place and weather. The modes
    are easier to tell apart than real ones, so a score on these trips says little about real use.

    Parameters
    ----------
    n_trips : int, default=40
        The number of trips. Each is one recording.
    modes : sequence of str, default: all eleven
        Out of still, walk, run, bike, motorcycle, car, bus, tram, metro, train and hsr
        (high-speed rail). They are dealt evenly over trips and people.
    step_s : float, default=5.0
        The length of a row.
    n_people : int, default=8
        How many people take turns to travel.
    n_legs : int, default=3
        The legs of a trip. Each has a different mode, so there are at most ``len(modes)``.
    leg_s : float, default=150.0
        The mean length of a leg. Legs vary by up to 30 % and last a multiple of 5 s.
    rate_hz : float, optional
        The rate of accelerometer, gyroscope and magnetometer. By default each person's phone
        has 50 or 100 Hz. The barometer has 5 Hz and the cell 1 Hz.
    sensors : sequence of str, default: all five
        The sensors to record.
    missing_probability : float, default=0.1
        The chance that a trip lacks a sensor, for each of ``sensors`` but the first.
    gap_probability : float, default=0.1
        The chance that a trip of a minute or more has a pause of 10 to 30 s in all sensors.
    random_state : int or RandomState, optional
        The seed.

    Returns
    -------
    X : DataFrame
        Rows as from :func:`make_windows`, with the further column ``person``.
    y : Series of str
        The mode at the middle of each row.

    Examples
    --------
    >>> X, y = simulate_trips(2, modes=["walk", "bus"], random_state=0)
    >>> sorted(set(y))
    ['bus', 'walk']
    """
    for name, count in {"n_trips": n_trips, "n_people": n_people, "n_legs": n_legs}.items():
        if not isinstance(count, Integral) or count < 1:
            raise ValueError(f"{name} must be a whole number above 0, but is {count!r}.")
    chances = {"missing_probability": missing_probability, "gap_probability": gap_probability}
    for name, chance in chances.items():
        if not 0 <= chance <= 1:
            raise ValueError(f"{name} must be between 0 and 1, but is {chance!r}.")
    check_positive(step_s=step_s, leg_s=leg_s)
    modes, sensors = _check_modes(modes), _check_sensors(sensors)
    rng = _generator(random_state)
    people = [(draw_person(rng), rng.choice(PHONE_RATES_HZ)) for _ in range(n_people)]

    recordings, labels = [], {}
    for i, chosen in enumerate(_deal_modes(rng, len(modes), n_trips, n_people, n_legs)):
        profiles, phone_hz = people[i % n_people]
        names = np.array(modes, object)[chosen]
        lengths_s = (leg_s / MIN_LEG_S * rng.uniform(0.7, 1.3, len(names))).round().clip(1)
        lengths_s *= MIN_LEG_S
        legs = [(profiles[mode], s) for mode, s in zip(names, lengths_s, strict=True)]
        data = _record(rng, legs, phone_hz if rate_hz is None else rate_hz)
        kept = [s for s in sensors if rng.random() >= missing_probability or s == sensors[0]]
        data = {sensor: data[sensor] for sensor in kept}
        if rng.random() < gap_probability and lengths_s.sum() >= 60:
            data = _pause(data, rng.uniform(10, lengths_s.sum() - 40), rng.uniform(10, 30))
        recordings.append(Recording(name=f"trip-{i:03}", **data))
        labels[recordings[-1].name] = f"person-{i % n_people}", names, lengths_s.cumsum()

    X = make_windows(recordings, step_s)
    middles = X[["start", "end"]].to_numpy().mean(axis=1)
    person, y = np.empty((2, len(X)), object)
    for recording, rows in by_recording(X):
        person[rows], names, ends_s = labels[recording.name]
        y[rows] = names[np.searchsorted(ends_s[:-1], middles[rows], side="right")]
    return X.assign(person=person), pd.Series(y, name="mode")


def simulate_recording(
    legs: Sequence[tuple[str, float]],
    *,
    rate_hz: float = 100.0,
    sensors: Sequence[str] = MODEL_SENSORS,
    name: str = "simulated",
    start_time: Any = None,
    random_state: Any = None,
) -> Recording:
    """Simulate a typical person's recording of the given legs, from 0 s and without gaps.

    Parameters
    ----------
    legs : sequence of (str, float)
        The mode of each leg, and its length in seconds (at least 5). A leg starts and ends at rest.
    rate_hz : float, default=100.0
        The rate of accelerometer, gyroscope and magnetometer.
    sensors : sequence of str, default: all five
        The sensors to record.
    name : str, default="simulated"
        The recording's name.
    start_time : datetime-like, optional
        The wall-clock time at 0 s.
    random_state : int or RandomState, optional
        The seed. One seed gives the same route at every rate.

    Returns
    -------
    recording : Recording

    Examples
    --------
    >>> simulate_recording([("walk", 60), ("bus", 300)], sensors=["gyroscope"], random_state=0)
    Recording('simulated': gyroscope)
    """
    _check_modes(mode for mode, _ in legs)
    sensors = _check_sensors(sensors)
    if not all(MIN_LEG_S <= seconds < np.inf for _, seconds in legs):
        raise ValueError(f"Each leg must last at least {MIN_LEG_S:g} s, but the legs are {legs}.")
    data = _record(_generator(random_state), [(PROFILES[mode], s) for mode, s in legs], rate_hz)
    return Recording(name=name, start_time=start_time, **{s: data[s] for s in sensors})


def _record(
    rng: np.random.Generator, legs: Sequence[tuple[Profile, float]], rate_hz: float
) -> dict[str, Any]:
    check_positive(rate_hz=rate_hz)
    (rng,) = rng.spawn(1)  # so that the rate of one trip does not change the next
    route = plan_route(rng, legs)
    duration_s = sum(seconds for _, seconds in legs)
    return {
        "barometer": signals.barometer(rng, route, duration_s),
        "cell": signals.cell(rng, route, duration_s),
        **signals.motion_sensors(rng, route, legs, rate_hz),
    }


def _pause(data: dict[str, Any], start_s: float, length_s: float) -> dict[str, Any]:
    paused = {}
    for sensor, arrays in data.items():
        awake = (arrays[0] < start_s) | (arrays[0] >= start_s + length_s)
        paused[sensor] = tuple(array[awake] for array in arrays)
    return paused


def _deal_modes(
    rng: np.random.Generator, n_modes: int, n_trips: int, n_people: int, n_legs: int
) -> Iterator[np.ndarray]:
    """For each trip, the modes that are rarest so far: first overall, then for its person."""
    used = np.zeros((n_people, n_modes))
    for trip in range(n_trips):
        own = used[trip % n_people]
        chosen = np.lexsort([rng.random(n_modes), own, used.sum(axis=0)])[:n_legs]
        own[chosen] += 1
        yield rng.permutation(chosen)


def _generator(random_state: Any) -> np.random.Generator:
    return np.random.default_rng(check_random_state(random_state).randint(2**31, size=4))


def _check_modes(modes: Iterable[str]) -> list[str]:
    names = [modes] if isinstance(modes, str) else list(dict.fromkeys(modes))
    if not names or not set(names) <= set(PROFILES):
        raise ValueError(f"Cannot simulate the modes {names}. Choose from: {', '.join(MODES)}.")
    return names


def _check_sensors(sensors: Sequence[str]) -> list[str]:
    names = [sensors] if isinstance(sensors, str) else list(sensors)
    if not names:
        raise ValueError(f"sensors is empty. Choose from: {', '.join(MODEL_SENSORS)}.")
    for name in names:
        check_sensor(name, MODEL_SENSORS)
    return names
