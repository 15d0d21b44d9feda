"""The list of projects, and one project's threads over time."""

from itertools import islice

from holdover.brief.thread import title
from holdover.server.page import pictures, standing
from holdover.server.page.request import PER_PAGE, PageRequest, project_name, project_of
from holdover.store import browse, folders, loops, sessions

PER_PICTURE = 20


def every(page: PageRequest) -> str:
    db, latest, skip = page.db, page.projects(), page.number("skip")
    rows = [
        (name, path, page.presenter.session(stored), title(db, page.viewer, stored))
        for name, (path, number) in islice(latest.items(), skip, skip + PER_PAGE)
        if (stored := sessions.by_number(db, page.viewer, number))
    ]
    more = page.but(skip=skip + PER_PAGE) if len(latest) > skip + PER_PAGE else None
    folderless = browse.sessions_in(db, page.viewer, [None], loops.START, 1)
    return page.render("projects.html", rows=rows, more=more, folderless=folderless)


def one(page: PageRequest) -> str:
    """Without `cwd`, the threads that have no folder, such as a gateway's chats."""
    cwd = page.text("cwd")
    shown, more = standing.listed(page, standing.folders_of(page, cwd), PER_PICTURE)
    folder = folders.get(page.db, cwd) if cwd else None
    root = page.folder(project_of(folder.path, folder.root, folder.repository)) if folder else ""
    return page.render(
        "project.html",
        name=project_name(root) or "Without a folder",
        folder=root,
        threads=shown,
        axis=pictures.Axis.over([stored for thread in shown for stored in thread.members]) if shown else None,
        more=more,
    )
