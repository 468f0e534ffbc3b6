"""The docstrings of the public names, which are the API reference."""

import inspect
import re
from pathlib import Path

import pytest

import sktmd


def documented_parameters(thing):
    section = re.search(
        r"^Parameters\n-+\n(.*?)(?=^\w[\w ]*\n-+$|\Z)", inspect.getdoc(thing), re.M | re.S
    )
    entries = re.findall(r"^[^\s:][^:\n]*", section[1], re.M) if section else []
    return [name.strip("* ") for entry in entries for name in entry.split(",")]


# An Evaluation is made by evaluate, so its docstring lists attributes.
@pytest.mark.parametrize("name", sorted(set(sktmd.__all__) - {"Evaluation"}))
def test_a_docstring_lists_the_parameters_in_order(name):
    thing = getattr(sktmd, name)
    assert documented_parameters(thing) == list(inspect.signature(thing).parameters)


def test_the_reference_lists_every_public_name():
    page = (Path(__file__).parents[1] / "docs" / "api.rst").read_text(encoding="utf-8")
    assert sorted(re.findall(r"^   (\w+)$", page, re.M)) == sorted(sktmd.__all__)
