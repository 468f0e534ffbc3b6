"""What every transformer of rows promises."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from made_up import UP, clock, noisy, rows
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

import sktmd
from sktmd.features import pieces
from sktmd.features.sets import SETS
from sktmd.recording import signal
from sktmd.recording.rows import drop_sensors
from sktmd.recording.sensors import MODEL_SENSORS, SENSORS

FEATURIZERS = [
    *(sktmd.WindowFeaturizer(sensor, features=name) for name in SETS for sensor in SETS[name]),
    sktmd.WindowFeaturizer("gyroscope", 12, ["vertical_std", "q90"], rate_hz=20, lookahead_s=4),
    sktmd.TurnStopFeaturizer(),
    sktmd.CellTowerFeaturizer(),
    sktmd.CellTowerFeaturizer(features="invariant"),
    sktmd.RawWindows(),
]
every_featurizer = pytest.mark.parametrize("featurizer", FEATURIZERS, ids=repr)
every_transformer = pytest.mark.parametrize(
    "transformer", [*FEATURIZERS, sktmd.GravityRemover()], ids=repr
)


@pytest.fixture(scope="module")
def X():
    gappy = noisy(time=np.concatenate([clock(41), 70 + clock(33)]), seed=1)
    return rows([noisy(), gappy, noisy(30, 37, seed=2).drop("gyroscope", "cell")])


def same(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=1e-5, atol=1e-7)


@every_featurizer
def test_a_row_is_the_same_alone_shuffled_or_in_a_batch(featurizer, X):
    batch = np.asarray(featurizer.transform(X))
    order = np.random.default_rng(0).integers(0, len(X), 50)
    same(featurizer.transform(X.iloc[order]), batch[order])
    for i in order[:5]:
        sktmd.clear_cache()
        same(featurizer.transform(X.iloc[[i]]), batch[[i]])
    assert len(featurizer.transform(X[:0])) == 0


@every_featurizer
def test_a_slow_recording_gives_the_same_in_pieces_as_whole(featurizer, monkeypatch):
    # Gaps, a step that is a gap only among fast samples, and a spell that needs filtering.
    spells = clock(300, 4), 311 + clock(9, 250), 326 + clock(400, 0.5), 740 + clock(600, 4)
    time = np.concatenate(spells)
    X = rows(noisy(rate_hz=4, time=time + np.random.default_rng(0).uniform(0, 1e-3, len(time))))
    monkeypatch.setattr(pieces, "PIECE_TICKS", 1)
    in_pieces = featurizer.transform(X)
    monkeypatch.setattr(pieces, "MAX_GROWTH", np.inf)
    same(in_pieces, featurizer.transform(X))


@pytest.mark.parametrize("sensor", SETS["ride"])
@pytest.mark.parametrize("block", [137, 410, 1000])
def test_ride_features_are_the_same_in_blocks(sensor, block, monkeypatch):
    X = rows(noisy(rate_hz=20, time=np.concatenate([clock(41, 20), 70 + clock(200, 20)])))
    featurizer = sktmd.WindowFeaturizer(sensor, 32, "ride", rate_hz=2)
    whole = featurizer.transform(X)
    monkeypatch.setattr(signal, "BLOCK_SAMPLES", block)
    sktmd.clear_cache()
    same(featurizer.transform(X), whole)


@pytest.mark.parametrize("rate_hz", [10, 50, 100])
def test_featurizing_needs_under_twice_the_recordings_memory(rate_hz):
    recording = noisy(300_000 / rate_hz, rate_hz)
    arrays = map(recording.samples, recording.sensors)
    own = sum(samples.time.nbytes + samples.values.nbytes for samples in arrays)
    features, X = sktmd.make_mstmd()[:-1], sktmd.make_windows(recording)
    features.fit_transform(X[:1])  # compiles
    sktmd.clear_cache()
    tracemalloc.start()
    features.transform(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * own


@every_featurizer
def test_columns_are_float32_and_named_for_their_sensor(featurizer, X):
    out, names = np.asarray(featurizer.fit_transform(X)), featurizer.get_feature_names_out()
    assert out.dtype == np.float32
    assert out.shape[:2] == (len(X), len(set(names)))
    assert all(name.split("_")[0] in MODEL_SENSORS for name in names)


@every_featurizer
@pytest.mark.parametrize("sensor", MODEL_SENSORS)
def test_a_missing_sensor_is_a_block_of_nan(featurizer, sensor, X):
    own = np.array([name.startswith(sensor) for name in featurizer.get_feature_names_out()])
    without = np.asarray(featurizer.transform(drop_sensors(X, sensor)))
    assert np.isnan(without[:, own]).all()
    if sensor != "accelerometer":  # which gives the others their vertical
        same(without[:, ~own], np.asarray(featurizer.transform(X))[:, ~own])


@every_featurizer
def test_a_sensor_in_a_gap_is_nan(featurizer):
    t = np.concatenate([clock(20), 50 + clock(20)])
    full, gappy = noisy(70), noisy(time=t)
    for sensor in {name.split("_")[0] for name in featurizer.get_feature_names_out()}:
        recording = sktmd.Recording(
            **{s: (gappy if s == sensor else full)[s] for s in full.sensors}
        )
        own = [name.startswith(sensor) for name in featurizer.get_feature_names_out()]
        assert np.isnan(np.asarray(featurizer.transform(rows(recording)))[5:10, own]).all()


@every_featurizer
def test_a_constant_signal_has_finite_features(featurizer):
    t = clock(40, 130)
    levels = zip(MODEL_SENSORS, [UP, [0, 0, 0], [20, 5, -40], [1013.21], [7, -90]], strict=True)
    recording = sktmd.Recording(**{s: (t, np.tile(level, (len(t), 1))) for s, level in levels})
    assert np.isfinite(np.asarray(featurizer.transform(rows(recording)))).all()


@every_featurizer
def test_looks_no_further_ahead_than_it_says(featurizer):
    whole = noisy(80, 130)
    X = rows(whole)[8:9]
    until = 45 + featurizer.context().future_s + sktmd.GravityRemover().context().future_s
    cut = sktmd.Recording(**{sensor: whole[sensor].loc[:until] for sensor in whole.sensors})
    same(featurizer.transform(rows(cut)[8:9]), featurizer.transform(X))


@every_featurizer
def test_survives_clone_pickle_and_pandas_output(featurizer, X):
    pipeline = make_pipeline(sktmd.GravityRemover(), clone(featurizer))
    pipeline = pickle.loads(pickle.dumps(pipeline.set_output(transform="pandas").fit(X)))
    same(pipeline.transform(pickle.loads(pickle.dumps(X))), featurizer.transform(X))


@every_transformer
def test_changes_neither_rows_nor_parameters(transformer, X):
    rows_before, parameters = X.copy(), repr(transformer.get_params())
    transformer.fit_transform(X)
    pd.testing.assert_frame_equal(X, rows_before)
    assert repr(transformer.get_params()) == parameters


@every_transformer
def test_bad_input_names_the_fix(transformer, X):
    with pytest.raises(TypeError, match="windows_from_array"):
        transformer.fit(np.zeros((4, 3, 256)))
    with pytest.raises(ValueError, match="make_windows"):
        transformer.transform(pd.DataFrame(0, range(4), SENSORS["accelerometer"].channels))
    with pytest.raises(ValueError, match="rate_hz must be a number above 0"):
        clone(transformer).set_params(rate_hz=0).fit(X)


@pytest.mark.parametrize("featurizer", [sktmd.WindowFeaturizer(), sktmd.TurnStopFeaturizer()])
def test_says_when_gravity_is_needed(featurizer):
    with pytest.raises(ValueError, match="GravityRemover"):
        featurizer.transform(sktmd.make_windows(noisy(10)))
