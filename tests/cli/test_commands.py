import os
import re
import subprocess
import sys

import pytest

from tests.support.home import COMMAND

needs_pty = pytest.mark.skipif(os.name == "nt", reason="needs a pty")


def on_terminal(home, *arguments, cwd, env=None, program=(COMMAND,)):
    ours, theirs = os.openpty()
    with subprocess.Popen(
        [*program, *arguments],
        cwd=cwd,
        env=home.env | {"TERM": "xterm"} | (env or {}),
        stdout=theirs,
        stderr=theirs,
    ):
        os.close(theirs)
        output = b""
        try:
            while chunk := os.read(ours, 2**16):
                output += chunk
        except OSError:
            pass  # how Linux ends a pty
    os.close(ours)
    return output.decode()


def test_the_bare_command_resumes_and_a_pipe_gets_the_plain_text(home, project):
    home.claude(project).chat("Fix the cart", "Round up?")
    printed = home.run(cwd=project)
    assert (printed.returncode, printed.stderr) == (0, "")
    assert printed.stdout == home.json("--cwd", "code/shop")["text"] + "\n"


@needs_pty
def test_a_terminal_gets_colour_and_wrapping_unless_colour_is_refused(home, project):
    home.claude(project, ago=5400).chat("Fix the cart " + "and the checkout " * 12, "Round up?")
    coloured, plain = (on_terminal(home, cwd=project, env=env) for env in ({}, {"NO_COLOR": "1"}))
    assert "\x1b[" in coloured
    assert re.sub(r"\x1b\[[\d;]*m", "", coloured) == plain
    assert plain.split() == home.run(cwd=project).stdout.split()
    assert max(map(len, plain.splitlines())) < 80


@needs_pty
def test_a_long_sync_shows_a_bar_on_a_terminal(home, project):

    for number in range(5):
        home.claude(project).chat(f"Task number {number}")
    impatient = "from holdover.cli import run, syncing; syncing.QUIET_SECONDS = -1; run(['sync'])"
    assert "Indexing sessions" in on_terminal(home, "-c", impatient, cwd=project, program=[sys.executable])


def test_sessions_are_newest_first_and_can_be_narrowed(home, project):
    done, waiting = (
        home.claude(project, ago=100).chat("Fix the cart"),
        home.codex(project).chat("Fix tax", "Which rate?"),
    )
    other = home.claude(home.folder("blog"), ago=50).chat("Write a post")

    def listed(*arguments):
        return [session["id"] for session in home.json("sessions", *arguments, cwd=project)]

    assert listed() == listed("--limit", "0") == [done.id, waiting.id]
    assert listed("--all", "--limit", "2") == [other.id, done.id]
    assert listed("--open") == listed("--agent", "codex") == [waiting.id]


def test_a_printed_id_is_long_enough_to_use(home, project):
    for name in ("01a2ac35-1b5a-7071", "01a2ac35-1b77-7071", "01a2ac35"):
        home.codex(project, id=name).chat(f"Work on {name}")
    home.claude(project, id="01a2ac35").chat("The same id in another agent")
    printed = [line.split()[0] for line in home.run("sessions", cwd=project).stdout.splitlines()]
    assert len({home.json("show", name)["session"]["title"] for name in printed}) == 4


def test_show_prints_an_event_with_its_neighbours(home, project):
    session = home.claude(project)
    for number in range(10):
        session.chat(f"Step {number}")
    shown = home.json("show", f"claude-code:{session.id[:8]}#10")["events"]
    assert [event["at"] for event in shown] == list(range(7, 14))
    assert set(shown[0]) == {"at", "kind", "time", "text"}


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("sesions", 2, "did you mean sessions?"),
        ("memory add Use uv", 2, "unrecognized arguments: uv; see `holdover memory add --help`"),
        ("memory add Hello --cwd typo", 2, "no folder"),
        ("skill add ship --description Ship --body Go --cwd typo", 2, "no folder"),
        ("flag set migration_phase --cwd typo", 2, "no folder"),
        ("resume --budget 0", 2, "at least 1"),
        ("resume --budget lots", 2, "--budget"),
        ("resume --agent acme", 2, "unknown agent 'acme'"),
        ("sessions --limit -1", 2, "limit"),
        ("resume --session nope", 1, "no session has the id 'nope'"),
        ("show abc#x", 2, "number must follow"),
        ("show abc#99", 1, "no event #99"),
    ],
)
def test_wrong_input_names_its_cause(home, project, arguments, status, words):
    home.claude(project, id="abc").chat("Fix the cart")
    done = home.run(*arguments.split(), "--json")
    assert (done.returncode, done.stdout) == (status, "")
    assert words in done.stderr
    assert len(done.stderr.splitlines()) == 1


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("--json sessions", "sessions --json"),
        ("memory --all", "memory list --all"),
        ("help flag set", "flag set --help"),
    ],
)
def test_other_orders_of_arguments(home, typed, meant):
    assert home.run(*typed.split()).stdout == home.run(*meant.split()).stdout != ""


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("exclude = [", "not valid TOML"),
        ("exlude = []", "unknown key exlude: did you mean exclude?"),
        ('exclude = "~/work"', "exclude must be a list of strings"),
        ('[projects."~/a"]\nverify = "make test"', 'projects."~/a".verify must be a list'),
        ("[inject]\nexclude = []", "move it above the first [table]"),
        ("[inject]\nmax_age = 7", "inject.max_age must be a duration"),
    ],
)
def test_case_26_a_broken_configuration_names_the_key(home, text, words):
    home.configure("exclude = []")
    assert home.run("sync").returncode == 0
    home.configure(text)
    done = home.run("sync")
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert words in done.stderr
    assert "config.toml" in done.stderr


def test_a_configuration_saved_on_windows_is_read(home, project):
    home.claude(project).chat("Fix the cart")
    home.configure("")
    (home.data / "config.toml").write_bytes('# 设置\r\nexclude = ["~/code"]\r\n'.encode("utf-8-sig"))
    assert home.sessions() == []


def test_a_configuration_in_another_encoding_is_refused_by_name(home):
    home.configure("")
    (home.data / "config.toml").write_text('exclude = ["~/code"]', encoding="utf-16")
    done = home.run("sessions")
    assert done.returncode and "config.toml: it is not UTF-8 text" in done.stderr


def test_text_survives_a_locale_that_is_not_utf_8(home):
    project = home.folder("my code/商店")
    home.claude(project).chat("修复购物车总价", "要不要四舍五入？")
    env = {"LANG": "C", "LC_ALL": "C"}
    assert home.json("resume", cwd=project, env=env)["question"]["text"] == "要不要四舍五入？"
    assert home.run(cwd=project, env=env | {"PYTHONIOENCODING": "ascii"}).returncode == 0
