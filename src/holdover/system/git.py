"""Running git so that it writes nothing, asks nothing, and starts no program that a repository names."""

from __future__ import annotations

import os
from collections.abc import Mapping

from holdover.system.children import Child, Children, which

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


class Git:
    """Starts git commands in one work tree. To compare its files with the index, use `Status`."""

    def __init__(self, root: str, children: Children) -> None:
        self.program = which("git")
        self.root = root
        self._children = children
        self._env = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k in KEPT}
        self._env.update(ENVIRONMENT, GIT_CEILING_DIRECTORIES=os.path.dirname(root))

    def start(self, *arguments: str, env: Mapping[str, str] | None = None) -> Child:
        if self.program is None:
            return Child()
        settings = [word for setting in SETTINGS for word in ("-c", setting)]
        argv = [self.program, "--no-pager", "-C", self.root, *settings, *arguments]
        return self._children.start(argv, {**self._env, **env} if env else self._env)

    def read(self, *arguments: str) -> bytes | None:
        """The output of a command, or None if it failed or was late."""
        child = self.start(*arguments).wait()
        return child.output if child.status == 0 else None
