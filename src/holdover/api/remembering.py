"""Memories."""

from __future__ import annotations

from holdover.api.context import Context, Path
from holdover.api.forgetting import pass_on_forgetting
from holdover.errors import HoldoverError, UsageError
from holdover.find import choose
from holdover.find.choose import Candidates
from holdover.find.present import iso
from holdover.find.project import ABOVE, THEIRS
from holdover.keep import boundary, due, editing, notice, review
from holdover.keep.doubts import Doubts
from holdover.keep.live import LiveAgent
from holdover.keep.scope import MemoryScope, present
from holdover.keep.skills import upkeep
from holdover.model import Memory
from holdover.reports import Kept, MemoryChange
from holdover.store import memories, sessions
from holdover.store.linked import link_what_is_due
from holdover.store.memories import Row
from holdover.store.sessions import Stored
from holdover.store.sync import Sync
from holdover.store.viewer import UNRESTRICTED, Viewer


def keep(
    context: Context, session: str | None = None, *, cwd: Path | None = None, dry_run: bool = False
) -> Kept:
    stored = _session_to_keep(context, session, cwd)
    return (
        boundary.keep(context.db, context.config, context.env, stored, dry_run=dry_run) if stored else Kept()
    )


def keep_due(context: Context) -> None:
    waiting = due.names(context.config.places.data)
    Sync(context.db, context.config, context.env).everything([], None)
    link_what_is_due(context.db)
    upkeep.catch_up(context.db, retry=True)
    due.keep(context.db, context.config, context.env, waiting)


def notice_text(context: Context, session: str | None = None, *, cwd: Path | None = None) -> str:
    db = context.db
    stored = _session_to_keep(context, session, cwd) if session else caller_of(context)
    scope = MemoryScope.of_session(db, context.config, stored) if stored else scope_of(context, cwd, None)
    known = [present(db, row) for row in scope.rows(memories.ACTIVE)]
    proposed = [present(db, row) for row in scope.rows(memories.PROPOSED)]
    return notice.text(known, proposed, stored)


def list_memories(
    context: Context, cwd: Path | None = None, *, all: bool = False, state: str = "active"
) -> list[Memory]:
    db = context.db
    review.catch_up(db)
    if all:
        return [present(db, row) for row in memories.listed(db, context.viewer())]
    scope = scope_of(context, cwd, caller_of(context))
    if state != "active":
        return [present(db, row) for row in scope.rows(memories.WITH_TEXT) if row.state == state]
    return Doubts(scope).presented()


def remember(
    context: Context,
    text: str,
    *,
    cwd: Path | None = None,
    is_global: bool = False,
    kind: str = "fact",
    session: str | None = None,
    replaces: str | None = None,
    pin: bool = False,
) -> Memory:
    db = context.db
    source = (
        sessions.find(db, context.viewer().including_excluded(), session) if session else caller_of(context)
    )
    if source and session and cwd is None:
        scope = MemoryScope.of_session(db, context.config, source)
    else:
        scope = scope_of(context, cwd, source)
    with db.writing(durably=True):
        row = editing.add(scope, text, kind, is_global=is_global, source=source, replaces=replaces)
        if pin:
            editing.pin(db, row)
    return present(db, row)


def remember_live(
    context: Context,
    text: str,
    *,
    cwd: Path | None,
    is_global: bool,
    kind: str,
    quote: str | None,
    replaces: str | None,
    withdraw: str | None,
) -> tuple[Memory, str]:
    """The live agent's call, which the user has not been asked to permit. Also returns what came of it."""
    if withdraw and (text or replaces):
        raise UsageError("withdraw takes no text; to put another memory in its place, give text and replaces")
    db, caller = context.db, _typing_caller(context)
    own = MemoryScope.of_session(db, context.config, caller) if caller else None
    is_nowhere = cwd is None or cwd == context.places.data
    scope = own if own and is_nowhere else scope_of(context, cwd, caller)
    with db.writing(durably=True):
        agent = LiveAgent(scope, caller, is_here=bool(own and scope.is_one_with(own)))
        if withdraw:
            outcome = agent.withdraw(withdraw, quote)
        else:
            outcome = agent.remember(text, kind, quote, replaces, is_global=is_global)
    return present(db, outcome.row), outcome.result


