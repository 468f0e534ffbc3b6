"""Writing a file so that it is whole or not there."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


def check_writable(path: Path) -> None:
    """Raise an OSError that says why no file can be written at ``path``, if that is so."""
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Give the name of a file.")
    try:
        TemporaryDirectory(prefix=".sktmd-", dir=path.parent).cleanup()
    except OSError as error:
        raise type(error)(f"Cannot write into {path.parent}: {error.strerror}.") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a temporary path, which takes the place of ``path`` only if the block succeeds."""
    check_writable(path)
    with TemporaryDirectory(prefix=".sktmd-", dir=path.parent) as folder:
        yield (draft := Path(folder, path.name))
        draft.replace(path)
