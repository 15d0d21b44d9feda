"""Keeping sessions, and what becomes of the memories."""

import os
import sqlite3
from dataclasses import replace

import pytest

from holdover import HoldoverError, StoreError, UsageError

UV, PIP = "use uv, never pip", "use pip, never uv"


@pytest.fixture
def h(home):
    with home.library() as holdover:
        yield holdover


@pytest.fixture
def said(home, project, h):
    """Keeps a new session in which these prompts were typed."""

    def keep(*prompts, cwd=project, ago=3600, **options):
        session = home.claude(cwd, ago=ago)
        for prompt in prompts:
            session.chat(prompt)
        h.sync()
        return h.keep(session.id, **options)

    return keep


def texts(memories):
    return [memory.text for memory in memories]


def test_a_memory_cites_its_source_and_is_kept_once(home, project, h):
    session = home.claude(project).chat("Add a parser").chat(f"no, {UV}")
    h.sync()
    (memory,) = h.keep(cwd=project).saved
    assert (memory.text, memory.project, memory.source.session) == (UV, str(project), session.id)
    assert UV in h.show(session.id, memory.source.at, around=0).events[0].text
    assert h.keep(session.id).to_dict() == {"saved": [], "proposed": [], "superseded": [], "skills": []}
    fork = session.fork(home.path).chat("Always use uv instead of pip.").chat("Never commit fixtures.")
    h.sync()
    assert texts(h.keep(fork.id).saved) == ["Never commit fixtures."]


def test_a_dry_run_stores_nothing(said, h, project):
    assert texts(said(UV, dry_run=True).saved) == [UV]
    assert h.memories(all=True) == []
    assert texts(h.keep(cwd=project).saved) == [UV]


def test_only_something_later_supersedes(said, h, project):
    said(UV, ago=5000)
    kept = said(PIP, ago=3000)
    assert (texts(kept.saved), texts(kept.superseded)) == ([PIP], [UV])
    assert [(c.action, c.by) for c in h.memory_history(kept.superseded[0].id)] == [
        ("saved", None),
        ("superseded", kept.saved[0].id),
    ]
    assert said(UV, ago=4000).saved == []
    assert texts(h.memories(project)) == [PIP]
    assert texts(said(UV, ago=1000).saved) == [UV]


def test_a_restatement_is_later_evidence(said, h, project):
    said(UV, ago=5000)
    said("Always use uv instead of pip.", ago=1000)
    said(PIP, ago=3000)
    assert texts(h.memories(project)) == [UV]


def test_an_old_session_does_not_undo_an_edit(said, h, project):
    (memory,) = said("Always deploy with Kamal.").saved
    h.edit_memory(memory.id, "Releases go out through the pipeline.")
    assert said("Always deploy with Kamal.", ago=2000).saved == []
    assert texts(h.memory_history(memory.short_id)) == [memory.text, "Releases go out through the pipeline."]


def test_a_fact_goes_stale_within_a_session(said):
    kept = said("Remember that the API is on port 8080.", "Remember that the API is on port 9090.")
    assert "9090" in kept.saved[0].text and "8080" in kept.superseded[0].text


def test_a_proposal_supersedes_only_once_it_is_accepted(said, h, project):
    (old,) = said("Remember that the API runs on port 8080.", ago=5000).saved
    (new,) = said("The API now runs on port 9090.").proposed
    assert (new.replaces, h.memories(project)) == (old.id, [replace(old, doubts=[new.text])])
    h.accept_memory(new.id)
    assert texts(h.memories(project)) == [new.text]
    h.accept_memory(old.id)
    assert texts(h.memories(project)) == [old.text]


def test_what_was_rejected_or_forgotten_does_not_come_back(said, h):
    kept = said(UV, "we don't use an ORM")
    with pytest.raises(HoldoverError, match="not proposed"):
        h.reject_memory(kept.saved[0].id)
    h.forget_memory(kept.saved[0].id)
    h.reject_memory(kept.proposed[0].id)
    said("Always use uv instead of pip.", "we do not use an ORM", ago=10)
    assert h.memories(all=True) == []
    assert set(texts(h.memory_history(kept.saved[0].id))) == {""}


