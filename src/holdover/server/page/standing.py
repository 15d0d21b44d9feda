"""Where a thread stands, and the threads of a project, a page at a time."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice

from holdover.api.work_threads import standing_session
from holdover.brief.loops import Loops
from holdover.brief.thread import title
from holdover.errors import NotFoundError
from holdover.find.project import BESIDE, HERE
from holdover.model import Loop, Session
from holdover.server.page.request import GIT_SECONDS, STATES, PageRequest
from holdover.store import browse, folders, linker, loops, threads
from holdover.store.sessions import Stored

Folders = Collection[str | None]


@dataclass
class Standing:
    """`head` is the session where the thread stands, and `session` its public form.

    `members` are in the order in which they began. `loop` is what it waits for, or did until it was marked
    done. `state` is one of `STATES`.
    """

    title: str
    head: Stored
    session: Session
    members: list[Stored]
    loop: Loop | None
    state: str

    @property
    def label(self) -> str:
        if self.state == "dismissed" and self.loop and self.loop.need == "question":
            return "Marked done, with a question unanswered"
        return STATES[self.state]

    @property
    def is_open(self) -> bool:
        return self.loop is not None and self.state != "dismissed"

    @property
    def ended(self) -> float:
        return max(each.ended for each in self.members)


def open_loops(page: PageRequest) -> Loops:
    return Loops(page.presenter, page.holdover.config, page.viewer, GIT_SECONDS)


def members(page: PageRequest, stored: Stored) -> list[Stored]:
    return sorted(threads.members(page.db, page.viewer, stored), key=linker.began)


def of(page: PageRequest, every: Loops, stored: Stored) -> Standing:
    """That of this session's thread."""
    head = standing_session(page.db, page.viewer, stored)
    session, loop = page.presenter.session(head), every.of(head)
    if loops.filed(page.db, head)[0] == "dismissed":
        state = "dismissed"
    elif loop:
        state = loop.need
    else:
        state = "active" if session.status == "active" else "closed"
    return Standing(title(page.db, page.viewer, head), head, session, members(page, head), loop, state)


def folders_of(page: PageRequest, cwd: str | None) -> Folders:
    """Those of its project. Without `cwd`, what stands for no folder."""
    if not cwd:
        return {None}
    folder = folders.get(page.db, cwd)
    if folder is None or not page.viewer.sees_folder(folder.path):
        raise NotFoundError(f"no session has run in {cwd[:200]!r}")
    return {folder.path, *page.holdover.context.project(folder.path).folders(HERE, BESIDE)}


def listed(page: PageRequest, within: Folders, size: int) -> tuple[list[Standing], str | None]:
    """A page of the threads in these folders, the latest first, and the address of the next page."""
    found = list(islice(_latest_of_each(page, within, size), size + 1))
    with open_loops(page) as every:
        shown = [of(page, every, stored) for stored in found[:size]]
    return shown, page.after(found[size - 1]) if found[size:] else None


def _latest_of_each(page: PageRequest, within: Folders, batch: int) -> Iterator[Stored]:
    """A thread with a session on an earlier page has been listed there."""
    start = before = page.before
    seen: set[str] = set()
    while found := browse.sessions_in(page.db, page.viewer, within, before, batch):
        before = (found[-1].ended, found[-1].number)
        for stored in found:
            thread = threads.id_of(page.db, stored) or threads.key(stored)
            if thread not in seen and not browse.goes_on_after(page.db, thread, within, start):
                yield stored
            seen.add(thread)
