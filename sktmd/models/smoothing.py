"""Smoothing a classifier's answers over time."""

from collections.abc import Collection, Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from sktmd.models.adapter import probabilities
from sktmd.models.hmm import posterior
from sktmd.models.tables import check_labelled
from sktmd.recording.modes import family_names
from sktmd.recording.rows import check_positive, check_rows
from sktmd.recording.timeline import timeline

_FLOOR = 0.01  # no single row may rule a mode out
_TINY = 1e-30


class SmoothedClassifier(MetaEstimatorMixin, ClassifierMixin, BaseEstimator):
    """Run a hidden Markov model over each recording's rows, so that modes do not flicker.

    The rows may come in any order, and repeated rows count once. Smoothing starts afresh at each
    recording and after each gap. How often modes change is set here rather than learned, because
    training files often hold one mode each.

    Parameters
    ----------
    estimator : classifier
        A whole pipeline that takes rows.
    dwell_s : float, default=600.0
        How long a mode is expected to last.
    evidence_s : float, default=10.0
        Neighbouring rows share their signal and their mistakes. This many seconds of rows count as
        one independent answer, whatever the step.
    families : mapping of str to collection of str, optional
        Modes that are hard to tell apart, such as ``{"road": ["car", "bus"]}``.
    sibling_evidence_s : float, default=120.0
        Like ``evidence_s``, for the choice within a family, where mistakes last much longer.
    temperature : float, default=1.0
        Above 1, makes the smoothed probabilities less extreme without changing their order.
    causal : bool, default=False
        Whether a row may use only the rows before it.

    Attributes
    ----------
    classes_ : ndarray of shape (modes,)
    estimator_ : classifier
        The fitted clone.
    """

    def __init__(
        self,
        estimator: Any,
        *,
        dwell_s: float = 600.0,
        evidence_s: float = 10.0,
        families: Mapping[str, Collection[str]] | None = None,
        sibling_evidence_s: float = 120.0,
        temperature: float = 1.0,
        causal: bool = False,
    ) -> None:
        self.estimator = estimator
        self.dwell_s = dwell_s
        self.evidence_s = evidence_s
        self.families = families
        self.sibling_evidence_s = sibling_evidence_s
        self.temperature = temperature
        self.causal = causal

    def fit(self, X: Any, y: Any, **fit_params: Any) -> Self:
        """Fit a clone of the estimator on the rows ``X``, passing ``fit_params`` on to it."""
        self._check()
        check_labelled(y)
        self.estimator_ = clone(self.estimator).fit(check_rows(X), y, **fit_params)
        self.classes_ = self.estimator_.classes_
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The smoothed probability of each mode, shape (rows, modes)."""
        check_is_fitted(self)
        line = timeline(X)
        raw = probabilities(self.estimator_, X.iloc[line.rows])
        elapsed_s = np.where(line.restarts(), np.inf, np.diff(line.end, prepend=0).clip(0))
        return self.smooth(raw, line.end - line.start, elapsed_s)[line.inverse]

    def predict(self, X: Any) -> np.ndarray:
        """The most probable mode of each row."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def smooth(
        self,
        raw: np.ndarray,
        length_s: np.ndarray,
        elapsed_s: np.ndarray,
        belief: np.ndarray | None = None,
    ) -> np.ndarray:
        """Smooth the estimator's probabilities of rows that are in the order of time.

        Parameters
        ----------
        raw : ndarray of shape (rows, modes)
        length_s : ndarray of shape (rows,)
            How long each row is.
        elapsed_s : ndarray of shape (rows,)
            The time from the previous row's end to this one's; infinite to start afresh.
        belief : ndarray of shape (modes,), optional
            For live use: the state after the previous chunk, which is updated in place.
        """
        self._check()
        new_s = np.minimum(length_s, elapsed_s)[:, None]
        # A row without any sensor comes with the class prior, which is no evidence about it.
        new_s[(raw == self._prior()).all(axis=1)] = 0
        names = np.array(family_names(self.classes_, self.families or {}), object)
        # A family's best mode speaks for it: a sum would favour large families at every row.
        family = np.column_stack([raw[:, names == name].max(axis=1) for name in names]).astype(
            float
        )
        sibling = (raw + _TINY) / (family + _TINY)
        evidence = (family + _FLOOR) ** np.minimum(new_s / self.evidence_s, 1)
        evidence *= (sibling + _FLOOR) ** np.minimum(new_s / self.sibling_evidence_s, 1)
        keep = np.exp(-elapsed_s / self.dwell_s)
        belief = np.zeros(raw.shape[1]) if belief is None else belief
        result = posterior(evidence, keep, belief, self.causal) ** (1 / self.temperature)
        return result / result.sum(axis=1, keepdims=True)

    def _prior(self) -> Any:
        last = (
            self.estimator_.steps[-1][1] if hasattr(self.estimator_, "steps") else self.estimator_
        )
        return getattr(last, "class_prior_", np.nan)

    def _check(self) -> None:
        check_positive(
            dwell_s=self.dwell_s,
            evidence_s=self.evidence_s,
            sibling_evidence_s=self.sibling_evidence_s,
            temperature=self.temperature,
        )
        family_names([], self.families or {})

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags
