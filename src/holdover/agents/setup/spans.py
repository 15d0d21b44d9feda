"""Where each value lies in a text, and edits between brackets: the same in JSON and in YAML's flow style."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Span:
    """A value is `text[start:end]`. Its key, or in YAML its dash, begins at `lead`."""

    lead: int
    start: int
    end: int
    members: dict[Any, Span] = field(default_factory=dict)  # by key or index


def find(span: Span, keys: tuple[Any, ...]) -> Span:
    for key in keys:
        span = span.members[key]
    return span


def newline(text: str) -> str:
    found = re.search(r"\r\n?|\n", text)
    return found[0] if found else "\n"


def line_start(text: str, at: int) -> int:
    return max(text.rfind("\n", 0, at), text.rfind("\r", 0, at)) + 1


def margin(text: str, at: int) -> str:
    """The indentation of the line that holds `at`."""
    line = text[line_start(text, at) : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def last(span: Span) -> Span:
    return max(span.members.values(), key=lambda member: member.lead)


class Brackets:
    """Edits that `drop` undoes exactly. `comment` is a pattern that matches only whole comments."""

    def __init__(self, comment: str) -> None:
        self.comment = re.compile(comment)
        self.comma = re.compile(rf"(?:\s|{comment})*,")
        self.rest_of_line = re.compile(rf"(?:[ \t]*(?:{comment}))*")

    def put(self, text: str, parent: Span, key: Any, value: Any, indent: str | None) -> str:
        """`indent` is one level of the file's indentation, or None to stay on one line."""
        name = f"{json.dumps(key)}: " if isinstance(key, str) else ""

        def written(base: str, step: str | None) -> str:
            return json.dumps(value, indent=step, ensure_ascii=False).replace("\n", newline(text) + base)

        if old := parent.members.get(key):
            return text[: old.start] + written(margin(text, old.lead), indent) + text[old.end :]
        if not parent.members:
            inside, outer = text[parent.start + 1 : parent.end - 1], margin(text, parent.start)
            at, entry = parent.start + 1, name + written("", None)
            if indent is not None:
                at = self._past_comments(text, at)
                entry = newline(text) + outer + indent + name + written(outer + indent, indent)
                entry += newline(text) + outer if line_start(inside, len(inside)) == 0 else ""
            return text[:at] + entry + text[at:]
        previous = last(parent)
        comma = self.comma.match(text, previous.end)
        at = comma.end() if comma else previous.end
        base = margin(text, previous.lead)
        if line_start(text, previous.lead) + len(base) == previous.lead:
            at = self._past_comments(text, at)
            entry = newline(text) + base + name + written(base, indent)
        else:
            entry = " " + name + written("", None)
        if comma:
            return f"{text[:at]}{entry},{text[at:]}"
        return f"{text[: previous.end]},{text[previous.end : at]}{entry}{text[at:]}"

    def drop(self, text: str, parent: Span, key: Any) -> str:
        member = parent.members[key]
        comma = self.comma.match(text, member.end)
        rest = text[member.end : comma.end() - 1] + text[comma.end() :] if comma else text[member.end :]
        earlier = [other.end for other in parent.members.values() if other.lead < member.lead]
        head = text[: member.lead]
        # What follows on our line must not be pulled up into a comment.
        after_comment = self.comment.search(head, max(earlier, default=parent.start))
        if not after_comment or rest.lstrip(" \t")[:1] in "\r\n":
            head = head.rstrip()
        if not comma and earlier and (before := self.comma.match(head, max(earlier))):
            head = head[: before.end() - 1] + head[before.end() :]
        return head + rest

    def _past_comments(self, text: str, at: int) -> int:
        found = self.rest_of_line.match(text, at)
        return found.end() if found else at
