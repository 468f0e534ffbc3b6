"""Plots. Each draws on ``ax``, or on a new figure, and returns the Axes without showing it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter
from scipy.stats import chi2
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sktmd.evaluation import inputs
from sktmd.evaluation.colors import mode_color, sort_modes
from sktmd.evaluation.lanes import Lanes, sensor_envelope, sensor_label
from sktmd.evaluation.result import Evaluation
from sktmd.features.turn_stop import TurnStopFeaturizer
from sktmd.recording.recording import Recording

_EVENT_COLORS = {
    "turn": "#e0529c",
    "stop": "#7b8794",
    "speeding_up": "#00897b",
    "braking": "#b08d57",
}
_POINTS_PER_MODE = 1000


def plot_timeline(
    recording: Recording,
    legs: pd.DataFrame | Evaluation,
    *,
    truth: pd.DataFrame | None = None,
    sensor: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot a recording's signal over its true modes, its predicted modes and their confidence.

    Parameters
    ----------
    recording : Recording
        The x axis shows the clock if it has a ``start_time``, and minutes otherwise.
    legs : DataFrame or Evaluation
        ``start``, ``end``, ``mode`` and perhaps ``confidence``, as from :func:`to_legs`; or an
        evaluation, which also brings the truth. Other recordings in it are left out.
    truth : DataFrame, optional
        ``start``, ``end`` and ``mode`` of the true legs or rows, such as ``X.assign(mode=y)``.
    sensor : str, optional
        The signal to show; by default the recording's first. A vector shows as its norm.
    ax : matplotlib Axes, optional
        Where to draw.

    Returns
    -------
    ax : matplotlib Axes
    """
    lanes = Lanes(ax := _axes(ax, 10, 3.6), recording)
    sensor = sensor or recording.sensors[0]
    if sensor not in recording:
        raise ValueError(f"{recording!r} has no {sensor}. Choose one of its sensors.")
    if isinstance(legs, Evaluation):
        rows = legs.predictions
        truth = rows.rename(columns={"truth": "mode"}) if truth is None else truth
        legs = rows.rename(columns={"predicted": "mode"})
    given = {"truth": truth, "prediction": legs}
    tables = {name: _own_rows(t, recording) for name, t in given.items() if t is not None}

    lanes.add_signal(sensor_label(sensor), sensor_envelope(recording, sensor), 2.5)
    for name, table in tables.items():
        seconds, colors = lanes.seconds(table), [mode_color(mode) for mode in table["mode"]]
        lanes.add_spans(name, seconds, colors)
    if "confidence" in table and table["confidence"].notna().any():
        lanes.add_shares("confidence", seconds, colors, table["confidence"].to_numpy(float))
    modes = sort_modes(mode for table in tables.values() for mode in table["mode"])
    _mode_legend(ax, modes, loc="lower left", bbox_to_anchor=(0, 1), ncols=9, borderaxespad=0)
    return ax


def plot_turns_stops(
    recording: Recording, *, featurizer: TurnStopFeaturizer | None = None, ax: Axes | None = None
) -> Axes:
    """Plot the turns, stops and acceleration peaks that are found in a recording, on its signals.

    Parameters
    ----------
    recording : Recording
        It needs the accelerometer, and for turns the gyroscope too.
    featurizer : TurnStopFeaturizer, optional
        What finds the events; by default one with the default settings.
    ax : matplotlib Axes, optional
        Where to draw.

    Returns
    -------
    ax : matplotlib Axes
    """
    lanes = Lanes(ax := _axes(ax, 10, 4.4), recording)
    if "accelerometer" not in recording:
        raise ValueError(f"Turns and stops need the accelerometer, which {recording!r} lacks.")
    events = (featurizer or TurnStopFeaturizer()).events(recording)
    kinds_of = {"accelerometer": ("stop", "speeding_up", "braking"), "gyroscope": ("turn",)}
    for sensor, kinds in kinds_of.items():
        if sensor not in recording:
            continue
        lanes.add_signal(sensor_label(sensor), sensor_envelope(recording, sensor), 2.5)
        spans = {kind: lanes.seconds(events[events["kind"] == kind]) for kind in kinds}
        low = lanes.bottom
        lanes.shade(spans[kinds[0]], _EVENT_COLORS[kinds[0]], low, low + 2.5, alpha=0.25)
        for kind, seconds in spans.items():
            label = f"{kind.replace('_', ' ')} ({len(seconds)})"
            lanes.add_spans(label, seconds, _EVENT_COLORS[kind], height=0.3)
    return ax


