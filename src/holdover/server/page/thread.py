"""The view of one thread, and the list from which another is chosen to join it."""

from dataclasses import dataclass

from holdover.brief.handoff_note import author_of
from holdover.digest.model import Digest
from holdover.model import Session
from holdover.server.page import briefing, standing
from holdover.server.page.request import PER_PAGE, PageRequest
from holdover.server.page.standing import Standing
from holdover.store import browse, notes, sessions, threads
from holdover.store.sessions import Stored


@dataclass
class Stage:
    """A session on its thread's timeline. `place` counts from 1."""

    place: int
    session: Session
    digest: Digest


def view(page: PageRequest) -> str:
    db, thread, skip = page.db, _asked_for(page), page.number("skip")
    latest_first = list(enumerate(thread.members, 1))[::-1]
    by_key: dict[str, Stored] = {threads.key(each): each for each in thread.members}
    return page.render(
        "thread.html",
        thread=thread,
        brief=briefing.at(page, thread.head),
        notes=[
            (row, author_of(db, row, by_key[row.session]))
            for row in reversed(notes.of_sessions(db, thread.members))
        ],
        stages=[
            Stage(place, page.presenter.session(stored), sessions.digest(db, stored))
            for place, stored in latest_first[skip : skip + PER_PAGE]
        ],
        more=page.but(skip=skip + PER_PAGE) if latest_first[skip + PER_PAGE :] else None,
        longest_title=threads.LONGEST_TITLE,
        longest_note=notes.LONGEST,
    )


def joining(page: PageRequest) -> str:
    thread, shown = _asked_for(page), page.choice("show", "", "all")
    if shown:
        within: standing.Folders = {None, *(row[0] for row in browse.folders_by_time(page.db, page.viewer))}
    else:
        within = standing.folders_of(page, thread.head.cwd)
    found, more = standing.listed(page, within, PER_PAGE)
    others = [each for each in found if each.head.number != thread.head.number]
    return page.render("join.html", thread=thread, others=others, shown=shown, more=more)


def _asked_for(page: PageRequest) -> Standing:
    with standing.open_loops(page) as every:
        return standing.of(page, every, threads.find(page.db, page.viewer, page.text("id")))
