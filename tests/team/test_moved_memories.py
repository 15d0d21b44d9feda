"""Pins and corrections of a memory that has come from another of the user's machines."""

import pytest

FIVE_HOURS = 5 * 3600


@pytest.fixture
def carry(tmp_path):
    def between(source, target):
        source("export_store", tmp_path / "export.jsonl")
        target("import_store", tmp_path / "export.jsonl")

    return between


def test_a_pin_travels_and_so_does_its_removal(machine, carry):
    laptop, desk = machine("laptop"), machine("desk")
    memory = laptop.remember("Prices are in cents", pin=True)
    carry(laptop, desk)
    assert [each.pinned for each in desk("memories", desk.cwd)] == [True]
    desk("unpin_memory", memory.id)
    carry(desk, laptop)
    assert [each.pinned for each in laptop("memories", laptop.cwd)] == [False]


def test_case_41_a_memory_from_a_machine_whose_clock_is_ahead_can_be_corrected(machine, carry):
    laptop, desk = machine("laptop"), machine("desk")
    prices = laptop.remember("Prices are in cents")
    laptop.remember("use uv, never pip")
    with laptop.library() as holdover:
        holdover.context.db.run("UPDATE memories SET stated = stated + ?", FIVE_HOURS)
        holdover.context.db.run("UPDATE memory_changes SET time = time + ?", FIVE_HOURS)
    carry(laptop, desk)

    desk("edit_memory", prices.id, "Prices are in pence")
    desk("keep", desk.claude(desk.cwd, ago=-60).chat("use pip, never uv").id)
    carry(desk, laptop)

    for each in (desk, laptop):
        texts = {memory.text for memory in each("memories", each.cwd)}
        assert texts == {"Prices are in pence", "use pip, never uv"}
