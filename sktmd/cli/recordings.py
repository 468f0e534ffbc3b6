"""The commands for recordings without labels: ``detect`` and ``inspect``."""

import os
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

import sktmd
from sktmd.cli.output import LEG_SUFFIXES, check_outputs, write_legs, write_report
from sktmd.cli.terminal import complain, printable, progress, show, show_table
from sktmd.io.read import check_options
from sktmd.recording.recording import Recording
from sktmd.recording.rows import check_positive


def detect_file(
    path: Path, name: str, model: Any, step_s: float, read_options: dict[str, Any]
) -> tuple[Recording, pd.DataFrame]:
    """Read one file, call it ``name``, and find its legs."""
    recording = sktmd.read(path, **read_options)
    if recording.name != name:
        sensors: dict[str, Any] = {sensor: recording[sensor] for sensor in recording.sensors}
        start_time, dropped = recording.start_time, recording.dropped
        recording = Recording(name=name, start_time=start_time, dropped=dropped, **sensors)
    return recording, sktmd.detect(recording, model, step_s=step_s)


def detect(
    files: Sequence[Path],
    model_file: Path | None,
    output: Path | None,
    report: Path | None,
    step_s: float,
    read_options: dict[str, Any],
) -> bool:
    """Find the legs of each file, and return whether everything succeeded."""
    from sktmd.inference.model_file import as_model  # inspect needs no model

    check_positive(step_s=step_s)
    check_options(**read_options)
    if output is not None and output.suffix.lower() not in LEG_SUFFIXES:
        raise ValueError(f"--output must end in one of {', '.join(LEG_SUFFIXES)}, not {output}.")
    check_outputs([output, report], [*files, model_file])
    model, named = as_model(model_file), _name(files)
    tables: list[pd.DataFrame] = []

    def results() -> Iterator[tuple[Recording, pd.DataFrame]]:
        """One recording at a time, so that memory does not grow with the number of files."""
        for path, name in progress(named, "Detecting"):
            try:
                recording, legs = detect_file(path, name, model, step_s, read_options)
            except (ValueError, OSError) as error:
                complain("Error", error)
            except Exception as error:  # whatever it is, the other files keep their results
                complain("Error", f"{path}: {error!r}")
            else:
                tables.append(legs)
                yield recording, legs

    pending = results()
    reported = report is None or _report(pending, report)
    deque(pending, maxlen=0)
    if output is None:
        for legs in tables:
            _show_legs(legs)
    elif tables:
        write_legs(pd.concat(tables, ignore_index=True), output)
    return reported and len(tables) == len(named)


def _report(results: Iterator[tuple[Recording, pd.DataFrame]], path: Path) -> bool:
    from sktmd.evaluation.report import detection_report  # which imports matplotlib

    if (first := next(results, None)) is None:
        return False
    try:
        write_report(detection_report(chain([first], results)), path)
    except Exception as error:  # the legs do not depend on the report
        complain("Error", f"{path}: {error!r}")
        return False
    return True


def _name(files: Sequence[Path]) -> list[tuple[Path, str]]:
    """Each file once, with its name, or its whole path where two have the same name."""
    names = {path: path.name or path.resolve().name for path in files}
    counts = Counter(names.values())
    return [
        (path, os.fsencode(name if counts[name] == 1 else path).decode(errors="backslashreplace"))
        for path, name in names.items()
    ]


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
