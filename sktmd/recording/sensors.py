"""The sensors that sktmd knows, their units, and the checks that catch other units."""

from typing import NamedTuple

import numpy as np

STANDARD_GRAVITY = 9.80665


class Sensor(NamedTuple):
    """A sensor's unit, its columns in a recording, and its channels in a plain table."""

    unit: str
    columns: tuple[str, ...]
    channels: tuple[str, ...]


_XYZ = ("x", "y", "z")
SENSORS = {
    "accelerometer": Sensor("m/s2", _XYZ, ("acc_x", "acc_y", "acc_z")),
    "gyroscope": Sensor("rad/s", _XYZ, ("gyro_x", "gyro_y", "gyro_z")),
    "magnetometer": Sensor("uT", _XYZ, ("mag_x", "mag_y", "mag_z")),
    "barometer": Sensor("hPa", ("pressure",), ("pressure",)),
    "cell": Sensor("dBm", ("cell_id", "level"), ("cell_id", "level")),
    # Kept apart so that it is never taken for acceleration with gravity. No model reads it.
    "linear_acceleration": Sensor("m/s2", _XYZ, ("lin_x", "lin_y", "lin_z")),
}
MODEL_SENSORS = ("accelerometer", "gyroscope", "magnetometer", "barometer", "cell")


def check_sensor(sensor: object, known: tuple[str, ...] = tuple(SENSORS)) -> None:
    """Raise a ValueError unless ``sensor`` is one of ``known``."""
    if sensor not in known:
        raise ValueError(f"Unknown sensor {sensor!r}. Use one of: {', '.join(known)}.")


def check_units(sensor: str, time: np.ndarray, values: np.ndarray) -> None:
    """Raise a ValueError if sorted, finite samples cannot be in the sensor's unit."""
    some = values[:: max(1, len(values) // 1000)]
    if sensor == "accelerometer":
        _check_pace(time)
        _check_gravity(time, values)
    elif sensor == "gyroscope" and np.mean(np.abs(some).max(axis=1) > 40) > 0.01:
        raise ValueError(
            "The gyroscope often reads above 40 rad/s, which no phone can measure. "
            "If it is in degrees a second, convert it with numpy.radians."
        )
    elif sensor == "barometer":
        level = np.median(some)
        for unit, factor in {"kPa": 10, "Pa": 0.01, "inHg": 33.8639}.items():
            if 600 < level * factor < 1100:
                raise ValueError(
                    f"The barometer reads about {level:.0f}, which looks like {unit}. "
                    f"Multiply it by {factor} to get hPa."
                )


def _check_pace(time: np.ndarray) -> None:
    # Milliseconds at 500 Hz are steps of 2. Fewer samples could be a phone that fell asleep.
    if len(time) >= 100 and (step := np.median(np.diff(time[:10_000]))) >= 1.5:
        raise ValueError(
            f"The accelerometer's samples are {step:.3g} s apart, too far to tell any mode. "
            "Time must be in seconds: divide milliseconds by 1000."
        )


def _check_gravity(time: np.ndarray, values: np.ndarray) -> None:
    # Movement averages out over two seconds and gravity does not, even for a runner.
    starts = np.unique(np.linspace(0, len(time) - 1, 32).astype(int))
    stops = np.searchsorted(time, time[starts] + 2.0, side="right")
    means = [values[a:b].sum(axis=0) / (b - a) for a, b in zip(starts, stops, strict=True)]
    steady = np.median(np.linalg.norm(means, axis=1))
    if 4 < steady < 30:
        return
    if 0.8 < steady < 1.2:
        fix = f"It looks like g: multiply it by {STANDARD_GRAVITY}."
    elif steady <= 4:
        fix = "It looks like acceleration without gravity: give it as linear_acceleration."
    else:
        fix = "Convert it to m/s2."
    raise ValueError(
        f"The accelerometer must be in m/s2 with gravity, so about 9.8 at rest, "
        f"but its steady part is {steady:.3g}. {fix}"
    )
