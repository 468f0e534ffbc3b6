"""The commands for recordings without labels: ``detect`` and ``inspect``."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

import sktmd
from sktmd.cli.output import LEG_SUFFIXES, check_outputs, write_legs, write_report
from sktmd.cli.sources import match_patterns, named_recordings
from sktmd.cli.terminal import complain, printable, progress, show, show_table
from sktmd.io.read import check_options
from sktmd.recording.cache import private_cache
from sktmd.recording.recording import Recording
from sktmd.recording.rows import check_positive
from sktmd.studies.jobs import Failure, each_file


class Task(NamedTuple):
    """What ``detect`` does with every file. It is small, since each job gets a copy."""

    model_file: Path | None
    step_s: float
    read_options: dict[str, Any]
    describe: bool


class Diary(NamedTuple):
    """What is kept of a file. In a report it stands in for a recording that is not drawn."""

    path: Path
    name: str
    start_time: pd.Timestamp | None
    legs: pd.DataFrame
    quality: pd.DataFrame | None

    def describe(self) -> pd.DataFrame | None:
        """The recording's table of sensors."""
        return self.quality


def detect_file(path: Path, name: str, task: Task) -> Diary:
    """Read one file, call it ``name``, and find its legs."""
    recording = _read(path, name, task.read_options)
    legs = sktmd.detect(recording, _model(task.model_file), step_s=task.step_s)
    quality = recording.describe() if task.describe else None
    return Diary(path, name, recording.start_time, legs, quality)


def detect(
    files: Sequence[Path],
    model_file: Path | None,
    output: Path | None,
    report: Path | None,
    step_s: float,
    read_options: dict[str, Any],
    n_jobs: int,
) -> bool:
    """Find the legs of each file, and return whether everything succeeded."""
    check_positive(step_s=step_s)
    check_options(**read_options)
    if output is not None and output.suffix.lower() not in LEG_SUFFIXES:
        raise ValueError(f"--output must end in one of {', '.join(LEG_SUFFIXES)}, not {output}.")
    files = match_patterns(files)
    check_outputs([output, report], [*files, model_file], **read_options)
    task = Task(model_file and model_file.absolute(), step_s, read_options, report is not None)
    if model_file is not None:
        _model(task.model_file)  # a bad one is a single error, not one for each file
    jobs = [(path, name, task) for path, name in named_recordings(files)]
    diaries = []
    try:
        for result in progress(each_file(detect_file, jobs, n_jobs), len(jobs), "Detecting"):
            if isinstance(result, Failure):
                complain("Error", result.message)
            else:
                diaries.append(result)
    except ChildProcessError as error:
        complain("Error", f"{error} Only {len(diaries)} of {len(jobs)} files have results.")
    if not diaries:
        return False
    if output is None:
        for diary in diaries:
            _show_legs(diary.legs)
    else:
        write_legs(pd.concat([diary.legs for diary in diaries], ignore_index=True), output)
    reported = report is None or _report(diaries, read_options, report)
    return reported and len(diaries) == len(jobs)


def _read(path: Path, name: str, read_options: dict[str, Any]) -> Recording:
    return sktmd.read(path, **read_options)._with(name=name)


def _model(file: Path | None) -> Any:
    return _load_once(file, file and file.stat().st_mtime_ns)


@lru_cache(maxsize=1)
def _load_once(file: Path | None, changed_ns: int | None) -> Any:
    """A process's copy of the model. A worker can outlive the file, so its time is in the key."""
    from sktmd.inference.model_file import as_model  # inspect needs no model

    return as_model(file)


def _report(diaries: list[Diary], read_options: dict[str, Any], path: Path) -> bool:
    from sktmd.evaluation.report import MAX_TIMELINES, detection_report  # these import matplotlib

    def results() -> Iterator[tuple[Any, pd.DataFrame]]:
        """The few that are drawn are read again, so that no recording has to wait in memory."""
        for diary in diaries[:MAX_TIMELINES]:
            with private_cache():
                yield _read(diary.path, diary.name, read_options), diary.legs
        yield from ((diary, diary.legs) for diary in diaries[MAX_TIMELINES:])

    try:
        write_report(detection_report(results()), path)
    except Exception as error:  # the legs do not depend on the report
        complain("Error", f"{path}: {error!r}")
        return False
    return True


def _show_legs(legs: pd.DataFrame) -> None:
    """One recording's legs under its name, which as a column would not fit most terminals."""
    show(printable(legs["recording"].iloc[0]))
    lines = (
        (_time(leg.start), _time(leg.end), leg.mode, _cell(leg.confidence, ".0%"))
        for leg in legs.itertuples()
    )
    show_table(["start", "end", "mode", "confidence"], lines)
    show("")


def inspect(file: Path, read_options: dict[str, Any]) -> None:
    """Show what a file holds, and how well each sensor was recorded."""
    recording = sktmd.read(file, **read_options)
    start = "unknown" if recording.start_time is None else recording.start_time
    show(f"{printable(recording.name)}\nStart time: {start}\n")
    formats = {
        "samples": ",",
        "rate_hz": ".4g",
        "start_s": ".1f",
        "end_s": ".1f",
        "coverage": ".0%",
        "gaps": ",",
        "problems": "",
    }
    lines = (
        [sensor, *(_cell(row[name], spec) for name, spec in formats.items())]
        for sensor, row in recording.describe().iterrows()
    )
    show_table(["sensor", *formats], lines)


def _time(time: Any) -> str:
    return f"{time:%Y-%m-%d %H:%M:%S}" if isinstance(time, pd.Timestamp) else f"{time:.1f} s"


def _cell(value: Any, spec: str) -> str:
    return "" if pd.isna(value) else format(value, spec)
