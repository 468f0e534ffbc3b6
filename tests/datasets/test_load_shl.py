import layouts
import numpy as np
import pytest
from numpy.testing import assert_allclose

import sktmd
from sktmd.datasets.shl import load_shl_frames, shl_index


def test_the_positions_of_a_day_share_labels_and_trip(tmp_path):
    day = tmp_path / "User1" / "220617"
    m = layouts.motion(samples=2000)._replace(ms=np.arange(2000) * 10)
    for position in "Bag", "Hips":
        layouts.shl(m, day, position)
    codes = np.repeat([0, 2, 8, 8], 500)
    np.savetxt(day / "Label.txt", np.column_stack([layouts.START_MS + m.ms, *[codes] * 7]), "%d")
    X, y = sktmd.load_dataset(shl_index(tmp_path))
    assert y.tolist() == ["walk", "metro", "metro"] * 2
    assert X["position"].tolist() == ["Bag"] * 3 + ["Hips"] * 3
    assert (set(X["trip"]), set(X["person"])) == ({"User1/220617"}, {"User1"})


def test_challenge_frames(tmp_path):
    rng = np.random.default_rng(0)
    acceleration, rotation = rng.normal(5.7, 1, (3, 3, 200)), rng.normal(0, 1, (3, 3, 200))
    rotation[:, 2] = 0
    for i, axis in enumerate("xyz"):
        np.savetxt(tmp_path / f"Acc_{axis}.txt", acceleration[i], "%.5f")
        np.savetxt(tmp_path / f"Gyr_{axis}.txt", rotation[i], "%.5f")
    assert load_shl_frames(tmp_path)[1] is None
    np.savetxt(tmp_path / "Label.txt", np.repeat([1, 5, 6], [200, 50, 350]).reshape(3, 200), "%d")

    X, y = load_shl_frames(tmp_path, step_s=1, first=1)
    assert (X["frame"].tolist(), X["start"].tolist()) == ([1, 2, 2], [1, 0, 1])
    assert y.tolist() == ["bus"] * 3
    assert X.attrs["dropped_rows"] == {"across_labels": 1, "unlabelled": 0}
    assert_allclose(X["recording"][0]["gyroscope"], rotation[:, 1].T, atol=1e-5)
    assert X["recording"][1].sensors == ("accelerometer",)
    with pytest.raises(ValueError, match="load_shl_frames"):
        sktmd.read(tmp_path)
