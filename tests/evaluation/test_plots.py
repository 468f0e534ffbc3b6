import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib import dates
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.path import Path

import sktmd
from sktmd.datasets.simulate import simulate_recording
from sktmd.evaluation.colors import MODE_COLORS, mode_color
from sktmd.evaluation.lanes import N_BINS, envelope
from sktmd.recording.modes import FAMILIES, MODES

LEGS = pd.DataFrame(
    {"start": [0, 60], "end": [60, 180], "mode": ["walk", "_$\\oops$"], "confidence": [1, 0.5]}
)


@pytest.fixture
def ax():
    return Figure().subplots()


def ride(**options):
    return simulate_recording([("walk", 60), ("bus", 120)], rate_hz=20, random_state=0, **options)


def boxes(collection):
    """Left, bottom, right and top of each rectangle."""
    return np.array([path.get_extents().extents for path in collection.get_paths()])


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def evaluation(**columns):
    return sktmd.Evaluation("model", "trips", pd.DataFrame(columns))


def test_every_mode_has_its_own_lasting_colour():
    assert {*MODES, *FAMILIES, "unknown", "no data"} == set(MODE_COLORS)
    modes = [*MODE_COLORS, "canoe", "sledge"]
    colors = [mode_color(mode) for mode in modes]
    assert len(set(colors)) == len(modes)
    assert [mode_color(mode) for mode in reversed(modes)] == colors[::-1]


def test_the_envelope_is_small_and_keeps_peaks_and_gaps():
    time, values = np.arange(1e6), np.zeros(10**6)
    time[600_000:] += 50
    values[123_457] = 7
    bins = envelope(time, values, np.array([0, 600_000, 10**6]))
    assert bins.shape[1] <= N_BINS + 2 and np.nanmax(bins[2]) == 7
    (gap,) = np.flatnonzero(np.isnan(bins[0]))
    assert bins[0, gap + 1] == 600_050


def test_the_timeline_draws_legs_where_they_are(ax):
    assert sktmd.plot_timeline(ride(), LEGS, truth=LEGS.assign(mode="bus"), ax=ax) is ax
    _, truth, predicted, confidence = ax.collections
    np.testing.assert_allclose(boxes(predicted)[:, ::2], [[0, 1], [1, 3]])
    np.testing.assert_allclose(np.diff(boxes(confidence)[:, 1::2]).ravel(), [1, 0.5])
    assert to_hex(truth.get_facecolor()[0]) == mode_color("bus")
    assert list(map(to_hex, predicted.get_facecolor())) == list(map(mode_color, LEGS["mode"]))
    ax.figure.draw_without_rendering()  # would fail if the label were read as math
    assert legend(ax) == ["walk", "bus", "_$\\oops$"]


def test_the_timeline_shows_the_local_clock(ax):
    start = pd.Timestamp("2024-05-01 08:00+02:00")
    legs = LEGS.assign(**{c: start + pd.to_timedelta(LEGS[c], "s") for c in ("start", "end")})
    sktmd.plot_timeline(ride(start_time=start), legs, ax=ax)
    left = dates.num2date(boxes(ax.collections[1])[1, 0])
    assert abs((left - start).total_seconds() - 60) < 0.01
    assert "08:01" in [label.get_text() for label in ax.get_xticklabels()]


def test_the_timeline_picks_its_recording_from_an_evaluation(ax):
    own, other = ride(name="same"), ride(name="same", sensors=["cell"])
    result = evaluation(
        recording=[other, own], start=0, end=5, truth=["car", "walk"], predicted=["car", "bike"]
    )
    assert legend(sktmd.plot_timeline(own, result, ax=ax)) == ["walk", "bike"]
    with pytest.raises(ValueError, match="None of the legs belong"):
        sktmd.plot_timeline(ride(name="stranger"), result, ax=ax)


def test_a_plot_makes_its_own_figure_for_any_sensor():
    plt.switch_backend("agg")
    ax = sktmd.plot_timeline(ride(sensors=["cell"]), LEGS)
    plt.close(ax.figure)
    assert ax.get_yticklabels()[0].get_text() == "cell\ndBm"


def test_turns_and_stops_are_those_of_the_featurizer(ax):
    recording = simulate_recording([("bus", 400)], rate_hz=20, random_state=0)
    events = sktmd.TurnStopFeaturizer().events(recording)
    sktmd.plot_turns_stops(recording, ax=ax)
    for kind, drawn in {"stop": ax.collections[1], "turn": ax.collections[-1]}.items():
        expected = events.loc[events["kind"] == kind, ["start", "end"]]
        assert len(expected) > 1
        np.testing.assert_allclose(boxes(drawn)[:, ::2] * 60, expected)


def test_turns_and_stops_with_fewer_sensors(ax):
    sktmd.plot_turns_stops(
        simulate_recording([("still", 30)], sensors=["accelerometer"], random_state=0), ax=ax
    )
    assert [label.get_text() for label in ax.get_yticklabels()][1:] == [
        "stop (1)",
        "speeding up (0)",
        "braking (0)",
    ]
    with pytest.raises(ValueError, match="need the accelerometer"):
        sktmd.plot_turns_stops(ride(sensors=["cell"]), ax=ax)


@pytest.mark.parametrize("n_modes", [2, 3])
def test_discriminants_separate_the_modes_within_their_ellipses(ax, n_modes):
    codes = np.repeat(np.arange(n_modes), 1000)
    features = np.random.default_rng(0).normal(0, [1, 1, 100, 100], (len(codes), 4))
    features[:, :2] += 12 * np.eye(3, 2)[codes]
    features[::7, 2] = features[:, 3] = np.nan
    sktmd.plot_discriminants(features, np.array(MODES)[codes], ax=ax)
    inside = [
        [Path(line.get_xydata()).contains_points(dots.get_offsets()).mean() for line in ax.lines]
        for dots in ax.collections
    ]
    np.testing.assert_allclose(inside, 0.99 * np.eye(n_modes), atol=0.009)


def test_discriminants_refuse_rows(trips, ax):
    with pytest.raises(ValueError, match="fit_transform"):
        sktmd.plot_discriminants(*trips, ax=ax)


def test_error_against_coverage(ax):
    result = evaluation(
        truth="walk",
        predicted=["bus", "walk", "walk", "bus", "unknown"],
        confidence=[0.5, 0.9, 0.7, 0.7, np.nan],
    )
    (line,) = sktmd.plot_error_coverage(result, ax=ax).lines
    np.testing.assert_allclose(line.get_xydata(), [[0.2, 0], [0.6, 1 / 3], [0.8, 0.5]])
    with pytest.raises(ValueError, match="predict_proba"):
        sktmd.plot_error_coverage(evaluation(truth=["bus"], predicted="bus", confidence=np.nan))
