"""Made-up feature tables whose right answers are known."""

import numpy as np
import pandas as pd

MODES = np.array(["bus", "car", "walk"])


def table(n_rows=300, shares=None, apart=6.0, seed=0):
    """Two columns for each of three sensors, in which the modes lie ``apart`` deviations apart."""
    rng = np.random.default_rng(seed)
    mode = rng.choice(len(MODES), n_rows, p=shares)
    names = [f"{s}_{c}" for s in ("accelerometer", "gyroscope", "barometer") for c in "ab"]
    values = rng.normal(size=(n_rows, len(names))) + apart * mode[:, None]
    return pd.DataFrame(values, columns=names), MODES[mode]


def without(X, *sensors, rows=slice(None)):
    """A copy in which the sensors are missing from the given rows."""
    X = X.copy()
    X.loc[rows, X.columns.str.startswith(sensors)] = np.nan
    return X
