"""What an agent and its hook say to each other. Each agent's `hook` module has a `WIRE`."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import asdict, field
from typing import Any

from holdover.agents import left_sessions, prompts
from holdover.agents.base import Env
from holdover.errors import UsageError
from holdover.light import light_dataclass
from holdover.system import processes

Payload = dict[str, Any]
Opening = tuple[list[str], dict[str, str]]  # arguments, and environment variables

STARTS = ("start", "clear", "resume", "compacted")  # a context begins, and the hook may add to it
TOLD = (*STARTS, "prompt")  # the moments at which the model can be told something
# After a reset a new session has begun, but cannot be told anything yet.
ENDS = ("compacting", "end", "reset")


@light_dataclass
class Moment:
    """Why the hook was called. `chat` is as the reader records it, and None for the user's own sessions.

    A `silent` moment gets no answer whatever the settings: a subagent's, or that of an unknown person.
    """

    event: str
    session: str = ""
    cwd: str = ""
    transcript: str = ""
    headless: bool = False
    attended: bool | None = None  # whether a person is there, if the session's file will not show it
    window: int = 0  # the process that has the session open, if the agent leaves no sign of that
    chat: str | None = None
    silent: bool = False
    unheard: bool = False  # a start whose output the agent drops, so its next prompt is told instead
    off: bool = False  # HOLDOVER_DISABLE is set in the window for which a daemon calls
    # The sessions that are known to be open in the agent's other windows.
    beside: list[str] = field(default_factory=list)
    # As the user submitted it. A start has one too if the agent can be told of that start only at a prompt.
    prompt: str = ""
    context: object = None  # at a prompt: how full it is, as a plugin sent that
    prompts_follow: bool = False  # at a start: the hook will be called at this session's prompts
    start_may_lag: bool = False  # the agent does not wait for a start, so a prompt can overtake it
    left: str = ""  # at a clear: the session that this window had before, if that is known
    follows_reset: bool = False  # at a clear: the hook has heard of it already, as a "reset"


@light_dataclass
class Answer:
    context: str  # for the model
    message: str  # one line for the user


@light_dataclass
class OneShot:
    """A run of an agent's program, with the variables that it gets and those that it goes `without`."""

    arguments: list[str]
    env: dict[str, str] = field(default_factory=dict)
    without: tuple[str, ...] = ()
    undo: list[str] = field(default_factory=list)  # the arguments of a run that deletes this one's record


@light_dataclass
class Scratch:
    """Where a question is prepared. `run` gives the exit status and the output of the agent's program."""

    folder: str
    env: Env
    run: Callable[[OneShot], tuple[int, str]]


class Wire:
    """The neutral form, which Holdover's own shims speak. docs/adding-an-agent.md describes it."""

    program: str  # the agent's command, looked for on PATH
    resume_option: str | None = None  # reopens the session whose id follows it
    events: Mapping[str, str] = {}  # see `NativeWire`; a shim names the moments itself
    takes_a_first_prompt = True  # if not, it has no `opening`, and its hook hands a brief over
    shows_context = False  # whether the user sees what the model is told, and needs no line about it
    no_one_shot: str | None = "Holdover knows no way to ask it"  # why not; None if it has `one_shot`
    small_model: str | None = None  # for `one_shot`; None if that depends on the user's provider

    def moment(self, payload: Payload, env: Env, notes: str) -> Moment | None:
        """None if the call asks for nothing. `notes` is a folder for what must last from call to call."""
        event = text(payload, "event")
        if not event:
            raise UsageError("the payload names no event")
        if event not in TOLD + ENDS:
            return None
        moment = self.located(event, payload)
        if moment is None:
            return None
        moment.headless = payload.get("headless") is True
        moment.context = payload.get("context")
        moment.chat = identifier(payload, "chat") or None
        moment.prompts_follow = event in STARTS and payload.get("prompts") is True
        if event == "clear":
            moment.left = identifier(payload, "previous_session_id")
        return moment

    def located(self, event: str, payload: Payload) -> Moment | None:
        """A moment with what every agent's payload holds. None for a prompt that no person wrote."""
        sent = text(payload, "prompt")
        prompt = self.submitted(sent)
        if event == "prompt" and sent and not prompt:
            return None
        return Moment(
            event,
            session=identifier(payload, "session_id"),
            cwd=text(payload, "cwd"),
            transcript=text(payload, "transcript_path"),
            prompt=prompt,
        )

    def submitted(self, prompt: str) -> str:
        """A prompt without what the agent has put round it. Empty if all of it is a program's."""
        return prompt if any(prompts.split(prompt)) else ""

    def hears_prompts(self, env: Env) -> bool:
        """Whether the user's wiring, as it is now, calls the hook at each prompt. False on any doubt."""
        return False

    def in_daemon(self) -> bool:
        """Whether a process that serves many windows ran this hook, whose environment is then not theirs."""
        return False

    def reply(self, payload: Payload, answer: Answer) -> Payload:
        return asdict(answer)

    def notice(self, message: str) -> Payload:
        """A line for the user alone, at any event."""
        return {"message": message}

    def opening(self, brief: str) -> Opening:
        """How to start an interactive session with this as its first prompt or context."""
        return [brief], {}

    def resuming(self, session: str, source: str) -> list[str] | None:
        """The arguments that reopen a session, which is stored in the file `source`. None if none do."""
        return [self.resume_option, session] if self.resume_option else None

    def one_shot(self, system: str, scratch: Scratch) -> OneShot:
        """How to ask one question on stdin, with no tools, hooks or record. `--model` may follow."""
        raise NotImplementedError


