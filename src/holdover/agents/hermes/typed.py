"""Telling a person's words from what Hermes puts in their turn."""

from __future__ import annotations

from holdover.lazy import pattern

INJECTED = (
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
SKILL = "[IMPORTANT: The user has invoked the "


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


def instruction(text: str) -> str:
    """What the user typed after a skill's name. The rest is the skill's own text."""
    if " skill bundle," in text.partition("\n")[0]:
        return text.partition("\nUser instruction: ")[2].partition("\n\n[Loaded as part of ")[0].strip()
    _, found, said = text.rpartition("instruction alongside the skill invocation: ")
    return said.partition("\n\n[Runtime note:")[0].strip() if found else ""
