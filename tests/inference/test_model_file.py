import json
import subprocess
import sys
import zipfile
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import onnx
import pandas as pd
import pytest
from imblearn.pipeline import Pipeline as SamplingPipeline
from imblearn.under_sampling import RandomUnderSampler
from lightgbm import LGBMClassifier
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import sktmd
from sktmd.features.sets import SETS
from sktmd.inference import convert, model_file
from sktmd.inference.graph import Graph

HERE = Path(__file__).parent
TREE = DecisionTreeClassifier(max_depth=6, random_state=0)


def collin_features():
    return sktmd.WindowFeaturizer(features="collin")


MODELS = {
    "detector": sktmd.make_detector(),
    "mstmd": sktmd.make_mstmd(estimator=TREE, random_state=0).set_params(
        classifier__accelerometer=sktmd.SensorCNN(epochs=1, filters=4)
    ),
    "raw": sktmd.make_mstmd("raw", random_state=0).set_params(
        features__sensors=["barometer"], classifier__epochs=1
    ),
    "fang": sktmd.make_fang(),
    "fang-svm": sktmd.make_fang(estimator="svm"),
    "monosense": sktmd.make_monosense(random_state=0),
    "collin": sktmd.make_collin(),
    "forest": sktmd.make_fang(estimator=RandomForestClassifier(9), random_state=0),
    "boosting": sktmd.make_fang(estimator=HistGradientBoostingClassifier(max_iter=3)),
    "abstaining": sktmd.AbstainingClassifier(sktmd.make_collin(), min_confidence=0.6),
    "sampler": SamplingPipeline(
        [
            ("sampler", RandomUnderSampler(random_state=0)),
            ("skipped", "passthrough"),
            *sktmd.make_collin().steps,
        ]
    ),
    "plain": make_pipeline(
        collin_features(), SimpleImputer(), StandardScaler(), PCA(4), LogisticRegression()
    ).set_output(transform="pandas"),
    "search": GridSearchCV(sktmd.make_collin(), {"features__window_s": [3, 4]}, cv=2),
}


@pytest.fixture(scope="module")
def saved(trips, tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "model.sktmd"
    sktmd.save_model(sktmd.make_collin().fit(*trips), path)
    return path


def edited(source, target, edit):
    """A copy of a model file, after ``edit`` has changed its manifest or its members."""
    with zipfile.ZipFile(source) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members["model.json"])
    edit(manifest, members)
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (members | {"model.json": json.dumps(manifest)}).items():
            archive.writestr(name, content)
    return target


@pytest.mark.parametrize("name", MODELS)
def test_a_loaded_model_predicts_like_the_live_one(name, trips, new_rows, tmp_path):
    model = clone(MODELS[name]).fit(*trips)
    sktmd.save_model(model, tmp_path / "model.sktmd")
    loaded = sktmd.load_model(tmp_path / "model.sktmd")
    assert_allclose(loaded.predict_proba(new_rows), model.predict_proba(new_rows), atol=1e-3)
    assert_array_equal(loaded.predict(new_rows), model.predict(new_rows))


def test_two_numbered_modes_keep_their_type(trips, new_rows, tmp_path):
    X, y = trips
    model = sktmd.make_fang(estimator=LGBMClassifier(n_estimators=5, verbose=-1, n_jobs=1))
    sktmd.save_model(model.fit(X, np.where(y == "walk", 7, 3)), tmp_path / "model.sktmd", new_rows)
    loaded = sktmd.load_model(tmp_path / "model.sktmd")
    assert_array_equal(loaded.predict(new_rows), model.predict(new_rows), strict=True)


@pytest.mark.parametrize("nan_in_training", [False, True])
@pytest.mark.parametrize(
    "trees",
    [
        RandomForestClassifier(5, random_state=0),
        LGBMClassifier(
            n_estimators=9, min_child_samples=2, min_data_in_bin=1, verbose=-1, n_jobs=1
        ),
    ],
)
def test_trees_branch_alike_on_neighbouring_floats_and_nan(trees, nan_in_training):
    rng = np.random.default_rng(0)
    level = np.float32([1013, -1013, 3])
    X = level + rng.integers(0, 9, (600, 3)).astype(np.float32) * np.spacing(level)
    holed = np.where(rng.random(X.shape) < 0.2, np.float32("nan"), X)
    trees = clone(trees).fit(holed if nan_in_training else X, rng.integers(0, 3, len(X)))
    graph = Graph(convert.to_onnx(trees).SerializeToString())
    assert_allclose(graph(holed), trees.predict_proba(holed), atol=1e-5)


def test_a_loaded_model_saves_again_and_works_in_other_processes(saved, new_rows, tmp_path):
    loaded = sktmd.load_model(saved)
    sktmd.save_model(loaded, tmp_path / "again.sktmd")
    assert (tmp_path / "again.sktmd").read_bytes() == saved.read_bytes()
    [table] = joblib.Parallel(2)([joblib.delayed(loaded.predict_proba)(new_rows)])
    legs = sktmd.to_legs(new_rows, table, loaded.classes_)
    assert legs.equals(sktmd.to_legs(new_rows, loaded.predict_proba(new_rows), loaded.classes_))


def test_a_loaded_model_refuses_to_train(saved, trips):
    with pytest.raises(TypeError, match="cannot be trained again"):
        clone(sktmd.load_model(saved)).fit(*trips)


