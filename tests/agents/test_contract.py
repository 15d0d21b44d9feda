"""What every agent's package must do, shown on the sessions that the real agent wrote."""

import shutil
from dataclasses import replace

import pytest

from holdover import agents
from tests.support import truth

SAMPLES = [(name, sample) for name in agents.PACKAGES for sample in truth.samples(name)]
every_sample = pytest.mark.parametrize(
    ("name", "sample"), SAMPLES, ids=[sample.name for _, sample in SAMPLES]
)


def everything(holdover):
    return {s.id: (replace(s, source_exists=None), holdover.show(s.id).events) for s in holdover.sessions()}


def contents(home):
    files = (path for path in home.path.rglob("*") if path.is_file() and home.data not in path.parents)
    # SQLite makes these two for any reader of a database in WAL mode.
    return {path: path.read_bytes() for path in files if not path.name.endswith(("-shm", "-wal"))}


@pytest.mark.parametrize("name", agents.PACKAGES)
def test_it_has_a_sample_and_knows_its_name(name, shared):
    assert name in dict(SAMPLES)
    assert agents.load(name).name == name


@every_sample
def test_each_session_matches_its_truth(name, sample, tmp_path):
    with truth.sample_home(sample, tmp_path / "home").library() as holdover:
        report = holdover.sync()
        assert (report.errors, report.skipped_lines) == ([], 0)
        assert {session.agent for session in holdover.sessions()} == {name}
        found = {t["session_id"]: truth.differences(holdover, t) for t in truth.truths(sample)}
    assert {session: wrong for session, wrong in found.items() if wrong} == {}


@every_sample
def test_reading_changes_nothing_and_repeats_nothing(name, sample, tmp_path):
    home = truth.sample_home(sample, tmp_path / "home")
    before = contents(home)
    assert home.sync().added > 0
    again = home.sync()
    assert (again.added, again.updated) == (0, 0)
    assert contents(home) == before


@every_sample
def test_a_better_reader_keeps_the_event_numbers(name, sample, tmp_path, monkeypatch):
    with truth.sample_home(sample, tmp_path / "home").library() as holdover:
        holdover.sync()
        before = everything(holdover)
        monkeypatch.setattr(agents.load(name), "version", 1000)
        assert holdover.sync().updated >= len(before)
        assert everything(holdover) == before


@every_sample
def test_sessions_outlive_their_sources(name, sample, tmp_path, monkeypatch):
    home = truth.sample_home(sample, tmp_path / "home")
    with home.library() as holdover:
        holdover.sync()
        before = everything(holdover)
        for folder in home.path.glob(".*"):
            shutil.rmtree(folder)
        monkeypatch.setattr(agents.load(name), "version", 1000)
        assert holdover.sync().errors == []
        assert everything(holdover) == before
        assert not any(session.source_exists for session in holdover.sessions())


@every_sample
def test_its_files_are_recognised_wherever_they_lie(name, sample, tmp_path, home):
    elsewhere = truth.sample_home(sample, tmp_path / "elsewhere")
    expected = {(session.agent, session.id) for session in elsewhere.sessions()}
    shutil.rmtree(elsewhere.data)
    assert home.sync(elsewhere.path).errors == []
    assert {(session.agent, session.id) for session in home.sessions()} >= expected
    assert {session.agent for session in home.sessions()} == {name}
