"""The public sessions in ../shared, whole or cut short."""

import json
import os
import tempfile
from pathlib import Path

from holdover import agents
from holdover.agents.base import Reading
from tests.support import SHARED
from tests.support.home import Home

FOLDER = SHARED / "public" / "transcripts"
HOME = FOLDER / "home"


def transcripts(home=HOME):
    """(agent, source, head) of each session."""
    if not home.is_dir():
        raise SystemExit(f"{home} is absent")
    for agent in agents.every():
        for shelf in sorted(filter(os.path.exists, agent.source_folders({"HOME": str(home)}))):
            for source in sorted(agent.sources(shelf), key=lambda source: source.path):
                if head := agent.reader.head(source):
                    yield agent, source, head


def located_events(agent, source, head):
    """A session's events with their results, each with the number of its first line, if it has one."""
    reading, found = Reading(head), {}
    for event in agent.reader.read(source, reading):
        if not event.amends:
            found.setdefault(event.key, (reading.state.get("line"), event))
        elif event.key in found:
            found[event.key][1].data.update(event.data)
    return list(found.values())


def briefs_before(source, head, lines):
    """For each of these line numbers, the brief of the session cut just before that line."""
    records = Path(source.path).read_bytes().splitlines(keepends=True)
    with tempfile.TemporaryDirectory() as scratch:
        home = Home(scratch)
        copy = home.path / Path(source.path).relative_to(HOME)
        copy.parent.mkdir(parents=True)
        with home.library() as holdover:
            for line in lines:
                copy.write_bytes(b"".join(records[: line - 1]))
                holdover.sync()
                yield holdover.resume(session=head.id)


def cut_points(events):
    """(index, line) of each prompt but the first, where the line is the first after the events before it."""
    prompts = [index for index, (_, event) in enumerate(events) if event.kind == "prompt" and index]
    return [(index, events[index][0]) for index in prompts]


def all_text(path):
    """Every string in a transcript, with white space collapsed."""

    def strings(value):
        if isinstance(value, str):
            yield value
            if value.startswith('{"'):
                yield from record_strings(value)
        elif isinstance(value, dict | list):
            for item in value.values() if isinstance(value, dict) else value:
                yield from strings(item)

    def record_strings(line):
        try:
            yield from strings(json.loads(line))
        except ValueError:
            return

    lines = Path(path).read_text(encoding="utf-8").split("\n")
    return " ".join(word for line in lines for text in record_strings(line) for word in text.split())
