"""Reading a model's answer. Whatever has no quotation from the session is dropped."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from typing import Any

from holdover.errors import HoldoverError
from holdover.keep.judge import evidence, findings
from holdover.keep.judge.question import Question
from holdover.keep.records import Finding

MAX_FINDINGS, MAX_STEPS = 8, 10
NOTE_PARTS = {"state": 5, "decided": 5, "dead_ends": 4, "open": 5, "next": 1}  # and the most items of each
LONGEST_ITEM = 350  # characters, so that a full note is within a note's limit
MOST_READ = 80  # items of one list
_OPENING = re.compile(r'\{\s*"(?:findings|note|skill)"\s*:')


@dataclass
class Item:
    """A line of a note or a step of a skill, in the model's words. `quote` is in event `at`."""

    text: str
    quote: str
    at: int
    command: str = ""


@dataclass
class Procedure:
    name: str
    description: str
    steps: list[Item]


@dataclass
class Answer:
    """What passed the checks. `dropped` holds the rest, each with the part that it was meant for."""

    findings: list[Finding] = field(default_factory=list)
    note: dict[str, list[Item]] = field(default_factory=dict)
    skill: Procedure | None = None
    dropped: list[tuple[str, Any]] = field(default_factory=list)


def read(reply: str, question: Question) -> Answer:
    given, answer = _object(reply), Answer()
    found: dict[str, Finding] = {}
    for each in _listed(given.get("findings")):
        if isinstance(each, dict) and (finding := findings.checked(each, question)):
            found.setdefault(finding.text, finding)
        else:
            answer.dropped.append(("findings", each))
    answer.findings = sorted(list(found.values())[:MAX_FINDINGS], key=lambda finding: finding.at)
    if not question.handoff:
        return answer
    if isinstance(note := given.get("note"), dict):
        for part, most in NOTE_PARTS.items():
            items = []
            for each in _listed(note.get(part)):
                if item := _item(each, question):
                    items.append(item)
                else:
                    answer.dropped.append(("note", each))
            answer.note[part] = items[:most]
    if skill := given.get("skill"):
        answer.skill = _procedure(skill, question)
        if answer.skill is None:
            answer.dropped.append(("skill", skill))
    return answer


def _object(reply: str) -> dict[str, Any]:
    """Models wrap JSON in fences and remarks, or think aloud first: the last object counts."""
    for opening in reversed(list(_OPENING.finditer(reply))[-5:]):
        try:
            found: dict[str, Any] = json.JSONDecoder().raw_decode(reply, opening.start())[0]
        except (ValueError, RecursionError):
            continue
        if isinstance(found.get("findings"), list) or isinstance(found.get("note"), dict):
            return found
    raise HoldoverError("the model's answer is not a JSON object with a list of findings or a note")


def _listed(value: object) -> list[Any]:
    """A single item is often given without its list."""
    if isinstance(value, list):
        return value[:MOST_READ]
    return [value] if value else []


def _item(given: object, question: Question) -> Item | None:
    if not isinstance(given, dict):
        return None
    text, message = evidence.one_line(given.get("text")), evidence.quoted(given, question)
    if not message or not 0 < len(text) <= LONGEST_ITEM or evidence.invents_a_name(text, question):
        return None
    return Item(text, evidence.one_line(given["quote"]), message.at)


def _procedure(given: object, question: Question) -> Procedure | None:
    """All of it or nothing, since a procedure that lacks a step misleads."""
    if not isinstance(given, dict):
        return None
    worked = {each.text for each in question.messages.values() if each.speaker == "command" and not each.exit}
    steps = []
    for each in _listed(given.get("steps")):
        step = _item(each, question)
        if step is None:
            return None
        if command := each.get("command"):
            if not isinstance(command, str) or not any(f" {command} " in f" {ran} " for ran in worked):
                return None
            step.command = command
        steps.append(step)
    name, description = evidence.one_line(given.get("name")), evidence.one_line(given.get("description"))
    if not (name and description and 2 <= len(steps) <= MAX_STEPS):
        return None
    return Procedure(name, description, steps)