class NativeWire(Wire):
    """The form of the agents that run command hooks themselves. Its tables are those of Claude Code."""

    # The agent's events that `install` wires, in that order, and the moment that each is.
    events: Mapping[str, str] = {
        "SessionStart": "start",
        "UserPromptSubmit": "prompt",
        "PreCompact": "compacting",
        "SessionEnd": "end",
    }
    # Which moment a start is, by the payload's `source`.
    starts: Mapping[str, str] = {
        "startup": "start",
        "clear": "clear",
        "resume": "resume",
        "fork": "resume",
        "compact": "compacted",
    }

    def moment(self, payload: Payload, env: Env, notes: str) -> Moment | None:
        name = text(payload, "hook_event_name")
        if not name:
            raise UsageError("the payload names no event")
        event = self.events.get(name)
        if event == "start" and (source := text(payload, "source")):
            event = self.starts.get(source)
        moment = self.located(event, payload) if event else None
        if moment is None:
            return None
        moment.prompts_follow = event in STARTS and self.hears_prompts(env)
        if event == "end" and payload.get("reason") == "clear":
            left_sessions.put(notes, self._window(), moment.cwd, moment.session)
        elif event == "clear":
            moment.left = left_sessions.take(notes, self._window(), moment.cwd)
        return moment

    def _window(self) -> int | None:
        found = caller(self.program)
        return found.pid if found else None

    def reply(self, payload: Payload, answer: Answer) -> Payload:
        # No other key: Codex drops an answer that has one it does not know.
        output = {"hookEventName": payload["hook_event_name"], "additionalContext": answer.context}
        return {"hookSpecificOutput": output} | (self.notice(answer.message) if answer.message else {})

    def notice(self, message: str) -> Payload:
        return {"systemMessage": message}


def text(payload: Payload, name: str) -> str:
    value = payload.get(name)
    return value if isinstance(value, str) else ""


def identifier(payload: Payload, key: str) -> str:
    """Text that can be stored. A path is different: it keeps the bytes that are not UTF-8."""
    return text(payload, key).encode(errors="backslashreplace").decode()


def without_mentions(prompt: str) -> str:
    """For an agent that would attach the file named by each `@path` in a prompt."""
    return re.sub(r"\\*@", r"\\@", prompt)


@light_dataclass
class Caller:
    pid: int
    arguments: list[str]  # those that follow the program's name


def caller(program: str) -> Caller | None:
    """The process that ran this hook, directly or through a shell, if it is that program's."""
    pid = os.getppid()
    for _ in range(3):
        words = processes.arguments(pid)
        for index, word in enumerate(words):
            named = os.path.splitext(os.path.basename(word))[0] == program
            if named and (index == 0 or os.path.isabs(word)):  # a script follows its interpreter
                return Caller(pid, words[index + 1 :])
        pid = processes.parent(pid)
    return None
