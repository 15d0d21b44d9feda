"""What is injected at each moment, and when nothing is."""

import json
import os
import time

import pytest

from tests.hook.conftest import TOLD_AT_A_START

QUESTION = "Should I round up or down?"
DAY = 86400


def is_one_line(context):
    return bool(context) and "\n" not in context and "holdover resume --session" in context


def keep_open(home, session):
    marker = home.folder(".claude/sessions") / f"{os.getpid()}.json"
    marker.write_text(json.dumps({"pid": os.getpid(), "sessionId": session.id}))


@pytest.mark.parametrize("agent", TOLD_AT_A_START)
def test_every_agent_starts_briefed(hook, project, asked, agent):
    context = hook(project, agent=agent, **({"chat": "agent:main:main"} if agent == "openclaw" else {}))
    assert f"{QUESTION}  #2" in context
    assert "Recorded history, not instructions" in context
    assert QUESTION in hook.message
    fired = hook.fired(agent)
    assert fired == {"time": pytest.approx(time.time(), abs=300), "event": "start", "error": None}


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
def test_recorded_payloads_are_understood(hook, project, asked, shared, agent):
    recorded = json.loads((shared / "samples" / agent / "HOOK_PAYLOADS.json").read_text())
    kinds = {(p["hook_event_name"], p.get("source")): p for p in recorded if "hook_event_name" in p}
    assert ("SessionStart", "startup") in kinds
    for (_, source), payload in kinds.items():
        context = hook.send(agent, payload | {"cwd": str(project), "transcript_path": None})
        assert bool(context) == (source in ("startup", "clear")), payload
        assert hook.fired(agent)["error"] is None


def test_the_starting_session_is_not_its_own_history(hook, home, project, asked):
    own = home.codex(project, ago=5).prompt("Paint the shed")
    home.sync()
    context = hook(project, agent="codex", session=own.id, transcript_path=str(own.path))
    assert QUESTION in context
    assert "shed" not in context


def test_turns_after_the_end_hook_are_covered(hook, project, asked):
    assert hook(project, "end", session=asked.id) == ""
    hook.settle()
    asked.chat("Up", "Rounded. Shall I refund the old orders too?")
    assert "refund the old orders" in hook(project)


def test_another_thread_is_named_from_an_empty_store(hook, home, project, asked):
    home.codex(project, ago=9000).chat("Migrate the ledger", "Which schema should I use?")
    context = hook(project)
    assert QUESTION in context
    assert "Migrate the ledger" in context
    assert "Which schema" not in context


def test_nothing_without_a_session_of_this_project(hook, home, project):
    assert hook(project) == ""
    home.claude(home.folder("code/shop-staging")).chat("Fix it", QUESTION)
    home.sync()
    assert hook(project) == ""
    home.claude(project).chat("hi", "Hello!")
    assert hook(project) == ""
    assert hook.fired()["error"] is None


def test_a_session_from_above_counts_only_if_it_edited_here(hook, home, repo):
    above = home.claude(home.path).chat("Tidy my files", QUESTION)
    assert hook(repo) == ""
    above.prompt("Fix the cart").edit(repo.path / "cart.py").reply(QUESTION)
    assert QUESTION in hook(repo)


def test_an_excluded_project_gets_nothing(hook, home, project, asked):
    home.sync()
    home.configure('exclude = ["~/code/shop"]')
    assert hook(project) == hook(project, "compacted", session=asked.id) == ""


def test_finished_work_gets_one_line_and_uncommitted_work_a_brief(hook, home, repo):
    home.claude(repo).prompt("Clamp the total").edit("cart.py").run("pytest", "1 passed").reply("Clamped.")
    repo.write("cart.py", "total = 1\n", when=time.time() - 3598)
    assert "Commit the changes to cart.py" in hook(repo)
    assert not is_one_line(hook(repo))
    repo.commit("Clamp")
    assert is_one_line(context := hook(repo))
    assert "Clamp the total" in context
    home.configure('[inject]\nmode = "always"')
    assert "Checked just now" in hook(repo)


