"""Table cells to numbers and dates, however they were typed."""

import re
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

MISSING = ["", "-", "--", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "null", "NULL", "None"]
FLOATS = {kind: pd.ArrowDtype(kind) for kind in (pa.float32(), pa.float64())}
NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
TIME_OF_DAY = r"\d{1,2}:\d\d(?::\d\d(?:[.,:]\d+)?)?(?: ?[AaPp][Mm])?"
_GROUPED = r"[-+]?[1-9]\d{0,2}(?:%s\d{3})+"
_ZONE = r":\d\d(?:\.\d+)? ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?)$"


def text(column: pd.Series) -> pd.Series:
    """The cells as stripped text, with NA for the missing."""
    cells = column.astype("string[pyarrow]").str.strip()
    return cells.mask(cells.isin(MISSING))


def has_decimal_comma(cells: Iterable[str]) -> bool:
    """Whether some number shows its comma to be a decimal mark, as 1,234 alone does not."""
    comma = re.compile(r"[-+\u2212]?[\d.]*\d,\d+(?:[eE][-+]?\d+)?")
    found = (cell for cell in cells if "," in cell and comma.fullmatch(cell))
    return not all(re.fullmatch(_GROUPED % ",", cell) for cell in found)


def numbers(column: pd.Series) -> np.ndarray:
    """The cells as float64: NaN where one is missing, and infinity where it is unreadable."""
    if column.dtype.kind in "iuf":
        return column.to_numpy(np.float64, na_value=np.nan)
    cells = text(column)
    if (odd := ~cells.str.fullmatch(NUMBER).fillna(True)).any():
        cells[odd] = _with_plain_signs(cells[odd])
        cells = _with_decimal_point(cells)
        cells = cells.mask(~cells.str.fullmatch(NUMBER).fillna(True), "inf")
    return pc.cast(pa.array(cells), pa.float64()).to_numpy(zero_copy_only=False)


def _with_plain_signs(cells: pd.Series) -> pd.Series:
    cells = cells.str.normalize("NFKC").str.replace("\u2212", "-")
    cells = cells.str.replace("[ '\u2019]", "", regex=True)
    return cells.str.replace(r"^\((.+)\)$", r"-\1", regex=True)  # a spreadsheet's negative


def _with_decimal_point(cells: pd.Series) -> pd.Series:
    commas = cells[cells.str.contains(",", regex=False, na=False)]
    if has_decimal_comma(commas):
        grouped = cells.str.fullmatch(_GROUPED % r"\." + r"(?:,\d+)?", na=False)
        return cells.mask(grouped, cells.str.replace(".", "")).str.replace(",", ".")
    grouped = cells.str.fullmatch(_GROUPED % "," + r"(?:\.\d+)?", na=False)
    if grouped.any() and not cells[grouped].str.contains("[.,].*[.,]").any():
        raise ValueError(
            f"In the column {cells.name!r}, the comma of {cells[grouped].iloc[0]!r} may mark "
            "decimals or thousands. Write numbers with a decimal point and no other mark."
        )
    return cells.mask(grouped, cells.str.replace(",", ""))


def times_of_day(column: pd.Series) -> np.ndarray:
    """Cells such as 8:15, 8:15 PM or 08:15:02:3050 as seconds since midnight, otherwise NaN."""
    cells = pa.array(text(column))
    with suppress(pa.ArrowInvalid):  # an app's fixed form is ISO but for one mark, and much faster
        iso = pc.binary_replace_slice(cells, 8, 9, ".")
        stamps = pc.binary_replace_slice(iso, 0, 0, "1970-01-01 ").cast(pa.timestamp("us"))
        return stamps.cast(pa.int64()).to_numpy(zero_copy_only=False) / 1e6
    rule = r"^(?P<h>\d\d?):(?P<m>[0-5]\d)(?::(?P<s>[0-5]\d)(?:[.,:](?P<f>\d+))?)? ?(?P<p>[ap]m)?$"
    parts = pc.extract_regex(cells, "(?i)" + rule).flatten()
    hour, minute, second, fraction = (
        pc.cast(pc.ascii_lpad(part, 1, "0"), pa.float64()).to_numpy(zero_copy_only=False)
        for part in parts[:4]
    )
    digits = pc.binary_length(parts[3]).to_numpy(zero_copy_only=False)
    half = pd.Series(pd.arrays.ArrowExtensionArray(pc.ascii_lower(parts[4]).fill_null("")))
    hour = np.where(half == "", hour, hour % 12 + 12 * (half == "pm").to_numpy(bool))
    return hour * 3600 + minute * 60 + second + fraction / 10.0**digits


def dates(column: pd.Series) -> pd.Series:
    """The cells as timestamps, NaT where unreadable. Cells that state an offset come in UTC."""
    if column.dtype.kind == "M":
        return column
    cells = _year_first(text(column))
    cells = cells.str.replace(r"[_T ]+(\d\d?)[-.:](\d\d)[-.:](\d\d)", r" \1:\2:\3", regex=True)
    cells = cells.str.replace(r"( \d+:\d\d:\d\d)[:,](\d+)", r"\1.\2", regex=True)
    cells = cells.str.replace(r"(?:UTC|GMT)([-+])", r"\1", regex=True)
    cells = cells.where(cells.str.contains(r"\d{4}\D.*\d:\d\d", na=False))
    zoned = cells.dropna().str.contains(_ZONE)
    if zoned.any() and not zoned.all():
        raise ValueError(f"Only some times of the column {column.name!r} state a time zone.")
    utc = bool(zoned.any())
    result = pd.to_datetime(cells, format="ISO8601", errors="coerce", utc=utc).dt.as_unit("ns")
    if (rest := result.isna() & cells.notna()).any():
        result[rest] = pd.to_datetime(cells[rest], format="mixed", errors="coerce", utc=utc)
    return result


def _year_first(cells: pd.Series) -> pd.Series:
    cells = cells.str.replace(r"^(\d{4})[./](\d\d?)[./](\d\d?)", r"\1-\2-\3", regex=True)
    year_last = r"^(\d\d?)([-./])(\d\d?)[-./](?:20)?(\d\d),? "
    found = cells[cells.str.count(year_last).fillna(0) > 0]
    if found.empty:
        return cells
    parts = found.str.extract(year_last)
    first, second = parts[0].astype(int), parts[2].astype(int)
    if first.max() > 12 or (parts[1] == ".").all() or first.equals(second):
        return cells.str.replace(year_last, r"20\4-\3-\1 ", regex=True)
    if second.max() > 12:
        return cells.str.replace(year_last, r"20\4-\1-\3 ", regex=True)
    raise ValueError(
        f"In the column {cells.name!r}, {found.iloc[0]!r} may begin with the day or the month. "
        "Write dates as year-month-day."
    )
