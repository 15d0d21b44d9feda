"""What the model is shown: what a person typed, what the agent said and ran, and what is kept already.

Never a tool's output, a file or a paste.
"""

from __future__ import annotations

import json
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from holdover.digest.prose import sentences
from holdover.digest.requests import echoes
from holdover.keep import rules
from holdover.model import Event, Memory

# In characters. The agent's words get the room that these shares of the whole leave.
TYPED_SHARE, KNOWN_SHARE, SKILLS_SHARE, COMMANDS_SHARE = 0.5, 0.12, 0.03, 0.12
MAX_PROMPT, MAX_COMMAND, MAX_REMARK = 2_000, 300, 300
SHORT_REPLY, LONG_REPLY = 800, 5_000
WRAPPING = 50  # the JSON around a message
GAP = "[…]"
_ONLY_LOOKING = ("ls", "cat", "head", "tail", "grep", "rg", "find", "sed -n", "nl", "wc", "pwd", "echo")
_ONLY_LOOKING_IN_GIT = ("git status", "git diff", "git log", "git show")


@dataclass
class Message:
    """An event as it is shown. `parts` are its sentences."""

    at: int
    speaker: Literal["person", "agent", "command"]
    parts: list[str]
    exit: int | None = None

    @property
    def text(self) -> str:
        return " ".join(self.parts)

    @property
    def size(self) -> int:
        return len(json.dumps(self.text, ensure_ascii=False)) + WRAPPING


class Question:
    """About `size` characters at most. With `handoff`, it asks for a note and a skill too."""

    def __init__(
        self, events: Iterable[Event], known: list[Memory], skills: list[str], *, handoff: bool, size: int
    ) -> None:
        own = [event for event in events if not (event.data.get("sub") or event.data.get("undone"))]
        self.handoff = handoff
        self.events = own
        listed = _within([f"{m.short_id} {m.text}".ljust(WRAPPING) for m in known], size * KNOWN_SHARE)
        self.known = {memory.short_id: memory for memory in known[: len(listed)]}
        self.skills = _within(skills, size * SKILLS_SHARE) if handoff else []
        self.messages: dict[int, Message] = {}
        self._room = size - sum(map(len, listed + self.skills))

        typed = _typed(own)
        self._add(typed[:1] + typed[:0:-1], size * TYPED_SHARE)  # the opening says what the work is for
        if handoff:
            self._add(reversed(_commands(own)), size * COMMANDS_SHARE)
        closing, passing = _agents_words(own)
        self._add(reversed(_shortened(closing, self._room)), self._room)
        if handoff:
            remarks = [Message(each.at, "agent", _ends(each.parts, MAX_REMARK)) for each in passing]
            self._add(reversed(remarks), self._room)

    def _add(self, messages: Iterable[Message], most: float) -> None:
        for message in messages:
            if message.parts and message.size <= min(most, self._room):
                most -= message.size
                self._room -= message.size
                self.messages[message.at] = message

    def is_worth_asking(self) -> bool:
        speakers = {message.speaker for message in self.messages.values()}
        return "person" in speakers or (self.handoff and "agent" in speakers)

    def text(self) -> str:
        """JSON, with a line for each message."""
        head = {
            "wanted": ["findings", "note", "skill"] if self.handoff else ["findings"],
            "known": [{"id": short, "text": memory.text} for short, memory in self.known.items()],
            "skills": self.skills,
        }
        lines = []
        for at, message in sorted(self.messages.items()):
            shown = {"at": at, "from": message.speaker, "text": message.text}
            if message.exit is not None:
                shown["exit"] = message.exit
            lines.append(json.dumps(shown, ensure_ascii=False))
        opening = json.dumps(head, ensure_ascii=False).removesuffix("}")
        whole = opening + ', "session": [\n' + ",\n".join(lines) + "\n]}"
        return whole.replace("@", "\\u0040")  # an agent's program would attach the file that follows an @


def _typed(events: list[Event]) -> list[Message]:
    """The prompts, without what looks pasted or repeats what the person was just shown."""
    found = []
    shown: deque[str] = deque(maxlen=rules.RECENT)
    for event in events:
        if event.kind == "prompt":
            own = [sentence.bare for sentence in rules.own_sentences(sentences(event.text))]
            fresh = [text for text in own if not any(echoes(text, earlier) for earlier in shown)]
            found.append(Message(event.at, "person", _ends(fresh, MAX_PROMPT)))
        elif text := event.text if event.kind == "reply" else event.data.get("output"):
            shown.append(text)
    return found


def _commands(events: list[Event]) -> list[Message]:
    """Each at its last run with that result. A long one is left out, since it often holds a file."""
    found: dict[tuple[str, int | None], Message] = {}
    for event in events:
        if event.kind != "command" or len(event.text) > MAX_COMMAND or "\n" in event.text:
            continue
        if not any(f"{event.text} ".startswith(f"{each} ") for each in _ONLY_LOOKING + _ONLY_LOOKING_IN_GIT):
            status = event.data.get("exit")
            found[event.text, status] = Message(event.at, "command", [event.text], status)
    return sorted(found.values(), key=lambda message: message.at)


def _agents_words(events: list[Event]) -> tuple[list[Message], list[Message]]:
    """Its plans, questions, summaries and the replies that close a turn; and what it said along the way."""
    closing, passing = [], []
    spoken = [event for event in events if event.kind in ("prompt", "reply", "plan", "question", "summary")]
    for event, following in zip(spoken, [*spoken[1:], None], strict=False):
        if event.kind == "prompt":
            continue
        parts = [each.bare for each in sentences(event.text) if each.kind != "code" and each.bare]
        if event.kind == "question" and event.data.get("answer"):
            parts.append(f"The person answered: {event.data['answer']}")
        goes_on = following is not None and following.kind != "prompt"
        if event.kind == "reply" and goes_on and not event.data.get("final"):
            passing.append(Message(event.at, "agent", parts))
        else:
            closing.append(Message(event.at, "agent", parts))
    return closing, passing


def _shortened(messages: list[Message], room: int) -> list[Message]:
    """Cut to the greatest length at which all fit. The last, on where the work stands, is cut least."""
    for most in (LONG_REPLY, 3_000, 2_000, 1_200, SHORT_REPLY):
        cut = [Message(each.at, "agent", _ends(each.parts, most)) for each in messages[:-1]]
        for last in messages[-1:]:
            cut.append(Message(last.at, "agent", _ends(last.parts, min(LONG_REPLY, room // 2))))
        if sum(each.size for each in cut) <= room:
            break
    return cut


def _ends(parts: list[str], most: int) -> list[str]:
    """Whole sentences from the start and from the end, where a question or a next step stands."""
    if _within(parts, most) == parts:
        return parts
    end = _within(parts[::-1], most / 3)[::-1]
    start = _within(parts, most - sum(map(len, end)) - len(end))
    return [*start, GAP, *end] if start or end else []


def _within(parts: list[str], most: float) -> list[str]:
    for count, part in enumerate(parts):
        most -= len(part) + 1
        if most < 0:
            return parts[:count]
    return parts
