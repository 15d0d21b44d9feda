"""Going over the memories of a store of format 1, whose rules saved and superseded too readily.

What a person added, accepted, edited or said again stays as it is.
"""

from __future__ import annotations

import time
from dataclasses import replace

from holdover.keep import rules, voice
from holdover.keep.meaning import Meaning, is_prohibition
from holdover.keep.scope import is_users
from holdover.store import events, memories, sessions, withdrawing
from holdover.store.database import Database
from holdover.store.memories import Row
from holdover.store.viewer import UNRESTRICTED


def review(db: Database, until: float) -> None:
    for row in memories.stated_after(db, time.time()):
        memories.set_stated(db, row.id, memories.first_saved(db, row.id))
    for new in memories.every(db, memories.ACTIVE):
        if new.replaces is not None and memories.first_saved(db, new.id) <= until:
            for old in memories.superseded_by(db, new.id):
                _review_superseded(db, old, new)
    while unfounded := _unfounded(db, until):  # one that is brought back may be no better
        for row in unfounded:
            withdrawing.take_back(db, row, "proposed")


def _unfounded(db: Database, until: float) -> list[Row]:
    drawn = [row for row in memories.every(db, memories.ACTIVE) if row.at is not None]
    old = [row for row in drawn if memories.first_saved(db, row.id) <= until]
    return [row for row in old if memories.is_untouched(db, row.id) and not _is_founded(db, row)]


def _is_founded(db: Database, row: Row) -> bool:
    """Whether the user typed it as a lasting order. If its session has gone, nothing speaks against it."""
    stored = sessions.by_id(db, UNRESTRICTED, row.agent, row.session) if row.agent and row.session else None
    if not stored or row.at is None:
        return True
    if not is_users(db, stored):
        return False
    around = events.around(db, stored.number, row.at, rules.RECENT)
    prompt = next((event for event in around if event.at == row.at), None)
    if not prompt or prompt.kind != "prompt":
        return False  # read again, it is no longer among the user's prompts
    found = [each for each in rules.findings(around) if each.at == row.at and row.text in each.text]
    if not rules.reads_as_an_order(row.text):  # so a model chose it
        return rules.is_typed(row.text, prompt.text)
    # To drop a ban of the user's is worse than to keep one that was pasted.
    is_ban = is_prohibition(row.text) and voice.is_unconditional(row.text.lower())
    return any(each.sure or (each.own and is_ban) for each in found)


def _review_superseded(db: Database, old: Row, new: Row) -> None:
    earlier, later = Meaning(old.text), Meaning(new.text)
    if later.reverses(earlier):
        return
    if new.at is not None and memories.is_untouched(db, new.id):  # rules decided, and no longer may
        withdrawing.bring_back(db, old)
    elif (earlier.refused & later.wanted or earlier.wanted & later.refused) and not later.contradicts(
        earlier
    ):
        memories.save(db, replace(old, state="proposed"), "reopened", "")  # the user may have named it
