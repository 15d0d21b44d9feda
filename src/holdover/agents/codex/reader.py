"""Codex's records as events.

A rollout holds two streams: `response_item` is what the model saw, `event_msg` what the interface showed.
Messages come from the second, which holds nothing injected, unless the file is too old to have turns.

After a rewind Codex goes on in a new file, which names the ordinal at which the history before it ends.
Earlier releases wrote `thread_rolled_back` into the same file, with the number of prompts taken back.
"""

from __future__ import annotations

import os
import zlib
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from holdover.agents import jsonl
from holdover.agents.base import Env, Head, Reader, Reading, Source
from holdover.agents.codex import AGENT, SUFFIXES, rollouts
from holdover.agents.codex.open_threads import OpenThreads
from holdover.agents.codex.tools import Tools
from holdover.agents.values import between, failure_cause, integer, mapping, string, text_of, texts, unix_time
from holdover.lazy import pattern
from holdover.model import Event

Row = dict[str, Any]

_INIT = "Generate a file named AGENTS.md that serves as a contributor guide"
# The first line of each is Codex's own, and the rest is a plan that the model wrote.
_PLANS = ("PLEASE IMPLEMENT THIS PLAN:", "A previous agent produced the plan below")


_BOOKKEEPING = ("world_state", "token_usage_record", "retained_context", "inter_agent_communication_metadata")
_BARE_ITEMS = ("message", "reasoning", "function_call", "function_call_output", "local_shell_call")
_INJECTED = (
    "# AGENTS.md instructions",
    "Another language model started",
    "Warning: apply_patch was requested",
)
_DIRECTIVE = pattern(r"(?m)^::[\w-]+\{.*\}$")  # tells the desktop app what to show
_TAGGED = pattern(r"(?s)</?(?:[a-z]+[_ ]|image|skill|INSTRUCTIONS)[^>]*>(?:.*</[^<>]+>)?$")
_SHORT_ID = 16  # a turn id no longer than this may recur in other sessions
_GOAL_COMMAND = '<codex_internal_context source="user_goal">'


_ROLLED_BACK = b'"thread_rolled_back"'  # inside a record's text these quotation marks would be escaped


def _asked(text: str, key: str, time: float, data: Row) -> Event:
    """What a message in the user's turn asks for."""
    if text.startswith(_INIT):
        return Event("tool", key, time, "/init", {"request": True})
    if text.startswith(_PLANS) and (plan := text.partition("\n")[2].strip()):
        return Event("plan", key, time, plan, {"status": "approved", "request": True})
    return Event("prompt", key, time, text, data)


def _review(entered: Row) -> str | None:
    """The command for a review whose prompt is a template. None if the user has worded it."""
    if mapping(entered.get("target")).get("type") in ("custom", None):
        return None
    return f"/review {string(entered.get('user_facing_hint'))}".strip()


def _is_injected(text: str) -> bool:
    text = text.strip()
    return not text or text.startswith(_INJECTED) or bool(_TAGGED.match(text))


