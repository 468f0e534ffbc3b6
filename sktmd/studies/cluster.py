"""joblib's Dask backend, set up to outlive a worker. Only this module needs the extra."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import dask
from distributed import Client
from joblib import parallel_config
from joblib._dask import DaskDistributedBackend

WAIT_FOR_WORKERS_S = 60


@contextmanager
def connect(address: str) -> Iterator[None]:
    """Make the cluster at ``address`` joblib's backend."""
    # Large arguments pass through the scheduler on purpose.
    quiet = dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"})
    with quiet, _Client(address, set_as_default=False) as client:
        backend = _Backend(client=client, wait_for_workers_timeout=WAIT_FOR_WORKERS_S)
        with parallel_config(backend=backend):
            yield


class _Client(Client):
    async def scatter(self, data: Any, *arguments: Any, **options: Any) -> Any:
        """Share an argument as a task, which the scheduler can give to any worker again.

        joblib scatters each argument over 1 kB, and scattered data dies with its worker.
        """
        return self.submit(partial(_identity, data), pure=False)


class _Backend(DaskDistributedBackend):
    def submit(self, func: Any, callback: Any = None) -> Any:
        func.items = [(partial(_alone, function), *rest) for function, *rest in func.items]
        return super().submit(func, callback)

    def effective_n_jobs(self, n_jobs: int) -> int:
        return max(2, super().effective_n_jobs(n_jobs))  # at 1, joblib would stay on this machine


def _identity(value: Any) -> Any:
    return value


def _alone(function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
    """Keep a task on its worker. A FeatureUnion in it would send its rows all over the cluster."""
    with parallel_config(backend="sequential"):
        return function(*arguments, **options)
