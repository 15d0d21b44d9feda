"""The views that list sessions: open loops, projects, and a project."""

from itertools import islice

from holdover.brief.loops import NEEDS, Loops
from holdover.errors import NotFoundError
from holdover.find.project import BESIDE, HERE
from holdover.server.page import pictures
from holdover.server.page.outcomes import Outcome
from holdover.server.page.request import (
    GIT_SECONDS,
    PER_GROUP,
    PER_PAGE,
    PageRequest,
    project_name,
    project_of,
)
from holdover.store import browse, folders, sessions
from holdover.store import loops as table
from holdover.store.viewer import UNRESTRICTED

PER_PICTURE = 40


def loops(page: PageRequest) -> str:
    """The newest of each need; or a page of one need, or of those that were dismissed."""
    shown = page.choice("show", "", *NEEDS, "dismissed")
    size, state = PER_PAGE if shown else PER_GROUP, "dismissed" if shown == "dismissed" else "open"
    groups = []
    with Loops(page.presenter, page.holdover.config, page.viewer, GIT_SECONDS) as every:
        for name in [shown] if shown else NEEDS:
            needs = [need for need in NEEDS if name in (need, "dismissed")]
            found = list(islice(every.newest(needs, state=state, before=page.before), size + 1))
            if found:
                more = page.after(found[:size][-1][0]) if shown else page.but(show=name)
                groups.append((name, [loop for _, loop in found[:size]], more if found[size:] else None))
    any_session = bool(groups) or sessions.exist(page.db, UNRESTRICTED)
    return page.render("loops.html", shown=shown, groups=groups, any_session=any_session)


def change_loop(page: PageRequest) -> Outcome:
    named = page.text("id")
    if page.choice("do", "dismiss", "restore") == "restore":
        page.holdover.restore_loop(named)
        return Outcome("Restored.", lambda holdover: holdover.dismiss_loop(named))
    page.holdover.dismiss_loop(named)
    return Outcome("Dismissed until it has new activity.", lambda holdover: holdover.restore_loop(named))


def projects(page: PageRequest) -> str:
    latest: dict[str, tuple[str, int]] = {}
    for path, root, repository, number in browse.folders_by_time(page.db, page.viewer):
        latest.setdefault(project_of(path, root, repository), (path, number))
    skip = page.number("skip")
    rows = [
        (name, path, page.presenter.session(stored))
        for name, (path, number) in islice(latest.items(), skip, skip + PER_PAGE)
        if (stored := sessions.by_number(page.db, page.viewer, number))
    ]
    more = page.but(skip=skip + PER_PAGE) if len(latest) > skip + PER_PAGE else None
    folderless = browse.sessions_in(page.db, page.viewer, [None], table.START, 1)
    return page.render("projects.html", rows=rows, more=more, folderless=folderless)


def project(page: PageRequest) -> str:
    """Without `cwd`, the sessions that have no folder, such as a gateway's chats."""
    db, holdover, cwd = page.db, page.holdover, page.text("cwd")
    within: set[str | None] = {None}
    root = ""
    if cwd:
        folder = folders.get(db, cwd)
        if folder is None or not page.viewer.sees_folder(folder.path):
            raise NotFoundError(f"no session has run in {cwd[:200]!r}")
        within = {folder.path, *holdover.context.project(folder.path).folders(HERE, BESIDE)}
        root = page.folder(project_of(folder.path, folder.root, folder.repository))
    found = browse.sessions_in(db, page.viewer, within, page.before, PER_PICTURE + 1)
    shown = found[:PER_PICTURE]
    with Loops(page.presenter, holdover.config, page.viewer, GIT_SECONDS) as every:
        still_open = {s.number: every.of(s) for s in shown if table.filed(db, s)[0] == "open"}
    listed = [still_open.get(stored.number) or page.presenter.session(stored) for stored in shown]
    return page.render(
        "project.html",
        name=project_name(root) or "Without a folder",
        folder=root,
        sessions=listed,
        picture=pictures.over_time(list(zip(shown, listed, strict=True))),
        more=page.after(shown[-1]) if found[PER_PICTURE:] else None,
    )
