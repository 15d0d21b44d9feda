"""The command that the agents are given."""

import os
import subprocess
import sys
from dataclasses import replace

import pytest

from holdover import HoldoverError
from holdover.agents.setup import Command
from holdover.agents.wired import runs_hook
from holdover.wiring import program
from tests.wiring.settings import CLAUDE, install, load, snapshot, write

ODD = 'Zoë\'s $home "😀" `x`'


@pytest.mark.skipif(sys.platform == "win32", reason="needs sh")
def test_the_line_survives_any_path_and_succeeds_without_holdover(home):
    script = write(
        home, f"{ODD}/holdover", '#!/bin/sh\nprintf "%s|" "$HOLDOVER_HOME" "$@"; echo no >&2; exit 2'
    )
    script.chmod(0o755)
    command = Command("codex", [str(script)], {"HOLDOVER_HOME": ODD})
    assert runs_hook(command.line(), command.agent)

    def run():
        done = subprocess.run(["/bin/sh", "-c", command.line()], env={}, capture_output=True, check=False)
        return done.returncode, done.stdout.decode(), done.stderr

    assert run() == (0, f"{ODD}|hook|codex|", b"")
    script.unlink()
    assert run() == (0, "", b"")


def test_the_windows_line_is_quoted_for_powershell_and_known_again():
    command = Command("codex", [r"C:\Users\O'Neil x\holdover.exe"], {"HOLDOVER_HOME": r"D:\h"}, windows=True)
    assert "& 'C:/Users/O''Neil x/holdover.exe' hook codex" in command.line()
    assert runs_hook(command.line(), command.agent)
    assert not runs_hook(command.line(), "pi")
    with pytest.raises(HoldoverError, match="on Windows"):
        replace(command, program=[r"C:\100%\holdover.exe"]).line()


def test_holdover_home_is_passed_on_only_if_it_was_set(home):
    def line():
        return load(home, CLAUDE)["hooks"]["SessionStart"][0]["hooks"][0]["command"]

    install(home, "claude-code")
    assert "HOLDOVER_HOME" in line()
    install(home, "claude-code", HOLDOVER_HOME="")
    assert "HOLDOVER_HOME" not in line()


def test_without_a_script_it_is_python_and_the_module(home, monkeypatch):
    assert os.path.isabs(program.program()[0])
    monkeypatch.setattr(program.sysconfig, "get_path", lambda _: str(home.path))
    command = Command("pi", program.program())
    assert command.program == [sys.executable, "-P", "-m", "holdover"]
    assert runs_hook(command.line(), command.agent)
    program.check_lasting(home.env)


def test_an_environment_in_a_cache_is_refused(home, monkeypatch):
    monkeypatch.setattr(sys, "prefix", str(home.folder("cache/archive/env")))
    write(home, "cache/archive/env/CACHEDIR.TAG", "")
    program.check_lasting(home.env)
    write(home, "cache/CACHEDIR.TAG", "")
    before = snapshot(home)
    with pytest.raises(HoldoverError, match="uv tool install"):
        install(home, "codex")
    assert snapshot(home) == before
