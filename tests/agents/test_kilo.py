import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

SAMPLES = Path(__file__).with_name("samples")


def copy(sample, target):
    (database,) = (SAMPLES / sample).rglob("*.db")
    return shutil.copyfile(database, target)


@pytest.mark.parametrize(
    ("sample", "name", "agent"), [("kilo", "opencode.db", "kilo"), ("opencode-2", "kilo.db", "opencode")]
)
def test_a_database_is_told_by_what_it_holds_and_not_by_its_name(home, tmp_path, sample, name, agent):
    home.sync(copy(sample, tmp_path / name))
    assert {session.agent for session in home.sessions()} == {agent}


def test_one_from_before_kilos_own_tables_is_told_by_its_release(home, tmp_path):
    path = copy("kilo", tmp_path / "backup.db")
    with closing(sqlite3.connect(path)) as db:
        db.executescript("DROP TABLE kilo_board_message; DROP TABLE kilo_board")
    home.sync(path)
    assert {session.agent for session in home.sessions()} == {"kilo"}


def test_no_setting_is_made_before_its_first_start(home):
    folder = home.folder(".config/kilo")
    with home.library() as holdover:
        holdover.install("kilo")
        assert [path.name for path in folder.iterdir()] == ["plugins"]
        (found,) = (each for each in holdover.doctor().agents if each.agent == "kilo")
        assert any("start `kilo` once" in each.fix for each in found.problems)
        (folder / ".bash-permission-migrated").touch()
        holdover.install("kilo")
    assert "holdover" in (folder / "kilo.json").read_text(encoding="utf-8")
