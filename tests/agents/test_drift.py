"""An agent whose format has moved on is noticed, at a start and by `doctor`."""

import json

import pytest


def line_at_a_start(home, project):
    payload = {
        "hook_event_name": "SessionStart",
        "source": "startup",
        "session_id": "new",
        "cwd": str(project),
    }
    answer = json.loads(home.run("hook", "codex", stdin=json.dumps(payload)).stdout)
    assert "briefs may" not in json.dumps(answer.get("hookSpecificOutput"))
    return answer.get("systemMessage", "")


def problems(home):
    with home.library() as holdover:
        holdover.sync()
        health = next(each for each in holdover.doctor().agents if each.agent == "claude-code")
    return [advice.problem for advice in health.problems if "latest sessions" in advice.problem]


def new_kinds(home, project, ago):
    session = home.claude(project, ago=ago).prompt("Fix the total")
    for _ in range(4):
        session.row("turn_v2", text="It is fixed.")


def prompts_moved(home, project, ago):
    for later in (0, 100):
        home.claude(project, ago=ago - later).row("user", message={"parts": ["Fix it"]}).reply("It is fixed.")


def all_new(home, project, ago):
    session = home.claude(project)
    for speaker in ("person", "model", "person", "model"):
        session.raw({"v": 2, "speaker": speaker, "words": "Fix the total"})


@pytest.mark.parametrize(
    ("write", "words"),
    [(new_kinds, "unknown records"), (prompts_moved, "no prompt"), (all_new, "unknown records")],
)
def test_it_is_noticed_until_a_later_session_is_understood(home, project, write, words):
    home.claude(project, ago=9000).chat("Add the cart")
    write(home, project, 5000)
    said = line_at_a_start(home, project)
    assert "claude-code" in said and words in said and "doctor" in said
    assert [words in problem for problem in problems(home)] == [True]
    home.claude(project, ago=-10).chat("Add the footer")
    assert problems(home) == []


def test_ordinary_sessions_without_a_prompt_raise_no_alarm(home, project):
    home.claude(project, ago=9000).chat("Add the cart").row("novelty").chat("And a test")
    for ago in (7000, 6000):
        home.claude(project, ago=ago).prompt("<command-name>/init</command-name>").prompt(
            "Analyse the code", isMeta=True
        ).reply("Written.")
        closed = home.claude(project)
        for _ in range(4):
            closed.raw({"type": "file-history-snapshot", "snapshot": {}})
    assert problems(home) == [] and "doctor" not in line_at_a_start(home, project)
