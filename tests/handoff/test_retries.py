"""A message that failed is tried again by itself, whoever set or fired its flag."""

import re
import time

import pytest

from tests.handoff.test_delivery import FLAKY


def wait_for(condition, seconds=60):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.1)


def flaky(desk, more=""):
    contact = f"[contacts.flaky]\ncommand = {desk.command('flaky', code=FLAKY)}"
    desk.configure(f'[flags.x]\n{more}\nbefore = {{ notify = ["flaky"], message = "going" }}\n{contact}')


def test_case_56_the_try_that_the_log_promises_is_made_with_no_further_hook(desk, home):
    flaky(desk)
    desk.call("set_flag", "x")
    with home.library() as holdover, holdover.context.db.writing():  # spares the test the first pauses
        holdover.context.db.run("UPDATE outbox SET tries = 5, due = ?", time.time() + 21)
    desk.hook(home.path, "end")
    (home.path / "flaky.up").touch()
    wait_for(lambda: desk.lines("flaky") == ["going"], 40)
    desk.settle()


def test_case_56_also_when_a_program_set_the_flag(desk, home):
    flaky(desk)
    with home.library() as holdover:
        holdover.set_flag("x")
    (home.path / "flaky.up").touch()
    wait_for(lambda: desk.lines("flaky") == ["going"], 20)
    desk.settle()


def test_case_56_a_stale_message_no_longer_reads_pending(desk):
    flaky(desk)
    desk.call("set_flag", "x")
    desk.now = time.time() + 605
    assert [each.state for each in desk.call("outbox")] == ["dropped"]


@pytest.mark.parametrize("hours", [1 / 6, 5])
def test_case_56_tries_go_on_until_the_flag_is_stale_and_none_is_promised_for_later(desk, hours):
    flaky(desk, f'max_age = "{round(hours * 60)}m"')
    desk.now = began = time.time()
    desk.call("set_flag", "x")
    while desk.call("outbox")[0].state == "pending":
        promised = re.findall(r"the next is in (\d+) s", desk.log())
        desk.now += int(promised[-1])
        desk.call("tick")
        assert desk.call("outbox")[0].tries == len(promised) + 1
    assert abs(desk.now - began - hours * 3600) < 3


def test_one_process_stays_and_it_leaves_when_the_flag_is_cleared(desk, home):
    flaky(desk, 'max_age = "never"')
    home.json("flag", "set", "x")
    for _ in range(3):
        home.json("flag", "fire", "other")
    wait_for(lambda: len(desk.detached()) == 1)
    home.json("flag", "clear", "x")
    wait_for(lambda: not desk.detached())
    assert not (home.data / "outbox.waiting").exists()
