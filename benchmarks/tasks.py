"""The six fixed tasks on real recordings: their rows, their folds and their scores.

``data`` is the folder that holds ``commutes``, ``cells`` and the other sets of recordings. The
scorer ``score.py`` and its folder ``tasks`` lie beside it.
"""

import runpy
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

import sktmd
from sktmd.recording.rows import by_recording, drop_sensors

_AS_VEHICLE = dict.fromkeys(["car", "bus", "train"], "vehicle")


class Source(NamedTuple):
    """Where a task's rows come from, and the column of the index that holds their fold."""

    folder: str
    fold: str
    modes: tuple[str, ...] = ()  # all of them if empty
    renamed: dict[str, str] | None = None
    test_folder: str | None = None


TASKS = {
    "people": Source("commutes", "people_fold"),
    "spliced": Source("commutes", "people_fold", test_folder="spliced"),
    "vehicles": Source("commutes", "trip_fold", ("car", "bus", "train", "metro")),
    "slow": Source("slow", "people_fold", ("still", "walk", "car", "bus", "train", "metro")),
    "cells": Source("cells", "trip_fold", renamed=_AS_VEHICLE),
    "barometer": Source("journeys", "trip_fold", renamed=_AS_VEHICLE),
}


@dataclass(frozen=True)
class Task:
    """Labelled rows ``X`` and ``y`` to train on, and the rows ``test`` to predict.

    Both tables have ``path`` and ``fold``. ``test`` holds every row of its files, labelled or not,
    so that it does not give away where the mode changes.
    """

    name: str
    X: pd.DataFrame
    y: pd.Series
    test: pd.DataFrame

    def folds(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each fold, the positions of the other folds in ``X`` and its own in ``test``."""
        for fold in np.unique(self.test["fold"]):
            yield np.flatnonzero(self.X["fold"] != fold), np.flatnonzero(self.test["fold"] == fold)

    def without(self, *sensors: str, in_training: bool = False) -> "Task":
        """The task with these sensors hidden from the test rows, and perhaps from all rows."""
        X = drop_sensors(self.X, *sensors) if in_training else self.X
        test = drop_sensors(self.test, *sensors)
        return replace(self, X=X, test=test[[bool(r.sensors) for r in test["recording"]]])

    def predictions(self, modes: Any) -> pd.DataFrame:
        """The table that the scorer reads, from one mode for each test row."""
        return self.test[["path", "start", "end"]].assign(mode=modes)


@cache
def load_task(data: Path, name: str) -> Task:
    """Read a task's recordings."""
    source = TASKS[name]
    X, y = _load(data / source.folder, source)
    labelled = _load(data / source.test_folder, source)[0] if source.test_folder else X
    test = [
        sktmd.make_windows(recording).assign(**labelled.iloc[rows[0]][["trip", "path", "fold"]])
        for recording, rows in by_recording(labelled)
    ]
    task = Task(name, X, y, pd.concat(test, ignore_index=True))
    if name == "barometer":
        return task.without("accelerometer", "gyroscope", "magnetometer", in_training=True)
    return task


def _load(folder: Path, source: Source) -> tuple[pd.DataFrame, pd.Series]:
    index = pd.read_csv(folder / "index.csv").dropna(subset=source.fold)
    if source.modes:
        index = index[index["mode"].isin(source.modes)]
    index = index.assign(mode=index["mode"].replace(source.renamed or {}), fold=index[source.fold])
    return sktmd.load_dataset(index, root=folder, n_jobs=1)


def fold_models(model: Any, task: Task) -> Iterator[tuple[Any, np.ndarray]]:
    """For each fold, a clone of ``model`` trained without it, and its positions in ``test``."""
    for train, test in task.folds():
        yield clone(model).fit(task.X.iloc[train], task.y.iloc[train]), test


def predict_task(model: Any, task: Task) -> pd.DataFrame:
    """Predict each test row with a model that never saw its fold."""
    modes = np.empty(len(task.test), object)
    for fitted, test in fold_models(model, task):
        modes[test] = fitted.predict(task.test.iloc[test])
    return task.predictions(modes)


@cache
def scorer(data: Path) -> dict[str, Any]:
    """The names that ``score.py`` defines."""
    return runpy.run_path(str(data.resolve().parent / "score.py"))


def score(data: Path, name: str, predictions: pd.DataFrame) -> pd.DataFrame:
    """Macro-F1, accuracy and mean recall in percent, for each view of the task."""
    return scorer(data)["score"](name, predictions)


def scored_points(data: Path, name: str, predictions: pd.DataFrame) -> pd.DataFrame:
    """The task's points: ``path``, ``time``, ``fold``, the true ``mode``, and what was ``said``."""
    points = pd.read_csv(data.resolve().parent / "tasks" / f"{name}.csv")
    return points.assign(said=scorer(data)["lookup"](points, predictions))
