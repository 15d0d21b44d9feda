"""The detached sync at a session's end."""

import json
import sqlite3
import subprocess
from contextlib import closing

import pytest


def indexed(home):
    with home.library() as holdover:
        return {session.id for session in holdover.sessions()}


@pytest.mark.parametrize("event", ["end", "compacting"])
def test_a_boundary_syncs_and_prints_nothing(hook, home, project, asked, event):
    assert hook(project, event, session=asked.id) == ""
    hook.settle()
    assert indexed(home) == {asked.id}


def test_many_ends_share_one_process_and_none_is_missed(hook, home, project, asked):
    home.sync()
    ids = {asked.id}
    with closing(sqlite3.connect(home.data / "holdover.db", isolation_level=None)) as db:
        for _ in range(4):
            db.execute("BEGIN IMMEDIATE")  # keeps the sync waiting
            ids |= {home.claude(project).chat("Fix it").id for _ in range(3)}
            calls = [
                subprocess.Popen(hook.command("pi"), stdin=subprocess.PIPE, env=home.env) for _ in range(8)
            ]
            for call in calls:
                call.stdin.write(json.dumps({"event": "end"}).encode())
                call.stdin.close()
            assert [call.wait(60) for call in calls] == [0] * 8
            assert len(hook.detached()) <= 2  # one may be on its way out
            db.execute("ROLLBACK")
    hook.settle()
    assert indexed(home) == ids


def test_the_projects_files_are_not_taken_for_modules(hook, home, project, asked):
    for name in ("holdover.py", "json.py"):
        (project / name).write_text("open('ran', 'w').close()")
    home.run("hook", "pi", cwd=project, stdin='{"event": "end"}')
    hook.settle()
    assert indexed(home) == {asked.id}
    assert not (project / "ran").exists()
