"""Tells Holdover when a Hermes session begins, is prompted, is compressed or ends. It runs inside Hermes."""

import importlib
import json
import os
import subprocess
import sys
from contextlib import suppress
from typing import Any

COMMAND: list[str] = []
VARIABLES: dict[str, str] = {}

_SCRIPTED = {"-z", "--oneshot"}
_QUERY = {"-q", "--query", "--query-file"}
_RESETS = ("session_boundary", "new_session")  # /new and /reset, in the terminal and in the gateway
_SUMMARY_MARKS = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY]:")
_REVIEW = "Review the conversation above and "  # a background call under the real session's id
_FAILED = "Holdover's hook failed: it could not be run, or did not end. See `holdover doctor`."

# By id: what Holdover is told of each open session, and a hash of its latest summary.
_sessions: dict[str, tuple[dict[str, Any], int | None]] = {}
# By chat, or "cli" for the terminal: the session that /new or /reset has just ended there.
_left: dict[str, str] = {}


def register(ctx: Any) -> None:
    ctx.register_hook("pre_llm_call", _before_turn)
    ctx.register_hook("on_session_finalize", _at_end)


def _before_turn(session_id: str = "", platform: str = "", **turn: Any) -> dict[str, str] | None:
    with suppress(Exception):
        if platform in ("subagent", "curator") or str(turn.get("user_message")).startswith(_REVIEW):
            return None
        about, summary = _describe(session_id, platform), _summary(turn.get("conversation_history") or [])
        known = _sessions.get(session_id)
        _sessions[session_id] = (about, summary)
        answers = [] if known else [_begin(about, is_new=bool(turn.get("is_first_turn")))]
        # No hook marks a compression, but a new summary does.
        if summary is not None and not (known and known[1] == summary):
            answers.append(_ask("compacted", about))
        if prompt := _words(turn.get("user_message")):
            answers.append(_ask("prompt", {**about, "prompt": prompt}))
        messages = dict.fromkeys(answer["message"] for answer in answers if answer.get("message"))
        if platform == "cli" and not about["headless"] and messages:
            with suppress(OSError, UnicodeError):
                print("\n".join(messages))
        if context := "\n\n".join(answer["context"] for answer in answers if answer.get("context")):
            return {"context": context}
    return None


def _begin(about: dict[str, Any], *, is_new: bool) -> dict[str, Any]:
    left = _left.pop(_window(about), None)
    if not is_new:
        return _ask("resume", about)
    return _ask("clear", {**about, "previous_session_id": left}) if left else _ask("start", about)


def _window(about: dict[str, Any]) -> str:
    """Empty where one process has several windows that cannot be told apart."""
    return "cli" if about["platform"] == "cli" else about.get("chat") or ""


def _words(message: Any) -> str:
    """A message with an image is a list of parts."""
    if isinstance(message, list):
        return "\n".join(part["text"] for part in message if isinstance(part, dict) and part.get("text"))
    return message if isinstance(message, str) else ""


def _at_end(session_id: str = "", platform: str = "", reason: str = "", **_: Any) -> None:
    with suppress(Exception):
        if session_id:
            known = _sessions.pop(session_id, None)
            about = known[0] if known else _describe(session_id, platform)
            if reason in _RESETS and _window(about):
                _left.setdefault(_window(about), session_id)  # a second /new ends a session without a turn
            _ask("reset" if reason in _RESETS else "end", about)


def _describe(session_id: str, platform: str) -> dict[str, Any]:
    scripted = platform == "cli" and _is_one_shot()
    about = {
        "session_id": session_id,
        "cwd": str(_from_hermes("agent.runtime_cwd", "resolve_agent_cwd") or os.getcwd()),
        "platform": platform,
        "headless": scripted or platform == "cron",
        "prompts": True,
    }
    if platform != "cli":
        about["chat"] = _from_hermes("gateway.session_context", "get_session_env", "HERMES_SESSION_KEY")
    return about


def _is_one_shot() -> bool:
    if os.environ.get("HERMES_SINGLE_QUERY_SESSION") == "1":
        return True
    options = {word.partition("=")[0] for word in sys.argv[1:]}
    if not options & _QUERY:
        return bool(options & _SCRIPTED)
    # On a terminal, newer releases open their UI on the query. That UI runs on prompt_toolkit.
    return _from_hermes("prompt_toolkit.application", "get_app_or_none") is None


def _from_hermes(module: str, function: str, *arguments: str) -> Any:
    try:
        return getattr(importlib.import_module(module), function)(*arguments) or None
    except (ImportError, AttributeError):  # another version of Hermes
        return None


def _summary(history: list[dict[str, Any]]) -> int | None:
    for message in reversed(history):
        text = str(message.get("content"))
        if message.get("role") != "tool" and any(mark in text for mark in _SUMMARY_MARKS):
            return hash(text)
    return None


def _ask(event: str, about: dict[str, Any]) -> dict[str, Any]:
    # Hermes' own modules must not shadow Holdover's.
    env = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "PYTHONHOME")}
    payload = json.dumps({"event": event, **about}).encode()
    try:
        done = subprocess.run(
            COMMAND, input=payload, env=env | VARIABLES, capture_output=True, timeout=10, check=True
        )
        return dict(json.loads(done.stdout or "{}"))
    except (OSError, subprocess.SubprocessError, ValueError, TypeError):
        return {"message": _FAILED}
