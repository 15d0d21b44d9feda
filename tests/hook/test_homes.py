"""An agent that has several folders of its own, as for two accounts."""

import pytest

QUESTION = "Should I round up or down?"
AGENTS = [("claude-code", "CLAUDE_CONFIG_DIR", ".claude"), ("codex", "CODEX_HOME", ".codex")]


def work_in(home, agent, usual, folder, project):
    """A session that is kept in `folder`."""
    session = (home.codex if agent == "codex" else home.claude)(project).chat("Fix the total", QUESTION)
    (home.path / usual).rename(home.path / folder)
    return session


@pytest.mark.parametrize("seen_by", ["install", "hook"])
@pytest.mark.parametrize("first_is_usual", [False, True])
@pytest.mark.parametrize(("agent", "variable", "usual"), AGENTS)
def test_case_67_the_work_of_one_folder_is_seen_from_another(
    hook, home, project, agent, variable, usual, first_is_usual, seen_by
):
    first = {} if first_is_usual else {variable: "~/first"}
    second = {variable: str(home.folder("second"))}
    session = work_in(home, agent, usual, usual if first_is_usual else "first", project)
    assert home.json("resume", cwd=project, env=second)["outcome"] == "none"
    if seen_by == "install":
        home.json("install", agent, env=first)
    else:
        hook(home.folder("other"), agent=agent, env=first)
    assert QUESTION in hook(project, agent=agent, env=second)
    found = home.json("resume", cwd=project)["session"]
    assert (found["id"], found["source_exists"]) == (session.id, True)


def test_case_67_a_session_that_a_limit_stopped_is_handed_over(hook, home, project):
    home.claude(project).prompt("Fix the negative total").edit("cart.py").api_error()
    (home.path / ".claude").rename(home.path / "first")
    home.json("install", "claude-code", env={"CLAUDE_CONFIG_DIR": "~/first"})
    told = hook(project, env={"CLAUDE_CONFIG_DIR": str(home.folder("second"))})
    assert "negative total" in told
    assert "limit" in told


@pytest.mark.parametrize("commands", [[("install", "--dry-run")], [("install",), ("uninstall",)]])
def test_case_67_a_folder_without_holdover_is_not_read(home, project, commands):
    work_in(home, "codex", ".codex", "first", project)
    home.sync()  # with no store, install would start an index, which may read the folder before uninstall
    for command in commands:
        home.json(*command, "codex", env={"CODEX_HOME": "~/first"})
    assert home.sessions() == []


def test_case_67_sessions_that_two_folders_share_are_read_once(home, project):
    home.claude(project).chat("Fix the total", QUESTION)
    (home.folder("second") / "projects").symlink_to(home.path / ".claude/projects")
    for env in ({}, {"CLAUDE_CONFIG_DIR": "~/second"}):
        home.json("install", "claude-code", env=env)
    assert home.sync().sessions == 1
    with home.library(CLAUDE_CONFIG_DIR="~/second") as holdover:
        report = holdover.sync()
    assert (report.added, report.updated) == (0, 0)
