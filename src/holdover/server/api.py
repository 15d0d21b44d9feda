"""The JSON API: the library's methods, without those that run commands, fetch URLs or read given files."""

import os
from dataclasses import dataclass
from typing import Annotated, Generic, Literal, TypeVar

from pydantic import AfterValidator, Field

from holdover.api import Holdover
from holdover.api.flagging import flag_store_of
from holdover.errors import UsageError
from holdover.model import Brief, Entry, Flag, Hit, Memory, Note, Record, Session, SyncReport, Thread
from holdover.reports import Log, MemoryChange, Skill, Why
from holdover.server.table import Route

T = TypeVar("T")


def _absolute(path: str) -> str:
    if not os.path.isabs(path):
        raise ValueError("it must be an absolute path, as the server does not run in your folder")
    return path


Folder = Annotated[str, Field(max_length=4096), AfterValidator(_absolute)]
Limit = Annotated[int, Field(ge=1, le=500)]
Offset = Annotated[int, Field(ge=0, le=10**9)]


@dataclass
class Page(Generic[T], Record):
    """`next` is the `offset` of the following page, or null on the last."""

    items: list[T]
    next: int | None


@dataclass
class Events(Record):
    """`next` is the `offset` of the following page, or null on the last."""

    session: Session
    events: list[Entry]
    next: int | None


def _page(found: list[T], limit: int, offset: int) -> Page[T]:
    end = offset + limit
    return Page(found[offset:end], end if len(found) > end else None)


def resume(
    holdover: Holdover,
    query: str | None = None,
    cwd: Folder | None = None,
    session: str | None = None,
    thread: str | None = None,
    exclude: str = "",
    agent: str | None = None,
    budget: Annotated[int, Field(ge=1, le=100_000)] | None = None,
) -> Brief:
    """The brief of `session` or `thread`, of what `query` describes, or else of the likeliest in `cwd`.

    `exclude` holds the ids of sessions not to pick, with commas between them.
    """
    folder, without = cwd or holdover.places.data, [name for name in exclude.split(",") if name]
    holdover.sync_recent(folder, query=query, session=session, thread=thread, agent=agent, exclude=without)
    return holdover.resume(
        query, folder, session=session, thread=thread, exclude=without, agent=agent, budget=budget
    )


def list_threads(
    holdover: Holdover, cwd: Folder | None = None, open: bool = False, limit: Limit = 20, offset: Offset = 0
) -> Page[Thread]:
    """A project's threads, or every project's, the latest first. `open` keeps those that wait."""
    return _page(holdover.threads(cwd, open=open, limit=offset + limit + 1), limit, offset)


def list_notes(
    holdover: Holdover,
    cwd: Folder | None = None,
    thread: str | None = None,
    limit: Limit = 50,
    offset: Offset = 0,
) -> Page[Note]:
    """A thread's notes, or a project's, or every project's, the latest first."""
    return _page(holdover.notes(cwd, thread=thread), limit, offset)


def add_note(
    holdover: Holdover,
    text: str = "",
    next: str | None = None,
    decided: list[str] | None = None,
    dead_ends: list[str] | None = None,
    open: list[str] | None = None,
    session: str | None = None,
    cwd: Folder | None = None,
) -> Note:
    """Leave a note of up to 8,000 characters on the thread of `session`, or on the likeliest in `cwd`."""
    if not (session or cwd):
        raise UsageError("give session or cwd, to say which work the note is on")
    return holdover.add_note(
        text,
        next=next,
        decided=decided or (),
        dead_ends=dead_ends or (),
        open=open or (),
        session=session,
        cwd=cwd,
    )


def forget_note(holdover: Holdover, id: str) -> Note:
    """Erase a note for good."""
    return holdover.forget_note(id)


def finish_thread(holdover: Holdover, id: str) -> Thread:
    """Mark a thread done, until it has new activity. `id` is its own, or that of any of its sessions."""
    return holdover.finish_thread(id)


def reopen_thread(holdover: Holdover, id: str) -> Thread:
    """Mark a thread open."""
    return holdover.reopen_thread(id)


def rename_thread(holdover: Holdover, id: str, title: str) -> Thread:
    """Give a thread a title of up to 200 characters."""
    return holdover.rename_thread(id, title)


def join_threads(holdover: Holdover, threads: Annotated[list[str], Field(max_length=500)]) -> Thread:
    """Make one thread of these. It keeps the id of the oldest."""
    return holdover.join_threads(*threads)


def split_thread(holdover: Holdover, session: str) -> Thread:
    """Begin a new thread at this session. The later sessions that went on from it go with it."""
    return holdover.split_thread(session)


def list_sessions(
    holdover: Holdover,
    cwd: Folder | None = None,
    open: bool = False,
    agent: str | None = None,
    limit: Limit = 20,
    offset: Offset = 0,
    since: str | None = None,
    before: str | None = None,
) -> Page[Session]:
    """A project's sessions, or every project's, newest first. `open` keeps the unfinished ones."""
    found = holdover.sessions(
        cwd, open=open, limit=offset + limit + 1, agent=agent, since=since, before=before
    )
    return _page(found, limit, offset)


