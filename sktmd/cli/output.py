"""The files that commands write."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from sktmd.cli.terminal import note
from sktmd.inference.atomic import check_writable, replacing
from sktmd.io.read import read

LEG_SUFFIXES = (".csv", ".json", ".parquet")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def check_outputs(
    outputs: Iterable[Path | None], inputs: Iterable[Path | None], **read_options: Any
) -> None:
    """Refuse, before any work, an output that cannot be written or would destroy data."""
    wanted = [path for path in outputs if path is not None]
    if len({path.resolve() for path in wanted}) < len(wanted):
        raise ValueError(f"{wanted[0]} is named for two outputs. Give each its own file.")
    sources = [path for path in inputs if path is not None and path.exists()]
    for path in wanted:
        check_writable(path)
        for source in sources if path.exists() else []:
            if path.samefile(source) or path.resolve().is_relative_to(source.resolve()):
                raise ValueError(f"Writing {path} would overwrite the input {source}. Rename it.")
        # In `--output *.csv`, the shell makes the first recording the output and no input.
        if path.is_file() and _is_recording(path, read_options):
            raise ValueError(f"Writing {path} would overwrite a recording. Name another file.")


def _is_recording(path: Path, read_options: dict[str, Any]) -> bool:
    try:
        read(path, **read_options)
    except ValueError:
        return False
    return True


def write_legs(legs: pd.DataFrame, path: Path) -> None:
    """Write legs in the format that the suffix names, one of ``LEG_SUFFIXES``."""
    suffix = path.suffix.lower()
    with replacing(path) as draft:
        if suffix == ".parquet":
            # A column has one type, so a mix of time zones, or of dates and seconds, becomes text.
            mixed = legs.columns[legs.dtypes == "object"]
            legs.assign(**{c: legs[c].map(_iso).astype(str) for c in mixed}).to_parquet(draft)
        elif suffix == ".json":
            _with_iso_times(legs).to_json(draft, orient="records", indent=1, force_ascii=False)
        else:
            texts = {name: legs[name].map(_as_text) for name in ("recording", "mode")}
            _with_iso_times(legs).assign(**texts).to_csv(draft, index=False)
    note(f"Wrote {path}")


def write_report(html: str, path: Path) -> None:
    """Write a page."""
    with replacing(path) as draft:
        draft.write_text(html, encoding="utf-8")
    note(f"Wrote {path}")


def _with_iso_times(legs: pd.DataFrame) -> pd.DataFrame:
    times = {edge: legs[edge].map(_iso) for edge in ("start", "end")}
    return legs.assign(**times, confidence=legs["confidence"].round(4))


def _iso(value: Any) -> Any:
    return value.isoformat(timespec="milliseconds") if isinstance(value, pd.Timestamp) else value


def _as_text(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value
