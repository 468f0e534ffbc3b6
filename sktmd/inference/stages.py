"""A trained model taken apart, so that a recording can pass through it whole or in pieces."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils.validation import check_is_fitted

from sktmd.features.base import Featurizer, timed_rows
from sktmd.models.abstaining import AbstainingClassifier
from sktmd.models.adapter import probabilities
from sktmd.models.smoothing import SmoothedClassifier
from sktmd.models.tables import has_data, take_rows
from sktmd.models.voting import sensor_of
from sktmd.preprocessing.base import Context, RowTransformer, reads_rows
from sktmd.recording.modes import UNKNOWN
from sktmd.recording.recording import Recording
from sktmd.recording.sensors import MODEL_SENSORS


class Stages:
    """The featurizers, classifier, smoother and threshold of a model, for one recording.

    It remembers the smoother's state, so each call of :meth:`predict` continues the last.

    Attributes
    ----------
    classes : ndarray of shape (modes,)
    sensors : tuple of str
        Those of the features that had values in training.
    inputs : tuple of str
        Those, and the accelerometer if they may need gravity from it.
    smoother : SmoothedClassifier or None
    threshold : float
        Under this probability, the model answers ``unknown``.
    """

    def __init__(self, model: Any) -> None:
        check_is_fitted(model)
        model = getattr(model, "best_estimator_", model)
        self.threshold, self.unknown, self.smoother = 0.0, UNKNOWN, None
        if isinstance(model, AbstainingClassifier):
            self.threshold, self.unknown, model = model.threshold_, model.unknown, model.estimator_
        if isinstance(model, SmoothedClassifier):
            self.smoother, model = model, model.estimator_
        steps = _flatten(model)
        reading = [i for i, step in enumerate(steps[:-1]) if reads_rows(step)]
        if not reading:
            raise ValueError(
                f"Expected a whole pipeline from rows to modes, such as sktmd.make_detector(), "
                f"but this {type(model).__name__} does not begin with featurizers."
            )
        self._featurizers, self._rest = steps[: reading[-1] + 1], steps[reading[-1] + 1 :]
        self.classes = steps[-1].classes_

        names = self._featurizers[-1].get_feature_names_out()
        self._names = pd.Index(names, object)
        self._side_by_side = _side_by_side(self._featurizers[-1])
        columns = getattr(self._rest[0], "columns_", np.arange(len(names)))
        if isinstance(columns, dict):
            columns = np.unique(np.concatenate(list(columns.values())))
        self._columns = columns
        trained = set(map(sensor_of, names[columns]))
        self.sensors = self.inputs = tuple(s for s in MODEL_SENSORS if s in trained)
        if trained & {"gyroscope", "magnetometer"}:
            self.inputs = tuple(dict.fromkeys(["accelerometer", *self.sensors]))
        self._belief, self._last_end = np.zeros(len(self.classes)), -np.inf

    def context(self) -> Context:
        """How much signal the featurizers need before and after a row's end."""
        return Context(*sum(map(_context, self._featurizers), np.zeros(2)).tolist())

    def trained_part(self, recording: Recording) -> Recording:
        """The recording without the sensors about which the model knows nothing."""
        return recording.drop(*set(recording.sensors) - set(self.sensors))

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        """The probabilities of the next rows, given in order; NaN for a row without features."""
        table = self._features(X)
        known = np.flatnonzero(has_data(np.asarray(table, np.float32)[:, self._columns]))
        result = np.full((len(X), len(self.classes)), np.nan)
        if len(known):
            table = table if len(known) == len(X) else take_rows(table, known)
            for step in self._rest[:-1]:
                table = step.transform(table)
            result[known] = probabilities(self._rest[-1], table)

        start, end = X["start"].to_numpy(), X["end"].to_numpy()
        before = np.append(self._last_end, end[:-1])
        self._last_end = end[-1]
        if self.smoother is None:
            return result
        # A row without features only lets time pass: it is even, and has no length.
        blank = np.isnan(result)
        raw, length_s = np.where(blank, 1.0, result), np.where(blank[:, 0], 0, end - start)
        elapsed_s = np.where(start > before + 1e-6, np.inf, end - before)
        return np.where(blank, np.nan, self.smoother.smooth(raw, length_s, elapsed_s, self._belief))

    def _features(self, X: Any) -> Any:
        for step in self._featurizers[:-1]:
            X = step.transform(X)
        if not self._side_by_side:
            return self._featurizers[-1].transform(X)
        # For a single live row, making and joining a DataFrame for each featurizer costs more
        # than the features do. So they all write into one array.
        table = np.full((len(self._names), len(X)), np.nan, np.float32)
        parts = timed_rows(X)
        for featurizer, lines in self._side_by_side:
            featurizer._fill(table[lines], parts)
        named = hasattr(self._rest[0], "feature_names_in_")
        return pd.DataFrame(table.T, columns=self._names, copy=False) if named else table.T


def predicting_steps(pipeline: Pipeline) -> list[tuple[str, Any]]:
    """The named steps that act in prediction. Samplers act only in training."""
    return [
        (name, step)
        for name, step in pipeline.steps
        if step not in (None, "passthrough") and not hasattr(step, "fit_resample")
    ]


def _flatten(model: Any) -> list[Any]:
    if not isinstance(model, Pipeline):
        return [model]
    return [inner for _, step in predicting_steps(model) for inner in _flatten(step)]


def _members(union: FeatureUnion) -> list[Any]:
    return [part for _, part in union.transformer_list if part != "drop"]


def _side_by_side(step: Any) -> list[tuple[Featurizer, slice]]:
    """Each featurizer of a plain union with its columns, or nothing if the step is not one."""
    parts = _members(step) if type(step) is FeatureUnion and not step.transformer_weights else []
    if not all(isinstance(part, Featurizer) for part in parts):
        return []
    edges = np.cumsum([0, *(len(part.get_feature_names_out()) for part in parts)])
    return list(zip(parts, map(slice, edges, edges[1:]), strict=True))


def _context(step: Any) -> np.ndarray:
    """The past and the future that a step needs: they add up in a chain, but not side by side."""
    if isinstance(step, RowTransformer):
        return np.array(step.context())
    if isinstance(step, Pipeline):
        return sum(map(_context, _flatten(step)), np.zeros(2))
    if isinstance(step, FeatureUnion):
        return np.max([_context(part) for part in _members(step)], axis=0)
    raise ValueError(
        f"There is no telling how much signal {type(step).__name__} needs. For live use, build the "
        "features from sktmd's transformers, Pipeline and FeatureUnion."
    )