def show(
    holdover: Holdover, id: str, at: Offset | None = None, limit: Limit = 100, offset: Offset = 0
) -> Events:
    """A session's events, or event `at` with its neighbours."""
    transcript = holdover.show(id, at)
    page = _page(transcript.events, limit, offset)
    return Events(transcript.session, page.items, page.next)


def search(
    holdover: Holdover,
    query: str,
    cwd: Folder | None = None,
    agent: str | None = None,
    branch: str | None = None,
    since: str | None = None,
    before: str | None = None,
    limit: Limit = 10,
    offset: Offset = 0,
) -> Page[Hit]:
    """The sessions that match best, of every project unless `cwd` names one."""
    found = holdover.search(
        query, cwd, offset + limit + 1, agent=agent, branch=branch, since=since, before=before
    )
    return _page(found, limit, offset)


def log(
    holdover: Holdover,
    cwd: Folder | None = None,
    since: str | None = None,
    before: str | None = None,
    limit: Limit = 100,
) -> Log:
    """What was done in a project, or in every one, by day and thread. `limit` counts sessions."""
    return holdover.log(cwd, since=since, before=before, limit=limit)


def why(
    holdover: Holdover,
    path: Annotated[str, Field(max_length=4096)],
    line: Annotated[int, Field(ge=1, le=10**9)] | None = None,
    cwd: Folder | None = None,
    limit: Limit = 5,
) -> Why:
    """The threads that changed a file or wrote one of its lines. A relative `path` starts at `cwd`."""
    if not (cwd or os.path.isabs(path)):
        raise UsageError("give an absolute path, or cwd: the server does not run in your folder")
    return holdover.why(path, line, cwd=cwd or holdover.places.data, limit=limit)


def demo(holdover: Holdover) -> Brief:
    """The brief of a made-up week. Nothing of the store is read."""
    return holdover.demo()


def sync(holdover: Holdover) -> SyncReport:
    """Index all that the agents have written, and answer when that is done."""
    return holdover.sync()


def list_memories(
    holdover: Holdover,
    cwd: Folder | None = None,
    state: Literal["active", "proposed", "superseded"] = "active",
    limit: Limit = 100,
    offset: Offset = 0,
) -> Page[Memory]:
    """The memories in `state` that apply in `cwd`, or every project's, the latest first."""
    found = holdover.memories(cwd, state=state) if cwd else holdover.memories(all=True)
    return _page([memory for memory in found if memory.state == state], limit, offset)


def remember(
    holdover: Holdover, text: str, cwd: Folder | None = None, kind: str = "fact", pin: bool = False
) -> Memory:
    """Save a memory for the project in `cwd`, or without one for every project."""
    return holdover.remember(text, cwd=cwd or holdover.places.data, is_global=not cwd, kind=kind, pin=pin)


def edit_memory(
    holdover: Holdover, id: str, text: str | None = None, kind: str | None = None, expected: str | None = None
) -> Memory:
    """Change a memory's text or kind. With `expected`, only if that is still its text."""
    return holdover.edit_memory(id, text, kind=kind, expected=expected)


def pin_memory(holdover: Holdover, id: str) -> Memory:
    """Always tell this memory. One that is not active is accepted too."""
    return holdover.pin_memory(id)


def unpin_memory(holdover: Holdover, id: str) -> Memory:
    """Let a memory take its turn with the others again."""
    return holdover.unpin_memory(id)


def forget_memory(holdover: Holdover, id: str) -> Memory:
    """Erase a memory for good."""
    return holdover.forget_memory(id)


def memory_history(holdover: Holdover, id: str, limit: Limit = 100, offset: Offset = 0) -> Page[MemoryChange]:
    """What has happened to a memory, the earliest first."""
    return _page(holdover.memory_history(id), limit, offset)


def accept_memory(holdover: Holdover, id: str) -> Memory:
    """Make a proposed or superseded memory active. For an active one, settle the doubts on it."""
    return holdover.accept_memory(id)


def reject_memory(holdover: Holdover, id: str) -> Memory:
    """Erase a proposal. It is not proposed again."""
    return holdover.reject_memory(id)


def undo_memory(holdover: Holdover, id: str, text: str | None = None) -> Memory:
    """Take back an acceptance or a rejection. A rejected proposal was erased, so give its `text`."""
    return holdover.undo_memory(id, text)


def list_skills(
    holdover: Holdover, cwd: Folder | None = None, limit: Limit = 100, offset: Offset = 0
) -> Page[Skill]:
    """The skills that apply in `cwd`, or every project's."""
    return _page(holdover.skills(cwd, all=not cwd), limit, offset)


def add_skill(holdover: Holdover, name: str, description: str, body: str, cwd: Folder | None = None) -> Skill:
    """Draft a skill for the project in `cwd`, or without one for every project."""
    return holdover.add_skill(name, description, body, cwd=cwd, is_global=not cwd)


