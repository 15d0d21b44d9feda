"""Codex's records as events.

A rollout holds two streams: `response_item` is what the model saw, `event_msg` what the interface showed.
Messages come from the second, which holds nothing injected, unless the file is too old to have turns.
"""

from __future__ import annotations

import zlib
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any, Literal

from holdover.agents.base import Reading
from holdover.agents.codex import rollouts, typed
from holdover.agents.codex.tools import Tools
from holdover.agents.values import between, failure_cause, integer, mapping, string, text_of, texts, unix_time
from holdover.lazy import pattern
from holdover.model import Event

Row = dict[str, Any]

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


def _is_injected(text: str) -> bool:
    text = text.strip()
    return not text or text.startswith(_INJECTED) or bool(_TAGGED.match(text))


class Reader:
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
            self.state["review"] = typed.review(payload)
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
            self.state["review"] = typed.review(item)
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
        return typed.request(text, key, time, data)
