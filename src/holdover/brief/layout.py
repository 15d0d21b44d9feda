"""The brief's rows, and how much each matters.

To add a line, give it an entry among the priorities below, and yield its row from the method of `Layout` for
its part of the brief. Rows are printed in the order of `Layout.rows`; their priorities only decide which fit.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from holdover.brief.budget import Row, fixed
from holdover.brief.inputs import BriefInput, Thread
from holdover.brief.wording import ago, plural, shorten
from holdover.digest.model import Exchange, Quote
from holdover.model import Line

QUESTION, CHECKS, THREADS, NEXT = (
    "Open question",
    "Checked just now",
    "Other threads in this project",
    "Next step?",
)
ENDINGS = {
    "question": "waits for an answer",
    "cut_off": "cut off",
    "limit": "hit a limit",
    "error": "ended on an error",
}
STALE_WORDS = 4  # tool calls after which the agent's last words no longer say where it was
OLD_THREAD = 30 * 86400
# Blank headings are not printed. Their lengths differ, so that each starts a section of its own.
_TOP, _END, _NOTES, _FLAGS = "", " ", "  ", "    "
_PLANS = {"proposed": "waiting for approval", "rejected": "not approved here", "approved": "approved"}


class Priority(NamedTuple):
    """A lower number gets its room sooner: 0 is never left out, and 50 is shown only if room is left.

    `first` is that of a line, or of a list's first item. Each further item comes a `step` later, counted
    from `rest` if the first stands apart.
    """

    first: float
    step: float = 0
    rest: float | None = None

    def of(self, item: int) -> float:
        start = self.rest if item and self.rest is not None else self.first
        return start + item * self.step

    def up_to(self, count: int) -> list[float]:
        return [self.of(item) for item in range(count)]


# The priorities, most important first. A quotation's items are the ranks of its passages.
URGENT_NOTE = Priority(0)
OPEN_QUESTION = Priority(1)
NEXT_STEP = Priority(2)
FLAGS = Priority(3, step=9)
LATEST_REQUEST = Priority(3, step=9, rest=6)
FIRST_REQUEST = Priority(6, step=9, rest=16)
RESULT = Priority(7, step=7, rest=8)
CHANGED_CHECKS = Priority(9, step=1, rest=12)
OPTIONS = Priority(11, rest=40)  # cut short, then longer
PLAN = Priority(12, rest=29)  # its title, then what it is about
FAILURES = Priority(12, step=10)
EDITS_TAKEN_AWAY = Priority(12)
RECAP = Priority(13, step=4, rest=20)
EDITED_FILES = Priority(13, step=1.6, rest=20)
LEADING_REQUEST = Priority(14, step=9, rest=30)  # what a closing go-ahead or remark is about
LAST_WORDS = Priority(15)
TODOS = Priority(16, step=3)
INSTRUCTIONS = Priority(17, step=2.5)
STOP_MESSAGE = Priority(18)
CAUSE = Priority(19)
NEEDED_REPLY = Priority(20, step=9, rest=30)  # an earlier one that tells more of the work than the last
OFFER = Priority(21)
EDITS_ELSEWHERE = Priority(22)
TAGS = Priority(22)
COMMANDS = Priority(22, step=4.5)
OTHER_CHECKS = Priority(23, step=4, rest=27)
NOTES = Priority(24, step=1)
DEFERRED = Priority(24, step=12)
COMMITS = Priority(25, step=9)
REVERTED_FILES = Priority(26)
READ_FILES = Priority(27, step=2.6)
PULL_REQUEST = Priority(30)
OPEN_THREADS = Priority(31, step=14)
DECISIONS = Priority(33, step=9)
EARLIER_REPLY = Priority(34, step=9, rest=44)
REMOVED_FILES = Priority(36, step=6)
EARLIER_REQUEST = Priority(38, step=9, rest=55)  # sooner if it is late or led to edits
OLD_TODOS = Priority(45, step=3)
OLD_REPLY = Priority(46, step=9, rest=50)
FINISHED_THREAD = Priority(47, step=14)  # a step for each open thread above it

CHARACTERS_PER_POINT = 45  # the longer a quotation is already, the less one more passage adds


def rows(inputs: BriefInput, step: Line) -> list[Row]:
    return list(Layout(inputs).rows(step))


def flag_rows(lines: list[str]) -> list[Row]:
    """They were left for this very reader, so they go first. The latest matters most."""
    priorities = reversed(FLAGS.up_to(len(lines)))
    return [fixed(_FLAGS, "flags", priority, line) for priority, line in zip(priorities, lines, strict=True)]


def _line(label: str, text: str, at: int | None = None) -> str:
    return f"  {label:<8} {text}{f'  #{at}' if at else ''}"


def _of_earlier_reply(exchange: Exchange, *, needed: bool) -> Priority:
    if exchange.old:
        return OLD_REPLY
    return NEEDED_REPLY if needed else EARLIER_REPLY


def _of_earlier_request(exchange: Exchange, place: int, reply: Priority) -> Priority:
    """It comes before its reply and its cause, which are not shown without it."""
    weight = EARLIER_REQUEST.first - min(exchange.edits, 10) - place
    first = LEADING_REQUEST.first if exchange.behind else weight
    if exchange.result:
        first = min(first, reply.first - 1)
    if exchange.cause:
        first = min(first, CAUSE.first - 1)
    grows_like = LEADING_REQUEST if first < NEEDED_REPLY.first else EARLIER_REQUEST
    return Priority(first, grows_like.step, grows_like.rest)


class Layout:
    def __init__(self, inputs: BriefInput) -> None:
        self.inputs = inputs
        self.digest = inputs.digest
        self.words = inputs.wording
        session = inputs.session
        self.who = f"({session.agent} {session.short_id}, {ago(inputs.ended)})"
        parts = (
            self.words.plain(session.title),
            session.cwd and self.words.folder(session.cwd),
            session.branch,
        )
        self.title = " · ".join(filter(None, parts)) + ("" if self.digest.question else f"  {self.who}")
        # What the story's main passages say is not said twice.
        quotes = [q for e in self.digest.exchanges for q in (e.request, e.result) if q]
        self.quoted_text = " ".join(
            piece.text for quote in quotes for piece in quote.pieces if piece.rank < 2
        )

    def rows(self, step: Line) -> Iterator[Row]:
        inputs = self.inputs
        yield from (fixed(_TOP, "", URGENT_NOTE.first, note.text) for note in inputs.notes if note.urgent)
        yield from self._question()
        yield from self._story()
        yield from self._ending()
        yield from self._standing()
        yield from self._open_items()
        yield from self._delivered()
        yield from self._working_set()
        yield from self._checks()
        yield from self._threads()
        for number, note in enumerate(inputs.notes):
            if not note.urgent:
                yield fixed(_NOTES, "notes", NOTES.of(number), note.text)
        cited = f"  #{step.at}" if step.at and not self.digest.question else ""
        yield fixed(_END, "", NEXT_STEP.first, f"{NEXT} {self.words.plain(step.text)}{cited}")

    def _question(self) -> Iterator[Row]:
        if question := self.digest.question:
            heading, options = f"{QUESTION}  {self.who}", question.options
            yield fixed(
                heading, "", OPEN_QUESTION.first, f"  {self.words.plain(question.text)}  #{question.at}"
            )
            if options:
                yield Row(heading, "its options", OPTIONS.up_to(2), partial(self._options, options))

    def _options(self, options: list[str], level: int) -> str:
        return "\n".join(f"  - {shorten(self.words.plain(option), 70 * level)}" for option in options)

    def _quote(self, label: str, name: str, quote: Quote, priority: Priority) -> Row:
        """A quotation that grows by a passage at a time, as their ranks say."""
        choices = quote.selections()
        priorities = [priority.first]
        for pieces in choices[1:]:
            length = sum(len(piece.text) for piece in pieces)
            priorities.append(priority.of(pieces[-1].rank) + length / CHARACTERS_PER_POINT)
        return Row(
            self.title,
            name,
            priorities,
            lambda n: _line(label, self.words.quote(choices[n - 1], more=n < len(choices)), quote.at),
        )

    def _story(self) -> Iterator[Row]:
        if not self.digest.exchanges:
            return
        *earlier, latest = self.digest.exchanges
        for place, exchange in enumerate(earlier):
            needed = self.digest.stop is not None or exchange.edits > latest.edits
            of_reply = _of_earlier_reply(exchange, needed=needed)
            if place == 0:
                request = self._request("Asked", "the first request", exchange, FIRST_REQUEST)
            else:
                of_request = _of_earlier_request(exchange, place, of_reply)
                request = self._request("Then", "earlier requests", exchange, of_request)
            if request:
                yield request
            answers = self._cause(exchange)
            if exchange.result:
                answers.append(self._quote("Reply", "earlier results", exchange.result, of_reply))
            for row in answers:
                row.needs = request  # or it would be read as the answer to another
                yield row
        if request := self._request(
            "Latest" if earlier else "Asked", "the latest request", latest, LATEST_REQUEST
        ):
            yield request
        yield from self._cause(latest)
        if latest.result:
            yield self._quote("Result", "the result", latest.result, RESULT)

    def _cause(self, exchange: Exchange) -> list[Row]:
        cause, stop = exchange.cause, self.digest.stop
        if not cause or cause.text in self.quoted_text or (stop and stop.doing and stop.doing.at == cause.at):
            return []
        acted = any(edit.at > (cause.at or 0) for edit in self.digest.claims.edits)
        text = f"{cause.text} (edits followed)" if acted else cause.text
        return [self._labelled("Cause", Line(text, cause.at), CAUSE)]

    def _ending(self) -> Iterator[Row]:
        digest = self.digest
        if digest.recap:
            yield self._quote("Recap", "the recap", digest.recap, RECAP)
        if digest.plan:
            plan = digest.plan
            handed_on = self.inputs.successor and plan.status != "approved"
            forms = [f"{plan.title} ({'taken to a later session' if handed_on else _PLANS[plan.status]})"]
            if plan.about and plan.status != "rejected":
                forms.append(f"{forms[0]} … {plan.about}")
            yield Row(
                self.title,
                "the plan",
                PLAN.up_to(len(forms)),
                lambda n: _line("Plan", self.words.plain(forms[n - 1]), plan.at),
            )
        if (stop := digest.stop) and stop.doing and not digest.plan and stop.since <= STALE_WORDS:
            then = f" (then {plural(stop.since, 'tool call')})" if stop.since else ""
            yield self._labelled("Said", Line(stop.doing.text + then, stop.doing.at), LAST_WORDS)
        if digest.stop and digest.stop.message:
            yield self._labelled("Stopped", Line(digest.stop.message, digest.stop.at), STOP_MESSAGE)
        if digest.offer:
            yield self._labelled("Offered", digest.offer, OFFER)

    def _labelled(self, label: str, line: Line, priority: Priority) -> Row:
        return fixed(self.title, "", priority.first, _line(label, self.words.plain(line.text), line.at))

    def _request(self, label: str, name: str, exchange: Exchange, priority: Priority) -> Row | None:
        if not exchange.request:
            return None
        row = self._quote(label, name, exchange.request, priority)
        if context := exchange.context:
            alone = row.words
            about = _line("", f"(on: {shorten(self.words.quote(context.pieces), 240)})", context.at)
            row.words = lambda count: f"{alone(count)}\n{about}"
        return row

    def _listed(self, label: str, name: str, lines: Sequence[Line], priority: Priority) -> Iterator[Row]:
        """A row for each; the latest matters most."""
        for line, own in zip(lines, reversed(priority.up_to(len(lines))), strict=True):
            yield fixed(self.title, name, own, _line(label, self.words.plain(line.text), line.at))

    def _standing(self) -> Iterator[Row]:
        digest = self.digest
        # What a request's opening already says is not said twice.
        ends = digest.exchanges[:1] + digest.exchanges[-1:]
        shown = " ".join(e.request.line(0).text for e in ends if e.request)
        instructions = [line for line in digest.instructions if line.text not in shown]
        yield from self._listed("You said", "instructions", instructions, INSTRUCTIONS)
        decided = [d for d in digest.decisions[-4:] if d.text not in self.quoted_text]
        lines = [Line(d.text.replace("? … ", "? → "), d.at) for d in decided]
        yield from self._listed("Decided", "decisions", lines, DECISIONS)

    def _open_items(self) -> Iterator[Row]:
        digest = self.digest
        for number, failure in enumerate(self.inputs.failures):
            text = self.words.command(
                f"`{failure.command}`" + (f": {failure.detail}" if failure.detail else "")
            )
            yield fixed(self.title, "errors", FAILURES.of(number), _line("Failed", text, failure.at))
        if aside := self.inputs.set_aside:
            kept = aside.text.startswith("git stash") and not aside.text.endswith(("drop", "clear"))
            fate = "not restored" if kept else "they may be lost"
            caution = Line(f"`{aside.text}` took uncommitted edits away: {fate}.", aside.at)
            yield self._labelled("Caution", caution, EDITS_TAKEN_AWAY)
        if digest.outside and digest.claims.cwd:
            where = self.words.folder(digest.outside[0]) + _more(len(digest.outside) - 1)
            caution = Line(f"It edited in more than one folder, also {where}", None)
            yield self._labelled("Caution", caution, EDITS_ELSEWHERE)
        if todos := digest.todos:
            label, priority = ("To do", TODOS) if digest.todos_stand else ("Old list", OLD_TODOS)
            yield Row(
                self.title,
                "to-dos",
                priority.up_to(len(todos)),
                lambda n: _line(
                    label, "; ".join(t.text for t in todos[:n]) + _more(len(todos) - n), todos[0].at
                ),
            )
        result = digest.exchanges[-1].result if digest.exchanges else None
        deferred = [line for line in digest.deferred if not (result and result.at == line.at)]
        yield from self._listed("Deferred", "deferred work", deferred, DEFERRED)

    def _delivered(self) -> Iterator[Row]:
        digest = self.digest
        if commits := list({c.subject: c for c in digest.claims.commits if c.subject}.values())[::-1]:

            def subjects(count: int) -> str:
                named = "; ".join(f'"{shorten(c.subject or "", 90)}"' for c in commits[:count][::-1])
                pushed = " (pushed)" if self.inputs.pushed else ""
                return _line(
                    "Commits", named + _more(len(commits) - count, "earlier") + pushed, commits[0].at
                )

            yield Row(self.title, "commits", COMMITS.up_to(min(len(commits), 5)), subjects)
        if digest.tags:
            tags = ", ".join(tag.text for tag in digest.tags)
            yield self._labelled("Tagged", Line(f"{tags} (pushed)", digest.tags[-1].at), TAGS)
        for request in digest.pull_requests[-2:]:
            if request.text not in self.quoted_text:
                yield self._labelled("Opened", request, PULL_REQUEST)

    def _working_set(self) -> Iterator[Row]:
        digest, words = self.digest, self.words
        removed = digest.removed
        edited = [path for path in digest.edited if path not in removed]
        total = len(edited) if len(digest.edited) < 30 else sum(not e.removed for e in digest.claims.edits)
        if edited:
            yield Row(
                self.title,
                "edited files",
                EDITED_FILES.up_to(len(edited)),
                lambda n: _line("Edited", words.paths(edited[:n]) + _more(total - n)),
            )
        if gone := [path for path in digest.edited if path in removed]:
            yield Row(
                self.title,
                "removed files",
                REMOVED_FILES.up_to(len(gone)),
                lambda n: _line("Removed", words.paths(gone[:n]) + _more(len(removed) - n)),
            )
        if digest.reverted:
            yield fixed(self.title, "", REVERTED_FILES.first, _line("Reverted", words.paths(digest.reverted)))
        if digest.read:
            yield Row(
                self.title,
                "files read",
                READ_FILES.up_to(len(digest.read)),
                lambda n: _line("Read", words.paths(digest.read[:n])),
            )
        ran: list[str] = []
        for run in digest.ran:
            if not any(run.command in earlier for earlier in ran):
                outcome = f"{run.result} #{run.at}".strip()
                ran.append(f"{words.command(run.command)} ({outcome})")
        if ran:
            yield Row(
                self.title, "commands", COMMANDS.up_to(len(ran)), lambda n: _line("Ran", "; ".join(ran[:n]))
            )

    def _checks(self) -> Iterator[Row]:
        found = self.inputs.findings
        checks = [c for c in found.checks if not (c.kind == "cwd" and c.verdict == "holds")] or found.checks
        for number, check in enumerate(checks):
            changed = check.verdict == "changed"
            priority = CHANGED_CHECKS if changed else OTHER_CHECKS
            name = "checks" if changed or number == 0 else ""
            yield fixed(CHECKS, name, priority.of(number), _line(check.verdict, check.detail))

    def _threads(self) -> Iterator[Row]:
        inputs = self.inputs
        threads = [thread for thread in inputs.threads if thread.ended > inputs.ended - OLD_THREAD]
        for number, thread in enumerate(threads):
            text = self._thread(thread, ENDINGS.get(thread.session.ending, "work left"))
            yield fixed(THREADS, "other threads", OPEN_THREADS.of(number), text)
        if inputs.neighbour:
            text = self._thread(inputs.neighbour, "finished")
            yield fixed(THREADS, "", FINISHED_THREAD.of(len(threads)), text)

    def _thread(self, thread: Thread, state: str) -> str:
        session = thread.session
        state = "still running" if session.status == "active" else state
        title = shorten(self.words.plain(session.title), 60)
        return f"  {session.short_id}  {title} ({state}, {ago(thread.ended)})"


def _more(count: int, word: str = "more") -> str:
    return f" (+{count} {word})" if count > 0 else ""
