"""Codex's two ways of taking turns back: a second file, and an event in the first."""

import json
import random
import uuid

import pytest

from tests.agents.test_rewinds import RULE, typed, undone
from tests.support import released


def position(session):
    """Where the next record goes, as a later file names it."""
    records = session.path.read_text().splitlines()
    base = json.loads(records[0])["payload"].get("history_base") or {"end_ordinal_exclusive": 0}
    ordinal = base["end_ordinal_exclusive"] + len(records)
    return {"thread_id": session.path.stem[-36:], "end_ordinal_exclusive": ordinal}


def second_file(session, base, turns):
    name = f"rollout-2026-01-03T00-00-00-{session.id}_{uuid.uuid4()}.jsonl"
    session.path = session.path.parent.with_name("03") / name
    return session.row("session_meta", id=session.id, cwd=session.cwd, source="cli", history_base=base)


def event(session, base, turns):
    return session.row("event_msg", type="thread_rolled_back", num_turns=turns)


each_way = pytest.mark.parametrize("rewind", [second_file, event])


def memories(home, project):
    with home.library() as holdover:
        holdover.sync()
        holdover.keep(cwd=project)
    return [memory["text"] for memory in home.json("memory", "list", cwd=project)]


@each_way
@pytest.mark.parametrize("indexed", [False, True])
def test_case_48_nothing_of_a_turn_rewound_in_codex_is_briefed(home, project, rewind, indexed):
    session = home.codex(project).prompt("Add a cart to the shop").edit("cart.py").reply("Added the cart.")
    base = position(session)
    session.prompt(RULE).call("update_plan", plan=[{"step": "Port to MongoDB", "status": "pending"}])
    session.edit("mongo.py").run("pytest", "1 failed", exit=1).reply("Should I drop the orders table too?")
    if indexed:
        assert home.brief(project).question
    rewind(session, base, 1)
    assert home.brief(project).question is None
    session.prompt("Show the total").edit("total.py").reply("It is shown.")
    brief = home.brief(project)
    assert typed(home, session) == ["Add a cart to the shop", "Show the total"]
    assert {file.path for file in brief.files} == {str(project / "cart.py"), str(project / "total.py")}
    assert (brief.in_reply_to, brief.todos, brief.errors, brief.commands) == (None, [], [], [])
    assert brief.result.text == "It is shown."
    assert "mongo" not in brief.text.lower()
    assert undone(home) == (list(range(4, 9)) if indexed else [])


@each_way
@pytest.mark.parametrize("archived", [False, True])
def test_case_48_a_memory_goes_with_its_codex_turn(home, project, rewind, archived):
    session = home.codex(project).chat("Add a cart to the shop")
    base = position(session)
    session.chat(RULE)
    assert len(memories(home, project)) == 1
    rewind(session, base, 1).chat("Show the total")
    for path in list(home.path.glob(".codex/sessions/*/*/*/*")) * archived:
        path.rename(home.folder(".codex/archived_sessions") / path.name)
    assert memories(home, project) == []
    assert typed(home, session) == ["Add a cart to the shop", "Show the total"]


@each_way
def test_case_48_a_codex_rewind_that_the_last_release_had_read(home, project, rewind, tmp_path):
    session = home.codex(project).chat("Add a cart to the shop")
    base = position(session)
    rewind(session.chat(RULE), base, 1).chat("Show the total", "It is shown.")
    assert RULE in home.run("resume", cwd=project, env=released.unpack(tmp_path / "released")).stdout
    assert [event.text for event in home.events(session.id)] == [
        "Add a cart to the shop",
        "Done.",
        "Show the total",
        "It is shown.",
    ]


@each_way
@pytest.mark.parametrize("seed", range(4))
def test_case_48_any_codex_rewinds_leave_what_the_model_saw(home, project, rewind, seed):
    chance, session = random.Random(seed), home.codex(project)
    kept = []  # each prompt, with the place before it
    for number in range(25):
        if kept and chance.random() < 0.3:
            count = chance.randrange(len(kept))
            rewind(session, kept[count][1] if count else None, len(kept) - count)
            del kept[count:]
        kept.append((f"Step {number}", position(session)))
        session.chat(f"Step {number}", f"Step {number} is made.")
        if chance.random() < 0.3:
            home.sync()
    expected = [text for prompt, _ in kept for text in (prompt, f"{prompt} is made.")]
    assert [event.text for event in home.events(session.id)] == expected


def test_a_fork_or_a_copy_rewinds_nothing(home, project):
    session = home.codex(project).chat("One")
    base = position(session)
    session.chat("Two")
    home.codex(project, ago=1000, meta={"forked_from_id": session.id, "history_base": base}).chat("Aside")
    (home.folder(".codex/archived_sessions") / session.path.name).write_bytes(session.path.read_bytes())
    assert typed(home, session) == ["One", "Two"]


def test_a_rollback_that_is_quoted_or_counts_no_turns_undoes_nothing(home, project):
    quoted = json.dumps({"type": "thread_rolled_back", "num_turns": 1})
    session = home.codex(project).prompt("One").run("cat log", quoted).reply("Read.")
    for turns in (0, -1, None, "all"):
        event(session, None, turns)
    assert typed(home, session.chat("Two")) == ["One", "Two"]
