"""The store's sessions and events as agentmemory's Session and Observation."""

import ntpath
import time
from collections.abc import Iterator
from functools import cached_property

from holdover.api import Holdover
from holdover.compat.values import Json, present
from holdover.digest.model import Digest
from holdover.digest.prose import clip
from holdover.find.present import Presenter, entry, iso
from holdover.find.search.query import parse
from holdover.model import Event
from holdover.store import agentmemory, events, folders, recorded, sessions
from holdover.store.sessions import Filter, Stored

IDLE = 3600  # seconds after which a recorded session that never said it stopped is taken to have
CONCEPTS, FILES, DECISIONS = 6, 5, 3

# An event's type and importance, by its kind.
_KINDS = {
    "prompt": ("conversation", 7),
    "reply": ("conversation", 5),
    "question": ("conversation", 7),
    "command": ("command_run", 4),
    "edit": ("file_edit", 6),
    "plan": ("task", 6),
    "summary": ("discovery", 7),
    "tool": ("other", 3),
    "failure": ("error", 7),
}


class View:
    """What one request may see: no excluded project, and no other person's chat."""

    def __init__(self, holdover: Holdover) -> None:
        self.db = holdover.context.db
        self.viewer = holdover.context.viewer().in_own_chats()
        self._presenter = Presenter(self.db, holdover.env)

    def newest(self, wanted: Filter, limit: int = 0) -> Iterator[Stored]:
        return sessions.listed(self.db, self.viewer, wanted, limit)

    def find(self, session: str) -> Stored | None:
        """By its whole id: agentmemory has no prefixes."""
        return next(self.newest(Filter(id=session), limit=1), None)

    @cached_property
    def _roots(self) -> dict[str, str]:
        return {folder.path: folder.root or folder.path for folder in folders.every(self.db)}

    def project(self, stored: Stored) -> str:
        return agentmemory.project_name(self.db, stored) or self.project_at(stored.cwd or "")

    def project_at(self, folder: str) -> str:
        """A project's name is that of its repository's folder."""
        return ntpath.basename(self._roots.get(folder, folder))

    def folder_of(self, project: str) -> str | None:
        """Where the project with this name was last worked on. A path stands for itself."""
        if project.startswith(("/", "~")) or ntpath.isabs(project):
            return project
        named = [path for path in self._roots if self.project_at(path) == project]
        latest = sessions.latest_of_project(self.db, self.viewer, project, named)
        return latest.cwd if latest else next(filter(self.viewer.sees_folder, named), None)

    def is_excluded(self, project: str) -> bool:
        """Whether an excluded project has this name."""
        return any(self.project_at(path) == project for path in self.viewer.excluded)

    def status(self, stored: Stored) -> str:
        """The handoff skill knows no `interrupted`, and would pass over the work that most needs resuming."""
        if recorded.is_open(self.db, stored.number) and time.time() - stored.ended < IDLE:
            here = [stored.cwd] if stored.cwd else []
            later = self.newest(Filter(folders=here, started_after=stored.ended), limit=1)
            if not any(later) and stored.ending not in ("question", "done"):
                return "active"
        status = self._presenter.session(stored).status
        return "completed" if status == "interrupted" else status

    def session(self, stored: Stored, *, briefly: bool = False) -> Json:
        """`briefly` keeps just what it takes to choose a session, and its open question."""
        digest, status = sessions.digest(self.db, stored), self.status(stored)
        title = sessions.distinct_title(self.db, stored)
        least = present(
            id=stored.id,
            project=self.project(stored),
            cwd=stored.cwd or "",
            startedAt=iso(stored.started),
            endedAt=None if status == "active" else iso(stored.ended),
            status=status,
            observationCount=stored.events,
            title=title,
            summary=_summary(title, digest, briefly),
            concepts=_concepts(title, digest) if stored.ending != "empty" else [],
        )
        if briefly:
            return least
        return least | present(
            updatedAt=iso(stored.ended),
            firstPrompt=events.first_prompt(self.db, stored.number, 200),
            keyDecisions=[clip(line.text, 200) for line in digest.decisions[-DECISIONS:]],
            filesModified=digest.edited[:FILES],
            agent=stored.agent,
            ending=stored.ending,
        )


def observation(stored: Stored, digest: Digest, event: Event, most: int | None = None) -> Json:
    """`most` limits the narrative's length. That of the open question ends on the question."""
    data, narrative = event.data, entry(event).text
    kind, importance = _KINDS[event.kind]
    if data.get("exit") or data.get("failed") or data.get("ok") is False:
        kind, importance = "error", 6
    elif event.kind == "tool":
        kind = "file_read" if data.get("read") else "subagent" if data.get("delegates") else kind
    elif any(line.at == event.at for line in digest.decisions):
        importance = 8
    narrative = clip(narrative, most) if most else narrative
    facts = []
    if digest.question and digest.question.at == event.at:
        kind, importance, facts, asked = "conversation", 9, digest.question.options, _asked(digest)
        if event.kind == "question":
            narrative = asked
        elif not narrative.endswith(asked):
            narrative += f"\n\nOpen question: {asked}"
    channel = "user" if event.kind == "prompt" else "tool" if event.kind in ("command", "tool") else "agent"
    timestamp = iso(event.time or stored.started)
    return {
        "id": f"obs_{stored.number}_{event.at}",
        "sessionId": stored.id,
        "timestamp": timestamp,
        "type": kind,
        "title": clip(" ".join(narrative[:400].split()), 80),
        "facts": facts,
        "narrative": narrative,
        "concepts": [],
        "files": [event.text] if event.kind == "edit" else [data["read"]] if data.get("read") else [],
        "importance": importance,
        "origin": {"channel": channel, "capturedAt": timestamp},
    }


def observed(view: View, name: str) -> tuple[Stored, Event] | None:
    """The session and the event that an observation's id stands for."""
    prefix, *numbers = name.split("_")
    if prefix == "obs" and len(numbers) == 2 and all(n.isdecimal() and len(n) < 10 for n in numbers):
        for stored in view.newest(Filter(number=int(numbers[0]))):
            for event in events.around(view.db, stored.number, int(numbers[1])):
                return stored, event
    return None


def _asked(digest: Digest) -> str:
    """The open question, up to its last question mark."""
    text = digest.question.text if digest.question else ""
    return text[: text.rfind("?") + 1] or text


def _summary(title: str, digest: Digest, briefly: bool) -> str:
    result = digest.exchanges[-1].result if digest.exchanges and not briefly else None
    parts = [title, clip(result.line(160).text, 200) if result else ""]
    if digest.stop:
        parts.append("It stopped before its last turn was finished.")
    if digest.question:
        parts.append(f"Open question: {_asked(digest)}")
    return "\n".join(filter(None, parts))


def _concepts(title: str, digest: Digest) -> list[str]:
    names = [ntpath.basename(path).partition(".")[0] for path in digest.edited[:FILES]]
    words = parse(" ".join([title, *names])[:1000], "").words
    return sorted((word for word in words if len(word) > 1), key=words.__getitem__, reverse=True)[:CONCEPTS]
