"""What ``evaluate`` returns."""

from dataclasses import dataclass, field
from functools import cached_property
from textwrap import fill

import numpy as np
import pandas as pd

from sktmd.evaluation import scores
from sktmd.evaluation.colors import sort_modes
from sktmd.models.abstaining import error_coverage

MIN_GROUPS = 5


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """A model's results on people or trips that it was not trained on. Print it for a summary.

    Scores are fractions of 1 and count rows. The answer "unknown" counts as wrong.

    Attributes
    ----------
    name : str
        What the model is called in summaries and plots.
    held_out : str
        "people", "trips", or "people and trips" if only some rows name a person.
    predictions : DataFrame
        In the order and with the index of ``X``: those of ``recording``, ``trip``, ``person``,
        ``start`` and ``end`` that it has, then ``group``, ``fold``, ``truth``, ``predicted``,
        and ``confidence``, the probability of the predicted mode (NaN if there is none).
    probabilities : DataFrame or None
        A column for each mode, if the model has ``predict_proba``.
    predicted_without : DataFrame
        A column of predictions for each sensor that was taken away.
    fit_s : float
        The median time to train on one fold.
    predict_ms_per_row : float
        The median over folds, with features but without resampling and gravity, which are cached.
    model_bytes : float
        The median size of the pickled model; NaN if it cannot be pickled.
    remarks : tuple of str
        What came up during the run. :attr:`notes` includes them.
    """

    name: str
    held_out: str
    predictions: pd.DataFrame
    probabilities: pd.DataFrame | None = None
    predicted_without: pd.DataFrame = field(default_factory=pd.DataFrame)
    fit_s: float = np.nan
    predict_ms_per_row: float = np.nan
    model_bytes: float = np.nan
    remarks: tuple[str, ...] = ()

    @cached_property
    def modes(self) -> pd.Index:
        """The true modes: sktmd's own from slow to fast, then others in sorted order."""
        return pd.Index(sort_modes(self.predictions["truth"]), name="mode")

    @property
    def n_folds(self) -> int:
        """How many models were trained."""
        return int(self.predictions["fold"].nunique())

    @property
    def macro_f1(self) -> float:
        """The mean of the modes' F1."""
        return float(scores.macro_f1(self._counts.sum(axis=1)))

    @property
    def accuracy(self) -> float:
        """The share of rows that are right."""
        return float(scores.accuracy(self._counts.sum(axis=1)))

    @property
    def coverage(self) -> float:
        """The share of rows that got a mode rather than "unknown"."""
        return float(self._counts[2].sum() / len(self.predictions))

    @property
    def macro_f1_interval(self) -> tuple[float, float]:
        """The 95 % interval of :attr:`macro_f1`, by bootstrap over the held-out groups."""
        return _interval(scores.macro_f1(self._resampled))

    @property
    def accuracy_interval(self) -> tuple[float, float]:
        """The 95 % interval of :attr:`accuracy`, likewise."""
        return _interval(scores.accuracy(self._resampled))

    @property
    def per_mode(self) -> pd.DataFrame:
        """Each mode's ``precision``, ``recall``, ``f1``, ``minutes`` and number of ``groups``."""
        right, true, predicted = total = self._counts.sum(axis=1)
        columns = {
            "precision": right / predicted.clip(1),
            "recall": right / true,
            "f1": scores.f1(total),
            "minutes": self._minutes_by("truth"),
            "groups": (self._counts[1] > 0).sum(axis=0),
        }
        return pd.DataFrame(columns, self.modes)

    @property
    def per_group(self) -> pd.DataFrame:
        """Each group's ``macro_f1`` over its own ``modes``, ``accuracy`` and ``minutes``."""
        columns = {
            "macro_f1": scores.macro_f1(self._counts),
            "accuracy": scores.accuracy(self._counts),
            "minutes": self._minutes_by("group"),
            "modes": (self._counts[1] > 0).sum(axis=1),
        }
        return pd.DataFrame(columns, self._outcomes[0].rename("group"))

    @property
    def confusion_minutes(self) -> pd.DataFrame:
        """Minutes by true mode (rows) and answer (columns), with "unknown" last if it occurs."""
        table = self._minutes_by("truth", "predicted").unstack(fill_value=0.0)
        answers = [*self.modes, *(answer for answer in table if answer not in self.modes)]
        table = table.reindex(index=self.modes, columns=answers, fill_value=0.0)
        return table.rename_axis(index="truth", columns="predicted")

    @property
    def without_sensor(self) -> pd.DataFrame:
        """``macro_f1``, its ``change`` and ``accuracy`` with each sensor taken away at the test."""
        rows = []
        for _, predicted in self.predicted_without.items():
            changed = self.predictions.assign(predicted=predicted.to_numpy())
            total = scores.count_outcomes(changed, self.modes)[1].sum(axis=1)
            score = scores.macro_f1(total)
            rows.append([score, score - self.macro_f1, scores.accuracy(total)])
        sensors = self.predicted_without.columns.rename("without")
        return pd.DataFrame(rows, sensors, ["macro_f1", "change", "accuracy"], dtype=float)

    @property
    def error_coverage(self) -> pd.DataFrame:
        """``coverage`` and ``error`` if only rows at or above each confidence were answered."""
        rows = self.predictions.dropna(subset="confidence")
        wrong = rows["truth"].to_numpy(object) != rows["predicted"].to_numpy(object)
        thresholds, error, coverage = error_coverage(rows["confidence"], wrong)
        return pd.DataFrame(
            {"coverage": coverage * len(rows) / len(self.predictions), "error": error},
            pd.Index(thresholds, name="threshold"),
        )

    @property
    def notes(self) -> list[str]:
        """What limits the meaning of the scores."""
        notes = list(self.remarks)
        for mode, rows in self.predictions.groupby("truth"):
            if rows["group"].nunique() == 1:
                notes.append(
                    f"Only {rows['group'].iloc[0]} has the mode {mode}, so it was never trained "
                    "on when it was tested, and it scores 0."
                )
            elif rows["fold"].nunique() == 1:
                notes.append(f"The mode {mode} fell into one fold, so it scores 0. Raise n_folds.")
        if (n_groups := self._counts.shape[1]) < MIN_GROUPS:
            notes.append(f"With only {n_groups} groups the intervals are probably too narrow.")
        return notes

    @cached_property
    def _outcomes(self) -> tuple[pd.Index, np.ndarray]:
        return scores.count_outcomes(self.predictions, self.modes)

    @property
    def _counts(self) -> np.ndarray:
        return self._outcomes[1]

    @cached_property
    def _resampled(self) -> np.ndarray:
        return scores.resample_groups(self._counts)

    def _minutes_by(self, *columns: str) -> pd.Series:
        rows = self.predictions.eval("minutes = (end - start) / 60")
        return rows.groupby(list(columns), sort=False)["minutes"].sum()

    def _split(self) -> str:
        return f"Held out {self.held_out}: {len(self.per_group)} groups in {self.n_folds} folds"

    def __repr__(self) -> str:
        groups = self.per_group["macro_f1"]
        lines = [
            f"{self.name}. {self._split()}, {self.per_mode['minutes'].sum():,.0f} minutes.",
            "",
            "Macro-F1 {:6.1%}  (95% interval {:.1%} to {:.1%})".format(
                self.macro_f1, *self.macro_f1_interval
            ),
            "Accuracy {:6.1%}  (95% interval {:.1%} to {:.1%})".format(
                self.accuracy, *self.accuracy_interval
            ),
        ]
        if self.coverage < 1:
            lines.append(f"Coverage {self.coverage:6.1%}  (the other rows count as wrong)")
        lines += ["", _text(self.per_mode)]
        if len(self.predicted_without.columns):
            lines += ["", _text(self.without_sensor)]
        lines += [
            "",
            f"Macro-F1 by group: {groups.min():.1%} ({groups.idxmin()}) to {groups.max():.1%}.",
            f"Training {self.fit_s:.3g} s, prediction {self.predict_ms_per_row:.2g} ms a row, "
            f"size {self.model_bytes / 1000:,.0f} kB.",
        ]
        return "\n".join(lines + _note_lines(self.notes))


