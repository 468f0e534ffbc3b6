"""How fast is a prediction, beside what TensorFlow costs before it does any work?

python benchmarks/detect_speed.py
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from timing import cpu_seconds, report

import sktmd
from sktmd.recording.sensors import SENSORS

FOUR_SENSORS = ("accelerometer", "gyroscope", "magnetometer", "barometer")
RATE_HZ = 100
STEP_S = 5


def simulated_hour():
    """An hour of four sensors."""
    options = {"missing_probability": 0, "gap_probability": 0, "random_state": 0}
    X, _ = sktmd.simulate_trips(
        1, n_legs=10, leg_s=420, rate_hz=RATE_HZ, sensors=FOUR_SENSORS, **options
    )
    recording = X["recording"][0]
    return sktmd.Recording(**{s: recording[s].loc[:3600] for s in FOUR_SENSORS})


def write_csv(recording, path):
    """One plain table, with empty cells where a sensor has no sample."""
    parts = [recording[s].set_axis(SENSORS[s].channels, axis=1) for s in recording.sensors]
    parts = [part.set_axis(part.index.to_numpy().round(4)) for part in parts]
    table = pd.concat([part[~part.index.duplicated()] for part in parts], axis=1).sort_index()
    table.to_csv(path, index_label="time (s)", float_format="%.5f")


def process_seconds(*commands, repeats=4):
    """The least wall time of each command. They take turns, so that a busy spell hits all."""
    times = np.empty((repeats, len(commands)))
    for turn, which in np.ndindex(times.shape):
        start = time.perf_counter()
        subprocess.run([sys.executable, *commands[which]], check=True, capture_output=True)
        times[turn, which] = time.perf_counter() - start
    return times.min(axis=0)


def whole_process(recording):
    with TemporaryDirectory() as folder:
        write_csv(recording, path := Path(folder, "hour.csv"))
        size_mb = path.stat().st_size / 1e6
        ours, theirs = process_seconds(["-m", "sktmd", "detect", path], ["-c", "import tensorflow"])
    print(f"sktmd detect on {size_mb:.0f} MB of CSV {ours:.2f} s, import tensorflow {theirs:.2f} s")
    return report("sktmd detect / import tensorflow", ours / theirs, at_most=1)


def update_seconds(recording):
    """CPU time of updates of one second each: the mean, and the median of those with a row."""
    stream, times = sktmd.StreamingDetector(step_s=STEP_S), []
    samples = {sensor: recording.samples(sensor) for sensor in recording.sensors}
    for start in range(1800):
        chunk = {}
        for sensor, part in samples.items():
            inside = slice(*np.searchsorted(part.time, [start, start + 1]))
            chunk[sensor] = part.time[inside], part.values[inside]
        began = time.process_time()
        rows = stream.update(**chunk)
        times.append((time.process_time() - began, len(rows)))
    seconds, counts = np.transpose(times[600:])  # by then the tail has its full length
    return seconds.mean(), np.median(seconds[counts > 0])


def keras_seconds():
    """The median CPU time of ``predict`` on one row, for MSTMD's accelerometer network."""
    X, y = sktmd.simulate_trips(4, random_state=0)
    model = sktmd.make_mstmd(estimator=sktmd.SensorCNN(epochs=1), random_state=0).fit(X, y)
    network = model["classifier"].estimators_["accelerometer"].network_
    row = np.zeros((1, *network.input_shape[1:]), np.float32)
    return np.median([cpu_seconds(lambda: network.predict(row, verbose=0), 1) for _ in range(25)])


def live_update(recording):
    (mean, with_row), keras = update_seconds(recording), keras_seconds()
    print(f"Update {mean:.4f} s, with a row {with_row:.4f} s, Keras predict {keras:.4f} s")
    return [
        report("mean update / Keras predict", mean / keras, at_most=0.2),
        report("update that returns a row / Keras predict", with_row / keras, at_most=0.2),
    ]


if __name__ == "__main__":
    hour = simulated_hour()
    sys.exit(not all([whole_process(hour), *live_update(hour)]))
