"""What the package imports, against what pyproject.toml declares."""

import ast
import re
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
DISTRIBUTIONS = {
    "google": "protobuf",
    "imblearn": "imbalanced-learn",
    "pywt": "pywavelets",
    "sklearn": "scikit-learn",
}


def imported_modules():
    for path in (ROOT / "sktmd").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module


def test_the_dependencies_are_the_imported_libraries():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    requirements = project["dependencies"] + project["optional-dependencies"]["dask"]
    declared = {re.match(r"[\w-]+", requirement)[0] for requirement in requirements}
    libraries = {module.partition(".")[0] for module in imported_modules()}
    libraries -= {"sktmd", *sys.stdlib_module_names}
    assert {DISTRIBUTIONS.get(name, name.replace("_", "-")) for name in libraries} == declared
