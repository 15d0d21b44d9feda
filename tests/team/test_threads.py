"""The user's corrections of threads, between machines."""

import shutil

import pytest

from tests.support.threads import grouped, two_threads


@pytest.fixture
def laptop(team):
    return team.join("ana", "laptop")


@pytest.fixture
def work(laptop):
    made = two_threads(laptop, laptop.cwd)
    laptop.push()
    return made


def titles(machine):
    return [thread.title for thread in machine("threads")]


@pytest.mark.parametrize("role", ["ana", "ben"])
def test_a_correction_makes_a_session_due(team, laptop, work, role):
    desk = team.join(role, "desk")
    desk.pull()
    laptop("rename_thread", work.first.id, "Queue")
    laptop("split_thread", work.second.id)
    laptop("finish_thread", work.other.id)
    assert laptop.push().sessions == 3
    assert laptop.push().sessions == 0
    desk.pull()
    assert (grouped(desk), titles(desk)) == (grouped(laptop), titles(laptop))
    assert desk("threads")[0].state == "done"


def test_a_correction_of_a_pulled_session_goes_back(team, laptop, work):
    desk = team.join("ana", "desk")
    desk.pull()
    assert desk.push().sessions == 0
    desk("rename_thread", work.first.id, "Queue")
    desk("finish_thread", work.other.id)
    assert desk.push().sessions == 3
    assert desk.push().sessions == 0
    laptop.pull()
    assert titles(laptop)[1] == "Queue"
    assert laptop("threads", open=True) == []
    for machine in (laptop, desk):
        machine.push()
        machine.pull()
    assert laptop.push().sessions == desk.push().sessions == 0
    assert len(desk("show", work.first.id).events) == 3


def test_a_push_does_not_write_over_later_marks(team, laptop, work):
    desk = team.join("ana", "desk")
    desk.pull()
    desk("rename_thread", work.other.id, "Footer")
    desk.push()
    work.other.chat("Grey", "Light or dark grey?")
    laptop.push()
    spare = team.join("ana", "spare")
    spare.pull()
    assert titles(spare)[0] == titles(laptop)[0] == "Footer"
    assert spare("threads")[0].question.text == "Light or dark grey?"


def test_a_pull_corrects_sessions_that_this_machine_has_read_itself(team, laptop, work):
    desk = team.join("ana", "desk")
    shutil.copytree(laptop.path / ".claude", desk.path / ".claude")
    desk.sync()
    laptop("rename_thread", work.other.id, "Footer")
    laptop("finish_thread", work.other.id)
    laptop.push()
    desk.pull()
    assert (titles(desk)[0], desk("threads")[0].state) == ("Footer", "done")


def test_what_the_user_says_of_a_colleagues_thread_stays_here(team, laptop, work):
    ben = team.join("ben", "bens")
    ben.pull()
    ben("finish_thread", work.other.id)
    assert ben.push().sessions == 0
    laptop("rename_thread", work.other.id, "Footer")
    laptop.push()
    ben.pull()
    laptop.pull()
    assert (titles(ben)[0], ben("threads")[0].state) == ("Footer", "done")
    assert laptop("threads")[0].state == "open"


def test_notes_are_shared_and_forgotten_everywhere(team, laptop, work):
    desk, ben = team.join("ana", "desk"), team.join("ben", "office")
    first = laptop("add_note", "Halfway through", session=work.second.id)
    assert laptop.push().sessions == 1
    desk.pull()
    second = desk("add_note", next="Write the runbook", session=work.second.id)
    assert (desk.push().sessions, desk.push().sessions) == (1, 0)
    laptop("forget_note", first.id)
    for machine in (laptop, desk, ben):
        machine.push()
        machine.pull()
        assert [note.id for note in machine("notes")] == [second.id]
    laptop.push()  # what it has learnt makes the session due once more
    desk.pull()
    assert laptop.push().sessions == desk.push().sessions == 0
    assert "(by ana, " in ben("resume", thread=work.second.id).text
