"""A whole session cut into tasks. A digest keeps only the few that a brief has room for."""

from __future__ import annotations

from dataclasses import dataclass, field

from holdover.brief.wording import Wording
from holdover.digest import replies, requests
from holdover.digest.model import Quote
from holdover.digest.prose import clip
from holdover.digest.work import Work
from holdover.history import gist
from holdover.model import Event, Line
from holdover.store import events
from holdover.store.database import Database
from holdover.store.sessions import Stored


@dataclass
class Turn:
    """A request and what followed. `before` holds the closing replies that it may point at, latest first."""

    request: Event | None
    before: list[Event] = field(default_factory=list)
    plan_before: Event | None = None  # with which the turn before it ended
    replies: list[Event] = field(default_factory=list)
    edits: list[Event] = field(default_factory=list)
    plans: list[Event] = field(default_factory=list)

    @property
    def time(self) -> float:
        return next(event.time for event in (self.request, *self.replies, *self.edits, *self.plans) if event)

    @property
    def closing(self) -> Event | None:
        last = self.replies[-1] if self.replies else None
        is_last = last and not (self.edits and self.edits[-1].at > last.at)
        return last if last and is_last and replies.closes_turn(last) else None

    @property
    def pointed_at(self) -> Quote | None:
        """What a go-ahead or a number stands for."""
        request = self.request
        if not (request and self.before) or request.kind != "prompt" or request.data.get("mid_turn"):
            return None
        return (
            requests.context(request.text, self.before) if requests.may_need_context(request.text) else None
        )

    @property
    def begins_a_task(self) -> bool:
        request = self.request
        if request is None or request.data.get("mid_turn"):
            return False
        if request.kind != "prompt" or "pasted" in request.data or "command" in request.data:
            return True
        return requests.sort(request.text) == "task" or bool(self.edits and self.pointed_at)


@dataclass
class Task:
    """A turn that says what is wanted, and the go-aheads and chores after it."""

    stored: Stored
    lead: Turn
    turns: list[Turn]
    previous: Task | None = None

    @property
    def edits(self) -> list[Event]:
        return [edit for turn in self.turns for edit in turn.edits]

    @property
    def says_little(self) -> bool:
        """Whether its request, such as "yes, do that", cannot be read without an earlier one."""
        asked = self.lead.request
        return (
            asked is None
            or bool(self.lead.pointed_at)
            or len(requests.worded(asked)) < requests.SAYS_SOMETHING
        )

    def request(self, most: int) -> Line | None:
        asked = self.lead.request
        if asked is None:
            return None
        text = requests.worded(asked)
        if asked.kind == "plan":
            return self.quoted(replies.plan_quote(text, asked.at), most)
        if asked.kind != "prompt":
            return self.line(clip(" ".join(text.split()), most), asked.at)
        reply = self.lead.before[0].text if self.lead.before else ""
        line = self.quoted(requests.quote(text, asked.at, reply), most)
        if self.lead.plan_before and len(text) <= requests.SHORT:
            line.text += f" (on: {replies.plan_title(self.lead.plan_before.text)})"
        elif pointed_at := self.lead.pointed_at:
            line.text += f" (on: {self.quoted(pointed_at, most).text})"
        return line

    def result(self, most: int) -> Line | None:
        """From the turn that did most: a closing "commit it" says little of the work."""
        closed = [turn for turn in self.turns if turn.closing]
        reply = max(closed, key=lambda turn: len(turn.edits)).closing if closed else None
        told = gist.of(reply.text, most) if reply else None
        return self.line(told, reply.at) if reply and told else None

    def quoted(self, quote: Quote, most: int) -> Line:
        words = Wording(self.stored.cwd, "").quote(quote.fitting(most))
        return Line(clip(words, most + most // 2), quote.at, self.stored.id)

    def line(self, text: str, at: int) -> Line:
        return Line(Wording(self.stored.cwd, "").plain(text), at, self.stored.id)


def of_session(db: Database, stored: Stored) -> list[Task]:
    found: list[Task] = []
    for turn in _turns(db, stored):
        if turn.begins_a_task or not found:
            found.append(Task(stored, turn, [], found[-1] if found else None))
        found[-1].turns.append(turn)
    return found


def edits_the_work(event: Event, stored: Stored) -> bool:
    """Not a scratch file, nor the agent's own plan."""
    if event.kind != "edit" or not event.data.get("ok"):
        return False
    work = Work(stored.cwd)
    return work.is_work(event.text) and not work.is_throwaway(event.text)


def _turns(db: Database, stored: Stored) -> list[Turn]:
    """A fork's copied events are its origin's."""
    turns, undone = [Turn(None)], events.undone(db, stored.number)
    for event in events.spoken_and_edited(db, stored.number, skipping=stored.inherited):
        event.time = min(event.time or stored.ended, stored.ended)
        turn, is_subagents = turns[-1], event.data.get("sub")
        if event.at in undone or (is_subagents and event.kind != "edit"):
            continue
        if event.kind == "prompt" or event.data.get("request"):
            plan = turn.plans[-1] if turn.plans and turn.plans[-1].text and not turn.edits else None
            turns.append(Turn(event, [*turn.replies[-1:], *turn.before][:3], plan))
        elif event.kind == "reply":
            turn.replies.append(event)
        elif event.kind == "plan" and event.data.get("status") in ("proposed", "approved"):
            turn.plans.append(event)
        elif edits_the_work(event, stored):
            turn.edits.append(event)
    return [turn for turn in turns if turn.request or turn.replies or turn.edits]
