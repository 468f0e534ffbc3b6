"""Tell how someone travels from a phone's sensors, without GPS."""

import lazy_loader

__version__ = "0.1.0.dev0"

# The public names are listed in __init__.pyi and imported on first use, so that a program
# pays only for the libraries that it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
