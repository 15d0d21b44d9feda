"""Notes, by command and library, and what they do to a brief."""

import json
import shutil
import time

import pytest

from holdover import HoldoverError, UsageError
from tests.support.threads import call, two_threads

DAY = 86400
GOAL, STEP = "Move Stripe webhooks onto a queue", "Add the dead-letter table"
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


@pytest.fixture
def work(home, project):
    return home.claude(project, ago=40 * DAY).prompt(GOAL).edit("queue.py").reply("The worker is in.")


def noted(home, project, text="Halfway through", **parts):
    return call(home, "add_note", text, cwd=project, **parts)


def later(session):
    session.time = time.time() + 1
    return session


def test_a_note_leads_the_brief_and_gives_the_next_step(home, project, work):
    arguments = ("--next", STEP, "--decided", "Poll", "--dead-end", "LISTEN fails", "--open", "The runbook")
    note = home.json("note", "add", "Halfway", "through", *arguments, cwd=project)
    assert note | {"id": "", "written_at": "", "thread": ""} == {
        "id": "",
        "written_at": "",
        "thread": "",
        "session": work.id,
        "author": "user",
        "next": STEP,
        "text": "Halfway through",
        "decided": ["Poll"],
        "dead_ends": ["LISTEN fails"],
        "open": ["The runbook"],
    }
    brief = home.brief(project)
    assert (brief.note.to_dict(), brief.thread.id) == (note, note["thread"])
    assert brief.text.splitlines()[1] == "  Note     Halfway through (by you, just now)"
    assert all(f"{words}  (note)" in brief.text for words in (STEP, "Poll", "LISTEN fails", "The runbook"))
    assert (brief.next_step.text, brief.thread.state) == (STEP, "open")
    assert [loop.id for loop in home.sessions(open=True)] == [work.id]
    assert home.json("note", "list", cwd=project) == [note]
    assert STEP in home.run("note", "list", cwd=project).stdout


def test_the_open_question_still_comes_first(home, project, work):
    work.chat("Go on", "Should failed jobs be retried forever?")
    noted(home, project, next=STEP)
    brief = home.brief(project)
    assert brief.text.startswith("Open question")
    assert brief.next_step.text == f"Answer the question. Then: {STEP}"


def test_a_note_reaches_its_own_thread_only(home, project):
    work = two_threads(home, project)
    call(home, "sync")
    call(home, "add_note", "Halfway through", session=work.first.id)
    assert home.brief(thread=work.second.id).note.session == work.first.id
    assert home.brief(thread=work.other.id).note is None
    assert len(call(home, "notes", thread=work.second.id)) == 1
    assert call(home, "notes", home.folder("blog")) == []


def test_an_agent_notes_its_own_session(home, project, work):
    home.claude(project, ago=60).prompt("Add a favicon").edit("index.html").reply("Added.")
    note = home.json("note", "add", "Halfway", cwd=project, env={"CLAUDE_CODE_SESSION_ID": work.id})
    assert (note["session"], note["author"]) == (work.id, "agent")


def test_later_work_that_does_the_step_overrules_it(home, project, work):
    noted(home, project, next=STEP, open=["Write the runbook"])
    later(home.codex(project)).prompt("continue").edit("dead.py").reply("Added the dead-letter table.")
    brief = home.brief(project)
    assert brief.next_step.text == "Write the runbook"
    assert f"{STEP} (overruled: done or called off since)" in brief.text
    assert "work went on after it" in brief.text


def test_other_work_leaves_the_step_standing_but_a_later_request_comes_first(home, project, work):
    noted(home, project, next=STEP)
    later(work).prompt("Rename the worker").edit("queue.py").reply("Renamed it.")
    assert home.brief(project).next_step.text == STEP
    work.prompt("Log each event's id").api_error()
    brief = home.brief(project)
    assert "Log each event's id" in brief.next_step.text
    assert f"{STEP} (overruled: the step below comes first)" in brief.text


@pytest.mark.parametrize(
    ("prompt", "reply", "stands"),
    [
        ("go on", "I added the retry worker. The existing tests pass.", True),
        ("go on", "The tests for the retry worker are done.", False),
        ("Forget the tests for the retry worker", "OK.", False),
    ],
)
def test_only_words_on_the_whole_step_settle_it(home, project, work, prompt, reply, stands):
    step = noted(home, project, next="Add tests for the retry worker").next
    later(work).prompt(prompt).run("make", "ok").reply(reply)
    assert (home.brief(project).next_step.text == step) == stands


def test_a_failure_that_the_note_knew_of_does_not_overrule_it(home, project, work):
    work.prompt("Run the tests").run("pytest", "1 failed", exit=1).reply("One fails.")
    noted(home, project, "Ignore that test", next=STEP)
    later(work).chat("What does the flag -x do in pytest?", "It stops at the first failure.")
    assert home.brief(project).next_step.text == STEP


def test_a_commit_by_hand_settles_the_step(home, repo):
    home.claude(repo, branch="main").chat(GOAL)
    noted(home, repo.path, next=STEP)
    repo.commit(STEP, {"dead.py": "table = 1\n"})
    assert "overruled" in home.brief(repo).text


