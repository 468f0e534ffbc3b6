"""Delimited text, Parquet and Excel files to tables, wherever their header stands."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from sktmd.io.cells import FLOATS, has_decimal_comma
from sktmd.io.delimited import read_headless, split_line
from sktmd.io.files import EXCEL_SUFFIXES, File, head, zip_files
from sktmd.io.names import key

MAX_TITLE_ROWS = 50
_SEPARATORS = ",;\t| "
_GNETTRACK_TIME = "%Y.%m.%d_%H.%M.%S"


@dataclass(frozen=True)
class Table:
    """The wanted columns of a file, its whole header, and how many lines were broken."""

    frame: pd.DataFrame
    header: Sequence[str]
    broken: int = 0

    @property
    def keys(self) -> set[str]:
        """The keys of the header's names."""
        return set(map(key, self.header))

    def get(self, *keys: str) -> pd.Series | None:
        """The column with the first of ``keys`` that the table has."""
        for wanted in keys:
            names = [name for name in self.frame.columns if key(name) == wanted]
            if len(names) > 1:
                raise ValueError(f"The columns {names} mean the same. Remove all but one.")
            if names:
                return self.frame[names[0]]
        return None

    def __getitem__(self, wanted: str) -> pd.Series:
        if (column := self.get(wanted)) is None:
            raise ValueError(f"There is no column {wanted!r} among {self.listed()}.")
        return column

    def listed(self) -> str:
        """The header, short enough for a message."""
        return str([name[:30] for name in self.header[:20]])


def read_tables(file: File, keys: Collection[str], *, as_text: bool = False) -> dict[str, Table]:
    """The table of a file under the file's stem, or those of a workbook under their sheets' names.

    The header is the row with the most names whose key is in ``keys``, and only those columns
    are read. With ``as_text``, all columns are read, and cells of a text file stay as typed.
    """
    if file.suffix.lower() in EXCEL_SUFFIXES:
        return _read_workbook(file, keys)
    if head(file).startswith(b"PAR1"):
        return {file.stem: _read_parquet(file, keys, as_text)}
    return {file.stem: _read_typed(file, keys) if as_text else _read_log(file, keys)}


def from_frame(frame: pd.DataFrame) -> Table:
    """A DataFrame as a table. An index that is named or holds times counts as a column."""
    timed = frame.index.dtype.kind in "mMf" and "time" not in map(key, frame.columns)
    if timed and frame.index.name is None:
        frame = frame.rename_axis("time")
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    frame = frame.rename(columns=str).reset_index(drop=True)
    return Table(frame, list(frame.columns))


def to_frame(table: pa.Table) -> pd.DataFrame:
    """A table for pandas. Its floats, which are most of a recording, are not copied."""
    return table.to_pandas(split_blocks=True, types_mapper=FLOATS.get)


def _read_log(file: File, keys: Collection[str]) -> Table:
    lines = head(file).splitlines(keepends=True)[: 2 * MAX_TITLE_ROWS]
    at, separator, rows = _find_dialect([ln.decode("utf-8-sig", "replace") for ln in lines], keys)
    header = [name.strip() for name in rows[at]]
    wanted = {str(i): name for i, name in enumerate(header) if key(name) in keys}
    if not wanted:
        return Table(pd.DataFrame(), header)
    sample = [row for row in rows[at + 1 :] if any(row)]
    # Some apps end each row, but not the header, with a separator.
    padded = Counter(len(row) for row in sample if not any(row[len(header) :]))
    width = max(len(header), max(padded, key=padded.__getitem__, default=0))
    positions = list(map(int, wanted))
    comma = has_decimal_comma(row[i].strip() for row in sample for i in positions if i < len(row))
    table, broken, cut_off = read_headless(
        file,
        separator,
        width,
        skip_bytes=sum(map(len, lines[: at + 1])),
        named_cells=len(header),
        include_columns=list(wanted),
        decimal_point="," if comma else ".",
        timestamp_parsers=[pyarrow.csv.ISO8601, _GNETTRACK_TIME],
    )
    if broken > len(table):
        raise ValueError(
            f"Most rows have more cells than the {len(header)} of the header. If numbers have "
            "decimal commas, separate the cells with semicolons."
        )
    return Table(to_frame(table).set_axis(list(wanted.values()), axis=1), header, broken + cut_off)


