import pickle

import numpy as np
import pandas as pd
import pytest
from made_up import clock, noisy
from sklearn.tree import DecisionTreeClassifier

import sktmd
from sktmd.recording import cache
from sktmd.recording.resample import resample


@pytest.fixture(scope="module")
def mstmd(trips):
    """With adaptive gravity, turns and stops, which depend most on the past."""
    tree = DecisionTreeClassifier(min_samples_leaf=5)
    return sktmd.make_mstmd(estimator=tree, random_state=0).fit(*trips)


@pytest.fixture(scope="module")
def collin(trips):
    return sktmd.make_collin().fit(*trips)


def between(recording, start, end):
    chunk = {}
    for sensor in recording.sensors:
        samples = recording.samples(sensor)
        inside = slice(*np.searchsorted(samples.time, [start, end]))
        chunk[sensor] = samples.time[inside], samples.values[inside]
    return chunk


def streamed(model, recording, cuts, apart=False):
    stream, parts = sktmd.StreamingDetector(model), []
    for start, end in zip([-np.inf, *cuts], [*cuts, np.inf], strict=True):
        chunk = between(recording, start, end)
        calls = [{sensor: chunk[sensor]} for sensor in chunk] if apart else [chunk]
        parts += [stream.update(**call) for call in calls]
    return pd.concat([*parts, stream.flush()], ignore_index=True)


def agreement(model, recording, rows):
    """Whether each streamed row has the mode that the whole recording gives."""
    unread = set(recording.sensors) - set(sktmd.StreamingDetector(model).sensors)
    X = sktmd.make_windows(recording.drop(*unread))
    np.testing.assert_allclose(rows[["start", "end"]], X[["start", "end"]], atol=0.05)
    return rows["mode"].to_numpy() == model.predict(X)


CHUNKINGS = {
    "uneven": (np.random.default_rng(0).exponential(3, 200).cumsum(), False),
    "one sensor at a time": (np.arange(0, 600, 47), True),
    "whole": ([], True),
}


@pytest.mark.parametrize("chunking", CHUNKINGS)
@pytest.mark.parametrize("name", ["causal_model", "mstmd"])
def test_the_stream_agrees_with_the_batch(name, chunking, new_rows, request):
    model = request.getfixturevalue(name)
    same = [
        agreement(model, recording, streamed(model, recording, *CHUNKINGS[chunking]))
        for recording in new_rows["recording"].unique()
    ]
    assert np.concatenate(same).mean() >= 0.995


def test_single_samples_give_the_same_rows(collin):
    recording = noisy(20, rate_hz=20)
    rows = streamed(collin, recording, clock(20, 20))
    pd.testing.assert_frame_equal(rows, streamed(collin, recording, []), atol=1e-4)


def test_sensors_may_appear_and_vanish(causal_model, trips):
    whole = max(trips[0]["recording"].unique(), key=lambda recording: len(recording.sensors))
    times = {"accelerometer": (0, 150), "gyroscope": (60, 200), "magnetometer": (120, 260)}
    recording = sktmd.Recording(**{s: between(whole, *times[s])[s] for s in times})
    rows = streamed(causal_model, recording, np.arange(0, 260, 2.0))
    X = sktmd.make_windows(recording)
    known = (rows["mode"] != "no data").to_numpy()
    assert known[X["end"] <= 150].all()
    np.testing.assert_allclose(
        rows["confidence"][known], causal_model.predict_proba(X).max(axis=1)[known], atol=0.01
    )


@pytest.mark.parametrize("absent", [[], ["gyroscope"]])
def test_a_row_waits_for_its_lookahead_and_longer_only_for_an_absent_sensor(absent, mstmd):
    stream, recording = sktmd.StreamingDetector(mstmd), noisy(40).drop(*absent)
    delays = [
        now - end
        for now in np.arange(0.5, 40, 0.5)
        for end in stream.update(**between(recording, now - 0.5, now))["end"]
    ]
    least = stream.max_delay_s if absent else stream.lookahead_s
    assert least <= min(delays) <= max(delays) <= least + 0.6


def test_the_stream_goes_on_after_a_flush(collin):
    stream, recording = sktmd.StreamingDetector(collin), noisy(60)
    assert stream.flush().empty
    parts = [stream.update(**between(recording, 0, 23)), stream.flush(), stream.flush()]
    parts += [stream.update(**between(recording, 40, 60)), stream.flush()]
    assert pd.concat(parts)["end"].round(1).tolist() == [5, 10, 15, 20, 23, 45, 50, 55, 60]


def test_memory_is_flat_over_a_day_and_the_shared_cache_is_untouched(causal_model):
    piece = between(noisy(1200, rate_hz=5), 0, 1200)
    sktmd.clear_cache()
    kept = resample(noisy().samples("barometer"), "barometer", 10)
    stream, sizes, count = sktmd.StreamingDetector(causal_model), [], 0
    for start in range(0, 24 * 3600, 1200):
        count += len(stream.update(**{s: (t + start, v) for s, (t, v) in piece.items()}))
        if start in (3600, 23 * 3600):
            sizes.append(len(pickle.dumps(stream)))
    assert count + len(stream.flush()) == 24 * 3600 / 5
    assert sizes[1] == pytest.approx(sizes[0], abs=1000)
    assert list(cache._store.values()) == [kept]


def test_a_model_that_looks_too_far_ahead_is_refused(trips):
    with pytest.raises(ValueError, match="causal=True"):
        sktmd.StreamingDetector(sktmd.SmoothedClassifier(sktmd.make_collin()).fit(*trips))
    patient = sktmd.make_collin().set_params(features__lookahead_s=30).fit(*trips)
    with pytest.raises(ValueError, match=r"looks 30.* ahead.*max_delay_s is 10"):
        sktmd.StreamingDetector(patient)
    assert sktmd.StreamingDetector(patient, max_delay_s=31).lookahead_s > 30


def test_the_shipped_causal_model_is_the_default():
    assert len(streamed(None, noisy(30), [10, 20])) == 6


def test_a_refused_update_changes_nothing(collin):
    stream, recording = sktmd.StreamingDetector(collin), noisy(60)
    first = stream.update(**between(recording, 0, 30))
    with pytest.raises(ValueError, match="went back"):
        stream.update(**between(recording, 0, 5))
    with pytest.raises(ValueError, match="Unknown sensor 'gps'"):
        stream.update(**between(noisy(90, seed=1), 30, 90), gps=([30], [1]))
    parts = [first, stream.update(**between(recording, 30, 60)), stream.flush()]
    assert pd.concat(parts, ignore_index=True).equals(streamed(collin, recording, [30]))


def test_samples_that_come_too_late_are_reported(mstmd):
    stream, recording = sktmd.StreamingDetector(mstmd), noisy(60)
    for start in (0, 30):
        stream.update(**between(recording.drop("gyroscope"), start, start + 30))
    with pytest.warns(UserWarning, match="gyroscope came after"):
        stream.update(gyroscope=recording["gyroscope"])
