import json
import subprocess
import sys

import layouts
import numpy as np
import pandas as pd
import pytest
from made_up import clock, noisy
from sklearn.dummy import DummyClassifier

import sktmd
from sktmd.cli import recordings, studies
from sktmd.cli.main import main
from sktmd.evaluation import report


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


def write(path, recording=None, start=None):
    """The accelerometer as a plain table; by default with a pause from 20 to 50 s."""
    recording = recording or noisy(time=np.append(clock(20, 20), 50 + clock(20, 20)))
    table = recording["accelerometer"].add_prefix("acc_")
    if start is not None:
        table.index = pd.Timestamp(start) + pd.to_timedelta(table.index, "s").round("ms")
    table.to_csv(path, index_label="time" if start else "time (s)")
    return path


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    X, y = sktmd.simulate_trips(
        6, modes=["walk", "car"], n_legs=1, leg_s=60, rate_hz=20, random_state=0
    )
    trips = X.assign(mode=y).drop_duplicates("trip")
    paths = [write(folder / f"{r.name}.csv", r).name for r in trips["recording"]]
    pd.DataFrame({"path": paths, "mode": trips["mode"]}).to_csv(folder / "index.csv", index=False)
    return folder / "index.csv"


def imported_by(*arguments):
    code = "import sys; from sktmd.cli.main import main; assert not main(); print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code, *arguments], text=True).split())


def test_commands_import_only_what_they_need():
    assert not imported_by("--help") & {"numpy", "pandas", "sklearn"}
    heavy = {"tensorflow", "keras", "lightgbm", "matplotlib", "imblearn", "onnx"}
    assert not imported_by("detect", write("ride.csv")) & heavy


def test_the_module_runs_as_the_command():
    out = subprocess.check_output([sys.executable, "-m", "sktmd", "--version"], text=True)
    assert out.split() == ["sktmd", sktmd.__version__]


def test_detect_prints_the_legs_and_names_stay_text(run):
    status, out, err = run("detect", write("[bold]ride\x1b[2J.csv"))
    assert (status, err) == (0, "")
    assert "no data" in out
    assert "[bold]ride\\x1b[2J.csv" in out


@pytest.mark.parametrize("suffix", ["csv", "json", "parquet"])
def test_detect_writes_the_legs(suffix, run):
    assert run("detect", write("ride.csv"), "--output", f"legs.{suffix}")[:2] == (0, "")
    legs = getattr(pd, f"read_{suffix}")(f"legs.{suffix}")
    pd.testing.assert_frame_equal(legs, sktmd.detect("ride.csv"), check_dtype=False, atol=1e-4)


@pytest.mark.parametrize("suffix", ["csv", "json", "parquet"])
def test_files_with_and_without_a_clock_share_an_output(suffix, run):
    files = write("dated.csv", start="2024-05-06 07:00+02:00"), write("plain.csv")
    assert run("detect", *files, "--output", f"legs.{suffix}")[0] == 0
    starts = getattr(pd, f"read_{suffix}")(f"legs.{suffix}").groupby("recording")["start"].first()
    assert pd.Timestamp(starts["dated.csv"]) == pd.Timestamp("2024-05-06 05:00Z")
    assert float(starts["plain.csv"]) == 0


