"""Codex is wired with command hooks in hooks.json, which run once the user has approved them."""

from __future__ import annotations

from collections.abc import Iterator

from holdover import agents
from holdover.agents.base import Env
from holdover.agents.codex import AGENT, approval, root
from holdover.agents.codex.approval import config_file, hooks_file
from holdover.agents.setup import (
    Change,
    Command,
    Hook,
    Server,
    Setup,
    is_plain_json,
    settings,
    switched_off,
    variables,
)
from holdover.reports import Advice

TIMEOUT, END_TIMEOUT = 10, 3  # seconds; Codex warns of more at the end


class CodexSetup(Setup):
    variables = ("CODEX_HOME",)
    project_memory_files = ("AGENTS.override.md",)

    def folders(self, env: Env) -> list[str]:
        return [root(env)]

    def changes(self, env: Env, command: Command) -> list[Change]:
        return [*_hooks(env, command)]

    def servers(self, env: Env, command: Command) -> list[Server]:
        return [Server(config_file(env), ("mcp_servers", "holdover"), command.server(variables(env)))]

    def has_plugin(self, env: Env) -> bool:
        return bool(approval.plugins(env))

    def trusted(self, env: Env) -> bool:
        """A hook that `install` has yet to add will need approval too."""
        return all(states and all(state.approved for state in states) for states in _states(env))

    def obstacles(self, env: Env) -> Iterator[Advice]:
        path = hooks_file(env)
        if not is_plain_json(path, bom=False):
            yield Advice(
                f"{path} is not plain JSON, so Codex ignores it",
                "take out its comments, trailing commas and byte-order mark",
            )
        if strange := set(settings(path) or ()) - approval.FILE_KEYS:
            yield Advice(
                f"Codex ignores {path}, which has keys that it does not know",
                f"remove {', '.join(sorted(strange))} from it",
            )
        yield from switched_off(config_file(env), *approval.SWITCHES)
        if not all(state.enabled for states in _states(env) for state in states):
            yield Advice("Holdover's hooks are switched off in Codex", "switch them on with /hooks")
        if not self.trusted(env):
            yield Advice(
                "Codex runs no hook until you approve it",
                'start `codex` and trust Holdover\'s hooks when it says "Hooks need review"',
            )

    def memory_files(self, env: Env, project: str) -> dict[str, tuple[str, ...]]:
        return {root(env): ("AGENTS.md", "AGENTS.override.md")}


def _hooks(env: Env, command: Command) -> list[Hook]:
    path = hooks_file(env)
    return [
        Hook(path, event, command, {"timeout": END_TIMEOUT if moment == "end" else TIMEOUT}, positional=True)
        for event, moment in agents.wire(AGENT.name).events.items()
    ]


def _states(env: Env) -> list[list[approval.State]]:
    """Of our hooks, event by event: those that `install` wrote, or else the plugin's."""
    hooks, config = settings(hooks_file(env)), settings(config_file(env))
    events = agents.wire(AGENT.name).events
    written = [list(approval.states(env, event, hooks, config)) for event in events]
    return written if any(written) else [list(approval.plugin_states(env, event)) for event in events]


SETUP = CodexSetup()
