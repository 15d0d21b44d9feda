"""Weighing one session's findings against what is known. The caller holds the transaction."""

from __future__ import annotations

from functools import cached_property

from holdover.agents import memory_files
from holdover.digest.prose import sentences
from holdover.keep import editing
from holdover.keep.meaning import Meaning
from holdover.keep.records import Kept
from holdover.keep.shelf import present
from holdover.store import events, memories
from holdover.store.memories import ERASED, Row

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.agents.base import Env
    from holdover.keep.records import Finding
    from holdover.keep.shelf import Shelf
    from holdover.store.sessions import Stored

LONGEST_FILE = 200_000


class Keeper:
    def __init__(self, shelf: Shelf, env: Env, stored: Stored) -> None:
        self.shelf = shelf
        self.db = shelf.db
        self.env = env
        self.stored = stored
        self._changed: dict[str, Row] = {}
        self._meanings: dict[str, Meaning] = {}

    def result(self) -> Kept:
        changed = [present(self.db, row) for row in self._changed.values()]
        saved, proposed, superseded = (
            [memory for memory in changed if memory.state == state]
            for state in ("active", "proposed", "superseded")
        )
        return Kept(saved, proposed, superseded)

    def take(self, finding: Finding, *, reworded: bool = False) -> None:
        """A `reworded` finding is a model's, so it may repeat another from its event in any words."""
        new, stored = self._row(finding), self.stored
        if new is None:
            return
        meaning, known = self._meaning(new.text), self.shelf.rows("1")
        twins = [
            r for r in known if reworded and (r.agent, r.session, r.at) == (stored.agent, stored.id, new.at)
        ]
        # What was erased stays so. What has changed since does not go back to an earlier wording.
        settled = [row for row in known if row.state in ERASED or self._outranks(row, new)]
        if meaning.fingerprint() in memories.fingerprints(self.db, settled):
            return
        if any(row.state in ERASED for row in twins):
            return
        live = [row for row in known if row.state in ("active", "proposed")]
        opposed = [r for r in live if r.id == finding.supersedes or self._opposed(new, r)]
        if any(row.stated > new.stated and (row.state == "active" or not finding.sure) for row in opposed):
            return
        # A project may depart from a global memory, which still holds for the others.
        beaten = [
            r for r in opposed if (r.project is None) == (new.project is None) and r.stated <= new.stated
        ]
        peers = [row for row in live if row not in opposed and (new.project or not row.project)]
        same = [row for row in peers if meaning.repeats(self._meaning(row.text))]
        same += [row for row in twins if row in peers and self._overlap(meaning, row)]
        if same:
            new = self._restate(same[0], new)
        elif not opposed and any(meaning.repeats(written) for written in self._written):
            return
        else:
            new.replaces = next((row.id for row in beaten if row.state == "active"), None)
            new.project = new.project and self.shelf.settle()
            self._note(editing.save(self.db, new, "saved" if finding.sure else "proposed"))
        for old in beaten:
            if new.state == "active" or old.state == "proposed":
                self._note(editing.supersede(self.db, old, new))

    def _row(self, finding: Finding) -> Row | None:
        stored = self.stored
        evidence = events.around(self.db, stored.number, finding.at)
        if not evidence:  # the session has just been forgotten
            return None
        return Row(
            id=memories.new_id(),
            text=editing.cleaned(finding.text),
            kind=finding.kind,
            state="active" if finding.sure else "proposed",
            project=None if finding.is_global and not stored.chat else self.shelf.project.root,
            chat=stored.chat,
            stated=evidence[0].time or stored.ended,
            agent=stored.agent,
            session=stored.id,
            at=finding.at,
        )

    def _restate(self, row: Row, new: Row) -> Row:
        if row.state == "proposed" and new.state == "active":
            row = editing.save(
                self.db, row.replace(state="active", stated=max(row.stated, new.stated)), "saved"
            )
            return self._note(row)
        if new.stated > row.stated and (row.chat, row.state) == (new.chat, new.state):
            return editing.save(self.db, row.replace(stated=new.stated), "restated")
        return row

    def _outranks(self, row: Row, new: Row) -> bool:
        return row.stated > new.stated or (row.stated == new.stated and row.state == "superseded")

    def _opposed(self, new: Row, row: Row) -> bool:
        if (row.session, row.at) == (new.session, new.at):
            return False
        earlier, later = sorted((row, new), key=lambda each: each.stated)
        return self._meaning(later.text).contradicts(self._meaning(earlier.text))

    def _overlap(self, meaning: Meaning, row: Row) -> bool:
        other = self._meaning(row.text).every
        return len(meaning.every & other) > min(len(meaning.every), len(other)) / 2

    def _note(self, row: Row) -> Row:
        self._changed[row.id] = row
        return row

    def _meaning(self, text: str) -> Meaning:
        if text not in self._meanings:
            self._meanings[text] = Meaning(text)
        return self._meanings[text]

    @cached_property
    def _written(self) -> list[Meaning]:
        """What the agents' own memory files say, by sentence and by line."""
        project, found = self.shelf.project, set()
        for path in memory_files.paths(self.env, project.root, project.real):
            try:
                with open(path, encoding="utf-8", errors="replace") as file:
                    lines = file.read(LONGEST_FILE).splitlines()
            except OSError:
                continue
            for line in lines:
                found |= {line, *(sentence.bare for sentence in sentences(line.strip()))}
        return [Meaning(text) for text in found]
