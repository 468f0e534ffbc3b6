"""Collin, "Context-Aware Navigation Algorithms": the pipeline and its probability of error."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.pipeline import Pipeline
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from sktmd.features.window import WindowFeaturizer
from sktmd.models.adapter import AdaptedClassifier

_DRAWS = 100_000  # leaves a standard error of at most 0.0016


def make_collin(*, random_state: Any = None) -> Pipeline:
    """Collin: one Gaussian for each mode on six features of the acceleration's norm over 5 s.

    All modes have the same prior. One minus a row's highest probability is its probability of
    error under that model; :func:`probability_of_error` gives it for each mode.

    Parameters
    ----------
    random_state : int, RandomState or None, default=None
        Only matters if the estimator is replaced.

    Returns
    -------
    model : Pipeline
        The steps ``features`` and ``classifier``.

    Examples
    --------
    >>> len(make_collin()["features"].get_feature_names_out())
    6
    """
    # A phone at rest hardly varies, which makes its covariance singular without a little slack.
    gaussians = QuadraticDiscriminantAnalysis(reg_param=1e-4, tol=0.0)
    features = WindowFeaturizer("accelerometer", window_s=5.0, features="collin")
    classifier = AdaptedClassifier(gaussians, random_state=random_state)
    return Pipeline([("features", features), ("classifier", classifier)])


def probability_of_error(model: Pipeline, random_state: Any = 0) -> pd.Series:
    """The share of each mode's Gaussian that lies where another mode is chosen.

    This is the error if the features were Gaussian and new trips were like the old. Use
    :func:`evaluate` for the real one.

    Parameters
    ----------
    model : Pipeline
        A fitted :func:`make_collin`.
    random_state : int, RandomState or None, default=0
        Seeds the draws by which the Gaussians are integrated.

    Returns
    -------
    error : Series
        Indexed by the true mode.
    """
    check_is_fitted(model)
    gaussians: Any = model
    while isinstance(gaussians, Pipeline | AdaptedClassifier):
        gaussians = gaussians[-1] if isinstance(gaussians, Pipeline) else gaussians.estimator_
    if not isinstance(gaussians, QuadraticDiscriminantAnalysis):
        raise TypeError(f"Expected the Gaussians of make_collin(), but got {gaussians!r}.")
    noise = check_random_state(random_state).normal(size=(_DRAWS, gaussians.n_features_in_))
    shapes = gaussians.classes_, gaussians.means_, gaussians.scalings_, gaussians.rotations_
    errors = {
        mode: np.mean(gaussians.predict(mean + (noise * np.sqrt(variances)) @ axes.T) != mode)
        for mode, mean, variances, axes in zip(*shapes, strict=True)
    }
    return pd.Series(errors, name="error").rename_axis("mode")
