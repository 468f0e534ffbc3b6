"""The inputs of ``operations.py``, and every public operation as a call on one of them."""

import io
import shutil
import subprocess
import sys
from copy import copy
from functools import cache, cached_property

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier

import sktmd
from sktmd.recording.modes import MODES
from sktmd.recording.rows import by_recording
from sktmd.recording.sensors import SENSORS

FOUR = ("accelerometer", "gyroscope", "magnetometer", "barometer")
LEG_S = 150


class Input:
    """``count`` labelled recordings: as rows, as features, and as files in ``folder``."""

    def __init__(self, folder, seconds, count, rate_hz):
        self.folder, self.seconds, self.count, self.rate_hz = folder, seconds, count, rate_hz
        self.recordings = simulate(seconds, count, rate_hz)
        arrays = [r.samples(sensor) for r in self.recordings for sensor in r.sensors]
        self.megabytes = sum(s.time.nbytes + s.values.nbytes for s in arrays) / 1e6
        X = sktmd.make_windows(self.recordings)
        self.X = X.assign(trip=X["start"] // (LEG_S * len(MODES)))
        self.y = np.take(MODES, (X["start"] // LEG_S).astype(int), mode="wrap")
        self.rows = sktmd.GravityRemover().transform(X)
        self.features = trained("mstmd")[:-1].transform(X)
        self.probabilities = np.random.default_rng(0).dirichlet([0.1] * 3, len(X))
        self.files, self.index, self.tables = folder / "files", folder / "index.csv", folder / "out"
        self._write()

    def _write(self):
        """Each recording becomes a Parquet file, with a line for each sample of each sensor."""
        self.files.mkdir(parents=True)
        for r in self.recordings:
            parts = [r[s].set_axis(SENSORS[s].channels, axis=1).reset_index() for s in FOUR]
            pd.concat(parts).to_parquet(self.files / r.name, index=False)
        rows = self.X.assign(path=[self.files / r.name for r in self.X["recording"]], mode=self.y)
        legs = rows.groupby(["path", "trip", "mode"]).agg({"start": "min", "end": "max"})
        legs.to_csv(self.index)

    def evaluate(self):
        return sktmd.evaluate(sktmd.make_collin(), self.X, self.y, n_folds=2)

    def write_tables(self):
        sktmd.write_features(self.index, self.tables)  # unless they are there already

    @cached_property
    def evaluation(self):
        return self.evaluate()

    @cached_property
    def stored(self):
        self.write_tables()
        return sktmd.load_features(self.tables)

    def no_tables(self):
        shutil.rmtree(self.tables, ignore_errors=True)
        return self.tables


def simulate(seconds, count, rate_hz):
    """Recordings cut from one simulated journey, which repeats if it is too short."""
    legs = [(mode, LEG_S) for mode in MODES]
    journey = sktmd.simulate_recording(legs, rate_hz=rate_hz, random_state=3)
    period, recordings = LEG_S * len(legs), []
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
        recordings.append(sktmd.Recording(name=f"r{i}.parquet", **sensors))
    return recordings


MODELS = {
    "detector": sktmd.make_detector(),
    "mstmd": sktmd.make_mstmd(estimator=DecisionTreeClassifier()),
    "networks": sktmd.make_mstmd(estimator=sktmd.SensorCNN(epochs=1)),
    "raw": sktmd.make_mstmd("raw", estimator=sktmd.RawCNN(epochs=1)),
    "fang": sktmd.make_fang(),
    "monosense": sktmd.make_monosense(),
}


@cache
def trained(name):
    return clone(MODELS[name]).fit(*sktmd.simulate_trips(20, random_state=0))


def simulate_legs(i):
    modes = np.resize(MODES, count := int(np.ceil(i.seconds / LEG_S)))
    legs = [(mode, i.seconds / count) for mode in modes]
    return sktmd.simulate_recording(legs, rate_hz=i.rate_hz, random_state=0)


def from_array(i):
    """As many windows of three sensors as the input has rows."""
    first = [i.recordings[0].samples(sensor).values[: 5 * i.rate_hz].T for sensor in FOUR[:3]]
    array = np.broadcast_to(np.vstack(first), (len(i.X), 9, 5 * i.rate_hz))
    return sktmd.windows_from_array(array, FOUR[:3], i.rate_hz)


def train_on_tables(i):
    X, y = i.stored
    return sktmd.on_recordings(sktmd.on_tables(X).fit(X, y))


def stream(recording):
    """Feed the whole recording in pieces of a minute."""
    live, samples = sktmd.StreamingDetector(), {s: recording.samples(s) for s in FOUR}
    time = samples["accelerometer"].time
    for start in np.arange(time[0], time[-1], 60):
        cut = {s: slice(*np.searchsorted(v.time, [start, start + 60])) for s, v in samples.items()}
        live.update(**{s: (v.time[cut[s]], v.values[cut[s]]) for s, v in samples.items()})
    return live.flush()


def draw(plot, *arguments):
    plot(*arguments, ax=(figure := Figure()).subplots())
    figure.savefig(io.BytesIO())


def save_and_load(i):
    sktmd.save_model(trained("detector"), path := i.folder / "model.sktmd", i.X)
    return sktmd.load_model(path)


def command(*arguments):
    """Run the command line under a small parent, and return its peak memory in megabytes."""
    code = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)"
    )
    line = [sys.executable, "-c", code, sys.executable, "-m", "sktmd", *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    return sys.exit(done.stderr) if done.returncode else float(done.stdout)


_WIDE = sktmd.WindowFeaturizer(window_s=120.0, features=["vertical_std", "horizontal_std"])
FEATURIZING = {
    "GravityRemover": lambda i: [
        r.gravity() for r, _ in by_recording(sktmd.GravityRemover().transform(i.X))
    ],
    "WindowFeaturizer": lambda i: sktmd.WindowFeaturizer().transform(i.rows),
    "WindowFeaturizer, 120 s each 1 s": lambda i: _WIDE.transform(
        sktmd.GravityRemover().transform(sktmd.make_windows(i.recordings, 1.0))
    ),
    "TurnStopFeaturizer": lambda i: sktmd.TurnStopFeaturizer().transform(i.rows),
    "CellTowerFeaturizer": lambda i: sktmd.CellTowerFeaturizer().transform(i.rows),
    "MSTMD's features": lambda i: trained("mstmd")[:-1].transform(i.X),
    "the detector's features": lambda i: trained("detector").estimator_[1:3].transform(i.X),
}
ON_ANY = {
    "read": lambda i: [sktmd.read(path).name for path in i.files.iterdir()],
    "load_dataset": lambda i: sktmd.load_dataset(i.index, n_jobs=1),
    "describe": lambda i: [len(recording.describe()) for recording in i.recordings],
    "make_windows": lambda i: sktmd.make_windows(i.recordings),
    "windows_from_array": from_array,
    "simulate_trips": lambda i: sktmd.simulate_trips(
        i.count, n_legs=1, leg_s=i.seconds, rate_hz=i.rate_hz, random_state=0
    ),
    **FEATURIZING,
    "RawWindows": lambda i: sktmd.RawWindows().transform(i.rows),
    "the detector's predict": lambda i: trained("detector").predict(i.X),
    "Fang's predict": lambda i: trained("fang").predict(i.X),
    "MonoSense's predict": lambda i: trained("monosense").predict(i.X),
    "SensorCNN's predict": lambda i: trained("networks").predict(i.X),
    "RawCNN's predict": lambda i: trained("raw").predict(i.X),
    "to_legs": lambda i: sktmd.to_legs(i.X, i.probabilities, ["bus", "car", "walk"]),
    "detect": lambda i: [len(sktmd.detect(recording)) for recording in i.recordings],
    "save_model, load_model": save_and_load,
    "write_features": lambda i: sktmd.write_features(i.index, i.no_tables()),
    "load_features": lambda i: sktmd.load_features(i.tables),
    "sktmd detect": lambda i: command("detect", i.files),
    "sktmd detect --report": lambda i: command("detect", i.files, "--report", i.folder / "a.html"),
    "sktmd features": lambda i: command("features", i.index, "--output", i.no_tables()),
}
ON_ONE_RECORDING = {
    "simulate_recording": simulate_legs,
    "StreamingDetector": lambda i: stream(*i.recordings),
    "plot_timeline": lambda i: draw(sktmd.plot_timeline, *i.recordings, sktmd.to_legs(i.X, i.y)),
    "plot_turns_stops": lambda i: draw(sktmd.plot_turns_stops, *i.recordings),
    "sktmd inspect": lambda i: command("inspect", *i.files.iterdir()),
}
ON_SEVERAL_TRIPS = {
    "RedundancySampler": lambda i: sktmd.RedundancySampler().fit_resample(i.features, i.y),
    "NoveltySampler": lambda i: sktmd.NoveltySampler().fit_resample(i.features, i.y),
    "plot_discriminants": lambda i: draw(sktmd.plot_discriminants, i.features, i.y),
    "PhoneAugmenter": lambda i: sktmd.PhoneAugmenter().fit_resample(i.X, i.y),
    "ContextMixer": lambda i: sktmd.ContextMixer().fit_resample(
        i.stored[0].filter(like="__"), i.stored[1]
    ),
    "the detector's fit": lambda i: clone(MODELS["detector"]).fit(i.X, i.y),
    "on_tables, fit, on_recordings": train_on_tables,
    "SensorCNN's fit, one epoch": lambda i: clone(MODELS["networks"]).fit(i.X, i.y),
    "RawCNN's fit, one epoch": lambda i: clone(MODELS["raw"]).fit(i.X, i.y),
    "AbstainingClassifier's fit, Collin's model": lambda i: sktmd.AbstainingClassifier(
        sktmd.make_collin(), max_error=0.2, cv=3
    ).fit(i.X, i.y),
    "evaluate, Collin's model": Input.evaluate,
    # A copy, since an evaluation keeps its curve once that is computed.
    "plot_error_coverage": lambda i: draw(sktmd.plot_error_coverage, copy(i.evaluation)),
    "sktmd train": lambda i: command("train", i.index, "--output", i.folder / "own.sktmd"),
    "sktmd evaluate --report, Collin's model": lambda i: command(
        "evaluate", i.index, "--recipe", "collin", "--folds", 2, "--report", i.folder / "b.html"
    ),
}
OPERATIONS = ON_ANY | ON_ONE_RECORDING | ON_SEVERAL_TRIPS
# What an operation needs, and is not to be timed with it.
PREPARE = {
    "load_features": Input.write_tables,
    "ContextMixer": lambda i: i.stored,
    "on_tables, fit, on_recordings": lambda i: i.stored,
    "plot_error_coverage": lambda i: i.evaluation,
}


def applies(operation, i):
    """Whether the operation can run on this input."""
    if operation in ON_SEVERAL_TRIPS:
        return i.X["trip"].nunique() > 1
    return operation in ON_ANY or i.count == 1