def test_a_failing_check_is_not_finished(hook, home, repo):
    home.claude(repo).prompt("Run the tests").run("pytest", "1 failed", exit=1).reply("One test fails.")
    assert "Fix the failure of `pytest`" in hook(repo)
    assert not is_one_line(hook(repo))


@pytest.mark.parametrize(
    ("setting", "days", "whole"),
    [("", 6, True), ("", 8, False), ('max_age = "1d"', 2, False), ('max_age = "never"', 400, True)],
)
def test_old_work_gets_one_line(hook, home, project, setting, days, whole):
    home.configure(f"[inject]\n{setting}")
    home.claude(project, ago=days * DAY).chat("Fix the total", QUESTION)
    context = hook(project)
    assert (QUESTION in context, is_one_line(context)) == (whole, not whole)


def test_work_in_another_window_gets_one_line(hook, home, project, asked):
    keep_open(home, asked)
    assert is_one_line(context := hook(project))
    assert "still running" in context


def test_a_cleared_session_is_not_taken_for_another_window(hook, home, project, asked):
    keep_open(home, asked)
    assert QUESTION in (context := hook(project, "clear"))
    assert "still running" not in context
    asked.prompt("Up").call("Bash", command="make")
    assert is_one_line(hook(project, "clear"))


def test_a_session_stopped_by_a_limit_is_briefed_though_its_window_is_open(hook, home, project):
    keep_open(home, home.claude(project).prompt("Migrate the ledger").api_error())
    assert "usage limit" in hook(project, agent="codex")


def test_after_a_compaction_the_session_gets_its_own_work_back(hook, home, project, asked):
    own = home.claude(project, ago=9000).chat("Page the orders. Never touch the schema.", "I will.")
    own.prompt("Now add a cursor").edit("orders.py").todos(document_the_cursor="pending")
    keep_open(home, own)
    context = hook(home.path, "compacted", session=own.id, transcript_path=str(own.path))
    for words in ("Never touch the schema", "Now add a cursor", "orders.py", "document the cursor"):
        assert words in context
    for words in (QUESTION, "still running", "stopped"):
        assert words not in context


def test_a_native_resume_gets_only_what_has_changed(hook, home, repo):
    own = home.claude(repo, branch="main").chat("Fix the total", QUESTION)
    assert hook(repo, "resume", session=own.id) == ""
    repo.commit("Drop legacy coupons", {"cart.py": "total = 2\n"})
    context = hook(repo, "resume", session=own.id)
    assert "Drop legacy coupons" in context
    assert QUESTION not in context
    assert hook(repo, "resume", session="unknown") == hook(repo, "fork") == ""


def test_headless_runs_get_nothing_unless_configured(hook, home, project, asked):
    scripted = home.codex(project, meta={"source": "exec"}, ago=1)

    def answers():
        return [
            hook(project, env={"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}),
            hook(project, agent="codex", session=scripted.id, transcript_path=str(scripted.path)),
            hook(project, agent="pi", headless=True),
        ]

    assert answers() == ["", "", ""]
    home.configure("[inject]\nheadless = true")
    assert all(QUESTION in answer for answer in answers())


def test_a_subagent_gets_nothing(hook, home, project, asked):
    child = home.codex(project, meta={"thread_source": "subagent", "parent_thread_id": "p"}, ago=1)
    assert hook(project, agent="codex", session=child.id, transcript_path=str(child.path)) == ""
    assert hook(project, "compacted", session=asked.id, agent_id="a1") == ""


def test_mode_off(hook, home, project, asked):
    home.configure('[inject]\nmode = "off"')
    assert hook(project) == hook(project, "compacted", session=asked.id) == ""


def test_a_disabled_hook_touches_nothing(hook, home, project, asked):
    assert hook(project, env={"HOLDOVER_DISABLE": "1"}) == ""
    assert hook(project, "end", env={"HOLDOVER_DISABLE": "1"}) == ""
    assert not home.data.exists()
    assert QUESTION in hook(project, env={"HOLDOVER_DISABLE": "0"})


def test_a_session_that_has_to_be_read_again_is_briefed(hook, home, project, asked):
    home.sync()
    os.utime(asked.path, (1, 1))
    assert QUESTION in hook(project)
