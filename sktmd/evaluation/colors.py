"""One colour and one place in the order for each mode, in every plot and report."""

from collections.abc import Hashable, Iterable
from functools import cache
from itertools import cycle
from typing import Any

from sktmd.recording.modes import NO_DATA, UNKNOWN

# Greens are human-powered, warm colours are on the road and cool ones on rails.
# A family is a pale version of its members.
MODE_COLORS = {
    "still": "#7b8794",
    "walk": "#4caf50",
    "run": "#1b5e20",
    "bike": "#b5c918",
    "motorcycle": "#8d5524",
    "car": "#d7372f",
    "bus": "#f59e0b",
    "road": "#f2b49b",
    "tram": "#17b8c4",
    "metro": "#8e4fc7",
    "train": "#2b7bde",
    "hsr": "#1a2a72",
    "rail": "#b0bdf0",
    UNKNOWN: "#c3c7cc",
    NO_DATA: "#eef0f2",
}
_SPARE = cycle(["#e0529c", "#00897b", "#e6cf3c", "#5d1f4b", "#7fd6a8", "#b08d57", "#ff7f6b"])


@cache
def mode_color(mode: Hashable) -> str:
    """A mode's colour. A user's own mode gets the next of seven spare colours, and keeps it."""
    return MODE_COLORS.get(str(mode)) or next(_SPARE)


def sort_modes(modes: Iterable[Any]) -> list[Any]:
    """The distinct modes: sktmd's own, then the user's sorted, then "unknown" and "no data"."""
    present = set(modes)
    known = [mode for mode in MODE_COLORS if mode in present]
    return sorted(known + sorted(present - set(known)), key=lambda m: m in (UNKNOWN, NO_DATA))
