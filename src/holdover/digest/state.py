"""A session's events folded into bounded state, so that one more event costs the same however long it is."""

from __future__ import annotations

import json
from typing import Any

from holdover.agents.values import remember
from holdover.digest import instructions, pastes, remarks, replies, requests, services
from holdover.digest.work import Work
from holdover.model import Event
from holdover.redact.answers import asks_for_secret

REMARK = 120
MOST_TURNS = 30
FIRST_TURNS, LAST_TURNS = 6, 10


class DigestState:
    """Every attribute but `work` is a JSON value. Long texts are referred to by their event's number.

    A turn holds: `at` (its request, or None), `sort`, `mid_turn`, `after` (the reply before it), `reply`
    (its last one), `closed` (its last reply that ended it), and counts of its `edits`, its `acts`, the
    `files` that it edited and those of them that were `redone` in a later turn.
    """

    def __init__(self, cwd: str | None) -> None:
        self.work = Work(cwd)
        self.started = self.ended = self.replied = 0.0
        self.prompts = 0
        self.turns: list[dict[str, Any]] = []
        self.last: int | None = None  # the last event that bears on how the session ends
        self.before_leaving: int | None = None  # the same, not counting a typed "exit" and what followed it
        self.leaving = False
        self.by_hand = False  # the user has run a command since the last turn closed
        self.secret_asked = False  # by the last reply
        self.unfinished_command: int | None = None
        self.questions: list[int] = []
        self.unanswered: list[int] = []  # closing replies with no word from the user, and no edit, since
        self.instructions: dict[str, list[Any]] = {}  # by sentence: at, the reply before, which prompt
        self.decisions: dict[str, int] = {}
        self.cause: list[Any] | None = (
            None  # the last that was given for a fault: text, at, its turn's request
        )
        self.deferred: dict[str, int] = {}
        self.todos: dict[str, list[Any]] = {}  # by id: text, status, at
        self.todos_at = 0
        self.plan: int | None = None
        self.opening_plan: int | None = None
        self.summary: int | None = None
        self.recap: int | None = None

    def dump(self) -> bytes:
        return json.dumps({**vars(self), "work": vars(self.work)}, separators=(",", ":")).encode()

    @classmethod
    def load(cls, dumped: bytes) -> DigestState:
        state, saved = cls(None), json.loads(dumped)
        vars(state.work).update(saved.pop("work"))
        vars(state).update(saved)
        return state

    def add(self, event: Event) -> None:
        if event.data.get("undone"):
            return
        if event.time:
            self.started = min(self.started or event.time, event.time)
        kind, data = event.kind, event.data
        if not data.get("sub"):
            if kind == "prompt" or data.get("request"):
                self._request(event)
            elif not self.turns:
                self._open_turn(None, "greeting")
            if data.get("user"):
                self.unanswered = []
            if data.get("user") or kind == "prompt":
                self.by_hand = (
                    kind == "command" and self.last is not None and self.last == self.turns[-1]["closed"]
                )
            if kind not in ("summary", "prompt") and not (data.get("user") or data.get("aside")):
                self._step(event)
        if kind == "tool" and (path := data.get("read")):
            self.work.read(path)
        self.amend(event, event.time)

    def amend(self, event: Event, time: float) -> None:
        """Take in what an event says now; it may have been seen before, without its result."""
        kind, data = event.kind, event.data
        if data.get("undone"):
            return
        if not data.get("recap"):  # written while the user is away, so no sign of activity
            self.ended = max(self.ended, time)
        if kind == "command":
            self.work.command(event, time)
            if data.get("exit") is None and not any(map(data.get, ("background", "user", "sub", "stopped"))):
                self.unfinished_command = max(event.at, self.unfinished_command or 0)
            elif self.unfinished_command == event.at:
                self.unfinished_command = None
        elif kind == "edit" and data.get("ok"):
            self._edit(event, time)
        elif kind == "tool" and data.get("failed"):
            self.work.reads.pop(data.get("read", ""), None)
        elif kind == "tool" and (artifact := data.get("artifact")):
            remember(self.work.artifacts, artifact, event.at, services.MOST)
        elif data.get("sub"):
            if kind == "reply" and not self.turns:
                self.recap = event.at  # all that a subagent without its parent has to say for itself
        elif kind == "question":
            self._question(event)
        elif kind == "plan":
            self._plan(event)
        elif kind == "summary" and event.text:
            self._summary(event)
        elif kind == "reply" and data.get("final") and not replies.breaks_off(event.text):
            for turn in self.turns[-2:]:
                if turn["reply"] == event.at:
                    turn["closed"] = event.at
                    if turn is self.turns[-1]:
                        self.unanswered = [*self.unanswered[-7:], event.at]

    def _edit(self, event: Event, time: float) -> None:
        if self.turns and self.work.is_work(event.text):
            turn, before = self.turns[-1], self.work.edits.get(event.text, [-1])[0]
            turn["edits"] += 1
            if not event.data.get("sub"):
                self.unanswered = []
            if before < (turn["at"] or 0):
                turn["files"] += 1
                if earlier := next(
                    (t for t in self.turns if (t["at"] or 0) <= before < (t["reply"] or 0)), None
                ):
                    earlier["redone"] += 1
        data = event.data
        self.work.edit(event.text, event.at, time, removed=bool(data.get("removed")), sums=_sums(data))

    def _last_reply(self) -> int | None:
        return next((turn["reply"] for turn in reversed(self.turns) if turn["reply"]), None)

    def _open_turn(self, at: int | None, sort: str, *, mid_turn: bool = False) -> None:
        opened = {"at": at, "sort": sort, "mid_turn": mid_turn, "after": self._last_reply()}
        self.turns.append(
            {**opened, "reply": None, "closed": None, "edits": 0, "acts": 0, "files": 0, "redone": 0}
        )
        if len(self.turns) > MOST_TURNS:
            middle = self.turns[FIRST_TURNS:-LAST_TURNS]
            self.turns.remove(min(middle, key=lambda turn: (turn["sort"] == "task", turn["edits"])))

    def _request(self, event: Event) -> None:
        sort: str = "plan" if event.kind == "plan" else "command"
        if event.kind == "prompt":
            if "command" not in event.data:
                self.prompts += 1
                sort = "task" if "pasted" in event.data else requests.sort(event.text)
            elif len(event.text) > requests.SAYS_SOMETHING:
                sort = "task"
            self._typed(event)
        self.secret_asked = False
        turn = self.turns[-1] if self.turns else None
        mid_turn = bool(event.data.get("mid_turn"))
        after_reply = turn is not None and self.last is not None and self.last == turn["reply"]
        if sort == "leaving":
            self.before_leaving = self.before_leaving if self.leaving else self.last
            self.leaving, self.last = True, event.at
            return
        if turn and after_reply:
            if mid_turn and event.time < self.replied and not event.data.get("objects"):
                return  # typed before that reply, and recorded after it
            if not mid_turn:
                turn["closed"] = self.last  # the user answered it, so it ended its turn
        self._open_turn(event.at, sort, mid_turn=mid_turn)
        self.unanswered = []
        self.leaving, self.last, self.unfinished_command, self.questions = False, event.at, None, []
        self.work.failures = [failure for failure in self.work.failures if failure["checks"]]

    def _typed(self, prompt: Event) -> None:
        typed = pastes.without(prompt.text)
        for sentence in [s for s in self.instructions if instructions.is_lifted(s, typed)]:
            del self.instructions[sentence]
        for sentence in instructions.find(typed, opening=self.prompts <= 1):
            self.instructions.pop(sentence, None)
            # The first few are kept for good: rules for the whole task tend to come with it.
            if len(self.instructions) >= 12:
                del self.instructions[list(self.instructions)[5]]
            self.instructions[sentence] = [prompt.at, self._last_reply(), self.prompts]
        for sentence in requests.choices(typed):
            remember(self.decisions, sentence, prompt.at, 8)

    def _step(self, event: Event) -> None:
        turn = self.turns[-1]
        listing = "items" in event.data or "task" in event.data
        if listing and self.last is not None and self.last == turn["closed"]:
            return  # ticking off the list after the closing words reopens nothing
        if self.by_hand and event.kind == "reply" and len(event.text) < REMARK and "?" not in event.text:
            return  # a remark on a command that the user ran, and no report on the request
        self.last, self.by_hand = event.at, False
        if event.kind == "reply":
            if not self.leaving:
                turn["reply"], turn["acts_by_reply"], self.replied = event.at, turn["acts"], event.time
            self.unfinished_command = None
            self.secret_asked = asks_for_secret(event.text)
            services.mentioned(self.work, event.text, event.at)
            self._remarks(event, turn)
        elif event.kind != "failure" and not event.data.get("request"):
            turn["acts"] += 1
            self.leaving = False

    def _remarks(self, reply: Event, turn: dict[str, Any]) -> None:
        for sentence in remarks.decisions(reply.text):
            remember(self.decisions, sentence, reply.at, 8)
        # A failure after its own edits is mostly a slip of the agent's, and soon put right.
        if not (turn["edits"] and self.work.failures) and (cause := remarks.cause(reply.text)):
            self.cause = [cause, reply.at, turn["at"]]
        worked = turn["edits"] or (self.work.commits and self.work.commits[-1][2] > (turn["at"] or 0))
        if worked and reply.data.get("final") is not False and (left := remarks.put_off(reply.text)):
            remember(self.deferred, left, reply.at, 3)

    def _question(self, event: Event) -> None:
        self.questions = [at for at in self.questions if at != event.at][-7:]
        if "answer" not in event.data:
            self.questions.append(event.at)
            return
        self.unanswered = []
        if event.data["answer"] and not event.text.lower().startswith("what would you like"):
            remember(self.decisions, f"{event.text[:200]} … {event.data['answer'][:200]}", event.at, 8)

    def _plan(self, event: Event) -> None:
        data = event.data
        if "items" in data:
            self.todos = {
                item["id"]: [item["text"], item["status"], event.at] for item in data["items"][:100]
            }
            self.todos_at = event.at
        elif task := data.get("task"):
            text, status, at = self.todos.get(task, ["", "pending", event.at])
            remember(
                self.todos,
                task,
                [event.text or text, data.get("status") or status, event.at if event.text else at],
                100,
            )
            self.todos_at = event.at
        elif data.get("status") in ("proposed", "approved", "rejected"):
            self.plan, self.unanswered = event.at, []
            if data.get("request") and self.opening_plan is None:
                self.opening_plan = event.at

    def _summary(self, event: Event) -> None:
        if event.data.get("recap"):
            self.recap = event.at
            return
        self.summary = event.at
        for sentence in remarks.decisions(event.text):
            remember(self.decisions, sentence, event.at, 8)


def _sums(data: dict[str, Any]) -> list[int] | None:
    sums = data.get("sums")
    return sums if isinstance(sums, list) and len(sums) == 2 else None
