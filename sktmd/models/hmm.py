"""A hidden Markov model over modes, in continuous time."""

import numpy as np

from sktmd.recording.jit import jit


@jit
def forward(evidence: np.ndarray, keep: np.ndarray, belief: np.ndarray) -> np.ndarray:
    """The probability of each mode at each row, given the rows before it.

    Parameters
    ----------
    evidence : ndarray of shape (rows, modes)
        Each row's likelihood under each mode; above 0.
    keep : ndarray of shape (rows,)
        The chance that the mode carries over from the row before; otherwise it is drawn anew.
    belief : ndarray of shape (modes,)
        The state after the previous row. It is updated in place, ready for the next chunk.
    """
    expected = np.empty_like(evidence)
    modes = len(belief)
    for row in range(len(evidence)):
        total = 0.0
        for mode in range(modes):
            expected[row, mode] = keep[row] * belief[mode] + (1 - keep[row]) / modes
            belief[mode] = expected[row, mode] * evidence[row, mode]
            total += belief[mode]
        for mode in range(modes):
            belief[mode] /= total
    return expected


def posterior(
    evidence: np.ndarray, keep: np.ndarray, belief: np.ndarray, causal: bool
) -> np.ndarray:
    """Unnormalised probabilities given the rows so far or, unless ``causal``, all the rows."""
    result = evidence * forward(evidence, keep, belief)
    if not causal:
        # The chain is reversible, so the backward pass is the forward pass on reversed time.
        backward = forward(evidence[::-1].copy(), np.append(0.0, keep[:0:-1]), belief.copy())
        result *= backward[::-1]
    return result
