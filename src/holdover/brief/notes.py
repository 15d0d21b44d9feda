"""What the reader should know about a brief itself: why this session, and what is missing from it."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from holdover.agents import PACKAGES
from holdover.brief.inputs import Aside, BriefInput
from holdover.brief.wording import ago
from holdover.find.choose import Candidates, Choice
from holdover.find.project import ABOVE, BESIDE, HERE, Project
from holdover.model import Session, SyncReport
from holdover.store import backlog, folders, imported, sessions, threads
from holdover.store.database import Database
from holdover.store.imported import Arrival
from holdover.store.sessions import Stored
from holdover.system.paths import former_root, original

BEHIND = "Part of the history is not indexed yet; `holdover sync` reads the rest."
RUNNING = Aside("This session is still running, so it may have moved on.")
NO_SESSION = "No session was found, here or elsewhere."


def no_session(agent: str | None) -> str:
    return (
        f"No session of {agent} was found, here or elsewhere. Leave out the agent to see any."
        if agent
        else NO_SESSION
    )


def on_state(session: Session, arrival: Arrival | None) -> Iterator[Aside]:
    if arrival:
        yield Aside(on_arrival(arrival), urgent=True)
    elif not session.source_exists and session.agent in PACKAGES:
        yield Aside(f"Its transcript is gone, so {session.agent} cannot resume it natively.")
    if session.status == "active":
        yield RUNNING


def on_arrival(arrival: Arrival) -> str:
    whose = f"{arrival.owner}'s" if arrival.owner else "your"
    where = f"from the machine {arrival.machine}" if arrival.machine else "imported from a file"
    return f"This is {whose} session, {where}; it cannot be resumed natively here."


def on_choice(
    db: Database, project: Project, choice: Choice, folder: Callable[[str], str]
) -> Iterator[Aside]:
    assert choice.session
    cwd = choice.session.cwd
    here, there = folder(project.root), folder(cwd or "no known folder")
    if project.is_set_aside(cwd) or (former_root(cwd or "") and cwd not in project.moved):
        before = folder(original(cwd or ""))
        yield Aside(f"This session ran in an unrelated project that was in {before} before.", urgent=True)
    elif choice.outcome == "elsewhere" and choice.tier == BESIDE:
        yield Aside(
            f"No session was on this branch. This is the latest of another checkout ({there}).", urgent=True
        )
    elif choice.outcome == "elsewhere":
        yield Aside(f"No session in {here}. This is the latest one from elsewhere ({there}).", urgent=True)
    elif cwd in project.moved and imported.get(db, choice.session.number):
        yield Aside(f"It ran in {cwd} there; its paths are mapped to this checkout.")
    elif cwd in project.moved and not project.checkout:
        yield Aside(f"It ran in {there}, which is {here} now.")
    elif cwd in project.moved:
        yield Aside(f"It ran in {there}, which is not here; this checkout of its repository was checked.")
    elif ran_in := sessions.ran_in(db, choice.session):
        yield Aside(f"It ran in {folder(ran_in)}, which is not here; its repository in {there} was checked.")
    elif choice.tier == ABOVE:
        yield Aside(f"No session ran in {here}. This one was started above it, and edited nothing here.")
    elif choice.tier == BESIDE and _is_nested(db, project, cwd):
        yield Aside(f"This session ran in another repository inside this one: {there}.", urgent=True)
    elif choice.tier == BESIDE:
        yield Aside(f"This session is from another checkout of the project: {there}.")
    if newer := choice.passed_over:
        name = f"{sessions.short_id(db, newer)}, {ago(newer.ended)}"
        why = _why_passed_over(db, newer, cwd, choice.session.branch)
        yield Aside(f"A newer session ({name}) was passed over: {why}.")


def on_forgotten(db: Database, candidates: Candidates, since: float) -> list[str]:
    """Work after `since` in a session that was forgotten. No stranger is told: it may be anyone's."""
    viewer, nearby = candidates.viewer, candidates.project.folders(HERE, BESIDE)
    found = backlog.forgotten_but_going_on(db, since) if viewer.is_owner else []
    return [
        f"Newer work is left out: it went on in a session that was forgotten ({agent} "
        f"{session[: sessions.SHORT_ID]}, {ago(last)}), which is never read again."
        for agent, session, cwd, last in found
        if candidates.may_include(agent, session)
        and (viewer.sees_folder(cwd) if viewer.chat else cwd in nearby)
    ][:1]


def _is_nested(db: Database, project: Project, cwd: str | None) -> bool:
    """As a submodule or a vendored clone is, and a worktree is not."""
    theirs = folders.get(db, cwd)
    if not (theirs and theirs.repository and project.checkout and project.holds(theirs.path)):
        return False
    return theirs.repository != project.checkout.common_dir


def _why_passed_over(db: Database, newer: Stored, cwd: str | None, branch: str | None) -> str:
    if (arrival := imported.get(db, newer.number)) and arrival.owner:
        return f"it is {arrival.owner}'s"
    if newer.ending == "empty":
        return "it is empty"
    if (weight := threads.weight(db, newer)) != "work":
        return "it only answered a question" if weight == "side" else "it did nothing"
    if newer.branch != branch and not newer.headless and newer.cwd == cwd:
        return f"it was on the branch {newer.branch}"
    return "it was a scripted run" if newer.headless else "it ran in another checkout"


def way_out_of_limit(inputs: BriefInput) -> list[Aside]:
    stop = inputs.digest.stop
    if not stop or stop.cause != "limit" or inputs.successor:
        return []
    command = f"holdover resume --session {inputs.session.short_id} --in AGENT"
    return [Aside(f"To go on in another agent until the limit resets: `{command}`.")]


def on_unreadable(report: SyncReport) -> list[str]:
    counts = [(report.skipped_lines, "line"), (len(report.errors), "file or folder")]
    unread = [f"{count} {noun}(s)" if count > 1 else f"1 {noun}" for count, noun in counts if count]
    if not unread:
        return []
    return [f"{' and '.join(unread)} could not be read; `holdover sync --problems` says where."]


def nothing_in(session: Session, ended: float, folder: Callable[[str], str]) -> str:
    where = f" in {folder(session.cwd)}" if session.cwd else ""
    return (
        f"Nothing to resume: the session{where} ({session.agent} {session.short_id}, {ago(ended)}) "
        "is empty.\nStart fresh? Describe the task, and the next brief will pick it up."
    )
