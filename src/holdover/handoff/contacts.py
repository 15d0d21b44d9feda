"""Reaching a contact, by Apprise or by a command.

What is returned says what went wrong, and never holds the contact's URL.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from holdover.config import Config, Places
from holdover.handoff import apprise_worker
from holdover.system.processes import kill_group
from holdover.system.text import read_text

TIMEOUT = 20.0
START_UP = 30.0  # seconds for loading Apprise, which do not count against a service
COMMAND_SECONDS = 300.0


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
        """Adds to `receipts`. For those and `ahead`, see `apprise_worker`."""
        if name not in self.known:
            return "it is no longer under [contacts]"
        command = self.known[name].get("command")
        if not command:
            return self._through_apprise(name, message, receipts, ahead)
        if (self.runner.find(command[0]) or "").lower().endswith((".cmd", ".bat")):
            return f"{command[0]} is a batch file, which would run parts of the message as commands"
        # A message must not pass for an option.
        argument = f" {message}" if message.startswith("-") else message
        return self.runner.run([*command, argument], self.timeout)

    def _through_apprise(
        self, name: str, message: str | None, receipts: list[str], ahead: list[str] | None
    ) -> str | None:
        contact, file = self.known[name], variables_file(self.places)
        try:
            url = contact.get("url") or self.env.get(contact["env"], "").strip()
            url = url or saved_variable(self.places, contact["env"])
        except OSError as error:
            return f"cannot read {file}: {error.strerror}"
        if not url:
            return f"the variable {contact['env']} is not set"
        argv = [sys.executable, "-P", "-m", apprise_worker.__name__]
        errand = apprise_worker.Errand(url, message, self.timeout, receipts, ahead)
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


def variables_file(places: Places) -> str:
    """Holds the contacts' variables for a process that no shell has given them to, such as the timer's."""
    return os.path.join(places.data, "contacts.env")


def saved_variable(places: Places, name: str) -> str:
    """The last value that the file has for `name`, in lines of NAME=value. Raises OSError."""
    try:
        text = read_text(variables_file(places))
    except FileNotFoundError:
        return ""
    found = ""
    for line in text.splitlines():
        key, _, value = line.partition("=")
        if key.split() in ([name], ["export", name]):
            found = value.strip()
    return found[1:-1] if found.startswith(("'", '"')) and found[-1] == found[0] else found


class Runner:
    """Runs the user's configured commands: no shell, a time limit, and nothing shown to anyone."""

    def __init__(self, places: Places, env: Mapping[str, str]) -> None:
        self.places = places
        self.env = env

    def find(self, program: str) -> str | None:
        """Never in the current folder, which for a hook is some project."""
        program = self.places.expand(program)
        if os.path.dirname(program):
            return shutil.which(os.path.join(self.places.user_home, program))
        folders = filter(os.path.isabs, os.get_exec_path(self.env))
        return next(filter(None, (shutil.which(os.path.join(each, program)) for each in folders)), None)

    def finish(
        self,
        argv: Sequence[str],
        seconds: float,
        stdin: str = "",
        env: Mapping[str, str] | None = None,
        *,
        listen: bool = False,
    ) -> subprocess.CompletedProcess[bytes] | None:
        """None after the time limit. Unless we `listen`, output is dropped: it may hold credentials."""
        program = self.find(argv[0])
        if program is None:
            raise FileNotFoundError(2, "no such program")
        with subprocess.Popen(
            [program, *argv[1:]],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE if listen else subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={**self.env, **(env or {})},
            cwd=self.places.user_home if os.path.isdir(self.places.user_home) else self.places.data,
            start_new_session=True,
        ) as process:
            try:
                output, _ = process.communicate(stdin.encode(errors="replace"), seconds)
            except subprocess.TimeoutExpired:
                return None
            finally:
                if process.poll() is None:
                    kill_group(process)
        return subprocess.CompletedProcess(argv, process.returncode, output)

    def run(
        self,
        argv: Sequence[str],
        seconds: float = COMMAND_SECONDS,
        stdin: str = "",
        env: Mapping[str, str] | None = None,
    ) -> str | None:
        """What went wrong, if anything. It names the program alone, since arguments may hold credentials."""
        try:
            done = self.finish(argv, seconds, stdin, env)
        except (OSError, ValueError) as error:
            return f"cannot run {argv[0]}: {getattr(error, 'strerror', None) or 'a bad argument'}"
        if done is None:
            return f"{argv[0]} did not finish within {seconds:g} s"
        return f"{argv[0]} exited with {done.returncode}" if done.returncode else None
