import re
import subprocess
import sys
import zipfile

import layouts
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from layouts import LOCAL_START, START, START_MS, G
from numpy.testing import assert_allclose

import sktmd
from sktmd.io import delimited

MOTION = layouts.motion()
FRAME = layouts.plain_frame(MOTION)
CLEAN = FRAME.to_csv(index=False, lineterminator="\n", float_format="%.6f")
HEADER, *ROWS = CLEAN.splitlines()
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
VARIANTS = {
    "semicolons and decimal commas": SEMICOLONS,
    "quoted decimal commas": re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', CLEAN),
    "thousands": SEMICOLONS.replace(";100", ";1.00"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "byte order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "letter case": CLEAN.upper(),
    "empty rows": "\n".join(["", HEADER, *ROWS[:9], "", " ", ",,,", "," * 10, *ROWS[9:], "", ""]),
    "title": "My ride, with time and pressure\n# by me; today\n\n" + CLEAN,
    "unsorted": "\n".join([HEADER, *ROWS[::-1]]),
    "trailing separators": "\n".join([HEADER, *(row + "," for row in ROWS)]),
    "repeated header": "\n".join([HEADER, *ROWS[:9], HEADER, *ROWS[9:]]),
    "unicode minus": CLEAN.replace("-", "\u2212"),
    "a stray quotation mark": "\n".join([HEADER, *ROWS[:9], '"' + ROWS[9], *ROWS[10:]]),
    "two stray quotation marks": "\n".join(
        [HEADER, *(f'"{row}' if i in (3, 30) else row for i, row in enumerate(ROWS))]
    ),
    "a note of two lines": "\n".join(
        [f"note,{HEADER}", f'"one\nand two",{ROWS[0]}', *(f",{row}" for row in ROWS[1:])]
    ),
    "a note in Latin-1": f"{HEADER},note,more\n{CLEAN.split(maxsplit=1)[1]}".replace(
        ROWS[5], ROWS[5] + ",café"
    ).encode("latin-1"),
    "no last line end": CLEAN.rstrip(),
}


def read_text(folder, content, **options):
    (folder / "ride.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return sktmd.read(folder / "ride.csv", **options)


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_table_as_people_save_it_equals_the_clean_one(variant, tmp_path):
    assert read_text(tmp_path, VARIANTS[variant]) == read_text(tmp_path, CLEAN)


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_file_of_many_blocks_reads_like_one_of_a_single_block(variant, tmp_path, monkeypatch):
    whole = read_text(tmp_path, VARIANTS[variant])
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 700)
    in_blocks = read_text(tmp_path, VARIANTS[variant])
    assert (in_blocks, in_blocks.dropped) == (whole, whole.dropped)


@pytest.mark.parametrize("late", ["1000.5", "", "oops"])
def test_a_column_may_change_its_kind_in_a_later_block(late, tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 1)
    recording = read_text(tmp_path, f"t,p\n0,\n1,1001\n2,1002\n3,{late}\n4,1003\n")
    expected = [1001, 1002, 1000.5, 1003] if late == "1000.5" else [1001, 1002, 1003]
    assert recording["barometer"]["pressure"].tolist() == expected
    assert recording.dropped == {"barometer": late == "oops"}


@pytest.mark.parametrize("block_bytes", [1, 2**20])
@pytest.mark.parametrize("lost", [8, 11, 30, 90])
def test_a_cut_off_last_line_is_dropped_and_counted(lost, block_bytes, tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", block_bytes)
    recording = read_text(tmp_path, CLEAN[:-lost])
    assert recording == read_text(tmp_path, "\n".join([HEADER, *ROWS[:-1]]))
    assert recording.describe()["dropped"].tolist() == [1] * 4


def test_empty_cells_are_silence_and_unreadable_cells_are_counted(tmp_path):
    lines = "0,0,0,9.8,1000", "0.1,0,0,9.8", "0.2,0,oops,9.8,", "0.3,,,,1001", "0.4,0,0,9.8,999"
    table = read_text(tmp_path, "\n".join(["t,ax,ay,az,p", *lines])).describe()
    assert table[["samples", "dropped"]].to_numpy().tolist() == [[3, 1], [3, 0]]


@pytest.mark.parametrize(
    ("name", "time", "start"),
    [
        ("time", MOTION.time, None),
        ("time_ms", MOTION.ms, None),
        ("Time [ms]", MOTION.ms, None),
        ("timestamp", START_MS + MOTION.ms, START),
        ("timestamp", (START_MS + MOTION.ms) / 1000, START),
        ("timestamp", (START_MS + MOTION.ms) * 10**6, START),
        ("time", pd.to_timedelta(MOTION.ms, "ms"), None),
        ("time", layouts.stamps(MOTION), LOCAL_START),
        ("time", layouts.stamps(MOTION) + "Z", START),
        ("time", layouts.stamps(MOTION).str.replace("2024-06-06", "06.06.2024"), LOCAL_START),
        ("time", layouts.stamps(MOTION).str[12:] + " AM", None),
    ],
)
def test_forms_of_time(name, time, start):
    recording = sktmd.read(FRAME.drop(columns="time").assign(**{name: time}))
    assert recording.start_time == start
    assert_allclose(recording["gyroscope"].index, MOTION.time, atol=1e-6)


def test_cells_tell_no_signal_from_an_unreadable_level():
    frame = pd.DataFrame({"time": range(4), "cell_id": [*"aabb"], "level": ["-90", "", "?", "-80"]})
    recording = sktmd.read(frame)
    assert_allclose(recording["cell"]["level"], [-90, np.nan, -80])
    assert recording.dropped == {"cell": 1}


def test_nan_in_parquet_is_an_empty_cell(tmp_path):
    nan = np.nan
    columns = {"time": [0.0, 1, 2], "cell_id": [7, nan, 8], "level": [-80, nan, -81]}
    pq.write_table(pa.table(columns | {"p": [nan, 1000, nan]}), tmp_path / "ride.parquet")
    table = sktmd.read(tmp_path / "ride.parquet").describe()
    assert table[["samples", "dropped"]].to_numpy().tolist() == [[1, 0], [2, 0]]


@pytest.mark.parametrize("dtype", ["Sparse[float]", ">f8", "Int64", "float32", "double[pyarrow]"])
def test_numbers_of_any_dtype(dtype):
    frame = pd.DataFrame({"time": [0.0, 1.0], "pressure": [1000.0, 1001.0]})
    assert sktmd.read(frame.astype({"pressure": dtype})) == sktmd.read(frame)


def test_seconds_keep_their_zero_and_the_frame_is_untouched():
    frame = FRAME.assign(time=FRAME["time"] - 2.5)
    before = frame.copy()
    assert_allclose(sktmd.read(frame.set_index("time"))["barometer"].index, frame["time"])
    assert frame.equals(before)


def test_a_recording_shares_no_memory_with_the_frame():
    frame = pd.DataFrame({"time": [0.0, 1.0], "pressure": [1000.0, 1001.0]})
    samples = sktmd.read(frame).samples("barometer")
    frame.iloc[0] = [0.5, 999.0]
    assert (samples.time[0], samples.values[0, 0]) == (0, 1000)


def test_timezone_places_the_start():
    frame = FRAME.assign(time=START_MS + MOTION.ms)
    assert sktmd.read(frame, timezone="Asia/Tokyo").start_time.hour == 17


def test_a_unit_that_is_no_text_is_named():
    with pytest.raises(ValueError, match=r"Unknown unit \['ms'\] for time"):
        sktmd.read(FRAME, units={"time": ["ms"]})


def test_columns_and_units():
    frame = pd.DataFrame(MOTION.accelerometer / G, columns=[*"uvw"]).assign(clock=MOTION.ms)
    frame[["Gyro X (°/s)", "Gyro Y (°/s)", "Gyro Z (°/s)"]] = np.degrees(MOTION.gyroscope)
    recording = sktmd.read(
        frame,
        columns={"time": "clock", "accelerometer": [*"uvw"]},
        units={"time": "ms", "accelerometer": "g"},
    )
    assert_allclose(recording["accelerometer"].index, MOTION.time)
    assert_allclose(recording["accelerometer"], MOTION.accelerometer)
    assert_allclose(recording["gyroscope"], MOTION.gyroscope)


def test_tables_named_for_their_sensors_share_a_clock(tmp_path):
    for name, late in ("accelerometer", 0), ("gyroscope", 1500):
        columns = layouts.axes("{}", getattr(MOTION, name))
        layouts.write(tmp_path / f"{name}.csv", {"time": START_MS + MOTION.ms + late} | columns)
    assert_allclose(sktmd.read(tmp_path).describe()["start_s"], [0, 1.5])


def test_a_stray_row_and_a_hole_give_no_rows():
    seconds = np.concatenate([[-45 * 3600], np.arange(20), 1520 + np.arange(20)])
    recording = sktmd.read(pd.DataFrame({"time": START_MS + seconds * 1000, "pressure": 1000}))
    assert recording.start_time == START
    assert sktmd.make_windows(recording, 10)["start"].tolist() == [0, 10, 1520, 1530]


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (FRAME.assign(time=MOTION.ms), "unit is unclear.*units="),
        (FRAME.assign(time=np.arange(300)), "unit is unclear"),
        (FRAME[["pressure"]].assign(time=np.arange(300) * 1000), "unit is unclear"),
        (FRAME.assign(time=1.5e12 + MOTION.ms * 1e6), "unit is unclear"),
        (FRAME.assign(time=45_000 + MOTION.time / 86_400), "day numbers"),
        (FRAME.assign(time=layouts.stamps(MOTION).str[:19]), "lost their fractions"),
        (FRAME.assign(time="01/02/2024 10:00:00"), "the day or the month"),
        (FRAME.assign(pressure="1,013"), "decimals or thousands"),
        (FRAME.assign(pressure="high"), "'pressure' are empty or unreadable"),
        (FRAME.drop(columns="time"), "no time column.*columns="),
        (FRAME.drop(columns="gyro_y"), "lacks gyro_y"),
        (FRAME.assign(baro=1, p=2).drop(columns="pressure"), "could be pressure"),
        (FRAME.rename(columns={"pressure": "pressure (psi)"}), "Unknown unit 'psi'"),
        (FRAME.filter(regex="time|acc") / [1, G, G, G], "looks like g.*units="),
        (pd.DataFrame({"time": MOTION.time, "gx": 0, "gy": 0, "gz": G}), "looks like gravity"),
    ],
)
def test_what_is_ambiguous_is_refused_by_name(frame, cause):
    with pytest.raises(ValueError, match=cause):
        sktmd.read(frame)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"columns": {"clock": "time"}}, "maps our names"),
        ({"columns": {"time": "clock"}}, "'clock', which is not among"),
        ({"columns": {"gyroscope": "x"}}, "needs 3 names"),
        ({"units": {"acc": "g"}}, "none of"),
        ({"platform": "windows"}, "platform must be"),
        ({"timezone": "Moon/Base"}, "Unknown timezone"),
    ],
)
def test_wrong_arguments(options, cause):
    with pytest.raises(ValueError, match=cause):
        sktmd.read(FRAME, **options)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (HEADER, "no samples"),
        ("Dear diary,\ntoday I took the bus.", "no time column"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "neither UTF-8 text nor"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        (CLEAN.replace(".", ","), "more cells"),
    ],
    ids=range(6),
)
def test_a_bad_file_gets_one_line_with_its_name(content, cause, tmp_path):
    with pytest.raises(ValueError, match=rf"\A.*ride\.csv: .*{cause}.*\Z"):
        read_text(tmp_path, content)


