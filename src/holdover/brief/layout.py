"""The brief's rows, and how much each matters.

To add a line, give it an entry among the priorities below, and yield its row from the method of `Layout` for
its part of the brief. Rows are printed in the order of `Layout.rows`; their priorities only decide which fit.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import NamedTuple

from holdover.brief.budget import Row, fixed
from holdover.brief.handoff_note import Standing
from holdover.brief.inputs import BriefInput, OtherThread
from holdover.brief.wording import ago, day, plural, shorten
from holdover.digest.model import Digest, Exchange, Quote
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
NOTE_PIECE = 400  # characters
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

    def later(self, by: float) -> Priority:
        return Priority(self.first + by, self.step, None if self.rest is None else self.rest + by)

    def up_to(self, count: int) -> list[float]:
        return [self.of(item) for item in range(count)]


# The priorities, most important first. A quotation's items are the ranks of its passages.
URGENT_NOTE = Priority(0)
OPEN_QUESTION = Priority(1)
NEXT_STEP = Priority(2)
FLAGS = Priority(3, step=9)
NOTE = Priority(2.5, step=7, rest=6)  # its start, then more and more of it
NOTED_STEP = Priority(7)  # if it is not the next step
NOTED_SOONER = 4  # a note's decisions and dead ends come so much before the others
LATEST_REQUEST = Priority(3, step=6, rest=8)
FIRST_REQUEST = Priority(5, step=6, rest=10)
RESULT = Priority(7, step=3, rest=4)
EARLIER_RESULT = Priority(7, step=4, rest=9)  # an earlier session's last
INSTRUCTIONS = Priority(8.5, step=1)
CHANGED_CHECKS = Priority(9, step=1, rest=12)
OPTIONS = Priority(11, rest=40)  # cut short, then longer
DEAD_ENDS = Priority(11, step=3)
TODOS = Priority(11, step=2)
REMARKS = Priority(12, step=3)
PLAN = Priority(12, rest=22)  # its title, then what it is about
FAILURES = Priority(12, step=10)
EDITS_TAKEN_AWAY = Priority(12)
RECAP = Priority(13, step=4, rest=20)
DECISIONS = Priority(14, step=4)
LEADING_REQUEST = Priority(14, step=6, rest=22)  # what a closing go-ahead or remark is about
EDITED_FILES = Priority(15, step=2, rest=19)
LAST_WORDS = Priority(15)
NEEDED_REPLY = Priority(16, step=5, rest=17)  # an earlier one that tells more of the work than the last
STOP_MESSAGE = Priority(18)
CAUSE = Priority(19)
OFFER = Priority(21)
EDITS_ELSEWHERE = Priority(22)
TAGS = Priority(22)
PULL_REQUEST = Priority(22)
EARLIER_REPLY = Priority(23, step=5, rest=24)
OTHER_CHECKS = Priority(23, step=4, rest=27)
CARRIED_OUT_PLAN = Priority(24, rest=40)
NOTES = Priority(24, step=1)
DEFERRED = Priority(24, step=12)
COMMITS = Priority(25, step=9)
COMMANDS = Priority(25, step=6)
REVERTED_FILES = Priority(26)
EARLIER_REQUEST = Priority(28, step=6, rest=34)  # sooner if it is late or led to edits
OLD_REPLY = Priority(32, step=6, rest=36)
READ_FILES = Priority(33, step=3)
OPEN_THREADS = Priority(34, step=14)
REMOVED_FILES = Priority(36, step=6)
OLD_TODOS = Priority(45, step=3)
FINISHED_THREAD = Priority(47, step=14)  # a step for each open thread above it

# An earlier session's lines come so much later than the latest one's, and so much more for each before it.
EARLIER_SESSION, EACH_BEFORE = 6, 4
CHARACTERS_PER_POINT = 45  # the longer a quotation is already, the less one more passage adds


def rows(inputs: BriefInput, step: Line) -> list[Row]:
    return list(Layout(inputs).rows(step))


def flag_rows(lines: list[str]) -> list[Row]:
    """They were left for this very reader, so they go first. The latest matters most."""
    priorities = reversed(FLAGS.up_to(len(lines)))
    return [fixed(_FLAGS, "flags", priority, line) for priority, line in zip(priorities, lines, strict=True)]


def _line(label: str, text: str, citation: str = "") -> str:
    return f"  {label:<8} {text}{citation}"


def _without_items(result: Quote | None, left: list[Line]) -> Quote | None:
    """What an earlier session left is told as a to-do, and only while it is still open."""
    if result is None:
        return None
    items = tuple(line.text for line in left if line.at == result.at)
    pieces = [p for p in result.pieces if not (p.text.endswith(items) or p.text.startswith("- [ ]"))]
    while pieces and pieces[-1].introduces:
        pieces.pop()
    return Quote(result.at, pieces) if pieces else None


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
        thread = inputs.thread
        self.cite = thread.cite
        parts = (
            self.words.plain(thread.title if thread.earlier or thread.is_named else session.title),
            session.cwd and self.words.folder(session.cwd),
            session.branch,
            f"{thread.earlier + 1} sessions since {day(thread.members[0].started)}" if thread.earlier else "",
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
        yield from self._note(step)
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
        cited = "" if self.digest.question else self.cite(step.at, step.session)
        yield fixed(_END, "", NEXT_STEP.first, f"{NEXT} {self.words.plain(step.text)}{cited}")

    def _question(self) -> Iterator[Row]:
        if question := self.digest.question:
            heading, options = f"{QUESTION}  {self.who}", question.options
            text = f"  {self.words.plain(question.text)}{self.cite(question.at, question.session)}"
            yield fixed(heading, "", OPEN_QUESTION.first, text)
            if options:
                yield Row(heading, "its options", OPTIONS.up_to(2), partial(self._options, options))

    def _options(self, options: list[str], level: int) -> str:
        return "\n".join(f"  - {shorten(self.words.plain(option), 70 * level)}" for option in options)

    def _note(self, step: Line) -> Iterator[Row]:
        if not (note := self.inputs.thread.note):
            return
        content = note.row.content
        with_text = [each for each in (note, *note.adds_to) if each.row.content.text]
        for place, each in reversed(list(enumerate(with_text or [note]))):
            yield self._text_of_note(each, NOTE.later(2 * place))
        for noted in note.lines([content.next] if content.next else []):
            if noted.text not in step.text:
                is_done = self.inputs.noted_step is None
                fate = "done or called off since" if is_done else "the step below comes first"
                said = Line(f"Its next step was: {shorten(noted.text, 200)} (overruled: {fate})", None)
                yield self._labelled("", said, NOTED_STEP)

    def _text_of_note(self, note: Standing, priority: Priority) -> Row:
        since = "; work went on after it" if note.work_since else ""
        whose = f"(by {note.author}, {ago(note.row.written)}{since})"
        text = self.words.plain(note.row.content.text)
        return Row(
            self.title,
            "the note",
            priority.up_to(len(text) // NOTE_PIECE + 1),
            lambda n: _line("Note", f"{shorten(text, n * NOTE_PIECE)} {whose}".lstrip()),
        )

    def _quote(
        self, label: str, name: str, quote: Quote, priority: Priority, session: str | None = None
    ) -> Row:
        """A quotation that grows by a passage at a time, as their ranks say."""
        choices, citation = quote.selections(), self.cite(quote.at, session)
        priorities = [priority.first]
        for pieces in choices[1:]:
            length = sum(len(piece.text) for piece in pieces)
            priorities.append(priority.of(pieces[-1].rank) + length / CHARACTERS_PER_POINT)
        return Row(
            self.title,
            name,
            priorities,
            lambda n: _line(label, self.words.quote(choices[n - 1], more=n < len(choices)), citation),
        )

    def _story(self) -> Iterator[Row]:
        """The thread's earlier sessions, then the briefed one."""
        parts = self.inputs.thread.parts
        with_goal = next((part for part in parts if part.goal), None)
        for place, part in enumerate(parts):
            delay = EARLIER_SESSION + EACH_BEFORE * (len(parts) - 1 - place)
            yield from self._earlier_session(
                part.digest, part.stored.id, delay, has_goal=part is with_goal, overtaken=part.is_overtaken
            )
        if not self.digest.exchanges:
            return
        *earlier, latest = self.digest.exchanges
        for place, exchange in enumerate(earlier):
            needed = self.digest.stop is not None or exchange.edits > latest.edits
            of_reply = _of_earlier_reply(exchange, needed=needed)
            if place == 0:
                label, priority = ("Then", LEADING_REQUEST) if with_goal else ("Asked", FIRST_REQUEST)
                request = self._request(label, "the first request", exchange, priority)
            else:
                request = self._request(
                    "Then", "earlier requests", exchange, _of_earlier_request(exchange, place, of_reply)
                )
            yield from self._answered(request, exchange, "Reply", of_reply)
        label = "Latest" if earlier or with_goal else "Asked"
        if request := self._request(label, "the latest request", latest, LATEST_REQUEST):
            yield request
        yield from self._cause(latest)
        if result := self._without_standing(latest.result, but_its_opening=True):
            yield self._quote("Result", "the result", result, RESULT)

    def _without_standing(self, quote: Quote | None, *, but_its_opening: bool = False) -> Quote | None:
        """Decisions and dead ends have lines of their own."""
        standing = [line.text for line in (*self.inputs.decisions, *self.inputs.dead_ends)]
        if quote is None or not standing:
            return quote
        pieces = [
            piece
            for piece in quote.pieces
            if (but_its_opening and piece.rank == 0)
            or not any(piece.text.endswith(text) for text in standing)
        ]
        return Quote(quote.at, pieces) if any(not piece.introduces for piece in pieces) else None

    def _earlier_session(
        self, digest: Digest, session: str, delay: float, *, has_goal: bool, overtaken: bool
    ) -> Iterator[Row]:
        """What was asked in it, and what was concluded."""
        if digest.weight == "side":
            delay += 2 * EARLIER_SESSION
        done = "Earlier" if overtaken else "Done"
        last_result = next((each for each in reversed(digest.exchanges) if each.result), None)
        for place, exchange in enumerate(digest.exchanges):
            of_reply = (
                EARLIER_RESULT.later(delay)
                if exchange is last_result
                else _of_earlier_reply(exchange, needed=exchange.edits > 0).later(delay)
            )
            request = None
            if has_goal and place == 0:
                request = self._request("Goal", "the goal", exchange, FIRST_REQUEST, session)
            elif not exchange.slight or exchange.context:
                priority = _of_earlier_request(exchange, place, of_reply.later(-delay)).later(delay)
                request = self._request("Then", "earlier sessions", exchange, priority, session)
            told = replace(exchange, result=_without_items(exchange.result, digest.left))
            yield from self._answered(request, told, done if exchange.edits else "Reply", of_reply, session)
        if digest.plan and digest.plan.status != "rejected" and digest.plan.title not in self.quoted_text:
            yield self._labelled(
                "Plan",
                Line(digest.plan.title, digest.plan.at, session),
                (CARRIED_OUT_PLAN if digest.plan.status == "approved" else PLAN).later(delay),
            )

    def _answered(
        self,
        request: Row | None,
        exchange: Exchange,
        label: str,
        priority: Priority,
        session: str | None = None,
    ) -> Iterator[Row]:
        if request:
            yield request
        answers = self._cause(exchange, session)
        label = "In vain" if exchange.in_vain else label
        if result := self._without_standing(exchange.result):
            answers.append(self._quote(label, "earlier results", result, priority, session))
        for row in answers:
            row.needs = request  # or it would be read as the answer to another
            yield row

    def _cause(self, exchange: Exchange, session: str | None = None) -> list[Row]:
        cause, stop = exchange.cause, self.digest.stop
        if not cause or cause.text in self.quoted_text:
            return []
        if session:
            return [
                self._labelled("Cause", Line(cause.text, cause.at, session), CAUSE.later(EARLIER_SESSION))
            ]
        if stop and stop.doing and stop.doing.at == cause.at:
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
                (CARRIED_OUT_PLAN if plan.status == "approved" and not digest.stop else PLAN).up_to(
                    len(forms)
                ),
                lambda n: _line("Plan", self.words.plain(forms[n - 1]), self.cite(plan.at)),
            )
        if (stop := digest.stop) and stop.doing and not digest.plan and stop.since <= STALE_WORDS:
            then = f" (then {plural(stop.since, 'tool call')})" if stop.since else ""
            yield self._labelled("Said", Line(stop.doing.text + then, stop.doing.at), LAST_WORDS)
        if digest.stop and digest.stop.message:
            yield self._labelled("Stopped", Line(digest.stop.message, digest.stop.at), STOP_MESSAGE)
        if digest.offer:
            yield self._labelled("Offered", digest.offer, OFFER)

    def _labelled(self, label: str, line: Line, priority: Priority) -> Row:
        return fixed(
            self.title,
            "",
            priority.first,
            _line(label, self.words.plain(line.text), self.cite(line.at, line.session)),
        )

    def _request(
        self, label: str, name: str, exchange: Exchange, priority: Priority, session: str | None = None
    ) -> Row | None:
        if not exchange.request:
            return None
        row = self._quote(label, name, exchange.request, priority, session)
        if context := exchange.context:
            alone = row.words
            about = _line(
                "", f"(on: {shorten(self.words.quote(context.pieces), 240)})", self.cite(context.at, session)
            )
            row.words = lambda count: f"{alone(count)}\n{about}"
        return row

    def _listed(self, label: str, name: str, lines: Sequence[Line], priority: Priority) -> Iterator[Row]:
        """A row for each; the latest matters most."""
        for line, own in zip(lines, reversed(priority.up_to(len(lines))), strict=True):
            yield fixed(
                self.title,
                name,
                own if line.at else min(own, priority.first) - NOTED_SOONER,
                _line(label, self.words.plain(line.text), self.cite(line.at, line.session)),
            )

    def _standing(self) -> Iterator[Row]:
        inputs = self.inputs
        # What a request's opening already says is not said twice.
        goal = next((part.goal for part in inputs.thread.parts if part.goal), None)
        ends = [goal or next(iter(self.digest.exchanges), None), *self.digest.exchanges[-1:]]
        shown = " ".join(e.request.line(0).text for e in ends if e and e.request)
        for lines, priority in ((inputs.instructions, INSTRUCTIONS), (inputs.remarks, REMARKS)):
            yield from self._listed(
                "You said", "instructions", [x for x in lines if x.text not in shown], priority
            )
        results = " ".join(e.result.line(0).text for e in self.digest.exchanges[-1:] if e.result)
        dead_ends = [line for line in inputs.dead_ends if line.text not in shown + results]
        told = {line.text for line in dead_ends}
        decided = [d for d in inputs.decisions if d.text not in shown + results and d.text not in told]
        lines = [Line(d.text.replace("? … ", "? → "), d.at, d.session) for d in decided]
        yield from self._listed("Decided", "decisions", lines, DECISIONS)
        yield from self._listed("Dead end", "dead ends", dead_ends, DEAD_ENDS)

    def _open_items(self) -> Iterator[Row]:
        digest = self.digest
        for number, failure in enumerate(each for each in self.inputs.failures if each.waits):
            text = self.words.command(
                f"`{failure.command}`" + (f": {failure.detail}" if failure.detail else "")
            )
            priority = FAILURES.of(number)
            yield fixed(
                self.title, "errors", priority, _line("Failed", text, self.cite(failure.at, failure.session))
            )
        if aside := self.inputs.set_aside:
            kept = aside.text.startswith("git stash") and not aside.text.endswith(("drop", "clear"))
            fate = "not restored" if kept else "they may be lost"
            caution = Line(f"`{aside.text}` took uncommitted edits away: {fate}.", aside.at)
            yield self._labelled("Caution", caution, EDITS_TAKEN_AWAY)
        if digest.outside and digest.claims.cwd:
            where = self.words.folder(digest.outside[0]) + _more(len(digest.outside) - 1)
            caution = Line(f"It edited in more than one folder, also {where}", None)
            yield self._labelled("Caution", caution, EDITS_ELSEWHERE)
        for _, group in groupby(self.inputs.todos, key=lambda todo: (todo.session, not todo.at)):
            yield self._todos("To do", list(group), TODOS)
        if digest.todos and not digest.todos_stand:
            yield self._todos("Old list", digest.todos, OLD_TODOS)
        result = digest.exchanges[-1].result if digest.exchanges else None
        deferred = [line for line in digest.deferred if not (result and result.at == line.at)]
        yield from self._listed("Deferred", "deferred work", deferred, DEFERRED)

    def _todos(self, label: str, todos: list[Line], priority: Priority) -> Row:
        def words(count: int) -> str:
            listed = "; ".join(self.words.plain(todo.text) for todo in todos[:count]) + _more(
                len(todos) - count
            )
            return _line(label, listed, self.cite(todos[0].at, todos[0].session))

        return Row(self.title, "to-dos", priority.up_to(len(todos)), words)

    def _delivered(self) -> Iterator[Row]:
        digest = self.digest
        if commits := list({c.subject: c for c in digest.claims.commits if c.subject}.values())[::-1]:

            def subjects(count: int) -> str:
                named = "; ".join(f'"{shorten(c.subject or "", 90)}"' for c in commits[:count][::-1])
                pushed = " (pushed)" if self.inputs.pushed else ""
                return _line(
                    "Commits",
                    named + _more(len(commits) - count, "earlier") + pushed,
                    self.cite(commits[0].at),
                )

            yield Row(self.title, "commits", COMMITS.up_to(min(len(commits), 5)), subjects)
        if digest.tags:
            tags = ", ".join(tag.text for tag in digest.tags)
            yield self._labelled("Tagged", Line(f"{tags} (pushed)", digest.tags[-1].at), TAGS)
        parts = self.inputs.thread.parts
        opened = [Line(pr.text, pr.at, part.stored.id) for part in parts for pr in part.digest.pull_requests]
        for request in [*opened, *digest.pull_requests][-2:]:
            if request.text not in self.quoted_text:
                yield self._labelled("Opened", request, PULL_REQUEST)

    def _working_set(self) -> Iterator[Row]:
        digest, words = self.digest, self.words
        removed = digest.removed
        edited = [path for path in digest.edited if path not in removed]
        total = len(edited) if len(digest.edited) < 30 else sum(not e.removed for e in digest.claims.edits)
        before = (
            p
            for part in reversed(self.inputs.thread.parts)
            for p in part.digest.edited
            if p not in part.digest.removed
        )
        more = [path for path in dict.fromkeys(before) if path not in digest.edited]
        edited, total = edited + more, total + len(more)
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

    def _thread(self, thread: OtherThread, state: str) -> str:
        session = thread.session
        state = "still running" if session.status == "active" else state
        title = shorten(self.words.plain(thread.title), 60)
        return f"  {session.short_id}  {title} ({state}, {ago(thread.ended)})"


def _more(count: int, word: str = "more") -> str:
    return f" (+{count} {word})" if count > 0 else ""
