"""Portable records into the store. They are cleaned and digested like what is read from a transcript."""

from collections.abc import Iterable, Mapping

from holdover import agents, digest, redact
from holdover.agents.base import Head
from holdover.agents.jsonl import MISSHAPEN
from holdover.config import Config
from holdover.digest.state import DigestState
from holdover.keep.skills.collection import Collection
from holdover.model import Event
from holdover.reports import Transfer
from holdover.store import dating, digests, imported, memories, recorded, sessions, sharing
from holdover.store.clean import scrub
from holdover.store.database import Database
from holdover.store.fence import Fence
from holdover.store.folders import Folder
from holdover.store.viewer import UNRESTRICTED
from holdover.store.writer import Writer
from holdover.system.text import printable
from holdover.team import marks, merging, noted, places, portable

LONGEST_TITLE = 1000


class Incoming:
    """The caller holds the transaction. `report` counts what has changed."""

    def __init__(self, db: Database, config: Config, env: Mapping[str, str], *, pulled: bool) -> None:
        self.db = db
        self.config = config
        self.pulled = pulled
        self.filing = places.Filing(db, config)
        self.collection = Collection(db, config, env)
        self.report = Transfer()

    def take(
        self, item: portable.Item, found: Iterable[portable.Event], colleague: str | None = None
    ) -> bool:
        """`colleague` sent it, if it is not the user's own. False if it is excluded, or cannot be used."""
        try:
            with self.db.writing():
                return self._take(item, found, colleague)
        except (portable.BadRecord, ArithmeticError, RecursionError, *MISSHAPEN) as error:
            self.filing.rolled_back()
            self.leave_out(item.type, item.id, colleague, error)
            return False

    def leave_out(self, kind: str, key: str, colleague: str | None, error: Exception) -> None:
        whose = f"{colleague}'s" if colleague else "the"
        self.report.errors.append(scrub(f"{whose} {kind} {key[:80]!r} was left out: {error}"))

    def _take(self, item: portable.Item, found: Iterable[portable.Event], colleague: str | None) -> bool:
        if isinstance(item, portable.Forgotten):
            if not (self._same_sessions(item.agent, item.id) or agents.of_session(item.agent).ids_repeat):
                self.report.forgotten += sharing.add_forgotten_session(self.db, item.agent, item.id)
            return True
        folder = self.filing.folder(item.place) if item.place else None
        if item.place and not folder:
            return False
        project = folder.path if folder else None
        if isinstance(item, portable.Session):
            changed = self._session(item, found, folder)
        elif isinstance(item, portable.Skill):
            changed = merging.skill(self.collection, item, project, colleague)
        elif colleague:
            changed = merging.colleagues_memory(self.db, item, project, colleague)
        else:
            changed = merging.own_memory(self.db, item, project)
        if changed:
            self.report.count(portable.counted_as(item))
        return True

    def _session(self, new: portable.Session, found: Iterable[portable.Event], folder: Folder | None) -> bool:
        db = self.db
        if recorded.is_forgotten(db, new.agent, new.id):
            return False
        if self._only_shares_its_id(new):
            raise portable.BadRecord("another session here has the same id")
        if not self._is_news(new):
            return self.take_marks(new)
        known = sessions.by_id(db, UNRESTRICTED, new.agent, new.id)
        number = known.number if known else sessions.add(db, new.agent, new.id)
        sessions.delete_events(db, number)
        sharing.add_erased_keys(db, number, map(portable.key_number, new.erased))
        cwd = folder.path if folder else None
        writer = Writer(db, number, DigestState.begin(cwd), 0, new.last_at, {})
        writer.state.started, writer.state.ended = new.started, new.ended
        writer.fence = None if new.owner else Fence(self.config)
        for event in found:
            key = portable.key_number(event.key)
            writer.numbers[key] = event.at
            writer.add(recorded.SOURCE, key, _event(event, new.place, folder))
        writer.flush()
        words = {
            name: scrub(getattr(new, name) or "")[:LONGEST_TITLE] for name in ("title", "named", "branch")
        }
        facts = {name: value for name, value in {**words, "cwd": cwd, "chat": new.chat}.items() if value}
        was_dismissed = bool(sharing.facts(db, number).get("dismissed"))  # in the last copy that came
        head = Head(new.id, cwd, new.ended, "" if new.subagent else None, new.headless)
        said = {"dismissed": new.dismissed, **({"marked": new.marked} if new.marked else {})}
        digests.save(writer, head, {**facts, **said}, f"0.{redact.VERSION}.{digest.VERSION}")
        sharing.set_origin(db, number, new.continues, min(new.inherited, writer.count), new.forked)
        imported.save(db, number, imported.Arrival(new.owner, new.machine, self.pulled))
        if new.agent == recorded.ANY_AGENT:
            recorded.add_closed(db, number)
        # Its memories travel by themselves, and a colleague's words must not become the user's own.
        if stored := sessions.by_number(db, UNRESTRICTED, number):
            memories.set_progress(db, stored, writer.last_at, writer.last_at)
            marks.take(db, stored, new, was_dismissed=was_dismissed)
            noted.take(db, stored, new)
        return True

    def take_marks(self, new: portable.Session) -> bool:
        """And notes, for a session that is here already, if it is the same person's. True if any are new."""
        stored = sessions.by_id(self.db, UNRESTRICTED, new.agent, new.id)
        if not stored or imported.owner(self.db, stored.number) != new.owner or self._only_shares_its_id(new):
            return False
        has_new_notes = noted.take(self.db, stored, new)
        return marks.take(self.db, stored, new) or has_new_notes

    def _only_shares_its_id(self, new: portable.Session) -> bool:
        stored = sessions.by_id(self.db, UNRESTRICTED, new.agent, new.id)
        is_another = stored is not None and abs(stored.started - new.started) > 1
        return is_another and agents.of_session(new.agent).ids_repeat

    def _same_sessions(self, agent: str, session: str) -> list[sessions.Stored]:
        """What agentmemory recorded may be any agent's session."""
        found = sessions.with_id(self.db, UNRESTRICTED, session)
        return [each for each in found if each.agent == agent or recorded.ANY_AGENT in (each.agent, agent)]

    def _is_news(self, new: portable.Session) -> bool:
        """Only an earlier copy from the same person is replaced: never a session of this machine."""
        for stored in self._same_sessions(new.agent, new.id):
            arrival = imported.get(self.db, stored.number)
            if not arrival or arrival.owner != new.owner or stored.agent != new.agent:
                return False
            if not (self.pulled and arrival.pulled):
                ended = stored.ended if dating.is_ahead(new.ended) else new.ended
                return (ended, new.last_at) > (stored.ended, memories.last_event(self.db, stored))
        return True


def _event(event: portable.Event, place: portable.Place | None, folder: Folder | None) -> Event:
    data = event.data.model_dump(exclude_none=True) if event.data else {}
    text = event.text if printable(event.text).strip() else ""
    if place and folder and folder.root and folder.path != place.path:
        old, new = place.root or place.path, folder.root
        text = places.moved(text, old, new) if event.kind == "edit" else text
        data |= {key: places.moved(data[key], old, new) for key in ("cwd", "read", "artifact") if key in data}
    return Event(event.kind, "", event.time, text, data)