@pytest.mark.parametrize(
    "write",
    [
        layouts.plain_parquet,
        layouts.plain_excel,
        layouts.sensor_logger_json,
        lambda m, folder: layouts.zipped(layouts.phyphox(m, folder)),
    ],
)
def test_a_truncated_container_is_named(write, tmp_path):
    path = write(MOTION, tmp_path)
    path.write_bytes(path.read_bytes()[:3000])
    with pytest.raises(ValueError, match=f"{path.name}: .*cut off"):
        sktmd.read(path)


def test_a_missing_file_and_several_recordings(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"nothing\.csv"):
        sktmd.read(tmp_path / "nothing.csv")
    layouts.phyphox(MOTION, tmp_path / "a")
    layouts.phyphox(MOTION, tmp_path / "b")
    with pytest.raises(ValueError, match="not one export"):
        sktmd.read(tmp_path)


def test_a_zip_is_refused_by_its_declared_size(tmp_path):
    with zipfile.ZipFile(tmp_path / "big.zip", "w") as archive:
        archive.writestr("Accelerometer.csv", CLEAN)
        archive.infolist()[0].file_size = 40 * 2**30
    with pytest.raises(ValueError, match="40 GiB, and the limit is 32"):
        sktmd.read(tmp_path / "big.zip")


def test_reading_imports_no_heavy_library():
    heavy = {"sklearn", "numba", "scipy", "python_calamine", "openpyxl"}
    code = f"import sys, sktmd.io.read; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
