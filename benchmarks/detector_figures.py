"""All the accuracy figures of make_detector, as Markdown tables.

    python benchmarks/detector_figures.py DATA [--seed N] [--causal]

The models of the task ``people`` are trained once, and then meet altered test recordings.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation
from sklearn.metrics import precision_recall_fscore_support
from tasks import TASKS, fold_models, load_task, predict_task, score, scored_points

import sktmd
from sktmd.recording.modes import FAMILIES, family_names
from sktmd.recording.rows import map_recordings
from sktmd.recording.sensors import MODEL_SENSORS


def altered(task, change):
    """The task with ``change(time, values)`` applied to each sensor of its test recordings."""

    def alter(recording):
        samples = {sensor: recording.samples(sensor) for sensor in recording.sensors}
        sensors = {sensor: change(s.time, s.values) for sensor, s in samples.items()}
        return sktmd.Recording(name=recording.name, **sensors)

    return replace(task, test=map_recordings(task.test, alter))


def turned(time, values):
    pose = Rotation.random(random_state=0).as_matrix()
    return time, values @ pose if values.shape[1] == 3 else values


def thinned(rate_hz):
    def change(time, values):
        kept = np.unique(np.floor(time * rate_hz), return_index=True)[1]
        return time[kept], values[kept]

    return change


def probabilities(models, task):
    """Each test row's probabilities, from the model of its fold."""
    test = task.test
    parts = [
        pd.DataFrame(models[fold].predict_proba(rows), rows.index, models[fold].classes_)
        for fold, rows in test.groupby("fold")
    ]
    return pd.concat(parts).fillna(0).loc[test.index]


def said(models, task):
    return task.predictions(probabilities(models, task).idxmax(axis=1))


def figures(data, name, predictions):
    table = score(data, name, predictions)
    return {**table["macro-F1"], "accuracy": table["accuracy"].iloc[0]}


def by_mode(points):
    """Scores for each ``mode`` of a table that also has what was ``said``."""
    modes = sorted(set(points["mode"]))
    table = precision_recall_fscore_support(points["mode"], points["said"], labels=modes)[:3]
    table = (
        pd.DataFrame(100 * np.transpose(table), modes, ["precision", "recall", "F1"])
        .round()
        .astype(int)
    )
    wrong = points[points["mode"] != points["said"]].groupby("mode")["said"]
    return table.assign(**{"most often taken for": wrong.agg(lambda said: said.mode()[0])})


def legs(data, name, models, task):
    """How often legs are right. A leg that names the right family is right."""
    rows = task.test.assign(recording=task.test["path"])
    table = sktmd.to_legs(rows, probabilities(models, task)).rename(columns={"recording": "path"})
    points = scored_points(data, name, table.astype({"path": str}))
    marked = table.assign(mode=np.where(table["confidence"] >= 0.9, "sure", "unsure"))
    sure = scored_points(data, name, marked.astype({"path": str}))["said"] == "sure"
    right = points["said"].eq(points["mode"])
    right |= points["said"].eq(family_names(points["mode"], FAMILIES))
    shares = {
        "time at 0.9 or more": sure,
        "right there": right[sure],
        "right elsewhere": right[~sure],
        "time named by family": points["said"].isin(list(FAMILIES)),
        "right where a vehicle is named": right[
            points["said"].isin(np.hstack([*FAMILIES.values()]))
        ],
    }
    return {name: round(100 * share.mean(), 1) for name, share in shares.items()}


def show(table):
    print("", f"| | {' | '.join(table.columns)} |", "|---" * (table.shape[1] + 1) + "|", sep="\n")
    for name, row in table.iterrows():
        print(f"| {name} | {' | '.join('' if pd.isna(v) else str(v) for v in row)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder of recordings, beside score.py")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--causal", action="store_true")
    options = parser.parse_args()
    data, model = options.data, sktmd.make_detector(options.causal, random_state=options.seed)

    people, spliced = load_task(data, "people"), load_task(data, "spliced")
    models = {people.test["fold"][test[0]]: fitted for fitted, test in fold_models(model, people)}
    results = {"people": said(models, people), "spliced": said(models, spliced)}
    for name in [name for name in TASKS if name not in results]:
        results[name] = predict_task(model, load_task(data, name))
    show(pd.DataFrame({name: figures(data, name, result) for name, result in results.items()}).T)
    show(by_mode(scored_points(data, "people", results["people"])))
    show(pd.DataFrame({t.name: legs(data, t.name, models, t) for t in (spliced, people)}).T)

    variants = {f"without the {sensor}": people.without(sensor) for sensor in MODEL_SENSORS[1:4]}
    variants["accelerometer alone"] = people.without(*MODEL_SENSORS[1:])
    variants |= {f"thinned to {hz} Hz": altered(people, thinned(hz)) for hz in (10, 5, 2)}
    show(pd.DataFrame({k: figures(data, "people", said(models, v)) for k, v in variants.items()}).T)

    blind = people.without("accelerometer")
    points = scored_points(data, "people", said(models, blind)).query("said != 'none'")
    truth, answer = (family_names(points[column], FAMILIES) for column in ("mode", "said"))
    right = np.mean(np.equal(truth, answer))
    print(f"\nWithout the accelerometer, where other sensors remain: {right:.1%} right families")
    changed = said(models, altered(people, turned))["mode"] != results["people"]["mode"]
    print(f"Predictions changed by a random rotation: {changed.mean():.2%}")


if __name__ == "__main__":
    main()
