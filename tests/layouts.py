"""Writers of each supported layout, for the tests and the reading benchmark.

A writer takes a motion and a folder, and returns the path to read.
"""

import json
import zipfile
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

G = 9.80665
START = pd.Timestamp("2024-06-06 08:42:08.310", tz="UTC")
LOCAL_START = START.tz_localize(None)
START_MS = START.value // 10**6
SENSORS = ("accelerometer", "gyroscope", "magnetometer", "barometer")


class Motion(NamedTuple):
    ms: np.ndarray
    accelerometer: np.ndarray
    gyroscope: np.ndarray
    magnetometer: np.ndarray
    barometer: np.ndarray

    @property
    def time(self):
        return self.ms / 1000


def motion(seed=0, samples=300):
    """Noise around a tilted phone, at about 50 Hz on an uneven clock."""
    rng = np.random.default_rng(seed)
    down = rng.normal(size=3)
    return Motion(
        np.append(0, rng.integers(15, 26, samples - 1).cumsum()),
        rng.normal(G * down / np.linalg.norm(down), 1, (samples, 3)).round(6),
        rng.normal(0, 1, (samples, 3)).round(6),
        rng.normal([20, -5, 40], 3, (samples, 3)).round(6),
        rng.normal(1005, 1, (samples, 1)).round(6),
    )


def axes(pattern, values, letters="xyz"):
    return {pattern.format(letter): values[:, i] for i, letter in enumerate(letters)}


def write(path, columns, separator=",", decimal=".", header=None):
    """Write a table with pyarrow, which is quick enough for the benchmark's files."""
    sink = pa.BufferOutputStream()
    options = pyarrow.csv.WriteOptions(
        include_header=False, delimiter=separator, quoting_style="none"
    )
    pyarrow.csv.write_csv(pa.table(columns), sink, options)
    header = separator.join(columns) + "\n" if header is None else header
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(header.encode() + sink.getvalue().to_pybytes().replace(b".", decimal.encode()))
    return path


def zipped(folder):
    with zipfile.ZipFile(folder.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED) as archive:
        for file in folder.rglob("*.*"):
            archive.write(file, file.relative_to(folder))
    return folder.with_suffix(".zip")


def stamps(m, start=LOCAL_START):
    """Each sample's time as text, such as 2024-06-06 08:42:08.310."""
    return pd.Series(pa.array(start.to_datetime64() + m.ms.astype("m8[ms]")).cast(pa.string())).str[
        :23
    ]


def plain_frame(m):
    columns = axes("acc_{}", m.accelerometer) | axes("gyro_{}", m.gyroscope)
    columns |= axes("mag_{}", m.magnetometer) | {"pressure": m.barometer[:, 0]}
    return pd.DataFrame({"time": m.time} | columns)


def plain_csv(m, folder):
    return write(folder / "ride.csv", plain_frame(m).to_dict("series"))


def plain_parquet(m, folder):
    plain_frame(m).to_parquet(folder / "ride.parquet")
    return folder / "ride.parquet"


def plain_excel(m, folder):
    plain_frame(m).to_excel(folder / "ride.xlsx", index=False, startrow=2)
    return folder / "ride.xlsx"


def sensor_logger_tables(m, platform, standardised=None):
    sign = -1 if platform == "ios" and not standardised else 1
    gravity = np.broadcast_to(m.accelerometer.mean(axis=0).round(6), m.accelerometer.shape)
    vectors = {
        "Accelerometer": sign * (m.accelerometer - gravity),
        "Gravity": sign * gravity,
        "AccelerometerUncalibrated": m.accelerometer / (-G if sign < 0 else 1),
        "Gyroscope": m.gyroscope,
        "Magnetometer": m.magnetometer,
    } | ({"TotalAcceleration": m.accelerometer} if platform == "android" else {})
    clock = {"time": START.value + m.ms * 10**6, "seconds_elapsed": m.time}
    tables = {name: clock | axes("{}", values[:, ::-1], "zyx") for name, values in vectors.items()}
    tables["Barometer"] = clock | {"relativeAltitude": 0 * m.time, "pressure": m.barometer[:, 0]}
    tables["Metadata"] = {"version": ["3"], "platform": [platform], "appVersion": ["1.28"]}
    tables["Metadata"]["recording timezone"] = ["Europe/Berlin"]
    if standardised is not None:
        tables["Metadata"]["standardisation"] = [str(standardised).lower()]
    return tables


def sensor_logger(m, folder, platform="android", standardised=None, without=()):
    for name, columns in sensor_logger_tables(m, platform, standardised).items():
        path = write(folder / "logger" / f"{name}.csv", columns)
        if name in without:
            path.write_bytes(b"")
    return folder / "logger"


def sensor_logger_json(m, folder):
    records = [
        {"sensor": name} | record
        for name, columns in sensor_logger_tables(m, "ios").items()
        for record in pd.DataFrame(columns).astype(str).to_dict("records")
    ]
    (folder / "logger.json").write_text(json.dumps(records))
    return folder / "logger.json"


