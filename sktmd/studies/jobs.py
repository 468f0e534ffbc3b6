"""One job on each of many files, wherever joblib runs it."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NamedTuple

from joblib import Parallel, delayed

from sktmd.recording.cache import private_cache


class Failure(NamedTuple):
    """Why a file has no result. The message begins with the file."""

    message: str


def each_file(
    function: Callable[..., Any], jobs: Sequence[tuple[Any, ...]], n_jobs: int | None
) -> Iterator[Any]:
    """``function(path, *arguments)`` for each ``(path, *arguments)`` in order, or a Failure.

    Results wait in memory until they are taken, so they should be small. joblib's processes and
    Dask's both limit the threads of BLAS, OpenMP and pyarrow to their share of the cores.
    """
    # A worker has its own working directory.
    tasks = (delayed(_watch)(function, Path(job[0]).absolute(), *job) for job in jobs)
    results = Parallel(n_jobs, return_as="generator")(tasks)
    for _ in jobs:
        try:
            result, remarks = next(results)
        except Exception as error:  # no task raises, and each backend has its own errors
            raise ChildProcessError(
                f"The workers stopped ({type(error).__name__}), perhaps for lack of memory. Run "
                "again with fewer at once, and on a cluster check that the scheduler is up."
            ) from error
        for message, category in remarks:
            warnings.warn(message, category, stacklevel=3)
        yield result
    next(results, None)  # lets joblib finish


def _watch(function: Callable[..., Any], path: Path, shown: Any, *arguments: Any) -> Any:
    """A job's result and its warnings, which nobody would see on a worker."""
    with warnings.catch_warnings(record=True) as caught:
        result = _attempt(function, path, shown, *arguments)
    return result, [(f"{shown}: {warning.message}", warning.category) for warning in caught]


def _attempt(function: Callable[..., Any], path: Path, shown: Any, *arguments: Any) -> Any:
    try:
        with private_cache():  # no other file needs these signals
            return function(path, *arguments)
    except OSError as error:
        reason = f"{error.strerror or error}"
        if error.filename and Path(error.filename) != path:
            reason += f": {error.filename}"
    except ValueError as error:
        reason = str(error).removeprefix(f"{path}: ")
    except Exception as error:  # whatever it is, the other files keep their results
        reason = repr(error)
    return Failure(f"{shown}: {reason.rstrip('.')}.")


def use_dask(address: str) -> AbstractContextManager[None]:
    """Run joblib's work on a Dask cluster for the length of a ``with`` block.

    This is joblib's own Dask backend, set up so that a worker may die without loss. It serves
    :func:`write_features`, :func:`evaluate` and scikit-learn's searches, which then use the whole
    cluster whatever their ``n_jobs``. Workers need sktmd, and the files under the same paths.

    Parameters
    ----------
    address : str
        That of a running scheduler, such as ``"tcp://127.0.0.1:8786"``.

    Raises
    ------
    ModuleNotFoundError
        If Dask is not installed.
    OSError
        If no scheduler answers, or it has no workers.
    """
    try:
        from sktmd.studies.cluster import connect
    except ImportError as error:
        raise ModuleNotFoundError(
            "A scheduler needs Dask. Install it with: pip install 'dask[distributed]'"
        ) from error
    return connect(address)
