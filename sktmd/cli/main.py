"""The command ``sktmd``. Each command imports its libraries when it runs, so help is instant."""

import atexit
import gc
import warnings
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from sktmd import __version__
from sktmd.cli.terminal import complain

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def _check_jobs(jobs: int) -> int:
    if jobs < 1 and jobs != -1:
        raise typer.BadParameter("Give 1 or more, or -1 for all cores.")
    return jobs


Index = Annotated[
    Path, Argument(help="A table of paths and modes, or a folder with a subfolder for each mode.")
]
Study = Annotated[
    Path, Argument(help="An index as for features, or the folder that features has written.")
]
Recipes = Literal["detector", "detector-causal", "mstmd", "fang", "monosense", "collin"]
StudyRecipe = Annotated[
    Recipes | None, Option(help="The kind of model. By default detector, or that of the tables.")
]
StudyStep = Annotated[
    float | None, Option(metavar="SECONDS", help="The length of a row; 5 by default.")
]
Jobs = Annotated[
    int, Option(callback=_check_jobs, help="How many processes work at once; -1 for all cores.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Work on a Dask cluster: tcp://HOST:PORT.")
]
Report = Annotated[Path | None, Option(help="Also write a report, as one HTML file.")]
Step = Annotated[float, Option(metavar="SECONDS", help="The length of a row.")]
Columns = Annotated[
    list[str] | None,
    Option(metavar="NAME=COLUMN", help="A plain table's columns: time=clock, accelerometer=a,b,c."),
]
Units = Annotated[
    list[str] | None,
    Option(metavar="NAME=UNIT", help="A plain table's units: time=ms, accelerometer=g."),
]
Platform = Annotated[
    str | None, Option(help="For Sensor Logger: android, ios or ios-standardised.")
]
Timezone = Annotated[str | None, Option(help="Where it was recorded, such as Europe/Dublin.")]


@app.callback(invoke_without_command=True)
def overview(
    context: typer.Context,
    version: Annotated[bool, Option("--version", help="Show the version.")] = False,
) -> None:
    """Tell how someone travels from a phone's sensors, without GPS."""
    if version or context.invoked_subcommand is None:
        print(f"sktmd {__version__}" if version else context.get_help())
        raise typer.Exit


@app.command()
def detect(
    files: Annotated[list[Path], Argument(help="Recordings, folders of them, or patterns.")],
    model: Annotated[Path | None, Option(help="A model file, in place of the shipped one.")] = None,
    output: Annotated[Path | None, Option(help="Write a .csv, .json or .parquet file.")] = None,
    report: Report = None,
    step: Step = 5.0,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    columns: Columns = None,
    units: Units = None,
    platform: Platform = None,
    timezone: Timezone = None,
) -> None:
    """Turn recordings into a travel diary."""
    from sktmd.cli import recordings

    options = _read_options(columns, units, platform, timezone)
    with _workers(scheduler):
        succeeded = recordings.detect(files, model, output, report, step, options, jobs)
    if not succeeded:
        raise typer.Exit(1)


@app.command()
def inspect(
    file: Annotated[Path, Argument(help="A recording: a file, a folder or a zip.")],
    columns: Columns = None,
    units: Units = None,
    platform: Platform = None,
    timezone: Timezone = None,
) -> None:
    """Show a recording's sensors, rates, gaps and faults."""
    from sktmd.cli import recordings

    recordings.inspect(file, _read_options(columns, units, platform, timezone))


@app.command()
def features(
    index: Index,
    output: Annotated[Path, Option(help="The folder for the tables.")],
    recipe: Annotated[Recipes, Option(help="The kind of model that they are for.")] = "detector",
    step: Step = 5.0,
    skip_errors: Annotated[
        bool, Option("--skip-errors", help="Leave files that fail out of the study.")
    ] = False,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    columns: Columns = None,
    units: Units = None,
    platform: Platform = None,
    timezone: Timezone = None,
) -> None:
    """Store a table of features for each labelled recording."""
    from sktmd.cli import studies

    options = _read_options(columns, units, platform, timezone)
    options |= {"step_s": step, "on_error": "skip" if skip_errors else "raise", "n_jobs": jobs}
    with _workers(scheduler):
        studies.features(index, output, recipe, options)


@app.command()
def train(
    index: Study,
    output: Annotated[Path, Option(help="The model file to write, such as model.sktmd.")],
    recipe: StudyRecipe = None,
    step: StudyStep = None,
    columns: Columns = None,
    units: Units = None,
    platform: Platform = None,
    timezone: Timezone = None,
) -> None:
    """Train a model on labelled recordings, or on their stored features."""
    from sktmd.cli import studies

    options = _read_options(columns, units, platform, timezone)
    studies.train(index, output, recipe, options | {"step_s": step})


@app.command()
def evaluate(
    index: Study,
    recipe: StudyRecipe = None,
    report: Report = None,
    folds: Annotated[int, Option(min=2, help="How many models to train.")] = 5,
    step: StudyStep = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    columns: Columns = None,
    units: Units = None,
    platform: Platform = None,
    timezone: Timezone = None,
) -> None:
    """Score a recipe on held-out people or trips."""
    from sktmd.cli import studies

    options = _read_options(columns, units, platform, timezone)
    options |= {"step_s": step}
    with _workers(scheduler):
        studies.evaluate(index, report, recipe, options, n_folds=folds, n_jobs=jobs)


@app.command()
def demo(
    report: Annotated[Path, Option(help="Where to write the report.")] = Path("sktmd-demo.html"),
) -> None:
    """Train and score voting networks on simulated trips."""
    from sktmd.cli import studies

    studies.demo(report)


def _workers(scheduler: str | None) -> AbstractContextManager[None]:
    from sktmd.studies.jobs import use_dask

    return nullcontext() if scheduler is None else use_dask(scheduler)


def _read_options(
    columns: list[str] | None, units: list[str] | None, platform: str | None, timezone: str | None
) -> dict[str, Any]:
    """The arguments of ``sktmd.read``."""
    named = {
        name: text.split(",") if "," in text else text
        for name, text in _pairs("--columns", columns).items()
    }
    return {
        "columns": named,
        "units": _pairs("--units", units),
        "platform": platform,
        "timezone": timezone,
    }


def _pairs(flag: str, items: list[str] | None) -> dict[str, str]:
    for item in items or []:
        if "=" not in item:
            raise ValueError(f"{flag} takes NAME=VALUE, such as time=..., but got {item!r}.")
    return dict(item.split("=", 1) for item in items or [])


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit status. A user's mistake takes one line."""
    atexit.register(gc.freeze)  # collecting the libraries' objects at exit takes half a second
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_: complain("Warning", message)
        try:
            return app(arguments, prog_name="sktmd", standalone_mode=False) or 0
        except typer.TyperException as error:
            complain("Error", f"{error.format_message()} See sktmd --help.")
            return 2
        except (ValueError, OSError, ModuleNotFoundError) as error:
            complain("Error", error)
            return 1
