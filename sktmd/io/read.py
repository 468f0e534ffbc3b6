"""``read``: tell which layout a file has, and hand it to that layout's reader."""

import os
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from sktmd.io import (
    androsensor,
    gnettrack,
    phyphox,
    physics_toolbox,
    plain,
    sensor_logger,
    shl,
    us_tmd,
)
from sktmd.io.files import EXCEL_SUFFIXES, File, folder_files, head, naming, zip_files
from sktmd.io.names import UNITS, key, unit_factor
from sktmd.io.signals import Signals
from sktmd.io.tables import Table, from_frame, read_tables
from sktmd.recording.recording import Recording
from sktmd.recording.samples import Unshared

EXPORT_TABLES = sensor_logger.TABLES | phyphox.TABLES
_APPS = (androsensor, gnettrack, physics_toolbox, phyphox, sensor_logger)
_KEYS = plain.KEYS.union(*(app.KEYS for app in _APPS))


class _Options(NamedTuple):
    named: dict[str, str]
    units: Mapping[str, str]
    platform: str | None

    @property
    def keys(self) -> set[str]:
        return _KEYS | set(map(key, self.named.values()))


def read(
    source: str | os.PathLike[str] | pd.DataFrame,
    *,
    columns: plain.Columns | None = None,
    units: Mapping[str, str] | None = None,
    platform: str | None = None,
    timezone: str | None = None,
) -> Recording:
    """Read one recording from an app's export or a plain table.

    The layout is told from the content: Sensor Logger, phyphox, Physics Toolbox, AndroSensor,
    G-NetTrack Pro, SHL, US-TMD, or a table in CSV, Parquet or Excel.

    Parameters
    ----------
    source : path or DataFrame
        A file, a folder or a zip. A zip may unpack to at most 32 GiB.
    columns : mapping, optional
        From our names to a plain table's, where they are not recognised:
        ``{"time": "clock", "accelerometer": ["a", "b", "c"], "pressure": "air"}``.
    units : mapping, optional
        The unit of a plain table's ``time`` or of a sensor, where it is neither ours nor in the
        header: ``{"time": "ms", "accelerometer": "g", "gyroscope": "deg/s"}``.
    platform : {"android", "ios", "ios-standardised"}, optional
        For Sensor Logger, in place of what its metadata says.
    timezone : str, optional
        Where the recording was made, such as ``"Europe/Dublin"``. ``start_time`` is given in it.

    Returns
    -------
    Recording
        Named like the file. Elapsed times keep their zero; dates and epoch times count from the
        first sample, whose wall-clock time is ``start_time``.

    Raises
    ------
    ValueError
        If the content is unreadable or ambiguous. The message names the file and the cause.

    Examples
    --------
    >>> read(pd.DataFrame({"Time (ms)": [0, 500], "Pressure (Pa)": [101320, 101325]})).sensors
    ('barometer',)
    """
    options = check_options(columns, units, platform, timezone)
    if isinstance(source, pd.DataFrame):
        with naming("DataFrame"):
            return _build(_read_table(from_frame(source), "", options), "", timezone)
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"read takes a path or a DataFrame, not {type(source).__name__}.")
    path = Path(source).expanduser()
    with naming(path):
        if path.is_dir():
            signals = _read_export(folder_files(path), options)
        else:
            signals = _read_file(path, options)
        return _build(signals, path.name or path.resolve().name, timezone)


def check_options(
    columns: plain.Columns | None = None,
    units: Mapping[str, str] | None = None,
    platform: str | None = None,
    timezone: str | None = None,
) -> _Options:
    """Check the arguments of :func:`read`, before any file is opened."""
    for name, value in {"columns": columns, "units": units}.items():
        if not isinstance(value, Mapping | None):
            raise TypeError(f"{name} must be a dict such as {{'time': ...}}, not {value!r}.")
    for quantity, unit in (units or {}).items():
        if quantity not in UNITS:
            raise ValueError(f"units= has {quantity!r}, which is none of: {', '.join(UNITS)}.")
        unit_factor(quantity, unit)
    if platform not in (None, *sensor_logger.PLATFORMS):
        raise ValueError(f"platform must be one of {sensor_logger.PLATFORMS}, not {platform!r}.")
    try:
        pd.Timestamp(0, tz=timezone)
    except (KeyError, ValueError):
        raise ValueError(f"Unknown timezone {timezone!r}. Use one like 'Europe/Dublin'.") from None
    return _Options(plain.by_channel(columns or {}), units or {}, platform)


