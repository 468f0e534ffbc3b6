"""The commands for labelled recordings: ``features``, ``train``, ``evaluate`` and ``demo``."""

import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

import sktmd
from sktmd.cli.output import check_outputs, write_report
from sktmd.cli.terminal import note, show
from sktmd.datasets.index import RESOLVED, read_index
from sktmd.evaluation.result import Evaluation
from sktmd.models.augmenting import PhoneAugmenter
from sktmd.studies.featurizers import make_recipe
from sktmd.studies.store import MANIFEST, holds_tables, read_manifest

REHEARSAL_ROWS = 60  # of each mode
DEMO_TRIPS, DEMO_FOLDS = 40, 3


class _Study(NamedTuple):
    """Labelled rows or stored tables, with an untrained model that takes them."""

    X: pd.DataFrame
    y: pd.Series
    recipe: str
    model: Any
    stored: bool

    def fit(self, rows: Any = slice(None)) -> Any:
        """A model for recordings, trained on some rows."""
        model = clone(self.model).fit(self.X.iloc[rows], self.y.iloc[rows])
        return sktmd.on_recordings(model) if self.stored else model


def features(index: Path, output: Path, recipe: str, options: dict[str, Any]) -> None:
    """Store a recipe's features of each recording."""
    counts = sktmd.write_features(index, output, recipe, progress=sys.stderr.isatty(), **options)
    show(", ".join(f"{count:,} {what}" for what, count in counts.items()))


def train(source: Path, output: Path, recipe: str | None, load_options: dict[str, Any]) -> None:
    """Train a recipe on all of a data set, and write its model file."""
    study = _load(source, output, recipe, load_options)
    X, y = study.X, study.y
    # Spread over each mode's rows, so that the few have the sensors that the many have.
    few = np.concatenate(
        [rows[:: max(1, len(rows) // REHEARSAL_ROWS)] for rows in y.groupby(y).indices.values()]
    )
    if len(X) > 5 * len(few):
        note("Checking on a few rows that this model can be saved")
        with TemporaryDirectory() as folder:
            sktmd.save_model(study.fit(few), Path(folder, output.name))
    note(f"Training {study.recipe} on {len(X):,} rows")
    sktmd.save_model(study.fit(), output, None if study.stored else X.iloc[few])
    note(f"Wrote {output}")
    minutes = ((X["end"] - X["start"]) / 60).groupby(y).sum()
    show("\n".join(f"{mode}: {total:,.1f} minutes" for mode, total in minutes.items()))


def evaluate(
    source: Path,
    report: Path | None,
    recipe: str | None,
    load_options: dict[str, Any],
    **options: Any,
) -> None:
    """Score a recipe on the people or trips of a data set that it was not trained on."""
    study = _load(source, report, recipe, load_options)
    _present(_evaluate(study.recipe, study.model, study.X, study.y, **options), report)


def demo(report: Path) -> None:
    """Train MSTMD's voting networks on simulated trips, and score them on held-out ones."""
    check_outputs([report], [])
    note(f"Simulating {DEMO_TRIPS} trips")
    X, y = sktmd.simulate_trips(DEMO_TRIPS, random_state=0)
    note(f"Training one network for each sensor, in each of {DEMO_FOLDS} folds")
    name = "Voting networks on simulated trips"
    result = _evaluate(name, make_recipe("mstmd"), X, y, hold_out="trips", n_folds=DEMO_FOLDS)
    caveat = "These trips are simulated. Real ones are harder, and will score lower."
    _present(replace(result, remarks=(caveat, *result.remarks)), report)


def _load(source: Path, output: Path | None, recipe: str | None, options: dict[str, Any]) -> _Study:
    options = {name: value for name, value in options.items() if value not in (None, {})}
    if holds_tables(source):
        return _load_tables(source, output, recipe, options)
    _protect(output, source, read_index(source)[RESOLVED].unique())
    X, y = sktmd.load_dataset(source, progress=sys.stderr.isatty(), **options)
    recipe = recipe or "detector"
    return _Study(X, y, recipe, make_recipe(recipe), stored=False)


def _load_tables(
    folder: Path, output: Path | None, recipe: str | None, options: dict[str, Any]
) -> _Study:
    if options:
        raise ValueError(
            f"{folder} holds finished features. Give --step and the options for reading files to "
            "sktmd features."
        )
    manifest = read_manifest(folder)
    tables = [folder / entry["table"] for entry in manifest["tables"]]
    sources = [entry["source"] for entry in manifest["tables"]]
    _protect(output, Path(manifest["index"] or folder), [folder / MANIFEST, *tables, *sources])
    X, y = sktmd.load_features(folder)
    model, recipe = sktmd.on_tables(X, recipe), recipe or manifest["recipe"]
    if any(isinstance(part, PhoneAugmenter) for part in make_recipe(recipe).get_params().values()):
        note("Stored tables train without the step 'phones', which needs the recordings")
    return _Study(X, y, recipe, model, stored=True)


def _protect(output: Path | None, index: Path, files: Iterable[Any]) -> None:
    check_outputs([output], [index / "index.csv" if index.is_dir() else index, *map(Path, files)])


def _evaluate(name: str, model: Any, X: pd.DataFrame, y: pd.Series, **options: Any) -> Evaluation:
    return sktmd.evaluate({name: model}, X, y, progress=sys.stderr.isatty(), **options)[name]


def _present(result: Evaluation, report: Path | None) -> None:
    show(result)
    if report is not None:
        from sktmd.evaluation.report import evaluation_report  # which imports matplotlib

        write_report(evaluation_report(result), report)
