"""A command's cost follows its length. Work is counted in calls and lines run, not timed."""

import sys

import pytest

from holdover.digest import shell
from holdover.digest.state import DigestState
from holdover.model import Event


def steps(command, status):
    count = 0

    def trace(*_):
        nonlocal count
        count += 1
        return trace

    event = Event("command", "key", 1.0, command, {"exit": status, "output": "1 failed"})
    shell.split.cache_clear()
    before = sys.gettrace()
    sys.settrace(trace)
    try:
        DigestState.begin("/shop").add(event)
    finally:
        sys.settrace(before)
    return count


@pytest.mark.parametrize("status", [0, 1])
@pytest.mark.parametrize(
    "unit", ["a && ", "a; ", "a || ", "a & ", "a | b\n", "pytest && ", "git -C $x add . && ", "a <<E\n'\nE\n"]
)
def test_case_55_four_times_the_command_is_four_times_the_work(unit, status):
    steps(unit * 2, status)  # patterns are compiled on first use
    assert steps(unit * 800, status) < 5 * steps(unit * 200, status)


def test_a_shift_is_no_heredoc():
    assert shell.programs("echo $((1<<3)) && make") == [["echo", "$((1<<3))"], ["make"]]
