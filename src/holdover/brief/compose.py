"""A choice of session -> the brief, as fields and as text."""

from __future__ import annotations

from holdover.agents import PACKAGES
from holdover.brief import budget, layout, steps
from holdover.brief.case import Case, Note, Thread
from holdover.brief.live import inspect
from holdover.brief.wording import Wording, ago
from holdover.find.project import ABOVE, BESIDE
from holdover.model import Brief, Line
from holdover.record import Record
from holdover.redact import redact
from holdover.store import events, sessions
from holdover.system.paths import within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from holdover.config import Config
    from holdover.digest.gist import Gist
    from holdover.find.choose import Choice
    from holdover.find.present import Presenter
    from holdover.find.project import Project
    from holdover.model import Check, Session
    from holdover.store.sessions import Stored

DEFAULT_BUDGET = 600
BEHIND = "Part of the history is not indexed yet; `holdover sync` reads the rest."


class Options(Record):
    budget: int = DEFAULT_BUDGET
    probe: bool = False
    verify: bool = False
    behind: bool = False
    notes: list[str] = []
    # Adds the memories to a brief's fields, and returns their rows.
    memories: Callable[[Project, Stored | None, Brief], list[budget.Row]] | None = None
    flags: list[str] = []  # as lines


class Composer:
    def __init__(self, presenter: Presenter, config: Config, project: Project, options: Options) -> None:
        self.db = presenter.db
        self.present = presenter.session
        self.config = config
        self.project = project
        self.options = options
        self.folder = Wording(None, config.places.user_home).folder

    def brief(self, choice: Choice) -> Brief:
        stored = choice.session
        if stored is None or stored.ending == "empty":
            return self._nothing(choice)
        case = self.case(choice, stored)
        if stored.ending == "limit" and not case.successor:
            command = f"holdover resume --session {case.session.short_id} --in AGENT"
            case.notes.insert(0, Note(f"To go on in another agent until the limit resets: `{command}`."))
        step = steps.next_step(case)
        brief = _fields(case, choice, step)
        brief.commands = events.last_commands(self.db, stored.number)
        brief.behind = self.options.behind
        *rows, last = layout.rows(case, step)
        brief.text = budget.fit(
            layout.flag_rows(self.options.flags) + [*rows, *self._memories(stored, brief), last],
            self.options.budget,
        )
        return brief

    def _memories(self, stored: Stored | None, brief: Brief) -> list[budget.Row]:
        return self.options.memories(self.project, stored, brief) if self.options.memories else []

    def case(self, choice: Choice, stored: Stored) -> Case:
        session, gist = self.present(stored), sessions.gist(self.db, stored)
        notes = self._about_choice(choice, session)
        if (old := self.project.moved.get(stored.cwd or "")) and choice.outcome == "found":
            _relocate(gist, old, self.project.root)
            notes.append(
                Note(
                    f"It ran in {self.folder(old)}, which is gone; this checkout of the same repository "
                    "was checked."
                )
            )
        verify = None
        if self.options.verify:
            configured = self.config.verify_command(gist.claims.cwd)
            verify = configured[1] if configured else None
            if not verify:
                key = f'[projects."{self.folder(gist.claims.cwd or self.project.root)}"]'
                notes.append(
                    Note(
                        f"Nothing was verified: set verify under {key} in "
                        f"{self.folder(self.config.places.config_file)}."
                    )
                )
        findings = inspect(gist.claims, probe=self.options.probe, verify=verify)
        _redact_checks(findings.checks)
        later, earlier = sessions.successor(self.db, stored), sessions.predecessor(self.db, stored)
        if earlier:
            what = (
                "carries out the plan made in"
                if stored.opening_plan and not stored.inherited
                else "continues"
            )
            notes.append(Note(f'It {what} session {sessions.short_id(self.db, earlier)}, "{earlier.title}".'))
        if session.status == "active":
            notes.insert(
                0, Note(f"This session is still running in {session.agent}, so it may have moved on.")
            )
        if not session.source_exists and session.agent in PACKAGES:
            notes.insert(0, Note(f"Its transcript is gone, so {session.agent} cannot resume it natively."))
        return Case(
            session,
            stored.ended,
            gist,
            findings,
            Wording(gist.claims.cwd, self.config.places.user_home),
            successor=self.present(later) if later else None,
            threads=[Thread(self.present(other), other.ended) for other in choice.threads],
            neighbour=Thread(self.present(choice.neighbour), choice.neighbour.ended)
            if choice.neighbour
            else None,
            notes=notes + self._general_notes(),
        )

    def _about_choice(self, choice: Choice, session: Session) -> list[Note]:
        notes = []
        here, there = self.folder(self.project.root), self.folder(session.cwd or "no known folder")
        if choice.outcome == "elsewhere":
            notes.append(
                Note(f"No session in {here}. This is the latest one from elsewhere ({there}).", urgent=True)
            )
        elif choice.tier == ABOVE:
            notes.append(
                Note(
                    f"No session ran in {here} itself. This one was started above it, and edited nothing "
                    "here."
                )
            )
        elif choice.tier == BESIDE and session.cwd not in self.project.moved:
            notes.append(Note(f"This session is from another checkout of the project: {there}."))
        if newer := choice.passed_over:
            why = (
                "it is empty"
                if newer.ending == "empty"
                else "it was a scripted run"
                if newer.headless
                else "it ran in another checkout"
            )
            notes.append(
                Note(
                    f"A newer session ({sessions.short_id(self.db, newer)}, {ago(newer.ended)}) was "
                    f"passed over: {why}."
                )
            )
        return notes

    def _general_notes(self) -> list[Note]:
        return [Note(text) for text in self.options.notes + [BEHIND] * self.options.behind]

    def _nothing(self, choice: Choice) -> Brief:
        session = self.present(choice.session) if choice.session else None
        if choice.session and session:
            where = f" in {self.folder(session.cwd)}" if session.cwd else ""
            text = (
                f"Nothing to resume: the session{where} ({session.agent} {session.short_id}, "
                f"{ago(choice.session.ended)}) "
                "is empty, with no work in it.\nStart fresh? Describe the task, and the next brief will "
                "pick it up."
            )
        else:
            text = (
                "No session was found, here or elsewhere. Start fresh: work in an agent, then run this again."
            )
        notes = [note.text for note in self._general_notes()]
        rows = [budget.fixed("", "", number, line) for number, line in enumerate([text, *notes])]
        outcome = "empty" if session else choice.outcome
        brief = Brief(outcome, session, notes=notes, behind=self.options.behind)
        brief.text = budget.fit(
            layout.flag_rows(self.options.flags) + rows + self._memories(choice.session, brief),
            self.options.budget,
        )
        return brief


