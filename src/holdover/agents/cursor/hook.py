"""Cursor's command hooks. Only a start's context is documented, so the brief comes then."""

from __future__ import annotations

import os
from collections.abc import Mapping

from holdover.agents import jsonl
from holdover.agents.base import Env
from holdover.agents.cursor import transcript
from holdover.agents.hooks import Answer, Moment, NativeWire, Payload, caller, text
from holdover.agents.wired import lookup


class CursorWire(NativeWire):
    program = "cursor-agent"
    events: Mapping[str, str] = {
        "sessionStart": "start",
        "beforeSubmitPrompt": "prompt",
        "preCompact": "compacting",
        "sessionEnd": "end",
    }

    def moment(self, payload: Payload, env: Env, notes: str) -> Moment | None:
        session = text(payload, "session_id") or text(payload, "conversation_id")
        cwd = str(lookup(payload, "workspace_roots", 0) or env.get("CURSOR_PROJECT_DIR", ""))
        cwd = cwd[1:] if cwd[:1] == "/" and cwd[2:3] == ":" else cwd  # "/c:/code" on Windows
        moment = super().moment({"cwd": cwd, **payload, "session_id": session}, env, notes)
        if moment is None:
            return None
        cli = caller(self.program) or caller("agent")
        if payload.get("is_background_agent") is True or (cli and {"-p", "--print"} & set(cli.arguments)):
            moment.headless, moment.attended = True, False
        # A window with no folder is in no project. The hook's own folder is ~/.cursor.
        moment.silent, moment.start_may_lag = not moment.cwd, True
        if moment.event == "start" and os.path.isfile(moment.transcript):
            has_reply = any(
                row.get("role") == "assistant" for row in jsonl.first_records(moment.transcript, 9)
            )
            moment.event = "resume" if has_reply else "start"
        return moment

    def reply(self, payload: Payload, answer: Answer) -> Payload:
        return {"additional_context": answer.context} | self.notice(answer.message)

    def notice(self, message: str) -> Payload:
        return {"continue": True, "user_message": message}

    def resuming(self, session: str, source: str) -> list[str] | None:
        """The CLI cannot open the editor's chats."""
        return ["--resume", session] if transcript.is_the_clis(source) else None


WIRE = CursorWire()