class Comparison(dict[str, Evaluation]):
    """The :class:`Evaluation` of each model by name, all on the same folds."""

    @property
    def table(self) -> pd.DataFrame:
        """Each model's scores, with macro-F1's interval from ``low`` to ``high``, and its costs."""
        others = ("accuracy", "coverage", "fit_s", "predict_ms_per_row", "model_bytes")
        rows = [
            [result.macro_f1, *result.macro_f1_interval, *(getattr(result, n) for n in others)]
            for result in self.values()
        ]
        return pd.DataFrame(
            rows, pd.Index(self, name="model"), ["macro_f1", "low", "high", *others]
        )

    def __repr__(self) -> str:
        f1 = pd.DataFrame({f"F1 {name}": result.per_mode["f1"] for name, result in self.items()})
        notes = dict.fromkeys(note for result in self.values() for note in result.notes)
        lines = [f"{next(iter(self.values()))._split()}.", "", _text(self.table), "", _text(f1)]
        return "\n".join(lines + _note_lines(list(notes)))


def _interval(values: np.ndarray) -> tuple[float, float]:
    low, high = np.percentile(values, [2.5, 97.5])
    return float(low), float(high)


def _note_lines(notes: list[str]) -> list[str]:
    return [fill(f"Note: {note}", 100, subsequent_indent="      ") for note in notes]


def _text(table: pd.DataFrame) -> str:
    """A table in which every column is a percentage, but for those named here."""
    formats = {
        "minutes": "{:,.1f}",
        "groups": "{}",
        "change": "{:+.1%}",
        "fit_s": "{:.3g}",
        "predict_ms_per_row": "{:.2g}",
        "model_bytes": "{:,.0f}",
    }
    formatters = {name: formats.get(name, "{:.1%}").format for name in table}
    table = table.rename_axis(index=None, columns=table.index.name)  # a header of one line
    widths = {name: max(8, len(name) + 1) for name in table}
    return table.to_string(formatters=formatters, col_space=widths)
