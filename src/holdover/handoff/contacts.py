"""Reaching a contact. What is returned says what went wrong, and never holds the contact's URL."""

from __future__ import annotations

import json
import sys
from collections.abc import Mapping
from dataclasses import asdict

from holdover.config import Config
from holdover.handoff import courier, variables
from holdover.handoff.programs import Runner

TIMEOUT = 20.0
START_UP = 30.0  # seconds for loading Apprise, which do not count against a service


class Contacts:
    def __init__(self, config: Config, env: Mapping[str, str]) -> None:
        self.known = config.section("contacts")
        self.timeout: float = config.section("notify").get("timeout", TIMEOUT)
        self.places = config.places
        self.env = env
        self.runner = Runner(config.places, env)

    def check(self, name: str) -> str | None:
        """Sends nothing."""
        if command := self.known[name].get("command"):
            return None if self.runner.find(command[0]) else f"there is no program {command[0]}"
        return self._through_apprise(name, None, [], None)

    def send(
        self, name: str, message: str, receipts: list[str], ahead: list[str] | None = None
    ) -> str | None:
        """Adds to `receipts`. For those and `ahead`, see `courier`."""
        if name not in self.known:
            return "it is no longer under [contacts]"
        command = self.known[name].get("command")
        if not command:
            return self._through_apprise(name, message, receipts, ahead)
        if (self.runner.find(command[0]) or "").lower().endswith((".cmd", ".bat")):
            return f"{command[0]} is a batch file, which would run parts of the message as commands"
        # A message must not pass for an option.
        return self.runner.run([*command, " " * message.startswith("-") + message], self.timeout)

    def _through_apprise(
        self, name: str, message: str | None, receipts: list[str], ahead: list[str] | None
    ) -> str | None:
        contact, file = self.known[name], variables.path(self.places)
        try:
            url = contact.get("url") or self.env.get(contact["env"], "").strip()
            url = url or variables.saved(self.places, contact["env"])
        except OSError as error:
            return f"cannot read {file}: {error.strerror}"
        if not url:
            return f"the variable {contact['env']} is not set"
        argv = [sys.executable, "-P", "-m", courier.__name__]
        errand = courier.Errand(url, message, self.timeout, receipts, ahead)
        try:
            done = self.runner.finish(argv, self.timeout + START_UP, json.dumps(asdict(errand)), listen=True)
        except OSError as error:
            return f"cannot start Python: {error.strerror}"
        if done is None:
            return f"no answer within {self.timeout:g} s"
        if done.returncode:
            return f"Apprise could not be run: Python exited with {done.returncode}"
        problem, receipts[:] = json.loads(done.stdout.splitlines()[-1])
        return str(problem) if problem else None
