"""What the hook must not load: each of these costs more than all that it does."""

import json
import subprocess
import sys

import pytest

from tests.hook.conftest import TOLD_AT_A_START

HEAVY = {"pydantic", "rich", "mcp", "starlette", "apprise", "psycopg", "ruamel", "jinja2"}
LIST = "import json, sys; {}; print(json.dumps(sorted(sys.modules)), file=sys.stderr)"
MAIN = "from holdover.__main__ import main; main()"
PATIENT = "from holdover.hook import clock; clock.LIMITS = dataclasses.replace(clock.LIMITS, index_work=100)"
HOOK = f"import dataclasses; {PATIENT}; {MAIN}"


def loaded(home, code, *arguments, stdin="", env=None):
    command = [sys.executable, "-c", LIST.format(code), *arguments]
    done = subprocess.run(
        command, input=stdin, env=home.env | (env or {}), capture_output=True, text=True, check=True
    )
    return set(json.loads(done.stderr)), done.stdout


@pytest.mark.parametrize("agent", TOLD_AT_A_START)
def test_a_full_brief(hook, home, repo, agent):
    home.configure('[inject]\nmax_age = "30d"')
    home.claude(repo).prompt("Fix the total").edit("cart.py").run("pytest", exit=1).reply("Up, or down?")
    home.sync()
    own = home.codex(repo, ago=1)
    payload = json.dumps(
        hook.payload(repo, agent=agent, session=own.id, chat="agent:main:main" * (agent == "openclaw"))
    )
    modules, output = loaded(home, HOOK, "hook", agent, stdin=payload)
    assert "Checked just now" in output
    assert modules & (HEAVY | {"msgspec", "holdover.api", "holdover.cli", "holdover.store.writer"}) == set()


def test_an_end(hook, home, project):
    modules, _ = loaded(home, HOOK, "hook", "claude-code", stdin=json.dumps(hook.payload(project, "end")))
    assert modules & (HEAVY | {"holdover.hook.briefing"}) == set()


def test_a_disabled_hook(home):
    modules, _ = loaded(home, MAIN, "hook", "codex", env={"HOLDOVER_DISABLE": "1"})
    assert modules & (HEAVY | {"holdover.hook.call", "holdover.store"}) == set()


def test_case_66_a_session_of_a_folder_that_is_not_here_is_looked_at_once(hook, home, repo):
    home.claude("/not-here/app").prompt("Fix the feed").edit("feeds.py").reply("Fixed.")
    home.sync()
    payload = json.dumps(hook.payload(repo))
    starts = [loaded(home, HOOK, "hook", "claude-code", stdin=payload)[0] for _ in range(2)]
    assert ["holdover.find.traces" in modules for modules in starts] == [True, False]


def test_a_later_prompt(hook, home, project):
    payload = {
        "hook_event_name": "UserPromptSubmit",
        "session_id": "new",
        "cwd": str(project),
        "prompt": "Add a cart",
    }
    hook.send("claude-code", payload)
    modules, _ = loaded(home, MAIN, "hook", "claude-code", stdin=json.dumps(payload))
    assert modules & {"dataclasses", "sqlite3", "holdover.agents", "holdover.config"} == set()
