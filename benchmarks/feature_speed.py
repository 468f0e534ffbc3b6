"""The speed of WindowFeaturizer beside other libraries, and of the events beside the frames.

    pip install tsfel tsflex seglearn scikit-digital-health
    python benchmarks/feature_speed.py

Every tool computes the same 17 features on windows of 256 samples, every 128, of one signal at
100 Hz. sktmd starts from a recording with an empty cache, so it also pays for resampling.
"""

import sys
import warnings

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from threadpoolctl import threadpool_limits
from timing import cpu_seconds, report

import sktmd

RATE_HZ, WIDTH, STEP = 100, 256, 128


def centred(w):
    return w - w.mean(axis=1, keepdims=True)


def power(w):
    return np.abs(np.fft.rfft(w)[:, 1:]) ** 2


def moment(w, order):
    c = centred(w)
    squares = c * c
    return (squares * (c if order == 3 else squares)).mean(1) / squares.mean(1) ** (order / 2)


def autocorrelation(w):
    head, tail = centred(w[:, :-1]), centred(w[:, 1:])
    return (head * tail).sum(1) / np.sqrt((head**2).sum(1) * (tail**2).sum(1))


def entropy(energy):
    share = energy / energy.sum(axis=1, keepdims=True)
    return -(share * np.log2(share)).sum(axis=1)


# One vectorised function for each feature, which is the form that seglearn and tsflex take.
PLAIN = {
    "mean": lambda w: w.mean(axis=1),
    "std": lambda w: w.std(axis=1),
    "variance": lambda w: w.var(axis=1),
    "median": lambda w: np.median(w, axis=1),
    "min": lambda w: w.min(axis=1),
    "max": lambda w: w.max(axis=1),
    "range": lambda w: np.ptp(w, axis=1),
    "iqr": lambda w: np.subtract(*np.percentile(w, [75, 25], axis=1)),
    "kurtosis": lambda w: moment(w, 4) - 3,
    "skewness": lambda w: moment(w, 3),
    "rms": lambda w: np.sqrt((w * w).mean(axis=1)),
    "integral": lambda w: w.sum(axis=1) / RATE_HZ,
    "autocorrelation": autocorrelation,
    "mean_crossing_rate": lambda w: np.diff(centred(w) > 0).sum(axis=1) * RATE_HZ / WIDTH,
    "spectral_energy": lambda w: power(w).sum(axis=1) / WIDTH,
    "spectral_entropy": lambda w: entropy(power(w)),
    "peak_frequency": lambda w: (power(w).argmax(axis=1) + 1) * RATE_HZ / WIDTH,
}


def windows(x):
    return sliding_window_view(x, WIDTH)[::STEP]


def with_numpy(x):
    return np.column_stack([feature(windows(x)) for feature in PLAIN.values()])


def with_seglearn(x):
    from seglearn.transform import FeatureRep, Segment

    segments = Segment(WIDTH, step=STEP).fit_transform([x[:, None]], [0])[0]
    features = {name: lambda w, f=f: f(w[:, :, 0]) for name, f in PLAIN.items()}
    return FeatureRep(features).fit(segments[:2], [0, 0]).transform(segments)


def with_tsflex(x):
    from tsflex.features import FeatureCollection, FeatureDescriptor, FuncWrapper

    functions = [FuncWrapper(f, name, vectorized=True) for name, f in PLAIN.items()]
    collection = FeatureCollection([FeatureDescriptor(f, "x", WIDTH, STEP) for f in functions])
    return collection.calculate(pd.Series(x, name="x"), n_jobs=0, return_df=True)


def with_skdh(x):
    """Its own compiled features; it lacks five of the 17, which are left out in its favour."""
    from skdh import features as f

    bank, band = f.Bank(), {"padlevel": 0, "low_cutoff": 0, "high_cutoff": RATE_HZ / 2}
    bank.add([f.Mean(), f.StdDev(), f.Range(), f.IQR(), f.Kurtosis(), f.Skewness(), f.RMS()])
    bank.add([f.Autocorrelation(), f.MeanCrossRate(), f.PowerSpectralSum(**band)])
    bank.add([f.SpectralEntropy(**band), f.DominantFrequency(**band)])
    return bank.compute(np.ascontiguousarray(windows(x)), fs=RATE_HZ)


def with_tsfel(x):
    import tsfel

    names = [
        "Mean",
        "Standard deviation",
        "Variance",
        "Median",
        "Min",
        "Max",
        "Peak to peak distance",
        "Interquartile range",
        "Kurtosis",
        "Skewness",
        "Root mean square",
        "Area under the curve",
        "Autocorrelation",
        "Zero crossing rate",
        "Absolute energy",
        "Spectral entropy",
        "Fundamental frequency",
    ]
    config = {
        domain: {name: feature for name, feature in features.items() if name in names}
        for domain, features in tsfel.get_features_by_domain().items()
    }
    options = {"fs": RATE_HZ, "window_size": WIDTH, "overlap": 0.5, "verbose": 0, "n_jobs": None}
    return tsfel.time_series_features_extractor(config, x, **options)


def against_other_tools(hours):
    time = np.arange(hours * 3600 * RATE_HZ) / RATE_HZ
    x = 1000 + np.random.default_rng(0).normal(size=len(time))
    X = sktmd.make_windows(sktmd.Recording(barometer=(time, x)), STEP / RATE_HZ)[1:]
    featurizer = sktmd.WindowFeaturizer("barometer", features=list(PLAIN))
    np.testing.assert_allclose(featurizer.transform(X), with_numpy(x), 1e-3, 1e-4)
    ours = len(X) / cpu_seconds(lambda: featurizer.transform(X))
    tools = {
        "NumPy": (with_numpy, x),
        "seglearn": (with_seglearn, x),
        "tsflex": (with_tsflex, x),
        "scikit-digital-health": (with_skdh, x),
        "TSFEL": (with_tsfel, x[: 300 * STEP]),
    }
    speeds = {
        name: len(windows(part)) / cpu_seconds(lambda tool=tool, part=part: tool(part))
        for name, (tool, part) in tools.items()
    }
    print(f"A signal of {hours} hours")
    for name, speed in {"sktmd": ours, **speeds}.items():
        print(f"{name:>22}: {speed:9,.0f} windows a second")
    return [
        report("Times the fastest other", ours / max(speeds.values()), at_least=10),
        report("Times TSFEL", ours / speeds["TSFEL"], at_least=500),
    ]


def events_against_frames():
    """Gravity, turns, stops and peaks are timed cold; the frame features find gravity ready."""
    X, _ = sktmd.simulate_trips(n_trips=8, step_s=STEP / RATE_HZ, random_state=0)
    X = sktmd.GravityRemover().transform(X)
    sensors = "accelerometer", "gyroscope", "magnetometer", "barometer"
    steps = [sktmd.TurnStopFeaturizer(), *map(sktmd.WindowFeaturizer, sensors)]
    events = cpu_seconds(lambda: steps[0].transform(X))
    frames = cpu_seconds(lambda: [step.transform(X) for step in steps]) - events
    return [report("Gravity and events over frame features", events / frames, at_most=1)]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        sys.exit(
            not all([*against_other_tools(2), *against_other_tools(12), *events_against_frames()])
        )