def show_skill(holdover: Holdover, name: str) -> Skill:
    """One skill."""
    return holdover.skill(name)


def approve_skill(
    holdover: Holdover,
    name: str,
    cwd: Folder | None = None,
    expected: str | None = None,
    over: list[str] | None = None,
) -> Skill:
    """Publish a skill where the agents look. With `expected`, only if that is still its text.

    `cwd` says where its project is now, if that has moved. `over` names edited copies to replace.
    """
    return holdover.approve_skill(name, cwd=cwd, expected=expected, over=over or ())


def reject_amendment(holdover: Holdover, name: str, expected: str | None = None) -> Skill:
    """Erase a skill's amendment, and keep the approved version. With `expected`, only if that is its text."""
    return holdover.reject_amendment(name, expected=expected)


def forget_skill(holdover: Holdover, name: str) -> Skill:
    """Erase a skill and its copies."""
    return holdover.forget_skill(name)


def list_flags(holdover: Holdover, limit: Limit = 100, offset: Offset = 0) -> Page[Flag]:
    """The flags that are set, oldest first."""
    return _page(holdover.flags(), limit, offset)


def set_flag(
    holdover: Holdover,
    name: str,
    next: str | None = None,
    data: dict[str, str] | None = None,
    cwd: Folder | None = None,
) -> Flag:
    """Set a flag. One that runs a command is refused unless it has `allow_remote = true`."""
    return holdover.set_flag(name, next=next, data=data, cwd=_flag_folder(holdover, name, cwd), remote=True)


def clear_flag(holdover: Holdover, name: str, cwd: Folder | None = None) -> Page[Flag]:
    """Delete a flag without firing it. The answer lists what was deleted."""
    return Page(holdover.clear_flag(name, cwd=_flag_folder(holdover, name, cwd)), None)


def _flag_folder(holdover: Holdover, name: str, cwd: str | None) -> str:
    if not cwd and flag_store_of(holdover.context).rule(name).scope == "project":
        raise UsageError(f"the flag {name} belongs to a project, so give cwd")
    return cwd or holdover.places.data


ROUTES = [
    Route("GET", "/api/resume", resume, fresh=True),
    Route("GET", "/api/threads", list_threads, fresh=True),
    Route("POST", "/api/threads/join", join_threads, writes="alone", fresh=True),
    Route("POST", "/api/threads/split", split_thread, writes="alone", fresh=True),
    Route("POST", "/api/threads/{id:path}/done", finish_thread, writes="alone", fresh=True),
    Route("POST", "/api/threads/{id:path}/reopen", reopen_thread, writes="alone", fresh=True),
    Route("POST", "/api/threads/{id:path}/rename", rename_thread, writes="alone", fresh=True),
    Route("GET", "/api/notes", list_notes, fresh=True),
    Route("POST", "/api/notes", add_note, writes="alone", fresh=True, status=201),
    Route("DELETE", "/api/notes/{id}", forget_note, writes="alone"),
    Route("GET", "/api/sessions", list_sessions, fresh=True),
    Route("GET", "/api/sessions/{id:path}", show, fresh=True),
    Route("GET", "/api/search", search, fresh=True),
    Route("GET", "/api/log", log, fresh=True),
    Route("GET", "/api/why", why, fresh=True),
    Route("GET", "/api/demo", demo),
    Route("POST", "/api/sync", sync),
    Route("GET", "/api/memories", list_memories),
    Route("POST", "/api/memories", remember, writes="together", status=201),
    Route("PATCH", "/api/memories/{id}", edit_memory, writes="alone"),
    Route("DELETE", "/api/memories/{id}", forget_memory, writes="alone"),
    Route("GET", "/api/memories/{id}/history", memory_history),
    Route("POST", "/api/memories/{id}/accept", accept_memory, writes="alone"),
    Route("POST", "/api/memories/{id}/reject", reject_memory, writes="alone"),
    Route("POST", "/api/memories/{id}/undo", undo_memory, writes="alone"),
    Route("POST", "/api/memories/{id}/pin", pin_memory, writes="alone"),
    Route("POST", "/api/memories/{id}/unpin", unpin_memory, writes="alone"),
    Route("GET", "/api/skills", list_skills),
    Route("POST", "/api/skills", add_skill, writes="alone", status=201),
    Route("GET", "/api/skills/{name}", show_skill),
    Route("DELETE", "/api/skills/{name}", forget_skill, writes="alone"),
    Route("POST", "/api/skills/{name}/approve", approve_skill, writes="alone"),
    Route("POST", "/api/skills/{name}/reject", reject_amendment, writes="alone"),
    Route("GET", "/api/flags", list_flags),
    Route("PUT", "/api/flags/{name}", set_flag),  # its messages may be slow, and must not hold up the writers
    Route("DELETE", "/api/flags/{name}", clear_flag, writes="alone"),
]
