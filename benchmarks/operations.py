"""Time and peak memory of every public operation, through each interface, on small and large input.

    python benchmarks/operations.py [--only PATTERN] [--up-to-hours HOURS]

Times are CPU seconds. Memory is the process's peak on top of what it held before, or for a command
its whole peak. Each call begins with an empty cache and with free memory given back to the system,
since only a small input could reuse it. This needs Linux with glibc.
"""

import argparse
import ctypes
import os
import re
import sys
import time
import tracemalloc
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
from threadpoolctl import threadpool_limits
from timing import report
from workloads import FEATURIZING, OPERATIONS, PREPARE, Input, applies

import sktmd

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
MAX_GROWTH = 11
LEAST_S, MOST_CALLS = 1.0, 20
LEAST_MB = 10  # smaller peaks are lost in the allocator's rounding


def resident_mb(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1000


def cpu_clock():
    children = os.times()
    return time.process_time() + children.children_user + children.children_system


def call(operation, i):
    """The seconds and megabytes of one call."""
    sktmd.clear_cache()
    pa.default_memory_pool().release_unused()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, start = resident_mb("VmRSS"), cpu_clock()
    result = OPERATIONS[operation](i)
    seconds = cpu_clock() - start
    return seconds, result if operation.startswith("sktmd") else resident_mb("VmHWM") - before


def measure(operation, i):
    """The median of the calls that fill a second."""
    calls = [call(operation, i)]
    while len(calls) < MOST_CALLS and sum(seconds for seconds, _ in calls) < LEAST_S:
        calls.append(call(operation, i))
    return np.median(calls, axis=0)


def growth_side_by_side(operation, small, large, peak_mb):
    """The growth of time, without two effects that outweigh the target's margin.

    The machine's speed drifts, so the inputs take turns. And a virtual machine may take ten times
    as long for memory that it has not used lately, which only the large input would meet, so that
    much memory is touched first.
    """
    ratios, spent_s = [], 0
    while len(ratios) < 5 and spent_s < 60:
        before = [call(operation, small)[0] for _ in range(5)]
        np.ones(round(1.5e6 * peak_mb), np.uint8)
        seconds = call(operation, large)[0]
        after = [call(operation, small)[0] for _ in range(5)]
        ratios.append(seconds / np.mean(before + after))
        spent_s += seconds
    return np.median(ratios)


def check_growth(table, inputs, small, large):
    seconds = table["seconds", large] / table["seconds", small]
    for operation in seconds.index[seconds > MAX_GROWTH]:
        peak_mb = table["MB", large][operation]
        again = growth_side_by_side(operation, inputs[small], inputs[large], peak_mb)
        print(f"{operation} grew {seconds[operation]:.1f} times, and side by side {again:.1f}")
        seconds[operation] = again
    megabytes = table["MB", large] / table["MB", small].clip(LEAST_MB)
    for operation in megabytes.index[megabytes > MAX_GROWTH]:
        if not operation.startswith("sktmd"):  # a small input may have fitted into the heap's holes
            less, more = (allocated_mb(operation, inputs[name]) for name in (small, large))
            again = more / max(less, LEAST_MB)
            print(f"{operation} held {megabytes[operation]:.1f} times more, allocated {again:.1f}")
            megabytes[operation] = again
    for name, growth in {"time": seconds.dropna(), "memory": megabytes.dropna()}.items():
        if len(growth):
            what = f"Growth of {name} from {small} to {large}, at worst {growth.idxmax()}"
            yield report(what, growth.max(), at_most=MAX_GROWTH)


def allocated_mb(operation, i):
    """The exact peak of objects and arrays, whatever holes the heap has. It leaves out Arrow's."""
    sktmd.clear_cache()
    tracemalloc.start()
    OPERATIONS[operation](i)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def check_featurizing(table, inputs, name):
    if peaks := {op: allocated_mb(op, inputs[name]) for op in FEATURIZING if op in table.index}:
        worst = max(peaks, key=peaks.get)
        what = f"Featurizing's memory over the input's, {name}, at worst {worst}"
        yield report(what, peaks[worst] / inputs[name].megabytes, at_most=2)


def main(folder, only, hours):
    sizes = {name: size for name, size in INPUTS.items() if size[0] * size[1] <= hours * 3600}
    inputs = {name: Input(folder / name, *size) for name, size in sizes.items()}
    results = {}
    for operation in filter(lambda name: re.search(only, name), OPERATIONS):
        own = {name: i for name, i in inputs.items() if applies(operation, i)}
        for at, (name, i) in enumerate(own.items()):
            if operation in PREPARE:
                PREPARE[operation](i)
            if not at:
                call(operation, i)  # imports and compiles
            results[operation, name] = measure(operation, i)
        print(operation, *(f"{results[operation, name][0]:.3g}" for name in own), file=sys.stderr)
    table = pd.DataFrame(results, ["seconds", "MB"]).T.unstack(sort=False)
    table = table.reindex(columns=pd.MultiIndex.from_product([["seconds", "MB"], list(inputs)]))
    own_mb = pd.DataFrame({name: i.megabytes for name, i in inputs.items()}, ["input"])
    print(table["seconds"].to_string(float_format="%.3g", na_rep=""), end="\n\n")
    print(pd.concat([own_mb, table["MB"]]).to_string(float_format="%.0f", na_rep=""), flush=True)
    met = []
    for pair in TENFOLD:
        met += check_growth(table, inputs, *pair) if inputs.keys() >= set(pair) else []
    for name in ("24 h", "24 h, 10 Hz", "10,000 x 10 s"):
        met += check_featurizing(table, inputs, name) if name in inputs else []
    return all(met)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", default="", help="time the operations whose name matches")
    parser.add_argument("--up-to-hours", type=float, default=np.inf, help="leave out larger input")
    arguments = parser.parse_args()
    pa.set_cpu_count(1)
    with threadpool_limits(1), TemporaryDirectory() as scratch:
        sys.exit(not main(Path(scratch), arguments.only, arguments.up_to_hours))
