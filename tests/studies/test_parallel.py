import os
import warnings
from functools import partial

import joblib
import numpy as np
import pandas as pd
import pyarrow
import pytest
from sklearn.model_selection import GridSearchCV, GroupKFold
from threadpoolctl import threadpool_info

import sktmd
from sktmd.cli.main import main
from sktmd.studies import write
from sktmd.studies.jobs import each_file


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        yield cluster


def run_jobs(index, folder, *flags):
    """What features and detect give."""
    folder.mkdir()
    tables, legs = folder / "tables", folder / "legs.csv"
    for command in [
        ["features", index, "--recipe", "collin", "--output", tables],
        ["detect", index.parent, "--output", legs],
    ]:
        assert main([*map(str, command), *flags]) == 0
    return sktmd.load_features(tables)[0].to_csv(), legs.read_text()


def make_killer(marker):
    """A function that ends the first worker to call it. It is local, so it travels by value."""
    own = os.getpid()

    def kill_once():
        if os.getpid() != own and not marker.exists():
            marker.touch()
            os._exit(1)

    return kill_once


def thread_counts():
    def count(path):
        return pyarrow.cpu_count(), *(pool["num_threads"] for pool in threadpool_info())

    return {n for counts in each_file(count, [("a",), ("b",)], 2) for n in counts}


def test_two_processes_give_the_serial_result_on_their_share_of_cores(index, tmp_path):
    assert run_jobs(index, tmp_path / "two", "--jobs", "2") == run_jobs(index, tmp_path / "one")
    assert max(thread_counts()) <= max(1, joblib.cpu_count() // 2)


def test_a_workers_warnings_name_the_file():
    with pytest.warns(UserWarning, match="ride.csv: odd"):
        list(each_file(lambda path: warnings.warn("odd", stacklevel=1), [("ride.csv",)], 2))


def test_a_dead_process_is_a_plain_error(tmp_path):
    kill_once = make_killer(tmp_path / "killed")
    with pytest.raises(ChildProcessError, match="lack of memory"):
        list(each_file(lambda path: kill_once(), [("a",), ("b",)], 2))


def test_a_cluster_gives_the_serial_result(cluster, index, tmp_path, capsys):
    flags = "--scheduler", cluster.scheduler_address
    assert run_jobs(index, tmp_path / "dask", *flags) == run_jobs(index, tmp_path / "one")
    capsys.readouterr()
    for source in index, tmp_path / "one" / "tables":
        command = ["evaluate", str(source), "--recipe", "collin", "--folds", "2"]
        assert main(command) == main([*command, *flags]) == 0
        scores = [line for line in capsys.readouterr().out.splitlines() if "%" in line]
        assert scores[: len(scores) // 2] == scores[len(scores) // 2 :] != []
    with sktmd.use_dask(cluster.scheduler_address):
        assert thread_counts() == {1}
        assert os.getpid() not in each_file(lambda path: os.getpid(), [("a",)], 1)


def test_features_outlive_a_worker(cluster, index, tmp_path, monkeypatch):
    def stumbling(path, *arguments, kill_once, work):
        if path.stem == "trip-003":
            kill_once()
        return work(path, *arguments)

    sktmd.write_features(index, tmp_path / "one", "collin")
    kill_once, work = make_killer(tmp_path / "killed"), write._write_table
    with sktmd.use_dask(cluster.scheduler_address), monkeypatch.context() as patch:
        job = partial(stumbling, kill_once=kill_once, work=work)
        patch.setattr(write, "each_file", lambda _, *rest: each_file(job, *rest))
        sktmd.write_features(index, tmp_path / "dask", "collin")
    assert (tmp_path / "killed").exists()
    tables = (sktmd.load_features(tmp_path / name)[0] for name in ("one", "dask"))
    pd.testing.assert_frame_equal(*tables)


def test_a_search_outlives_the_worker_that_holds_its_rows(cluster, index, tmp_path):
    X, y = sktmd.load_dataset(index, step_s=1)
    kill_once = make_killer(tmp_path / "killed")

    def score(model, X, y):
        if model["features"].window_s == 4:
            kill_once()
        return model.predict_proba(X).max(axis=1).mean()

    def search():
        grid = {"features__window_s": [3, 4, 5]}
        search = GridSearchCV(sktmd.make_collin(), grid, scoring=score, cv=GroupKFold(3))
        return search.fit(X, y, groups=X["trip"]).cv_results_["mean_test_score"]

    serial = search()
    with sktmd.use_dask(cluster.scheduler_address):
        np.testing.assert_array_equal(search(), serial)
        assert (tmp_path / "killed").exists()
