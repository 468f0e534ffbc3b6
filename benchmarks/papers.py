"""Repeat the four papers' comparisons on real recordings, and write docs/comparison.md.

python benchmarks/papers.py DATA
"""

import argparse
import platform
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from experiments import LEVELS, Lab, Result, gain, use_one_core
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from tasks import Task, load_task, predict_task, scorer

import sktmd
from sktmd.evaluation.scores import accuracy
from sktmd.recipes.collin import probability_of_error

SENSORS = ("accelerometer", "gyroscope", "magnetometer", "barometer")
# Each classifier with the accuracy in MSTMD's Table 6.
CLASSIFIERS = {
    "Networks": (None, 94.18),
    "AdaBoost": (AdaBoostClassifier(), 66.08),
    "Decision tree": (DecisionTreeClassifier(), 56.58),
    "Random forest": (RandomForestClassifier(), 67.43),
    "SVM": (SVC(), 80.64),
}
# Accuracy, microseconds a prediction and kB in Fang et al.'s Tables 2, 3, 7 and 8.
FANG = {
    "coarse": {
        7: {"tree": (74.65, 0.55, 8), "knn": (77.33, 107, 22145), "svm": (81.60, 7120, 9858)},
        14: {"tree": (79.59, 0.69, 33), "knn": (86.86, 4702, 45568), "svm": (86.94, 9716, 44032)},
    },
    "vehicles": {
        7: {"tree": (50.23, 0.81, 28), "knn": (56.74, 548, 25732), "svm": (52.12, 8362, 12637)},
        14: {"tree": (60.26, 0.72, 40), "knn": (83.57, 9550, 106300), "svm": (78.59, 19550, 85800)},
    },
}
INTRODUCTION = """\
# The papers' claims on our recordings

Written by `python benchmarks/papers.py DATA`, on one {machine} core with seed 0. Edit the script,
not this page. [The papers](papers.md) lists where the code departs from each text.

The papers' data are not ours, so their figures show what was claimed and are no target. Ours come
from public recordings by other people, in five folds that never split a trip. Scores are percent.

| Task | Modes | A fold holds out |
|---|---|---|
| `vehicles` | car, bus, train, metro | trips |
| `people` | still, walk, run, bike, car, bus, tram, train, metro | sources (people and phones) |
| `cells` | still, walk, vehicle | trips |

A *gain* is a difference in macro-F1, with its 95 % interval by bootstrap over the held-out trips
or sources. A claim **holds** if the interval is above 0, is **reversed** if it is below, and is
**not shown** otherwise. A claimed accuracy is judged by its interval in the same way. The intervals
leave out the variation between seeds."""


def table(header: str, rows: Iterable[Iterable[Any]]) -> str:
    """A Markdown table. The header's cells are parted by ``|``; floats get one decimal."""
    cells = [[f"{v:.1f}" if isinstance(v, float) else str(v) for v in row] for row in rows]
    lines = [header.split("|"), ["---"] * len(cells[0]), *cells]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def claims(*rows: Iterable[str]) -> str:
    return table("Claim|Here|Verdict", rows)


def beats(claim: str, better: Result, worse: Result, by: float = 0) -> list[str]:
    difference, low, high = gain(better, worse)
    verdict = "holds" if low > by else "reversed" if high < by else "not shown"
    return [claim, f"gain {difference:+.1f} ({low:+.1f} to {high:+.1f})", f"**{verdict}**"]


def reaches(claim: str, result: Result, figure: float) -> list[str]:
    low, high = np.percentile(result.resampled(accuracy), LEVELS)
    verdict = "holds" if low >= figure else "does not hold" if high < figure else "not shown"
    return [claim, f"accuracy from {low:.1f} to {high:.1f}", f"**{verdict}**"]


def leads(claim: str, claimed: str, values: dict[str, float], pick: Any) -> list[str]:
    found = pick(values, key=values.get)
    return [claim, found, "**holds**" if found == claimed else "**does not hold**"]


def shuffled(task: Task) -> Task:
    """The task with each row in a fold of its own drawing, whatever its trip."""

    def deal(rows: pd.DataFrame) -> pd.DataFrame:
        return rows.assign(fold=pd.util.hash_pandas_object(rows[["path", "end"]], index=False) % 5)

    return replace(task, X=deal(task.X), test=deal(task.test))


def merged(result: Result, names: dict[str, str]) -> Result:
    """The result with modes merged into wider classes."""
    return replace(result, points=result.points.replace({"truth": names, "predicted": names}))


