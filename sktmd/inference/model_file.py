"""Model files: a zip of versioned JSON and ONNX graphs, which holds no code."""

import json
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from sktmd import __version__
from sktmd.inference.atomic import replacing
from sktmd.inference.graph import Graph
from sktmd.inference.stages import Stages
from sktmd.inference.structure import Describer, rebuild
from sktmd.recording.cache import private_cache
from sktmd.recording.rows import check_rows

FORMAT = 1
MAX_BYTES = 2**29
MANIFEST = "model.json"


def save_model(model: Any, path: str | os.PathLike[str], X: pd.DataFrame | None = None) -> None:
    """Write a trained model to a file that is safe to share.

    The file is loaded again and compared with the model, on rows with and without missing
    values, before it takes the place of anything at ``path``.

    Parameters
    ----------
    model : classifier
        A whole trained pipeline from rows to modes, or a search that has found one.
    path : path
        By custom it ends in ``.sktmd``.
    X : DataFrame, optional
        Rows of your own to compare on, beside the simulated ones.

    Raises
    ------
    ValueError
        If a step cannot be stored, or its copy answers differently. The message names the step.
    """
    from sktmd.inference import verify  # loading a model needs no simulator

    with replacing(Path(path).expanduser()) as draft, private_cache():
        describer = Describer()
        stages = Stages(model)
        manifest = {
            "format": FORMAT,
            "written_by": f"sktmd {__version__}",
            "modes": stages.classes.tolist(),
            "sensors": stages.sensors,
            "model": (data := describer.describe(model)),
        }
        files = {MANIFEST: json.dumps(manifest, indent=1).encode(), **describer.graphs}
        _check_size(path, sum(map(len, files.values())))
        rows = pd.concat([verify.trial_rows(), None if X is None else check_rows(X)])
        verify.check_graphs(data, describer, rows)
        with zipfile.ZipFile(draft, "w") as archive:
            for name, content in files.items():
                # A ZipInfo has no date, so the same model gives the same bytes.
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
        verify.check_model(model, load_model(draft), rows)


def load_model(path: str | os.PathLike[str]) -> Any:
    """Read a file from :func:`save_model`. This runs no code from it and needs no TensorFlow.

    Parameters
    ----------
    path : path
        It may unpack to at most 512 MiB.

    Returns
    -------
    model : classifier
        The same pipeline, with ONNX graphs in place of what was trained. It predicts, pickles and
        saves like the original, but cannot be trained again.

    Raises
    ------
    ValueError
        If the file is damaged, too large, or of a newer format.
    """
    with Path(path).expanduser().open("rb") as file:
        with _as_damage(path):
            archive = zipfile.ZipFile(file)
        _check_size(path, sum(entry.file_size for entry in archive.infolist()))
        with _as_damage(path):
            manifest = json.loads(_unpack(archive, MANIFEST))
            newer = manifest["format"] > FORMAT
        if newer:
            raise ValueError(
                f"{path} has the model format {manifest['format']}, and sktmd {__version__} reads "
                f"up to {FORMAT}. Install a newer sktmd."
            )
        with _as_damage(path):
            names = set(archive.namelist()) - {MANIFEST}
            graphs = {n: Graph(_unpack(archive, n)) for n in names if n.endswith(".onnx")}
            model = rebuild(manifest["model"], graphs)
            if Stages(model).classes.tolist() != manifest["modes"]:
                raise ValueError("its modes are not those of its classifier")
    return model


def as_model(model: Any, causal: bool = False) -> Any:
    """The model itself, the one in the file that it names, or for None the shipped one."""
    if model is None:
        return _shipped("detector-causal.sktmd" if causal else "detector.sktmd")
    return load_model(model) if isinstance(model, str | os.PathLike) else model


@cache
def _shipped(name: str) -> Any:
    return load_model(Path(__file__).with_name(name))


def _unpack(archive: zipfile.ZipFile, name: str) -> bytes:
    entry = archive.getinfo(name)
    # Only with these methods, and a length to read, does zipfile stop at the declared size.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is packed by a method other than deflate")
    with archive.open(entry) as member:
        return member.read(entry.file_size)


def _check_size(path: Any, size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(
            f"{path} unpacks to {size / 2**20:,.0f} MiB, and the limit for a model file is "
            f"{MAX_BYTES // 2**20} MiB. Use a smaller model."
        )


@contextmanager
def _as_damage(path: Any) -> Iterator[None]:
    """Put any failure down to the file: zip, JSON, protobuf and ONNX share no kind of error."""
    try:
        yield
    except Exception as error:
        reason = str(error).partition("\n")[0].strip('".')
        raise ValueError(
            f"{path} is damaged or is no sktmd model ({reason}). Copy it anew, or write it again "
            "with sktmd.save_model."
        ) from error
