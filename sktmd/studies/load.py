"""``load_features``: stored tables to the ``X`` and ``y`` of a classifier."""

import json
import os
import warnings
from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd

from sktmd.studies import store

_BATCH = 100
_AGAIN = "Run sktmd features or sktmd.write_features again, which keeps the other tables."


def load_features(
    folder: str | os.PathLike[str], *, check_inputs: bool = True
) -> tuple[pd.DataFrame, pd.Series]:
    """Read the tables of the last :func:`write_features` into a folder.

    Parameters
    ----------
    folder : path
    check_inputs : bool, default=True
        Whether to refuse the tables if the index or a recording has changed since. Those that are
        no longer there count as unchanged, so the tables can be used without them.

    Returns
    -------
    X : DataFrame
        The rows and columns of :func:`load_dataset`, with the file's path as ``recording``, and
        then the features as float32. :func:`on_tables` makes a model for it.
    y : Series of str
        The mode of each row.

    Raises
    ------
    ValueError
        If a table is missing, out of date, damaged or of a newer format.
    """
    folder = Path(folder).expanduser()
    manifest = store.read_manifest(folder)
    if check_inputs and (changed := _changed_sources(manifest)):
        raise ValueError(
            f"The tables in {folder} are out of date: the labels or data of {_some(changed)} have "
            f"changed. {_AGAIN}"
        )
    paths, missing, skipped, dropped = [], [], [], Counter[str]()
    for entry in manifest["tables"]:
        path = folder / entry["table"]
        if entry["table"] in manifest["skipped"]:
            skipped.append(entry["source"])
        elif (notes := store.read_notes(path)).get("origin") != entry["origin"]:
            missing.append(entry["source"])
        else:
            paths.append(path)
            dropped.update(notes["dropped_rows"])
    if missing:
        raise ValueError(f"{folder} has no finished table for {_some(missing)}. {_AGAIN}")
    if skipped:
        warnings.warn(f"{folder} leaves out {_some(skipped)}, which failed.", stacklevel=2)

    settings = manifest["settings"]
    if (X := _join(paths)) is None:
        raise ValueError(
            f"No label covers a whole row of {settings['step_s']:g} s. Are its times in seconds?"
        )
    y = X.pop("mode")
    X.attrs = {
        "dropped_rows": dict(dropped),
        "recipe": manifest["recipe"],
        "featurizers": json.dumps(settings["featurizers"], sort_keys=True),
    }
    return X, y


def _join(paths: list[Path]) -> pd.DataFrame | None:
    """The rows of all tables, joined in batches, since a short table is mostly overhead."""
    batches = []
    for at in range(0, len(paths), _BATCH):
        tables = [table for table in map(store.read_table, paths[at : at + _BATCH]) if len(table)]
        batches += [pd.concat(tables)] if tables else []
    return pd.concat(batches, ignore_index=True) if batches else None


def _changed_sources(manifest: dict[str, Any]) -> list[str]:
    """The recordings that were altered, labelled anew, added to the index or taken out of it."""
    entries, index = manifest["tables"], manifest["index"]
    changed = {
        entry["source"]
        for entry in entries
        if store.stamp(Path(entry["source"])) not in (None, entry["origin"]["input"])
    }
    if index is not None and Path(index).exists():
        now = [entry for entry, _ in store.plan(index, manifest["root"], manifest["settings"])]
        old, new = ({(e["source"], e["origin"]["labels"]) for e in part} for part in (entries, now))
        changed |= {source for source, _ in old ^ new}
    return sorted(changed)


def _some(sources: list[str]) -> str:
    return sources[0] + (f" and {len(sources) - 1:,} more" if len(sources) > 1 else "")
