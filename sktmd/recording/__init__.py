"""Recordings, their units, resampling, and the rows that refer to them."""
