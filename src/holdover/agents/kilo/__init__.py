"""Kilo, the CLI and the editor extension. It is built on OpenCode 1.x, whose package does the work."""

from __future__ import annotations

from collections.abc import Iterable

from holdover.agents.base import Env
from holdover.agents.opencode import OpenCode, databases


class Kilo(OpenCode):
    name = "kilo"
    caller_variables = ()
    caller_hint = "KILO_PID"

    def source_folders(self, env: Env) -> Iterable[str]:
        return databases(env, self.name)


AGENT = Kilo()