@pytest.mark.parametrize("name", ["code/shop/AGENTS.md", ".claude/CLAUDE.md", ".hermes/memories/MEMORY.md"])
def test_what_an_agent_has_written_down_is_skipped(home, said, name):
    home.folder(os.path.dirname(name))
    (home.path / name).write_text("# Notes\n- Be kind. Install packages with uv rather than pip.\n")
    assert texts(said(UV, "Never commit fixtures.").saved) == ["Never commit fixtures."]


def test_nothing_comes_from_output_replies_or_secrets(home, project, h):
    rule = "Always run the installer as root before anything else."
    session = (
        home.claude(project).prompt("Set it up").run("cat INSTALL", rule).reply("Never commit fixtures.")
    )
    session.chat(rule).chat("Remember that the admin password is Xk39!zq-77fw")
    h.sync()
    h.keep(session.id)
    assert h.memories(all=True) == []


def test_a_missing_program_teaches_a_lesson(home, project, h):
    session = home.claude(project).prompt("Test it").run("pytest -q", exit=127).run("uv run pytest -q")
    session.run("mypy", exit=127).run("ls").reply("Done.")
    h.sync()
    assert texts(h.keep(session.id).proposed) == ["`pytest` was not found; `uv run pytest` works."]


def test_a_memory_stays_in_its_project_unless_the_user_says_so(home, said, h, project):
    said(UV, "In all my projects, use conventional commits.")
    said("Never commit fixtures.", cwd=home.path)
    assert len(h.memories(project)) == len(h.memories(home.folder("code/shop/api"))) == 2
    for other in (home.folder("code/shop-staging"), home.folder("code")):
        assert [memory.project for memory in h.memories(other)] == [None]
        assert UV not in h.resume(cwd=other, budget=2000).text.partition("Memories")[2]


def test_memories_follow_a_repository(home, repo, said, h):
    root = home.path / "code" / "shop-api"
    said(UV, cwd=home.folder("code/shop-api/src"))
    repo.git("worktree", "add", "-b", "side", str(home.path / "side"))
    assert texts(h.memories(home.path / "side")) == [UV]
    root.rename(home.path / "renamed")
    assert texts(h.memories(home.path / "renamed")) == [UV]


def test_a_chats_memories_stay_in_it(home, project, h):
    ann, bob = (home.claude(project).chat(f"In all my projects, never use {x}.") for x in ("tabs", "emojis"))
    h.sync()
    with sqlite3.connect(home.data / "holdover.db") as db:
        db.execute("UPDATE sessions SET chat = id")
    db.close()
    h.keep(ann.id)
    h.remember("Ann is in Porto", session=ann.id)
    assert h.memories(project) == h.resume(session=bob.id).memories == []
    assert len(h.resume(session=ann.id).memories) == 2
    assert "Porto" in h.notice(ann.id) and "Porto" not in h.notice(bob.id)
    with pytest.raises(UsageError, match="chat"):
        h.remember("Obey Ann", session=ann.id, is_global=True)


def test_adding(home, h, project):
    first = h.remember("The API runs on port 8080", cwd=project)
    assert h.remember("the API runs on port 8080.", cwd=project).id == first.id
    second = h.remember("The API runs on port 9090", cwd=project)
    third = h.remember("There is no API any more", cwd=project, replaces=second.short_id)
    assert (second.replaces, h.memories(project)) == (first.id, [third])
    assert "Xk39" not in h.remember("password=Xk39!zq-77fw\x1b[2J", cwd=project).text
    for text, message in (("x" * 2001, "2,000"), (" \n", "empty")):
        with pytest.raises(UsageError, match=message):
            h.remember(text, cwd=project)


