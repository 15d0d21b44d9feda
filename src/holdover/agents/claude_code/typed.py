"""Telling what a person typed from what Claude Code writes into the same records."""

from __future__ import annotations

from holdover.agents import prompts
from holdover.lazy import pattern

COMPACTED = "This session is being continued from a previous conversation"
SKILL = "Base directory for this skill:"
PLAN = "Implement the following plan:"
# What the built-in commands print that hand their arguments to the model.
SET_TO_WORK = ("Goal set", "Enabled plan mode", "Turned on plan mode")

_INJECTED_STARTS = (
    "Caveat: The messages below were generated",
    SKILL,
    "[Request interrupted",
    "[Image: source:",
)
_SLASH_COMMAND = pattern(r"/[\w:-]+(?: \S+){0,2}$")
_UNKNOWN_COMMAND = pattern(r"Unknown (?:slash command|skill): \S+$")
_TRANSCRIPT_NOTE = "If you need specific details from before"
_TRANSCRIPT = pattern(r"read the full transcript at: .{0,4096}[/\\]([\w-]+)\.jsonl")


def words(text: str) -> str:
    """A user record's text, if a person typed or pasted any of it."""
    said, pasted = prompts.split(text)
    if said.startswith(_INJECTED_STARTS) or _UNKNOWN_COMMAND.match(said):
        return ""
    return text.strip() if pasted else said


def beside_result(blocks: list[str]) -> str:
    """A person's words in a record of a tool's result. The program's own are in tags or brackets."""
    said = (block for block in map(words, blocks) if block and block[0] not in "<[")
    return "\n".join(block for block in said if block != "Tool loaded.")


def is_slash_command(text: str) -> bool:
    return bool(_SLASH_COMMAND.match(text))


def summary(text: str) -> str:
    """A compaction summary without the stock sentences round it, or the model's notes before it."""
    text = prompts.without_injected(text)
    _, found, rest = text.partition("\nSummary:")
    text = rest if found else text.partition(". ")[2] if text.startswith(COMPACTED) else text
    for stock in (
        _TRANSCRIPT_NOTE,
        "Please continue the conversation from",
        "Continue the conversation from",
    ):
        text = text.partition(stock)[0]
    return text.strip()


def plan(text: str) -> tuple[str, str | None]:
    """A plan that was approved into a fresh session, and the id of the session that made it."""
    body, _, note = text.removeprefix(PLAN).partition(_TRANSCRIPT_NOTE)
    source = _TRANSCRIPT.search(note)
    return body.strip(), source[1] if source else None
