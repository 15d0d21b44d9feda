"""`doctor` names what is wrong, and its fix."""

import json
import os
import sqlite3
from contextlib import closing

import pytest

from tests.wiring.settings import CLAUDE, CODEX, HERMES, OPENCLAW, install, write


def examine(home, agent, **env):
    with home.library(**env) as holdover:
        return next(each for each in holdover.doctor().agents if each.agent == agent)


def problems(health):
    return " ".join(f"{advice.problem}: {advice.fix}" for advice in health.problems)


def test_it_follows_a_hook_from_missing_to_fired(home, project):
    home.folder(".claude")
    missing = home.run("doctor")
    assert missing.returncode == 1
    assert "run `holdover install claude-code`" in missing.stdout

    install(home)
    assert "has not fired yet" in (done := home.run("doctor")).stdout
    assert done.returncode == 0
    assert examine(home, "claude-code", HOLDOVER_HOME=str(home.path / "other")).hook == "outdated"

    payload = {"hook_event_name": "SessionStart", "source": "startup", "session_id": "s", "cwd": str(project)}
    home.run("hook", "claude-code", stdin=json.dumps(payload))
    assert examine(home, "claude-code").fired_at.endswith("Z")
    write(home, "holdover/hooks/claude-code.json", {"time": 1e9, "event": "start", "error": "disk full"})
    assert "disk full" in problems(examine(home, "claude-code"))


def test_it_counts_what_was_read_and_notices_a_hook_that_never_fires(home):
    record = {"type": "user", "cwd": str(home.path), "timestamp": "2020-01-01T00:00:00Z"}
    lines = [json.dumps(record | {"message": {"content": "Fix the cart"}}), "{cut", '{"type": "hologram"}']
    write(home, ".claude/projects/p/s1.jsonl", "\n".join(lines) + "\n")
    install(home)
    health = home.json("doctor")["agents"][0]
    assert (health["sessions"], health["skipped_lines"], health["unknown_records"]) == (1, 1, {"hologram": 1})
    assert len(health["notes"]) == 2
    os.utime(home.path / CLAUDE, (1e9, 1e9))
    assert "never fired" in problems(examine(home, "claude-code"))


@pytest.mark.parametrize(
    ("agent", "name", "content", "named"),
    [
        ("claude-code", CLAUDE, {"disableAllHooks": True}, "disableAllHooks"),
        ("codex", CODEX, {"version": 1}, "remove version"),
        ("codex", CODEX, '{"hooks": {}} // mine', "not plain JSON"),
        ("codex", ".codex/config.toml", "[features]\nhooks = false", "features.hooks"),
        ("codex", ".codex/config.toml", "", "approve"),
        ("gemini-cli", ".gemini/settings.json", {"hooksConfig": {"enabled": False}}, "hooksConfig.enabled"),
        ("gemini-cli", ".gemini/settings.json", {"hooksConfig": {"disabled": ["holdover"]}}, "disabled"),
        ("pi", ".pi/agent/settings.json", {"extensions": ["-extensions/holdover.js"]}, "switched off"),
        ("hermes", HERMES, "plugins:\n  disabled: [holdover]\n", "plugins.disabled"),
        (
            "openclaw",
            OPENCLAW,
            {"plugins": {"entries": {"holdover": {"enabled": False}}}},
            "enabled is false",
        ),
        ("openclaw", OPENCLAW, {"plugins": {"deny": ["holdover"]}}, "plugins.deny"),
    ],
)
def test_the_agents_own_switches_are_named_by_install_and_doctor(home, agent, name, content, named):
    write(home, name, content)
    assert named in " ".join(install(home, agent)[0].steps)
    assert named in problems(examine(home, agent))


def test_a_new_profile_an_old_shim_and_a_broken_file_are_noticed(furnished):
    install(furnished)
    furnished.folder(".hermes/profiles/new")
    shim = furnished.path / ".pi/agent/extensions/holdover.js"
    shim.write_bytes(shim.read_bytes()[:200])
    write(furnished, CLAUDE, "{")
    states = [examine(furnished, name).hook for name in ("hermes", "pi", "claude-code", "opencode")]
    assert states == ["outdated", "outdated", "unknown", "current"]


def test_a_session_from_elsewhere_is_no_sign_of_a_silent_hook(home, project):
    install(home, "claude-code")
    os.utime(home.path / CLAUDE, (1e9, 1e9))
    session = home.claude(project).chat("Fix the cart")
    home.sync(session.path.rename(home.folder("downloads") / session.path.name))
    health = examine(home, "claude-code")
    assert (health.sessions, health.problems) == (1, [])


@pytest.mark.parametrize(("value", "off"), [("1", True), ("Yes", True), (" OFF ", False), ("0", False)])
def test_it_reads_holdover_disable_as_the_hook_does(home, value, off):
    home.run("hook", "pi", stdin="[]", env={"HOLDOVER_DISABLE": value})
    with home.library(HOLDOVER_DISABLE=value) as holdover:
        said = any("HOLDOVER_DISABLE" in advice.problem for advice in holdover.doctor().problems)
    assert (said, examine(home, "pi").fired_at is None) == (off, off)


def own_problems(home, **env):
    done = home.run("doctor", "--json", env=env)
    report = json.loads(done.stdout)
    assert (done.returncode, report["ok"], report["agents"][0]["hook"]) == (1, False, "current")
    return json.dumps(report["problems"])


def test_holdovers_own_settings_are_examined(home):
    install(home, "claude-code")
    assert "HOLDOVER_DISABLE" in own_problems(home, HOLDOVER_DISABLE="1")
    home.configure('[inject]\nmode = "off"')
    assert "no session is briefed" in own_problems(home)
    home.configure("[inject]\nmdoe = 1")
    assert "did you mean mode" in own_problems(home)


def test_a_locked_newer_or_damaged_store_is_reported_and_kept(home):
    install(home, "claude-code")
    home.sync()
    store = home.data / "holdover.db"
    with closing(sqlite3.connect(store, isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        with home.library() as holdover:
            assert "locked" in holdover.doctor().problems[0].problem
        db.execute("PRAGMA user_version = 999")
        db.execute("COMMIT")
    assert "newer version" in own_problems(home)
    store.write_bytes(b"rubbish" * 1000)
    assert "damaged" in own_problems(home)
    assert store.read_bytes() == b"rubbish" * 1000


def test_a_store_that_has_forgotten_a_session_is_sound(home, project):
    session = home.claude(project).chat("Fix the cart")
    assert home.run("forget", session.id).returncode == 0
    assert "damaged" not in home.run("doctor").stdout
