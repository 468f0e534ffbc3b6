"""Scores from counts, so that any weighting of the groups costs one matrix product."""

import numpy as np
import pandas as pd

N_RESAMPLES = 2000


def count_outcomes(predictions: pd.DataFrame, modes: pd.Index) -> tuple[pd.Index, np.ndarray]:
    """The groups, and their counts of right, true and predicted rows, shape (3, groups, modes).

    An answer that is no mode, such as "unknown", lowers recall and no mode's precision.
    """
    group, names = pd.factorize(predictions["group"], sort=True)
    truth, predicted = (modes.get_indexer(predictions[name]) for name in ("truth", "predicted"))
    counts = np.zeros((3, len(names), len(modes)))
    np.add.at(counts[0], (group, truth), truth == predicted)
    np.add.at(counts[1], (group, truth), 1)
    np.add.at(counts[2], (group, predicted), predicted >= 0)
    return names, counts


def f1(counts: np.ndarray) -> np.ndarray:
    """F1 of each mode, from counts of shape (3, ..., modes); NaN for a mode without true rows."""
    right, true, predicted = counts
    return np.where(true > 0, 2 * right / (true + predicted).clip(1), np.nan)


def macro_f1(counts: np.ndarray) -> np.ndarray:
    """The mean F1 of the modes that have true rows."""
    return np.nanmean(f1(counts), axis=-1)


def accuracy(counts: np.ndarray) -> np.ndarray:
    """The share of rows that are right."""
    return counts[0].sum(axis=-1) / counts[1].sum(axis=-1)


def resample_groups(counts: np.ndarray) -> np.ndarray:
    """Counts of groups drawn with replacement, shape (3, resamples, modes). Always the same."""
    rng, n = np.random.default_rng(0), counts.shape[1]
    draws = (np.bincount(rng.integers(n, size=n), minlength=n) for _ in range(N_RESAMPLES))
    return np.stack([times @ counts for times in draws], axis=1)
