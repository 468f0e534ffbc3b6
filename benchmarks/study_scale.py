"""A study from disk: peak memory of each command, and two jobs against one core.

    python benchmarks/study_scale.py [--hours 200]

Each hour is a Parquet file of five sensors at 100 Hz. To spare the disk and the simulator, the
files are hard links to a few different ones, so the scores mean nothing. Memory is the largest sum
over a command's processes, sampled with psutil, which comes with the extra ``dask``.
"""

import argparse
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil
from timing import report

import sktmd
from sktmd.recording.modes import MODES
from sktmd.recording.sensors import SENSORS

DIFFERENT_FILES = 10
ROUNDS = 3
LEGS, LEG_S = 6, 600


def write_study(folder, hours):
    """One file for each hour in ``folder``, and an index beside it."""
    folder.mkdir()
    random = np.random.default_rng(0)
    modes = [random.choice(MODES, LEGS, replace=False) for _ in range(DIFFERENT_FILES)]
    paths, labels = [folder / f"hour-{hour:04}.parquet" for hour in range(hours)], []
    for hour, path in enumerate(paths):
        legs = [(str(mode), LEG_S) for mode in modes[hour % DIFFERENT_FILES]]
        if hour < DIFFERENT_FILES:
            recording = sktmd.simulate_recording(legs, random_state=hour)
            parts = [recording[s].set_axis(SENSORS[s].channels, axis=1) for s in recording.sensors]
            pd.concat(parts, axis=1, sort=True).rename_axis("time (s)").to_parquet(path)
        else:
            path.hardlink_to(paths[hour % DIFFERENT_FILES])
        for leg, (mode, _) in enumerate(legs):
            labels.append((path, mode, leg * LEG_S, (leg + 1) * LEG_S, hour % DIFFERENT_FILES))
    index = folder.with_suffix(".csv")
    pd.DataFrame(labels, columns=["path", "mode", "start", "end", "person"]).to_csv(
        index, index=False
    )
    return index


def run(title, *arguments, cores=None):
    """Run a command, and return its wall time in seconds and its peak memory in GB."""
    command = [sys.executable, "-m", "sktmd", *map(str, arguments)]
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    if cores:  # or a single job would parse its files on all of them
        process.cpu_affinity(process.cpu_affinity()[:cores])
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.05)
    if process.returncode:
        sys.exit(f"{title} failed.")
    seconds = time.perf_counter() - start
    print(f"{title:<24}{seconds:8.1f} s{peak / 1e9:8.2f} GB", flush=True)
    return seconds, peak / 1e9


def size_mb(folder):
    return sum(path.stat().st_size for path in folder.iterdir()) / 1e6


def main(folder, hours):
    files = folder / "study"
    index = write_study(files, hours)
    sktmd.detect(min(files.iterdir()))  # so that no command has to compile
    runs = []
    for _, jobs in product(range(ROUNDS), (1, 2)):
        tables, legs = folder / f"tables-{jobs}", folder / f"legs-{jobs}.csv"
        shutil.rmtree(tables, ignore_errors=True)
        for name, source, output in ("features", index, tables), ("detect", files, legs):
            options = "--jobs", jobs, "--output", output
            result = run(f"{name} --jobs {jobs}", name, source, *options, cores=jobs)
            runs.append((name, jobs, *result))
    runs = pd.DataFrame(runs, columns=["name", "jobs", "seconds", "GB"])
    seconds = runs.pivot_table("seconds", "name", "jobs", "median")
    others = [
        run("features, all kept", "features", index, "--output", tables),
        run("train", "train", tables, "--output", folder / "own.sktmd"),
        run("evaluate --folds 2", "evaluate", tables, "--folds", 2),
        run("detect --report", "detect", files, "--report", folder / "diary.html"),
    ]
    print(f"{hours} hours: {size_mb(files):,.0f} MB of files, {size_mb(tables):,.0f} MB of tables")

    one, two = (sktmd.load_features(folder / f"tables-{jobs}")[0] for jobs in (1, 2))
    same = one.equals(two) and legs.read_bytes() == (folder / "legs-1.csv").read_bytes()
    print(f"Two jobs give the same results as one: {same}")
    peak_gb = max(*runs["GB"], *(gb for _, gb in others))
    return [
        same,
        report("Peak memory in GB", peak_gb, at_most=2),
        *(
            report(f"{name}, two jobs against one core", gain, at_least=1.6)
            for name, gain in (seconds[1] / seconds[2]).items()
        ),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--hours", type=int, default=200)
    with TemporaryDirectory() as scratch:
        sys.exit(not all(main(Path(scratch), parser.parse_args().hours)))
