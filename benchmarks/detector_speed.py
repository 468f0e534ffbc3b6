"""make_detector beside TSFEL with boosted trees and aeon's MiniRocket, and in a grid search.

    pip install tsfel aeon
    python benchmarks/detector_speed.py

All go from loaded recordings to one prediction every 5 s, on one core, from the same three
motion sensors. The other tools see 10.24 s of their norms at 50 Hz, cut by sktmd's RawWindows.
"""

import sys
import time
import warnings
from unittest.mock import patch

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from threadpoolctl import threadpool_limits
from timing import cpu_seconds, report

import sktmd
from sktmd.features.base import Featurizer

RATE_HZ = 50
COMPLETE = {"missing_probability": 0, "gap_probability": 0, "rate_hz": 100}


def norms(windows):
    vectors = np.nan_to_num(windows).reshape(len(windows), -1, 3, windows.shape[2])
    return np.linalg.norm(vectors, axis=2)


def tsfel_features(windows):
    import tsfel

    options = {"fs": RATE_HZ, "verbose": 0, "n_jobs": None}
    config, parts = tsfel.get_features_by_domain(), [window.T for window in windows]
    return np.nan_to_num(tsfel.time_series_features_extractor(config, parts, **options))


def on_norms(*steps):
    raw = sktmd.RawWindows(["accelerometer", "gyroscope", "magnetometer"], 10.24, RATE_HZ)
    return make_pipeline(raw, FunctionTransformer(norms), *steps)


def against_other_tools():
    from aeon.classification.convolution_based import MiniRocketClassifier

    X, y = sktmd.simulate_trips(20, random_state=0, **COMPLETE)
    test, _ = sktmd.simulate_trips(2, n_legs=6, leg_s=300, random_state=1, **COMPLETE)
    five = test["recording"].unique()
    three = [recording.drop("barometer", "cell") for recording in five]
    trees = HistGradientBoostingClassifier(min_samples_leaf=2)
    models = {
        "sktmd": sktmd.make_detector().fit(X, y),
        "MiniRocket": on_norms(MiniRocketClassifier(n_jobs=1)).fit(X[::5], y[::5]),
        "TSFEL": on_norms(FunctionTransformer(tsfel_features), trees).fit(X[::10], y[::10]),
    }
    hours, seconds = len(test) * 5 / 3600, {}
    runs = {name: (model, three) for name, model in models.items()}
    runs["sktmd, all five sensors"] = models["sktmd"], five
    for name, (model, recordings) in runs.items():
        seconds[name] = cpu_seconds(lambda m=model, r=recordings: m.predict(sktmd.make_windows(r)))
        print(f"{name:>23}: {seconds[name] / hours:.3f} s for each hour of recording")
    return [
        report("Times TSFEL", seconds["TSFEL"] / seconds["sktmd"], at_least=100),
        report("Times MiniRocket", seconds["MiniRocket"] / seconds["sktmd"], at_least=5),
    ]


def featurizing_share(model, grid, rate_hz=None):
    """The share of a grid search's time that the featurizers take, resampling and gravity too."""
    X, y = sktmd.simulate_trips(40, rate_hz=rate_hz, random_state=0)
    spent, transform = [], Featurizer.transform

    def timed(self, X):
        start = time.process_time()
        table = transform(self, X)
        spent.append(time.process_time() - start)
        return table

    search = GridSearchCV(model, grid, cv=GroupKFold(5), error_score="raise")
    model.fit(X[::10], y[::10])  # loads compiled code
    sktmd.clear_cache()
    with patch.object(Featurizer, "transform", timed):
        start = time.process_time()
        search.fit(X, y, groups=X["trip"])
        return sum(spent) / (time.process_time() - start)


def in_a_search():
    searches = {
        "make_detector": (
            sktmd.make_detector(),
            {"estimator__features__accelerometer__window_s": [5.12, 10.24]},
        ),
        "make_mstmd with forests": (
            sktmd.make_mstmd(estimator=RandomForestClassifier()),
            {"features__accelerometer__window_s": [2.56, 5.12]},
        ),
    }
    searches |= {f"{name}, at 10 Hz": (*search, 10) for name, search in searches.items()}
    return [
        report(f"Featurizing's share of a search, {name}", featurizing_share(*search), at_most=0.2)
        for name, search in searches.items()
    ]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        sys.exit(not all([*against_other_tools(), *in_a_search()]))
