"""From the files, folders and patterns on a command line to named recordings."""

import glob
import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from sktmd.datasets.folders import find_recordings


def match_patterns(arguments: Iterable[Path]) -> list[Path]:
    """The paths, with each pattern's matches in its place. One without any stays, to fail."""
    paths: list[Path] = []
    for path in map(Path.expanduser, arguments):
        # Path.glob takes no absolute pattern, and matches hidden files as no shell does.
        matches = [] if path.exists() else glob.glob(str(path), recursive=True)  # noqa: PTH207
        paths += map(Path, sorted(matches)) if matches else [path]
    return paths


def named_recordings(paths: Iterable[Path]) -> list[tuple[Path, str]]:
    """Each recording once, with its name, or its whole path where two have the same name."""
    found: dict[Path, Path] = {}
    for path in paths:
        within = list(find_recordings(path)) if path.is_dir() else []
        for recording in within or [path]:  # an empty folder stays, to fail
            found.setdefault(recording.resolve(), recording)
    names = {path: path.name or resolved.name for resolved, path in found.items()}
    counts = Counter(names.values())
    return [
        (path, os.fsencode(name if counts[name] == 1 else path).decode(errors="backslashreplace"))
        for path, name in names.items()
    ]
