"""One request for a view, and the templates that answer it."""

import os
import shlex
import time
from collections.abc import Mapping
from datetime import date, datetime
from functools import cached_property
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined

from holdover import agents
from holdover.api import Holdover
from holdover.api.launching import find_program
from holdover.brief.wording import Wording, ago, plural
from holdover.errors import HoldoverError, UsageError
from holdover.model import Line, MemorySource, Session
from holdover.server.page import markup
from holdover.store import browse, folders, loops, sessions
from holdover.store.sessions import Stored
from holdover.store.viewer import Viewer
from holdover.system.text import printable

PER_PAGE, PER_GROUP = 25, 5
GIT_SECONDS = 1.5
MOST_WORDS = 40  # of a query, that are marked in a conversation
NEEDS = {
    "question": "A question for you",
    "cut_off": "Unfinished",
    "failing": "Failing",
    "uncommitted": "Edited, not committed",
}
STATES = NEEDS | {"active": "Running", "dismissed": "Marked done", "closed": "Nothing open"}


class PageRequest:
    """`given` holds the query's values, or the form's. Templates know it as `page`."""

    def __init__(self, holdover: Holdover, path: str, given: Mapping[str, str]) -> None:
        self.holdover = holdover
        self.path = path
        self.given = given
        self.db = holdover.context.db
        self.presenter = holdover.context.presenter()
        self.folder = Wording(None, holdover.places.user_home).folder

    def render(self, template: str, **values: object) -> str:
        return render(template, page=self, **values)

    def text(self, name: str) -> str:
        return self.given.get(name, "")

    def number(self, name: str) -> int:
        """0 if it is not given."""
        text = self.text(name) or "0"
        if not text.isdecimal() or len(text) > 9:
            raise UsageError(f"`{name}` must be a whole number, and {text[:40]!r} is not")
        return int(text)

    def choice(self, name: str, *choices: str) -> str:
        if self.text(name) not in choices:
            raise UsageError(f"`{name}` must be one of {', '.join(filter(None, choices))}")
        return self.text(name)

    @property
    def before(self) -> tuple[float, int]:
        """Where the previous page of sessions ended."""
        ended, _, number = self.text("before").partition("_")
        try:
            return (float(ended), int(number) % 2**63) if ended else loops.START
        except ValueError:
            raise UsageError("`before` is not a place in the list; start again from its first page") from None

    def after(self, stored: Stored) -> str:
        return self.but(before=f"{stored.ended!r}_{stored.number}")

    def but(self, **changes: object) -> str:
        """This view's address, with some values changed."""
        return url(self.path, **{**self.given, **changes})

    @cached_property
    def viewer(self) -> Viewer:
        """Whoever has signed in is the owner."""
        return Viewer.of_every_chat(self.db, self.holdover.config)

    def project(self, cwd: str) -> str:
        """The name of the project that a folder belongs to."""
        folder = folders.get(self.db, cwd)
        return project_name(self.folder(project_of(cwd, folder.root, folder.repository) if folder else cwd))

    def projects(self) -> dict[str, tuple[str, int]]:
        """By each project's root, the folder and the number of its latest session. The latest come first."""
        latest: dict[str, tuple[str, int]] = {}
        for path, root, repository, number in browse.folders_by_time(self.db, self.viewer):
            latest.setdefault(project_of(path, root, repository), (path, number))
        return latest

    def source_url(self, source: MemorySource) -> str | None:
        """None if its session has been forgotten or excluded, or has never been on this machine."""
        for stored in sessions.with_id(self.db, self.viewer, source.session):
            at = source.at if source.at and browse.position(self.db, stored, source.at) else None
            return session_url(f"{stored.agent}:{stored.id}", at)
        return None

    def stored(self) -> Stored:
        return sessions.find(self.db, self.viewer, self.text("id"))

    def commands(self, session: Session) -> dict[str, str]:
        """What resumes a session, by installed agent, its own first. The last only prints the brief."""
        named = f"{session.agent}:{session.id}" if session.short_id.startswith("-") else session.short_id
        brief = f"holdover resume --session {shlex.quote(printable(named))}"
        ordered = sorted(self._installed, key=lambda name: name != session.agent)
        return {name: f"{brief} --in {name}" for name in ordered} | {"": brief}

    @cached_property
    def _installed(self) -> list[str]:
        found = []
        for name in agents.PACKAGES:
            try:
                find_program(self.holdover.context, name, agents.wire(name).program)
            except HoldoverError:
                continue
            found.append(name)
        return found


def url(path: str, /, **values: object) -> str:
    query = urlencode({name: value for name, value in values.items() if value}, safe=":/", errors="replace")
    return f"{path}?{query}" if query else path


def session_url(session: Session | Stored | str, at: int | None = None, mark: str = "") -> str:
    """`mark` are the words to mark in event `at`."""
    named = session if isinstance(session, str) else f"{session.agent}:{session.id}"
    return url("/page/session", id=named, at=at, mark=mark)


def thread_url(thread: Session | str) -> str:
    """A session that is not linked yet stands for its thread."""
    named = thread if isinstance(thread, str) else thread.thread or f"{thread.agent}:{thread.id}"
    return url("/page/thread", id=named)


def project_of(path: str, root: str | None, repository: str | None) -> str:
    """All the worktrees of a repository go by the folder of the first."""
    if repository and os.path.basename(repository) == ".git":
        return os.path.dirname(repository)
    return root or path


def _seconds(moment: str | float) -> float:
    return datetime.fromisoformat(moment).timestamp() if isinstance(moment, str) else moment


def clock(moment: str | float | None, form: str = "%Y-%m-%d %H:%M") -> str:
    return time.strftime(form, time.localtime(_seconds(moment))) if moment else ""


def day_name(day: str) -> str:
    named, today = date.fromisoformat(day), date.today()
    written = f"{named:%A} {named.day} {named:%B}" + (f" {named.year}" if named.year != today.year else "")
    return {0: "Today", 1: "Yesterday"}.get((today - named).days, written)


def project_name(path: str) -> str:
    """The folder's name. One that says nothing, as in shop/.worktrees/2, gets those above it too."""
    steps = path.replace("\\", "/").rstrip("/").split("/")
    named = [n for n, step in enumerate(steps) if any(map(str.isalpha, step)) and not step.startswith(".")]
    return "/".join(steps[named[-1] if named and steps[-1].isdigit() else -1 :]) or path


_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals.update(url=url, session_url=session_url, thread_url=thread_url, NEEDS=NEEDS, STATES=STATES)
_TEMPLATES.filters.update(
    ago=lambda moment: ago(_seconds(moment)) if moment else "",
    clock=clock,
    day=day_name,
    project_name=project_name,
    plural=plural,
    plain=Wording(None, "").plain,
    worded=lambda quote, most: Line(Wording(None, "").quote(quote.fitting(most)), quote.at),
    markdown=markup.markdown,
    inline=markup.inline,
    citing=markup.citing,
    code=markup.code,
    marked=markup.marked,
)


def render(template: str, page: PageRequest | None = None, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(page=page, **values)
