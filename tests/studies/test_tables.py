import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

import sktmd
from sktmd.recording import cache
from sktmd.studies import store


def write(index, folder, model="collin", **options):
    return sktmd.write_features(index, folder, model, **options)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_tables_hold_the_rows_and_features_of_the_data_set(index, folder):
    sktmd.clear_cache()
    assert write(index, folder) == {"written": 6, "kept": 0, "skipped": 0}
    assert not cache._store
    X, y = sktmd.load_features(folder)
    rows, modes = sktmd.load_dataset(index)
    features = sktmd.make_collin()["features"].transform(rows)
    pd.testing.assert_frame_equal(X, rows.assign(recording=rows["path"]).join(features))
    pd.testing.assert_series_equal(y, modes)
    assert X.attrs["dropped_rows"] == rows.attrs["dropped_rows"]


def test_a_killed_run_resumes(index, folder, tmp_path):
    code = """
import os, sys, sktmd, pyarrow.parquet as pq
def dying(table, path, whole=pq.write_table, **options):
    whole(table, path, **options)
    if "trip-002" in path.name:
        os.truncate(path, 100)
        os._exit(9)
pq.write_table = dying
sktmd.write_features(*sys.argv[1:], "collin")
"""
    assert subprocess.run([sys.executable, "-c", code, index, folder]).returncode == 9
    finished = {path: path.stat().st_mtime_ns for path in folder.glob("*.parquet")}
    with pytest.raises(ValueError, match=r"no finished table for .*trip-002.* and 3 more"):
        sktmd.load_features(folder)
    assert write(index, folder) == {"written": 4, "kept": 2, "skipped": 0}
    assert finished == {path: path.stat().st_mtime_ns for path in finished}
    write(index, tmp_path / "whole")
    assert sktmd.load_features(folder)[0].equals(sktmd.load_features(tmp_path / "whole")[0])


@pytest.mark.parametrize(
    "options",
    [
        {"step_s": 4},
        {"units": {"time": "s"}},
        {"model": sktmd.make_collin().set_params(features__window_s=4.0)},
    ],
)
def test_changed_settings_are_noticed(options, index, folder):
    write(index, folder)
    assert write(index, folder, **options)["written"] == 6
    assert write(index, folder, **options)["kept"] == 6


def test_changed_labels_inputs_and_lists_of_files_are_noticed(index, folder, edit):
    def brought_up_to_date(name, written):
        with pytest.raises(ValueError, match=f"out of date.*{name}"):
            sktmd.load_features(folder)
        assert len(sktmd.load_features(folder, check_inputs=False)[0])
        assert write(index, folder)["written"] == written
        return sktmd.load_features(folder)

    write(index, folder)
    edit(lambda labels: labels.assign(mode=labels["mode"].mask(labels.index == 0, "bus")))
    assert "bus" in set(brought_up_to_date("trip-000", 1)[1])
    path = index.parent / "trip-001.parquet"
    pd.read_parquet(path).loc[:50].to_parquet(path)
    with pytest.warns(UserWarning, match="no data for 1 of its labels"):
        X, _ = brought_up_to_date("trip-001", 1)
    assert X.query("path == @path.name")["end"].max() < 51
    edit(lambda labels: labels[labels["path"] != path.name])
    assert path.name not in set(brought_up_to_date("trip-001", 0)[0]["path"])


def test_tables_outlive_their_recordings_and_may_move(index, folder):
    write(index, folder)
    X, _ = sktmd.load_features(folder)
    for path in index.parent.glob("*.parquet"):
        path.unlink()
    assert write(index, folder)["kept"] == 6
    shutil.rmtree(index.parent)
    assert sktmd.load_features(folder.rename(folder.with_name("moved")))[0].equals(X)


