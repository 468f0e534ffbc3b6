"""What all transformers of rows have in common."""

from numbers import Real
from typing import Any, NamedTuple, Self

from sklearn.base import BaseEstimator
from sklearn.utils import Tags, TransformerTags

from sktmd.recording.resample import FILTER_REACH
from sktmd.recording.rows import check_positive, check_rows

MAX_RATE_HZ = 2000
MAX_WINDOW_S = 3600


class Context(NamedTuple):
    """How much signal a step needs before and after a row's end, filters included."""

    past_s: float
    future_s: float


class RowTransformer(BaseEstimator):
    """A step that takes rows and learns nothing, so it works fitted or not."""

    rate_hz: float
    lookahead_s: float

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the parameters and the rows."""
        self._check(X)
        return self

    def context(self) -> Context:
        """How much signal this step needs before and after a row's end."""
        filter_s = FILTER_REACH / self.rate_hz
        return Context(max(self._windows_s()) + filter_s, self.lookahead_s + filter_s)

    def _check(self, X: Any) -> None:
        check_rows(X)
        check_positive(rate_hz=self.rate_hz)
        if not isinstance(self.lookahead_s, Real) or not self.lookahead_s >= 0:
            raise ValueError(f"lookahead_s must be 0 or more, but is {self.lookahead_s!r}.")
        for window_s in self._windows_s():
            check_positive(window_s=window_s)
            if round(window_s * self.rate_hz) < 2:
                raise ValueError(
                    f"A window of {window_s} s holds under two samples at {self.rate_hz} Hz. "
                    "Raise window_s or rate_hz."
                )
            if max(window_s, self.lookahead_s) > MAX_WINDOW_S or self.rate_hz > MAX_RATE_HZ:
                raise ValueError(
                    f"The limits are {MAX_WINDOW_S} s for window_s and lookahead_s, and "
                    f"{MAX_RATE_HZ} for rate_hz, but got {window_s}, {self.lookahead_s} and "
                    f"{self.rate_hz}. Windows are in seconds, not samples."
                )

    def _windows_s(self) -> tuple[float, ...]:
        return (self.window_s,)

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.two_d_array = False
        tags.input_tags.allow_nan = True
        tags.transformer_tags = TransformerTags(preserves_dtype=[])
        return tags


def reads_rows(step: Any) -> bool:
    """Whether a step or a model is, or holds, a transformer that needs the recordings."""
    parts = step.get_params().values() if hasattr(step, "get_params") else []
    return any(isinstance(part, RowTransformer) for part in (step, *parts))
