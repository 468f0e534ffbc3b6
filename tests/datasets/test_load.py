import layouts
import numpy as np
import pandas as pd
import pytest
from layouts import START_MS
from pandas.testing import assert_frame_equal, assert_series_equal

import sktmd
from sktmd.datasets import labels
from sktmd.datasets.index import read_index

CLEAN = """path,start,end,mode,trip,person,fold
a.csv,0,22.5,walk,t1,01,0
a.csv,22.5,50,bus,t1,01,0
sub/b.csv,10,30,bus,t2,1,1
"""
HEADER, *ROWS = CLEAN.splitlines()
VARIANTS = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace("22.5", "22,5"),
    "byte order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "letter case": CLEAN.replace("bus,t1", "Bus ,t1").replace("path,start", "Path,START"),
    "spaces": CLEAN.replace(",", " , "),
    "title and empty rows": "\n".join(["My trips", "", HEADER, ",,,,,,", "# Monday", *ROWS, ""]),
    "unsorted": "\n".join([HEADER, ROWS[1], ROWS[0], ROWS[2]]),
    "a label twice": CLEAN + ROWS[0],
    "other names": CLEAN.replace("path,start,end,mode", "file,start (s),end_s,label"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
}


def barometer(path, start="2024-06-06 23:59:30"):
    time = pd.date_range(start, periods=60, freq="s") if start else np.arange(60)
    path.parent.mkdir(parents=True, exist_ok=True)
    pd.DataFrame({"time": time, "pressure": 1000}).to_csv(path, index=False)


@pytest.fixture
def load(tmp_path):
    barometer(tmp_path / "a.csv")
    barometer(tmp_path / "sub/b.csv", None)

    def load(content, **options):
        (tmp_path / "index.csv").write_bytes(content.encode())
        return sktmd.load_dataset(tmp_path / "index.csv", **options)

    return load


def test_rows_modes_and_columns(load):
    X, y = load(CLEAN)
    assert list(X) == ["recording", "trip", "start", "end", "path", "person", "fold"]
    assert X["start"].tolist() == [0, 5, 10, 15, 25, 30, 35, 40, 45, 10, 15, 20, 25]
    assert (y.name, y.tolist()) == ("mode", ["walk"] * 4 + ["bus"] * 9)
    assert X.iloc[-1, 4:].tolist() == ["sub/b.csv", "1", 1]
    assert X.attrs["dropped_rows"] == {"across_labels": 1, "unlabelled": 10}
    assert isinstance(X.index, pd.RangeIndex)


@pytest.mark.parametrize("variant", VARIANTS)
def test_an_index_as_people_type_it_equals_the_clean_one(variant, load):
    (X, y), (clean_X, clean_y) = load(VARIANTS[variant]), load(CLEAN)
    assert_frame_equal(X, clean_X)
    assert_series_equal(y, clean_y)


def test_a_frame_a_workbook_and_the_folder_are_indexes_too(load, tmp_path):
    X, y = load(CLEAN)
    frame = pd.read_csv(tmp_path / "index.csv", dtype={"person": str})
    frame.to_excel(tmp_path / "index.xlsx", index=False)
    for index in frame, tmp_path / "index.xlsx", tmp_path:
        other_X, other_y = sktmd.load_dataset(index, root=tmp_path)
        assert_frame_equal(other_X, X)
        assert_series_equal(other_y, y)


@pytest.mark.parametrize(
    "times",
    [
        "23:59:40,0:00:10",
        "11:59:40 PM,40",
        "2024-06-06 23:59:40,2024-06-07T00:00:10",
        "06.06.2024 23:59:40,07.06.2024 00:00:10",
    ],
)
def test_clock_times_across_midnight(times, load):
    X, _ = load(f"path,start,end,mode\na.csv,{times},bus")
    assert (X["start"].min(), X["end"].max()) == (10, 40)


def test_local_labels_of_an_epoch_clock_need_a_zone(load, tmp_path):
    time = START_MS - 8310 + 1000 * np.arange(120)  # from 08:42:00 UTC
    pd.DataFrame({"time": time, "pressure": 1000}).to_csv(tmp_path / "a.csv")
    local = "path,start,end,mode\na.csv,10:43,,bus"
    with pytest.raises(ValueError, match="timezone="):
        load(local)
    assert load(local, timezone="Europe/Berlin")[0]["start"].min() == 60
    assert load(local.replace("10:43", "2024-06-06T10:43+02:00"))[0]["start"].min() == 60


