"""Model files, the shipped model, and detection in batch or live."""