class Converter:
    def __init__(self, reading: Reading, path: str) -> None:
        self.reading = reading
        self.file = rollouts.rollout_id(path) if rollouts.is_sequel(path) else reading.head.id
        self.state = reading.state
        self.facts = reading.facts
        self.state.setdefault("cwd", reading.head.cwd)
        self.tools = Tools(self.state)
        self.messages = 0  # in the user's turn, as a rollback counts them

    def convert(self, row: Row) -> Iterator[Event]:
        state, kind, payload = self.state, row.get("type"), mapping(row.get("payload"))
        stamp = row.get("timestamp") or row.get("created_at")
        time = state["time"] = unix_time(stamp) or state.get("time", 0.0)
        if kind == "session_meta" or (kind is None and "id" in row):
            self._meta(payload or row)
            return
        if payload.get("type") == "task_started":
            self._start_turn(string(payload.get("turn_id")))
        if state.get("copied") or (integer(row.get("ordinal")) or 0) < state.get("own_from", 0):
            return  # a subagent's copy of its parent's history
        key = f"{self.file}:{state['line']}"
        if kind == "event_msg":
            found = self._event(payload, key, time)
        elif kind == "response_item":
            found = self._item(payload, key, time)
        elif kind in _BARE_ITEMS or (kind is None and "role" in row):
            found = self._item({"type": "message", **row}, key, time)
        else:
            found = self._context(kind, payload, row, key, time)
        for event in found:
            if event.kind not in ("prompt", "reply") and not event.data.get("request"):
                state.pop("said", None)
            if self.reading.counts(event, undone=self._is_undone(row)):
                yield event

    def _is_undone(self, row: Row) -> bool:
        state = self.state
        if "cut" in state:
            ordinal = integer(row.get("ordinal")) or state.get("base", 0) + state["line"] - 1
            if ordinal >= state["cut"]:
                return True
        return bisect_right(state.get("undone", ()), state["line"]) % 2 == 1

    def _meta(self, meta: Row) -> None:
        head = self.reading.head
        if self.state.get("has_meta"):
            self.state["copied"] = head.parent is not None and "own_from" not in self.state
            return
        self.state.update(has_meta=True, base=rollouts.base(meta))
        if own_from := integer(meta.get("subagent_history_start_ordinal")):
            self.state["own_from"] = own_from
        git = mapping(meta.get("git"))
        self.facts.update(
            first_branch=string(git.get("branch")),
            remote=string(git.get("repository_url")),
            continues=string(meta.get("forked_from_id")),
        )

    def _start_turn(self, turn: str) -> None:
        self.state.update(turn=turn, prompts=0, has_turns=True, said=None, reply=None, unshown=None)
        # Ids begin with their time, so a turn older than the thread was copied into it.
        if turn[:13] >= self.reading.head.id[:13]:
            self.state["copied"] = False

    def _context(self, kind: object, payload: Row, row: Row, key: str, time: float) -> Iterator[Event]:
        if kind == "turn_context":
            self.state["cwd"] = string(payload.get("cwd")) or self.state["cwd"]
        elif kind == "compacted":
            text = string(payload.get("message"))
            yield Event("summary", key, time, text.partition("\n")[2] if text.startswith(_INJECTED) else text)
        elif kind not in _BOOKKEEPING and "record_type" not in row:
            self.reading.note_unknown(kind)

    def _event(self, payload: Row, key: str, time: float) -> Iterator[Event]:
        kind = payload.get("type")
        if kind == "item_completed":
            yield from self._completed(payload["item"], key, time)
        elif kind == "user_message":
            if payload.get("kind", "plain") == "plain":
                yield from self._say("prompt", string(payload.get("message")), payload, "event", key, time)
        elif kind == "agent_message":
            yield from self._say("reply", string(payload.get("message")), payload, "event", key, time)
        elif kind == "exec_command_begin":
            yield from self.tools.command_began(payload, key, time)
        elif kind == "exec_command_end":
            yield from self.tools.command_ended(payload, string(payload.get("call_id")), key, time)
        elif kind == "patch_apply_end":
            yield from self.tools.patch_ended(payload, string(payload.get("call_id")), key, time)
        elif kind == "turn_aborted":
            text = f"Turn aborted: {string(payload.get('reason')) or 'interrupted'}"
            yield Event("failure", key, time, text, {"cause": "cancelled"})
        elif kind == "error" or (kind == "task_complete" and payload.get("error")):
            error = mapping(payload.get("error")) or payload
            text = string(error.get("message"))
            cause = failure_cause(error.get("codex_error_info"), error.get("kind"), text)
            yield Event("failure", key, time, text, {"cause": cause})
        elif kind == "task_complete":
            yield from self._unshown(time)
            if text := string(payload.get("last_agent_message")):
                if reply := self.state.pop("reply", None):
                    yield Event("reply", reply, time, data={"final": True}, amends=True)
                else:
                    yield Event("reply", key, time, text, {"final": True})
        elif kind == "thread_name_updated":
            self.facts["title"] = string(payload.get("thread_name"))
        elif kind == "thread_goal_updated":
            yield from self._goal(payload, key, time)
        elif kind in ("entered_review_mode", "exited_review_mode"):
            self.state["review"] = _review(payload)
        elif kind == "thread_rolled_back" and self.state["line"] > max(self.state.get("undone") or [0]):
            self.state["missed_rollback"] = True  # it was written during this pass, so the next starts afresh

    def _goal(self, payload: Row, key: str, time: float) -> Iterator[Event]:
        """`/goal` leaves no message. The event also comes for a new status, and from the model's turns."""
        objective = string(mapping(payload.get("goal")).get("objective")).strip()
        mark = zlib.crc32(objective.encode(errors="replace"))
        known, self.state["goal"] = self.state.get("goal"), mark
        if self.state.pop("sets_goal", mark != known and not payload.get("turnId")) and objective:
            yield Event("prompt", key, time, objective)

    def _completed(self, item: Row, key: str, time: float) -> Iterator[Event]:
        kind = item.get("type")
        if kind == "UserMessage":
            yield from self._say("prompt", text_of(item.get("content")), item, "item", key, time)
        elif kind == "AgentMessage":
            if item.get("questions"):
                yield from self.tools.questions_shown(item, key, time)
            else:
                yield from self._say("reply", text_of(item.get("content")), item, "item", key, time)
        elif kind == "CommandExecution":
            yield from self.tools.command_ended(item, string(item.get("id")), key, time)
        elif kind == "FileChange":
            yield from self.tools.patch_ended(item, string(item.get("id")), key, time)
        elif kind == "McpToolCall":
            yield from self.tools.mcp_ended(item, key, time)
        elif kind in ("EnteredReviewMode", "ExitedReviewMode"):
            self.state["review"] = _review(item)
        elif kind == "Plan":
            yield Event("plan", key, time, string(item.get("text")), {"status": "proposed", "final": True})

    def _item(self, item: Row, key: str, time: float) -> Iterator[Event]:
        kind = item.get("type")
        if kind in ("function_call", "custom_tool_call", "local_shell_call"):
            yield from self._unshown(time)
            yield from self.tools.call(item, key, time)
        elif kind in ("function_call_output", "custom_tool_call_output"):
            yield from self.tools.output(item, time)
        elif kind == "message":
            blocks = texts(item.get("content") or item.get("message"))
            for block in blocks:  # in older releases the turn's own context comes only after its prompt
                if item.get("role") == "user" and block.startswith("<environment_context>"):
                    self.state["cwd"] = between(block, "cwd") or self.state["cwd"]
            words = "\n".join(b for b in blocks if not _is_injected(b)) if item.get("role") == "user" else ""
            if blocks and blocks[0].startswith(_GOAL_COMMAND) and "User cleared" not in blocks[0][:70]:
                self.state["sets_goal"] = "User set the goal" in blocks[0]
            elif self.state.get("has_turns"):
                if words and not self.state["prompts"]:
                    self.state["unshown"] = [words, key]
            elif item.get("role") == "assistant":
                yield from self._say("reply", "\n".join(blocks), item, "model", key, time)
            elif words:
                yield from self._say("prompt", words, item, "model", key, time)

    def _unshown(self, time: float) -> Iterator[Event]:
        """A prompt that reached the model, in a turn for which the interface recorded none."""
        if unshown := self.state.pop("unshown", None):
            yield from self._say("prompt", unshown[0], {}, "model", unshown[1], time)

    def _say(
        self, kind: Literal["prompt", "reply"], text: str, item: Row, stream: str, key: str, time: float
    ) -> Iterator[Event]:
        state = self.state
        said, state["said"] = state.get("said"), [kind, stream]
        if said and said[0] == kind and said[1] != stream:
            state["said"] = None
            return  # the other stream's copy
        if kind == "prompt":
            yield self._request(text.strip() or "[image]", key, time)
        elif text := (_DIRECTIVE.sub("", text) if "\n::" in text else text).strip():
            state["reply"] = key
            data = {"final": item["phase"] != "commentary"} if item.get("phase") else {}
            yield Event("reply", key, time, text, data)

    def _request(self, text: str, key: str, time: float) -> Event:
        state, data = self.state, {}
        if len(turn := state.get("turn") or "") > _SHORT_ID:
            key = f"{turn}:{state['prompts']}"  # the same in a fork's copy of this turn
        if state.get("has_turns"):
            data = {"mid_turn": True} if state["prompts"] else {}
            state.update(prompts=state["prompts"] + 1, unshown=None)
        self.messages += 1
        state["reply"] = None
        if review := state.pop("review", None):
            return Event("tool", key, time, review, {"request": True})
        return _asked(text, key, time, data)


