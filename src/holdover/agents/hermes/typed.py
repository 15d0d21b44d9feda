"""Telling what a person typed from what Hermes writes into the same message."""

from __future__ import annotations

from holdover.lazy import pattern

_INJECTED = (
    *("[System: ", "[SYSTEM: ", "[IMPORTANT: ", "[ASYNC DELEGATION", "[Continuing toward "),
    "[Session was just handed off",
    "You just executed tool calls but returned an empty response",
    "You've reached the maximum number of tool-calling iterations",
)
# Before the user's words: notes for the model, then what they replied to and what they attached.
_NOTE = pattern(
    r"(?s)\[(?:System note: |Note: model was|USER INITIATED SKILLS|If you need a closer look).*?\](?:\n+|\Z)"
)
_QUOTED = pattern(
    r'(?s)\[(?:Replying to[a-z ]*: ".*?"\](?:\n\n|\Z)'
    r"|The user (?:sent|attached) an image.{0,20000}?\]\n(?=\[If you need a closer look)"
    r"|The user (?:sent|attached) an? .*?\](?:\n+|\Z))"
)
_ATTACHED = "\n\n--- Attached Context ---\n"
_LEARN = pattern(r"(?s)\[/learn\] .*?THE REQUEST:\n(.*?)\n\nThe request is open-ended")


def split(text: str) -> tuple[str, str]:
    """What was typed, and what was quoted or attached."""
    if learn := _LEARN.match(text):
        return learn[1], ""
    text, _, attached = text.partition(_ATTACHED)
    at, quoted = 0, []
    while before := _NOTE.match(text, at) or _QUOTED.match(text, at):
        at = before.end()
        if not _NOTE.match(before[0]):
            quoted.append(before[0])
    return text[at:].strip(), "".join([*quoted, attached]).strip()


def is_injected(text: str) -> bool:
    return text.startswith(_INJECTED)
