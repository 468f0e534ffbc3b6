"""The names of the modes, and the families that they fall back to."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

MODES = (
    "still",
    "walk",
    "run",
    "bike",
    "motorcycle",
    "car",
    "bus",
    "tram",
    "metro",
    "train",
    "hsr",
)
FAMILIES = {"road": ("car", "bus", "motorcycle"), "rail": ("train", "metro", "tram", "hsr")}
NO_DATA = "no data"
UNKNOWN = "unknown"


def family_names(modes: Iterable[Any], families: Mapping[str, Collection[str]]) -> list[Any]:
    """The family of each mode. A mode that has none stands for itself."""
    if not isinstance(families, Mapping) or any(isinstance(k, str) for k in families.values()):
        raise ValueError(
            "families must map each family to a list of its modes, such as "
            f"{{'road': ['car', 'bus']}}, but is {families!r}."
        )
    family = {mode: name for name, kin in families.items() for mode in kin}
    return [family.get(mode, mode) for mode in modes]
