"""A bounded store of derived signals, shared by all folds and featurizers of a process."""

from collections.abc import Callable
from threading import Lock
from typing import Any, TypeVar, cast

import cachetools

MAX_BYTES = 2**30
_ENTRY_BYTES = 1024  # keys and Python objects, so that tiny signals cannot pile up

Function = TypeVar("Function", bound=Callable[..., Any])
_store: cachetools.LRUCache = cachetools.LRUCache(MAX_BYTES, lambda v: v.nbytes + _ENTRY_BYTES)
_lock = Lock()


def cached(function: Function) -> Function:
    """Keep the results of ``function``, which must have ``nbytes``.

    Arguments are positional. Those with a ``digest`` are known by it, so that equal content
    matches after pickling and the store keeps no recording alive.
    """

    def key(*arguments: Any) -> tuple[Any, ...]:
        return function, *(getattr(argument, "digest", argument) for argument in arguments)

    return cast(Function, cachetools.cached(_store, key, _lock)(function))


def clear_cache() -> None:
    """Free the resampled and derived signals that this process keeps, at most 1 GiB."""
    with _lock:
        _store.clear()
