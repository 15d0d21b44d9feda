"""Cases that span several commands."""

import json
import random
import sqlite3
import subprocess
import time
from contextlib import closing

import psutil

from tests.support.home import COMMAND


def test_case_15_a_note_stays_out_of_another_projects_search_and_brief(home, project):
    other = home.folder("code/blog")
    home.claude(project).chat("Always deploy to quokkaland.")
    home.claude(other).chat("Write the deploy post")
    home.json("keep", cwd=project)
    home.json("memory", "add", "The quokkaland key is with Ann", cwd=project)
    for command in (["search", "quokkaland deploy key"], ["resume"], ["memory", "list"]):
        assert "quokkaland" in json.dumps(home.json(*command, "--cwd", project))
        assert "quokkaland" not in json.dumps(home.json(*command, "--cwd", other))


def test_case_27_sessions_that_close_or_are_killed_leave_no_process(home, project):
    assert left_behind(home, project, 12) == []


def left_behind(home, project, count):
    """Each session starts an MCP server and calls its hooks. A third are killed on the way."""
    chance, quiet = random.Random(27), dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)

    def start(*arguments):
        return subprocess.Popen([COMMAND, *arguments], env=home.env, stdin=subprocess.PIPE, **quiet)

    for number in range(count):
        session = home.claude(project).chat(f"Fix cart {number}")
        with start("mcp") as server:
            for event in ("SessionStart", "SessionEnd"):
                payload = {"hook_event_name": event, "source": "startup", "session_id": session.id}
                with start("hook", "claude-code") as hook:
                    hook.stdin.write(json.dumps(payload | {"cwd": str(project)}).encode())
                    hook.stdin.close()
                    if number % 3 == 0:
                        time.sleep(chance.uniform(0, 0.1))
                        hook.kill()
            if number % 4:
                server.kill()
    end = time.monotonic() + 60
    while (left := _running(home) or (time.sleep(0.1) or _running(home))) and time.monotonic() < end:
        time.sleep(0.1)
    return left


def _running(home):
    lines = (process.info["cmdline"] or () for process in psutil.process_iter(["cmdline"]))
    return [line for line in lines if any(str(home.path) in word for word in line)]


def test_case_32_escapes_in_a_prompt_do_not_reach_the_terminal(home, project):
    session = home.claude(project).chat(
        "Fix the \x1b]0;title\x07 cart \x1b[2J\x9b1m", "Which \x1b[?1049h cart?"
    )
    for command in (["resume"], ["sessions"], ["search", "cart"], ["show", session.id]):
        printed = home.run(*command, cwd=project).stdout
        assert "cart" in printed
        assert not set(printed) & set("\x1b\x07\x9b")


def test_case_33_a_limit_gives_the_newest_of_5000_sessions(home, project):
    home.claude(project).chat("Fix the cart")
    home.sync()
    with closing(sqlite3.connect(home.data / "holdover.db")) as db, db:
        for number in random.Random(33).sample(range(2, 5002), 5000):
            db.execute(
                """INSERT INTO sessions (number, agent, id, title, cwd, started, ended, ending)
                SELECT ?1, agent, 's' || ?1, title, cwd, started, ended + ?1, ending FROM sessions LIMIT 1""",
                [number],
            )
        db.execute(
            """INSERT INTO digests SELECT number, version, last_at, facts, gist, fold
            FROM sessions, digests WHERE number > 1 AND session = 1"""
        )
    listed = home.json("sessions", "--limit", 20, cwd=project)
    assert [session["id"] for session in listed] == [f"s{number}" for number in range(5001, 4981, -1)]
    assert len(json.dumps(listed)) < 15_000