def test_a_bad_file_costs_only_itself_and_its_old_table_is_not_used(index, folder):
    write(index, folder, step_s=4)
    (index.parent / "trip-000.parquet").write_text("nothing,useful\n1,2\n")
    with pytest.raises(ValueError, match=r"1 of 6 files .*trip-000"):
        write(index, folder)
    with pytest.raises(ValueError, match="no finished table"):
        sktmd.load_features(folder)
    with pytest.warns(UserWarning, match="trip-000"):
        assert write(index, folder, on_error="skip") == {"written": 0, "kept": 5, "skipped": 1}
    with pytest.warns(UserWarning, match="leaves out .*trip-000"):
        assert sktmd.load_features(folder)[0]["path"].nunique() == 5


def test_a_file_whose_labels_cover_no_row_adds_none(index, folder, edit):
    edit(lambda labels: labels.assign(end=labels["end"].mask(labels.index < 2, labels.start + 1)))
    write(index, folder, "detector")
    assert sktmd.load_features(folder)[0]["path"].nunique() == 5


def test_other_files_are_left_alone(index, folder):
    write(index, folder)
    taken = min(folder.glob("*.parquet"))
    for path in taken, folder / "mine.parquet":
        pd.DataFrame({"mine": [1]}).to_parquet(path)
    with pytest.raises(ValueError, match="sktmd did not write it"):
        write(index, folder, step_s=4)
    assert all("mine" in pd.read_parquet(path) for path in (taken, folder / "mine.parquet"))

    (folder / store.MANIFEST).write_text("[]")
    before = contents(folder)
    with pytest.raises(ValueError, match="sktmd did not write it"):
        write(index, folder)
    assert contents(folder) == before


def test_tables_cannot_become_a_mode_of_their_study(index, tmp_path):
    (tmp_path / "modes" / "car").mkdir(parents=True)
    shutil.copy(index.parent / "trip-000.parquet", tmp_path / "modes" / "car")
    with pytest.raises(ValueError, match="taken for recordings"):
        write(tmp_path / "modes", tmp_path / "modes" / "tables")


def test_damage_is_noticed(index, folder):
    write(index, folder)
    path = min(folder.glob("*.parquet"))
    content = bytearray(path.read_bytes())
    content[600:800] = bytes(200)
    path.write_bytes(content)
    with pytest.raises(ValueError, match=f"{path.name} is damaged"):
        sktmd.load_features(folder)


def test_a_newer_format_is_refused_and_kept(index, folder, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(store, "FORMAT", store.FORMAT + 1)
        write(index, folder)
    before = contents(folder)
    for action in lambda: sktmd.load_features(folder), lambda: write(index, folder):
        with pytest.raises(ValueError, match="Install a newer sktmd"):
            action()
    assert contents(folder) == before
    (folder / store.MANIFEST).unlink()
    with pytest.raises(ValueError, match="Install a newer sktmd"):
        write(index, folder)


def test_tables_of_the_first_format_open_and_train():
    folder = Path(__file__).with_name("version-1")
    assert json.loads((folder / store.MANIFEST).read_text())["format"] == 1
    X, y = sktmd.load_features(folder)
    model = sktmd.on_recordings(sktmd.on_tables(X).fit(X, y))
    assert y.value_counts().to_dict() == {"walk": 24, "car": 24}
    for mode in "walk", "car":
        rows = sktmd.make_windows(sktmd.simulate_recording([(mode, 120)], random_state=0))
        assert np.mean(model.predict(rows) == mode) > 0.8


def test_features_that_cannot_be_stored_are_refused(index, folder):
    featurizer, classifier = sktmd.make_collin().steps
    scaled = "features", Pipeline([featurizer, ("scale", StandardScaler())])
    for model, message in [
        (sktmd.make_mstmd("raw"), "Raw windows"),
        (Pipeline([scaled, classifier]), "only sktmd's own"),
        (classifier[1], "Expected a pipeline"),
        ("best", "'collin'"),
    ]:
        with pytest.raises(ValueError, match=message):
            write(index, folder, model)
    assert not folder.exists()
