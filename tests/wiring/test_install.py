"""`install` and `uninstall` on real files."""

import errno
import os
import sys

import pytest

from holdover import agents, config
from holdover.wiring import saving
from holdover.wiring.timer import timer
from tests.wiring.settings import (
    CLAUDE,
    CODEX,
    HERMES,
    MINE,
    OPENCLAW,
    SETTINGS,
    install,
    load,
    snapshot,
    uninstall,
    write,
)

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links and permission bits")


def test_every_agent_is_wired_once_and_unwired_to_the_byte(furnished):
    before = snapshot(furnished)
    first = install(furnished)
    assert [each.agent for each in first if each.files] == list(agents.PACKAGES)
    wired = snapshot(furnished)
    assert [(each.files, each.error) for each in install(furnished)] == [([], None)] * len(first)
    assert snapshot(furnished) == wired
    assert len(uninstall(furnished)) == len(first)
    assert snapshot(furnished) == before
    assert uninstall(furnished) == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *((CLAUDE, text) for text in ("", "\n", "{}", "{ }\n", "\ufeff{\r\n}\r\n", '{"hooks": null}')),
        (CLAUDE, '{"hooks": {"SessionEnd": [], "Stop": []}, "key": "SECRET", "z": {}}'),
        (CLAUDE, '{\n  "hooks": {},\n  "key": "SECRET"\n}'),
        (CLAUDE, "// nothing yet"),
        (CODEX, '{"hooks": {"SessionStart": [{"hooks": []}]}}'),
        *((HERMES, text) for text in ("", "---\n", "{}\n", "plugins:\n", "plugins: ~\nkey: SECRET\n")),
        (HERMES, "plugins:\n  enabled: []\nkey: SECRET\n"),
        (OPENCLAW, "{plugins: {allow: [], entries: {}}}"),
    ],
)
def test_what_was_there_and_empty_comes_back(home, name, text):
    write(home, name, text)
    before = snapshot(home)
    assert install(home)[0].error is None
    assert b"holdover" in (home.path / name).read_bytes()
    assert b"SECRET" not in home.stored_bytes()
    uninstall(home)
    assert snapshot(home) == before


def test_only_agents_that_are_present_or_named_are_wired(home):
    assert home.run("install").returncode == 1
    assert snapshot(home) == {}
    home.folder(".codex")
    assert [each.agent for each in install(home)] == ["codex"]
    install(home, "pi", PI_CODING_AGENT_DIR=str(home.path / "elsewhere"))
    assert (home.path / "elsewhere/extensions/holdover.js").is_file()
    wrong = home.run("install", "claude-code", "acme")
    assert wrong.returncode == 2
    assert not (home.path / ".claude").exists()


def test_a_dry_run_shows_our_lines_and_writes_nothing(furnished):
    before = snapshot(furnished)
    shown = furnished.run("install", "--dry-run")
    assert shown.returncode == 0
    assert "+ hooks.SessionStart[1] = " in shown.stdout
    assert "Hooks need review" in shown.stdout
    assert "SECRET" not in shown.stdout + str(furnished.json("install", "--dry-run"))
    assert snapshot(furnished) == before
    assert not furnished.data.exists()


@pytest.mark.parametrize("content", [b"a: [SECRET", "a: é".encode("latin-1"), "a: 1".encode("utf-16")])
def test_a_file_that_cannot_be_parsed_stops_only_its_agent(furnished, content):
    bad = write(furnished, ".hermes/profiles/work/config.yaml", content)
    done = furnished.run("install")
    assert done.returncode == 1
    assert str(bad) in done.stderr
    assert "SECRET" not in done.stderr
    assert bad.read_bytes() == content
    assert not (furnished.path / ".hermes/plugins").exists()
    assert (furnished.path / HERMES).read_text() == SETTINGS[HERMES]
    assert len(load(furnished, CLAUDE)["hooks"]["SessionStart"]) == 2
    assert furnished.run("uninstall").returncode == 0


def test_a_write_that_fails_is_rolled_back(furnished, monkeypatch):
    def full_disk(path, content, real=saving.write_atomically):
        if "work" in path.split(os.sep)[-2:]:
            raise OSError(errno.ENOSPC, "No space left on device")
        real(path, content)

    before = snapshot(furnished)
    monkeypatch.setattr(saving, "write_atomically", full_disk)
    assert "No space left" in install(furnished, "hermes")[0].error
    assert snapshot(furnished) == before


