"""Train the two models that ship with the package.

python benchmarks/train_shipped.py DATA
"""

import argparse
from pathlib import Path

import pandas as pd

import sktmd
import sktmd.inference

FOLDERS = ("commutes", "slow", "journeys", "cells")  # never spliced, which is for testing
FILES = {"detector.sktmd": False, "detector-causal.sktmd": True}


def training_index(data: Path) -> pd.DataFrame:
    """The labels of all the folders, for the modes that two or more sources have."""
    parts = []
    for folder in FOLDERS:
        index = pd.read_csv(data / folder / "index.csv")
        paths, sources = f"{folder}/" + index["path"], index.get("source", folder)
        parts.append(
            index.filter(["mode", "trip", "start", "end"]).assign(path=paths, source=sources)
        )
    index = pd.concat(parts, ignore_index=True)
    return index[index.groupby("mode")["source"].transform("nunique") > 1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder of recordings")
    data = parser.parse_args().data
    X, y = sktmd.load_dataset(training_index(data), root=data)
    for name, causal in FILES.items():
        path = Path(sktmd.inference.__file__).with_name(name)
        sktmd.save_model(sktmd.make_detector(causal).fit(X, y), path, X)
        print(f"{name}: {path.stat().st_size / 1e6:.2f} MB, {len(X):,} rows, {y.nunique()} modes")


if __name__ == "__main__":
    main()
