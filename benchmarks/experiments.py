"""Cross-validate pipelines on the fixed tasks, keep the results, and judge their differences."""

import os
import pickle
import sys
import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.base import clone
from tasks import Task, scored_points
from threadpoolctl import threadpool_limits

from sktmd.evaluation import scores
from sktmd.models.tables import has_data, take_rows
from sktmd.models.voting import sensor_of

LEVELS = (2.5, 97.5)


def use_one_core() -> None:
    """Limit the numerical libraries to one thread. Call it before TensorFlow is imported."""
    os.environ["TF_NUM_INTRAOP_THREADS"] = os.environ["TF_NUM_INTEROP_THREADS"] = "1"
    threadpool_limits(1)


@dataclass(frozen=True)
class Result:
    """The scored points of one model: ``truth``, ``predicted`` and ``group``, and its costs."""

    points: pd.DataFrame
    fit_s: float = np.nan
    predict_us: float = np.nan
    size_kb: float = np.nan
    views: dict[str, "Result"] = field(default_factory=dict)

    def on(self, points: Any) -> "Result":
        """The result on some of the points."""
        return replace(self, points=self.points[points])

    def counts(self) -> np.ndarray:
        """Right, true and predicted points, shape (3, groups, modes)."""
        return scores.count_outcomes(self.points, pd.Index(self.points["truth"].unique()))[1]

    @property
    def f1(self) -> float:
        """Macro-F1 in percent."""
        return 100 * float(scores.macro_f1(self.counts().sum(axis=1)))

    @property
    def accuracy(self) -> float:
        """Accuracy in percent."""
        return 100 * float(scores.accuracy(self.counts().sum(axis=1)))

    def resampled(self, metric: Any = scores.macro_f1) -> np.ndarray:
        """A score in percent for each draw of groups. Results on the same points share draws."""
        return 100 * metric(scores.resample_groups(self.counts()))


def gain(better: Result, worse: Result) -> tuple[float, float, float]:
    """The difference in macro-F1, and the ends of its 95 % interval."""
    low, high = np.percentile(better.resampled() - worse.resampled(), LEVELS)
    return better.f1 - worse.f1, low, high


def cross_predict(
    classifier: Any, table: Any, y: np.ndarray, test_table: Any, folds: list[Any], by_sensor: bool
) -> tuple[dict[str, np.ndarray], dict[str, float]]:
    """Out-of-fold modes, perhaps also with each sensor alone and missing, and the mean costs."""
    print(f"Training {classifier!r} on {table.shape}", file=sys.stderr)
    views = {"all": test_table}
    if by_sensor:
        owners = test_table.columns.map(sensor_of)
        for sensor in owners.unique():
            views[f"only {sensor}"] = test_table * np.where(owners == sensor, 1, np.nan)
            views[f"without {sensor}"] = test_table * np.where(owners == sensor, np.nan, 1)
    modes = {name: np.full(len(test_table), "none", object) for name in views}
    costs = []
    for train, test in folds:
        start = time.process_time()
        model = clone(classifier).fit(take_rows(table, train), y[train])
        fitted = time.process_time()
        modes["all"][test] = model.predict(take_rows(test_table, test))
        row_s = (time.process_time() - fitted) / len(test)
        costs.append([fitted - start, 1e6 * row_s, len(pickle.dumps(model)) / 1000])
        for name in views.keys() - {"all"}:
            if len(rows := test[has_data(views[name].to_numpy()[test])]):
                modes[name][rows] = model.predict(views[name].iloc[rows])
    return modes, dict(zip(("fit_s", "predict_us", "size_kb"), np.mean(costs, 0), strict=True))


class Lab:
    """Runs experiments on the folder ``data``, and keeps their results in ``cache`` if given.

    A result is reused while its features, folds and parameters are the same. Empty the cache after
    changing the code of a classifier.
    """

    def __init__(self, data: Path, cache: Path | None = None) -> None:
        self.data = data
        self._cross_predict = joblib.Memory(cache, verbose=0).cache(cross_predict)
        self._tables: dict[Any, tuple[Any, Any]] = {}

    def run(self, task: Task, model: Any, by_sensor: bool = False) -> Result:
        """Cross-validate a pipeline. Its featurizers learn nothing, so they run only once."""
        rows = (tuple(X["recording"].value_counts(sort=False).items()) for X in (task.X, task.test))
        key = joblib.hash(model[:-1]), *rows
        if key not in self._tables:
            features = clone(model[:-1])
            self._tables[key] = features.fit_transform(task.X), features.transform(task.test)
        table, test_table = self._tables[key]
        modes, costs = self._cross_predict(
            model[-1], table, task.y.to_numpy(str), test_table, list(task.folds()), by_sensor
        )
        views = {name: self.judge(task, task.predictions(said)) for name, said in modes.items()}
        return Result(views["all"].points, **costs, views=views)

    def judge(self, task: Task, predictions: pd.DataFrame) -> Result:
        """Look up predictions at the task's points. A group is what its folds keep together."""
        points = scored_points(self.data, task.name, predictions)
        groups = task.X.groupby("path")["source" if task.name == "people" else "trip"].first()
        points = points.assign(group=points["path"].map(groups)).dropna(subset="group")
        return Result(points.rename(columns={"mode": "truth", "said": "predicted"}))
