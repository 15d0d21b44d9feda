"""Commits and the sessions that made them, from transcripts and from agentmemory's git hook."""

from collections.abc import Iterable

from holdover.api import Holdover, explained
from holdover.compat.values import Json, bounded, present
from holdover.compat.view import View
from holdover.errors import NotFoundError, UsageError
from holdover.find.present import iso
from holdover.store import agentmemory, folders, recorded, sessions
from holdover.store.agentmemory import CommitLink
from holdover.store.clean import scrub
from holdover.store.sessions import Filter, Stored
from holdover.store.viewer import UNRESTRICTED
from holdover.system.repo import normalise_remote

SHORT = 7
MOST_LISTED, MOST_FILES, LONGEST = 500, 500, 4000
RECENT_SESSIONS = 200  # whose commits are listed


def _checked(sha: str) -> str:
    if not 4 <= len(sha) <= 64 or sha.lower().strip("0123456789abcdef"):
        raise UsageError("sha must be 4 to 64 hexadecimal digits")
    return sha.lower()


@explained
def link(
    holdover: Holdover,
    /,
    sha: str,
    sessionId: str | None = None,
    branch: str | None = None,
    repo: str | None = None,
    message: str | None = None,
    author: str | None = None,
    authoredAt: str | None = None,
    files: list[str] | None = None,
) -> Json:
    """Note a commit, and the session that made it."""
    sha, view = _checked(sha), View(holdover)
    db, remote = view.db, repo and normalise_remote(repo[:LONGEST])
    said = present(branch=branch, repo=remote, message=message, author=author, authoredAt=authoredAt)
    about = {name: scrub(text)[:LONGEST] for name, text in said.items()}
    about["files"] = [scrub(path)[:LONGEST] for path in (files or [])[:MOST_FILES]]
    with db.writing(durably=True):
        found = sessions.with_id(db, UNRESTRICTED, sessionId) if sessionId else []
        stored = found[0] if found else None
        if stored:
            hidden = not view.viewer.sees_folder(stored.cwd)
        else:
            hidden = recorded.is_forgotten(db, recorded.ANY_AGENT, sessionId or "")
        clones = [folder.path for folder in folders.every(db) if remote and folder.remote == remote]
        if hidden or not all(map(view.viewer.sees_folder, clones)):
            return {"commit": None, "skipped": "its project is excluded, or its session was forgotten"}
        agentmemory.link_commit(db, sha, stored, about)
    return {"commit": _commits(view, (), sha)[0]}


def _commits(view: View, found: Iterable[Stored], sha: str = "") -> list[Json]:
    """The reported ones and those that these sessions made, the latest first; with `sha`, only that one."""
    links = agentmemory.commit_links(view.db, view.viewer)
    for stored in found:
        folder = folders.get(view.db, stored.cwd)
        about = present(branch=stored.branch, repo=folder and folder.remote)
        made = sessions.digest(view.db, stored).claims.commits
        links += [CommitLink(c.sha, stored.id, c.time, about | {"message": c.subject}) for c in made if c.sha]
    commits: dict[str, Json] = {}  # by short hash, which is all that git prints in a session
    for each in links:
        if each.sha.startswith(sha) or sha.startswith(each.sha):
            short = each.sha[:SHORT]
            new: Json = {"sha": each.sha, "shortSha": short, "sessionIds": [], "linkedAt": iso(each.time)}
            ids = commits.setdefault(short, new | each.about)["sessionIds"]
            if each.session and each.session not in ids:
                ids.append(each.session)
    return sorted(commits.values(), key=lambda commit: commit["linkedAt"] or "", reverse=True)


@explained
def memory_commit_lookup(holdover: Holdover, /, sha: str) -> Json:
    """Find the sessions that made a commit."""
    sha, view = _checked(sha), View(holdover)
    mentioning = filter(None, (view.find(hit.session.id) for hit in holdover.search(sha[:SHORT])))
    commit = next(iter(_commits(view, mentioning, sha)), None)
    made = filter(None, map(view.find, commit["sessionIds"] if commit else ()))
    return {"commit": commit, "sessions": [view.session(stored) for stored in made]}


def by_commit(holdover: Holdover, /, sha: str) -> Json:
    """A commit, and the sessions that made it."""
    found = memory_commit_lookup(holdover, sha)
    if not found["commit"]:
        raise NotFoundError(f"no session is known to have made the commit {sha}")
    return found


@explained
def memory_commits(
    holdover: Holdover, /, branch: str | None = None, repo: str | None = None, limit: int = 100
) -> Json:
    """List the commits of recent sessions, the latest first."""
    view, wanted = View(holdover), present(branch=branch, repo=repo and normalise_remote(repo[:LONGEST]))
    found = _commits(view, list(view.newest(Filter(), limit=RECENT_SESSIONS)))
    kept = [commit for commit in found if all(commit.get(name) == value for name, value in wanted.items())]
    return {"commits": kept[: bounded("limit", limit, MOST_LISTED)]}
