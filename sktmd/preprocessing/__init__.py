"""Transformers from rows to rows."""
