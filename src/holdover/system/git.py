"""Running git so that it writes nothing, asks nothing, and starts no program that a repository names."""

from __future__ import annotations

import os
from collections.abc import Mapping
from fnmatch import fnmatchcase

from holdover.system.deadline import Deadline, Process, which

# These only say where the user's own settings and git's own files are. Other GIT_ variables are dropped.
KEPT = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH")

ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",  # stops a lazy fetch where git is too old for the line above
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_FLUSH": "0",
    "LC_ALL": "C",
}

SETTINGS = (
    "core.fsmonitor=",
    f"core.hooksPath={os.devnull}",
    "log.showSignature=false",
    "i18n.logOutputEncoding=UTF-8",
)

LOG = ("log", "-z", "--no-color", "--no-follow", "--no-ext-diff", "--no-textconv", "--ignore-missing")

# Git lists its settings itself, so that included files and the user's own count.
CONFIG = ("config", "-z", "--get-regexp", r"^(core|filter|remote|branch|url)\.")
EMPTY = {"HOLDOVER_EMPTY": ""}  # for a command that is run `without_filters`


class Git:
    """Starts git commands in one work tree. To compare its files with the index, use `Status`."""

    def __init__(self, root: str, deadline: Deadline) -> None:
        self.program = which("git")
        self.root = root
        self._deadline = deadline
        self._env = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k in KEPT}
        self._env.update(ENVIRONMENT, GIT_CEILING_DIRECTORIES=os.path.dirname(root))

    def start(self, *arguments: str, env: Mapping[str, str] | None = None) -> Process:
        if self.program is None:
            return Process(self._deadline)
        settings = [word for setting in SETTINGS for word in ("-c", setting)]
        argv = [self.program, "--no-pager", "-C", self.root, *settings, *arguments]
        return self._deadline.start(argv, {**self._env, **env} if env else self._env)

    def read(self, *arguments: str) -> str | None:
        """The output of a command, or None if it failed or was late."""
        process = self.start(*arguments).wait()
        return process.output if process.status == 0 else None


class Settings:
    """What `git config -z` printed, as for `CONFIG`."""

    def __init__(self, output: str) -> None:
        self._values: dict[str, list[str]] = {}
        for entry in filter(None, output.split("\0")):
            key, has_value, value = entry.partition("\n")
            self._values.setdefault(key, []).append(value if has_value else "true")

    def every(self, key: str) -> list[str]:
        return self._values.get(key, [])

    def get(self, key: str) -> str | None:
        return self._values[key][-1] if key in self._values else None

    def is_on(self, key: str) -> bool:
        return (self.get(key) or "").lower() in ("true", "yes", "on", "1")

    def names(self, section: str) -> list[str]:
        """The NAME of each `section.NAME.key`."""
        keys = (key.removeprefix(f"{section}.") for key in self._values if key.startswith(f"{section}."))
        return list(dict.fromkeys(key.rpartition(".")[0] for key in keys if "." in key))

    def without_filters(self) -> list[str]:
        """Git's options that switch every content filter off."""
        options = []
        for name in self.names("filter"):
            for key in ("clean", "smudge", "process", "required"):
                # "-c" would cut a name at its "=". A git too old for the other form fails, which is safe.
                setting = f"filter.{name}.{key}="
                options += [f"--config-env={setting}HOLDOVER_EMPTY"] if "=" in name else ["-c", setting]
        return options

    def remotes(self) -> dict[str, str]:
        """Each remote's URL as it is written, by name."""
        urls = {name: self.every(f"remote.{name}.url") for name in self.names("remote")}
        return {name: found[0] for name, found in urls.items() if found and found[0]}

    def records_pushes(self, branch: str | None) -> bool:
        """Whether pushing a branch leaves a remote-tracking one.

        Shallow and single-branch clones track only one branch, and bare clones none.
        """
        keys = (f"branch.{branch}.pushremote", "remote.pushdefault", f"branch.{branch}.remote")
        chosen = [name for name in map(self.get, keys) if name and name != "."]
        remotes = list(self.remotes())
        for remote in chosen[:1] or (["origin"] if "origin" in remotes else remotes):
            for refspec in self.every(f"remote.{remote}.fetch"):
                source, _, target = refspec.removeprefix("+").partition(":")
                if target.startswith("refs/remotes/") and fnmatchcase(f"refs/heads/{branch or ''}", source):
                    return True
        return False
