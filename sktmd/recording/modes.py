"""The names of the modes, and the families that they fall back to."""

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