def test_changing_a_feature_set_leaves_a_file_alone(saved, new_rows, monkeypatch):
    before = sktmd.load_model(saved).predict_proba(new_rows)
    monkeypatch.setitem(SETS["collin"], "accelerometer", SETS["collin"]["accelerometer"][::-1])
    assert_array_equal(sktmd.load_model(saved).predict_proba(new_rows), before)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (sktmd.make_fang(estimator=DummyClassifier()), r"'classifier.*DummyClassifier.*ONNX"),
        (
            sktmd.make_collin().set_params(features__features=[lambda w: w.std(axis=1), "mean"]),
            r"'features' \(WindowFeaturizer\).*lambda",
        ),
    ],
)
def test_what_cannot_be_stored_is_named_and_the_old_file_stays(model, message, trips, tmp_path):
    (path := tmp_path / "model.sktmd").write_bytes(b"old")
    with pytest.raises(ValueError, match=message):
        sktmd.save_model(clone(model).fit(*trips), path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == b"old"


def test_a_graph_that_is_wrong_only_on_nan_is_refused(trips, tmp_path, monkeypatch):
    def nan_goes_right(step):
        graph = convert.forest_graph(step)
        for attribute in graph.graph.node[0].attribute:
            if attribute.name == "nodes_missing_value_tracks_true":
                attribute.ints[:] = [0] * len(attribute.ints)
        return graph

    monkeypatch.setattr(convert, "to_onnx", nan_goes_right)
    model = Pipeline([("features", collin_features()), ("tree", clone(TREE))]).fit(*trips)
    with pytest.raises(ValueError, match=r"'tree'.*answers differently"):
        sktmd.save_model(model, tmp_path / "model.sktmd")
    assert not list(tmp_path.iterdir())


def test_only_a_whole_trained_pipeline_is_saved(saved, tmp_path):
    with pytest.raises(NotFittedError):
        sktmd.save_model(sktmd.make_collin(), tmp_path / "model.sktmd")
    with pytest.raises(ValueError, match="whole pipeline"):
        sktmd.save_model(clone(TREE).fit([[0], [1]], [0, 1]), tmp_path / "model.sktmd")
    with pytest.raises(FileNotFoundError, match="Cannot write into"):
        sktmd.save_model(sktmd.load_model(saved), tmp_path / "absent" / "model.sktmd")


def test_a_cut_or_flipped_file_is_called_damaged(saved, tmp_path):
    content = saved.read_bytes()
    flipped = content[:200] + bytes([content[200] ^ 1]) + content[201:]
    for damaged in (b"", b"hello", content[: len(content) // 2], flipped):
        (tmp_path / "bad.sktmd").write_bytes(damaged)
        with pytest.raises(ValueError, match=r"bad\.sktmd is damaged"):
            sktmd.load_model(tmp_path / "bad.sktmd")


def point_outside(manifest, members, key="location"):
    graph = onnx.load_from_string(members["graph-2.onnx"])
    tensor = graph.graph.initializer[0]
    tensor.data_location = onnx.TensorProto.EXTERNAL
    tensor.external_data.add(key=key, value="weights.bin")
    members["graph-2.onnx"] = graph.SerializeToString()


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda manifest, _: manifest.update(format=2), "format 2.*newer sktmd"),
        (lambda manifest, _: manifest["model"].update({"class": "Path"}), "step 'Path'"),
        (lambda manifest, _: manifest.pop("model"), "damaged"),
        (lambda _, members: members.pop("graph-0.onnx"), "damaged.*graph-0"),
        (lambda _, members: members.update({"graph-0.onnx": b"no graph"}), "damaged"),
        (point_outside, "points at another file"),
        (partial(point_outside, key="Location"), "damaged"),
    ],
)
def test_a_bad_file_gets_a_clear_error(edit, message, saved, tmp_path):
    with pytest.raises(ValueError, match=message):
        sktmd.load_model(edited(saved, tmp_path / "bad.sktmd", edit))


def test_a_file_past_the_limit_is_refused(saved, tmp_path, monkeypatch):
    monkeypatch.setattr(model_file, "MAX_BYTES", 2**20)
    path = edited(saved, tmp_path / "big.sktmd", lambda _, m: m.update(padding=bytes(2**21)))
    with pytest.raises(ValueError, match=r"unpacks to 2 MiB.*limit.*1 MiB"):
        sktmd.load_model(path)


def waves():
    """A recording from formulas alone, so that it is the same in every release."""
    t = np.arange(6000) / 50
    swell = np.exp(4 * np.sin(t / 15) - 3)[:, None]
    xyz = swell * np.sin(t[:, None] * [11, 17, 29] + np.sin(t)[:, None])
    seconds = t[::50]
    return sktmd.Recording(
        accelerometer=(t, xyz + np.array([0, 0, 9.81])),
        gyroscope=(t[:4000], xyz[:4000] / 4),
        magnetometer=(t, xyz * 3 + [20, 5, -40]),
        barometer=(t, 1005 + np.sin(t / 3) / 20),
        cell=(seconds, seconds // 25, -90 + 8 * np.sin(seconds / 4)),
    )


@pytest.mark.parametrize("name", ["version-1", "version-1-raw", "version-1-detector"])
def test_files_of_the_first_format_still_give_their_answers(name):
    """Users have such files. If this fails, mend the code and leave the files as they are."""
    model = sktmd.load_model(HERE / f"{name}.sktmd")
    expected = pd.read_csv(HERE / f"{name}.csv")
    assert model.classes_.tolist() == expected.columns.tolist()
    assert_allclose(model.predict_proba(sktmd.make_windows(waves())), expected, atol=1e-3)


def test_loading_a_network_needs_no_tensorflow():
    code = (
        "import sys, sktmd; sktmd.load_model(sys.argv[1]);"
        "print(*{'tensorflow', 'keras', 'lightgbm', 'skl2onnx'} & set(sys.modules))"
    )
    found = subprocess.check_output([sys.executable, "-c", code, HERE / "version-1.sktmd"])
    assert not found.strip()
