"""The index of a data set: which file holds which mode, and when."""

import os
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from sktmd.datasets.folders import find_recordings, subfolders
from sktmd.io.cells import TIME_OF_DAY, dates, numbers, text, times_of_day
from sktmd.io.clock import epoch_unit
from sktmd.io.files import naming
from sktmd.io.names import split_name, unit_factor
from sktmd.io.tables import Table, from_frame, read_tables

RESOLVED = "resolved_path"
# The keys that each column may have, best first.
_SPELLINGS = {
    "path": ("path", "file", "filename", "filepath", "recording"),
    "mode": ("mode", "label", "transportmode", "activity"),
    "trip": ("trip", "tripid"),
    "start": ("start", "starttime", "begin", "from"),
    "end": ("end", "endtime", "stop", "to"),
    "person": ("person",),
}
_KEYS = {spelling for spellings in _SPELLINGS.values() for spelling in spellings}

Index: TypeAlias = str | os.PathLike[str] | pd.DataFrame


def read_index(index: Index, *, root: str | os.PathLike[str] | None = None) -> pd.DataFrame:
    """Read and check the labels of a data set, without opening its recordings.

    Parameters
    ----------
    index : path or DataFrame
        As for :func:`sktmd.load_dataset`.
    root : path, optional
        The folder that relative paths start from; by default that of the index, or the working
        directory for a DataFrame.

    Returns
    -------
    labels : DataFrame
        One row for each label: ``path`` as written, the absolute ``resolved_path``, ``mode`` in
        lower case, ``trip``, ``start``, ``end`` and the index's other columns. A time is a float
        in seconds, a Timestamp, a Timedelta since midnight, or NaN for the edge of the file.
    """
    if isinstance(index, pd.DataFrame):
        with naming("index"):
            return _clean(from_frame(index), Path(root or "."))
    path = Path(index).expanduser()
    if (path / "index.csv").is_file():
        path = path / "index.csv"
    with naming(path):
        if path.is_dir():
            return _clean(_list_folders(path), path)
        tables = read_tables(path, _KEYS, as_text=True).values()
        table = max(tables, key=lambda table: len(table.keys & _KEYS))
        return _clean(table, Path(root or path.parent))


def _clean(table: Table, root: Path) -> pd.DataFrame:
    found = {name: table.get(*spellings) for name, spellings in _SPELLINGS.items()}
    known = {name: column for name, column in found.items() if column is not None}
    for name in ("path", "mode"):
        if name not in known:
            raise ValueError(f"An index needs a column {name!r}, but has {table.listed()}.")
    if ("start" in known) != ("end" in known):
        raise ValueError(f"An index needs both start and end or neither, but has {table.listed()}.")
    paths, modes = text(known["path"]), text(known["mode"])
    filled = table.frame.apply(lambda column: text(column).notna()).any(axis=1)
    rows = filled & ~(paths.str.startswith("#", na=False) & modes.isna())
    rows &= ~(paths.isin([known["path"].name]) & modes.isin([known["mode"].name]))
    if not rows.any():
        raise ValueError("The index lists no files.")
    _refuse(rows & paths.isna(), "has no path")
    _refuse(rows & modes.isna(), "has no mode")

    paths, folder = paths[rows].astype(str), root.expanduser()
    places = {p: (folder / Path(p.replace("\\", "/")).expanduser()).resolve() for p in set(paths)}
    labels = pd.DataFrame({"path": paths, RESOLVED: paths.map(places).astype(str)})
    labels["mode"] = modes[rows].str.lower().str.split().str.join(" ").astype(str)
    labels["trip"] = _trips(labels, _one_spelling(known["trip"][rows]) if "trip" in known else None)
    for name in ("start", "end"):
        labels[name] = _times(known[name][rows]) if name in known else np.nan
    taken = {column.name: name for name, column in known.items()}
    for position, name in enumerate(table.frame.columns):
        column, name = table.frame.iloc[:, position][rows], taken.get(name, name)
        if not name:
            _refuse(text(column).notna(), "has a cell under no header. Quote cells with commas")
        elif name == "recording":
            raise ValueError("The name 'recording' is needed for the rows. Rename that column.")
        elif name not in labels:
            labels[name] = _typed(_one_spelling(column) if name == "person" else column)
    return labels.reset_index(drop=True)


def _refuse(wrong: pd.Series, cause: str) -> None:
    if wrong.any():
        raise ValueError(f"Row {wrong.idxmax()} {cause}.")


def _trips(labels: pd.DataFrame, given: pd.Series | None) -> pd.Series:
    """The given trips. Without one, a label takes that of its file, or else the file's path."""
    files = labels[RESOLVED]
    own = labels["path"].groupby(files).transform("first")
    if given is None:
        return own
    if text(given).notna().all():
        return _typed(given)
    return text(given).fillna(text(given).groupby(files).transform("first")).fillna(own).astype(str)


def _one_spelling(column: pd.Series) -> pd.Series:
    """Each name as it was first written, or ``Ann`` could train the model that ``ann`` tests."""
    return column.groupby(text(column).str.casefold(), dropna=False).transform("first")


def _typed(column: pd.Series) -> pd.Series:
    """Text as numbers where that loses nothing, as it would for the ids 01 and 1."""
    if not pd.api.types.is_string_dtype(column.dropna()):
        return column
    cells = text(column)
    if cells.str.fullmatch(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?").all():
        values = pd.Series(numbers(cells), column.index)
        if values.nunique() == cells.nunique():
            return values.astype(int) if (values % 1 == 0).all() else values
    return cells.astype(object).where(cells.notna(), np.nan).infer_objects()


def _times(column: pd.Series) -> pd.Series:
    if column.dtype.kind == "M":
        return column
    if column.dtype.kind == "m":
        return column.dt.total_seconds()
    cells, unit = text(column), split_name(column.name)[1]
    of_day = cells.str.fullmatch(TIME_OF_DAY, na=False)
    dated = cells.str.contains(":|_", na=False) & ~of_day
    values = pd.Series(numbers(cells.mask(of_day | dated)), column.index)
    times = values * unit_factor("time", unit if unit.isalpha() else "")
    epochs = {row: u for row, value in values.items() if (u := epoch_unit(value))}
    if epochs or of_day.any() or dated.any():
        times = times.astype(object)
        times[of_day] = list(pd.to_timedelta(times_of_day(cells[of_day]), "s"))
        times[dated] = list(dates(cells[dated]))
        for row, epoch in epochs.items():
            times[row] = pd.Timestamp(values[row], unit=epoch, tz="UTC")
    wrong = cells.notna() & (times.isna() | np.isinf(values))
    _refuse(
        wrong,
        f"has {next(iter(cells[wrong]), '')!r} as its {column.name}. Write seconds, a time of day "
        "such as 08:15:00, or a date and time such as 2024-06-01 08:15:00",
    )
    return times


def _list_folders(root: Path) -> Table:
    rows = [
        (path.relative_to(root).as_posix(), folder.name)
        for folder in subfolders(root)
        for path in find_recordings(folder)
    ]
    if not rows:
        raise ValueError("The folder has neither an index.csv nor a subfolder of files for a mode.")
    return from_frame(pd.DataFrame(rows, columns=["path", "mode"]))
