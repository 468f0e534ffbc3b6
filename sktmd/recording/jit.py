"""How sktmd compiles its loops."""

from collections.abc import Callable
from typing import Any

import numba

# Sums may be reordered, which lets them vectorise. NaN and infinity keep their meaning.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}


def jit(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile ``function`` with numba, and keep the result on disk for later processes."""
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)  # type: ignore[call-overload]
    except RuntimeError:  # neither the installation nor the user's cache folder is writable
        return numba.njit(**_OPTIONS)(function)  # type: ignore[call-overload]
