"""What the live agent's `remember` may do. Nobody is asked first, so only the user's words carry weight.

The caller holds the transaction.
"""

from __future__ import annotations

import time
from dataclasses import dataclass, replace

from holdover.errors import HoldoverError, UsageError
from holdover.keep import changes, cues, editing, grounds
from holdover.keep.grounds import Grounds
from holdover.keep.known import Known
from holdover.keep.meaning import is_prohibition
from holdover.keep.scope import MemoryScope, is_users
from holdover.model import Event
from holdover.store import events, memories
from holdover.store.memories import ANY_STATE, ERASED, LIVE, Row
from holdover.store.sessions import Stored

NO_SESSION = "Holdover cannot tell which session this call comes from"
ELSEWHERE = "this session belongs to another project"
UNCONFIRMED = (
    "Only proposed, because {why}. Later sessions here may be shown it as unconfirmed. If the user did say "
    "it, call again in their own words; otherwise nothing more is needed."
)


@dataclass
class Outcome:
    """`result` tells the agent what was done, and why not more."""

    row: Row
    result: str


class LiveAgent:
    """`session` is the one that calls, if that is known. It `is_here` if it belongs to the scope."""

    def __init__(self, scope: MemoryScope, session: Stored | None, *, is_here: bool) -> None:
        self.scope = scope
        self.db = scope.db
        self.session = session
        self.known = Known(self.db, scope.rows(ANY_STATE))
        self.events: list[Event] = []
        self.powerless = ""  # why nothing in this session counts
        if not session:
            self.powerless = NO_SESSION
        elif not is_users(self.db, session):
            self.powerless = grounds.NOT_THE_USERS
        elif not is_here:
            self.powerless = ELSEWHERE
        else:
            undone = events.undone(self.db, session.number)
            self.events = [each for each in events.every(self.db, session.number) if each.at not in undone]

    def remember(
        self, text: str, kind: str, quote: str | None, replaces: str | None, *, is_global: bool
    ) -> Outcome:
        editing.check_place(self.scope, is_global=is_global)
        named = self._find(replaces) if replaces else None
        text = editing.cleaned(text or (named.text if named and named.state == "proposed" else ""))
        meaning, said = self.known.meaning(text), self._grounds(text, quote)
        notes = []
        if is_global and self.session and not self._is_for_everywhere(said):
            is_global = False
            editing.check_place(self.scope, is_global=False)
            notes.append("It is for this project only, as the user did not say that it holds for all.")
        new = Row(memories.new_id(), text, editing.checked_kind(kind), "proposed", None, None, time.time())
        if not is_global:
            new.project, new.chat = self.scope.settle(), self.scope.chat
        if self.session:
            new.agent, new.session = self.session.agent, self.session.id
        near = [row for row in self.known.near(meaning) if row.project is None or not is_global]
        if not said.lacking:
            new.at, new.stated = said.at, min(said.time or new.stated, new.stated)
            if any(self._overrules(row, new) for row in near):
                said = Grounds(lacking="the user has said otherwise since")
                new.at, new.stated = None, time.time()
        self._refuse_what_was_erased(new, said)
        twins = [row for row in near if self.known.meaning(row.text).is_worded_like(meaning)]
        twin = min(twins, key=lambda row: row.state != "active", default=None)
        if said.lacking:
            new.at = self._tool_behind(text, is_misquoted=bool(quote) and said.lacking == grounds.NOT_TYPED)
            outcome = self._propose(new, twin, named, said.lacking)
        else:
            outcome = self._save(new, twin, named, near, said)
        return replace(outcome, result=" ".join([outcome.result, *notes]))

    def withdraw(self, memory: str, quote: str | None) -> Outcome:
        """It is superseded and not erased, so that the user can bring it back."""
        row = self._find(memory)
        if why := self.powerless or self._against(row, quote).lacking:
            raise HoldoverError(
                f"nothing was withdrawn, because {why}. Ask the user whether to forget it, giving its exact "
                f"words, or they can run `holdover memory forget {memories.short_id(self.db, row.id)}`"
            )
        return Outcome(editing.save(self.db, replace(row, state="superseded"), "withdrawn"), "Withdrawn.")

    def _find(self, memory: str) -> Row:
        row = memories.find(self.db, self.scope.viewer, memory, LIVE)
        if row.id not in self.known.rows:
            raise UsageError(f"memory {memory} belongs to another project")
        return row

    def _grounds(self, text: str, quote: str | None) -> Grounds:
        if self.powerless:
            return Grounds(lacking=self.powerless)
        said = grounds.check(self.events, text, quote, by_user=True)
        is_proposed = any(row.text == text and row.state == "proposed" for row in self.known.rows.values())
        return (grounds.agreement(self.events, text) if said.lacking and is_proposed else None) or said

    def _tool_behind(self, text: str, *, is_misquoted: bool) -> int | None:
        """The tool call whose output may have planted it. No later agent is shown such a proposal.

        Not every output is stored, so words that are wrongly given as the user's are put down to the last.
        """
        calls = [each for each in reversed(self.events) if each.kind in ("command", "tool")]
        words = text.rstrip(".").casefold()
        holding = [each for each in calls if words in str(each.data.get("output", "")).casefold()]
        return next((each.at for each in holding or (calls if is_misquoted else ())), None)

    def _against(self, row: Row, quote: str | None) -> Grounds:
        said = grounds.against(self.events, row.text, quote)
        if not said.lacking and said.time < int(row.stated):  # an event's time may be rounded down
            return Grounds(lacking="that memory is newer than the user's words")
        return said

    def _is_for_everywhere(self, said: Grounds) -> bool:
        prompt = next((each.text.lower() for each in self.events if each.at == said.at), "")
        return bool(cues.EVERYWHERE.search(prompt)) and not cues.NOT_EVERYWHERE.search(prompt)

    def _overrules(self, row: Row, new: Row) -> bool:
        is_later = row.state == "active" and row.stated > new.stated
        return is_later and self.known.meaning(row.text).reverses(self.known.meaning(new.text))

    def _refuse_what_was_erased(self, new: Row, said: Grounds) -> None:
        """Only words that the user has typed since bring it back."""
        for row in self.known.once_worded(self.known.meaning(new.text)):
            if row.state in ERASED and said.time <= memories.last_changed(self.db, row.id):
                raise HoldoverError(f"the user has {row.state} that memory, so nothing was saved")

    def _propose(self, new: Row, twin: Row | None, named: Row | None, why: str) -> Outcome:
        if twin and twin.state == "active":
            return Outcome(twin, "Already in force; nothing was changed.")
        result = UNCONFIRMED.format(why=why)
        if named and named.state == "active":
            result += " The memory that it would replace stays in force."
            new.replaces = named.id if (named.project is None) == (new.project is None) else None
        return Outcome(twin or editing.save(self.db, new, "proposed"), result)

    def _save(self, new: Row, twin: Row | None, named: Row | None, near: list[Row], said: Grounds) -> Outcome:
        result = "Saved, and in force."
        meaning = self.known.meaning(new.text)
        beaten = [
            row for row in near if editing.gives_way(self.db, row, self.known.meaning(row.text), meaning)
        ]
        # The rules may have proposed the same sentence as it was typed.
        beaten += [
            row
            for row in self.known.from_event(new)
            if row.state == "proposed" and meaning.overlaps(self.known.meaning(row.text))
        ]
        if named and named != twin:
            if self._may_replace(named, new, said):
                beaten.insert(0, named)
            else:
                result += " The memory in `replaces` stays, as the user's words do not change it."
        # A project may depart from a global memory, which still holds for the others.
        beaten = [row for row in beaten if row != twin and (row.project is None) == (new.project is None)]
        new.state = "active"
        new.replaces = next((row.id for row in beaten if row.state == "active"), None)
        if twin and twin.state == "active":
            new = editing.save(self.db, replace(twin, stated=max(twin.stated, new.stated)), "restated")
        else:
            is_same_place = twin and (twin.project is None) == (new.project is None)
            new = editing.save(self.db, replace(new, id=twin.id) if twin and is_same_place else new, "saved")
        for old in {row.id: row for row in beaten}.values():
            editing.supersede(self.db, old, new)
        return Outcome(new, result)

    def _may_replace(self, old: Row, new: Row, said: Grounds) -> bool:
        """Whether the new memory changes the old one, or is about just the same and lifts no ban."""
        earlier, later = self.known.meaning(old.text), self.known.meaning(new.text)
        if old.state == "active" and said.time < int(old.stated):
            return False
        if changes.may_change(later, earlier) or earlier.repeats(later):
            return True
        if not self._against(old, said.words).lacking:
            return True
        return not is_prohibition(old.text) and changes.has_the_subject_of(later, earlier)
