"""A few rounds of each. benchmarks/survival.py runs hundreds."""

import sys

import pytest

from tests.survival.kills import WORK, crowd, kill_runs


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no fork")
@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@pytest.mark.parametrize("name", WORK)
def test_a_killed_run_ends_like_an_undisturbed_one(home, name):
    assert kill_runs(home, name, rounds=5, sessions=9) == []


def test_many_processes_write_to_a_new_store(home):
    assert crowd(home, 8) == []
