"""``python -m sktmd``."""

import sys

from sktmd.cli.main import main

sys.exit(main())
