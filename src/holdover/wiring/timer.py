"""The timer that runs `holdover tick` every minute: a systemd user timer, or a launchd agent."""

from __future__ import annotations

import os
import plistlib
import shlex
import sys
from collections.abc import Iterator, Mapping

from holdover import config
from holdover.agents import setup
from holdover.agents.setup import MARK
from holdover.config import Places
from holdover.errors import HoldoverError
from holdover.handoff.contacts import Runner, saved_variable, variables_file
from holdover.places import xdg_config_home
from holdover.reports import AgentChanges, FileChange
from holdover.system.atomic import write_atomically
from holdover.wiring.program import program

UNIT = "holdover-tick"
SECONDS = 60
_OTHERWISE = "run `holdover tick` every minute from another scheduler, or keep `holdover watch` running"
# A timer inherits nothing from the shell, and must find the same store, sessions and programs.
_VARIABLES = ("PATH", "TZ")
_FOLDER_VARIABLES = ("_HOME", "_DIR")


class Timer:
    """Its changes are reported like an agent's, under the name "timer"."""

    manager: str

    def __init__(self, env: Mapping[str, str], places: Places, pinned: bool) -> None:
        self.env = env
        self.places = places
        self.runner = Runner(places, env)
        self.argv = [*program(), "tick"]
        named = {*_VARIABLES, *setup.variables(env)}
        self.variables = {
            name: value
            for name, value in sorted(env.items())
            if name in named or (name.endswith(_FOLDER_VARIABLES) and os.path.isdir(places.expand(value)))
        }
        if pinned:
            self.variables["HOLDOVER_HOME"] = places.data

    def files(self) -> dict[str, str]:
        raise NotImplementedError

    def start(self) -> str | None:
        raise NotImplementedError

    def stop(self) -> None:
        raise NotImplementedError

    def outlast_logout(self, dry_run: bool) -> list[str]:
        """Keep the timer running after the user logs out. Returns what they should know of that."""
        raise NotImplementedError

    def install(self, dry_run: bool) -> AgentChanges:
        wanted = self.files()
        before = {path: _read(path) for path in wanted}
        if foreign := [path for path, text in before.items() if text is not None and MARK not in text]:
            return AgentChanges("timer", error=f"{foreign[0]} is not Holdover's; move it away")
        if not self.runner.find(self.manager):
            return AgentChanges("timer", error=f"there is no {self.manager} here; {_OTHERWISE}")
        changes = [
            FileChange(
                path, "edit" if before[path] else "create", [f"+ runs `holdover tick` every {SECONDS} s"]
            )
            for path in wanted
            if before[path] != wanted[path]
        ]
        if not dry_run:
            try:
                _put({change.path: wanted[change.path] for change in changes})
                error = self.start()
            except OSError as failure:
                error = f"cannot write {failure.filename}: {failure.strerror}"
            if error:
                _put({path: text for path, text in before.items() if _read(path) != text})
                return AgentChanges("timer", error=f"{error}; {_OTHERWISE}")
        return AgentChanges("timer", changes, [*self.outlast_logout(dry_run), *self._steps()])

    def uninstall(self, dry_run: bool) -> AgentChanges:
        ours = [path for path in self.files() if MARK in (_read(path) or "")]
        if ours and not dry_run:
            self.stop()
            _put(dict.fromkeys(ours))
        return AgentChanges("timer", [FileChange(path, "delete", []) for path in ours])

    def _steps(self) -> Iterator[str]:
        """Credentials are not copied into the timer's files."""
        for contact in config.load(self.places).section("contacts").values():
            if (name := contact.get("env")) and not self._is_saved(name):
                file = shlex.quote(variables_file(self.places))
                command = f"""(umask 077; printf '\\n{name}=%s\\n' "${name}" >> {file})"""
                yield f"Give the timer the variable {name}: `{command}`."

    def _is_saved(self, name: str) -> bool:
        try:
            return bool(saved_variable(self.places, name))
        except OSError:
            return False

    def _call(self, *arguments: str) -> str | None:
        return self.runner.run([self.manager, *arguments], 30)