def test_the_users_later_edits_survive(furnished):
    install(furnished, "claude-code")
    settings = load(furnished, CLAUDE)
    settings["hooks"]["SessionEnd"][0]["hooks"][0]["timeout"] = 30
    alike = [{"command": f"{prefix}holdover hook claude-code"} for prefix in ("notify && ", "echo ", "my-")]
    settings["hooks"]["PreCompact"][0]["hooks"] += alike
    write(furnished, CLAUDE, settings | {"model": "x"})
    assert install(furnished, "claude-code")[0].files == []
    uninstall(furnished)
    left = load(furnished, CLAUDE)
    assert left["hooks"] == {"SessionStart": [MINE], "PreCompact": [{"hooks": alike}]}
    assert left["model"] == "x"


def test_a_hook_from_an_earlier_place_is_updated_where_it_stands(home):
    old = {"hooks": [{"type": "command", "command": "'/old place/holdover' hook codex"}]}
    write(home, CODEX, {"hooks": {"SessionStart": [old, MINE, old]}})
    install(home)
    ours, mine = load(home, CODEX)["hooks"]["SessionStart"]
    assert mine == MINE
    assert "old place" not in ours["hooks"][0]["command"]


def test_uninstall_holds_later_codex_hooks_in_place_or_says_that_they_moved(home):
    install(home, "codex")
    settings = load(home, CODEX)
    settings["hooks"]["SessionStart"].append(MINE)
    settings["hooks"]["SessionEnd"][0]["hooks"] += MINE["hooks"]
    write(home, CODEX, settings)
    (step,) = uninstall(home)[0].steps
    assert "SessionEnd" in step
    assert load(home, CODEX)["hooks"] == {"SessionStart": [{"hooks": []}, MINE], "SessionEnd": [MINE]}


def test_a_file_of_the_same_name_that_is_not_ours_is_kept(home):
    path = write(home, ".pi/agent/extensions/holdover.js", "// my own holdover\n")
    assert "did not write it" in install(home)[0].error
    uninstall(home)
    assert path.read_text() == "// my own holdover\n"


def test_no_allowlist_is_begun(home):
    write(home, OPENCLAW, {"gateway": {}})
    install(home)
    assert list(load(home, OPENCLAW)["plugins"]) == ["entries"]


def test_uninstall_takes_the_compiled_plugin_and_works_with_a_broken_configuration(furnished):
    before = snapshot(furnished)
    install(furnished, "hermes")
    write(furnished, ".hermes/plugins/holdover/__pycache__/__init__.cpython-312.pyc", b"")
    furnished.configure("[inject")
    assert "config.toml" in furnished.run("install").stderr
    assert furnished.run("uninstall").returncode == 0
    assert snapshot(furnished) == before


@posix
def test_links_and_permissions_are_kept_and_a_read_only_file_is_refused(home):
    target = write(home, "dotfiles/claude.json", "{}\n")
    link = home.folder(".claude") / "settings.json"
    link.symlink_to(target)
    target.chmod(0o444)
    assert "read-only" in install(home)[0].error
    target.chmod(0o664)
    install(home)
    assert "SessionStart" in target.read_text()
    uninstall(home)
    assert (link.is_symlink(), target.read_text(), target.stat().st_mode & 0o777) == (True, "{}\n", 0o664)


@pytest.mark.parametrize("name", [".claude", ".gemini", ".pi", ".hermes", ".openclaw"])
def test_a_file_with_the_name_of_an_agents_folder_is_no_agent(home, name):
    write(home, name, "")
    home.folder(".codex")
    assert [(each.agent, each.error) for each in install(home)] == [("codex", None)]
    assert home.sync().errors == []
    assert [(each.agent, each.error) for each in uninstall(home)] == [("codex", None)]


def test_folders_that_cannot_be_listed_stop_only_their_agent(home):
    profiles = write(home, ".hermes/profiles", "")
    home.folder(".codex")
    expected = [("codex", None), ("hermes", f"{profiles}: Not a directory")]
    assert [(each.agent, each.error) for each in install(home)] == expected
    assert [(each.agent, each.error) for each in uninstall(home)] == expected


def test_the_timer_is_told_where_every_agents_files_are(home):
    env = home.env | {"OPENCLAW_PROFILE": "work", "OPENCODE_DB": "other.db", "API_KEY": "SECRET"}
    passed = timer(env, config.places(env), pinned=False).variables
    assert {"OPENCLAW_PROFILE", "OPENCODE_DB", "API_KEY"} - set(passed) == {"API_KEY"}
