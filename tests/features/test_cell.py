import numpy as np
import pytest

import sktmd
from sktmd import CellTowerFeaturizer


def features(ids, level=None, **parameters):
    level = np.full(len(ids), -90) if level is None else level
    recording = sktmd.Recording(cell=(np.arange(len(ids)), list(ids), level))
    return CellTowerFeaturizer(**parameters).transform(sktmd.make_windows(recording)).iloc[-1]


def test_the_36_features_equal_a_plain_computation():
    ids = np.repeat([7, 2**40, 2**40 + 1, 7], [20, 15, 19, 6])
    dbm = np.random.default_rng(0).normal(-90, 6, 60).round()
    expected = []
    for n in (10, 30, 60):
        for level in (dbm[-n:], 10 ** (dbm[-n:] / 10) * 1e12):
            power = np.abs(np.fft.rfft(level))[1:] ** 2
            expected += [len(set(ids[-n:])), n / (1 + np.count_nonzero(np.diff(ids[-n:])))]
            expected += [level.var(), np.abs(np.diff(level)).mean()]
            expected += [(power.argmax() + 1) / n, power.sum() / n]
    assert len(expected) == 36
    np.testing.assert_allclose(features(ids, dbm), expected, rtol=1e-5)


@pytest.mark.parametrize(
    ("ids", "cells"),
    [
        ("AAAABBAAAA", 1),
        ("AAAABCAABA", 1),
        ("AAAABBBBAA", 2),  # too long for ping-pong
        ("AAAABBCCCC", 3),  # passing through
        ("ABBBAAAAAA", 2),  # the first stay does not dominate
    ],
)
def test_ping_pong_filter(ids, cells):
    assert features(ids)["cell_log_unique_cells_10s"] == cells
    assert features(ids, ping_pong_s=0)["cell_log_unique_cells_10s"] == len(set(ids))


def test_the_level_holds_without_signal():
    level = [-80] * 5 + [np.nan] * 5
    out = features("AAAAAXXXXX", level, scales="log", windows_s=[10])
    assert out.tolist() == [2, 5, 0, 0, 0, 0]