def mstmd(lab: Lab) -> Iterator[str]:
    task = load_task(lab.data, "vehicles")
    voted = {
        name: lab.run(task, sktmd.make_mstmd(estimator=estimator, random_state=0), by_sensor=True)
        for name, (estimator, _) in CLASSIFIERS.items()
    }
    networks = voted["Networks"]
    yield "## MSTMD\n\n### Networks against other classifiers"
    yield (
        "On `vehicles`, with one classifier for each sensor and a soft vote. The others have "
        "scikit-learn's defaults. The paper's test set is 73 % one mode, which flatters accuracy: "
        "the mean recall of its networks is 84.4."
    )
    yield table(
        "Classifier|Macro-F1|Accuracy|Paper's accuracy",
        ([name, r.f1, r.accuracy, CLASSIFIERS[name][1]] for name, r in voted.items()),
    )
    yield claims(
        reaches("The networks reach 94.18 % accuracy", networks, 94.18),
        *(beats(f"Networks beat: {name}", networks, voted[name]) for name in list(voted)[1:]),
    )
    yield from mstmd_sensors(voted)
    yield from mstmd_design(lab, task, networks)

    people = lab.run(load_task(lab.data, "people"), sktmd.make_mstmd(random_state=0))
    views = {view: merged(people, names) for view, names in scorer(lab.data)["VIEWS"].items()}
    yield "### New people and phones"
    yield (
        "`make_mstmd()` on `people`, which the paper does not test. Families merge the vehicles "
        "into road and rail, and the coarse view merges them all."
    )
    yield table("View|Macro-F1|Accuracy", ([view, r.f1, r.accuracy] for view, r in views.items()))


def mstmd_sensors(voted: dict[str, Result]) -> Iterator[str]:
    views = voted["Networks"].views
    full = np.all([views[f"only {s}"].points["predicted"] != "none" for s in SENSORS], axis=0)
    whole = views["all"].on(full)
    yield "### Each sensor alone, and each sensor missing"
    yield (
        f"Macro-F1 of the same models on the {full.sum():,} points, from "
        f"{whole.points['group'].nunique()} trips, that have all four sensors. Sensors are taken "
        "away at test time. The paper's text has no figures for either case. Its barometer "
        "features include absolute pressure, from which a classifier learns each training trip's "
        "weather. That can put it below chance on a new trip."
    )
    names = ["all", *(f"{how} {sensor}" for how in ("only", "without") for sensor in SENSORS)]
    yield table(
        "|".join(["Sensors", *voted]),
        ([name, *(r.views[name].on(full).f1 for r in voted.values())] for name in names),
    )
    rows = [
        beats(f"The networks' vote beats the {s} alone", whole, views[f"only {s}"].on(full))
        for s in SENSORS
    ]
    claim = "They work without the barometer, read as a gain above -5"
    yield claims(*rows, beats(claim, views["without barometer"].on(full), whole, by=-5))


def mstmd_design(lab: Lab, task: Task, networks: Result) -> Iterator[str]:
    mixed, raw = (lab.run(task, sktmd.make_mstmd(v, random_state=0)) for v in ("mixed", "raw"))
    frames = lab.run(task, sktmd.make_mstmd(random_state=0).set_params(features__turn_stop="drop"))
    leaking = lab.run(shuffled(task), sktmd.make_mstmd(random_state=0))
    yield "### The design and the test"
    yield (
        "On `vehicles`, with each network's defaults. Shuffled folds put neighbouring rows of one "
        "trip into training and test, so that figure says nothing about a new trip."
    )
    rows = [
        ("One network on all features", mixed, 79.19),
        ("One network on raw samples", raw, 81.74),
        ("Voting, without turns, stops and peaks", frames, "2 lower without stops"),
        ("Voting, in shuffled folds", leaking, "97 or more"),
    ]
    yield table(
        "Model|Macro-F1|Accuracy|Paper's accuracy",
        ([name, r.f1, r.accuracy, paper] for name, r, paper in rows),
    )
    yield claims(
        beats("Separate sensors beat mixed", networks, mixed),
        beats("Features beat raw samples", networks, raw),
        beats("Turns, stops and peaks help", networks, frames),
        beats("Shuffled folds flatter the score", leaking, networks),
    )


def fang(lab: Lab) -> Iterator[str]:
    coarse = scorer(lab.data)["VIEWS"]["coarse"]
    people = load_task(lab.data, "people")
    yield "## Fang et al."
    yield (
        "Time is the classifier's CPU time for each row of a batch, and size that of its pickle. "
        "The paper trains on far more rows, so compare the order of times and sizes, not values."
    )
    yield "### Still, walk, run, bike and vehicle\n\nOn `people`, with the vehicles merged."
    task = replace(people, y=people.y.replace(coarse))
    yield from fang_task(lab, task, coarse, FANG["coarse"], "svm")
    yield "### Vehicles\n\nOn `vehicles`. The paper also has high-speed rail."
    yield from fang_task(lab, load_task(lab.data, "vehicles"), {}, FANG["vehicles"], "knn")


