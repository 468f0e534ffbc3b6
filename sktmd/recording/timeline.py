"""Rows in the order of time, whatever order they came in."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sktmd.recording.recording import Recording
from sktmd.recording.rows import covered_spans, recording_objects
from sktmd.recording.samples import MIN_GAP_S


class Timeline(NamedTuple):
    """The distinct rows of a table, sorted by recording and time.

    ``rows`` holds their positions in the table, and ``inverse`` the place here of each row of the
    table. ``owner`` points into ``recordings``, which are objects, or names in a table of features.
    """

    rows: np.ndarray
    inverse: np.ndarray
    recordings: np.ndarray
    owner: np.ndarray
    start: np.ndarray
    end: np.ndarray

    def restarts(self) -> np.ndarray:
        """Whether each row is the first of its recording, or the first after a gap.

        The recording tells where its gaps are. Absent rows do not: they were often left out
        because the label changes there, and restarting on them would leak that. Where there is
        only a name, more than two absent rows are a gap.
        """
        first = np.diff(self.owner, prepend=-1) != 0
        hole_s = self.start - np.roll(self.end, 1)
        spans = cache(covered_spans)  # once for each recording, however many holes it has
        for i in np.flatnonzero(~first & (hole_s > 0)):
            if isinstance(recording := self.recordings[self.owner[i]], Recording):
                begins = spans(recording)[:, 0]
                first[i] = ((begins > self.end[i - 1]) & (begins < self.end[i])).any()
            else:
                first[i] = hole_s[i] > max(MIN_GAP_S, 2 * (self.end[i] - self.start[i]))
        return first


def timeline(X: Any) -> Timeline:
    """Sort the rows ``X`` by recording and time, and merge those that are repeated."""
    objects, place = recording_objects(X)
    owner, recordings = pd.factorize(objects)
    keys = np.array([X["end"], X["start"], owner[place]], float)
    if not np.isfinite(keys).all() or (owner < 0).any():
        raise ValueError("Every row needs a recording, and a start and an end in seconds.")
    order = np.lexsort(keys)
    new = (np.diff(keys[:, order], prepend=np.nan) != 0).any(axis=0)
    inverse = np.empty(len(order), np.int64)
    inverse[order] = np.cumsum(new) - 1
    end, start, owners = keys[:, order[new]]
    return Timeline(order[new], inverse, recordings, owners.astype(np.int64), start, end)
