"""Time ``sktmd.read`` against ``pyarrow.csv.read_csv`` on the same large files.

Run ``python benchmarks/reading.py``. It fails if reading costs more than twice pyarrow's parsing,
or if ten times the rows cost more than 13 times as much. Times are CPU time on one thread.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from timing import cpu_seconds, report

import sktmd

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import layouts

MAX_RATIO, MAX_GROWTH = 2, 13
# Sensor Logger's other acceleration files are not parsed, which would flatter the ratio.
_UNREAD = ("Accelerometer", "Gravity", "AccelerometerUncalibrated")


def motion(rows: int) -> layouts.Motion:
    """Made-up motion in which the slower sensors repeat their values, as in real logs."""
    m, row = layouts.motion(samples=rows), np.arange(rows)
    return m._replace(magnetometer=m.magnetometer[row // 2], barometer=m.barometer[row // 10])


def gnettrack(m: layouts.Motion, folder: Path) -> Path:
    levels = (m.gyroscope[:, 0] * 5 - 90).astype(int)
    return layouts.gnettrack(np.arange(len(levels)) // 60 % 500, levels, folder)


# For each layout: its writer, and what pyarrow must be told to parse it.
CASES: dict[str, tuple[Callable[..., Path], dict]] = {
    "plain table": (layouts.plain_csv, {}),
    "Sensor Logger, Android": (partial(layouts.sensor_logger, without=_UNREAD), {}),
    "Sensor Logger, iOS": (partial(layouts.sensor_logger, platform="ios", without=_UNREAD[2:]), {}),
    "phyphox": (
        partial(layouts.phyphox, platform="ios", separator=";", decimal=","),
        {"separator": ";", "decimal": ","},
    ),
    "Physics Toolbox, seconds": (layouts.physics_toolbox, {"separator": ";", "decimal": ","}),
    "Physics Toolbox, clock": (
        partial(layouts.physics_toolbox, clock=True),
        {"separator": ";", "decimal": ","},
    ),
    "AndroSensor": (layouts.androsensor, {"separator": ";", "skip": 1}),
    "SHL motion": (layouts.shl, {"separator": " ", "skip": 1}),
    "G-NetTrack Pro": (gnettrack, {"separator": "\t", "skip": 1}),
}


def parse(path: Path, separator: str = ",", decimal: str = ".", skip: int = 0) -> None:
    for file in path.glob("*.csv") if path.is_dir() else [path]:
        if file.stat().st_size:
            pyarrow.csv.read_csv(
                file,
                pyarrow.csv.ReadOptions(skip_rows=skip, autogenerate_column_names=bool(skip)),
                pyarrow.csv.ParseOptions(delimiter=separator),
                pyarrow.csv.ConvertOptions(decimal_point=decimal),
            )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000, help="rows of the large files")
    rows = parser.parse_args().rows
    pa.set_cpu_count(1)
    small, large = motion(rows // 10), motion(rows)
    met = []
    for name, (write, dialect) in CASES.items():
        with tempfile.TemporaryDirectory() as folder:
            small_s = cpu_seconds(partial(sktmd.read, write(small, Path(folder))))
            path = write(large, Path(folder))
            large_s = cpu_seconds(partial(sktmd.read, path))
            pyarrow_s = cpu_seconds(partial(parse, path, **dialect))
        met.append(report(f"{name}, against pyarrow", large_s / pyarrow_s, at_most=MAX_RATIO))
        met.append(report(f"{name}, ten times the rows", large_s / small_s, at_most=MAX_GROWTH))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
