"""The commands for labelled recordings: ``train``, ``evaluate`` and ``demo``."""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

import sktmd
from sktmd.cli.output import check_outputs, write_report
from sktmd.cli.terminal import note, show
from sktmd.datasets.index import RESOLVED, read_index
from sktmd.evaluation.result import Evaluation

REHEARSAL_ROWS = 60  # of each mode
DEMO_TRIPS, DEMO_FOLDS = 40, 3


def make_recipe(name: str) -> Any:
    """An untrained, seeded model, by its name on the command line."""
    if name == "detector-causal":
        return sktmd.make_detector(causal=True, random_state=0)
    return getattr(sktmd, f"make_{name}")(random_state=0)


def train(index: Path, output: Path, recipe: str, load_options: dict[str, Any]) -> None:
    """Train a recipe on all of a data set, and write its model file."""
    X, y = _load(index, output, load_options)
    model = make_recipe(recipe)
    # Spread over each mode's rows, so that the few have the sensors that the many have.
    few = np.concatenate(
        [rows[:: max(1, len(rows) // REHEARSAL_ROWS)] for rows in y.groupby(y).indices.values()]
    )
    if len(X) > 5 * len(few):
        note("Checking on a few rows that this model can be saved")
        with TemporaryDirectory() as folder:
            rehearsed = clone(model).fit(X.iloc[few], y.iloc[few])
            sktmd.save_model(rehearsed, Path(folder, output.name))
    note(f"Training {recipe} on {len(X):,} rows")
    sktmd.save_model(model.fit(X, y), output, X.iloc[few])
    note(f"Wrote {output}")
    minutes = ((X["end"] - X["start"]) / 60).groupby(y).sum()
    show("\n".join(f"{mode}: {total:,.1f} minutes" for mode, total in minutes.items()))


def evaluate(
    index: Path, report: Path | None, recipe: str, n_folds: int, load_options: dict[str, Any]
) -> None:
    """Score a recipe on the people or trips of a data set that it was not trained on."""
    X, y = _load(index, report, load_options)
    _present(_evaluate(recipe, make_recipe(recipe), X, y, n_folds=n_folds), report)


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


def _load(
    index: Path, output: Path | None, load_options: dict[str, Any]
) -> tuple[pd.DataFrame, pd.Series]:
    recordings = map(Path, read_index(index)[RESOLVED].unique())
    check_outputs([output], [index / "index.csv" if index.is_dir() else index, *recordings])
    return sktmd.load_dataset(index, progress=sys.stderr.isatty(), **load_options)


def _evaluate(name: str, model: Any, X: pd.DataFrame, y: pd.Series, **options: Any) -> Evaluation:
    return sktmd.evaluate({name: model}, X, y, progress=sys.stderr.isatty(), **options)[name]


def _present(result: Evaluation, report: Path | None) -> None:
    show(result)
    if report is not None:
        from sktmd.evaluation.report import evaluation_report  # which imports matplotlib

        write_report(evaluation_report(result), report)