def fang_task(lab: Lab, task: Task, names: dict[str, str], paper: Any, best: str) -> Iterator[str]:
    results = {
        (n, name): merged(lab.run(task, sktmd.make_fang(n, estimator=name, random_state=0)), names)
        for n in paper
        for name in paper[n]
    }
    yield table(
        "Features|Classifier|Macro-F1|Accuracy|µs|kB|Paper's accuracy|Paper's µs|Paper's kB",
        (
            [n, name, r.f1, r.accuracy, r.predict_us, round(r.size_kb), *paper[n][name]]
            for (n, name), r in results.items()
        ),
    )
    full = {name: results[14, name] for name in paper[14]}
    times = {name: result.predict_us for name, result in full.items()}
    figure = paper[14][best][0]
    yield claims(
        reaches(f"{best} reaches {figure} % accuracy", full[best], figure),
        *(beats(f"14 features beat 7 with {name}", full[name], results[7, name]) for name in full),
        *(beats(f"{best} beats {name}", full[best], full[name]) for name in full if name != best),
        leads("tree is fastest", "tree", times, min),
        leads("svm is slowest", "svm", times, max),
        leads("tree is smallest", "tree", {name: r.size_kb for name, r in full.items()}, min),
    )


def monosense(lab: Lab) -> Iterator[str]:
    task = load_task(lab.data, "cells")
    scales = {"log": ["log"], "linear": ["linear"], "both": ["log", "linear"]}
    results = {k: lab.run(task, sktmd.make_monosense(v, random_state=0)) for k, v in scales.items()}
    rows = []
    for name, result in results.items():
        right, true, predicted = result.counts().sum(axis=1)
        shares = [100 * np.mean(right / total) for total in (predicted, true)]
        paper = [89.26, 89.84] if name == "both" else ["", ""]
        rows.append([name, result.f1, result.accuracy, *shares, *paper])
    yield "## MonoSense"
    yield (
        "On `cells`; `both` is `make_monosense()`. Precision and recall are means over the modes. "
        "Our text of the paper has no figures for a single scale."
    )
    yield table("Scale|Macro-F1|Accuracy|Precision|Recall|Paper's precision|Paper's recall", rows)
    yield claims(
        reaches("About 89 % of the rows are right", results["both"], 89),
        *(beats(f"Both beat {name}", results["both"], results[name]) for name in ("log", "linear")),
    )


def collin(lab: Lab) -> Iterator[str]:
    people = load_task(lab.data, "people")
    X = people.X[people.y.isin(["walk", "bike"])]
    test = people.test[people.test["path"].isin(X["path"])]
    task = replace(people, X=X, y=people.y[X.index], test=test)
    models = {
        "Always answers": sktmd.make_collin(),
        "`min_confidence=0.9`": sktmd.AbstainingClassifier(sktmd.make_collin(), min_confidence=0.9),
        "`max_error=0.1`": sktmd.AbstainingClassifier(sktmd.make_collin(), max_error=0.1),
    }
    results = {name: lab.judge(task, predict_task(model, task)) for name, model in models.items()}
    always, partial, _ = results.values()
    answered = {name: r.on(r.points["predicted"] != "unknown") for name, r in results.items()}
    expected = 100 * probability_of_error(sktmd.make_collin().fit(task.X, task.y)).mean()
    yield "## Collin"
    yield (
        "Walk against bike on `people`. The paper expects about 10 % error. The Gaussians fitted "
        f"to all our rows overlap by {expected:.1f} %. `max_error` is set on held-out trips of the "
        "training sources, and tested on other sources."
    )
    yield table(
        "Model|Answered|Error among the answers",
        (
            [name, 100 * len(r.points) / len(always.points), 100 - r.accuracy]
            for name, r in answered.items()
        ),
    )
    sure = partial.on(partial.points["predicted"] != "unknown")
    yield claims(
        reaches("The error is no more than about 10 %", always, 90),
        beats("Not answering below 0.9 makes the answers better", sure, always),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder of recordings, beside score.py")
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache/sktmd-papers")
    parser.add_argument(
        "--page", type=Path, default=Path(__file__).parents[1] / "docs/comparison.md"
    )
    options = parser.parse_args()
    use_one_core()
    lab = Lab(options.data, options.cache)
    parts = [INTRODUCTION.format(machine=platform.machine())]
    parts += [part for paper in (mstmd, fang, monosense, collin) for part in paper(lab)]
    options.page.write_text("\n\n".join(parts) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
