import shutil

import pandas as pd
import pytest

import sktmd


@pytest.fixture(scope="session")
def original_study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    X, y = sktmd.simulate_trips(
        6, modes=["walk", "car"], n_legs=2, leg_s=80, rate_hz=20, gap_probability=0, random_state=0
    )
    for recording in X["recording"].unique():
        table = recording["accelerometer"].add_prefix("acc_").rename_axis("time (s)")
        table.to_parquet(folder / f"{recording.name}.parquet")
    legs = X.assign(path=X["trip"] + ".parquet", mode=y).groupby(["path", "mode", "person"])
    index = legs.agg(start=("start", "min"), end=("end", "max")).reset_index()
    index.to_csv(folder / "index.csv", index=False)
    return folder


@pytest.fixture
def index(original_study, tmp_path):
    """The index of six labelled files, which a test may change."""
    return shutil.copytree(original_study, tmp_path / "study") / "index.csv"


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "tables"


@pytest.fixture
def edit(index):
    return lambda change: change(pd.read_csv(index)).to_csv(index, index=False)
