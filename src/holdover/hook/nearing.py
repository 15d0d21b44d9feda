"""Signs that a session is about to end: a full context, a usage limit, or the user's word.

`quiet` asks at every prompt, so this imports next to nothing, and reads only the end of the transcript. The
agents' packages would take too long to load, so the ways of counting tokens in one are known here.
A plugin sends its own count, as `context`.
"""

from __future__ import annotations

import json
import os
import re
import time
from collections.abc import Iterator
from typing import Any

FULL = 0.8  # of the context
NEAR_THE_LIMIT = 90  # percent of a usage limit
TAIL = 2**18  # bytes
# A reply's usage does not say how large the context is, so that is the smaller of these that holds it.
WINDOWS = (200_000, 1_000_000)
# Gemini CLI records no size either. It compresses at half of its model's context, so only that half counts.
GEMINI_WINDOW, GEMMA_WINDOW = 1_048_576 // 2, 256_000 // 2
END = 300  # characters that are matched at the end of a prompt
STOPPING, LIMIT, CONTEXT = "stopping", "limit", "context"

_FOR_NOW = r"for (?:now|today|tonight|the (?:day|night|week(?:end)?|evening))\b"
_I_WILL = r"(?:let'?s|i'?ll|we'?ll|i will|time to|i(?:'?m| am)(?: going to| gonna)?|we(?:'re| are))"
_A_BREAK = r"(?:lunch|dinner|a (?:break|meeting|bit|while))\b(?=\W*$|[,.!;])"
_STOPPING = (
    rf"\b(?:that'?s (?:it|all|enough)|(?:^|(?<=[,.!] )|{_I_WILL} )(?:done|enough|stop\w*|wrap\w* (?:it )?up))"
    rf" {_FOR_NOW}|\b{_I_WILL} (?:stop|stopping|pause|pausing)(?: (?:here|there|now)\b|(?=[,.!;]|$))"
    rf"|(?:^|(?<=[,.!] )|\b{_I_WILL} )"
    rf"(?:(?:stop\w*|paus\w+|break\w*|going|off|out) (?:for|to)|tak\w+) {_A_BREAK}"
    r"|\bcall(?:ing)? it a (?:day|night)\b|\bgood ?night\b(?=\W*$)|\bsee you (?:tomorrow|on \w+day|next week)"
    r"|\b(?:i'?m|i am) (?:signing off|logging off|heading (?:out|home)|off to bed|going to (?:bed|sleep))\b"
    r"|\b(?:i (?:have|need|got) to|i've got to|gotta) (?:go|run|leave|stop)(?: now)?(?=[,.!;]|$)"
    r"|\b(?:continue|pick (?:this|it) up|finish|carry on|resume)(?: \w+){0,2} (?:tomorrow|on monday|next week"
    r"|in a (?:new|fresh) (?:session|chat))\b"
    r"|\b(?:i'?m (?:going|about) to|i'?ll|before i) (?:/clear|/compact|(?:clear|reset|restart|close) "
    r"(?:the|this|your) (?:session|context|chat))\b"
    r"|на сегодня (?:вс[её]|хватит)|продолжим завтра|schluss für heute|bis morgen\W*$|hasta mañana\W*$"
    r"|à demain|今天(?:就|先)?到这|明天(?:再)?继续|今日はここまで"
)
# Most prompts hold none of these, and are spared compiling the pattern.
_SIGNS = (
    *("today", "night", "day", "week", "evening", "stop", "paus", "tomorrow", " off", "heading", "going to"),
    *("to go", "to run", "to leave", "gotta", "session", "chat", "context", "/c", "for now"),
    *("heute", "morgen", "lunch", "dinner", "break", "meeting"),
)


def new_signs(prompt: str, transcript: str, heeded: tuple[str, ...], context: object) -> list[str]:
    return [sign for sign in _signs(prompt, transcript, context) if sign not in heeded]


def in_words(sign: str) -> str:
    if sign == STOPPING:
        return "The user seems to be stopping."
    return "A usage limit is near." if sign == LIMIT else "This context may soon be full."


def _signs(prompt: str, transcript: str, context: object) -> list[str]:
    """That of a full context holds its size, which may turn out to be larger."""
    found = [STOPPING] if _says_it_is_stopping(prompt) else []
    match context:
        case {"used": int(used) | float(used), "window": int(window)} if window > 0:
            return found + _if_full(used, window)
    try:
        return found + _in_transcript(transcript)
    except (OSError, ValueError, TypeError, KeyError, AttributeError):  # the indexer reports an odd file
        return found


def _says_it_is_stopping(prompt: str) -> bool:
    words = prompt[-END:].lower().replace("’", "'").strip()
    if words.isascii() and not any(sign in words for sign in _SIGNS):
        return False
    return bool(re.search(_STOPPING, words))


def _in_transcript(path: str) -> list[str]:
    """By its last count of tokens, unless a compaction has followed."""
    marks = (b'"usage"', b'"token_count"', b'"tokens"', b'"compact', b"<state_snapshot>")
    for record in _last_records(path, *marks):
        kind = record.get("type")
        if kind == "compacted" or record.get("subtype") == "compact_boundary":
            break
        if kind == "user" and "<state_snapshot>" in str(record.get("content")):
            break
        if kind == "gemini" and (tokens := record.get("tokens")):
            window = GEMMA_WINDOW if str(record.get("model")).startswith("gemma") else GEMINI_WINDOW
            return _if_full(tokens["input"] + tokens["output"], window)
        if kind == "assistant" and not record.get("isSidechain") and (used := _used_by(record["message"])):
            return _if_full(used, next((size for size in WINDOWS if used <= size), WINDOWS[-1]))
        if (
            kind == "event_msg"
            and record["payload"].get("type") == "token_count"
            and record["payload"]["info"]
        ):
            return _in_token_count(record["payload"])
    return []


def _used_by(reply: dict[str, Any]) -> int:
    """An error's record counts none."""
    usage = reply.get("usage") or {}
    kinds = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens")
    return sum(usage.get(kind) or 0 for kind in kinds)


def _in_token_count(counts: dict[str, Any]) -> list[str]:
    info, limits = counts["info"], counts.get("rate_limits") or {}
    found = _if_full(info["last_token_usage"]["total_tokens"], info.get("model_context_window"))
    for limit in filter(None, (limits.get("primary"), limits.get("secondary"))):
        has_passed = 0 < (limit.get("resets_at") or 0) < time.time()
        if limit["used_percent"] >= NEAR_THE_LIMIT and not has_passed:
            return [*found, LIMIT]
    return found


def _if_full(used: float, window: int | None) -> list[str]:
    return [f"{CONTEXT} {window}"] if window and used >= FULL * window else []


def _last_records(path: str, *marks: bytes) -> Iterator[Any]:
    """Those that hold one of the marks, the latest first."""
    if not os.path.isfile(path):
        return
    with open(path, "rb") as file:
        file.seek(max(os.path.getsize(path) - TAIL, 0))
        lines = file.read(TAIL).split(b"\n")
    for line in reversed(lines):
        if any(mark in line for mark in marks):
            try:
                yield json.loads(line)
            except (ValueError, RecursionError):  # cut by the seek, or still being written
                continue
