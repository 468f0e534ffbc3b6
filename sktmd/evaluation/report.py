"""Reports as single HTML files that need no network and no script."""

import base64
import io
import warnings
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any

import jinja2
import matplotlib.style
import pandas as pd
from matplotlib.figure import Figure

from sktmd import __version__
from sktmd.evaluation.colors import mode_color, sort_modes
from sktmd.evaluation.plots import plot_error_coverage, plot_timeline
from sktmd.evaluation.result import Evaluation
from sktmd.recording.modes import NO_DATA
from sktmd.recording.recording import Recording

MAX_TIMELINES = 50
# The browser sets the text, so that a label in any script finds a font.
_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "sktmd", "font.size": 9}


def detection_report(results: Iterable[tuple[Recording, pd.DataFrame]]) -> str:
    """A travel diary: each recording's timeline, legs, time in each mode and data quality.

    Parameters
    ----------
    results : iterable of (Recording, DataFrame)
        Each recording with its legs, as from :func:`detect`. They are read one at a time, so a
        generator keeps memory low. The first 50 get a picture; all get their tables.

    Returns
    -------
    html : str
        Write it with ``encoding="utf-8"``.
    """
    sections = [
        _section(recording, legs, draw=i < MAX_TIMELINES)
        for i, (recording, legs) in enumerate(results)
    ]
    if not sections:
        raise ValueError("There is nothing to report. Give one or more (recording, legs) pairs.")
    seconds = pd.concat([section["seconds"] for section in sections]).groupby(level=0).sum()
    return _render(
        "detection.html",
        sections=sections,
        seconds=seconds.sort_values(ascending=False),
        recorded_s=seconds.drop(NO_DATA, errors="ignore").sum(),
        n_legs=sum(leg["mode"] != NO_DATA for section in sections for leg in section["legs"]),
    )


def evaluation_report(evaluation: Evaluation) -> str:
    """The scores of each mode and held-out group, the confusion matrix and error by coverage.

    Parameters
    ----------
    evaluation : Evaluation
        One model's result from :func:`evaluate`.

    Returns
    -------
    html : str
        Write it with ``encoding="utf-8"``.
    """
    if not isinstance(evaluation, Evaluation):
        raise ValueError(
            "evaluation_report takes one model's result from sktmd.evaluate. "
            "Of a comparison, give comparison[name]."
        )
    curve = None
    if not evaluation.error_coverage.empty:
        curve = _picture(partial(plot_error_coverage, evaluation), 5, 3.4)
    return _render("evaluation.html", result=evaluation, curve=curve)


def _section(recording: Recording, legs: pd.DataFrame, draw: bool) -> dict[str, Any]:
    lengths = legs["end"] - legs["start"]
    legs = legs.assign(seconds=[_seconds(length) for length in lengths])
    seconds = legs.groupby("mode")["seconds"].sum()
    return {
        "recording": {"name": recording.name, "start_time": recording.start_time},
        "timeline": _picture(partial(plot_timeline, recording, legs), 10, 3) if draw else None,
        "legs": legs.to_dict("records"),
        "seconds": seconds[sort_modes(seconds.index)],
        "quality": recording.describe(),
    }


def _picture(plot: Callable[..., Any], width: float, height: float) -> str:
    """A plot as the address of an SVG image, in which no browser runs anything."""
    file = io.BytesIO()
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure((width, height), layout="constrained")
        plot(ax=figure.subplots())
        figure.savefig(file, format="svg", dpi=200, metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(file.getvalue()).decode()


def _render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(version=__version__, **values)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("sktmd.evaluation"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        color=mode_color, percent=_percent, duration=_duration, clock=_clock, number=_number
    )
    environment.tests["missing"] = pd.isna
    return environment


def _seconds(length: Any) -> float:
    return length.total_seconds() if isinstance(length, pd.Timedelta) else float(length)


def _percent(share: float, digits: int = 1) -> str:
    return "" if pd.isna(share) else f"{share:.{digits}%}"


def _duration(seconds: float) -> str:
    if round(seconds) < 3600:
        minutes, rest = divmod(round(seconds), 60)
        return f"{minutes} min {rest:02} s" if minutes else f"{rest} s"
    return "{:,} h {:02} min".format(*divmod(round(seconds / 60), 60))


def _clock(time: Any, since: pd.Timestamp | None) -> str:
    """A time of day, with its date if that is not the one of ``since``; or seconds as h:mm:ss."""
    if isinstance(time, pd.Timestamp):
        same_day = since is not None and time.date() == since.date()
        return time.strftime("%H:%M:%S" if same_day else "%b %d, %H:%M:%S")
    minutes, seconds = divmod(round(abs(time)), 60)
    return f"{'-' if round(time) < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def _number(value: float) -> str:
    return "" if pd.isna(value) else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
