"""A store that 0.2.0 wrote gets threads, and keeps its dismissals."""

import shutil
import subprocess
import sys

import pytest

from tests.support import released
from tests.support.home import Home
from tests.support.threads import call, grouped, two_threads

RECORD = """
import sys, time, holdover
with holdover.Holdover() as h:
    for name, prompt, ago in (("one", "Water the ferns", 900), ("two", "continue", 600)):
        for kind, text in (("prompt", prompt), ("edit", "/garden/plan.txt"), ("reply", "How often?")):
            h.record(name, kind, text, agent="bot", cwd=sys.argv[1], time=time.time() - ago)
"""


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    return released.unpack(tmp_path_factory.mktemp("released"))


@pytest.mark.parametrize("transcripts", ["kept", "gone", "elsewhere"])
def test_sessions_get_threads_and_keep_their_dismissals(home, project, tmp_path, old, transcripts):
    origin = Home(tmp_path / "origin") if transcripts == "elsewhere" else home
    work = two_threads(origin, project)
    origin.json("sessions", "--dismiss", work.other.id, env=old)
    if transcripts == "gone":
        shutil.rmtree(home.path / ".claude")
        shutil.rmtree(home.path / ".codex")
        home.json("sync", env=old)
    if transcripts == "elsewhere":
        origin.json("export", tmp_path / "all.jsonl", env=old)
        home.json("import", tmp_path / "all.jsonl", env=old)
        home.json("sessions", "--dismiss", work.other.id, env=old)
    assert grouped(home) == [[work.other.id], [work.first.id, work.second.id]]
    assert call(home, "threads")[0].state == "done"
    assert [loop.id for loop in call(home, "loops", dismissed=True)] == [work.other.id]
    text = home.brief(project, thread=work.first.id).text
    assert "payments table" in text and "pgbouncer" in text


def test_recorded_sessions_get_threads(home, project, old):
    subprocess.run([sys.executable, "-c", RECORD, project], env=home.env | old, check=True)
    home.json("sessions", "--dismiss", "two", env=old)
    [thread] = call(home, "threads")
    assert (thread.sessions, thread.state) == (["one", "two"], "done")


def test_exports_load_in_both_directions(home, project, tmp_path, old):
    work, file = two_threads(home, project), tmp_path / "all.jsonl"
    home.json("export", file, env=old)
    newer, older = Home(tmp_path / "newer"), Home(tmp_path / "older")
    assert newer.json("import", file)["sessions"] == 3
    assert call(newer, "rename_thread", work.first.id, "Queue").sessions == [work.first.id, work.second.id]
    newer.json("export", file)
    assert older.json("import", file, env=old)["sessions"] == 3
