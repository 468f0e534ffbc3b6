import numpy as np
import pandas as pd
import pytest
from made_up import noisy

import sktmd
from sktmd import ContextMixer, PhoneAugmenter


def test_each_kind_of_phone_gets_a_like_share_of_its_mode():
    X = sktmd.make_windows([noisy(3000, 10, name="a"), noisy(600, 40, name="b"), noisy(50)], 1)
    y = np.where(X["trip"].isin(["a", "b"]), "bus", "car")
    drawn, modes = PhoneAugmenter(random_state=0).fit_resample(X, y)
    whole = np.array(["accelerometer" in recording for recording in drawn["recording"]])
    assert np.unique(modes[whole], return_counts=True)[1].tolist() == [3600, 50]
    assert np.unique(modes[~whole], return_counts=True)[1].tolist() == [720, 10]
    assert (drawn["trip"][modes == "bus"] == "a").mean() == pytest.approx(0.5, abs=0.02)


def test_alters_vibration_but_not_gravity_or_other_sensors():
    recording = noisy(600)
    X = sktmd.make_windows(recording)
    drawn, _ = PhoneAugmenter(slow_share=0.5, random_state=0).fit_resample(X, ["bus"] * len(X))
    assert (drawn["recording"] == recording).sum() == len(X) / 3
    altered = drawn["recording"][1]
    pd.testing.assert_frame_equal(altered["barometer"], recording["barometer"])
    minutes = altered["accelerometer"]["z"].groupby(lambda time: time // 60)
    np.testing.assert_allclose(minutes.mean(), 9.81, atol=0.1)
    assert minutes.std().max() > 2 * minutes.std().min()
    assert 120 <= minutes.size().min() <= 900 < minutes.size().max() == 6000
    again, _ = PhoneAugmenter(slow_share=0.5, random_state=0).fit_resample(X[:9], ["bus"] * 9)
    assert again["recording"][1] == altered


def test_blocks_leave_no_seams(monkeypatch):
    X = sktmd.make_windows(noisy(300))
    augmenter, copies = PhoneAugmenter(slow_share=0.5, random_state=0), []
    for size in (10**6, 701):
        monkeypatch.setattr("sktmd.models.augmenting.BLOCK_SAMPLES", size)
        copies.append(augmenter.fit_resample(X, ["bus"] * len(X))[0]["recording"][1])
    for sensor in ("accelerometer", "gyroscope"):
        whole, in_blocks = (copy.samples(sensor) for copy in copies)
        assert 701 < len(whole.time) < 30_000
        np.testing.assert_array_equal(in_blocks.time, whole.time)
        np.testing.assert_allclose(in_blocks.values, whole.values, atol=1e-9)


def test_an_extreme_gain_is_not_taken_for_a_wrong_unit():
    X = sktmd.make_windows([noisy(10, seed=seed) for seed in range(20)])
    drawn, _ = PhoneAugmenter(strength=8, random_state=0).fit_resample(X, ["bus"] * len(X))
    peaks = [r["accelerometer"].abs().max(axis=None) for r in drawn["recording"][: len(X)]]
    assert max(peaks) > 1000


def mixed(**shares):
    """Each feature holds the code of the mode that it came from. Half the rows have a gyroscope."""
    code = np.arange(6000) % 3
    columns = [f"{s}{w}__{s}_f" for s in ("accelerometer", "gyroscope") for w in ("", "_long")]
    X = pd.DataFrame(dict.fromkeys(columns, code), dtype=np.float32)
    X.iloc[3000:, 2:] = np.nan
    before, y = X.copy(), np.array(["bus", "car", "walk"])[code]
    out, _ = ContextMixer(random_state=0, **shares).fit_resample(X, y)
    pd.testing.assert_frame_equal(X, before)
    pd.testing.assert_frame_equal(out.isna(), X.isna())
    return code, out.iloc[:, 0], out.iloc[:, 1]


def test_long_features_come_from_other_families():
    code, short, long = mixed(across=0.6, within=0)
    assert (short == code).all()
    assert set(long[code == 0]) == {0, 2}
    assert (long != code)[code == 2].mean() == pytest.approx(0.6 * 2 / 3, abs=0.03)


def test_short_features_come_from_the_same_family():
    code, short, long = mixed(across=0, within=0.5)
    assert (long == code).all()
    assert ((short == 2) == (code == 2)).all()
    assert (short != code)[code < 2].mean() == pytest.approx(0.5 / 2, abs=0.03)
