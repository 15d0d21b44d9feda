"""The manual's `holdover demo` examples print what it shows. A line with only `…` stands for any lines."""

import os
import re
import shlex
from pathlib import Path

import pytest

from holdover import cli

ROOT = Path(__file__).parents[2]
EXAMPLE = re.compile(r"(?ms)^\$ holdover (demo[^\n]*)\n(.*?)(?=^\$ |^```)")
WEEKDAY = "(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day"
CHANGING = {
    "MEMORY": r"(?m)^[0-9a-f]{8}(?=  )",  # its id differs with each run
    "COMMIT": r"\b[0-9a-f]{7}\b",
    "DAY": rf"{WEEKDAY}(?: \d+ \w+ \d{{4}})?",
    "AGO": r"\d+ (?:min|h|days) ago *",  # columns are padded to its length
}


def examples():
    """Each command, with every page that shows its output."""
    found = {}
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        for command, shown in EXAMPLE.findall(page.read_text(encoding="utf-8")):
            found.setdefault(command, []).append((page.name, shown))
    return found


def timeless(text):
    for name, pattern in CHANGING.items():
        text = re.sub(pattern, name, text)
    return text


def pattern_of(shown):
    lines = timeless(shown).splitlines()
    return "".join(r"(?:.*\n)+" if line.strip() == "…" else re.escape(line) + "\n" for line in lines)


def test_the_readme_and_the_walkthrough_have_examples():
    assert {page for shown in examples().values() for page, _ in shown} >= {"README.md", "walkthrough.md"}


@pytest.mark.parametrize("command", examples())
def test_an_example_prints_what_the_manual_shows(home, monkeypatch, capsys, command):
    monkeypatch.setattr(os, "environ", home.env)
    assert cli.run(shlex.split(command)) == 0
    printed = capsys.readouterr().out
    for page, shown in examples()[command]:
        assert re.fullmatch(pattern_of(shown), timeless(printed)), f"{page} shows\n{shown}\nnot\n{printed}"
