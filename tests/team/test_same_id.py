"""Goose gives one id to different sessions on different machines."""

import time

ID = "20261231_1"


def begin(machine, prompt, ago):
    machine("record", ID, "prompt", prompt, agent="goose", cwd=machine.cwd, time=time.time() - ago)


def test_one_is_neither_taken_for_the_other_nor_erased_with_it(team):
    laptop, desk, empty = (team.join("ana", name) for name in ("laptop", "desk", "empty"))
    begin(laptop, "Fix the cart", 9000)
    begin(desk, "Restyle the footer", 5000)
    laptop("add_note", "The cart is half done", session=ID)
    laptop.push()
    assert ["same id" in error for error in desk.pull().errors] == [True] and desk("notes") == []
    laptop("forget", ID)
    desk.pull()
    empty.pull()
    begin(empty, "Write a post", 100)
    assert [each.title for each in desk.sessions() + empty.sessions()] == [
        "Restyle the footer",
        "Write a post",
    ]