def test_a_name_is_no_formula_and_equal_names_are_told_apart(run, tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
    files = [write("=1+1.csv"), write("a/ride.csv"), write("b/ride.csv")]
    run("detect", *files, "--output", "legs.csv")
    assert pd.read_csv("legs.csv")["recording"].unique().tolist() == ["'=1+1.csv", *files[1:]]


def test_a_bad_file_costs_only_itself(run, tmp_path, monkeypatch):
    def stumbling(path, *arguments, detect_file=recordings.detect_file):
        return {}["surprise"] if path.name == "odd.csv" else detect_file(path, *arguments)

    monkeypatch.setattr(recordings, "detect_file", stumbling)
    (tmp_path / "bad.csv").write_text("nothing,useful\n1,2\n")
    files = ["bad.csv", write("one.csv"), "absent.csv", "odd.csv", write("two.csv")]
    status, _, err = run("detect", *files, "--output", "legs.json", "--report", "diary.html")
    errors = [line for line in err.splitlines() if line.startswith("Error")]
    assert status == 1
    assert [line.split(": ")[1] for line in errors] == ["bad.csv", "absent.csv", "odd.csv"]
    legs = json.loads((tmp_path / "legs.json").read_text())
    assert {leg["recording"] for leg in legs} == {"one.csv", "two.csv"}
    assert "two.csv" in (tmp_path / "diary.html").read_text()


def test_detect_takes_folders_exports_and_patterns(run, tmp_path):
    (tmp_path / "week" / "monday").mkdir(parents=True)
    write("week/one.csv"), write("week/monday/two.csv")
    export = layouts.sensor_logger(layouts.motion(samples=900), tmp_path / "week")
    (tmp_path / "week" / "index.csv").write_text("path,mode\none.csv,walk\n")
    for arguments, names in [
        (["week", "week/../week/one.csv"], {"one.csv", "two.csv", export.name}),
        (["week/**/t?o.csv"], {"two.csv"}),
        ([export], {export.name}),
    ]:
        assert run("detect", *arguments, "--output", "legs.csv")[0] == 0
        assert set(pd.read_csv("legs.csv")["recording"]) == names
    assert "No such file" in run("detect", "week/*.xlsx")[2]


def test_a_report_lists_the_files_that_it_does_not_draw(run, tmp_path, monkeypatch):
    monkeypatch.setattr(report, "MAX_TIMELINES", 1)
    assert run("detect", write("one.csv"), write("two.csv"), "--report", "diary.html")[0] == 0
    html = (tmp_path / "diary.html").read_text()
    assert (html.count("<img"), html.count("Data quality")) == (1, 2)


def test_the_legs_outlive_a_failed_report(run, monkeypatch):
    monkeypatch.setattr(report, "detection_report", lambda results: int("no report"))
    files = write("one.csv"), write("two.csv")
    assert run("detect", *files, "--output", "legs.csv", "--report", "diary.html")[0] == 1
    assert pd.read_csv("legs.csv")["recording"].nunique() == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("detect ride.csv --output ride.csv", "overwrite the input"),
        ("detect ride.csv --report link.csv", "overwrite the input"),
        ("detect . --output ride.csv", "overwrite the input"),
        ("detect ride.csv --output a.csv --report a.csv", "two outputs"),
        ("detect ride.csv --output legs.xlsx", ".csv, .json, .parquet"),
        ("detect ride.csv --output absent/legs.csv", "Cannot write into absent"),
        ("detect absent.csv --output legs.csv", "absent.csv: No such file"),
        ("detect ride.csv --model ride.csv", "no sktmd model"),
        ("detect ride.csv --step 0", "--step"),
        ("detect ride.csv --units g", "NAME=VALUE"),
        ("detect", "Missing argument"),
        ("inspect absent.zip", "No such file"),
        ("train ride.csv --output model.sktmd", "needs a column 'path'"),
        ("evaluate ride.csv --recipe best", "'collin'"),
    ],
)
def test_a_mistake_takes_one_line_and_harms_nothing(arguments, message, run, tmp_path):
    content = write(tmp_path / "ride.csv").read_bytes()
    (tmp_path / "link.csv").symlink_to("ride.csv")
    status, out, err = run(*arguments.split())
    assert status != 0
    assert (out, len(err.splitlines())) == ("", 1)
    assert message in err
    assert (tmp_path / "ride.csv").read_bytes() == content
    assert len(list(tmp_path.iterdir())) == 2


def test_the_readers_options_are_offered_and_passed_on(run):
    table = noisy(20, 20)["accelerometer"].set_axis(["p", "q", "r"], axis=1) / 9.81
    table.to_csv("odd.csv", index_label="when")
    assert "--columns" in run("inspect", "odd.csv")[2]
    columns = ["--columns", "time=when", "--columns", "accelerometer=p,q,r", "--units", "time=s"]
    assert "--units" in run("inspect", "odd.csv", *columns)[2]
    status, out, _ = run("inspect", "odd.csv", *columns, "--units", "accelerometer=g")
    assert status == 0
    assert out.splitlines()[-1].split()[:3] == ["accelerometer", "400", "20"]


def test_train_writes_a_model_that_detect_uses(study, run):
    assert run("train", study, "--output", "own.sktmd", "--recipe", "collin")[0] == 0
    path, mode = pd.read_csv(study).query("mode == 'walk'").iloc[0]
    run("detect", study.parent / path, "--model", "own.sktmd", "--output", "legs.csv")
    assert pd.read_csv("legs.csv")["mode"].tolist() == [mode]