@dataclass
class _Rollout:
    path: str
    begun: float
    base: int  # how many records of the files before it still count


def _cuts(sources: Iterable[Source]) -> dict[str, int]:
    """For each of a thread's files that a later one has replaced, the ordinal from which it is undone."""
    found = [rollout for rollout in map(_rollout, sources) if rollout]
    sequels = [rollout for rollout in found if rollouts.is_sequel(rollout.path)]
    result = {}
    for rollout in found:
        is_first = not rollouts.is_sequel(rollout.path)
        if bases := [sequel.base for sequel in sequels if is_first or sequel.begun > rollout.begun]:
            result[rollout.path] = min(bases)
    return result


def _rollout(source: Source) -> _Rollout | None:
    try:
        first = next(jsonl.first_records(source.path, 5), {})
    except OSError:
        return None  # it is reported when it is read
    # Ordinals go on from the base, so any record can stand in for a damaged header.
    is_header = first.get("type") == "session_meta"
    base = rollouts.base(mapping(first.get("payload"))) if is_header else integer(first.get("ordinal"))
    return None if base is None else _Rollout(source.path, unix_time(first.get("timestamp")), base)


def _has_rollback(source: Source, offset: int = 0) -> bool:
    """Few files do, so none is parsed for this."""
    with jsonl.open_bytes(source.path) as file:
        file.seek(offset)
        before = b""
        while block := file.read(2**20):
            if _ROLLED_BACK in block or _ROLLED_BACK in before + block[: len(_ROLLED_BACK)]:
                return True
            before = block[-len(_ROLLED_BACK) :]
    return False


