"""Write what users see to a folder, so that `diff -r` can show that a change to the code changed nothing.

usage: python -m benchmarks.snapshot FOLDER
"""

import asyncio
import json
import re
import sys
import tempfile
from pathlib import Path

from benchmarks import public
from holdover import Holdover, McpServer
from holdover.server.app import App
from tests.support import truth
from tests.support.home import Home

QUERIES = ("test", "where were we with the parser", "fix the failing build")
AGE = re.compile(r"\b\d+ \w+ ago\b")


def write(path, value, home):
    text = value if isinstance(value, str) else json.dumps(value, indent=1, ensure_ascii=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(AGE.sub("some time ago", text.replace(str(home.path), "HOME")), encoding="utf-8")


def sessions(folder, home, *paths):
    with home.library() as holdover:
        holdover.sync(*paths)
        every = holdover.sessions()
        for session in every:
            name = f"{session.agent}:{session.id}"
            brief = holdover.resume(session=name)
            stem = re.sub(r"\W", "-", name)
            write(folder / f"{stem}.txt", brief.text + holdover.resume(session=name, budget=200).text, home)
            write(folder / f"{stem}.json", brief.to_dict(), home)
            write(folder / f"{stem}.events.json", holdover.show(name).to_dict(), home)
        write(folder / "loops.json", [loop.to_dict() for loop in holdover.loops()], home)
        for number, query in enumerate(QUERIES):
            hits = [hit.to_dict() | {"score": round(hit.score, 1)} for hit in holdover.search(query)]
            write(folder / f"search-{number}.json", hits, home)
        kept = [holdover.keep(f"{session.agent}:{session.id}", dry_run=True) for session in every]
        texts = [[each.text for each in (*k.saved, *k.proposed, *k.skills)] for k in kept]
        write(folder / "kept.json", texts, home)
    for command in ("sessions --all", "resume", "doctor"):
        write(folder / f"{command.split()[0]}.json", home.run(*command.split(), "--json").stdout, home)


def schemas(folder, home):
    with home.library() as holdover:
        tools = asyncio.run(McpServer(holdover).sdk.list_tools())
    write(folder / "mcp.json", [tool.model_dump(mode="json") for tool in tools], home)
    write(folder / "openapi.json", App(Holdover, None).description, home)


def main():
    folder = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch:
        for sample in truth.samples(""):
            sessions(folder / sample.name, truth.sample_home(sample, Path(scratch) / sample.name))
        sessions(folder / "public", Home(Path(scratch) / "public"), public.HOME)
        schemas(folder, Home(Path(scratch) / "schemas"))


if __name__ == "__main__":
    main()
