"""The brief's rows, and how much each matters. Priorities run from 0, which is never left out, to 100."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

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
CAUSE = 19  # the priority of a fault's cause
OLD_THREAD = 30 * 86400
_TOP, _END, _NOTES = "", " ", "  "  # sections without a heading
_FLAGS = "    "
_PLANS = {"proposed": "waiting for approval", "rejected": "not approved here", "approved": "approved"}


def rows(inputs: BriefInput, step: Line) -> list[Row]:
    return list(Layout(inputs).rows(step))


def flag_rows(lines: list[str]) -> list[Row]:
    """They were left for this very reader, so they go first. The latest matters most."""
    return [fixed(_FLAGS, "flags", 3 + 9 * (len(lines) - 1 - n), line) for n, line in enumerate(lines)]


def _line(label: str, text: str, at: int | None = None) -> str:
    return f"  {label:<8} {text}{f'  #{at}' if at else ''}"


def _ramp(count: int, start: float, step: float, first: float | None = None) -> list[float]:
    """Priorities for a list that grows an item at a time."""
    return [first if first is not None and n == 0 else start + n * step for n in range(count)]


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
        self.told = " ".join(piece.text for quote in quotes for piece in quote.pieces if piece.rank < 2)

    def rows(self, step: Line) -> Iterator[Row]:
        inputs = self.inputs
        yield from (fixed(_TOP, "", 0, note.text) for note in inputs.notes if note.urgent)
        yield from self._question()
        yield from self._story()
        yield from self._ending()
        yield from self._standing()
        yield from self._open_items()
        yield from self._delivered()
        yield from self._working_set()
        yield from self._checks()
        yield from self._threads()
        yield from (
            fixed(_NOTES, "notes", 24 + n, note.text)
            for n, note in enumerate(inputs.notes)
            if not note.urgent
        )
        cited = f"  #{step.at}" if step.at and not self.digest.question else ""
        yield fixed(_END, "", 2, f"{NEXT} {self.words.plain(step.text)}{cited}")

    def _question(self) -> Iterator[Row]:
        if question := self.digest.question:
            heading, options = f"{QUESTION}  {self.who}", question.options
            yield fixed(heading, "", 1, f"  {self.words.plain(question.text)}  #{question.at}")
            yield Row(
                heading,
                "its options",
                [11, 40][: 2 * bool(options)],
                lambda level: "\n".join(f"  - {shorten(self.words.plain(o), 70 * level)}" for o in options),
            )

    def _quote(self, label: str, name: str, quote: Quote, first: float, start: float, step: float) -> Row:
        """A quotation that grows by a passage at a time, as their ranks say."""
        choices = quote.selections()
        # The longer it is already, the less one more passage adds.
        priorities = [
            first,
            *(start + p[-1].rank * step + sum(len(piece.text) for piece in p) / 45 for p in choices[1:]),
        ]
        return Row(
            self.title,
            name,
            priorities,
            lambda n: _line(label, self.words.quote(choices[n - 1], more=n < len(choices)), quote.at),
        )

    def _story(self) -> Iterator[Row]:
        story = self.digest.exchanges
        for index, exchange in enumerate(story[:-1]):
            # A report is needed if it tells more of the work than the closing reply can.
            needed = self.digest.stop is not None or exchange.edits > story[-1].edits
            first, start = (46, 50) if exchange.old else (20, 30) if needed else (34, 44)
            if index:
                weight = 38 - min(exchange.edits, 10) - index
                asked = min(14 if exchange.behind else weight, first - 1 if exchange.result else weight)
                asked = min(asked, CAUSE - 1) if exchange.cause else asked
                request = self._request("Then", "earlier requests", exchange, asked, 30 if asked < 20 else 55)
            else:
                request = self._request("Asked", "the first request", exchange, 6, 16)
            yield from [request] if request else []
            answers = self._cause(exchange)
            if exchange.result:
                answers.append(self._quote("Reply", "earlier results", exchange.result, first, start, 9))
            for row in answers:
                row.needs = request  # or it would be read as the answer to another
                yield row
        for latest in story[-1:]:
            if request := self._request(
                "Latest" if story[1:] else "Asked", "the latest request", latest, 3, 6
            ):
                yield request
            yield from self._cause(latest)
            if latest.result:
                yield self._quote("Result", "the result", latest.result, 7, 8, 7)

    def _cause(self, exchange: Exchange) -> list[Row]:
        cause, stop = exchange.cause, self.digest.stop
        if not cause or cause.text in self.told or (stop and stop.doing and stop.doing.at == cause.at):
            return []
        acted = any(edit.at > (cause.at or 0) for edit in self.digest.claims.edits)
        return [self._told("Cause", Line(cause.text + " (edits followed)" * acted, cause.at), CAUSE)]

    def _ending(self) -> Iterator[Row]:
        digest = self.digest
        if digest.recap:
            yield self._quote("Recap", "the recap", digest.recap, 13, 20, 4)
        if digest.plan:
            plan = digest.plan
            handed_on = self.inputs.successor and plan.status != "approved"
            forms = [f"{plan.title} ({'taken to a later session' if handed_on else _PLANS[plan.status]})"]
            forms += [f"{forms[0]} … {plan.about}"] * (bool(plan.about) and plan.status != "rejected")
            yield Row(
                self.title,
                "the plan",
                [12, 29][: len(forms)],
                lambda n: _line("Plan", self.words.plain(forms[n - 1]), plan.at),
            )
        if (stop := digest.stop) and stop.doing and not digest.plan and stop.since <= STALE_WORDS:
            then = f" (then {plural(stop.since, 'tool call')})" * bool(stop.since)
            yield self._told("Said", Line(stop.doing.text + then, stop.doing.at), 15)
        if digest.stop and digest.stop.message:
            yield self._told("Stopped", Line(digest.stop.message, digest.stop.at), 18)
        if digest.offer:
            yield self._told("Offered", digest.offer, 21)

    def _told(self, label: str, line: Line, priority: float) -> Row:
        return fixed(self.title, "", priority, _line(label, self.words.plain(line.text), line.at))

    def _request(self, label: str, name: str, exchange: Exchange, first: float, start: float) -> Row | None:
        if not exchange.request:
            return None
        row = self._quote(label, name, exchange.request, first, start, 9)
        if context := exchange.context:
            alone = row.words
            about = _line("", f"(on: {shorten(self.words.quote(context.pieces), 240)})", context.at)
            row.words = lambda count: f"{alone(count)}\n{about}"
        return row

    def _listed(
        self, label: str, name: str, lines: Sequence[Line], start: float, step: float
    ) -> Iterator[Row]:
        """A row for each; the latest matters most."""
        for number, line in enumerate(lines):
            priority = start + (len(lines) - 1 - number) * step
            yield fixed(self.title, name, priority, _line(label, self.words.plain(line.text), line.at))

    def _standing(self) -> Iterator[Row]:
        digest = self.digest
        # What a request's opening already says is not said twice.
        ends = digest.exchanges[:1] + digest.exchanges[-1:]
        shown = " ".join(e.request.line(0).text for e in ends if e.request)
        yield from self._listed(
            "You said", "instructions", [i for i in digest.instructions if i.text not in shown], 17, 2.5
        )
        decided = [d for d in digest.decisions[-4:] if d.text not in self.told]
        lines = [Line(d.text.replace("? … ", "? → "), d.at) for d in decided]
        yield from self._listed("Decided", "decisions", lines, 33, 9)

    def _open_items(self) -> Iterator[Row]:
        digest = self.digest
        for number, failure in enumerate(self.inputs.failures):
            text = self.words.command(
                f"`{failure.command}`" + (f": {failure.detail}" if failure.detail else "")
            )
            yield fixed(self.title, "errors", 12 + 10 * number, _line("Failed", text, failure.at))
        if aside := self.inputs.set_aside:
            kept = aside.text.startswith("git stash") and not aside.text.endswith(("drop", "clear"))
            fate = "not restored" if kept else "they may be lost"
            yield self._told(
                "Caution", Line(f"`{aside.text}` took uncommitted edits away: {fate}.", aside.at), 12
            )
        if digest.outside and digest.claims.cwd:
            where = self.words.folder(digest.outside[0]) + _more(len(digest.outside) - 1)
            yield self._told("Caution", Line(f"It edited in more than one folder, also {where}", None), 22)
        if todos := digest.todos:
            label = "To do" if digest.todos_stand else "Old list"
            yield Row(
                self.title,
                "to-dos",
                _ramp(len(todos), 16 if digest.todos_stand else 45, 3),
                lambda n: _line(
                    label, "; ".join(t.text for t in todos[:n]) + _more(len(todos) - n), todos[0].at
                ),
            )
        result = digest.exchanges[-1].result if digest.exchanges else None
        deferred = [line for line in digest.deferred if not (result and result.at == line.at)]
        yield from self._listed("Deferred", "deferred work", deferred, 24, 12)

    def _delivered(self) -> Iterator[Row]:
        digest = self.digest
        if commits := list({c.subject: c for c in digest.claims.commits if c.subject}.values())[::-1]:

            def subjects(count: int) -> str:
                named = "; ".join(f'"{shorten(c.subject or "", 90)}"' for c in commits[:count][::-1])
                pushed = " (pushed)" * self.inputs.pushed
                return _line(
                    "Commits", named + _more(len(commits) - count, "earlier") + pushed, commits[0].at
                )

            yield Row(self.title, "commits", _ramp(min(len(commits), 5), 25, 9), subjects)
        if digest.tags:
            tags = ", ".join(tag.text for tag in digest.tags)
            yield self._told("Tagged", Line(f"{tags} (pushed)", digest.tags[-1].at), 22)
        for request in digest.pull_requests[-2:]:
            if request.text not in self.told:
                yield self._told("Opened", request, 30)

    def _working_set(self) -> Iterator[Row]:
        digest, words = self.digest, self.words
        removed = digest.removed
        edited = [path for path in digest.edited if path not in removed]
        total = len(edited) if len(digest.edited) < 30 else sum(not e.removed for e in digest.claims.edits)
        if edited:
            yield Row(
                self.title,
                "edited files",
                _ramp(len(edited), 20, 1.6, 13),
                lambda n: _line("Edited", words.paths(edited[:n]) + _more(total - n)),
            )
        if gone := [path for path in digest.edited if path in removed]:
            yield Row(
                self.title,
                "removed files",
                _ramp(len(gone), 36, 6),
                lambda n: _line("Removed", words.paths(gone[:n]) + _more(len(removed) - n)),
            )
        if digest.reverted:
            yield fixed(self.title, "", 26, _line("Reverted", words.paths(digest.reverted)))
        if digest.read:
            yield Row(
                self.title,
                "files read",
                _ramp(len(digest.read), 27, 2.6),
                lambda n: _line("Read", words.paths(digest.read[:n])),
            )
        ran: list[str] = []
        for run in digest.ran:
            if not any(run.command in earlier for earlier in ran):
                outcome = f"{run.result} #{run.at}".strip()
                ran.append(f"{words.command(run.command)} ({outcome})")
        if ran:
            yield Row(
                self.title, "commands", _ramp(len(ran), 22, 4.5), lambda n: _line("Ran", "; ".join(ran[:n]))
            )

    def _checks(self) -> Iterator[Row]:
        found = self.inputs.findings
        checks = [c for c in found.checks if not (c.kind == "cwd" and c.verdict == "holds")] or found.checks
        for number, check in enumerate(checks):
            changed = check.verdict == "changed"
            priority = (
                (9 if number == 0 else 12 + number) if changed else (23 if number == 0 else 27 + 4 * number)
            )
            yield fixed(
                CHECKS,
                "checks" if changed or number == 0 else "",
                priority,
                _line(check.verdict, check.detail),
            )

    def _threads(self) -> Iterator[Row]:
        inputs = self.inputs
        threads = [thread for thread in inputs.threads if thread.ended > inputs.ended - OLD_THREAD]
        for number, thread in enumerate(threads):
            text = self._thread(thread, ENDINGS.get(thread.session.ending, "work left"))
            yield fixed(THREADS, "other threads", 31 + 14 * number, text)
        if inputs.neighbour:
            yield fixed(THREADS, "", 47 + 14 * len(threads), self._thread(inputs.neighbour, "finished"))

    def _thread(self, thread: Thread, state: str) -> str:
        session = thread.session
        state = "still running" if session.status == "active" else state
        title = shorten(self.words.plain(session.title), 60)
        return f"  {session.short_id}  {title} ({state}, {ago(thread.ended)})"


def _more(count: int, word: str = "more") -> str:
    return f" (+{count} {word})" if count > 0 else ""
