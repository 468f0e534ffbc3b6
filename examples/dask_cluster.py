"""Store a study's features and evaluate on them, on a Dask cluster. Needs the extra ``dask``."""

from pathlib import Path
from tempfile import TemporaryDirectory

from distributed import LocalCluster

import sktmd


def write_study(folder: Path) -> None:
    """Simulated recordings as plain tables, in a subfolder for each mode."""
    for seed, mode in enumerate(["walk", "bike", "car"] * 4):
        samples = sktmd.simulate_recording([(mode, 180)], random_state=seed)["accelerometer"]
        (folder / mode).mkdir(parents=True, exist_ok=True)
        samples.add_prefix("acc_").reset_index().to_parquet(folder / mode / f"{seed}.parquet")


def main(folder: Path) -> None:
    write_study(folder / "study")
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, sktmd.use_dask(cluster.scheduler_address):
        print(sktmd.write_features(folder / "study", folder / "tables", "collin"))
        X, y = sktmd.load_features(folder / "tables")
        print("Scores on simulated trips")
        print(sktmd.evaluate(sktmd.on_tables(X), X, y, n_folds=4))


if __name__ == "__main__":  # each worker imports this file
    with TemporaryDirectory() as name:
        main(Path(name))
