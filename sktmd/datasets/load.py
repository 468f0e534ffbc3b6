"""``load_dataset``: labelled recordings to the ``X`` and ``y`` of a pipeline."""

import os
import warnings
from collections import Counter
from typing import Any, Literal

import pandas as pd
from joblib import Parallel, delayed
from tqdm import tqdm

from sktmd.datasets.index import RESOLVED, Index, read_index
from sktmd.datasets.labels import load_file
from sktmd.io.read import check_options
from sktmd.recording.rows import check_positive


def load_dataset(
    index: Index,
    *,
    step_s: float = 5.0,
    root: str | os.PathLike[str] | None = None,
    on_error: Literal["raise", "skip"] = "raise",
    n_jobs: int | None = -1,
    progress: bool = False,
    **read_options: Any,
) -> tuple[pd.DataFrame, pd.Series]:
    """Read labelled recordings, and cut them into rows with one mode each.

    A row is kept only if one mode covers all of it. ``X.attrs["dropped_rows"]`` counts the others:
    those ``across_labels``, in which a label begins or ends, and the ``unlabelled``.

    Parameters
    ----------
    index : path or DataFrame
        A table with ``path`` and ``mode``, and optionally ``trip``, ``start``, ``end`` and any
        other columns. Times are seconds on the file's clock or clock times; without them a label
        covers its file. Or a folder with an ``index.csv``, or with a subfolder for each mode.
    step_s : float, default=5.0
        The length of a row.
    root : path, optional
        The folder that relative paths start from; by default that of the index, or the working
        directory for a DataFrame.
    on_error : {"raise", "skip"}, default="raise"
        Whether files that fail give one ValueError, or are left out with one warning. Both name
        every such file.
    n_jobs : int or None, default=-1
        How many files are read at once, as in joblib.
    progress : bool, default=False
        Whether to show a progress bar on standard error.
    **read_options
        Passed to :func:`sktmd.read` for each file: ``columns``, ``units``, ``platform`` and
        ``timezone``.

    Returns
    -------
    X : DataFrame
        ``recording``, ``trip`` (by default the path), ``start`` and ``end`` in seconds, ``path``
        as written, and the index's other columns. Files keep the index's order.
    y : Series of str
        The mode of each row, in lower case.
    """
    check_positive(step_s=step_s)
    check_options(**read_options)
    if on_error not in ("raise", "skip"):
        raise ValueError(f"on_error must be 'raise' or 'skip', not {on_error!r}.")
    files = read_index(index, root=root).groupby(RESOLVED, sort=False)
    jobs = (delayed(_try_file)(labels, step_s, read_options) for _, labels in files)
    running = Parallel(n_jobs, prefer="threads", return_as="generator")(jobs)
    results = list(tqdm(running, "Reading", files.ngroups, unit="file", disable=not progress))
    parts = [result for result in results if not isinstance(result, str)]
    if failures := [result for result in results if isinstance(result, str)]:
        message = f"{len(failures)} of {len(results)} files could not be loaded: "
        message += " | ".join(failures)
        if on_error == "raise" or not parts:
            raise ValueError(message)
        warnings.warn(message, stacklevel=2)
    X, y = (pd.concat(tables, ignore_index=True) for tables in zip(*parts, strict=True))
    if X.empty:
        raise ValueError(f"No label covers a whole row of {step_s:g} s. Are its times in seconds?")
    dropped: Counter[str] = Counter()
    for rows, _ in parts:
        dropped.update(rows.attrs["dropped_rows"])
    X.attrs["dropped_rows"] = dict(dropped)
    return X, y


def _try_file(
    labels: pd.DataFrame, step_s: float, read_options: dict[str, Any]
) -> tuple[pd.DataFrame, pd.Series] | str:
    """The rows of a file, or why there are none, so that one failure does not hide the next."""
    try:
        return load_file(labels, step_s=step_s, **read_options)
    except OSError as error:
        return f"{labels[RESOLVED].iloc[0]}: {error.strerror or error}."
    except ValueError as error:
        return str(error)
