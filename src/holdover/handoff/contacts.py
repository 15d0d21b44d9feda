"""Reaching a contact. What is returned says what went wrong, and never holds the contact's URL."""

from __future__ import annotations

import json
import sys
from collections.abc import Mapping

from holdover.config import Config
from holdover.handoff import courier
from holdover.handoff.programs import Runner

TIMEOUT = 20.0


class Contacts:
    def __init__(self, config: Config, env: Mapping[str, str]) -> None:
        self.known = config.section("contacts")
        self.timeout: float = config.section("notify").get("timeout", TIMEOUT)
        self.env = env
        self.runner = Runner(config.places, env)

    def check(self, name: str) -> str | None:
        """Sends nothing."""
        if command := self.known[name].get("command"):
            return None if self.runner.find(command[0]) else f"there is no program {command[0]}"
        return self._through_apprise(name, None, max(self.timeout, TIMEOUT))

    def send(self, name: str, message: str) -> str | None:
        if name not in self.known:
            return "it is no longer under [contacts]"
        command = self.known[name].get("command")
        if not command:
            return self._through_apprise(name, message, self.timeout)
        if (self.runner.find(command[0]) or "").lower().endswith((".cmd", ".bat")):
            return f"{command[0]} is a batch file, which would run parts of the message as commands"
        # A message must not pass for an option.
        return self.runner.run([*command, " " * message.startswith("-") + message], self.timeout)

    def _through_apprise(self, name: str, message: str | None, seconds: float) -> str | None:
        contact = self.known[name]
        url = contact.get("url") or self.env.get(contact["env"], "").strip()
        if not url:
            return f"the variable {contact['env']} is not set"
        argv = [sys.executable, "-P", "-m", courier.__name__]
        try:
            status = self.runner.status(argv, seconds, json.dumps([url, message]))
        except OSError as error:
            return f"cannot start Python: {error.strerror}"
        if status is None:
            return f"no answer within {seconds:g} s"
        if status == courier.BAD_URL:
            return "Apprise does not accept its URL"
        return None if status == courier.SENT else "the service cannot be reached, or refused the message"
