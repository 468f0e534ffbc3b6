"""Which recordings a folder holds."""

from collections.abc import Iterator
from pathlib import Path

from sktmd.io.files import is_data
from sktmd.io.names import key
from sktmd.io.read import EXPORT_TABLES

_SIDE_FILES = ("_events", "_stats", "_datatest")  # G-NetTrack writes these beside its log


def find_recordings(folder: Path) -> Iterator[Path]:
    """The folder itself if it is one export, or else the recordings in it and below it."""
    files = sorted(path for path in folder.iterdir() if is_data(path) and path.is_file())
    if any(key(file.stem) in EXPORT_TABLES for file in files):
        yield folder
    elif phones := [file for file in files if file.name.endswith("_Motion.txt")]:
        yield from [folder] if len(phones) == 1 else phones  # SHL; the rest are side files
    else:
        yield from (f for f in files if f.name != "index.csv" and not f.stem.endswith(_SIDE_FILES))
        for subfolder in subfolders(folder):
            yield from find_recordings(subfolder)


def subfolders(folder: Path) -> list[Path]:
    """The folders in a folder, without those that systems and archivers hide there."""
    return sorted(p for p in folder.iterdir() if p.is_dir() and not p.name.startswith((".", "__")))