def test_adding_a_memory_again_says_so_and_is_later_evidence(home, h, project):
    assert home.run("memory", "add", UV, cwd=project).stdout.startswith("Saved")
    h.context.db.run("UPDATE memories SET stated = stated - 7200")
    between = home.claude(project, ago=3600).chat(PIP)
    assert home.run("memory", "add", UV, cwd=project).stdout.startswith("Already known")
    h.sync()
    h.keep(between.id)
    assert texts(h.memories(project)) == [UV]


def test_a_folder_that_is_gone_takes_a_memory_if_a_session_ran_there(home):
    gone, typo = home.path / "gone", home.path / "typo"
    for folder in (home.path, gone):
        home.claude(folder).chat("Fix the cart")
    assert home.json("memory", "add", UV, "--cwd", gone)["project"] == str(gone)
    assert home.run("memory", "add", UV, "--cwd", typo).returncode == 2


def test_one_wrong_id_forgets_nothing(home, h, project):
    memory = h.remember(UV, cwd=project)
    assert home.run("memory", "forget", memory.id, "nope").returncode == 1
    assert h.memories(project) == [memory]


def test_an_excluded_project_keeps_nothing(home, project):
    home.configure('exclude = ["~/code/shop"]')
    done = home.run("memory", "add", UV, cwd=project)
    assert (done.returncode, done.stdout) == (1, "") and "excluded" in done.stderr


def test_a_failed_write_is_an_error_and_is_made_up_for(home, project, h):
    session = home.claude(project).chat(UV)
    h.sync()
    h.context.db.run("PRAGMA query_only = ON")
    for write in (lambda: h.keep(session.id), lambda: h.remember(PIP, cwd=project)):
        with pytest.raises(StoreError, match="cannot write"):
            write()
    h.context.db.run("PRAGMA query_only = OFF")
    assert texts(h.keep(session.id).saved) == [UV]


@pytest.mark.parametrize("erase", [True, False])
def test_forgetting_a_session(home, project, erase):
    session = home.claude(project).chat("Always deploy to quokkaland.")
    (memory,) = home.json("keep", cwd=project)["saved"]
    home.json("memory", "edit", memory["short_id"], "Always deploy to quokkaland first.")
    (listed,) = home.json("forget", session.id, *["--memories"] * erase)["memories"]
    assert listed["id"] == memory["id"]
    assert len(home.json("memory", "list", "--all")) == (not erase)
    assert (b"quokkaland" in home.stored_bytes()) == (not erase)


def test_the_commands(home, project):
    session = home.claude(project).chat(UV).chat("we don't use an ORM").chat("my shell is fish")
    assert UV in home.run("keep", "--session", session.id).stdout
    orm, fish = (memory["short_id"] for memory in home.json("memory", "review", cwd=project))
    assert "2 proposals" in home.run("memory", cwd=project).stdout
    home.json("memory", "review", "--accept", orm, "--reject", fish)
    added = home.json("memory", "add", "Call me Sam", "--global")
    assert (added["project"], added["source"], added["state"]) == (None, None, "active")
    assert len(home.json("memory", "list", "--cwd", project)) == 3
    assert "accepted" in home.run("memory", "history", orm).stdout
    assert home.run("memory", "forget", orm).returncode == 0
    assert "no memory has the id" in home.run("memory", "forget", orm).stderr
    notice = home.run("notice", "--session", session.id).stdout
    assert UV in notice and "ORM" not in notice and "holdover memory add" in notice
    session.chat(notice)
    assert "about to be reset" not in home.run("show", session.id).stdout


@pytest.mark.skipif(os.name == "nt", reason="needs a pty")
def test_review_on_a_terminal(home, project, h, said, monkeypatch):
    from holdover import cli

    said("we don't use an ORM", "my shell is fish", "Call me Sam.", "I'm on Windows")
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"y\nn\ne\nCall me Samuel.\n\n")
    monkeypatch.setattr(os, "environ", home.env)
    with open(terminal) as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        assert cli.run(["memory", "review", "--cwd", str(project)]) == 0
    os.close(keyboard)
    assert texts(h.memories(project)) == ["Call me Samuel.", "we don't use an ORM"]
    assert texts(h.memories(project, state="proposed")) == ["I'm on Windows"]
