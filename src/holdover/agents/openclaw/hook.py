"""What OpenClaw's plugin sends. A session's key tells whose chat it is."""

from __future__ import annotations

import os

from holdover.agents.base import Env
from holdover.agents.hooks import TOLD, Moment, Opening, Payload, Wire
from holdover.agents.openclaw import database, databases
from holdover.agents.openclaw.typed import is_openclaws, unwrapped
from holdover.agents.sqlite import ask_each


class OpenClawWire(Wire):
    program = "openclaw"
    no_one_shot = "OpenClaw takes the question only as an argument, which other users of a machine can read"

    def moment(self, payload: Payload, env: Env, notes: str) -> Moment | None:
        moment = super().moment(payload, env, notes)
        if moment is None or moment.event not in TOLD:
            return moment
        key = moment.chat or _stored_key(env, moment.session)
        moment.silent = not key or database.is_subagent(key)
        moment.chat = database.chat(key)
        moment.headless = moment.headless or database.is_headless(key)
        moment.session = database.current_id(env, moment.session)
        if moment.event == "clear" and not moment.left:
            moment.left = database.id_before_reset(moment.session)
        return moment

    def submitted(self, prompt: str) -> str:
        words = unwrapped(prompt)
        return "" if is_openclaws(words) else super().submitted(words)

    def opening(self, brief: str) -> Opening:
        """In a conversation of its own, since the main one goes on from day to day."""
        return ["tui", f"--session=holdover-{os.urandom(4).hex()}", f"--message={brief}"], {}


def _stored_key(env: Env, session: str) -> str:
    known = ask_each(databases(env), database.session_keys)
    return next((by_id[session] for by_id in known if by_id.get(session)), "")


WIRE = OpenClawWire()
