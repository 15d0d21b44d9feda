"""Telling a person's words from Claude Code's own, and a person's session from a script's.

Scripts and editors both use the Agent SDK, under the same entry points. Such a session is taken for a
script's until it shows a person.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterable
from typing import Any

from holdover.agents import jsonl, prompts
from holdover.agents.values import mapping, mappings, text_of, unix_time
from holdover.lazy import pattern

Row = dict[str, Any]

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


SHORT = 300  # characters
AT_ONCE = 0.9  # seconds: nobody reads a reply and answers it in less
PAUSE = 10

_ROLE = pattern(
    r"(?i)(?:#.{0,80}\s+)?(?:you are (?:an?|the)\b|you're an?\b|you (?:keep|maintain|will be given)\b"
    r"|your (?:task|job|role|name) is\b|act as\b|你是|あなたは|당신은|너는)|(?-i:You are [A-Z])"
)
_FRONT_END = ("<system_instruction>", "<system-instruction>", "<ide_", "<context ref=", "<pasted_content")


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


def is_scripted(rows: Iterable[Row]) -> bool:
    state: Row = {}
    verdicts = [follow(state, row) for row in rows if row.get("entrypoint") and not row.get("isSidechain")]
    return not verdicts or verdicts[-1]


def follow(state: Row, row: Row) -> bool:
    """Take in the next row that names an entry point. Whether the session is a script's, so far."""
    entry = str(row["entrypoint"])
    if entry == "sdk-cli":
        return True
    if not state.get("person") and (not entry.startswith("sdk-") or _shows_person(state, row)):
        state["person"] = True
    return not state.get("person")


def _shows_person(state: Row, row: Row) -> bool:
    time, content = unix_time(row.get("timestamp")), mapping(row.get("message")).get("content")
    if row.get("type") == "assistant":
        state["answered"] = time
    if row.get("type") != "user" or row.get("isMeta") or row.get("isCompactSummary"):
        return False
    if any(block.get("type") == "tool_result" for block in mappings(content)):
        return bool(mapping(row.get("toolUseResult")).get("answers"))
    text = text_of(content)
    typed = prompts.split(text)[0]
    if typed:
        state.setdefault("role", bool(_ROLE.match(typed)))
    in_role = state.get("role")  # the first prompt gave the model a part to play, as programs do
    if not in_role and (
        mapping(row.get("origin")).get("kind") == "human" or any(map(text.__contains__, _FRONT_END))
    ):
        return True
    if not typed or typed.startswith("[Request interrupted"):
        return False
    before, state["opening"] = state.get("opening"), zlib.crc32(typed[:24].encode(errors="replace"))
    if before in (None, state["opening"]) or typed[0] in "<{" or _ROLE.match(typed):
        return False  # the first prompt, or a template that is filled in again
    waited = time - state.get("answered", time)
    return bool(waited > PAUSE and len(typed) < SHORT if in_role else waited > AT_ONCE)


def seems_scripted(path: str) -> bool:
    """Of a session that began through the SDK, by a quick look. The reader has the last word."""
    return b'"cli"' not in jsonl.tail(path) and is_scripted(jsonl.first_records(path, 150))
