"""Whatever happens to the files and the store, in any order, the answers stay right."""

import os
import random
import time

import pytest

from holdover import config, digest
from holdover.agents.hooks import Moment
from holdover.hook.briefing import Briefing
from holdover.hook.clock import Clock
from holdover.hook.look import Look
from tests.survival.scene import faults

STEPS = 25


class Life:
    """Each public method is something that can happen. `said` holds what the sessions should show."""

    def __init__(self, home, holdover, chance, monkeypatch):
        self.home, self.holdover, self.chance, self.monkeypatch = home, holdover, chance, monkeypatch
        self.project, self.said, self.forgotten, self.turns = home.folder("code/shop"), {}, [], 0

    def _any(self):
        """A session that still has its file."""
        living = [session for session in self.said if session.path.exists()]
        return self.chance.choice(living) if living else self.begin()

    def _latest(self):
        return max(self.said, key=lambda session: session.time, default=None)

    def _talk(self, session):
        self.turns += 1
        session.time = time.time() - 80_000 + 1000 * self.turns
        prompt, question = f"Fix the ledger{self.turns}x report", f"Should row {self.turns} be rounded?"
        session.prompt(prompt).run("pytest -q", "1 failed", exit=1).reply(question)
        self.said.setdefault(session, []).extend([prompt, "pytest -q\n1 failed\n[exit 1]", question])
        return session

    def begin(self):
        return self._talk(self.chance.choice([self.home.claude, self.home.codex])(self.project, ago=80_000))

    def go_on(self):
        self._talk(self._any())

    def touch(self):
        os.utime(self._any().path, (self.turns, self.chance.uniform(1, 1e9)))

    def restore_from_a_backup(self):
        path = self._any().path
        path.with_suffix(".copy").write_bytes(path.read_bytes())
        path.with_suffix(".copy").replace(path)

    def clean_up(self):
        session = self._any()
        self.holdover.sync()
        session.path.unlink()

    def upgrade(self):
        self.monkeypatch.setattr(digest, "VERSION", digest.VERSION + 1)

    def sync(self):
        assert self.holdover.sync().errors == []

    def keep(self):
        session = self._any()
        self.holdover.sync()
        self.holdover.keep(session.id)

    def forget(self):
        session = self._any()
        self.holdover.sync()
        self.holdover.forget(session.id)
        self.forgotten += self.said.pop(session)[::3]

    def export_and_import(self):
        self.holdover.export_store(self.home.path / "export.jsonl")
        self.holdover.import_store(self.home.path / "export.jsonl")

    def start_an_agent(self):
        settings = config.load(config.places(self.home.env))
        moment = Moment("start", "new", str(self.project))
        answer = Briefing(Look("claude-code", moment, settings, self.home.env, Clock()), None).answer()
        if latest := self._latest():
            assert self.said[latest][-1] in answer.context
        else:
            assert "ledger" not in answer.context and "rounded" not in answer.context

    def resume(self):
        self.holdover.sync_recent(self.project)
        question, latest = self.holdover.resume(cwd=self.project).question, self._latest()
        assert (question and question.text) == (latest and self.said[latest][-1])


@pytest.mark.parametrize("seed", range(int(os.environ.get("HOLDOVER_LIVES", "8"))))
def test_a_life(home, monkeypatch, seed):
    chance = random.Random(seed)
    with home.library() as holdover:
        life = Life(home, holdover, chance, monkeypatch)
        names = [name for name in vars(Life) if not name.startswith("_")]
        for name in chance.choices([*names, "go_on", "start_an_agent", "start_an_agent"], k=STEPS):
            print(name)
            getattr(life, name)()
        holdover.sync()
        shown = {s.id: [(e.at, e.text) for e in holdover.show(s.id).events] for s in holdover.sessions()}
        assert shown == {session.id: list(enumerate(said, 1)) for session, said in life.said.items()}
        for session, said in life.said.items():
            assert holdover.search(said[-3].split()[2])[0].session.id == session.id
        assert faults(holdover.places.store) == []
    assert [text for text in life.forgotten if text.encode() in home.stored_bytes()] == []
