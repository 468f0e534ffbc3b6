"""Labelled rows, from a study on disk or from the simulator."""
