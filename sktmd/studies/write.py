"""``write_features``: a table of features on disk for each recording of a study."""

import json
import os
import warnings
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from tqdm import tqdm

from sktmd.datasets.index import Index
from sktmd.datasets.labels import load_file
from sktmd.io.read import check_options
from sktmd.models.tables import check_choice
from sktmd.recording.rows import check_positive
from sktmd.studies import store
from sktmd.studies.featurizers import build_featurizers, describe_featurizers, make_recipe
from sktmd.studies.jobs import Failure, each_file


def write_features(
    index: Index,
    folder: str | os.PathLike[str],
    model: Any = "detector",
    *,
    step_s: float = 5.0,
    root: str | os.PathLike[str] | None = None,
    on_error: Literal["raise", "skip"] = "raise",
    n_jobs: int | None = None,
    progress: bool = False,
    **read_options: Any,
) -> dict[str, int]:
    """Compute the features of labelled recordings, and store one Parquet table for each.

    Each job holds one recording in memory at a time. A table is computed only if it is missing,
    or if the settings, its labels or its recording have changed, so a run that was killed resumes.
    Nothing in the folder is deleted, and only sktmd's own files are replaced.

    Parameters
    ----------
    index : path or DataFrame
        As for :func:`load_dataset`.
    folder : path
        Where the tables go. It is made if need be. Read it with :func:`load_features`.
    model : str or classifier, default="detector"
        Whose features to compute: a whole model, or one of the recipes ``"detector"``,
        ``"detector-causal"``, ``"mstmd"``, ``"fang"``, ``"monosense"`` and ``"collin"``.
    step_s : float, default=5.0
        The length of a row.
    root : path, optional
        As for :func:`load_dataset`.
    on_error : {"raise", "skip"}, default="raise"
        Whether files that fail give one ValueError, or are left out of the study with one warning.
        Both name every such file, and come after the other tables are written.
    n_jobs : int, optional
        How many processes work at once, as in joblib.
    progress : bool, default=False
        Whether to show a progress bar on standard error.
    **read_options
        Passed to :func:`sktmd.read` for each file.

    Returns
    -------
    counts : dict of str to int
        How many tables were ``written``, how many ``kept``, and how many files were ``skipped``.
    """
    check_positive(step_s=step_s)
    check_options(**read_options)
    check_choice("on_error", on_error, ("raise", "skip"))
    recipe = model if isinstance(model, str) else None
    settings = {
        "featurizers": json.loads(describe_featurizers(make_recipe(model) if recipe else model)),
        "step_s": float(step_s),
        "read_options": {name: value for name, value in read_options.items() if value},
    }
    folder, files = _absolute(folder), list(store.plan(index, root, settings))
    _prepare(folder, index, [Path(entry["source"]) for entry, _ in files])

    jobs, failures = {}, {}
    for entry, labels in files:
        name, origin = entry["table"], entry["origin"]
        try:
            found = store.read_notes(folder / name).get("origin", {})
        except ValueError as error:
            failures[name] = str(error)
            continue
        origin["input"] = origin["input"] or found.get("input")  # a table outlives its recording
        if found != origin:
            jobs[name] = entry["source"], labels, settings, folder / name, origin
    kept = len(files) - len(jobs) - len(failures)
    manifest = {
        "recipe": recipe,
        "settings": settings,
        "index": None if isinstance(index, pd.DataFrame) else str(_absolute(index)),
        "root": None if root is None else str(_absolute(root)),
        "tables": [entry for entry, _ in files],
        "skipped": [],
    }
    store.write_manifest(folder, manifest)
    results = each_file(_write_table, list(jobs.values()), n_jobs)
    bar = tqdm(results, "Features", len(files), unit="file", initial=kept, disable=not progress)
    for name, result in zip(jobs, bar, strict=True):
        if isinstance(result, Failure):
            failures[name] = result.message

    if failures:
        message = f"{len(failures)} of {len(files)} files have no table: "
        message += " | ".join(failures.values())
        if on_error == "raise" or len(failures) == len(files):
            raise ValueError(f"{message} Correct them, or leave them out with on_error='skip'.")
        store.write_manifest(folder, manifest | {"skipped": list(failures)})
        warnings.warn(message, stacklevel=2)
    return {"written": len(files) - kept - len(failures), "kept": kept, "skipped": len(failures)}


def _absolute(path: str | os.PathLike[str]) -> Path:
    return Path(path).expanduser().absolute()


def _prepare(folder: Path, index: Index, sources: list[Path]) -> None:
    """Make the folder, unless its tables would pass for recordings or its manifest is not ours."""
    if folder.is_file():
        raise ValueError(f"{folder} is a file. Name a folder for the tables.")
    if not isinstance(index, pd.DataFrame) and not (_absolute(index) / "index.csv").exists():
        sources = [_absolute(index).resolve(), *sources]
    around = {folder.resolve(), *folder.resolve().parents}
    if inside := around.intersection(sources):
        raise ValueError(
            f"{folder} lies in {min(inside)}, where its tables would be taken for recordings. "
            "Choose a folder outside it."
        )
    if store.holds_tables(folder):
        store.read_manifest(folder)
    folder.mkdir(parents=True, exist_ok=True)


def _write_table(
    source: Path, labels: pd.DataFrame, settings: dict[str, Any], path: Path, origin: Any
) -> None:
    X, y = load_file(labels, step_s=settings["step_s"], **settings["read_options"])
    featurizers = build_featurizers(json.dumps(settings["featurizers"]))
    names = featurizers[-1].get_feature_names_out()
    values = featurizers.transform(X) if len(X) else np.empty((0, len(names)))
    features = dict(zip(names, np.asarray(values, np.float32).T, strict=True))
    rows = X.assign(recording=labels["path"].iloc[0], mode=y)
    store.write_table(path, rows, features, origin)
