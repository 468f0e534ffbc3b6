"""Train the two models that ship with the package, or score their recipe on held-out recordings.

python benchmarks/train_shipped.py DATA [--validate]
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from detector_figures import by_mode, show
from sklearn.metrics import f1_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict

import sktmd
import sktmd.inference
from sktmd.recording.modes import FAMILIES, family_names

# Each folder's column of folds. Never spliced, which is for testing.
FOLDERS = {
    "commutes": "people_fold",
    "slow": "people_fold",
    "journeys": "trip_fold",
    "cells": "trip_fold",
}
FILES = {"detector.sktmd": False, "detector-causal.sktmd": True}


def training_index(data):
    """The labels of all the folders, for the modes that two or more sources have."""
    parts = []
    for folder, fold in FOLDERS.items():
        index = pd.read_csv(data / folder / "index.csv")
        extra = {"path": f"{folder}/" + index["path"], "source": index.get("source", folder)}
        labels = index.filter(["mode", "trip", "start", "end"])
        parts.append(labels.assign(folder=folder, fold=index[fold], **extra))
    index = pd.concat(parts, ignore_index=True)
    return index[index.groupby("mode")["source"].transform("nunique") > 1]


def make_model(causal=False):
    """The detector, with little trust in the barometer.

    Its features carry over poorly between phones and places. At the usual weight, legs from a
    barometer alone are confident and mostly wrong; at this one their confidence shows the doubt.
    """
    model = sktmd.make_detector(causal)
    model.estimator["classifier"].weights["barometer"] = 0.05
    return model


def train(X, y):
    for name, causal in FILES.items():
        path = Path(sktmd.inference.__file__).with_name(name)
        sktmd.save_model(make_model(causal).fit(X, y), path, X)
        print(f"{name}: {path.stat().st_size / 1e6:.2f} MB, {len(X):,} rows, {y.nunique()} modes")


def summary(points):
    scores = {}
    for view, families in {"modes": {}, "families": FAMILIES}.items():
        truth, said = (family_names(points[column], families) for column in ("mode", "said"))
        scores[view] = f1_score(truth, said, labels=sorted(set(truth)), average="macro")
    sure = points["confidence"] >= 0.8
    scores["family at 0.8 or more"] = sure.mean()
    scores["right there"] = np.equal(truth, said)[sure].mean()
    return (100 * pd.Series(scores)).round(1)


def validate(X, y):
    folds = PredefinedSplit(X["fold"])
    table = cross_val_predict(make_model(), X, y, cv=folds, method="predict_proba")
    table = pd.DataFrame(table, columns=np.unique(y))
    confidence = table.T.groupby(family_names(table.columns, FAMILIES)).sum().max()
    points = X[["folder"]].assign(mode=y, said=table.idxmax(axis=1), confidence=confidence)
    show(points.groupby("folder").apply(summary))
    show(by_mode(points[points["folder"] == "commutes"]))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder of recordings")
    parser.add_argument(
        "--validate", action="store_true", help="score in five folds; write nothing"
    )
    options = parser.parse_args()
    X, y = sktmd.load_dataset(training_index(options.data), root=options.data)
    (validate if options.validate else train)(X, y)


if __name__ == "__main__":
    main()
