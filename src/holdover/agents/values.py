"""Reading loosely typed values out of the agents' records."""

from __future__ import annotations

import json
import ntpath
import posixpath
from datetime import UTC, datetime
from typing import Any

from holdover.lazy import pattern

LAST_TIME = 253_402_300_799  # the end of the year 9999
_USED_UP = pattern(
    r"(?i)usage.?limit|quota|(?<!rate.)limit reached|(hit|reached) your .{0,20}limit|per.?day"
    r"|out of (extra )?usage|spend(ing)? (limit|cap)|(daily|weekly|monthly) .{0,12}limit"
)
_RATE = pattern(r"(?i)rate.?limit|\b429\b|too many requests")
_BRIEFLY = pattern(r"(?i)per.?min|this minute")
_SERVERS_FAULT = pattern(r"(?i)not your usage limit|temporarily limiting|overloaded|no capacity")
_CHECKED = pattern(r"(?m)^[ \t]*[-*+] \[([ xX])\] (.*\S)")
_PATCHED = pattern(r"(?m)^\*\*\* (Add File|Update File|Delete File|Move to): (.*\S)")


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def mapping(value: object) -> dict[str, Any]:
    """`value` as a dict; JSON text is parsed."""
    if isinstance(value, str) and value.lstrip()[:1] == "{":
        try:
            value = json.loads(value, strict=False)
        except (ValueError, RecursionError):
            return {}
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def json_list(value: object) -> list[dict[str, Any]]:
    """The objects in a list; JSON text is parsed."""
    return mappings(mapping(f'{{"list": {value}}}').get("list") if isinstance(value, str) else value)


def integer(value: object) -> int | None:
    return value if type(value) is int and abs(value) < 2**63 else None


def texts(content: object) -> list[str]:
    """The text blocks of a message's content, which is a string or a list of blocks."""
    if isinstance(content, str):
        return [content]
    found = []
    for block in content if isinstance(content, list) else ():
        if isinstance(text := block.get("text") if isinstance(block, dict) else block, str):
            found.append(text)
    return found


def text_of(content: object) -> str:
    return content if isinstance(content, str) else "\n".join(texts(content))


def unix_time(value: object) -> float:
    """An ISO time, or seconds or milliseconds since 1970, as seconds; 0 if it is none of these."""
    if isinstance(value, str):
        try:
            moment = datetime.fromisoformat(value)
            seconds = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
        except (ValueError, OverflowError):
            return 0.0
    elif isinstance(value, int | float) and 0 < value < LAST_TIME * 1000:
        seconds = value / 1000 if value > 1e11 else float(value)
    else:
        return 0.0
    return seconds if 0 < seconds < LAST_TIME else 0.0


def absolute(path: str, cwd: str | None) -> str:
    """`path` as seen from `cwd`, by the rules of the system that the session ran on."""
    windows = any(p[1:3] in (":\\", ":/") or p.startswith("\\\\") for p in (path, cwd or ""))
    rules = ntpath if windows else posixpath
    return str(rules.normpath(rules.join(cwd or "", path)))


def between(text: str, tag: str) -> str:
    """What stands inside the first <tag>…</tag>."""
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def failure_cause(*messages: object) -> str:
    """Tell a limit on the user's account from other errors. A crowded server also sends status 429."""
    said = " ".join(str(message)[:500] for message in messages)
    is_limit = _USED_UP.search(said) or _RATE.search(said)
    return "limit" if is_limit and not _SERVERS_FAULT.search(said) else "error"


def is_rate_limit(message: str) -> bool:
    """Whether a limit is one that passes in a minute, and not an allowance that is used up."""
    return bool(_BRIEFLY.search(message) or (_RATE.search(message) and not _USED_UP.search(message)))


def patch_edits(patch: str, cwd: str | None) -> list[tuple[str, bool]]:
    """The files that an apply_patch text changes, each with whether it is removed."""
    edits: list[tuple[str, bool]] = []
    for action, path in _PATCHED.findall(patch):
        if action == "Move to" and edits:
            edits[-1] = (edits[-1][0], True)
        edits.append((absolute(path, cwd), action == "Delete File"))
    return edits


def todo_items(items: object, *text_keys: str) -> list[dict[str, str]]:
    """A whole to-do list, in the form that plan events hold."""
    return [
        {
            "id": str(number),
            "text": next((text for key in text_keys if (text := string(item.get(key)))), ""),
            "status": string(item.get("status")) or "pending",
        }
        for number, item in enumerate(mappings(items), 1)
    ]


def checklist(text: str) -> list[dict[str, str]]:
    """The items of a Markdown checklist, as a whole to-do list."""
    found = _CHECKED.findall(text)
    items = [{"text": words, "status": "pending" if mark == " " else "completed"} for mark, words in found]
    return todo_items(items, "text")


def remember(pending: dict[str, Any], name: str, value: Any, most: int = 200) -> None:
    """Add to a part of a reader's state, which must not grow with calls that never get a result."""
    pending[name] = value
    if len(pending) > most:
        del pending[next(iter(pending))]
