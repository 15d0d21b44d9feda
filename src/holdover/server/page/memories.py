"""The view of the memories, and what can be done to one there."""

from dataclasses import replace
from functools import cache

from holdover.errors import HoldoverError, UsageError
from holdover.keep.doubts import Doubts
from holdover.keep.records import KINDS, MAX_TEXT
from holdover.keep.scope import MemoryScope, present
from holdover.model import Memory
from holdover.reports import MemoryChange
from holdover.server.page.outcomes import Outcome
from holdover.server.page.request import PER_GROUP, PER_PAGE, PageRequest
from holdover.store import browse
from holdover.store import memories as table
from holdover.store.memories import Row
from holdover.store.viewer import UNRESTRICTED

STATES = ("proposed", "active", "superseded")
SAVED = {
    "proposed": "Saved. It is still a proposal, and needs accepting before agents are told it.",
    "active": "Saved.",
    "superseded": "Saved. It is still superseded, so agents are not told it.",
}


def view(page: PageRequest) -> str:
    """Proposals, then those in use; or a page of one state."""
    db, shown, skip = page.db, page.choice("show", "", *STATES), page.number("skip")
    groups = []
    for state in [shown] if shown else STATES[:2]:
        size = PER_GROUP if state == "proposed" and not shown else PER_PAGE  # or they would bury those in use
        found = table.page(db, page.viewer, state, skip, size + 1)
        listed = found[:size]
        doubts = _doubts(page, listed) if state == "active" else {}
        rows = []
        for row in listed:
            memory = replace(present(db, row), doubts=doubts.get(row.id, []))
            history = page.holdover.memory_history(row.id)
            replaced = old.text if (old := table.get(db, row.replaces)) else ""
            rows.append((memory, history, replaced, _fate(page, history) if state == "superseded" else ""))
        more = page.but(skip=skip + size) if shown else page.but(show=state)
        if rows:
            groups.append((state, rows, more if found[size:] else None))
    return page.render(
        "memories.html",
        shown=shown,
        groups=groups,
        counts=dict.fromkeys(STATES, 0) | browse.memory_counts(db, page.viewer),
        projects=sorted(page.projects()),
        kinds=KINDS,
        longest=MAX_TEXT,
    )


def _fate(page: PageRequest, history: list[MemoryChange]) -> str:
    """Why a memory is no longer in use."""
    ends = [change for change in history if change.action in ("superseded", "withdrawn")]
    later = table.get(page.db, ends[-1].by) if ends else None
    if later and later.text and page.viewer.sees_folder(later.project):
        return f"Superseded by: {later.text}"
    if ends and ends[-1].action == "withdrawn":
        return "Withdrawn, with nothing in its place."
    return "Superseded by a memory that is no longer here."


def _doubts(page: PageRequest, rows: list[Row]) -> dict[str, list[str]]:
    """By id, what is told with each memory in its own place, or where a proposal bears on it."""
    holdover, db = page.holdover, page.db

    @cache
    def doubts_in(project: str | None, chat: str | None) -> Doubts:
        doubts = Doubts(
            MemoryScope(db, holdover.config, holdover.context.project(project or holdover.places.data), chat)
        )
        # Only later words raise a doubt, so what is older than this page need not be read.
        doubts.active = [row for row in doubts.active if row.stated >= rows[-1].stated]
        return doubts

    found = {}
    for row in rows:
        proposals = [] if row.project else table.proposed_instead_of(db, row)
        places = [each for each in [row, *proposals] if page.viewer.sees_folder(each.project)]
        later = (doubt.text for each in places for doubt in doubts_in(each.project, each.chat).on(row))
        found[row.id] = list(dict.fromkeys(later))
    return found


def add(page: PageRequest) -> Outcome:
    project, pin = page.text("project"), bool(page.text("pin"))
    if project and project not in page.projects():
        raise UsageError(f"no session has run in {project[:200]!r}")
    memory = page.holdover.remember(
        page.text("text"),
        cwd=project or page.holdover.places.data,
        is_global=not project,
        kind=page.choice("kind", *KINDS),
        pin=pin,
    )
    said = "Added and pinned. It is always told." if pin else "Added."
    gone = ", ".join(f"“{old.text}”" for old in table.superseded_by(page.db, memory.id))
    return Outcome(f"{said} It supersedes {gone}" if gone else said, then="/page/memories")


def change(page: PageRequest) -> Outcome:
    """Every button sends the row's editor along, so what takes effect is the text on screen."""
    action = page.choice("do", "edit", "accept", "pin", "unpin", "reject", "forget")
    if action in ("reject", "forget"):
        return _erase(page, action)
    with page.db.writing(durably=True):
        row = table.find(page.db, UNRESTRICTED, page.text("id"))
        earlier = table.superseded_by(page.db, row.id)
        outcome = _decide(page, _save(page, row), action)
        gone = [f"“{old.text}”" for old in table.superseded_by(page.db, row.id) if old not in earlier]
    return replace(outcome, message=f"{outcome.message} It supersedes {', '.join(gone)}") if gone else outcome


def _save(page: PageRequest, row: Row) -> Memory:
    """Only what the user has changed is written."""
    text, seen, kind = page.text("text"), page.text("seen"), page.text("kind")
    return page.holdover.edit_memory(
        row.id,
        None if text == row.text else text,
        kind=None if kind == page.text("seen_kind") else kind,
        expected=None if text == row.text else seen,
    )


def _decide(page: PageRequest, memory: Memory, action: str) -> Outcome:
    if action == "edit":
        return Outcome(SAVED[memory.state])
    if action == "pin":
        page.holdover.pin_memory(memory.id)
        return Outcome("Pinned. It is always told.")
    if action == "unpin":
        page.holdover.unpin_memory(memory.id)
        return Outcome("Unpinned.")
    page.holdover.accept_memory(memory.id)
    if memory.state == "active":
        return Outcome("It still holds, and is told without the doubt.")
    return Outcome("Accepted.", lambda holdover: holdover.undo_memory(memory.id))


def _erase(page: PageRequest, action: str) -> Outcome:
    row = table.find(page.db, UNRESTRICTED, page.text("id"))
    if row.text != page.text("seen"):
        raise HoldoverError(f"the memory has changed meanwhile, and now reads: {row.text}")
    if action == "forget":
        page.holdover.forget_memory(row.id)
        return Outcome("Forgotten.")
    page.holdover.reject_memory(row.id)
    return Outcome(
        "Rejected. It will not be proposed again.", lambda holdover: holdover.undo_memory(row.id, row.text)
    )