def _read_typed(file: File, keys: Collection[str]) -> Table:
    lines = file.read_bytes().decode("utf-8-sig").splitlines(keepends=True)
    at, separator, _ = _find_dialect(lines[:MAX_TITLE_ROWS], keys)
    try:
        rows = list(csv.reader(lines[at:], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise ValueError(f"This is not a table ({error}). Check its quotation marks.") from None
    return _under_header(pd.DataFrame(dict(enumerate(zip_longest(*rows)))).rename(lambda i: i + at))


def _read_workbook(file: File, keys: Collection[str]) -> dict[str, Table]:
    from python_calamine import CalamineError

    if head(file).startswith(b"PK"):
        with zip_files(file):  # a modern workbook is a zip, so the same limit holds
            pass
    try:
        content = io.BytesIO(file.read_bytes())
        sheets = pd.read_excel(content, None, header=None, dtype=object, engine="calamine")
    except CalamineError as error:
        raise ValueError(f"The workbook is empty, damaged or cut off ({error}).") from None
    tables = {}
    for name, sheet in sheets.items():
        if scores := [_score(row, keys) for row in sheet[:MAX_TITLE_ROWS].to_numpy()]:
            tables[name] = _under_header(sheet[scores.index(max(scores)) :])
    if not tables:
        raise ValueError("The workbook is empty.")
    return tables


def _read_parquet(file: File, keys: Collection[str], whole: bool) -> Table:
    from pyarrow.parquet import ParquetFile

    try:
        # A zip would unpack its member from the start at each step back.
        with file.open("rb") if isinstance(file, Path) else io.BytesIO(file.read_bytes()) as stream:
            parquet = ParquetFile(stream, pre_buffer=False)
            header = parquet.schema_arrow.names
            wanted = [name for name in header if whole or key(name) in keys]
            parts = list(parquet.iter_batches(2**20, columns=wanted, use_pandas_metadata=True))
        table = pa.Table.from_batches(parts) if parts else parquet.schema_arrow.empty_table()
        frame = table.to_pandas() if whole else to_frame(table)
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"The Parquet file is damaged or cut off ({error}).") from None
    return Table(from_frame(frame).frame, header)


def _under_header(grid: pd.DataFrame) -> Table:
    """A grid whose first row is the header. Its index becomes the row numbers that people see."""
    header = grid.iloc[0].fillna("").astype(str).str.strip().tolist()
    frame = grid[1:].set_axis(header, axis=1).set_axis(grid.index[1:] + 1)
    return Table(frame.infer_objects(), header)


def _find_dialect(lines: list[str], keys: Collection[str]) -> tuple[int, str, list[list[str]]]:
    """The position of the header, the separator, and the lines split by it."""
    if not any(map(str.strip, lines)):
        raise ValueError("The file is empty.")
    if "\0" in "".join(lines[:3]):
        raise ValueError("This is neither UTF-8 text nor another supported kind of file.")
    titles = enumerate(lines[:MAX_TITLE_ROWS])
    places = [(at, s) for at, line in titles for s in _SEPARATORS if s == "," or s in line]
    at, separator = max(places, key=lambda p: _score(split_line(lines[p[0]], p[1]), keys))
    if not _score(split_line(lines[at], separator), keys):
        at = next(i for i, line in enumerate(lines) if line.strip())
        separator = max(_SEPARATORS[:-1], key=lines[at].count)
    return at, separator, [split_line(line, separator) for line in lines]


def _score(row: Any, keys: Collection[str]) -> int:
    return len({key(c) for c in row if isinstance(c, str) and re.match(r"\W*[^\W\d]", c)} & {*keys})
