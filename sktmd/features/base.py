"""What all featurizers have in common."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import TransformerMixin

from sktmd.preprocessing.base import RowTransformer
from sktmd.recording.recording import Recording
from sktmd.recording.rows import by_recording

TimedRows = list[tuple[Recording, np.ndarray, np.ndarray]]


def timed_rows(X: pd.DataFrame) -> TimedRows:
    """Each recording of ``X``, with its rows' positions and their start and end, shape (n, 2)."""
    times = np.column_stack([X["start"], X["end"]])
    if times.dtype.kind not in "iuf" or not np.isfinite(times).all():
        raise ValueError("The rows' start and end must be seconds on the recording's clock.")
    return [(recording, rows, times[rows]) for recording, rows in by_recording(X)]


class Featurizer(TransformerMixin, RowTransformer):
    """Rows in, a float32 table out, with NaN where a sensor is missing."""

    def transform(self, X: Any) -> pd.DataFrame:
        """Compute the features of the rows ``X``."""
        self._check(X)
        names = self.get_feature_names_out()
        table = np.full((len(names), len(X)), np.nan, np.float32)
        self._fill(table, timed_rows(X))
        return pd.DataFrame(table.T, X.index, names, copy=False)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The names of the columns, each beginning with its sensor."""
        return np.array(self._names(), object)

    def _check(self, X: Any) -> None:
        super()._check(X)
        self._names()

    def _names(self) -> list[str]:
        raise NotImplementedError

    def _fill(self, table: np.ndarray, parts: TimedRows) -> None:
        """Write the features into ``table``, of shape (features, rows)."""
        raise NotImplementedError