def test_a_note_outlasts_the_limit_that_it_was_written_for(home, project, work):
    work.prompt("Go on with the retries").call("Bash", command="ls").result()
    noted(home, project, next=STEP)
    later(work).api_error()
    assert home.brief(project).next_step.text == STEP


def test_git_overrules_a_step_that_it_shows_as_taken(home, repo):
    home.claude(repo, branch="main").prompt("Clamp the total").edit("cart.py").reply("Clamped.")
    (repo.path / "cart.py").write_text("total = 1\n")
    noted(home, repo.path, next="Commit the changes")
    assert home.brief(repo).next_step.text == "Commit the changes"
    repo.commit("Clamp", {"cart.py": "total = 1\n"})
    brief = home.brief(repo)
    assert "overruled" in brief.text and brief.thread.state == "done"


def test_a_users_line_adds_to_the_last_note_and_an_agents_account_replaces_it(home, project, work):
    noted(home, project, next=STEP, open=["The runbook"], dead_ends=["LISTEN fails"], author="agent")
    noted(home, project, "Ops wants it by Friday")
    brief = home.brief(project)
    assert (brief.next_step.text, [todo.text for todo in brief.todos]) == (STEP, ["The runbook"])
    assert "Halfway through (by the agent" in brief.text and "by Friday (by you" in brief.text
    noted(home, project, "All is in", author="agent")
    brief = home.brief(project)
    assert (brief.todos, [line.text for line in brief.dead_ends]) == ([], ["LISTEN fails"])


def test_a_background_models_note_gives_the_step_but_opens_no_loop(home, project, work):
    noted(home, project, next=STEP, open=["The runbook"], author="model")
    assert home.brief(project).next_step.text == STEP
    assert home.sessions(open=True) == []


def test_a_note_is_redacted_searched_and_forgotten(home, project, work):
    note = noted(home, project, f"The zeppelin uses {TOKEN}", next="Moor it")
    assert TOKEN.encode() not in home.stored_bytes()
    work.chat("Go on", "Done.")
    call(home, "sync")
    (hit,) = call(home, "search", "zeppelin")
    assert hit.session.id == work.id and "The zeppelin uses" in hit.snippet
    assert home.run("note", "forget", note.id[:8]).returncode == 0
    assert b"zeppelin" not in home.stored_bytes()
    assert home.brief(project).note is None and home.sessions(open=True) == []
    assert "no note has the id" in home.run("note", "forget", note.id).stderr


def test_a_note_goes_with_its_session(home, project, work):
    noted(home, project, "The zeppelin")
    assert home.run("forget", work.id, "--yes").returncode == 0
    assert b"zeppelin" not in home.stored_bytes()


@pytest.mark.parametrize("steps", ["sync import", "import sync"])
def test_notes_are_exported_and_a_forgotten_one_stays_so(home, project, work, tmp_path, steps):
    kept, dropped = noted(home, project, next=STEP), noted(home, project, "The zeppelin")
    call(home, "export_store", tmp_path / "all.jsonl")
    shutil.rmtree(home.data)
    for step in steps.split():
        call(home, "sync") if step == "sync" else call(home, "import_store", tmp_path / "all.jsonl")
    assert call(home, "notes") == [dropped, kept]
    call(home, "forget_note", dropped.id)
    assert call(home, "import_store", tmp_path / "all.jsonl").sessions == 0
    assert call(home, "notes") == [kept]


def test_a_refusal_names_its_cause(home, project, work):
    assert len(noted(home, project, "word " * 1600).text) == 7999
    assert len(home.brief(project).text) <= 2400
    with pytest.raises(UsageError, match="8,001 characters; the limit is 8,000"):
        noted(home, project, "x" * 4000, open=["y" * 4001])
    with pytest.raises(UsageError, match="empty"):
        noted(home, project, " ", open=[""])
    with pytest.raises(HoldoverError, match="no session here"):
        noted(home, home.folder("blog"))
    assert len(call(home, "notes")) == 1


def test_notes_of_an_excluded_project_are_not_shown(home, project, work):
    note = noted(home, project)
    home.configure(f"exclude = [{json.dumps(str(project))}]")
    assert call(home, "notes") == []
    assert home.run("note", "forget", note.id).returncode == 1


def test_case_69_a_resets_step_stays_with_its_work(home, project, work):
    blog = home.folder("blog")
    home.claude(blog).chat("Write a post")
    noted(home, project, author="agent", open=["The runbook"])
    env = {"CLAUDE_CODE_SESSION_ID": work.id}
    assert home.run("flag", "set", "just_reset", "--next", STEP, cwd=project, env=env).returncode == 0
    assert STEP not in json.dumps(home.brief(blog).to_dict())
    start = {"hook_event_name": "SessionStart", "source": "startup", "session_id": "new", "cwd": str(blog)}
    assert STEP not in home.run("hook", "claude-code", stdin=json.dumps(start)).stdout
    assert call(home, "flags") == []
    brief = home.brief(project)
    assert (brief.next_step.text, brief.todos[0].text) == (STEP, "The runbook")


def test_case_69_a_migrations_step_is_the_next_step(home, project, work):
    work.prompt("And the retries").api_error()
    call(home, "set_flag", "migration_phase", next="Backfill the orders", cwd=project)
    assert home.brief(project).next_step.text == "Backfill the orders (flag migration_phase)"
