"""Offering a model at `install`, and how the user's own program is then started."""

import json
import os
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.support.home import COMMAND

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs a pty and a script as a program")

CLAUDE = """\
import json, os, sys
if sys.argv[1:] == ["auth", "status"]:
    sys.exit(0 if "SIGNED_IN" in os.environ or "ANTHROPIC_API_KEY" in os.environ else 1)
with open(os.path.join(os.environ["HOME"], "call.json"), "w") as file:
    json.dump({"arguments": sys.argv, "env": dict(os.environ)}, file)
print('{"findings": []}')
"""


@pytest.fixture(autouse=True)
def claude(home):
    program = home.folder("bin") / "claude"
    program.write_text(f"#!{sys.executable}\n{CLAUDE}")
    program.chmod(0o755)
    home.env["PATH"] = f"{program.parent}{os.pathsep}{home.env['PATH']}"


@pytest.mark.parametrize(
    ("env", "gets_the_key"),
    [
        ({"SIGNED_IN": "1"}, False),
        ({}, True),
        ({"SIGNED_IN": "1", "ANTHROPIC_BASE_URL": "http://x.test"}, True),
    ],
)
def test_a_small_model_is_asked_on_the_sign_in(home, project, env, gets_the_key):
    home.configure('[keep]\nmodel = { agent = "claude-code" }\n')
    session = home.claude(project).chat("Fix the invoice.")
    inherited = {"ANTHROPIC_API_KEY": "dummy-key", "CLAUDE_CODE_ENTRYPOINT": "claude-vscode"}
    home.json("keep", "--session", session.id, env=inherited | env)
    call = json.loads((home.path / "call.json").read_text())
    assert call["arguments"][-2:] == ["--model", "haiku"]
    assert ("ANTHROPIC_API_KEY" in call["env"]) == gets_the_key
    assert "CLAUDE_CODE_ENTRYPOINT" not in call["env"]


def install(home, typed, *options, **env):
    """What `install` shows on a terminal."""
    ours, theirs = os.openpty()
    os.write(ours, f"{typed}\n".encode())
    command = [COMMAND, "install", "claude-code", *options]
    shown = b""
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=home.env | env) as process:
        os.close(theirs)
        with suppress(OSError):  # how Linux ends a pty
            while more := os.read(ours, 4096):
                shown += more
    os.close(ours)
    assert process.returncode == 0, shown
    return shown.decode()


@pytest.mark.parametrize(("typed", "name"), [("y", "haiku"), ("", None)])
def test_install_offers_it_once(home, typed, name):
    home.configure("# mine\n[keep]\npublish_skills = false")
    shown = install(home, typed)
    assert all(words in shown for words in ("what you typed", "your own quota", "Turn it on?"))
    assert "Turn it on?" not in install(home, "y")
    assert (json.loads(home.run("doctor", "--json").stdout)["model"] or {}).get("name") == name
    assert (home.data / "config.toml").read_text().startswith("# mine\n[keep]\npublish_skills = false")


def test_only_a_person_at_a_real_install_is_asked(home):
    assert "Turn it on?" not in home.run("install", "claude-code", stdin="y\n").stdout
    assert "Turn it on?" not in install(home, "y", "--dry-run")
    assert "Turn it on?" not in install(home, "y", CODEX_THREAD_ID="1")
    assert "Turn it on?" in install(home, "n")
