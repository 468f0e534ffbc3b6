"""Column names and units, as people and apps spell them."""

import re
from collections.abc import Hashable
from functools import lru_cache
from math import pi

from sktmd.recording.sensors import SENSORS, STANDARD_GRAVITY

_ACCELERATION = {"m/s2": 1.0, "g": STANDARD_GRAVITY, "mg": STANDARD_GRAVITY / 1000}
# The factor that turns each unit into the first of its quantity, which is ours.
UNITS = {
    "time": {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60.0},
    "accelerometer": _ACCELERATION,
    "linear_acceleration": _ACCELERATION,
    "gyroscope": {"rad/s": 1.0, "deg/s": pi / 180},
    "magnetometer": {"uT": 1.0, "nT": 1e-3, "mT": 1e3, "gauss": 100.0},
    "barometer": {"hPa": 1.0, "mbar": 1.0, "Pa": 0.01, "kPa": 10.0, "inHg": 33.8639},
    "cell": {"dBm": 1.0},
}
_UNIT_SPELLINGS = {
    "s": "sec|secs|seconds?",
    "ms": "msec|millis|milliseconds?",
    "us": "micros|microseconds?",
    "ns": "nanos|nanoseconds?",
    "min": "minutes?",
    "m/s2": "m/s.|m/s/s|ms-?2|mps2",
    "rad/s": "rads|rps|rad/sec",
    "deg/s": "./s|dps|degs|deg/sec|degrees/s",
    "ut": "\ufffdt|microtesla",
}
_SUFFIX_UNITS = {unit.lower() for units in UNITS.values() for unit in units}

_SENSOR_WORDS = {
    "accelerometer": "acc accel accelerometer acceleration totalacceleration totalacc a",
    "linear_acceleration": "lin linacc lacc linearacc linearaccel linearacceleration "
    "linearaccelerometer useracceleration useracc",
    "gyroscope": "gyro gyr gyroscope rotationrate angularvelocity w g",
    "magnetometer": "mag magn magnet magnetometer magneticfield m b",
}
_CHANNEL_WORDS = {
    "time": "time t timestamp timestamps ts datetime elapsed elapsedtime timeelapsed epoch "
    "unixtime seconds secondselapsed millis milliseconds",
    "pressure": "pressure p baro barometer airpressure atmosphericpressure barometricpressure",
    "cell_id": "cellid cid cell",
    "level": "level signal signallevel signalstrength dbm rsrp rssi",
}
# From a column's key to the channel that it stands for.
CHANNELS = {word: name for name, words in _CHANNEL_WORDS.items() for word in words.split()} | {
    spelling: channel
    for sensor, words in _SENSOR_WORDS.items()
    for word in words.split()
    for axis, channel in zip("xyz", SENSORS[sensor].channels, strict=True)
    for spelling in (word + axis, axis + word)
}
# From the key of a file's or sheet's name to the sensor that it holds.
SENSOR_FILES = {
    word: sensor
    for sensor, words in (_SENSOR_WORDS | {"barometer": _CHANNEL_WORDS["pressure"]}).items()
    for word in words.split()
    if len(word) > 1
}


@lru_cache(4096)
def split_name(name: Hashable) -> tuple[str, str]:
    """A column's key and unit: ``Acc X (m/s^2)`` gives ``accx`` and ``m/s2``."""
    text, unit = str(name).strip().lower(), ""
    bracketed = re.fullmatch(r"(.+?)[(\[](.*)[)\]]", text)
    match = bracketed or re.fullmatch(r"(.+?)(?: in |[_ ])([^_ ]+)", text)
    if match and (bracketed or _plain_unit(match[2]) in _SUFFIX_UNITS):
        text, unit = match[1], _plain_unit(match[2])
    elif _plain_unit(text) in UNITS["time"]:
        unit = _plain_unit(text)
    return re.sub(r"[\W_]", "", text), unit


def key(name: Hashable) -> str:
    """A name without its letter case, punctuation and unit."""
    return split_name(name)[0]


def unit_factor(quantity: str, unit: str) -> float:
    """What to multiply values in ``unit`` by to get our unit. No unit means ours."""
    factors = {name.lower(): factor for name, factor in UNITS[quantity].items()} | {"": 1.0}
    if (plain := _plain_unit(str(unit))) not in factors:
        raise ValueError(
            f"Unknown unit {unit!r} for {quantity}. Give units={{{quantity!r}: ...}} with one of: "
            f"{', '.join(UNITS[quantity])}."
        )
    return factors[plain]


@lru_cache(256)
def _plain_unit(unit: str) -> str:
    unit = re.sub(r"[\s^*]", "", re.sub("[\u00b5\u03bc]", "u", unit.lower()))
    return next((name for name, rule in _UNIT_SPELLINGS.items() if re.fullmatch(rule, unit)), unit)