def _rolled_back(source: Source, head: Head) -> list[int]:
    """The lines where each stretch that was rolled back starts and ends, in order."""
    reading = Reading(head)
    reader = Converter(reading, source.path)
    prompts: list[int] = []  # the lines of those that still count
    edges: list[int] = []
    turn = 0  # the line where a turn began that has had no prompt yet
    for row in jsonl.records(source, reading):
        line, payload = reading.state["line"], mapping(row.get("payload"))
        if payload.get("type") == "thread_rolled_back":
            kept = max(0, len(prompts) - (integer(payload.get("num_turns")) or 0))
            if kept < len(prompts):
                edges = [edge for edge in edges if edge < prompts[kept]] + [prompts[kept], line]
                del prompts[kept:]
            else:
                edges += [line, line]  # nothing is undone, but the reader sees that it is no news
            turn = 0
            continue
        if payload.get("type") == "task_started":
            turn = line
        before = reader.messages
        try:
            list(reader.convert(row))
        except jsonl.MISSHAPEN:
            continue
        if reader.messages > before:
            prompts.append(turn or line)
            turn = 0
    return edges


class CodexReader(Reader):
    def sources_at(self, path: str) -> Iterable[Source]:
        if path.endswith(SUFFIXES) and (
            os.path.basename(path).startswith("rollout-")
            or any(record.get("type") == "session_meta" for record in jsonl.first_records(path, 5))
        ):
            yield Source.of_file(path)

    def head(self, source: Source) -> Head | None:
        return rollouts.head(source.path)

    def read(self, source: Source, reading: Reading) -> Iterator[Event]:
        if "line" not in reading.state and _has_rollback(source):
            reading.state["undone"] = _rolled_back(source, reading.head)
        return jsonl.events(source, reading, Converter(reading, source.path).convert)

    def can_continue(self, source: Source, state: dict[str, Any]) -> bool:
        if state.get("missed_rollback") or not jsonl.has_only_grown(source, state):
            return False
        return not _has_rollback(source, state["offset"])

    def cuts(self, sources: list[Source]) -> Mapping[str, int]:
        return _cuts(sources)

    def titles(self, env: Env) -> Mapping[str, str]:
        index = AGENT.titles_file(env)
        rows = jsonl.first_records(index) if os.path.isfile(index) else ()
        return {
            str(row.get("id")): row["thread_name"] for row in rows if isinstance(row.get("thread_name"), str)
        }

    def running(self, env: Env) -> Collection[str]:
        return OpenThreads(env).running()


READER = CodexReader()
