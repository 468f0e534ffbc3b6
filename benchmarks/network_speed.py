"""SensorCNN's defaults beside the paper's batch size and epochs, on real recordings.

    python benchmarks/network_speed.py DATA

Both train on the accelerometer's 105 features in each fold of the task ``vehicles``.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
from experiments import Lab, gain, use_one_core
from tasks import load_task
from timing import report

import sktmd


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder of recordings, beside score.py")
    data = parser.parse_args().data
    use_one_core()
    sktmd.SensorCNN(epochs=1).fit(np.eye(2), [0, 1])  # so that neither pays for the import
    lab = Lab(data)
    task = load_task(data, "vehicles")
    task = task.without("gyroscope", "magnetometer", "barometer", in_training=True)

    results = []
    for name, settings in {"defaults": {}, "paper": {"batch_size": 12, "epochs": 30}}.items():
        model = sktmd.make_mstmd(estimator=sktmd.SensorCNN(**settings), random_state=0)
        results.append(result := lab.run(task, model))
        print(f"{name}: {result.fit_s:.1f} s a fit, macro-F1 {result.f1:.1f}")
    defaults, paper = results
    difference, low, high = gain(defaults, paper)
    print(f"95 % interval of the gain in macro-F1, over trips: {low:+.1f} to {high:+.1f}")
    fast = report("Times faster", paper.fit_s / defaults.fit_s, at_least=3)
    return report("Gain in macro-F1", difference, at_least=0) and fast


if __name__ == "__main__":
    sys.exit(not main())