def _typing_caller(context: Context) -> Stored | None:
    """A subagent calls for the session above it, in which the user types."""
    own = (sessions.with_id(context.db, UNRESTRICTED, session) for session in context.viewer().own_sessions)
    every = [stored for found in own for stored in found]
    return max(every, key=lambda stored: (not stored.subagent, stored.ended), default=None)


def pin_memory(context: Context, id: str) -> Memory:
    with context.db.writing(durably=True):
        return present(context.db, editing.pin(context.db, _memory(context, id)))


def unpin_memory(context: Context, id: str) -> Memory:
    with context.db.writing(durably=True):
        return present(context.db, editing.unpin(context.db, _memory(context, id)))


def edit_memory(
    context: Context,
    id: str,
    text: str | None = None,
    *,
    kind: str | None = None,
    expected: str | None = None,
) -> Memory:
    with context.db.writing(durably=True):
        row = _memory(context, id)
        if expected not in (None, row.text):
            raise HoldoverError(f"memory {id} has changed meanwhile, and now reads: {row.text}")
        return present(context.db, editing.edit(context.db, row, text, kind))


def forget_memory(context: Context, id: str) -> Memory:
    memory = _erase(context, id, "forgotten")
    pass_on_forgetting(context)
    return memory


def accept_memory(context: Context, id: str) -> Memory:
    with context.db.writing(durably=True):
        return present(context.db, editing.accept(context.db, _memory(context, id)))


def reject_memory(context: Context, id: str) -> Memory:
    return _erase(context, id, "rejected")


def undo_memory(context: Context, id: str, text: str | None = None) -> Memory:
    with context.db.writing(durably=True):
        row = _memory(context, id, (*memories.WITH_TEXT, "rejected"))
        return present(context.db, editing.undo(context.db, row, text))


def memory_history(context: Context, id: str) -> list[MemoryChange]:
    found = memories.changes(context.db, _memory(context, id, memories.ANY_STATE).id)
    return [
        MemoryChange(own, iso(time), action, text, other if action == "superseded" else None)
        for own, time, action, text, other in found
    ]


def _erase(context: Context, id: str, state: str) -> Memory:
    db = context.db
    with db.writing(durably=True):
        row = _memory(context, id)
        if state == "rejected" and row.state != "proposed":
            raise HoldoverError(f"memory {id} is {row.state}, not proposed; `memory forget` erases it")
        memories.erase(db, row, state)
    memories.flush(db)
    return present(db, row)


def _memory(context: Context, id: str, states: tuple[str, ...] = memories.WITH_TEXT) -> Row:
    return memories.find(context.db, context.viewer(), id, states)


def _session_to_keep(context: Context, session: str | None, cwd: Path | None) -> Stored | None:
    db, project, viewer = context.db, context.project(cwd), context.viewer()
    if session:
        return sessions.find(db, viewer, session)
    if cwd is None and (own := caller_of(context)) and viewer.sees_folder(own.cwd):
        return own
    with_its_own = Candidates(project, Viewer.before_folders(context.config, viewer.chat))
    tier, latest = choose.best(db, with_its_own) or (ABOVE, None)
    return None if tier in (THEIRS, ABOVE) else latest


def scope_of(context: Context, cwd: Path | None, caller: Stored | None) -> MemoryScope:
    chat = (caller and caller.chat) or context.caller().chat
    return MemoryScope(context.db, context.config, context.project(cwd), chat)


def caller_of(context: Context) -> Stored | None:
    """The session whose agent is asking, if it is indexed."""
    own = (sessions.with_id(context.db, UNRESTRICTED, session) for session in context.viewer().own_sessions)
    return max((stored for found in own for stored in found), key=lambda s: s.ended, default=None)
