"""The immutable container of everything that one phone recorded."""

from collections.abc import Mapping
from copy import copy
from typing import Any, Self

import pandas as pd

from sktmd.recording.samples import Samples, clean_samples
from sktmd.recording.sensors import SENSORS, check_sensor, check_units


class Recording:
    """Each sensor's samples with their own timestamps, in fixed units. Immutable.

    The data is copied and sorted. Samples with NaN or a repeated time are dropped and counted.
    Recordings with the same name, start time and samples are equal.

    Parameters
    ----------
    name : str, default=""
        What results and errors call this recording.
    start_time : datetime-like, optional
        The wall-clock time at 0 s.
    dropped : mapping of str to int, optional
        For each sensor, how many samples a reader has already had to drop.
    **sensors : (time, values) or None
        ``time`` is in seconds, shape (n,). ``values`` has shape (n, 3), on Android's axes, for
        ``accelerometer`` (m/s2 with gravity), ``gyroscope`` (rad/s), ``magnetometer``
        (microtesla) and ``linear_acceleration`` (m/s2 without gravity), and shape (n,) for
        ``barometer`` (hPa). ``cell`` is ``(time, cell_id, level)``, with ids of any type and the
        level in dBm, or NaN without signal. ``None`` or no samples means that a sensor is absent.

    Examples
    --------
    >>> ride = Recording(barometer=([0, 1, 2], [1013.2, 1013.3, 1013.1]), name="ride")
    >>> ride.sensors
    ('barometer',)
    """

    name: str
    start_time: pd.Timestamp | None
    _samples: dict[str, Samples]
    _dropped: dict[str, int]

    def __init__(
        self,
        *,
        name: str = "",
        start_time: Any = None,
        dropped: Mapping[str, int] | None = None,
        **sensors: Any,
    ) -> None:
        for sensor in sensors:
            check_sensor(sensor)
        kept, lost = {}, dict(dropped or {})
        for sensor in SENSORS:
            if sensors.get(sensor) is None:
                continue
            samples, count = clean_samples(sensor, sensors[sensor])
            lost[sensor] = lost.get(sensor, 0) + count
            if len(samples.time):
                check_units(sensor, samples.time, samples.values)
                kept[sensor] = samples
        start_time = None if start_time is None else pd.Timestamp(start_time)
        vars(self).update(name=str(name), start_time=start_time, _samples=kept, _dropped=lost)

    @property
    def sensors(self) -> tuple[str, ...]:
        """The sensors that have samples."""
        return tuple(self._samples)

    @property
    def dropped(self) -> dict[str, int]:
        """For each sensor, how many unusable or repeated samples were left out."""
        return dict(self._dropped)

    def samples(self, sensor: str) -> Samples:
        """One sensor's read-only ``time`` and ``values`` arrays, without a copy."""
        if sensor not in self._samples:
            check_sensor(sensor)
            raise KeyError(f"{self!r} has no {sensor}.")
        return self._samples[sensor]

    def drop(self, *sensors: str) -> Self:
        """This recording without the given sensors, whether or not it has them."""
        for sensor in sensors:
            check_sensor(sensor)
        return self._with(_samples={s: v for s, v in self._samples.items() if s not in sensors})

    def _with(self, **attributes: Any) -> Self:
        """A copy that shares all else. Nothing is checked, so this is not for a user's data."""
        other = copy(self)
        vars(other).update(attributes)
        return other

    def describe(self) -> pd.DataFrame:
        """A table of each sensor's rate, coverage and faults, to check a recording at a glance."""
        from sktmd.recording.quality import describe

        return describe(self._samples, self._dropped)

    def __getitem__(self, sensor: str) -> pd.DataFrame:
        """A copy of one sensor's samples, indexed by time in seconds."""
        samples = self.samples(sensor)
        index = pd.Index(samples.time, name="time")
        return pd.DataFrame(samples.values, index, list(SENSORS[sensor].columns), copy=True)

    def __contains__(self, sensor: object) -> bool:
        return sensor in self._samples

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("A Recording is immutable. Build a new one.")

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def _identity(self) -> tuple[Any, ...]:
        digests = tuple((sensor, samples.digest) for sensor, samples in self._samples.items())
        return self.name, str(self.start_time), digests

    def __eq__(self, other: object) -> bool:
        # Names first: pandas also compares unrelated recordings, and a digest reads every sample.
        if not isinstance(other, Recording) or self.name != other.name:
            return False
        return self._identity() == other._identity()

    def __lt__(self, other: "Recording") -> bool:  # pandas sorts the keys of a groupby
        return self._identity() < other._identity()

    def __hash__(self) -> int:
        # Cheap, since pandas hashes every row: two values of each sensor rather than a digest.
        ends = [(s.time.item(-1), s.values.item(0)) for s in self._samples.values()]
        return hash((self.name, *ends))

    def __repr__(self) -> str:
        return f"Recording({self.name!r}: {', '.join(self.sensors) or 'no sensors'})"