def phyphox_tables(m, platform, pause=(2.0, 0.0)):
    linear = m.accelerometer - m.accelerometer.mean(axis=0)
    if platform == "ios":
        tables = {
            "Accelerometer": axes("{} (m/s^2)", m.accelerometer, "XYZ"),
            "Linear Accelerometer": axes("{} (m/s^2)", linear, "XYZ"),
            "Gyroscope": axes("{} (rad/s)", m.gyroscope, "XYZ"),
            "Magnetometer": axes("{} (µT)", m.magnetometer, "XYZ"),
            "Barometer": {"X (hPa)": m.barometer[:, 0]},
        }
    else:
        tables = {
            "Accelerometer": axes("Acceleration {} (m/s^2)", m.accelerometer),
            "Gravity": axes("Acceleration {} (m/s^2)", m.accelerometer - linear),
            "Gyroscope": axes("Gyroscope {} (rad/s)", m.gyroscope),
            "Magnetometer": axes("Magnetic field {} (µT)", m.magnetometer),
            "Pressure": {"Pressure (hPa)": m.barometer[:, 0]},
        }
    at, length = pause
    events = {
        "event": ["START", "PAUSE", "START"],
        "experiment time": [0.0, at, at],
        "system time": START.timestamp() + np.array([0, at, at + length]),
        "system time text": ["2024-06-06 10:42:08 UTC+02:00"] * 3,
    }
    return {name: {"Time (s)": m.time} | columns for name, columns in tables.items()}, events


def phyphox(m, folder, platform="android", separator=",", decimal=".", pause=(2.0, 0.0)):
    tables, events = phyphox_tables(m, platform, pause)
    for name, columns in (tables | {"meta/time": events}).items():
        header = separator.join(f'"{column}"' for column in columns) + "\n"
        write(folder / "phyphox" / f"{name}.csv", columns, separator, decimal, header)
    return folder / "phyphox"


def phyphox_excel(m, folder):
    tables, events = phyphox_tables(m, "android")
    with pd.ExcelWriter(folder / "phyphox.xlsx") as book:
        for name, columns in (tables | {"Metadata Time": events}).items():
            pd.DataFrame(columns).to_excel(book, sheet_name=name, index=False)
    return folder / "phyphox.xlsx"


def physics_toolbox(m, folder, clock=False, start=LOCAL_START):
    time = stamps(m, start).str[11:].str.replace(".", ":") + "0" if clock else m.time
    columns = {"time": time} | axes("gF{}", m.accelerometer / G) | axes("w{}", m.gyroscope)
    columns |= axes("B{}", m.magnetometer) | {"P(Pa)": m.barometer[:, 0] * 100}
    return write(folder / f"{start:%Y-%m-%d%H.%M.%S}.csv", columns, ";", ",")


def androsensor(m, folder):
    columns = axes("ACCELEROMETER {} (m/s²)", m.accelerometer, "XYZ")
    columns |= axes("GYROSCOPE {} (rad/s)", m.gyroscope, "XYZ")
    columns |= axes("MAGNETIC FIELD {} (μT)", m.magnetometer, "XYZ")
    columns["ATMOSPHERIC PRESSURE (hPa)"] = m.barometer[:, 0]
    columns["Time since start in ms "] = m.ms
    columns["YYYY-MO-DD HH-MI-SS_SSS"] = stamps(m).str.replace(".", ":")
    return write(folder / "andro.csv", columns, ";", header=f"sep=;\n{';'.join(columns)}\n")


def shl(m, folder, position="Hips"):
    unused = np.zeros((len(m.ms), 10))
    parts = [m.accelerometer, m.gyroscope, m.magnetometer, unused, m.barometer, unused[:, :2]]
    columns = {"time": START_MS + m.ms} | {str(i): c for i, c in enumerate(np.hstack(parts).T)}
    return write(folder / f"{position}_Motion.txt", columns, " ", header="")


def us_tmd(m, folder):
    names = ("accelerometer", "gyroscope", "magnetic_field", "pressure", "gyroscope_uncalibrated")
    lines = [
        f"{ms},android.sensor.{name},{','.join(map(str, row))}\n"
        for ms, *rows in zip(*m, np.ones((len(m.ms), 6)), strict=True)
        for name, row in zip(names, rows, strict=True)
    ]
    path = folder / f"sensorfile_U1_Bus_{START_MS}.csv"
    path.write_text("".join(lines))
    return path


def gnettrack(ids, levels, folder, raw=True):
    times = pd.date_range(LOCAL_START.floor("s"), periods=len(ids), freq="s")
    columns = {"Timestamp": times.strftime("%Y.%m.%d_%H.%M.%S"), "CellID": ids}
    if not raw:
        return write(
            folder / "cells.csv", columns | {"NetworkMode": ["LTE"] * len(ids), "RSRP": levels}
        )
    columns |= {"LAC": [7] * len(ids), "NetworkTech": ["4G"] * len(ids), "Level": levels}
    columns |= {
        "Longitude": (levels / 7).round(6),
        "Latitude": (levels / 9).round(6),
        "Operatorname": ["net"] * len(ids),
    }
    others = "Operator Node Qual SNR CQI LTERSSI ARFCN PSC Altitude Distance TA BAND"
    columns |= dict.fromkeys(others.split(), np.ones_like(ids))
    header = "\t".join(columns) + "\n"
    return write(folder / "cells.txt", columns | {"": pa.nulls(len(ids))}, "\t", header=header)
