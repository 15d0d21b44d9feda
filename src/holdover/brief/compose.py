"""Gathering all that a brief tells of a chosen session."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import field, replace

from holdover.brief import budget, handoff_note, notes
from holdover.brief.budget import Row
from holdover.brief.checks import inspect, remote
from holdover.brief.checks.leftovers import Leftovers
from holdover.brief.checks.remote import of_removed_worktree
from holdover.brief.inputs import Aside, BriefInput, OtherThread
from holdover.brief.thread import left_by_earlier, of_session, so_far, title
from holdover.brief.wording import Wording
from holdover.config import Config
from holdover.find.choose import Choice
from holdover.find.present import Presenter, iso
from holdover.find.project import Project
from holdover.light import light_dataclass
from holdover.model import Brief, Check, Flag, Line, Thread
from holdover.redact import redact
from holdover.store import folders, imported, sessions, threads
from holdover.store.sessions import Stored
from holdover.store.viewer import Viewer
from holdover.system.paths import within


@light_dataclass
class Options:
    probe: bool = False
    verify: bool = False
    seconds: float = 0.8  # for the live checks
    behind: bool = False
    notes: list[str] = field(default_factory=list)
    # Notes on newer work that was not read, which no budget may cut.
    gaps: list[str] = field(default_factory=list)
    flags: list[Flag] = field(default_factory=list)  # that hold in the project

    def general_notes(self) -> list[str]:
        return [*self.notes, notes.BEHIND] if self.behind else list(self.notes)


class Composer:
    def __init__(
        self, presenter: Presenter, config: Config, project: Project, viewer: Viewer, options: Options
    ) -> None:
        self.db = presenter.db
        self.presenter = presenter
        self.present = presenter.session
        self.config = config
        self.project = project
        self.viewer = viewer
        self.options = options
        self.folder = Wording(None, config.places.user_home).folder

    def inputs(self, choice: Choice, stored: Stored) -> BriefInput:
        db, options = self.db, self.options
        session, digest = self.present(stored), sessions.digest(db, stored)
        arrival = imported.get(db, stored.number)
        told = [*notes.on_state(session, arrival), *notes.on_choice(db, self.project, choice, self.folder)]
        told += [Aside(gap, urgent=True) for gap in options.gaps]
        removed = None
        if (old := self.project.moved.get(stored.cwd or "")) and choice.outcome == "found":
            digest.relocate(old, self.project.root)
            session.cwd = digest.claims.cwd if arrival else session.cwd
        elif removed := None if arrival else self._removed_worktree(stored.cwd):
            digest.relocate(removed, self.project.root)
            told.append(Aside("Its worktree has been removed; its commits were looked for in this checkout."))
        verify = self.config.verify_command(digest.claims.cwd) if options.verify else None
        if options.verify and not verify:
            key = f'[projects."{self.folder(digest.claims.cwd or self.project.root)}"]'
            file = self.folder(self.config.places.config_file)
            told.append(Aside(f"Nothing was verified: set verify under {key} in {file}."))
        if arrival:
            findings = remote.findings(
                digest,
                arrival.machine or "the other machine",
                probe=options.probe,
                verify=verify,
                deadline=options.seconds,
            )
        elif removed:
            findings = of_removed_worktree(
                digest, probe=options.probe, verify=verify, deadline=options.seconds
            )
        else:
            findings = inspect(digest.claims, probe=options.probe, verify=verify, deadline=options.seconds)
        _redact_checks(findings.checks)
        later = threads.head(db, self.viewer, stored)
        thread = so_far(db, self.viewer, stored, digest)
        return BriefInput(
            session,
            stored.ended,
            digest,
            findings,
            Wording(digest.claims.cwd, self.config.places.user_home),
            successor=self.present(later) if later.ended > stored.ended else None,
            threads=[self._other(other) for other in choice.threads],
            neighbour=self._other(choice.neighbour) if choice.neighbour else None,
            notes=[*told, *map(Aside, self.options.general_notes())],
            thread=thread,
            earlier_uncommitted=left_by_earlier(thread, digest, Leftovers(options.seconds / 2)),
            flag_step=self._flag_step(stored),
        )

    def _flag_step(self, stored: Stored) -> Line | None:
        """A project's own flag, such as `migration_phase`, says where its work stands."""
        for flag in reversed(self.options.flags):
            if flag.next and flag.project and within(stored.cwd or "", flag.project):
                return Line(f"{' '.join(flag.next.split())} (flag {flag.name})", None)
        return None

    def _removed_worktree(self, cwd: str | None) -> str | None:
        """The root of the session's checkout, if that was a worktree of this repository and is gone."""
        checkout = self.project.checkout
        if not cwd or not checkout or os.path.isdir(cwd) or not (folder := folders.get(self.db, cwd)):
            return None
        if folder.root:
            return (
                folder.root
                if folder.repository == checkout.common_dir and not os.path.isdir(folder.root)
                else None
            )
        # Gone before it was indexed, from where agents keep their worktrees.
        return cwd if within(cwd, checkout.root) and os.path.dirname(cwd).endswith("worktrees") else None

    def _other(self, stored: Stored) -> OtherThread:
        return OtherThread(self.present(stored), stored.ended, title(self.db, self.viewer, stored))

    def nothing(self, choice: Choice) -> tuple[Brief, list[Row]]:
        """The fields and rows of a brief that has no session, or an empty one."""
        told = self.options.gaps + self.options.general_notes()
        brief = Brief(choice.outcome, notes=told, behind=self.options.behind)
        text = notes.no_session(choice.agent)
        if stored := choice.session:
            brief.outcome, brief.session = "empty", self.present(stored)
            text = notes.nothing_in(brief.session, stored.ended, self.folder)
        return brief, [budget.fixed("", "", number, line) for number, line in enumerate([text, *told])]


