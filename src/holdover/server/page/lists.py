"""The views that list sessions: open loops, projects, and a project."""

from itertools import islice

from holdover.brief.loops import NEEDS, Loops
from holdover.errors import NotFoundError
from holdover.find.project import BESIDE, HERE
from holdover.server.page import pictures
from holdover.server.page.outcomes import Outcome
from holdover.server.page.visit import GIT_SECONDS, PER_GROUP, PER_PAGE, Visit, project_name, project_of
from holdover.store import browse, folders, sessions
from holdover.store import loops as table
from holdover.store.viewer import UNRESTRICTED

PER_PICTURE = 40


def loops(visit: Visit) -> str:
    """The newest of each need; or a page of one need, or of those that were dismissed."""
    shown = visit.choice("show", "", *NEEDS, "dismissed")
    size, state = PER_PAGE if shown else PER_GROUP, "dismissed" if shown == "dismissed" else "open"
    groups = []
    with Loops(visit.presenter, visit.holdover.config, visit.viewer, GIT_SECONDS) as every:
        for name in [shown] if shown else NEEDS:
            needs = [need for need in NEEDS if name in (need, "dismissed")]
            found = list(islice(every.newest(needs, state=state, before=visit.before), size + 1))
            if found:
                more = visit.after(found[:size][-1][0]) if shown else visit.but(show=name)
                groups.append((name, [loop for _, loop in found[:size]], more if found[size:] else None))
    any_session = bool(groups) or sessions.exist(visit.db, UNRESTRICTED)
    return visit.render("loops.html", shown=shown, groups=groups, any_session=any_session)


def change_loop(visit: Visit) -> Outcome:
    named = visit.text("id")
    if visit.choice("do", "dismiss", "restore") == "restore":
        visit.holdover.restore_loop(named)
        return Outcome("Restored.", lambda holdover: holdover.dismiss_loop(named))
    visit.holdover.dismiss_loop(named)
    return Outcome("Dismissed until it has new activity.", lambda holdover: holdover.restore_loop(named))


def projects(visit: Visit) -> str:
    latest: dict[str, tuple[str, int]] = {}
    for path, root, repository, number in browse.folders_by_time(visit.db, visit.viewer):
        latest.setdefault(project_of(path, root, repository), (path, number))
    skip = visit.number("skip")
    rows = [
        (name, path, visit.presenter.session(stored))
        for name, (path, number) in islice(latest.items(), skip, skip + PER_PAGE)
        if (stored := sessions.by_number(visit.db, visit.viewer, number))
    ]
    more = visit.but(skip=skip + PER_PAGE) if len(latest) > skip + PER_PAGE else None
    folderless = browse.sessions_in(visit.db, visit.viewer, [None], table.START, 1)
    return visit.render("projects.html", rows=rows, more=more, folderless=folderless)


def project(visit: Visit) -> str:
    """Without `cwd`, the sessions that have no folder, such as a gateway's chats."""
    db, holdover, cwd = visit.db, visit.holdover, visit.text("cwd")
    within: set[str | None] = {None}
    root = ""
    if cwd:
        folder = folders.get(db, cwd)
        if folder is None or not visit.viewer.sees_folder(folder.path):
            raise NotFoundError(f"no session has run in {cwd[:200]!r}")
        within = {folder.path, *holdover.context.project(folder.path).folders(HERE, BESIDE)}
        root = visit.folder(project_of(folder.path, folder.root, folder.repository))
    found = browse.sessions_in(db, visit.viewer, within, visit.before, PER_PICTURE + 1)
    page = found[:PER_PICTURE]
    with Loops(visit.presenter, holdover.config, visit.viewer, GIT_SECONDS) as every:
        still_open = {s.number: every.of(s) for s in page if table.filed(db, s)[0] == "open"}
    listed = [still_open.get(stored.number) or visit.presenter.session(stored) for stored in page]
    return visit.render(
        "project.html",
        name=project_name(root) or "Without a folder",
        folder=root,
        sessions=listed,
        picture=pictures.over_time(list(zip(page, listed, strict=True))),
        more=visit.after(page[-1]) if found[PER_PICTURE:] else None,
    )
