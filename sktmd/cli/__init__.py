"""The ``sktmd`` command."""
