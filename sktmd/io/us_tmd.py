"""The raw logs of the US-TMD data set: no header, and a line for each event of any sensor."""

import re

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sktmd.io.cells import numbers
from sktmd.io.delimited import read_headless
from sktmd.io.files import File
from sktmd.io.signals import Signals
from sktmd.recording.sensors import SENSORS

_NAMES = {
    "accelerometer": "accelerometer",
    "gyroscope": "gyroscope",
    "magnetometer": "magnetic_field",
    "barometer": "pressure",
    "linear_acceleration": "linear_acceleration",
}


def recognises(head: bytes) -> bool:
    """Whether a file begins like such a log."""
    line = rb"(?m)^(?:\xef\xbb\xbf)?\d+,android\.sensor\.\w+,"
    return b"android" in head and re.search(line, head) is not None


def read(file: File) -> Signals:
    """Read a log. The start time is the epoch number that ends the file's name."""
    stamp = re.search(r"_(\d{13})$", file.stem)
    signals = Signals(pd.Timestamp(int(stamp[1]), unit="ms", tz="UTC") if stamp else None)
    # Lines differ in length, so each is read as one cell and split afterwards.
    lines = read_headless(file, "\x1f", 1, column_types={"0": pa.string()}).table["0"]
    lines = lines.filter(pc.match_substring_regex(lines, f"\\.(?:{'|'.join(_NAMES.values())}),"))
    cells = pc.split_pattern(lines, ",").combine_chunks()
    names, lengths = pc.list_element(cells, 1), pc.list_value_length(cells)
    for sensor, name in _NAMES.items():
        if sensor == "linear_acceleration" and "accelerometer" in signals.sensors:
            continue
        width = 2 + len(SENSORS[sensor].columns)
        own = pc.equal(names, f"android.sensor.{name}")
        rows = cells.filter(pc.and_(own, pc.greater_equal(lengths, width)))
        time, _, *columns = (
            pc.list_element(rows, i).to_pandas().rename(name) for i in range(width)
        )
        signals.add(sensor, numbers(time) / 1000, columns, broken=own.true_count - len(rows))
    return signals
