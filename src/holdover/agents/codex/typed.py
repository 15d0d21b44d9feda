"""Telling what a person typed from what Codex, or another of its threads, sends in their name."""

from __future__ import annotations

from typing import Any

from holdover.agents import jsonl, prompts
from holdover.agents.values import mapping, string, text_of
from holdover.model import Event

Row = dict[str, Any]

_INIT = "Generate a file named AGENTS.md that serves as a contributor guide"
# The first line of each is Codex's own, and the rest is a plan that the model wrote.
_PLANS = ("PLEASE IMPLEMENT THIS PLAN:", "A previous agent produced the plan below")


def request(text: str, key: str, time: float, data: Row) -> Event:
    """What a message in the user's turn asks for."""
    if text.startswith(_INIT):
        return Event("tool", key, time, "/init", {"request": True})
    if text.startswith(_PLANS) and (plan := text.partition("\n")[2].strip()):
        return Event("plan", key, time, plan, {"status": "approved", "request": True})
    return Event("prompt", key, time, text, data)


def review(entered: Row) -> str | None:
    """The command for a review whose prompt is a template. None if the user has worded it."""
    if mapping(entered.get("target")).get("type") in ("custom", None):
        return None
    return f"/review {string(entered.get('user_facing_hint'))}".strip()


def has_prompt(path: str) -> bool:
    """Whether a person has typed into this thread."""
    with jsonl.open_bytes(path) as file:
        while line := file.readline(jsonl.MAX_RECORD):
            if b'"user_message"' not in line and b'"UserMessage"' not in line:
                continue
            try:
                payload = mapping((jsonl.parse(line) or {}).get("payload"))
            except jsonl.Unreadable:
                continue
            text = string(payload.get("message")) or text_of(mapping(payload.get("item")).get("content"))
            if any(prompts.split(text)):
                return True
    return False
