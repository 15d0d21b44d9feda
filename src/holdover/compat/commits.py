"""Commits and the sessions that made them, from transcripts and from agentmemory's git hook."""

import json
import time
from collections.abc import Iterable

from holdover.api import Holdover, explained
from holdover.compat.values import Json, bounded, present
from holdover.compat.view import View
from holdover.errors import NotFoundError, UsageError
from holdover.find.present import iso
from holdover.store import folders, recorded, sessions
from holdover.store.clean import scrub
from holdover.store.sessions import Stored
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
        stored = next(sessions.where(db, "id = ?", sessionId), None)
        hidden = (
            stored.cwd in view.excluded
            if stored
            else recorded.is_forgotten(db, recorded.ANY_AGENT, sessionId or "")
        )
        if hidden or any(
            remote and f.remote == remote and f.path in view.excluded for f in folders.every(db)
        ):
            return {"commit": None, "skipped": "its project is excluded, or its session was forgotten"}
        row = (sha, stored and stored.number)
        db.run("DELETE FROM commit_links WHERE sha = ? AND session IS ?", *row)
        db.run("INSERT INTO commit_links VALUES (?, ?, ?, ?)", *row, time.time(), json.dumps(about))
    return {"commit": _commits(view, (), sha)[0]}


def _commits(view: View, found: Iterable[Stored], sha: str = "") -> list[Json]:
    """The reported ones and those that these sessions made, the latest first; with `sha`, only that one."""
    sql = """SELECT sha, id, time, about FROM commit_links LEFT JOIN sessions ON number = session
        WHERE coalesce(cwd, '') NOT IN (SELECT value FROM json_each(?))"""
    links = [(*row[:3], json.loads(row[3])) for row in view.db.rows(sql, json.dumps(view.excluded))]
    for stored in found:
        folder = folders.get(view.db, stored.cwd)
        about = present(branch=stored.branch, repo=folder and folder.remote)
        made = sessions.digest(view.db, stored).claims.commits
        links += [(c.sha, stored.id, c.time, about | {"message": c.subject}) for c in made if c.sha]
    commits: dict[str, Json] = {}  # by short hash, which is all that git prints in a session
    for name, session, when, about in links:
        if name.startswith(sha) or sha.startswith(name):
            new = {"sha": name, "shortSha": name[:SHORT], "sessionIds": [], "linkedAt": iso(when), **about}
            ids = commits.setdefault(name[:SHORT], new)["sessionIds"]
            ids += [session] if session and session not in ids else []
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
    found = _commits(view, list(view.newest(limit=RECENT_SESSIONS)))
    kept = [commit for commit in found if all(commit.get(name) == value for name, value in wanted.items())]
    return {"commits": kept[: bounded("limit", limit, MOST_LISTED)]}
