"""A bounded store of derived signals, shared by all folds and featurizers of a process."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import wraps
from threading import Lock
from typing import Any, TypeVar, cast

import cachetools

MAX_BYTES = 2**30
_ENTRY_BYTES = 1024  # keys and Python objects, so that tiny signals cannot pile up

Function = TypeVar("Function", bound=Callable[..., Any])


def _new_store() -> cachetools.LRUCache:
    return cachetools.LRUCache(MAX_BYTES, lambda value: value.nbytes + _ENTRY_BYTES)


_store = _new_store()
_active: ContextVar[cachetools.LRUCache] = ContextVar("store", default=_store)
_lock = Lock()


def cached(function: Function) -> Function:
    """Keep the results of ``function``, which must have ``nbytes``.

    Arguments are positional. Those with a ``digest`` are known by it, so that equal content
    matches after pickling and the store keeps no recording alive. If the first argument has a
    ``store`` of its own, as a piece of a slow recording does, the result goes there instead.
    """

    def key(*arguments: Any) -> tuple[Any, ...]:
        return function, *(getattr(argument, "digest", argument) for argument in arguments)

    @wraps(function)
    def look_up(*arguments: Any) -> Any:
        store, name = getattr(arguments[0], "store", _active.get()), key(*arguments)
        with _lock:
            value = store.get(name)
        if value is None:
            value = function(*arguments)
            with _lock, suppress(ValueError):  # larger than the whole store
                store[name] = value
        return value

    return cast(Function, look_up)


@contextmanager
def private_cache() -> Iterator[None]:
    """Give this thread a store of its own for a while, for signals that are needed only once."""
    token = _active.set(_new_store())
    try:
        yield
    finally:
        _active.reset(token)


def clear_cache() -> None:
    """Free the resampled and derived signals that this process keeps, at most 1 GiB."""
    with _lock:
        _store.clear()
