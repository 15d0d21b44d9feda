"""A store that any release wrote still opens, whole. `scripts/freeze-store` made each of these."""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from holdover import Holdover, __version__

HERE = Path(__file__).parent
VERSIONS = sorted({__version__, *(path.name.removesuffix(".db.gz") for path in HERE.glob("*.db.gz"))})
WITH_THREADS = [version for version in VERSIONS if version not in ("0.1.0", "0.2.0")]
PROJECT = "/nonexistent/shop"


@pytest.fixture(params=VERSIONS)
def old(request, home):
    with home.library() as holdover:
        home.data.mkdir()
        Path(holdover.places.store).write_bytes(
            gzip.decompress((HERE / f"{request.param}.db.gz").read_bytes())
        )
        holdover.sync()
        yield holdover


def test_sessions_outlive_their_sources(old):
    assert [(s.agent, s.id, s.ending, s.started_at[:16]) for s in old.sessions()] == [
        ("codex", "finished", "done", "2026-01-01T11:00"),
        ("claude-code", "asking", "question", "2026-01-01T10:00"),
        ("bot", "recorded", "cut_off", "2026-01-01T09:21"),
    ]
    shown = old.show("asking")
    assert (shown.session.cwd, shown.session.branch, shown.session.source_exists) == (
        PROJECT,
        "rounding",
        False,
    )
    assert [event.kind for event in shown.events] == ["prompt", "edit", "command", "reply"]
    assert [hit.session.id for hit in old.search("invoices")] == ["finished"]
    brief = old.resume(session="asking")
    assert brief.goal.text == "Fix the rounding of the cart total"
    assert brief.question.text == "Should half a cent round up or to even?"
    assert [(each.command, each.exit) for each in brief.commands] == [("pytest -q", 1)]


def test_memories_keep_their_history(old):
    found = {memory.text: memory for memory in old.memories(all=True)}
    assert len(found) == 2
    wish, fact = found["Answer in British English"], found["Prices are kept in whole cents"]
    assert (wish.kind, wish.project, wish.state) == ("preference", None, "active")
    assert (fact.project, fact.source.session) == (PROJECT, "asking")
    wordings = [change.text for change in old.memory_history(fact.id)]
    assert wordings[:2] == ["Prices are kept in cents", fact.text]


def test_a_skill_keeps_its_versions(old):
    [skill] = old.skills(all=True)
    assert (skill.name, skill.description) == ("release", "Use when releasing the shop")
    assert "2. Tag the commit." in skill.text
    assert ["Tag the commit" in version.text for version in old.skill_history("release")] == [False, True]


def test_what_was_forgotten_stays_out(old, home, project):
    for name in ("forgotten", "new"):
        home.claude(project, id=name).chat("Draft the zeppelin announcement")
    old.sync()
    assert [hit.session.id for hit in old.search("zeppelin")] == ["new"]


def test_it_ends_with_the_tables_of_a_new_store(old, home, tmp_path):
    def schema(holdover):
        with closing(sqlite3.connect(holdover.places.store)) as db:
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            return set(db.execute("SELECT name, sql FROM sqlite_master"))

    with Holdover(tmp_path / "new", env=home.env) as new:
        new.sync()
        assert schema(old) == schema(new), "add a migration"


def assert_it_has_what_was_set_by_hand(holdover):
    (note,) = holdover.notes()
    assert (note.text, note.next, note.dead_ends) == ("The clamp is in", "Round the total", ["Floats"])
    assert (holdover.thread("asking").title, holdover.thread("recorded").state) == ("Rounding", "done")
    assert [each.text for each in holdover.memories(all=True) if each.pinned] == [
        "Prices are kept in whole cents"
    ]


@pytest.mark.parametrize("old", WITH_THREADS, indirect=True)
def test_notes_threads_and_pins_are_kept(old):
    assert_it_has_what_was_set_by_hand(old)


@pytest.mark.parametrize("version", WITH_THREADS)
def test_an_export_is_imported_whole(home, version):
    with home.library() as holdover:
        holdover.import_store(HERE / f"{version}.export")
        assert [each.id for each in holdover.sessions()] == ["finished", "asking", "recorded"]
        assert [event.kind for event in holdover.show("asking").events] == [
            "prompt",
            "edit",
            "command",
            "reply",
        ]
        assert len(holdover.memories(all=True)) == 2 and len(holdover.skill_history("release")) == 2
        assert_it_has_what_was_set_by_hand(holdover)
