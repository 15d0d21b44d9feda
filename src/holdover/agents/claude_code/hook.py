"""Claude Code's command hooks."""

from __future__ import annotations

import json
import os

from holdover.agents import wired
from holdover.agents.base import Env
from holdover.agents.claude_code import AGENT, settings_file
from holdover.agents.claude_code.managed import Managed
from holdover.agents.claude_code.typed import seems_scripted
from holdover.agents.hooks import (
    STARTS,
    Moment,
    NativeWire,
    OneShot,
    Opening,
    Payload,
    Scratch,
    caller,
    text,
    without_mentions,
)

# A program that shows the reply as it comes and puts permission requests to someone has a person before it.
_FRONT_END = frozenset(("--include-partial-messages", "--permission-prompt-tool"))
# Cursor runs Claude Code's hooks too. Its variables prove nothing: Claude Code may run in its terminal.
_CURSORS_KEYS = ("cursor_version", "workspace_roots", "conversation_id")
_ENTRY_POINT, _KEY = "CLAUDE_CODE_ENTRYPOINT", "ANTHROPIC_API_KEY"


class ClaudeCodeWire(NativeWire):
    program = "claude"
    resume_option = "--resume"
    no_one_shot = None
    small_model = "haiku"

    def moment(self, payload: Payload, env: Env, notes: str) -> Moment | None:
        if any(key in payload for key in _CURSORS_KEYS):
            return None
        if wired.by_plugin(env) and _installed_hook_runs(env, text(payload, "hook_event_name")):
            return None
        if moment := super().moment(payload, env, notes):
            if not _has_front_end(env):
                moment.headless = _is_scripted(env, moment.transcript)
            elif moment.event in STARTS:
                moment.attended = True
            moment.silent = bool(payload.get("agent_id"))
        return moment

    def hears_prompts(self, env: Env) -> bool:
        if wired.by_plugin(env):  # its hooks are switched on and off together
            return True
        settings = wired.plain_json(settings_file(env), "utf-8-sig")
        is_wired = any(wired.places(settings, "UserPromptSubmit", AGENT.name))
        return is_wired and settings.get("disableAllHooks") is not True

    def opening(self, brief: str) -> Opening:
        return [without_mentions(brief)], {}

    def one_shot(self, system: str, scratch: Scratch) -> OneShot:
        flags = ["--strict-mcp-config", "--no-session-persistence", "--disable-slash-commands"]
        settings = json.dumps({"disableAllHooks": True})
        return OneShot(
            ["-p", "--tools", "", *flags, "--settings", settings, "--system-prompt", system],
            {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1", "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1"},
            # With the entry point, the call would pass for the editor that the hook ran in.
            without=(_ENTRY_POINT, _KEY) if _has_a_sign_in_too(scratch) else (_ENTRY_POINT,),
        )


def _installed_hook_runs(env: Env, event: str) -> bool:
    settings = wired.plain_json(settings_file(env), "utf-8-sig")
    return wired.can_start(settings, event, AGENT.name) and not Managed(env).bar_to_hooks(of_plugin=False)


def _has_a_sign_in_too(scratch: Scratch) -> bool:
    """A key wins over the sign-in, and is billed by the token. A gateway's key is meant for that gateway."""
    if not scratch.env.get(_KEY) or scratch.env.get("ANTHROPIC_BASE_URL"):
        return False
    status, _ = scratch.run(OneShot(["auth", "status"], without=(_ENTRY_POINT, _KEY)))
    return status == 0


def _has_front_end(env: Env) -> bool:
    entry = env.get(_ENTRY_POINT, "")
    claude = caller("claude") if entry.startswith("sdk-") else None
    return bool(claude and _FRONT_END.issubset(word.partition("=")[0] for word in claude.arguments))


def _is_scripted(env: Env, transcript: str) -> bool:
    entry = env.get("CLAUDE_CODE_ENTRYPOINT", "")
    if entry in ("cli", "sdk-cli"):  # a session in the background is unattended, but a person's
        return entry == "sdk-cli"
    if not entry.startswith("sdk-"):
        return env.get("CLAUDE_CODE_SESSION_ATTENDED") == "0"
    return not os.path.isfile(transcript) or seems_scripted(transcript)


WIRE = ClaudeCodeWire()
