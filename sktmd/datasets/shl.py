"""The labels of the Sussex-Huawei Locomotion data set, and the frames of its challenges."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from sktmd.io.cells import numbers
from sktmd.io.files import naming
from sktmd.io.shl import read_columns
from sktmd.recording.rows import check_positive, windows_from_array
from sktmd.recording.samples import MIN_GAP_S

RATE_HZ = 100
MODES = dict(enumerate(["still", "walk", "run", "bike", "car", "bus", "train", "metro"], 1))
_FRAME_FILES = {
    "accelerometer": ("Acc_x", "Acc_y", "Acc_z"),
    "gyroscope": ("Gyr_x", "Gyr_y", "Gyr_z"),
    "magnetometer": ("Mag_x", "Mag_y", "Mag_z"),
    "barometer": ("Pressure",),
}


def shl_index(root: str | os.PathLike[str]) -> pd.DataFrame:
    """Make an index for :func:`sktmd.load_dataset` from the SHL data set's own labels.

    Parameters
    ----------
    root : path
        Any folder at or above ``User<n>/<day>/``, which holds ``Label.txt`` and a
        ``<position>_Motion.txt`` for each phone.

    Returns
    -------
    index : DataFrame
        ``path``, ``start``, ``end``, ``mode``, ``trip``, ``person`` and ``position``. The phones
        of one day record the same moments, so they share a trip.
    """
    parts = []
    for folder in sorted({file.parent for file in Path(root).resolve().rglob("*_Motion.txt")}):
        with naming(folder / "Label.txt"):
            labels = _read_labels(folder / "Label.txt")
        person = folder.parent.name
        labels = labels.assign(trip=f"{person}/{folder.name}", person=person)
        for file in sorted(folder.glob("*_Motion.txt")):
            parts.append(labels.assign(path=str(file), position=file.name.partition("_")[0]))
    if not parts:
        raise ValueError(f"{root}: There is no <position>_Motion.txt in or below this folder.")
    return pd.concat(parts, ignore_index=True)


def _read_labels(file: Path) -> pd.DataFrame:
    frame, _ = read_columns(file, [0, 1])
    time_ms, codes = numbers(frame["0"]), numbers(frame["1"])
    breaks = (np.diff(codes) != 0) | (np.diff(time_ms) > MIN_GAP_S * 1000)
    first, last = np.append(True, breaks), np.append(breaks, True)
    labels = {
        "start": pd.to_datetime(time_ms[first], unit="ms", utc=True),
        "end": pd.to_datetime(time_ms[last] + 1000 / RATE_HZ, unit="ms", utc=True),
        "mode": pd.Series(codes[first]).map(MODES),
    }
    return pd.DataFrame(labels).dropna()


def load_shl_frames(
    folder: str | os.PathLike[str], *, step_s: float = 5.0, first: int = 0, count: int | None = None
) -> tuple[pd.DataFrame, pd.Series | None]:
    """Load the frames of an SHL challenge, each as a short recording of its own.

    Frames may be shuffled, so none is joined to the next and ``trip`` is empty: validate on the
    challenge's own folders. A sensor that is all zeros in a frame is missing there.

    Parameters
    ----------
    folder : path
        Holds a file for each channel, such as ``Acc_x.txt``, and perhaps ``Label.txt``.
    step_s : float, default=5.0
        The length of a row; a shorter frame gives one row. Rows that do not have one mode
        throughout are dropped.
    first : int, default=0
        The first frame to load, counted from 0.
    count : int, optional
        How many frames to load; by default all the rest.

    Returns
    -------
    X : DataFrame
        Rows as from :func:`sktmd.load_dataset`, with the number of each ``frame``.
    y : Series of str, or None
        The modes, if there is a ``Label.txt``.
    """
    check_positive(step_s=step_s)
    folder = Path(folder)
    sensors = [s for s, names in _FRAME_FILES.items() if (folder / f"{names[0]}.txt").is_file()]
    if not sensors:
        raise ValueError(f"{folder}: There are no files of frames here, such as Acc_x.txt.")
    names = [name for sensor in sensors for name in _FRAME_FILES[sensor]]
    names += ["Label"] * (folder / "Label.txt").is_file()
    grids = {name: _read_frames(folder / f"{name}.txt", first, count) for name in names}
    with naming(folder):
        if len({grid.shape for grid in grids.values()}) > 1:
            shapes = {name: grid.shape for name, grid in grids.items()}
            raise ValueError(f"The files differ in shape, so one may be cut off: {shapes}.")
        blocks = [np.stack([grids.pop(name) for name in _FRAME_FILES[s]], axis=1) for s in sensors]
        for block in blocks:
            block[~block.any(axis=(1, 2))] = np.nan
        X = windows_from_array(np.concatenate(blocks, axis=1), sensors, RATE_HZ)

    frames, _, width = blocks[0].shape
    step = int(np.clip(round(step_s * RATE_HZ), 1, width))
    starts = np.tile(np.arange(width // step) * step, frames)
    X = X.assign(frame=first + X.index).iloc[X.index.repeat(width // step)]
    X = X.assign(start=starts / RATE_HZ, end=(starts + step) / RATE_HZ).reset_index(drop=True)
    if "Label" not in grids:
        return X, None
    codes = grids["Label"][:, : width // step * step].reshape(-1, step)
    y = pd.Series(codes[:, 0], name="mode").map(MODES)
    mixed = np.ptp(codes, axis=1) != 0
    kept = y.notna() & ~mixed
    X.attrs["dropped_rows"] = {
        "across_labels": int(mixed.sum()),
        "unlabelled": int((~kept & ~mixed).sum()),
    }
    return X[kept].reset_index(drop=True), y[kept].astype(str).reset_index(drop=True)


def _read_frames(file: Path, first: int, count: int | None) -> np.ndarray:
    with naming(file):
        frame = pd.read_csv(
            file, sep=r"\s+", header=None, dtype=np.float32, skiprows=first, nrows=count
        )
    return frame.to_numpy()
