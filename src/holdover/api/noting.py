"""Leaving a note on a thread, listing notes, and forgetting one."""

from __future__ import annotations

from collections.abc import Iterable

from holdover.api.context import Context, Path
from holdover.brief.handoff_note import public
from holdover.errors import HoldoverError, NotFoundError, UsageError
from holdover.find import choose, recent
from holdover.model import Author, Note
from holdover.store import forget, linker, loops, notes, sessions, threads
from holdover.store.sessions import Stored
from holdover.store.sync import Sync
from holdover.store.viewer import UNRESTRICTED, Viewer

NO_WORK = "no session here can take the note, so it was not saved; name one, or go to the project's folder"


def content_of(
    text: str, next: str | None, decided: Iterable[str], dead_ends: Iterable[str], open: Iterable[str]
) -> notes.Content:
    def listed(given: Iterable[str]) -> list[str]:
        return [given] if isinstance(given, str) else list(given)

    content = notes.Content(text, listed(decided), listed(dead_ends), listed(open), next)
    if not all(isinstance(part, str) for part in (text, *content.parts())):
        raise UsageError("each part of a note must be text")
    return content


def add(
    context: Context, content: notes.Content, session: str | None, cwd: Path | None, author: Author | None
) -> Note:
    if author not in (None, "user", "agent", "model"):
        raise UsageError("a note's author is user, agent or model")
    db = context.db
    linker.catch_up(db)
    stored = threads.find(db, context.viewer_with_own(), session) if session else work_in_hand(context, cwd)
    if stored is None:
        raise HoldoverError(NO_WORK)
    if session and threads.is_id(session.strip()):
        stored = threads.head(db, context.viewer_with_own(), stored)
    return leave(context, stored, content, author)


def leave(context: Context, stored: Stored, content: notes.Content, author: Author | None = None) -> Note:
    db = context.db
    with db.writing(durably=True):
        author = author or ("agent" if context.caller().sessions else "user")
        row = notes.add(db, stored, author, content, written=context.now())
        linker.catch_up(db)
        head = threads.head(db, UNRESTRICTED, stored)
        if row.author != "model" and (content.next or content.open):
            loops.set_state(db, head, "open")  # also if the thread had been marked done
    return public(row, threads.id_of(db, stored))


def set_next_step(context: Context, stored: Stored, step: str) -> None:
    """It adds to the last note, unless that names the same step."""
    if not any(row.content.next == step.strip() for row in notes.of_session(context.db, stored)[-1:]):
        leave(context, stored, notes.Content(next=step[: notes.LONGEST]))


def work_in_hand(context: Context, cwd: Path | None) -> Stored | None:
    """The caller's own session, or else the one that `resume` would brief in this project."""
    db, project, viewer = context.db, context.project(cwd), context.viewer_with_own()
    sync, own = Sync(db, context.config, context.env), [each for each in context.caller().sessions if each]
    recent.read_named(sync, project, viewer, own)
    candidates = context.candidates(project)
    recent.catch_up(sync, candidates)  # also for the caller's own, whose thread may have begun earlier
    linker.catch_up(db)
    known = [stored for session in own for stored in sessions.with_id(db, UNRESTRICTED, session)]
    if known:
        # Several agents may be in mid-turn at once.
        caller = max(known, key=lambda stored: (stored.cwd in project.folders(), stored.ended))
        return sessions.by_number(db, viewer, caller.number)
    choice = choose.choose(db, candidates)
    return choice.session if choice.outcome == "found" else None


def list_notes(context: Context, cwd: Path | None, thread: str | None) -> list[Note]:
    db, viewer = context.db, context.viewer_with_own()
    context.presenter()  # which gives every session its thread
    if thread:
        rows = notes.of_sessions(db, threads.members(db, viewer, threads.find(db, viewer, thread)))
    else:
        rows = notes.every(db)
    within = None if cwd is None or thread else context.project(cwd).folders()
    found = []
    for row in reversed(rows):
        stored = _session_of(context, row, viewer)
        if stored and (within is None or stored.cwd in within):
            found.append(public(row, threads.id_of(db, stored)))
    return found


def forget_note(context: Context, note: str) -> Note:
    db, viewer = context.db, context.viewer_with_own()
    start = notes.PREFIX + note.strip().lower().removeprefix(notes.PREFIX)
    rows = [row for row in notes.every(db) if row.id.startswith(start) and start != notes.PREFIX]
    seen = [(row, stored) for row in rows if (stored := _session_of(context, row, viewer))]
    if not seen:
        raise NotFoundError(f"no note has the id {note!r}; `holdover note list --all` lists them")
    if len(seen) > 1:
        raise UsageError(f"the id {note!r} is ambiguous: it fits {', '.join(row.id for row, _ in seen[:5])}")
    ((row, stored),) = seen
    forget.erase_note(db, stored, row)
    return public(row, threads.id_of(db, stored))


def _session_of(context: Context, row: notes.Row, viewer: Viewer) -> Stored | None:
    return sessions.by_id(context.db, viewer, row.session.partition(":")[0], row.session_id)
