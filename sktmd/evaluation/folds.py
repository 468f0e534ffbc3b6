"""Which rows belong together, and folds that never part them."""

import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import StratifiedGroupKFold


class Groups(NamedTuple):
    """The name of each row's group, what the groups are, and what the user should know of them."""

    names: np.ndarray
    held_out: str
    notes: list[str]


def find_groups(X: pd.DataFrame, hold_out: str = "auto") -> Groups:
    """Join the rows that share a person, a trip or a recording."""
    if hold_out not in ("auto", "people", "trips"):
        raise ValueError(f"hold_out must be 'auto', 'people' or 'trips', but is {hold_out!r}.")
    person, trip, recording = (_labels(X, name) for name in ("person", "trip", "recording"))
    notes = []
    if hold_out != "trips" and person.notna().any():
        names, overlap = _join_apart([person, trip], recording)
        if len(set(names)) > 1 and person.notna().all():
            return Groups(names, "people", overlap)
        if len(set(names)) > 1 and hold_out == "auto":
            note = (
                f"{person.isna().mean():.0%} of the rows name no person and are held out by trip. "
                "If those trips share people, the scores are too high for new people."
            )
            return Groups(names, "people and trips", [note, *overlap])
        notes.append(
            "All rows come from one person, or from people who travelled together, so trips are "
            "held out. The scores say nothing about new people."
        )
    if hold_out == "people":
        raise ValueError(
            "To hold out people, X['person'] must name a person in every row, and two or more "
            "who share no trip. Fill it in, or use hold_out='trips'."
        )
    names, overlap = _join_apart([trip], recording)
    if len(set(names)) == 1:
        raise ValueError(
            f"All rows belong to the one trip {names[0]!r}, and a trip is never split between "
            "training and test. Add more trips."
        )
    return Groups(names, "trips", notes + overlap)


def assign_folds(y: np.ndarray, groups: np.ndarray, n_folds: int) -> np.ndarray:
    """Each row's fold. Groups stay whole, and modes are spread as evenly as that allows."""
    modes, numbers = pd.factorize(y, sort=True)[0], pd.factorize(groups, sort=True)[0]
    splitter = StratifiedGroupKFold(min(n_folds, numbers.max() + 1, np.bincount(modes).max()))
    folds = np.empty(len(y), int)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")  # the result has a note
        for fold, (_, test) in enumerate(splitter.split(modes, modes, numbers)):
            folds[test] = fold
    return folds


def _labels(X: pd.DataFrame, name: str) -> pd.Series:
    """A column with every kind of empty cell as NaN; all NaN if there is no such column."""
    column = pd.Series(X[name].to_numpy(object) if name in X else [None] * len(X), dtype=object)
    return column.where(
        column.notna() & ~column.map(lambda v: isinstance(v, str) and not v.strip())
    )


def _join_apart(naming: list[pd.Series], recording: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Groups that keep recordings whole, unless that leaves one group; and a note if it does."""
    if len(set(names := _join(naming, recording))) > 1:
        return names, []
    return _join(naming), ["The groups share a recording, so windows at their edges may overlap."]


def _join(naming: list[pd.Series], *linking: pd.Series) -> np.ndarray:
    """Name the sets of rows that are linked by a shared value in any column.

    A set is named from the first of the columns ``naming`` in which it has values.
    """
    columns = [*naming, *linking]
    if unplaced := int(pd.concat(naming, axis=1).isna().all(axis=1).sum()):
        raise ValueError(
            f"{unplaced} of {len(columns[0])} rows name no trip, so rows of one trip could fall "
            "into both training and test. Fill in X['trip'], or give windows_from_array trips=."
        )
    # A graph whose nodes are the rows and then each column's values.
    edges, n_nodes = [], len(columns[0])
    for column in columns:
        codes, values = pd.factorize(column)
        rows = np.flatnonzero(codes >= 0)
        edges.append([rows, n_nodes + codes[rows]])
        n_nodes += len(values)
    ends = np.hstack(edges)
    graph = coo_array((np.ones(ends.shape[1]), tuple(ends)), shape=(n_nodes, n_nodes))
    parts = pd.Series(connected_components(graph, directed=False)[1][: len(columns[0])])

    names: dict[int, str] = {}
    taken: set[str] = set()
    for column in naming:
        for part, values in column.dropna().groupby(parts).unique().items():
            if part not in names:
                name = " + ".join(sorted(map(str, values)))
                while name in taken:  # person 1 and trip 1 are different groups
                    name += "'"
                names[part] = name
                taken.add(name)
    return parts.map(names).to_numpy(object)
