"""The faults that matter most, on the open half of the scenarios. `benchmarks.keeping` scores all of them."""

import pytest

from tests.keep import scenarios


@pytest.mark.parametrize(("group", "fault"), [("paste", "saved"), ("occasion", "saved"), ("import", "bare")])
def test_no_scenario_puts_the_wrong_words_in_force(home, group, fault):
    chosen = [scenario for scenario in scenarios.read("open") if scenario["group"] == group]
    played = list(scenarios.outcomes(home, chosen))
    assert played and [scenario for scenario, outcome in played if outcome == fault] == []
