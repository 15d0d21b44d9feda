"""Claude Code's command hooks."""

from __future__ import annotations

import json

from holdover.agents.hooks import NativeWire, OneShot, without_mentions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdover.agents.base import Env
    from holdover.agents.hooks import Moment, Opening, Payload


class ClaudeCodeWire(NativeWire):
    program = "claude"
    resume_option = "--resume"
    no_one_shot = None

    def moment(self, payload: Payload, env: Env, notes: str) -> Moment | None:
        if moment := super().moment(payload, env, notes):
            moment.headless = (
                env.get("CLAUDE_CODE_ENTRYPOINT") == "sdk-cli"
                or env.get("CLAUDE_CODE_SESSION_ATTENDED") == "0"
            )
            moment.silent = bool(payload.get("agent_id"))
        return moment

    def opening(self, brief: str) -> Opening:
        return [without_mentions(brief)], {}

    def one_shot(self, system: str) -> OneShot:
        flags = ["--strict-mcp-config", "--no-session-persistence", "--disable-slash-commands"]
        settings = json.dumps({"disableAllHooks": True})
        return OneShot(
            ["claude", "-p", "--tools", "", *flags, "--settings", settings, "--system-prompt", system],
            {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1", "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1"},
        )


WIRE = ClaudeCodeWire()
