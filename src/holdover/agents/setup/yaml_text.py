"""YAML. ruamel.yaml finds the places; writing the whole file with it would re-indent and re-wrap it."""

from __future__ import annotations

import io
import re
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, ScalarNode, SequenceNode

from holdover.agents.setup.spans import Brackets, Span, find, last, line_start, newline

_COMMENT = r"(?<!\S)#[^\r\n]*(?![^\r\n])"
_BRACKETS = Brackets(_COMMENT)
_REST_OF_LINE = re.compile(r"[^\r\n]*")


def _compose(text: str) -> Any:
    yaml = YAML(typ="safe", pure=True)
    yaml.composer.warn_double_anchors = False
    try:
        return yaml.compose(text)
    except YAMLError as error:  # its own message quotes the file, which may hold secrets
        mark = getattr(error, "problem_mark", None)
        place = f" at line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        raise ValueError(f"it is not valid YAML{place}") from None


def _value(node: Any) -> Any:
    """Scalars stay text, so tags and dates need no meaning. Of a repeated key the last counts."""
    if isinstance(node, SequenceNode):
        return [_value(item) for item in node.value]
    if isinstance(node, ScalarNode):
        kind = str(node.tag).rpartition(":")[2]
        if kind == "bool":
            return node.value.lower() == "true"
        return None if kind == "null" else node.value
    merged: dict[str, Any] = {}
    for key, item in node.value:
        if key.value == "<<":
            for source in reversed(item.value) if isinstance(item, SequenceNode) else [item]:
                merged |= _value(source) if isinstance(source, MappingNode) else {}
    return merged | {str(key.value): _value(item) for key, item in node.value if key.value != "<<"}


def _span(text: str, node: Any, lead: int) -> Span:
    span = Span(lead, node.start_mark.index, node.end_mark.index)
    if isinstance(node, MappingNode):
        for key, item in node.value:
            member = span.members[str(key.value)] = _span(text, item, key.start_mark.index)
            if member.start < member.lead:  # an alias, whose marks are its anchor's
                member.members, member.end = {}, _line_end(text, member.lead)
            elif member.start == member.end:
                member.start = member.end = text.index(":", key.end_mark.index) + 1
    elif isinstance(node, SequenceNode):
        for index, item in enumerate(node.value):
            at = item.start_mark.index
            span.members[index] = _span(text, item, at if node.flow_style else text.rfind("-", 0, at))
    # A block ends where the next begins, past blank lines and comments that are not its own.
    if span.members and not node.flow_style:
        span.end = last(span).end
    elif isinstance(node, ScalarNode) and node.style in ("|", ">"):
        span.end = len(text[: span.end].rstrip())
    return span


def _line_end(text: str, at: int) -> int:
    found = _REST_OF_LINE.match(text, at)
    return found.end() if found else at


def _column(text: str, at: int) -> int:
    return at - line_start(text, at)


def _block(text: str, key: Any, value: Any, column: int) -> str:
    """One key or item, to follow `column` spaces, indented as the file's first nested key is."""
    nested = re.search(r"^\w[^\r\n]*:\s*^( +)\w", text, re.MULTILINE)
    step = len(nested[1]) if nested else 2
    yaml, out = YAML(), io.StringIO()
    yaml.width = 2**16
    if isinstance(key, str):
        yaml.indent(mapping=step, sequence=step + 2, offset=step)
    yaml.dump({key: value} if isinstance(key, str) else [value], out)
    return out.getvalue().rstrip("\n").replace("\n", newline(text) + " " * column)


def _in_brackets(text: str, span: Span) -> bool:
    return text[span.end - 1] in "]}" and not (span.members and last(span).end == span.end)


def load(text: str) -> Any:
    node = _compose(text)
    value = None if node is None else _value(node)
    return {} if value is None else value


def put(text: str, keys: tuple[Any, ...], value: Any) -> str:
    node, key, end = _compose(text), keys[-1], newline(text)
    if node is None or isinstance(node, ScalarNode):
        ended = text + end if _column(text, len(text)) else text
        return ended + _block(text, key, value, 0) + end
    parent = find(_span(text, node, 0), keys[:-1])
    if _in_brackets(text, parent):
        return _BRACKETS.put(text, parent, key, value, None)
    member = parent.members.get(key) or last(parent)
    column, at = _column(text, member.lead), _line_end(text, member.end)
    entry = _block(text, key, value, column)
    if key not in parent.members:
        return text[:at] + end + " " * column + entry + text[at:]
    first, mark, more = entry.partition(end)
    return text[: member.lead] + first + text[member.end : at] + mark + more + text[at:]


def drop(text: str, keys: tuple[Any, ...]) -> str:
    parent = find(_span(text, _compose(text), 0), keys[:-1])
    if _in_brackets(text, parent):
        return _BRACKETS.drop(text, parent, keys[-1])
    member = parent.members[keys[-1]]
    head, rest = text[: line_start(text, member.lead)], text[_line_end(text, member.end) :]
    if not head:
        return re.sub(r"\A(\r\n?|\n)", "", rest)
    return head.removesuffix("\n").removesuffix("\r") + rest


def has_comments(text: str, keys: tuple[Any, ...]) -> bool:
    span = find(_span(text, _compose(text), 0), keys)
    return bool(re.search(_COMMENT, text[span.lead : _line_end(text, span.end)] if keys else text))
