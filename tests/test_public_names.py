"""What is promised to users stays, and the reference describes it."""

import inspect
import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

import holdover
from holdover.model import Record

STALE = "run `uv run scripts/reference`"


@pytest.fixture(scope="module")
def reference():
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[1] / "scripts" / "reference")))


def test_no_public_name_is_removed_or_renamed(reference):
    assert sorted(reference.promised() - reference.names()) == []


def test_new_public_names_are_listed(reference):
    assert sorted(reference.names() - reference.promised()) == [], STALE


def test_the_command_reference_is_current(reference):
    assert reference.MANUAL.read_text(encoding="utf-8") == reference.manual(), STALE


def test_every_record_that_the_library_returns_is_exported():
    methods = inspect.getmembers(holdover.Holdover, inspect.isfunction)
    types = [method.__annotations__["return"] for name, method in methods if not name.startswith("_")]
    for name in holdover.__all__:
        if issubclass(exported := getattr(holdover, name), Record):
            types += inspect.get_annotations(exported).values()
    # Annotations stay text, and many of their names are imported only for the type checker.
    named = set(re.findall(r"\b[A-Z]\w+", " ".join(map(str, types))))
    source = "".join(
        path.read_text(encoding="utf-8") for path in Path(holdover.__file__).parent.rglob("*.py")
    )
    choices = re.findall(r"(\w+) = (?:\w+ \| )?Literal\[", source)
    assert "Session" in named
    assert named.difference(holdover.__all__, choices, ["None", "Any", "Literal", "Iterator"]) == set()
