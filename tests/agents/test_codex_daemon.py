"""Which of the daemon's threads are open, with stand-ins for its processes. tests/e2e has the real ones."""

import os
import subprocess
import sys
import time

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="a process is named after its link on Linux")

HOLDS = "import sys; held = [open(p) for p in sys.argv if p.endswith('.jsonl')]; print(flush=True); input()"
DAEMON = ("app-server", "--managed-daemon")


@pytest.fixture
def codex(home, project, tmp_path):
    """Starts a process named `codex`, which holds the rollouts among its arguments."""
    (program := tmp_path / "codex").symlink_to(os.path.realpath(sys.executable))
    started = []

    def start(*arguments, cwd=project, **env):
        command = [program, "-c", HOLDS, *arguments]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        started.append(process := subprocess.Popen(command, cwd=cwd, env=home.env | env, **pipes))
        process.stdout.readline()
        return process

    yield start
    for process in started:
        process.kill()
        process.communicate()


def active(home):
    return {session.id for session in home.sessions() if session.status == "active"}


def test_a_thread_is_open_for_as_long_as_its_window(home, project, codex):
    window = codex()
    session = home.codex(project).chat("Fix the total", "Round up?")
    codex(*DAEMON, session.path)
    assert active(home) == {session.id}
    window.kill()
    window.wait()
    assert active(home) == set()


def test_a_process_without_the_daemon_holds_only_what_is_open(home, project, codex):
    session = home.codex(project).chat("Fix the total", "Round up?")
    codex("app-server", session.path)
    assert active(home) == {session.id}


def test_no_later_window_script_or_window_of_another_home_keeps_a_thread_open(home, project, codex):
    codex(CODEX_HOME=str(home.folder("other")))
    codex("exec", "Tidy up")
    session = home.codex(project).chat("Fix the total", "Round up?")
    codex(*DAEMON, session.path)
    time.sleep(0.05)  # start times are rounded
    codex()
    assert active(home) == set()


def test_a_turn_without_a_window_runs_on_unless_it_waits_for_the_user(home, project, codex):
    working = home.codex(project).prompt("Test it").call("exec_command", cmd="make test")
    asking = home.codex(project).prompt("Plan it").call("request_user_input", questions=[])
    unapproved = home.codex(project).prompt("Push it")
    unapproved.script('tools.exec_command({cmd: "git push", sandbox_permissions: "require_escalated"})')
    stuck = home.codex(project).prompt("Build it").call("exec_command", cmd="make")
    os.utime(stuck.path, (time.time() - 3600,) * 2)
    codex(*DAEMON, *(session.path for session in (working, asking, unapproved, stuck)))
    assert active(home) == {working.id}
