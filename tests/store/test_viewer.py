"""The rules on who sees what are written twice, in Python and in SQL. They must say the same."""

from dataclasses import replace
from itertools import product

import pytest

from holdover.store import sessions
from holdover.store.database import IN_MEMORY
from holdover.store.opening import open_database
from holdover.store.sessions import Filter
from holdover.store.viewer import UNRESTRICTED, Viewer

CHATS = {None, "mine", "also mine", "ana", "bo"}
OWNERS = {None, "mine", "also mine"}
FOLDERS = {None, "/shop", "/secret", "/replaced"}
OWNER = Viewer(excluded=frozenset({"/secret"}), owner_chats=("mine", "also mine"))


@pytest.fixture
def db():
    """A session for each chat in each folder."""
    made = open_database(IN_MEMORY)
    for chat, cwd in product(CHATS, FOLDERS):
        number = sessions.add(made, "bot", f"{chat} in {cwd}")
        made.run("UPDATE sessions SET chat = ?, cwd = ? WHERE number = ?", chat, cwd, number)
    yield made
    made.close()


def places(found):
    return {(stored.chat, stored.cwd) for stored in found}


@pytest.mark.parametrize(
    ("viewer", "chats", "folders"),
    [
        (OWNER, OWNERS, FOLDERS - {"/secret"}),
        (replace(OWNER, chat="mine"), OWNERS, FOLDERS - {"/secret"}),
        (replace(OWNER, chat="ana"), {"ana"}, FOLDERS - {"/secret"}),
        (replace(OWNER, chat="ana").including_excluded(), {"ana"}, FOLDERS),
        (replace(OWNER, every_chat=True), CHATS, FOLDERS - {"/secret"}),
        (UNRESTRICTED, CHATS, FOLDERS),
    ],
)
def test_python_and_sql_see_the_same(db, viewer, chats, folders):
    expected = set(product(chats, folders))
    assert {place for place in product(CHATS, FOLDERS) if viewer.sees(*place)} == expected
    assert places(sessions.every(db, viewer)) == expected
    assert places(sessions.listed(db, viewer, Filter())) == expected


def test_less_is_offered_than_is_seen(db):
    viewer = replace(OWNER, every_chat=True, set_aside=frozenset({"/replaced"})).without(["None in /shop"])
    assert places(sessions.offered(db, viewer, Filter())) == (
        set(product(OWNERS, FOLDERS - {"/secret"})) - {(None, "/replaced"), (None, "/shop")}
    )
