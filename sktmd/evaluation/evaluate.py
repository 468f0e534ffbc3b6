"""Cross-validation that holds out whole people or trips."""

import pickle
from collections.abc import Mapping
from numbers import Integral
from time import perf_counter
from typing import Any, NamedTuple, overload

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils.parallel import Parallel, delayed
from tqdm import tqdm

from sktmd.evaluation import inputs
from sktmd.evaluation.folds import assign_folds, find_groups
from sktmd.evaluation.result import Comparison, Evaluation
from sktmd.recording.modes import UNKNOWN

__all__ = ["Comparison", "Evaluation", "evaluate"]


class _Fold(NamedTuple):
    """One model's results on one fold. The tables are indexed by the position in ``X``."""

    predicted: pd.Series
    probabilities: pd.DataFrame | None
    predicted_without: pd.DataFrame
    costs: dict[str, float]
    remarks: list[str]


@overload
def evaluate(model: Mapping[str, Any], X: pd.DataFrame, y: Any, **options: Any) -> Comparison: ...
@overload
def evaluate(model: BaseEstimator, X: pd.DataFrame, y: Any, **options: Any) -> Evaluation: ...
def evaluate(  # type: ignore[misc]  # the overloads abbreviate the options
    model: Any,
    X: pd.DataFrame,
    y: Any,
    *,
    hold_out: str = "auto",
    n_folds: int = 5,
    without_sensors: bool = False,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Evaluation | Comparison:
    """Test a model on people or trips that it was not trained on.

    A trip is never split, and people who share a trip or a recording form one group. Each fold
    holds out whole groups, chosen so that the modes are spread as evenly as possible. The folds
    depend only on ``X`` and ``y``.

    Parameters
    ----------
    model : classifier, or dict of str to classifier
        Cloned for each fold. It may answer "unknown" and needs no ``predict_proba``. A search
        whose ``cv`` takes groups is given them. A dict compares models on the same folds.
    X : DataFrame
        Rows as from :func:`load_dataset`, or a table of features with the further columns
        ``trip``, ``start``, ``end`` and perhaps ``person``. Of such a table the classifier sees
        the columns that are named after a sensor, or if there are none, the other numeric ones.
    y : array-like of shape (rows,)
        The true modes, in the order of ``X``.
    hold_out : {"auto", "people", "trips"}, default="auto"
        "auto" holds out people where ``X`` names them, and trips otherwise.
    n_folds : int, default=5
        At least 2. With fewer groups than folds, each group is a fold.
    without_sensors : bool, default=False
        Repeat the test with each sensor taken away from the held-out rows. Training keeps them.
    n_jobs : int, optional
        How many folds joblib runs at once.
    progress : bool, default=False
        Show a progress bar on stderr.

    Returns
    -------
    result : Evaluation or Comparison
        For a dict of models, a dict of their evaluations that also has a ``table``.

    Examples
    --------
    >>> import sktmd
    >>> X, y = sktmd.simulate_trips(6, modes=["walk", "car"], random_state=0)
    >>> evaluate(sktmd.make_collin(), X, y).held_out
    'people'
    """
    several = isinstance(model, Mapping)
    models = dict(model) if several else {_name(model): model}
    y = _check(models, X, y, n_folds)
    X, index = X.reset_index(drop=True), X.index
    groups = find_groups(X, hold_out)
    if pd.Series(groups.names).groupby(y).nunique().max() == 1:
        raise ValueError(
            f"No mode occurs in more than one of the held-out {groups.held_out}, so none can be "
            "both trained on and tested. Add more of them."
        )
    folds = assign_folds(y, groups.names, n_folds)
    sensors = inputs.sensors_in(X) if without_sensors else []
    if without_sensors and not sensors:
        raise ValueError("without_sensors needs feature names that begin with their sensor.")

    tests = [folds == fold for fold in np.unique(folds)]
    jobs = [
        delayed(_run_fold)(estimator, X, y, groups.names, test, sensors)
        for estimator in models.values()
        for test in tests
    ]
    running = Parallel(n_jobs, return_as="generator")(jobs)
    done = list(tqdm(running, "Evaluating", len(jobs), unit="fold", disable=not progress))

    rows = X[[name for name in inputs.ROW_COLUMNS if name in X]]
    rows = rows.assign(group=groups.names, fold=folds, truth=y).set_axis(index)
    results, notes = Comparison(), groups.notes + inputs.notes_on_columns(X)
    for i, name in enumerate(models):
        own = done[i * len(tests) : (i + 1) * len(tests)]
        results[name] = _gather(str(name), groups.held_out, notes, rows, own)
    return results if several else results.popitem()[1]


def _name(model: Any) -> str:
    return _name(model[-1]) if isinstance(model, Pipeline) else type(model).__name__


def _check(models: dict[str, Any], X: Any, y: Any, n_folds: Any) -> np.ndarray:
    if not models or not all(hasattr(model, "predict") for model in models.values()):
        raise ValueError(
            "model must be a classifier, such as sktmd.make_detector(), or a dict of them by name."
        )
    if not isinstance(n_folds, Integral) or n_folds < 2:
        raise ValueError(f"n_folds must be a whole number of 2 or more, but is {n_folds!r}.")
    if not isinstance(X, pd.DataFrame) or not {"start", "end"} <= set(X.columns):
        raise ValueError(
            "X must be a DataFrame with the columns trip, start and end. Get one from "
            "sktmd.load_dataset, or join these columns to your table of features."
        )
    times = X[["start", "end"]].select_dtypes("number", exclude="timedelta")
    if times.shape[1] != 2 or not (times["end"] > times["start"]).all():
        raise ValueError("start and end must be in seconds, and each row must end after it starts.")
    y = inputs.check_labels(y, len(X))
    if not inputs.has_recordings(X) and not inputs.feature_columns(X):
        raise ValueError("X holds neither recordings nor numeric features. Use sktmd.load_dataset.")
    return y


def _run_fold(
    model: Any,
    X: pd.DataFrame,
    y: np.ndarray,
    groups: np.ndarray,
    test: np.ndarray,
    sensors: list[str],
) -> _Fold:
    model, X = inputs.prepare(model, X)
    remarks = []
    if len(only := pd.unique(y[~test])) == 1:
        model = DummyClassifier()  # most classifiers refuse a single class
        remarks.append(f"One fold had only {only[0]} to train on, and answered that throughout.")
    rows, options = X[test], {"groups": groups[~test]} if _takes_groups(model) else {}

    started = perf_counter()
    model.fit(X[~test], y[~test], **options)
    costs = {"fit_s": perf_counter() - started, "model_bytes": _size(model)}
    probabilities = None
    if hasattr(model, "predict_proba"):
        probabilities = pd.DataFrame(model.predict_proba(rows), rows.index, model.classes_)
    started = perf_counter()
    predicted = pd.Series(model.predict(rows), rows.index)
    costs["predict_ms_per_row"] = (perf_counter() - started) * 1000 / len(rows)

    without = pd.DataFrame(index=rows.index)
    for sensor in sensors:
        try:
            without[sensor] = model.predict(inputs.take_away(rows, sensor))
        except ValueError as error:  # a model that needs this sensor is a finding, not a failure
            without[sensor] = UNKNOWN
            reason = str(error).partition("\n")[0]
            remarks.append(f"Rows refused without the {sensor} count as wrong: {reason}")
    return _Fold(predicted, probabilities, without, costs, remarks)


def _takes_groups(model: Any) -> bool:
    splitter = getattr(model, "cv", None)
    return (
        splitter is not None
        and hasattr(splitter, "get_metadata_routing")
        and bool(splitter.get_metadata_routing().consumes("split", ["groups"]))
    )


def _size(model: Any) -> float:
    try:
        return len(pickle.dumps(model))
    except (pickle.PicklingError, AttributeError, TypeError):  # it holds a lambda or the like
        return np.nan


def _gather(
    name: str, held_out: str, notes: list[str], rows: pd.DataFrame, folds: list[_Fold]
) -> Evaluation:
    def in_order(parts: list[Any]) -> Any:
        return pd.concat(parts).sort_index().set_axis(rows.index)

    predicted = in_order([fold.predicted for fold in folds]).to_numpy()
    probabilities, confidence = None, np.full(len(rows), np.nan)
    if all(fold.probabilities is not None for fold in folds):
        probabilities = in_order([fold.probabilities for fold in folds])
        modes = np.unique(rows["truth"])
        probabilities = probabilities.fillna(0.0).reindex(columns=modes, fill_value=0.0)
        column = probabilities.columns.get_indexer(predicted)
        chosen = probabilities.to_numpy()[np.arange(len(rows)), column]
        confidence = np.where(column >= 0, chosen, np.nan)
    return Evaluation(
        name,
        held_out,
        rows.assign(predicted=predicted, confidence=confidence),
        probabilities,
        in_order([fold.predicted_without for fold in folds]),
        remarks=tuple(dict.fromkeys(notes + [note for fold in folds for note in fold.remarks])),
        **pd.DataFrame([fold.costs for fold in folds]).median(),
    )