class Systemd(Timer):
    manager = "systemctl"

    def files(self) -> dict[str, str]:
        stem = os.path.join(xdg_config_home(self.env), "systemd", "user", UNIT)
        head = f"# {MARK}\n[Unit]\nDescription=Holdover's reset policy\n\n"
        service = [
            "[Service]",
            "Type=oneshot",
            "KillMode=process",  # a reset command may start an agent, which must outlive the tick
            *(f"Environment={_quoted(f'{name}={value}')}" for name, value in self.variables.items()),
            "ExecStart=:" + " ".join(map(_quoted, self.argv)),  # the colon keeps $ as it is
        ]
        timer = "[Timer]\nOnCalendar=minutely\nAccuracySec=5s\n\n[Install]\nWantedBy=timers.target\n"
        return {f"{stem}.service": head + "\n".join(service) + "\n", f"{stem}.timer": head + timer}

    def start(self) -> str | None:
        failure = self._call("--user", "daemon-reload")
        return failure or self._call("--user", "enable", "--now", f"{UNIT}.timer")

    def stop(self) -> None:
        self._call("--user", "disable", "--now", f"{UNIT}.timer")

    def outlast_logout(self, dry_run: bool) -> list[str]:
        """A user's service manager ends with their last login, unless they linger."""
        user = str(os.getuid())
        if self._lingers(user):
            return []
        if dry_run:
            return ["Lingering would be turned on, so that the timer goes on after you log out."]
        if error := self.runner.run(["loginctl", "--no-ask-password", "enable-linger", user], 30):
            return [f"The timer stops when you log out ({error}): run `sudo loginctl enable-linger {user}`."]
        return [
            "Lingering is now on, so that the timer, and your other user services, go on after you log out. "
            "`loginctl disable-linger` turns it off."
        ]

    def _lingers(self, user: str) -> bool:
        try:
            done = self.runner.finish(["loginctl", "show-user", user, "--property=Linger"], 30, listen=True)
        except OSError:
            return False
        return done is not None and done.stdout.strip() == b"Linger=yes"


class Launchd(Timer):
    manager = "launchctl"

    @property
    def path(self) -> str:
        return os.path.join(self.places.user_home, "Library", "LaunchAgents", f"{UNIT}.plist")

    def files(self) -> dict[str, str]:
        job = {
            "Label": UNIT,
            "ServiceDescription": MARK,
            "ProgramArguments": self.argv,
            "EnvironmentVariables": self.variables,
            "StartInterval": SECONDS,
            "AbandonProcessGroup": True,
        }
        return {self.path: plistlib.dumps(job).decode()}

    def start(self) -> str | None:
        self.stop()  # a job that is loaded cannot be loaded again
        return self._call("bootstrap", f"gui/{os.getuid()}", self.path)

    def stop(self) -> None:
        self._call("bootout", f"gui/{os.getuid()}/{UNIT}")

    def outlast_logout(self, dry_run: bool) -> list[str]:
        return ["launchd runs the timer only while you are logged in at this Mac's desktop."]


def timer(env: Mapping[str, str], places: Places, pinned: bool) -> Timer:
    return (Launchd if sys.platform == "darwin" else Systemd)(env, places, pinned)


def _quoted(word: str) -> str:
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("%", "%%")
    return f'"{escaped}"'


def _read(path: str) -> str | None:
    try:
        with open(path, encoding="utf-8", errors="surrogateescape") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise HoldoverError(f"cannot read {path}: {error.strerror}") from error


def _put(files: Mapping[str, str | None]) -> None:
    for path, text in files.items():
        if text is None:
            os.unlink(path)
        else:
            write_atomically(path, text.encode(errors="surrogateescape"), 0o644)
