"""From rows and their predictions to a travel diary."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from sktmd.recording.modes import FAMILIES, NO_DATA, family_names
from sktmd.recording.timeline import Timeline, timeline

COLUMNS = ["recording", "start", "end", "mode", "confidence"]


def to_legs(
    X: Any,
    probabilities: Any,
    classes: Any = None,
    *,
    families: Mapping[str, Collection[str]] | None = FAMILIES,
    min_share: float = 0.8,
) -> pd.DataFrame:
    """Join successive rows of one mode into legs.

    Parameters
    ----------
    X : DataFrame
        Rows, in any order.
    probabilities : array-like of shape (rows, modes) or (rows,)
        From ``predict_proba``. Plain labels work too; their legs have no confidence.
    classes : array-like of shape (modes,), optional
        The model's ``classes_``. Not needed for labels, or a DataFrame with a column for each mode.
    families : mapping of str to collection of str, or None
        The modes of each family. By default ``road`` and ``rail``; None never falls back.
    min_share : float, default=0.8
        A leg is named for its family if its mode has less than this share of the family's
        probability.

    Returns
    -------
    legs : DataFrame
        ``recording`` (its name), ``start`` and ``end`` (clock times if the recording has a
        ``start_time``, else seconds), ``mode``, and ``confidence``, which is the mean probability
        of what the leg says. Time without rows is a leg of ``"no data"``.
    """
    line = timeline(X)
    table, modes = _as_table(probabilities, classes, len(X))
    if not len(X):
        return pd.DataFrame(columns=COLUMNS)
    table, seconds = table[line.rows], line.end - line.start
    hole = line.start - np.roll(line.end, 1) > 1e-6
    same_recording = np.diff(line.owner, prepend=-1) == 0

    def join(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The first row of each leg, and the legs' mean probabilities."""
        first = np.flatnonzero(hole | ~same_recording | (labels != np.roll(labels, 1)))
        totals = np.add.reduceat(table * seconds[:, None], first)
        return first, totals / np.add.reduceat(seconds, first)[:, None]

    names, members, parent = _names(modes, families or {})
    best = table.argmax(axis=1)
    first, means = join(best)
    mode, leg = best[first], np.arange(len(first))
    unsure = means[leg, mode] < min_share * (means * members[parent[mode]]).sum(axis=1)
    said = np.repeat(np.where(unsure, parent[mode], mode), np.diff(first, append=len(best)))
    first, means = join(said)
    confidence = (means * members[said[first]]).sum(axis=1).clip(0, 1)

    after = np.flatnonzero(hole & same_recording)
    legs = pd.DataFrame(
        {
            "recording": line.owner[np.append(first, after)],
            "start": np.append(line.start[first], line.end[after - 1]),
            "end": np.append(np.maximum.reduceat(line.end, first), line.start[after]),
            "mode": [*names[said[first]], *[NO_DATA] * len(after)],
            "confidence": np.append(confidence, np.full(len(after), np.nan)),
        }
    )
    if np.ndim(probabilities) == 1:
        legs["confidence"] = np.nan
    return _name_and_date(legs.sort_values(["recording", "start"], ignore_index=True), line)


def _as_table(probabilities: Any, classes: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    if np.ndim(probabilities) == 1:
        codes, classes = pd.factorize(np.asarray(probabilities), use_na_sentinel=False)
        probabilities = np.eye(len(classes))[codes]
    elif classes is None:
        classes = getattr(probabilities, "columns", [])
    if np.shape(probabilities) != (n_rows, len(classes)):
        raise ValueError(
            f"Got probabilities of shape {np.shape(probabilities)} for {n_rows} rows and "
            f"{len(classes)} classes. Call to_legs(X, model.predict_proba(X), model.classes_)."
        )
    return np.asarray(probabilities, float), np.asarray(classes, object)


def _names(
    modes: np.ndarray, families: Mapping[str, Collection[str]]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """All that a leg can say, which modes each name covers, and the place of each mode's family."""
    parents = family_names(modes, families)
    names = list(dict.fromkeys([*modes, *parents]))
    members, parent = np.eye(len(names), len(modes)), np.array([names.index(p) for p in parents])
    members[parent, np.arange(len(modes))] = 1
    return np.array(names, object), members, parent


def _name_and_date(legs: pd.DataFrame, line: Timeline) -> pd.DataFrame:
    owners = line.recordings[legs["recording"]]
    legs["recording"] = [getattr(owner, "name", owner) for owner in owners]
    origins = [getattr(owner, "start_time", None) for owner in owners]
    if any(origin is not None for origin in origins):
        for edge in ("start", "end"):
            legs[edge] = [
                seconds if origin is None else origin + pd.Timedelta(round(seconds * 1000), "ms")
                for origin, seconds in zip(origins, legs[edge], strict=True)
            ]
    return legs
