"""Weighing one session's findings against what is known. The caller holds the transaction."""

from __future__ import annotations

import time
from dataclasses import replace
from functools import cached_property

from holdover.agents import memory_files
from holdover.agents.base import Env
from holdover.digest.prose import sentences
from holdover.keep import changes, editing
from holdover.keep.known import Known
from holdover.keep.meaning import Meaning
from holdover.keep.records import Finding
from holdover.keep.scope import MemoryScope
from holdover.store import events, memories, withdrawing
from holdover.store.memories import ANY_STATE, ERASED, LIVE, Row
from holdover.store.sessions import Stored

LONGEST_FILE = 200_000


class Keeper:
    """It reads what is known once, so it lasts for one transaction. `changed` collects what it has done."""

    def __init__(self, scope: MemoryScope, env: Env, stored: Stored, changed: dict[str, Row]) -> None:
        self.scope = scope
        self.db = scope.db
        self.env = env
        self.stored = stored
        self._changed = changed

    def take(self, finding: Finding, *, reworded: bool = False) -> None:
        """A `reworded` finding is a model's, so it may repeat another from its event in any words."""
        new = self._row(finding)
        if new is None:
            return
        if finding.taken_back:  # it is still proposed, as the user may have meant another part of the prompt
            self._take_back(new)
        known = self._known
        meaning = known.meaning(new.text)
        if not reworded and self._was_judged_live(new, meaning):
            return
        twins = known.from_event(new) if reworded else []
        if any(self._outranks(row, new) for row in known.once_worded(meaning)):
            return
        if any(row.state in ERASED for row in twins):
            return
        named = known.rows.get(finding.supersedes or "")
        near = [row for row in known.near(meaning) if row != named]
        near += [named] if named and named.state in LIVE else []
        others = [row for row in near if (row.session, row.at) != (new.session, new.at)]
        if any(self._has_overruled(row, new) for row in others):
            return
        earlier = [row for row in others if row.stated <= new.stated]
        doubted = [
            row for row in earlier if row == named or changes.may_change(meaning, known.meaning(row.text))
        ]
        if finding.remark and not any(row.state == "active" for row in doubted):
            return
        peers = [row for row in near if row not in doubted and (new.project or not row.project)]
        same = [row for row in peers if meaning.repeats(known.meaning(row.text))]
        same += [row for row in twins if row in peers and meaning.overlaps(known.meaning(row.text))]
        # A project may depart from a global memory, which still holds for the others.
        rivals = [row for row in doubted if (row.project is None) == (new.project is None)]
        beaten = [row for row in rivals if self._gives_way(row, meaning)] if finding.own else []
        doubt = next((row.id for row in doubted if row.state == "active" and finding.own), None)
        if same:
            new = self._restate(same[0], new, doubt) if finding.own else same[0]
        elif not doubted and any(meaning.repeats(written) for written in self._written):
            return
        else:
            rivals.sort(key=lambda row: (row != named, row not in beaten, self._distance(meaning, row)))
            replaced = beaten if finding.sure else rivals
            new.replaces = next((row.id for row in replaced if row.state == "active"), None)
            new.project = new.project and self.scope.settle()
            self._save(new, "saved" if finding.sure else "proposed", None if finding.sure else doubt)
        for old in beaten:
            if new.state == "active" or old.state == "proposed":
                self._save(replace(old, state="superseded"), "superseded", new.id)

    def _row(self, finding: Finding) -> Row | None:
        stored = self.stored
        evidence = events.around(self.db, stored.number, finding.at)
        if not evidence or evidence[0].data.get("undone"):  # it has just been forgotten, or rewound
            return None
        is_global = finding.is_global and self.scope.viewer.is_owner
        return Row(
            id=memories.new_id(),
            text=editing.cleaned(finding.text),
            kind=finding.kind,
            state="active" if finding.sure else "proposed",
            project=None if is_global else self.scope.project.root,
            chat=None if is_global else stored.chat,
            # A clock that was ahead must not put a memory beyond correction.
            stated=min(evidence[0].time or stored.ended, stored.ended, time.time()),
            agent=stored.agent,
            session=stored.id,
            at=finding.at,
        )

    def _take_back(self, said: Row) -> None:
        """The session may have been kept between the words and the prompt that disowned them."""
        for row in self._known.from_event(said):
            if row.state == "active" and memories.is_untouched(self.db, row.id):
                self._changed[row.id] = withdrawing.take_back(self.db, row, "proposed")
        self._known = Known(self.db, self.scope.rows(ANY_STATE))

    def _restate(self, row: Row, new: Row, doubt: str | None) -> Row:
        again = replace(row, stated=max(row.stated, new.stated))
        if row.state == "proposed" and new.state == "active":
            # These are the words that put it in force, so it cites them.
            cited = {name: getattr(new, name) for name in ("text", "agent", "session", "at")}
            return self._save(replace(again, state="active", **cited), "saved")
        if row.state == "proposed" and doubt and row.id not in memories.doubting(self.db):
            return self._save(again, "proposed", doubt)
        if new.stated > row.stated and (row.chat, row.state) == (new.chat, new.state):
            self._known.note(editing.save(self.db, again, "restated"))
            return again
        return row

    def _outranks(self, row: Row, new: Row) -> bool:
        """What has changed since does not go back. What was erased stays so, until it is ordered anew."""
        if row.state in ERASED:
            return new.state != "active" or new.stated <= memories.last_changed(self.db, row.id)
        return row.stated > new.stated or (row.stated == new.stated and row.state == "superseded")

    def _has_overruled(self, row: Row, new: Row) -> bool:
        """Whether something said later has already turned this round."""
        if row.stated <= new.stated or (row.state == "proposed" and new.state == "active"):
            return False
        if new.project is None and row.project:
            return False
        return self._known.meaning(row.text).reverses(self._known.meaning(new.text))

    def _gives_way(self, row: Row, later: Meaning) -> bool:
        return later.reverses(self._known.meaning(row.text)) and not memories.is_pinned(self.db, row.id)

    def _distance(self, later: Meaning, row: Row) -> int:
        """How much the memory says that the later words do not speak of."""
        return len(self._known.meaning(row.text).topics - later.topics)

    def _was_judged_live(self, new: Row, meaning: Meaning) -> bool:
        """Whether the live agent has already drawn a memory from these words, perhaps in its own."""
        drawn = [row for row in self._known.from_event(new) if row.id not in self._changed]
        settled = [row for row in drawn if row.state in ("active", "superseded")]
        return any(meaning.overlaps(self._known.meaning(row.text)) for row in settled)

    def _save(self, row: Row, action: str, other: str | None = None) -> Row:
        self._known.note(editing.save(self.db, row, action, other))
        self._changed[row.id] = row
        return row

    @cached_property
    def _known(self) -> Known:
        return Known(self.db, self.scope.rows(ANY_STATE))

    @cached_property
    def _written(self) -> list[Meaning]:
        """What the agents' own memory files say, by sentence and by line."""
        project, found = self.scope.project, set()
        for path in memory_files.paths(self.env, project.root, project.real):
            try:
                with open(path, encoding="utf-8", errors="replace") as file:
                    lines = file.read(LONGEST_FILE).splitlines()
            except OSError:
                continue
            for line in lines:
                found |= {line, *(sentence.bare for sentence in sentences(line.strip()))}
        return [Meaning(text) for text in found]