def _fields(case: Case, choice: Choice, step: Line) -> Brief:
    gist = case.gist
    asked = [exchange for exchange in gist.exchanges if exchange.request]
    requests = [exchange.request.line() for exchange in asked if exchange.request]
    results = [quote for quote in (gist.recap, *(exchange.result for exchange in gist.exchanges)) if quote]
    return Brief(
        choice.outcome,
        case.session,
        candidates=[thread.session for thread in case.threads],
        question=gist.question,
        goal=requests[0] if requests else None,
        last_request=requests[-1] if requests else None,
        in_reply_to=asked[-1].context.line() if asked and asked[-1].context else None,
        result=results[-1].line() if results else None,
        next_step=step,
        instructions=gist.instructions,
        decisions=gist.decisions,
        errors=[Line(" … ".join(filter(None, (f.command, f.detail))), f.at) for f in case.failures],
        todos=gist.todos,
        files=case.findings.files,
        checks=case.findings.checks,
        notes=[note.text for note in case.notes],
    )


def _redact_checks(checks: list[Check]) -> None:
    """Commit subjects and a verify command's output reach a check without passing through the store."""
    for check in checks:
        check.subject, check.detail = redact(check.subject), redact(check.detail)


def _relocate(gist: Gist, old: str, new: str) -> None:
    def moved(path: str) -> str:
        return new + path[len(old) :] if within(path, old) else path

    claims = gist.claims
    claims.cwd = moved(claims.cwd or old) if within(claims.cwd or old, old) else new
    for edit in claims.edits:
        edit.path = moved(edit.path)
    for artifact in claims.artifacts:
        artifact.value = moved(artifact.value)
    for paths in (gist.edited, gist.read, gist.untested, gist.uncommitted):
        paths[:] = map(moved, paths)
