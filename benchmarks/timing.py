"""Timing for the benchmarks. Their targets are ratios within one run."""

import time

import sktmd


def cpu_seconds(function, repeats=5, warm_up=True):
    """The least CPU time of several calls, after one that loads compiled code.

    sktmd's cache of derived signals is emptied before each call.
    """
    if warm_up:
        function()
    times = []
    for _ in range(repeats):
        sktmd.clear_cache()
        start = time.process_time()
        function()
        times.append(time.process_time() - start)
    return min(times)


def report(what, ratio, at_least=None, at_most=None):
    """Print a ratio beside its target, and return whether it is met."""
    met = ratio >= at_least if at_most is None else ratio <= at_most
    target = f"at least {at_least}" if at_most is None else f"at most {at_most}"
    print(f"{what}: {ratio:.3g} (target: {target}; {'met' if met else 'MISSED'})")
    return met