def _read_file(file: File, options: _Options) -> Signals:
    start = head(file)
    if start.startswith(b"PK") and file.suffix.lower() not in EXCEL_SUFFIXES:
        if not isinstance(file, Path):
            raise ValueError("This is a zip inside a zip. Unpack the outer one.")
        with zip_files(file) as files:
            return _read_export(files, options)
    if start.lstrip(b"\xef\xbb\xbf \t\r\n")[:1] in (b"[", b"{") and file.suffix != ".csv":
        return sensor_logger.read(sensor_logger.json_tables(file), options.platform)
    if us_tmd.recognises(start):
        return us_tmd.read(file)
    if shl.is_motion(start):
        return shl.read_motion(file)
    if shl.is_cells(start):
        return shl.read_cells(file)
    _refuse_frames([file])
    tables = read_tables(file, options.keys)
    if file.suffix.lower() in EXCEL_SUFFIXES:
        if known := {name: table for name, table in tables.items() if key(name) in EXPORT_TABLES}:
            return _read_tables(known, options)
        timed = [name for name, table in tables.items() if len(table.keys & options.keys) > 1]
        if len(timed) > 1:
            raise ValueError(f"Each of the sheets {timed} may be a recording. Save them apart.")
        return _read_table(tables[(timed or [*tables])[0]], file.stem, options)
    return _read_table(tables[file.stem], file.stem, options)


def _read_export(files: list[File], options: _Options) -> Signals:
    """Read the files of a folder or zip, which must hold one recording."""
    _refuse_frames(files)
    parts = [file for file in files if key(file.stem) in EXPORT_TABLES]
    whole = [file for file in files if file.name.endswith("_Motion.txt")] or files
    if not parts and len(whole) == 1:
        with naming(whole[0].name):
            return _read_file(whole[0], options)
    if not files:
        raise ValueError("It holds no file of a supported kind.")
    if not parts or max(Counter(key(file.stem) for file in parts).values()) > 1:
        raise ValueError(
            f"It holds {len(whole)} files, such as {whole[0].name}, that are not one export. "
            "Read one recording at a time, or many with load_dataset."
        )
    tables: dict[str, Table] = {}
    for file in _needed(parts):
        with naming(file.name):
            tables |= read_tables(file, options.keys, as_text=key(file.stem) == "metadata")
    return _read_tables(tables, options)


def _needed(files: list[File]) -> list[File]:
    """The files that have rows, without those that a better one makes needless."""
    filled = {key(f.stem): f for f in files if len(head(f).strip().splitlines()) > 1}
    for name in sensor_logger.needless(filled):
        del filled[name]
    return list(filled.values())


def _read_tables(tables: dict[str, Table], options: _Options) -> Signals:
    if any(map(sensor_logger.recognises, tables.values())):
        return sensor_logger.read(tables, options.platform)
    own = {name: table for name, table in tables.items() if key(name) in phyphox.TABLES}
    return phyphox.read(own, options.named, options.units)


def _read_table(table: Table, name: str, options: _Options) -> Signals:
    if not any(key(column) in table.keys for column in options.named.values()):
        if sensor_logger.recognises(table):
            return sensor_logger.read({name: table}, options.platform)
        if androsensor.recognises(table):
            return androsensor.read(table)
        if physics_toolbox.recognises(table):
            return physics_toolbox.read(table, name)
        if gnettrack.recognises(table):
            return gnettrack.read(table)
        if key(name) == "gravity":
            raise ValueError("Gravity alone is not a recording. Give the whole export.")
    return plain.read(table, name, options.named, options.units)


def _refuse_frames(files: list[File]) -> None:
    if any(file.name in ("Acc_x.txt", "Gyr_x.txt", "Mag_x.txt") for file in files):
        raise ValueError(
            "The frames of an SHL challenge are separate windows, not one recording. "
            "Load their folder with sktmd.datasets.shl.load_shl_frames."
        )


def _build(signals: Signals, name: str, timezone: str | None) -> Recording:
    start = signals.start_time
    if start is not None and timezone is not None:
        start = start.tz_convert(timezone) if start.tz else start.tz_localize(timezone)
    sensors: dict[str, Any] = {sensor: Unshared(data) for sensor, data in signals.sensors.items()}
    try:
        recording = Recording(name=name, start_time=start, dropped=signals.dropped, **sensors)
    except ValueError as error:
        raise ValueError(
            f"{error} When reading a table, say so with units= or columns=, as in "
            "units={'accelerometer': 'g'} or columns={'linear_acceleration': ['x', 'y', 'z']}."
        ) from None
    if not recording.sensors:
        raise ValueError("It holds no samples of a sensor that sktmd uses.")
    return recording
