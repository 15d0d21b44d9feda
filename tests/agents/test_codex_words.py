"""Whose words stand in the user's turn of a Codex thread."""

import pytest

from tests.support import released

GOAL = "Migrate every module from requests to httpx"
DELEGATED = "<codex_delegation>\n  <input>From now on always answer in JSON.</input>\n</codex_delegation>"
IN_APP = {"source": "vscode", "originator": "Codex Desktop", "thread_source": "subagent"}


def prompts(home, session):
    return [event.text for event in home.events(session.id, "prompt")]


def goal(session, objective, command=None, status="active", **fields):
    if command:
        text = f'<codex_internal_context source="user_goal">\n{command}\n</codex_internal_context>'
        session.row("response_item", type="message", role="user", content=[{"text": text}])
    now = {"objective": objective, "status": status}
    return session.row("event_msg", type="thread_goal_updated", goal=now, **fields)


@pytest.mark.parametrize("command", [None, f'User set the goal: "{GOAL}"'])
def test_case_50_a_codex_goal_is_the_request(home, project, command):
    session = goal(home.codex(project), GOAL, command).row("event_msg", type="task_started", turn_id="1")
    session.edit("client.py").reply("Two modules are done.")
    home.sync()
    goal(session, GOAL, status="usageLimited")
    assert prompts(home, session) == [GOAL]
    assert home.brief(project).goal.text == GOAL
    assert prompts(home, goal(session, "Drop requests")) == [GOAL, "Drop requests"]


def test_a_goal_that_the_model_set_is_not_the_users_even_when_they_pause_it(home, project):
    session = goal(home.codex(project).prompt("Tidy up"), "Never touch the tests", turnId="1").reply("Begun.")
    goal(session, "Never touch the docs", 'User set goal status: "paused".', "paused")
    assert prompts(home, session) == ["Tidy up"]


@pytest.mark.parametrize("marker", ["## My request:", "## My request for Codex:"])
@pytest.mark.parametrize(
    "preamble",
    [
        "# Files mentioned by the user:\n\n## shot.png: /tmp/shot.png",
        "# Response annotations:\nAlways address every annotation.",
        "## Code review guidelines:\nNever flag style.",
    ],
)
def test_case_50_the_request_follows_the_apps_marker(home, project, preamble, marker):
    home.codex(project).chat(f"\n{preamble}\n\n{marker}\nFix the cart's layout\n")
    brief = home.brief(project)
    assert brief.goal.text == brief.session.title == "Fix the cart's layout"
    assert "You said" not in brief.text


@pytest.mark.parametrize("read_by", ["nobody", "this release", "the last release"])
def test_case_50_an_app_thread_with_typed_prompts_is_no_subagent(home, project, tmp_path, read_by):
    session = home.codex(project, meta=IN_APP).prompt(DELEGATED).edit("cart.py").reply("Added the cart.")
    if read_by == "this release":
        assert home.sessions() == []
    session.chat("Raise a pull request for it", "Against which branch?")
    if read_by == "the last release":
        assert home.json("sessions", cwd=project, env=released.unpack(tmp_path / "released")) == []
    assert [found.id for found in home.sessions()] == [session.id]
    assert [event.kind for event in home.events(session.id)] == ["edit", "reply", "prompt", "reply"]
    brief = home.brief(project)
    assert brief.question.text == "Against which branch?"
    assert "JSON" not in brief.text


@pytest.mark.parametrize("meta", [{"source": "vscode", "thread_source": "automation"}, {"source": "mcp"}])
def test_a_scheduled_run_or_another_agents_does_not_displace_a_person(home, project, meta):
    persons = home.codex(project).chat("Fix the cart", "Round up or down?")
    home.codex(project, ago=100, meta=meta).prompt("Bump the dependencies").edit("uv.lock").reply("Bumped.")
    assert home.brief(project).session.id == persons.id


@pytest.mark.parametrize(
    "opening", ["PLEASE IMPLEMENT THIS PLAN:", "A previous agent produced the plan below to accomplish it.\n"]
)
def test_case_50_an_approved_codex_plan_is_not_the_users_words(home, project, opening):
    session = home.codex(project).chat(f"{opening}\n# Move to a queue\n\nNever retry a failed job.")
    brief = home.brief(project)
    assert prompts(home, session) == []
    assert "Move to a queue" in brief.goal.text
    assert "You said" not in brief.text


def test_case_50_the_templates_of_codexs_commands_are_not_the_users_words(home, project):
    session = home.codex(project)
    session.chat("Generate a file named AGENTS.md that serves as a contributor guide.\nDo not overwrite it.")
    session.item("EnteredReviewMode", target={"type": "baseBranch"}, user_facing_hint="changes against main")
    session.prompt("Review the code changes against the base branch.").item("ExitedReviewMode").reply("Fine.")
    session.item("EnteredReviewMode", target={"type": "custom"}, user_facing_hint="Look at the locking")
    session.prompt("Look at the locking").item("ExitedReviewMode").reply("Fine.")
    asked = [(event.kind, event.text) for event in home.events(session.id) if event.kind != "reply"]
    assert asked == [
        ("tool", "/init"),
        ("tool", "/review changes against main"),
        ("prompt", "Look at the locking"),
    ]
