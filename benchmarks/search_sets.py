"""The search benchmark's data. The two conversation sets are written out as Claude Code transcripts."""

import json
import lzma
import re
import tempfile
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from benchmarks import public
from benchmarks.chains import CHAINS, json_lines
from tests.support import SHARED
from tests.support.home import Home


@dataclass
class Haystack:
    """A store, and questions with the ids that answer each. `documents` is the baseline's text, by id."""

    home: Home
    questions: list = field(default_factory=list)
    documents: dict = field(default_factory=dict)
    env: dict = field(default_factory=dict)

    def library(self):
        return self.home.library(**self.env)

    def add(self, started, turns):
        """Write a session of (whether the user speaks, text). Returns its id."""
        id = f"{len(self.documents):08}-0000-4000-8000-000000000000"
        session = self.home.claude(self.home.folder("chat"), id=id)
        session.time = started.timestamp()
        for by_user, text in turns:
            (session.prompt if by_user else session.reply)(text)
        self.documents[id] = "\n".join(text for _, text in turns)
        return id


def _file(name):
    path = SHARED / "public" / name
    if not path.exists():
        raise SystemExit(f"{path} is absent")
    return path


def real():
    labels = json.loads(_file("transcripts/ENDINGS.json").read_text(encoding="utf-8"))
    questions = [(label["recall_query"], {label["session_id"]}) for label in labels]
    with tempfile.TemporaryDirectory() as scratch:
        yield Haystack(Home(scratch), questions, env={"HOME": str(public.HOME)})


def chains(path):
    """The queries derive from public data, so they are kept outside the project."""
    questions = [(row["query"], set(row["sessions"])) for row in json_lines(Path(path))]
    with tempfile.TemporaryDirectory() as scratch:
        yield Haystack(Home(scratch), questions, env={"HOME": str(CHAINS / "home")})


def locomo():
    """Each conversation is a store of its own, with its first speaker as the user."""
    for item in json.loads(_file("locomo5.json").read_text(encoding="utf-8")):
        talk, ids = item["conversation"], {}
        with tempfile.TemporaryDirectory() as scratch:
            haystack = Haystack(Home(scratch))
            for name in filter(re.compile(r"session_\d+").fullmatch, talk):
                turns = [
                    (
                        t["speaker"] == talk["speaker_a"],
                        f"{t['speaker']}: {t['text']} {t.get('blip_caption', '')}",
                    )
                    for t in talk[name]
                ]
                started = datetime.strptime(talk[f"{name}_date_time"], "%I:%M %p on %d %B, %Y")
                ids[name.removeprefix("session_")] = haystack.add(started, turns)
            for question in item["qa"]:
                cited = re.findall(r"D:?(\d+):\d+", " ".join(question.get("evidence", [])))
                if question["category"] <= 4 and (right := {ids[n] for n in cited if n in ids}):
                    haystack.questions.append((question["question"], right))
            yield haystack


def longmemeval():
    """Each question has a store of its own."""
    with lzma.open(_file("longmemeval_s_100.jsonl.xz"), "rt", encoding="utf-8") as lines:
        for item in map(json.loads, lines):
            with tempfile.TemporaryDirectory() as scratch:
                haystack, right = Haystack(Home(scratch)), set()
                columns = (item[f"haystack_{name}"] for name in ("session_ids", "dates", "sessions"))
                for name, day, talk in zip(*columns, strict=True):
                    turns = [(turn["role"] == "user", turn["content"]) for turn in talk]
                    id = haystack.add(datetime.strptime(day, "%Y/%m/%d (%a) %H:%M"), turns)
                    right |= {id} if name in item["answer_session_ids"] else set()
                haystack.questions.append((item["question"], right))
                yield haystack
