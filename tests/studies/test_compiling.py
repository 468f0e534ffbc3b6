import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import sktmd

DETECT = """
import gc, numba, sktmd
ride = sktmd.simulate_recording([("car", 60)], random_state=0)
sktmd.detect(ride)
sktmd.make_mstmd()[:-1].transform(sktmd.make_windows(ride))
loops = [o for o in gc.get_objects() if type(o) is numba.core.registry.CPUDispatcher]
own = [loop.stats for loop in loops if loop.__module__.startswith("sktmd")]
print(sum(len(s.cache_hits) for s in own), sum(len(s.cache_misses) for s in own))
"""
SMOOTH = """
import numpy as np, sktmd
from sktmd.models.hmm import forward
assert forward(np.ones((1, 2)), np.zeros(1), np.zeros(2)).tolist() == [[0.5, 0.5]]
assert "installed" in sktmd.__file__
print(len(forward.stats.cache_hits), len(forward.stats.cache_misses))
"""


def loaded_and_compiled(code, **options):
    return tuple(map(int, subprocess.check_output([sys.executable, "-c", code], **options).split()))


def test_a_second_process_compiles_nothing():
    exec(DETECT, {})
    loaded, compiled = loaded_and_compiled(DETECT)
    assert loaded > 5
    assert compiled == 0


@pytest.mark.parametrize(("home", "second"), [("home", (1, 0)), ("file/home", (0, 1))])
def test_a_read_only_installation_works_and_uses_the_users_cache_if_any(home, second, tmp_path):
    ignore = shutil.ignore_patterns("__pycache__")
    package = shutil.copytree(sktmd.__path__[0], tmp_path / "installed" / "sktmd", ignore=ignore)
    # Permissions do not stop root, but nobody can make a folder where a file is.
    for module in Path(package).rglob("__init__.py"):
        module.with_name("__pycache__").touch()
    (tmp_path / "file").touch()
    env = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    env |= dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(tmp_path / home))
    runs = [loaded_and_compiled(SMOOTH, cwd=package.parent, env=env) for _ in range(2)]
    assert runs == [(0, 1), second]
