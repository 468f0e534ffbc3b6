"""The files of an export, whether they lie in a folder or in a zip."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

MAX_UNPACKED_GIB = 32
HEAD_BYTES = 2**16
EXCEL_SUFFIXES = (".xls", ".xlsx", ".ods")
DATA_SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".parquet", ".zip", *EXCEL_SUFFIXES)

File = Path | zipfile.Path


@contextmanager
def naming(name: object) -> Iterator[None]:
    """Turn a fault in a file's content into a one-line ValueError that begins with its name."""
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise ValueError(f"{name}: The zip is damaged or cut off ({error}).") from error
    except UnicodeDecodeError as error:
        raise ValueError(f"{name}: This is not UTF-8 text. Save it as 'CSV UTF-8'.") from error
    except ValueError as error:
        raise ValueError(f"{name}: {' '.join(str(error).split())}") from error


def head(file: File) -> bytes:
    """The first bytes of a file, from which its layout is told."""
    with file.open("rb") as stream:
        return stream.read(HEAD_BYTES)


def is_data(path: Path | PurePosixPath) -> bool:
    """Whether a file may hold data, unlike notes and what file managers and editors leave."""
    aside = path.name.lower().startswith((".", "~$", "readme", "license"))
    return path.suffix.lower() in DATA_SUFFIXES and not aside


def folder_files(folder: Path) -> list[File]:
    """The data files of a folder and of its subfolders, as deep as an unpacked export goes."""
    found = (path for pattern in ("*", "*/*", "*/*/*") for path in folder.glob(pattern))
    return [path for path in sorted(found) if is_data(path) and path.is_file()]


@contextmanager
def zip_files(path: File) -> Iterator[list[File]]:
    """The data files of a zip, which are read in place."""
    with path.open("rb") as stream, zipfile.ZipFile(stream) as archive:
        members = archive.infolist()
        # zipfile never yields more than the size that a member declares.
        size_gib = sum(member.file_size for member in members) / 2**30
        if size_gib > MAX_UNPACKED_GIB:
            raise ValueError(
                f"The zip unpacks to {size_gib:.0f} GiB, and the limit is {MAX_UNPACKED_GIB} GiB. "
                "Export shorter recordings."
            )
        if any(member.header_offset < 0 for member in members):
            raise zipfile.BadZipFile("bytes are missing")
        plain = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        if any(member.flag_bits & 1 or member.compress_type not in plain for member in members):
            raise ValueError("The zip has a password or an unusual compression. Unpack it first.")
        names = [member.filename for member in members]
        yield [zipfile.Path(archive, name) for name in names if is_data(PurePosixPath(name))]