def fields(inputs: BriefInput, choice: Choice, step: Line, *, is_open: bool) -> Brief:
    digest, session = inputs.digest, inputs.session.id

    def named(lines: Iterable[Line]) -> list[Line]:
        return [of_session(line, session) for line in lines]

    asked = [exchange for exchange in digest.exchanges if exchange.request]
    requests = named(exchange.request.line() for exchange in asked if exchange.request)
    context = named([asked[-1].context.line()]) if asked and asked[-1].context else []
    results = named(quote.line() for quote in (digest.recap, *(e.result for e in digest.exchanges)) if quote)
    errors = [Line(" … ".join(filter(None, (f.command, f.detail))), f.at, f.session) for f in inputs.failures]
    thread, note = public_thread(inputs, step, is_open=is_open), inputs.thread.note
    return Brief(
        choice.outcome,
        inputs.session,
        candidates=[other.session for other in inputs.threads],
        question=thread.question,
        goal=inputs.thread.goal() or (requests[0] if requests else None),
        last_request=requests[-1] if requests else None,
        in_reply_to=context[0] if context else None,
        result=results[-1] if results else None,
        next_step=of_session(step, session),
        instructions=named([*inputs.instructions, *inputs.remarks]),
        decisions=named(inputs.decisions),
        dead_ends=named(inputs.dead_ends),
        remaining=named(digest.remaining),
        errors=named(errors),
        todos=named([*(note.open if note else ()), *digest.todos, *inputs.thread.carried.todos]),
        files=inputs.findings.files,
        checks=list(inputs.findings.checks),
        notes=[note.text for note in inputs.notes],
        thread=thread,
        note=handoff_note.public(note.row, thread.id) if note else None,
    )


def public_thread(inputs: BriefInput, step: Line, *, is_open: bool) -> Thread:
    session, thread, question = inputs.session, inputs.thread, inputs.digest.question
    members = sorted(thread.members, key=lambda each: (each.forked or each.started, each.number))
    return Thread(
        id=thread.id,
        title=thread.title,
        state="open" if is_open else "done",
        sessions=[each.id for each in members],
        cwd=session.cwd,
        branch=session.branch,
        started_at=iso(members[0].started),
        ended_at=iso(max(each.ended for each in members)),
        question=question and replace(question, session=question.session or session.id),
        next_step=of_session(step, session.id),
    )


def _redact_checks(checks: list[Check]) -> None:
    """Commit subjects and a verify command's output reach a check without passing through the store."""
    for check in checks:
        check.subject, check.detail = redact(check.subject), redact(check.detail)
