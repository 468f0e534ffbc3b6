"""Time and peak memory of every public operation, through each interface, on small and large input.

    python benchmarks/operations.py [--only TEXT]

Times are CPU seconds with an empty cache. Memory is the peak on top of the input, as tracemalloc
sees it; for the command line it is the whole process.
"""

import argparse
import os
import subprocess
import sys
import tracemalloc
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits
from timing import cpu_seconds, report

import sktmd
from sktmd.inference.model_file import as_model
from sktmd.recording.modes import MODES
from sktmd.recording.rows import by_recording
from sktmd.recording.sensors import SENSORS

FOUR = ("accelerometer", "gyroscope", "magnetometer", "barometer")
# Name: seconds in each recording, recordings, rate in Hz.
INPUTS = {
    "1 row": (5.5, 1, 100),
    "1 min": (60, 1, 100),
    "1 h": (3600, 1, 100),
    "1 h, 10 Hz": (3600, 1, 10),
    "1 h, 400 Hz": (3600, 1, 400),
    "2.4 h": (8640, 1, 100),
    "24 h": (86_400, 1, 100),
    "24 h, 10 Hz": (86_400, 1, 10),
    "1,000 x 10 s": (10, 1000, 100),
    "10,000 x 10 s": (10, 10_000, 100),
}
TENFOLD = [("2.4 h", "24 h"), ("1,000 x 10 s", "10,000 x 10 s")]


def simulate(seconds, count, rate_hz):
    """Recordings cut from one simulated journey, which repeats if it is too short."""
    legs = [(mode, 330) for mode in MODES]
    journey = sktmd.simulate_recording(legs, rate_hz=rate_hz, random_state=3)
    period, recordings = 330 * len(legs), []
    turns = np.arange(np.ceil(seconds * count / period))
    long = {}
    for sensor in journey.sensors:
        samples = journey.samples(sensor)
        time = (samples.time + period * turns[:, None]).ravel()
        long[sensor] = time, np.tile(samples.values, (len(turns), 1))
    for i in range(count):
        parts = {
            s: slice(*np.searchsorted(t, [i * seconds, (i + 1) * seconds]))
            for s, (t, _) in long.items()
        }
        sensors = {s: (t[parts[s]], values[parts[s]]) for s, (t, values) in long.items()}
        recordings.append(sktmd.Recording(name=f"r{i}", **sensors))
    return recordings


def write(recording, path):
    parts = [recording[s].set_axis(SENSORS[s].channels, axis=1).reset_index() for s in FOUR]
    pd.concat(parts).to_parquet(path, index=False)
    return path


def stream(recording, model):
    """Feed the whole recording in pieces of a minute."""
    live, samples = sktmd.StreamingDetector(model), {s: recording.samples(s) for s in FOUR}
    time = samples["accelerometer"].time
    for start in np.arange(time[0], time[-1], 60):
        cut = {s: slice(*np.searchsorted(v.time, [start, start + 60])) for s, v in samples.items()}
        live.update(**{s: (v.time[cut[s]], v.values[cut[s]]) for s, v in samples.items()})
    return live.flush()


def operations(recordings, folder, models):
    """Each operation as a call without arguments."""
    X = sktmd.make_windows(recordings)
    rows, gravity = sktmd.GravityRemover().transform(X), sktmd.GravityRemover()
    paths = [write(r, folder / f"{r.name}.parquet") for r in recordings]
    index = pd.DataFrame({"path": [path.name for path in paths], "mode": "bus"})
    table = np.random.default_rng(0).dirichlet([0.1] * 3, len(X))
    return {
        "read": lambda: [sktmd.read(path).name for path in paths],
        "load_dataset": lambda: sktmd.load_dataset(index, root=folder, n_jobs=1),
        "describe": lambda: [len(recording.describe()) for recording in recordings],
        "make_windows": lambda: sktmd.make_windows(recordings),
        "GravityRemover": lambda: [r.gravity() for r, _ in by_recording(gravity.transform(X))],
        "WindowFeaturizer": lambda: sktmd.WindowFeaturizer().transform(rows),
        "TurnStopFeaturizer": lambda: sktmd.TurnStopFeaturizer().transform(rows),
        "CellTowerFeaturizer": lambda: sktmd.CellTowerFeaturizer().transform(rows),
        "RawWindows": lambda: sktmd.RawWindows().transform(rows),
        "MSTMD features": lambda: models["mstmd"][:-1].transform(X),
        "detector features": lambda: models["detector"].estimator_[1:3].transform(X),
        "make_detector predict": lambda: models["detector"].predict(X),
        "to_legs": lambda: sktmd.to_legs(X, table, ["bus", "car", "walk"]),
        "detect": lambda: [len(sktmd.detect(recording)) for recording in recordings],
        "StreamingDetector": lambda: stream(recordings[0], models["causal"]),
    }


def measure(function):
    """CPU seconds and peak megabytes."""
    seconds = cpu_seconds(function, 1, warm_up=False)
    if seconds < 0.5:
        seconds = cpu_seconds(function, 5)
    if seconds > 60:  # tracing would take several times as long again
        return seconds, np.nan
    sktmd.clear_cache()
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


def command(*arguments):
    """CPU seconds and peak megabytes of the command, under a small parent that it does not copy."""
    code = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, capture_output=True);"
        "u = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(u.ru_utime + u.ru_stime, u.ru_maxrss / 1000)"
    )
    line = [sys.executable, "-c", code, sys.executable, "-m", "sktmd", *map(os.fspath, arguments)]
    return tuple(map(float, subprocess.check_output(line).split()))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", default="", help="time the operations whose name has this")
    only = parser.parse_args().only
    study = sktmd.simulate_trips(20, random_state=0)
    models = {
        "detector": sktmd.make_detector().fit(*study),
        "mstmd": sktmd.make_mstmd(estimator=DecisionTreeClassifier()).fit(*study),
        "causal": as_model(None, causal=True),
    }
    results, own = {}, {}
    for name, size in INPUTS.items():
        recordings = simulate(*size)
        arrays = [r.samples(sensor) for r in recordings for sensor in r.sensors]
        own[name] = sum(s.time.nbytes + s.values.nbytes for s in arrays) / 1e6
        with TemporaryDirectory() as folder:
            for operation, function in operations(recordings, Path(folder), models).items():
                if only in operation and (operation != "StreamingDetector" or size[1] == 1):
                    results[operation, name] = measure(function)
            if only in "sktmd detect":
                results["sktmd detect", name] = command("detect", folder, "--jobs", "1")
    table = pd.DataFrame(results, ["seconds", "MB"]).T.unstack(sort=False)
    print(table["seconds"].to_string(float_format="%.3g"), end="\n\n")
    print(pd.concat([pd.DataFrame(own, ["input"]), table["MB"]]).to_string(float_format="%.0f"))
    met = []
    for small, large in TENFOLD:
        for unit in ("seconds", "MB"):
            growth = table[unit, large] / table[unit, small]
            what = f"Growth of {unit} from {small} to {large}, at worst {growth.idxmax()}"
            met.append(report(what, growth.max(), at_most=11))
    for name in ("24 h", "24 h, 10 Hz", "10,000 x 10 s"):
        if len(peaks := table["MB", name].filter(like="eatur")):
            what = f"Featurizing's memory over the input's, {name}, at worst {peaks.idxmax()}"
            met.append(report(what, peaks.max() / own[name], at_most=2))
    return all(met)


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(not main())
