"""The rows of a text file, parsed in blocks so that its text is never in memory as a whole."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.csv

from sktmd.io.cells import MISSING
from sktmd.io.files import HEAD_BYTES, File

BLOCK_BYTES = 2**23
_TAIL_ROWS = 100


class Parsed(NamedTuple):
    """A file's rows, how many did not fit, and whether the last was left out as unfinished."""

    table: pa.Table
    broken: int
    cut_off: bool


def read_headless(
    file: File,
    separator: str,
    width: int,
    skip_bytes: int = 0,
    named_cells: int = 0,
    **convert: Any,
) -> Parsed:
    """Parse rows of ``width`` cells into the columns "0", "1", ..., as ``convert`` tells pyarrow.

    Under a header of ``named_cells``, a row of another width is mended if no cell of it is lost,
    and an unfinished last row is left out. Without a header, each such row is broken.
    """
    tables, broken, cut = [], 0, 0
    for block, tail in _blocks(file, skip_bytes):
        cut = _cut_off_bytes(tail, separator) if named_cells else 0
        table, others = _parse(block[: len(block) - cut], separator, width, convert)
        tables.append(table)
        uneven = [row for line in others if any(map(str.strip, row := split_line(line, separator)))]
        mended = [(row + [""] * width)[:width] for row in uneven if not any(row[named_cells:])]
        broken += len(uneven) - len(mended)
        if mended:
            csv.writer(buffer := io.StringIO(), delimiter=separator).writerows(mended)
            tables.append(_parse(buffer.getvalue().encode(), separator, width, convert)[0])
    if types := _disputed_types(tables):  # then all blocks are parsed again
        del tables
        convert["column_types"] = types
        return read_headless(file, separator, width, skip_bytes, named_cells, **convert)
    return Parsed(pa.concat_tables(tables, promote_options="default"), broken, bool(cut))


def _blocks(file: File, skip_bytes: int) -> Iterator[tuple[bytes, bytes]]:
    """At least one block of whole lines, each with the last bytes of the file so far."""
    with file.open("rb") as stream:
        tail = b"".join(stream.read(skip_bytes).splitlines(keepends=True)[-1:])  # the header
        block = stream.read(BLOCK_BYTES)
        while True:
            block += stream.readline()
            tail = (tail + block[-HEAD_BYTES:])[-HEAD_BYTES:]
            yield block, tail
            if not (block := stream.read(BLOCK_BYTES)):
                return


def _parse(
    data: bytes, separator: str, width: int, convert: dict[str, Any]
) -> tuple[pa.Table, list[str]]:
    """The rows of ``width`` cells, and the text of the others."""
    others: list[str] = []

    def set_aside(row: Any) -> str:
        others.append(row.text)
        return "skip"

    data = data if data.isascii() else data.decode(errors="replace").encode()
    table = pyarrow.csv.read_csv(
        pa.BufferReader(_without_stray_quotes(data, separator.encode(), width) or b"\n"),
        pyarrow.csv.ReadOptions(column_names=[str(i) for i in range(width)]),
        pyarrow.csv.ParseOptions(delimiter=separator, invalid_row_handler=set_aside),
        pyarrow.csv.ConvertOptions(null_values=MISSING, strings_can_be_null=True, **convert),
    )
    return table, others


def _disputed_types(tables: list[pa.Table]) -> dict[str, pa.DataType]:
    """For each column on whose type the blocks differ, the one that holds all its cells."""
    types = {}
    for fields in zip(*(table.schema for table in tables), strict=True):
        kinds = {field.type for field in fields} - {pa.null()}
        if kinds == {pa.int64(), pa.float64()}:
            types[fields[0].name] = pa.float64()
        elif len(kinds) > 1:
            types[fields[0].name] = pa.string()
    return types


def _without_stray_quotes(data: bytes, separator: bytes, width: int) -> bytes:
    """A quotation mark that stays open would swallow the rows up to the next one."""
    lines = data.splitlines() if b'"' in data else []
    if not (odd := deque(i for i, line in enumerate(lines) if line.count(b'"') % 2)):
        return data
    while odd:
        first = odd.popleft()
        if odd and b"".join(lines[first : odd[0] + 1]).count(separator) < 2 * (width - 1):
            odd.popleft()  # too few cells for two rows, so one cell with a line break
        else:
            lines[first] = lines[first].replace(b'"', b"")
    return b"\n".join(lines)


def _cut_off_bytes(tail: bytes, separator: str) -> int:
    """The length of the last line if it is unfinished, and otherwise 0.

    A missing line end proves nothing, since whole files lack it too. The line must also fall
    short of all the lines before it: in cells, or in the decimal mark or exponent of its last.
    """
    if tail.endswith(b"\n"):
        return 0
    *before, last = re.split(rb"\r\n?|\n", tail)[-_TAIL_ROWS:]

    def parts(line: bytes) -> tuple[int, int]:
        *cells, final = line.split(separator.encode())
        return len(cells), len(re.findall(rb"[.,:]\d|[eE][-+]?\d", final))

    shapes = [parts(line) for line in before if last and line.strip()]
    return len(last) if last.strip() and shapes and parts(last) < min(shapes) else 0


def split_line(line: str, separator: str) -> list[str]:
    """The cells of one line."""
    return next(csv.reader([line[:HEAD_BYTES].rstrip("\r\n")], delimiter=separator), [])
