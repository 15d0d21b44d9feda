"""What a rollout's name and its two ends tell, without reading it through."""

from __future__ import annotations

import os
from typing import Any

from holdover.agents import jsonl, prompts
from holdover.agents.base import Head
from holdover.agents.values import between, integer, mapping, string, text_of

_UUID_LENGTH = 36
_TAIL = 2**18


def _stem(path: str) -> str:
    return os.path.basename(path).removesuffix(".zst").removesuffix(".jsonl")


def thread_id(path: str) -> str:
    """The name is `rollout-TIME-THREAD`, and `rollout-TIME-THREAD_ROLLOUT` for a file begun by a rewind."""
    name = _stem(path)
    return name.partition("_")[0][-_UUID_LENGTH:] if name.startswith("rollout-") else name


def is_sequel(path: str) -> bool:
    """Whether a rewind began this file."""
    name = _stem(path)
    return name.startswith("rollout-") and name[:-_UUID_LENGTH].endswith("_")


def rollout_id(path: str) -> str:
    return _stem(path)[-_UUID_LENGTH:]


def meta(path: str) -> dict[str, Any]:
    return mapping(next(jsonl.first_records(path, 1), {}).get("payload"))


def base(meta: dict[str, Any]) -> int:
    """How many records of other files this one goes on from, which is also the ordinal of its first."""
    return integer(mapping(meta.get("history_base")).get("end_ordinal_exclusive")) or 0


def parent(meta: dict[str, Any], path: str) -> str | None:
    """The thread that runs this one as a subagent."""
    subagent = mapping(meta.get("source")).get("subagent")
    if not subagent and meta.get("thread_source") != "subagent":
        return None
    # In the app one thread can open another, in which the user may then go on.
    if not subagent and meta.get("source") == "vscode" and has_prompt(path):
        return None
    spawn = mapping(mapping(subagent).get("thread_spawn"))
    return string(meta.get("parent_thread_id") or spawn.get("parent_thread_id")) or "unknown"


def is_scripted(meta: dict[str, Any]) -> bool:
    """Begun by `codex exec`, by another agent through `codex mcp-server`, or on a schedule."""
    scheduled = str(meta.get("thread_source")).endswith(("automation", "memory_consolidation"))
    return scheduled or meta.get("source") in ("exec", "mcp") or meta.get("originator") == "codex_exec"


def is_at_work(path: str) -> bool:
    """Whether its last turn is under way, and does not wait for the user's answer or approval."""
    end = jsonl.tail(path, _TAIL)
    # Inside a record's text these quotation marks would be escaped.
    ended = max(end.rfind(b'"task_complete"'), end.rfind(b'"turn_aborted"'))
    started = end.rfind(b'"task_started"')
    call = max(end.rfind(b'"function_call"'), end.rfind(b'"custom_tool_call"'))
    if call > started and b'_call_output"' not in end[call:]:
        pending = end[call:].partition(b"\n")[0]
        if b'"request_user_input"' in pending or b"require_escalated" in pending:
            return False
    return started > ended or (ended < 0 and len(end) == _TAIL)


def head(path: str) -> Head | None:
    meta: dict[str, Any] | None = None
    for record in jsonl.first_records(path, 50):
        payload = mapping(record.get("payload")) or record
        # The oldest files have a bare header, and name their folder only to the model.
        if meta is None:
            meta = payload if record.get("type") in ("session_meta", None) else {}
        if cwd := string(payload.get("cwd")) or between(text_of(payload.get("content")), "cwd"):
            break
    if meta is None:
        return None
    return Head(
        id=string(meta.get("id")) or thread_id(path),
        cwd=cwd or None,
        last=jsonl.last_time(path),
        parent=parent(meta, path),
        headless=is_scripted(meta),
        later_cwd=jsonl.last_folder(path),
    )


def first_goal(path: str) -> str:
    """The objective of a thread that was begun by `/goal`. Empty for any other."""
    for record in jsonl.first_records(path, 10):
        payload = mapping(record.get("payload"))
        if payload.get("type") == "thread_goal_updated":
            return string(mapping(payload.get("goal")).get("objective")).strip()
    return ""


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
