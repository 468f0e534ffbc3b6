"""The proof that a model file predicts what the live model does."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.utils import get_tags

from sktmd.datasets.simulate import simulate_trips
from sktmd.inference.graph import Graph, as_probabilities
from sktmd.inference.structure import Describer, Original, StepError, rebuild
from sktmd.models.adapter import probabilities
from sktmd.models.tables import has_data
from sktmd.recording.rows import drop_sensors
from sktmd.recording.sensors import MODEL_SENSORS

TOLERANCE = 1e-3
# Float32 can put a row on the other side of a tie, as between two equally near neighbours.
MAX_DIFFERING = 0.005
_TIE = 1e-7


def trial_rows() -> pd.DataFrame:
    """Rows of every mode: with all sensors and with gaps, and then without each sensor in turn."""
    X, _ = simulate_trips(
        4, leg_s=40, step_s=2.5, missing_probability=0, gap_probability=0.5, random_state=0
    )
    n = len(MODEL_SENSORS)
    return pd.concat(
        [X, *(drop_sensors(X[i::n], sensor) for i, sensor in enumerate(MODEL_SENSORS))],
        ignore_index=True,
    )


def check_graphs(data: dict[str, Any], describer: Describer, X: pd.DataFrame) -> None:
    """Compare each graph with its step, on what reaches it from the rows ``X``."""
    graphs = {
        file: _CheckedGraph(content, describer.originals[file])
        if file in describer.originals
        else Graph(content)
        for file, content in describer.graphs.items()
    }
    rebuild(data, graphs).predict(X)


def check_model(model: Any, loaded: Any, X: pd.DataFrame) -> None:
    """Compare the model that came out of the file with the one that went in."""
    _compare(probabilities(loaded, X), probabilities(model, X), Original("", model))


class _CheckedGraph(Graph):
    """A graph that tests itself against its original on every input, and on that with holes."""

    def __init__(self, content: bytes, original: Original) -> None:
        super().__init__(content)
        self.original = original

    def __call__(self, X: Any) -> np.ndarray:
        table = np.asarray(X, np.float32)
        self._check(table)
        if get_tags(self.original.step).input_tags.allow_nan:
            holes = np.random.default_rng(0).random(table.shape) < 0.2
            self._check(np.where(holes, np.float32("nan"), table))
        return super().__call__(table)

    def _check(self, table: np.ndarray) -> None:
        step = self.original.step
        if hasattr(step, "class_prior_") and hasattr(step, "columns_"):
            table = table[has_data(table[:, step.columns_])]  # the prior is no part of the graph
        names = getattr(step, "feature_names_in_", None)
        X = table if names is None else pd.DataFrame(table, columns=names)
        found = super().__call__(table)
        if is_classifier(step):
            _compare(as_probabilities(found, step.classes_), probabilities(step, X), self.original)
        else:
            _compare(found, np.asarray(step.transform(X)), self.original)


def _compare(found: np.ndarray, expected: np.ndarray, original: Original) -> None:
    if found.shape != expected.shape:
        raise StepError(*original, f"its copy gives the shape {found.shape}, not {expected.shape}")
    same = np.isclose(found, expected, TOLERANCE, TOLERANCE, equal_nan=True).all(axis=1)
    if is_classifier(original.step):  # AdaBoost's probabilities are all within the tolerance
        chosen = expected[np.arange(len(found)), found.argmax(axis=1)]
        same &= chosen >= expected.max(axis=1) - _TIE
    if (differing := 1 - same.mean()) > MAX_DIFFERING:
        raise StepError(*original, f"its copy answers differently on {differing:.0%} of test rows")
