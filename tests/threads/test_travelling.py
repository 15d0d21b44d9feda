"""The user's corrections in an export. tests/team/test_threads.py has them in a team store."""

import hashlib
import json
import shutil

import pytest

from tests.support.home import Home
from tests.support.threads import call, grouped, two_threads

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


@pytest.fixture
def work(home, project):
    return two_threads(home, project)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "all.jsonl"


def edit(file, change):
    """`change` gets each session's record."""
    records = [json.loads(line) for line in file.read_text().splitlines()[:-1]]
    for record in records:
        if record["type"] == "session":
            change(record)
    text = "".join(f"{json.dumps(record)}\n" for record in records)
    file.write_text(text + json.dumps({"type": "end", "sha256": hashlib.sha256(text.encode()).hexdigest()}))


@pytest.mark.parametrize("steps", ["sync import", "import sync"])
def test_a_new_store_gets_the_corrections_back(home, work, file, steps):
    call(home, "rename_thread", work.first.id, "Queue")
    call(home, "split_thread", work.second.id)
    call(home, "reopen_thread", work.second.id)
    call(home, "dismiss_loop", work.other.id)
    before = call(home, "threads")
    call(home, "export_store", file)
    shutil.rmtree(home.data)
    with home.library() as holdover:
        for step in steps.split():
            holdover.sync() if step == "sync" else holdover.import_store(file)
        assert holdover.threads() == before
        assert [thread.sessions for thread in holdover.threads(open=True)] == [[work.second.id]]
        assert holdover.import_store(file).sessions == 0


def test_an_older_word_does_not_replace_a_later_one(home, work, file):
    call(home, "rename_thread", work.first.id, "Old")
    call(home, "dismiss_loop", work.other.id)
    call(home, "export_store", file)
    call(home, "rename_thread", work.first.id, "New")
    call(home, "restore_loop", work.other.id)
    assert call(home, "import_store", file).sessions == 0
    footer, queue = call(home, "threads")
    assert (footer.state, queue.title) == ("open", "New")


def test_a_dismissal_does_not_cover_later_activity(home, work, file):
    call(home, "finish_thread", work.other.id)
    call(home, "export_store", file)
    shutil.rmtree(home.data)
    work.other.chat("Grey", "Light or dark grey?")
    call(home, "import_store", file)
    assert call(home, "threads")[0].state == "open"


def test_a_dismissal_without_marks_applies_too(home, work, file):
    call(home, "finish_thread", work.other.id)
    call(home, "export_store", file)
    edit(file, lambda record: record.pop("thread_marks", None))
    shutil.rmtree(home.data)
    assert call(home, "import_store", file).sessions == 1
    assert call(home, "threads", open=True) == []


def test_a_join_across_projects_holds_whichever_session_comes_first(home, project, tmp_path, file):
    early = home.claude(home.folder("api"), ago=9000).chat("Add the coupon endpoint")
    late = home.claude(project).chat("Show the discount in the basket")
    call(home, "join_threads", early.id, late.id)
    call(home, "export_store", file)
    whole = file.read_text()
    other = Home(tmp_path / "other")
    edit(file, lambda record: record.update(id="stranger") if record["id"] == early.id else None)
    call(other, "import_store", file)
    assert grouped(other) == [[late.id], ["stranger"]]
    file.write_text(whole)
    call(other, "import_store", file)
    assert grouped(other) == [[early.id, late.id], ["stranger"]]


def test_a_title_that_arrives_is_cleaned(home, work, file):
    call(home, "export_store", file)
    marks = {"changed": 1.0, "title": f"Queue\n\x1b[2J {TOKEN} {'long ' * 100}"}
    edit(file, lambda record: record.update(thread_marks=marks))
    call(home, "import_store", file)
    title = call(home, "threads")[0].title
    assert title.startswith("Queue") and len(title) <= 200 and not {"\n", "\x1b"} & set(title)
    assert TOKEN.encode() not in home.stored_bytes()


def test_a_correction_outranks_marks_from_a_clock_that_is_ahead(home, work, file):
    call(home, "export_store", file)
    edit(file, lambda record: record.update(thread_marks={"changed": 4e9, "title": "Ahead"}))
    call(home, "import_store", file)
    call(home, "rename_thread", work.other.id, "Footer")
    call(home, "import_store", file)
    assert [thread.title for thread in call(home, "threads")] == ["Footer", "Ahead"]


def test_a_colleagues_marks_touch_only_their_sessions(home, work, file):
    call(home, "export_store", file)
    before = call(home, "threads")
    mine = f"claude-code:{work.first.id}"
    marks = {"changed": 4e9, "title": "Ben's", "follows": mine, "briefed_on": mine}

    def as_bens(record):
        record.update(owner="ben", thread_marks=marks, dismissed=True)
        if record["id"] == work.second.id:
            record["id"] = "bens"

    edit(file, as_bens)
    call(home, "import_store", file)
    found = call(home, "threads")
    assert [thread for thread in found if thread.sessions != ["bens"]] == before
    assert [thread.title for thread in found if thread.sessions == ["bens"]] == ["Ben's"]
    refused = home.run("thread", "join", work.first.id, "bens")
    assert refused.returncode == 1 and "colleague's" in refused.stderr
    assert call(home, "threads") == found
