"""A session's events folded into bounded state, so that one more event costs the same however long it is."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from holdover.agents.values import remember
from holdover.digest import instructions, pastes, remarks, replies, requests
from holdover.digest.work import Work
from holdover.model import Event
from holdover.redact.answers import asks_for_secret

REMARK = 120
MOST_TURNS = 30
FIRST_TURNS, LAST_TURNS = 6, 10


Sort = Literal[requests.Sort, "plan", "command"]


@dataclass
class Turn:
    """A request and what the agent did about it. `at` is 0 if the agent spoke before any request."""

    at: int
    sort: Sort
    mid_turn: bool  # typed while the agent was at work
    after: int | None  # the reply before it
    reply: int | None = None  # its last reply
    closed: int | None = None  # its last reply that ended it
    edits: int = 0
    acts: int = 0  # tool calls of any kind
    acts_by_reply: int = 0  # those before its last reply
    files: int = 0  # that it edited
    redone: int = 0  # those of them that a later turn edited again


@dataclass
class Instruction:
    at: int
    after: int | None  # the reply before it
    prompt: int  # which of the session's prompts it is in, from 1


@dataclass
class Cause:
    """Why something went wrong, as the reply `at` says in the turn of the `request`."""

    text: str
    at: int
    request: int


@dataclass
class Todo:
    text: str
    status: str
    at: int


@dataclass
class DigestState:
    """Long texts are not held here: they are referred to by their event's number."""

    work: Work
    started: float = 0.0
    ended: float = 0.0
    replied: float = 0.0
    prompts: int = 0
    turns: list[Turn] = field(default_factory=list)

    # How the session ends.
    last: int | None = None  # the last event that bears on it
    before_leaving: int | None = None  # the same, not counting a typed "exit" and what followed it
    leaving: bool = False
    by_hand: bool = False  # the user has run a command since the last turn closed
    secret_asked: bool = False  # by the last reply
    unfinished_command: int | None = None
    questions: list[int] = field(default_factory=list)
    # Closing replies with no word from the user, and no edit, since.
    unanswered: list[int] = field(default_factory=list)

    # What outlasts its turn. Instructions, decisions and deferred work are held by their sentence.
    instructions: dict[str, Instruction] = field(default_factory=dict)
    decisions: dict[str, int] = field(default_factory=dict)
    deferred: dict[str, int] = field(default_factory=dict)
    dead_ends: dict[str, int] = field(default_factory=dict)
    remarks: dict[str, int] = field(default_factory=dict)  # short prompts that the rules cannot read
    permissions: dict[str, int] = field(default_factory=dict)  # what may lift an earlier session's ban
    excused: int = 0  # the last reply that said that a failure is not this work's
    cause: Cause | None = None  # the last that was given for a fault
    todos: dict[str, Todo] = field(default_factory=dict)  # by id
    todos_at: int = 0
    plan: int | None = None
    opening_plan: int | None = None
    summary: int | None = None
    recap: int | None = None

    @classmethod
    def begin(cls, cwd: str | None) -> DigestState:
        return cls(Work(cwd))

    def dump(self) -> bytes:
        import msgspec  # late: it is slow to load, and a hook with nothing to index does without it

        return msgspec.json.encode(self)

    @classmethod
    def load(cls, dumped: bytes) -> DigestState:
        import msgspec  # late, as in `dump`

        return msgspec.json.decode(dumped, type=cls)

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
                self._open_turn(0, "greeting")
            if data.get("user"):
                self.unanswered = []
            if data.get("user") or kind == "prompt":
                self.by_hand = (
                    kind == "command" and self.last is not None and self.last == self.turns[-1].closed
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
            if data.get("exit") is None and not any(
                map(data.get, ("background", "user", "sub", "stopped", "ended"))
            ):
                self.unfinished_command = max(event.at, self.unfinished_command or 0)
            elif self.unfinished_command == event.at:
                self.unfinished_command = None
        elif kind == "edit" and data.get("ok"):
            self._edit(event, time)
        elif kind == "tool" and data.get("failed"):
            self.work.reads.pop(data.get("read", ""), None)
        elif kind == "tool" and (artifact := data.get("artifact")):
            self.work.produced.artifact(artifact, event.at)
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
                if turn.reply == event.at:
                    turn.closed = event.at
                    if turn is self.turns[-1]:
                        self.unanswered = [*self.unanswered[-7:], event.at]

    def _edit(self, event: Event, time: float) -> None:
        path, data = event.text, event.data
        if self.work.is_throwaway(path):
            return
        if self.turns and self.work.is_work(path):
            turn = self.turns[-1]
            turn.edits += 1
            if not data.get("sub"):
                self.unanswered = []
            if path not in self.work.edits:
                turn.files += 1
            elif (before := self.work.edits[path].at) < turn.at:
                turn.files += 1
                if earlier := next((t for t in self.turns if t.at <= before < (t.reply or 0)), None):
                    earlier.redone += 1
        self.work.edit(path, event.at, time, removed=bool(data.get("removed")), sums=_sums(data))

    def _last_reply(self) -> int | None:
        return next((turn.reply for turn in reversed(self.turns) if turn.reply), None)

    def _open_turn(self, at: int, sort: Sort, *, mid_turn: bool = False) -> None:
        self.turns.append(Turn(at, sort, mid_turn, after=self._last_reply()))
        if len(self.turns) > MOST_TURNS:
            middle = self.turns[FIRST_TURNS:-LAST_TURNS]
            self.turns.remove(min(middle, key=lambda turn: (turn.sort == "task", turn.edits)))

    def _request(self, event: Event) -> None:
        sort: Sort = "plan" if event.kind == "plan" else "command"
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
        after_reply = turn is not None and self.last is not None and self.last == turn.reply
        if sort == "leaving":
            self.before_leaving = self.before_leaving if self.leaving else self.last
            self.leaving, self.last = True, event.at
            return
        if turn and after_reply:
            if mid_turn and event.time < self.replied and not event.data.get("objects"):
                return  # typed before that reply, and recorded after it
            if not mid_turn:
                turn.closed = self.last  # the user answered it, so it ended its turn
        self._open_turn(event.at, sort, mid_turn=mid_turn)
        self.unanswered = []
        self.leaving, self.last, self.unfinished_command, self.questions = False, event.at, None, []
        self.work.failures = [failure for failure in self.work.failures if failure.checks]

    def _typed(self, prompt: Event) -> None:
        typed = pastes.without(prompt.text)
        for sentence in [s for s in self.instructions if instructions.is_lifted(s, typed)]:
            del self.instructions[sentence]
        for sentence in instructions.find(typed, opening=self.prompts <= 1):
            self.instructions.pop(sentence, None)
            # The first few are kept for good: rules for the whole task tend to come with it.
            if len(self.instructions) >= 12:
                del self.instructions[list(self.instructions)[5]]
            self.instructions[sentence] = Instruction(prompt.at, self._last_reply(), self.prompts)
        for sentence in requests.choices(typed):
            remember(self.decisions, sentence, prompt.at, 8)
        for sentence in instructions.permissions(typed):
            remember(self.permissions, sentence, prompt.at, 8)
        self._dead_ends(typed, prompt.at, by_user=True)
        for sentence in instructions.unreadable(typed):
            _keep_first_and_last(self.remarks, sentence, prompt.at)

    def _dead_ends(self, text: str, at: int, *, by_user: bool = False) -> None:
        for sentence in remarks.dead_ends(text, by_user=by_user):
            _keep_first_and_last(self.dead_ends, sentence, at)

    def _step(self, event: Event) -> None:
        turn = self.turns[-1]
        listing = "items" in event.data or "task" in event.data
        if listing and self.last is not None and self.last == turn.closed:
            return  # ticking off the list after the closing words reopens nothing
        if event.data.get("cause") == "cancelled" and self.last is not None and self.last == turn.closed:
            return  # nor does Escape
        if self.by_hand and event.kind == "reply" and len(event.text) < REMARK and "?" not in event.text:
            return  # a remark on a command that the user ran, and no report on the request
        self.last, self.by_hand = event.at, False
        if event.kind == "reply":
            if not self.leaving:
                turn.reply, turn.acts_by_reply, self.replied = event.at, turn.acts, event.time
            self.unfinished_command = None
            self.secret_asked = asks_for_secret(event.text)
            self.work.produced.reply(event, self.work.cwd)
            self._remarks(event, turn)
        elif event.kind != "failure" and not event.data.get("request"):
            turn.acts += 1
            self.leaving = False

    def _remarks(self, reply: Event, turn: Turn) -> None:
        for sentence in remarks.decisions(reply.text):
            remember(self.decisions, sentence, reply.at, 8)
        self._dead_ends(reply.text, reply.at)
        if self.work.failures and remarks.excuses_failure(reply.text):
            self.excused = reply.at
        # A failure after its own edits is mostly a slip of the agent's, and soon put right.
        is_slip = turn.edits and (self.work.failures or reply.data.get("final") is False)
        if not is_slip and (cause := remarks.cause(reply.text)):
            self.cause = Cause(cause, reply.at, turn.at)
        worked = turn.edits or (self.work.commits and self.work.commits[-1].at > turn.at)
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
                item["id"]: Todo(item["text"], item["status"], event.at) for item in data["items"][:100]
            }
            self.todos_at = event.at
        elif task := data.get("task"):
            todo = self.todos.get(task) or Todo("", "pending", event.at)
            if event.text:
                todo.text, todo.at = event.text, event.at
            todo.status = data.get("status") or todo.status
            remember(self.todos, task, todo, 100)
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
        self._dead_ends(event.text, event.at)


def _keep_first_and_last(kept: dict[str, int], sentence: str, at: int) -> None:
    if sentence not in kept and len(kept) >= 10:
        del kept[list(kept)[4]]
    kept.setdefault(sentence, at)


def _sums(data: dict[str, Any]) -> tuple[int, int] | None:
    match data.get("sums"):
        case [int(before), int(after)]:
            return int(before), int(after)
    return None
