"""A folder of feature tables, and how to tell that they are current.

The manifest lists the tables that the last run was asked for, each with what it must be made
from. A table says in its Parquet metadata what it was made from, and counts only where the two
agree. So the manifest is written before the work, and a run may be killed at any moment.
"""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from xxhash import xxh3_64_hexdigest

from sktmd import __version__
from sktmd.datasets.index import RESOLVED, Index, read_index
from sktmd.inference.atomic import replacing
from sktmd.io.files import folder_files

FORMAT = 1
MANIFEST = "sktmd-features.json"
_METADATA = b"sktmd"
_MANIFEST_KEYS = {"settings", "recipe", "index", "root", "tables", "skipped"}


def holds_tables(folder: Path) -> bool:
    """Whether ``write_features`` has written into this folder."""
    return (folder / MANIFEST).exists()


def plan(index: Index, root: Any, settings: Any) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
    """For each file of an index, its entry in the manifest and its labels."""
    of_settings = _digest(settings)
    for source, labels in read_index(index, root=root).groupby(RESOLVED, sort=False):
        # Where the study lies is left out, so that it can move. Types count, or the person 1 of an
        # old table and the person "1" of a new one would be two people.
        own, written = labels.drop(columns=RESOLVED), labels["path"].iloc[0]
        stem = re.sub(r"[^\w-]+", "_", Path(written).stem, flags=re.ASCII)[:60].strip("_")
        origin = {
            "settings": of_settings,
            "labels": _digest([own.to_csv(index=False), [kind.kind for kind in own.dtypes]]),
            "input": stamp(Path(source)),
        }
        name = f"{stem or 'table'}-{_digest(written)}.parquet"
        yield {"table": name, "source": source, "origin": origin}, labels


def stamp(source: Path) -> str | None:
    """A digest of the size and time of change of a recording's files; None if it has none."""
    try:
        files: list[Any] = folder_files(source) if source.is_dir() else [source]
        states = [(os.path.relpath(file, source), file.stat()) for file in files]
    except OSError:  # reading it will say why
        return None
    return _digest([(name, s.st_size, s.st_mtime_ns) for name, s in states]) if states else None


def write_manifest(folder: Path, manifest: dict[str, Any]) -> None:
    """Write the list of a folder's tables."""
    with replacing(folder / MANIFEST) as draft:
        draft.write_text(json.dumps(_versioned(manifest), indent=1), encoding="utf-8")


def read_manifest(folder: Path) -> dict[str, Any]:
    """Read the list of a folder's tables."""
    if not holds_tables(folder):
        raise FileNotFoundError(
            f"{folder} holds no feature tables. Write them with sktmd features, or in Python with "
            "sktmd.write_features."
        )
    path = folder / MANIFEST
    return _parse(path, path.read_bytes(), _MANIFEST_KEYS)


def write_table(path: Path, rows: pd.DataFrame, features: dict[str, Any], origin: Any) -> None:
    """Write one recording's rows and columns of features, with what they were made from."""
    left = pa.Table.from_pandas(rows, preserve_index=False)
    notes = json.dumps(_versioned({"origin": origin, "dropped_rows": rows.attrs["dropped_rows"]}))
    # Hundreds of columns pass slowly through pandas, which describes each in the metadata.
    table = pa.table(
        [*left.columns, *features.values()],
        names=[*left.column_names, *features],
        metadata={**left.schema.metadata, _METADATA: notes},
    )
    with replacing(path) as draft:
        pq.write_table(
            table, draft, use_dictionary=False, write_statistics=False, write_page_checksum=True
        )


def read_notes(path: Path) -> dict[str, Any]:
    """A table's ``origin`` and ``dropped_rows``; nothing if there is no such file."""
    if not os.path.lexists(path):
        return {}
    try:
        metadata = pq.read_metadata(path).metadata or {}
    except (pa.ArrowInvalid, OSError) as error:
        raise _unreadable(path) from error
    return _parse(path, metadata.get(_METADATA, b""), {"origin", "dropped_rows"})


def read_table(path: Path) -> pd.DataFrame:
    """One recording's table."""
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            return file.read().to_pandas()
    except (pa.ArrowInvalid, OSError) as error:
        raise _unreadable(path) from error


def _versioned(data: dict[str, Any]) -> dict[str, Any]:
    return {"format": FORMAT, "written_by": f"sktmd {__version__}", **data}


def _parse(path: Path, content: bytes, keys: set[str]) -> dict[str, Any]:
    try:
        data = json.loads(content)
        newer = data["format"] > FORMAT
    except (ValueError, KeyError, TypeError) as error:
        raise _unreadable(path) from error
    if newer:
        raise ValueError(
            f"{path} has the table format {data['format']}, and sktmd {__version__} reads up to "
            f"{FORMAT}. Install a newer sktmd."
        )
    if not keys <= data.keys():
        raise _unreadable(path)
    return data


def _unreadable(path: Path) -> ValueError:
    return ValueError(
        f"{path} is damaged, or sktmd did not write it. Move it away, and write the features again."
    )


def _digest(value: Any) -> str:
    return xxh3_64_hexdigest(json.dumps(value, sort_keys=True).encode())
