"""Checking a model's answer. It may choose among a person's sentences; its own words are only proposed."""

from __future__ import annotations

import json
import re
from typing import Any

from holdover.errors import HoldoverError
from holdover.keep import rules
from holdover.keep.judge.question import Question
from holdover.keep.meaning import Meaning
from holdover.keep.records import KINDS, Finding
from holdover.redact import redact
from holdover.redact.values import MARK
from holdover.system.text import printable

MAX_FINDINGS = 8
SHORTEST_QUOTE, LONGEST_TEXT = 8, 400
_OPENING = re.compile(r'\{\s*"findings"\s*:')


def findings(reply: str, question: Question) -> list[Finding]:
    found: dict[str, Finding] = {}
    for item in _items(reply):
        if isinstance(item, dict) and (finding := _checked(item, question)):
            found.setdefault(finding.text, finding)
    return sorted(list(found.values())[:MAX_FINDINGS], key=lambda finding: finding.at)


def _items(reply: str) -> list[Any]:
    """Models wrap JSON in fences and remarks, or think aloud first: the last object counts."""
    for opening in reversed(list(_OPENING.finditer(reply))[-5:]):
        try:
            items = json.JSONDecoder().raw_decode(reply, opening.start())[0]["findings"]
        except (ValueError, RecursionError):
            continue
        if isinstance(items, list):
            return items[: 10 * MAX_FINDINGS]
    raise HoldoverError("the model's answer is not a JSON object with a list of findings")


def _checked(item: dict[str, Any], question: Question) -> Finding | None:
    at, kind, quote, wording = map(item.get, ("at", "kind", "quote", "text"))
    if type(at) is not int or kind not in KINDS or not isinstance(quote, str):
        return None
    by_person = at in question.typed
    if not by_person and kind in ("preference", "correction"):
        return None
    evidence = _evidence(quote, question.typed.get(at) or question.replies.get(at, []))
    if not evidence:
        return None
    text = " ".join(printable(wording).split()) if isinstance(wording, str) else ""
    if not text or _plain(text) in _plain(evidence):
        text = evidence
    elif not _follows(text, evidence, at, question):
        return None
    if len(text) > LONGEST_TEXT or MARK in text or redact(text) != text:
        return None
    own = by_person and text == evidence and rules.is_typed(text, question.prompts[at])
    sure = own and at not in question.long and not text.endswith(("?", "？"))
    old = question.known.get(str(item.get("supersedes")))
    related = old and Meaning(old.text).every & Meaning(text).every
    # A replacement that the words alone do not bear out waits for a person.
    sure = sure and bool(not old or Meaning(text).reverses(Meaning(old.text)) or not related)
    supersedes = old.id if old and related else None
    return Finding(text, str(kind), at, supersedes, sure, own=own)


def _evidence(quote: str, parts: list[str]) -> str | None:
    """The whole sentences that hold the quote, so that no "don't" can be cut off it."""
    wanted = _plain(quote)
    for length in (1, 2, 3) if len(wanted) >= SHORTEST_QUOTE else ():
        for start in range(len(parts)):
            if wanted in _plain(text := " ".join(parts[start : start + length])):
                return text
    return None


def _follows(text: str, evidence: str, at: int, question: Question) -> bool:
    """Whether a rewording keeps to the evidence, and to the words of its message and the reply before."""
    before = max((number for number in question.replies if number < at), default=0)
    nearby = [*(question.typed.get(at) or question.replies[at]), *question.replies.get(before, [])]
    said, quoted, context = Meaning(text), Meaning(evidence), Meaning(" ".join(nearby))
    new = said.every - context.every
    turned = said.wanted & quoted.refused or said.refused & quoted.wanted
    invented = len(new) > len(said.every) / 3 or not all(word.isalpha() for word in new)
    return bool(said.every & quoted.every) and not turned and not invented


def _plain(text: str) -> str:
    return " ".join(text.replace("\\u0040", "@").replace("’", "'").casefold().split()).strip(" .!。")
