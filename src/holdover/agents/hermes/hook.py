"""What Hermes' plugin sends. One gateway serves many people, so it matters whose chat a session is."""

from __future__ import annotations

import os

from holdover.agents.base import Env
from holdover.agents.hermes import database, profile, root, typed
from holdover.agents.hooks import TOLD, Moment, Opening, Payload, Wire, text


class HermesWire(Wire):
    program = "hermes"
    no_one_shot = "Hermes records its runs as sessions"

    def moment(self, payload: Payload, env: Env, notes: str) -> Moment | None:
        moment = super().moment(payload, env, notes)
        if moment is None or moment.event not in (*TOLD, "reset"):
            return moment
        platform = text(payload, "platform")
        told = {"id": moment.session, "session_key": moment.chat, "source": platform}
        by_plugin = database.chat(told, root(env))
        moment.session, stored = database.identify(env, moment.session) or (moment.session, None)
        # A chat with no key is named after its platform and sender, which cannot tell a group from a person.
        keyless = stored is None or f"/{platform}:" in f"/{stored}"
        moment.silent = platform == "subagent" or (by_plugin is not None and not moment.chat and keyless)
        moment.chat = by_plugin if moment.chat else stored
        moment.headless = moment.headless or database.is_scripted(told)
        moment.follows_reset = moment.event == "clear"
        if moment.left and (found := database.identify(env, moment.left)):
            moment.left = found[0]
        return moment

    def submitted(self, prompt: str) -> str:
        words, _ = typed.split(prompt)
        if words.startswith(typed.SKILL):
            return typed.instruction(words)
        return "" if words.startswith(typed.INJECTED) else super().submitted(words)

    def resuming(self, session: str, source: str) -> list[str]:
        """Hermes looks only in the profile in use, which may be another than the session's."""
        home = os.path.dirname(source)
        name = profile(home) or ("default" if os.path.isdir(os.path.join(home, "profiles")) else None)
        return [*(["--profile", name] if name else []), "--resume", session]

    def opening(self, brief: str) -> Opening:
        """Hermes takes no first prompt, but it adds this variable to its system prompt."""
        return ["chat"], {"HERMES_EPHEMERAL_SYSTEM_PROMPT": brief}


WIRE = HermesWire()