@pytest.mark.parametrize("name", ["index.csv", "trip-000.csv"])
def test_train_overwrites_no_input(name, study, run):
    assert "overwrite the input" in run("train", study.parent, "--output", study.parent / name)[2]


def test_train_refuses_an_unsavable_model_before_the_long_fit(study, run, monkeypatch):
    monkeypatch.setattr(studies, "REHEARSAL_ROWS", 3)
    monkeypatch.setattr(
        studies, "make_recipe", lambda _: sktmd.make_fang(estimator=DummyClassifier())
    )
    status, _, err = run("train", study, "--output", "own.sktmd")
    assert status == 1
    assert "DummyClassifier" in err
    assert "Training" not in err


def test_evaluate_prints_scores_and_writes_its_report(study, run, tmp_path):
    status, out, _ = run(
        "evaluate", study, "--recipe", "collin", "--folds", 3, "--report", "r.html"
    )
    assert status == 0
    assert "6 groups in 3 folds" in out
    assert "walk" in (tmp_path / "r.html").read_text()


def test_train_and_evaluate_start_from_stored_features(study, run, tmp_path):
    arguments = "features", study, "--output", "tables", "--recipe", "collin"
    assert run(*arguments)[:2] == (0, "6 written, 0 kept, 0 skipped\n")
    assert run(*arguments)[:2] == (0, "0 written, 6 kept, 0 skipped\n")
    assert "6 groups in 3 folds" in run("evaluate", "tables", "--folds", 3)[1]
    assert run("train", "tables", "--output", "stored.sktmd")[0] == 0
    run("train", study, "--output", "direct.sktmd", "--recipe", "collin")
    ride = study.parent / "trip-000.csv"
    legs = sktmd.detect(ride, "stored.sktmd"), sktmd.detect(ride, "direct.sktmd")
    pd.testing.assert_frame_equal(*legs)

    assert "features of collin" in run("evaluate", "tables", "--recipe", "fang")[2]
    assert "finished features" in run("evaluate", "tables", "--step", 2)[2]
    for path in study, ride, *(tmp_path / "tables").iterdir():
        assert "overwrite the input" in run("train", "tables", "--output", path)[2]


def test_a_scheduler_without_dask_names_the_extra(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "sktmd.studies.cluster", raising=False)
    status, _, err = run("detect", write("ride.csv"), "--scheduler", "tcp://127.0.0.1:8786")
    assert status == 1
    assert "dask[distributed]" in err


def test_the_demo_scores_each_mode_and_says_that_it_is_simulated(run, tmp_path, monkeypatch):
    monkeypatch.setattr(studies, "DEMO_TRIPS", 8)
    monkeypatch.setattr(studies, "make_recipe", lambda _: sktmd.make_collin())  # networks are slow
    status, out, _ = run("demo")
    assert status == 0
    assert all(word in out for word in ("simulated", "Held out trips", "walk", "tram"))
    assert "simulated" in (tmp_path / "sktmd-demo.html").read_text()


@pytest.mark.parametrize("flag", ["--output", "--report"])
def test_a_forgotten_output_name_costs_no_recording(flag, run, tmp_path):
    files = write("a.csv"), write("b.csv")
    before = (tmp_path / "a.csv").read_bytes()
    status, _, err = run("detect", flag, *files)
    assert (status, (tmp_path / "a.csv").read_bytes()) == (1, before)
    assert "a.csv would overwrite a recording" in err


@pytest.mark.parametrize("name", ["legs.csv", "legs.json", "legs.parquet"])
def test_earlier_results_are_replaced_unless_the_run_fails(name, run, tmp_path):
    arguments = "detect", write("ride.csv"), "--output", name, "--report", "diary.html"
    assert [run(*arguments)[0] for _ in range(2)] == [0, 0]
    before = (tmp_path / name).read_bytes()
    assert run("detect", "absent.csv", "--output", name)[0] == 1
    assert (tmp_path / name).read_bytes() == before


def test_no_jobs_is_a_wrong_option(run):
    status, _, err = run("detect", write("ride.csv"), "--jobs", 0)
    assert status == 2
    assert "-1 for all cores" in err


def test_features_need_a_folder(study, run):
    assert "is a file" in run("features", study, "--output", study)[2]