def test_labels_of_one_mode_join_and_each_file_is_read_once(load, monkeypatch):
    paths = []
    monkeypatch.setattr(labels, "read", lambda path: paths.append(path) or sktmd.read(path))
    X, _ = load("path,start,end,mode\na.csv,0,7,bus\n.\\a.csv,7,20,bus")
    assert (len(X), len(paths), set(X["trip"])) == (4, 1, {"a.csv"})


def test_one_file_at_a_time_gives_the_same(load, tmp_path):
    X, y = load(CLEAN, n_jobs=2)
    parts = [labels.load_file(part) for _, part in read_index(tmp_path).groupby("resolved_path")]
    assert_frame_equal(pd.concat([part[0] for part in parts], ignore_index=True), X)
    assert_series_equal(pd.concat([part[1] for part in parts], ignore_index=True), y)


def test_a_folder_for_each_mode(tmp_path, capsys):
    barometer(tmp_path / "Bus/ann/one.csv")
    (tmp_path / "Bus/README.txt").write_text("Rides")
    layouts.phyphox(layouts.motion(), tmp_path / "walk")
    X, y = sktmd.load_dataset(tmp_path, progress=True)
    assert dict(zip(X["trip"], y, strict=True)) == {
        "Bus/ann/one.csv": "bus",
        "walk/phyphox": "walk",
    }
    assert "2/2" in capsys.readouterr().err


def test_every_failed_file_is_named(load, tmp_path):
    (tmp_path / "empty.csv").touch()
    index = "path,mode\nlost.csv,bus\na.csv,bus\nempty.csv,walk"
    failures = r"2 of 3 .*lost\.csv: No such.*empty\.csv: The file is empty"
    with pytest.raises(ValueError, match=failures):
        load(index)
    with pytest.warns(UserWarning, match=failures):
        assert len(load(index, on_error="skip")[0]) == 12


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("", "lists no files"),
        ("a.csv,0,10,bus\na.csv,10,20,", "Row 3 has no mode"),
        ("a.csv,soon,10,bus", "Row 2 has 'soon' as its start"),
        ("a.csv,0,10,5,bus", "Row 2 has a cell under no header"),
        ("a.csv,20,10,bus", "ends before it starts"),
        ("a.csv,0,30,bus\na.csv,20,40,walk", "overlap from 20.0 to 30.0 s"),
        ("a.csv,,,bus\na.csv,,,walk", "overlap"),
        ("a.csv,500,600,bus", "No label lies within"),
        ("a.csv,1,2,bus", "No label covers a whole row"),
        ("a.csv,06/07/2024 10:00,,bus", "the day or the month"),
        ("sub/b.csv,8:00,9:00,bus", "does not say when it began"),
    ],
)
def test_wrong_labels(rows, cause, load):
    with pytest.raises(ValueError, match=cause):
        load(f"path,start,end,mode\n{rows}")


@pytest.mark.parametrize("folder", ["journeys", "spliced"])
def test_real_labels(folder, shared):
    X, y = sktmd.load_dataset(shared / "data" / folder)
    index = pd.read_csv(shared / "data" / folder / "index.csv")
    labelled_s = (index["end"] - index["start"]).groupby(index["mode"]).sum()
    loaded_s = (X["end"] - X["start"]).groupby(y).sum()
    assert (loaded_s / labelled_s).between(0.9, 1).all()


def test_a_label_outside_its_recording_is_named(load):
    with pytest.warns(UserWarning, match=r"a\.csv has no data for 1 .* 'bus' from 3600 to 3630 s"):
        _, y = load("path,start,end,mode\na.csv,0,30,walk\na.csv,00:59:30,01:00:00,bus\n")
    assert set(y) == {"walk"}


def test_the_side_files_of_an_shl_day_are_no_recordings(tmp_path):
    for name in "one/Hips_Motion", "one/Label", "two/Bag_Motion", "two/Hand_Motion", "two/Label":
        path = tmp_path / "bus" / f"{name}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    expected = ["bus/one", "bus/two/Bag_Motion.txt", "bus/two/Hand_Motion.txt"]
    assert read_index(tmp_path)["path"].tolist() == expected


def test_letter_case_makes_no_second_person_or_trip(load):
    X, _ = load("path,mode,trip,person\na.csv,walk,Monday,Ann\nsub/b.csv,bus,monday,ANN\n")
    assert (set(X["trip"]), set(X["person"])) == ({"Monday"}, {"Ann"})