def plot_discriminants(features: Any, y: Any, *, ax: Axes | None = None) -> Axes:
    """Plot rows on the two linear directions that best separate their modes, after Collin.

    An ellipse encloses 99 % of a Gaussian fitted to a mode. The directions are fitted to the
    rows shown, so the picture describes the features and is no test of a model.

    Parameters
    ----------
    features : array-like of shape (rows, features)
        Such as ``pipeline[:-1].fit_transform(X)``. NaN counts as its column's median.
    y : array-like of shape (rows,)
        The modes. Two modes have one discriminant; the other axis is then the main direction
        of what remains. At most 1,000 evenly spaced rows of each mode are drawn.
    ax : matplotlib Axes, optional
        Where to draw.

    Returns
    -------
    ax : matplotlib Axes
    """
    table = pd.DataFrame(features)
    y = inputs.check_labels(y, len(table))
    varying = [name for name in inputs.feature_columns(table) if table[name].nunique() > 1]
    if inputs.has_recordings(table) or len(varying) < 2:
        raise ValueError(
            "plot_discriminants needs two or more features that vary. To get them from rows, "
            "use pipeline[:-1].fit_transform(X)."
        )
    scaler = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    scaled = np.asarray(scaler.fit_transform(table[varying].to_numpy(float)))
    modes = sort_modes(y.tolist())
    analysis = LinearDiscriminantAnalysis(priors=np.full(len(modes), 1 / len(modes)))
    points = np.asarray(analysis.fit_transform(scaled, y))[:, :2]
    ax = _axes(ax, 7, 5)
    ax.set(xlabel="first discriminant", ylabel="second discriminant")
    if points.shape[1] == 1:
        rest = scaled - points @ np.linalg.lstsq(points, scaled)[0]
        points = np.column_stack([points, PCA(1, random_state=0).fit_transform(rest)])
        ax.set_ylabel("main direction of the rest")
    for mode in modes:
        own = points[y == mode]
        shown = own[:: -(-len(own) // _POINTS_PER_MODE)]
        ax.scatter(shown[:, 0], shown[:, 1], s=7, color=mode_color(mode), alpha=0.5, linewidths=0)
        if len(own) > 2:
            ax.plot(*_ellipse(own), color=mode_color(mode), linewidth=1.2)
    _mode_legend(ax, modes, loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def plot_error_coverage(
    evaluation: Evaluation | Mapping[str, Evaluation], *, ax: Axes | None = None
) -> Axes:
    """Plot how the error falls when only the more confident rows are answered.

    Parameters
    ----------
    evaluation : Evaluation, or dict of str to Evaluation
        From :func:`evaluate`, of one or several models that have ``predict_proba``.
    ax : matplotlib Axes, optional
        Where to draw.

    Returns
    -------
    ax : matplotlib Axes
    """
    results = {evaluation.name: evaluation} if isinstance(evaluation, Evaluation) else evaluation
    if not isinstance(results, Mapping):
        raise ValueError("plot_error_coverage takes the result of sktmd.evaluate(model, X, y).")
    curves = {name: result.error_coverage for name, result in results.items()}
    if empty := [name for name, curve in curves.items() if curve.empty]:
        raise ValueError(
            f"{empty[0]} gave no answer with a confidence. Use a model that has predict_proba."
        )
    ax = _axes(ax, 6, 4)
    lines = [
        ax.plot(curve["coverage"], curve["error"], marker="o", markevery=[-1], clip_on=False)[0]
        for curve in curves.values()
    ]
    ax.set(xlabel="coverage: rows answered", ylabel="error among them", xlim=(0, 1))
    ax.set_ylim(0, max(ax.get_ylim()[1], 0.01), auto=None)
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(alpha=0.25)
    _legend(ax, lines, list(curves), loc="upper left")
    return ax


def _axes(ax: Axes | None, width: float, height: float) -> Axes:
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt  # only here, so that reports need no backend

    return plt.subplots(figsize=(width, height), layout="constrained")[1]


def _own_rows(table: Any, recording: Recording) -> pd.DataFrame:
    """The part of a table of legs or rows that lies in the recording."""
    if not isinstance(table, pd.DataFrame) or not {"start", "end", "mode"} <= set(table.columns):
        raise ValueError(
            "legs and truth need the columns start, end and mode. Use sktmd.to_legs, or "
            "X.assign(mode=y)."
        )
    column = "recording" if "recording" in table else "trip"
    if column not in table or table[column].nunique() <= 1:
        return table
    names = table[column].map(lambda value: getattr(value, "name", value))
    own = table[names == recording.name]
    if own[column].nunique() > 1:  # several recordings have this name
        own = own[own[column].map(lambda value: value == recording)]
    if own.empty:
        raise ValueError(f"None of the legs belong to {recording!r}. Give only its own legs.")
    return own


def _ellipse(points: np.ndarray) -> np.ndarray:
    """The outline around 99 % of a Gaussian fitted to the points, shape (2, 100)."""
    variances, directions = np.linalg.eigh(np.cov(points.T))
    angle = np.linspace(0, 2 * np.pi, 100)
    radii = np.sqrt(variances.clip(0) * chi2.ppf(0.99, 2))
    return points.mean(axis=0)[:, None] + directions * radii @ [np.cos(angle), np.sin(angle)]


def _mode_legend(ax: Axes, modes: list[Any], **place: Any) -> None:
    _legend(ax, [Patch(color=mode_color(mode)) for mode in modes], modes, **place)


def _legend(ax: Axes, handles: list[Any], labels: list[Any], **place: Any) -> None:
    legend = ax.legend(
        handles,
        [""] * len(labels),
        frameon=False,
        handlelength=1,
        handletextpad=0.5,
        columnspacing=1.2,
        **place,
    )
    # A user's labels are plain text: no "$" starts math and no "_" hides an entry.
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=str(label), parse_math=False, usetex=False)
