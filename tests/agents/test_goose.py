"""Goose's traps: rows that a compaction writes anew, and settings that the user has switched off."""

import sqlite3
from contextlib import closing
from pathlib import Path

from tests.support import truth
from tests.wiring.settings import install, snapshot
from tests.wiring.test_server_and_skills import health

SAMPLE = Path(__file__).with_name("samples") / "goose"


def test_rows_that_are_written_anew_repeat_nothing_and_a_damaged_one_is_counted(tmp_path):
    home = truth.sample_home(SAMPLE, tmp_path / "home")
    home.sync()
    with closing(sqlite3.connect(next(home.path.rglob("sessions.db")))) as db, db:
        db.execute("UPDATE messages SET id = id + 100")
        db.execute("UPDATE messages SET content_json = '[{' WHERE id = 102")
    with home.library() as holdover:
        assert holdover.sync().skipped_lines == 1
        assert [truth.differences(holdover, each) for each in truth.truths(SAMPLE)] == [{}] * 4
        kinds = [event.kind for event in holdover.show("20261231_3").events]
    assert kinds == ["prompt", "reply", "summary", "prompt", "reply"]


def test_install_and_doctor_say_that_it_is_not_briefed_and_no_hints_are_written(home):
    (report,) = install(home, "goose")
    found = health(home, "goose")
    assert "not briefed by itself" in report.steps[0]
    assert "not briefed by itself" in found.notes[0].problem
    assert found.problems == []
    assert not any("hints" in path.name for path in snapshot(home))


def test_what_the_user_switched_off_is_named_and_stays_off(home):
    install(home, "goose")
    path = home.path / ".config/goose/config.yaml"
    path.write_text(path.read_text().replace("true", "false"))
    assert install(home, "goose")[0].files == []
    assert ["not enabled" in each.problem for each in health(home, "goose").problems] == [True, True]
