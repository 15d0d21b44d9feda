"""Compression writes a summary, with copies of the first and the last messages round it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from holdover.agents.values import json_list, mapping, mappings, string, text_of, unix_time

Row = dict[str, Any]

TOGETHER = 0.05  # seconds between rows that were written in one go
_STARTS = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY]:")
_END = "--- END OF CONTEXT SUMMARY"
_MERGED_START = "[PRIOR CONTEXT"
_MERGED_END = "[END OF PRIOR CONTEXT"
_TODOS = "[Your active task list was preserved"
_STRUCTURED = "\0json:"


def split(content: object) -> tuple[str, str]:
    """The summary in a message's content, if any, and the message's own text."""
    if isinstance(content, bytes):
        content = content.decode(errors="replace")
    if isinstance(content, str) and content.startswith(_STRUCTURED):
        body = content.removeprefix(_STRUCTURED)
        content = json_list(body) or mapping(body).get("content")
    text = text_of(content).strip()
    if not text and any("image" in string(block.get("type")) for block in mappings(content)):
        return "", "[image]"
    own = ""
    if text.startswith(_MERGED_START) and _MERGED_END in text:
        own, _, text = text.partition("\n")[2].partition(_MERGED_END)
        text = text.partition("]")[2].strip()
    elif not text.startswith(_STARTS):
        return "", text
    text, _, after = text.partition(_END)
    # The first line tells the model how to treat the summary.
    summary = text.removeprefix(_STARTS[1]) if text.startswith(_STARTS[1]) else text.partition("\n")[2]
    return summary.strip() or text.strip(), (own + after.partition("\n")[2]).strip()


def prepared(row: Row) -> Row:
    """A row with its `summary`, `text`, `calls` and `time`."""
    summary, text = split(row.get("content"))
    if row.get("role") == "tool":
        summary, text = "", text or summary
    elif row.get("role") == "user":
        text = "" if text.startswith(_TODOS) else text.partition(f"\n{_TODOS}")[0].strip()
    calls, time = json_list(row.get("tool_calls")), unix_time(row.get("timestamp"))
    return {**row, "summary": summary, "text": text, "calls": calls, "time": time}


def _mark(row: Row) -> int:
    """The same for a row and its copy, in which arguments and results may be shortened."""
    ids = str(row.get("tool_call_id") or "") + "".join(str(call.get("id") or "") for call in row["calls"])
    return hash((str(row.get("role")), ids or row["text"]))


def _bursts(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """Runs of rows that were written in one go, less the copies that have kept their original's time."""
    burst: list[Row] = []
    earlier: set[tuple[int, float]] = set()
    for row in rows:
        if (_mark(row), row["time"]) in earlier and not row["summary"]:
            continue
        if burst and abs(row["time"] - burst[-1]["time"]) > TOGETHER:
            earlier.update((_mark(each), each["time"]) for each in burst)
            yield burst
            burst = []
        burst.append(row)
    if burst:
        yield burst


def originals(rows: Iterable[Row], state: Row) -> Iterator[Row]:
    """The rows without the copies. `state["compressing"]` says that more copies may be on their way."""
    seen: set[int] = set()
    summaries: set[int] = set()
    for burst in _bursts(rows):
        state["compressing"] = compressing = any(row["summary"] for row in burst)
        for row in burst:
            if hash(row["summary"]) in summaries:
                row["summary"] = ""
            summaries.add(hash(row["summary"]))
            if not (compressing and _mark(row) in seen):
                yield row
            elif row["summary"]:
                yield {**row, "text": "", "calls": [], "tool_calls": None}
        seen.update(map(_mark, burst))
