"""From files to recordings, one module for each app."""
