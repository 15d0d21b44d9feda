"""The one offer of a background model, which `install` makes on a terminal."""

from __future__ import annotations

import os
import shutil
import tomllib

from holdover import agents
from holdover.agents import headless
from holdover.agents.base import Env
from holdover.config import Config
from holdover.errors import HoldoverError
from holdover.keep.judge.usage import DAILY_CALLS
from holdover.system.atomic import write_atomically
from holdover.system.text import read_text


def agent_to_offer(config: Config, env: Env, wired: list[str]) -> str | None:
    """The first of these agents that has a small model. None if there is nothing to ask the user."""
    if config.section("keep").get("model") or os.path.exists(_mark(config)):
        return None
    if any(variable in env for agent in agents.every() for variable in agent.caller_variables):
        return None  # an agent is at this terminal, and the choice is the user's
    for name in wired:
        if headless.small_model(name) and shutil.which(agents.wire(name).program, path=env.get("PATH", "")):
            return name
    return None


def terms(agent: str) -> str:
    return (
        "When a session ends with no note, a small model can write one and pick out what to remember.\n"
        f"  It runs   your own `{agents.wire(agent).program}` with {headless.small_model(agent)}, in the "
        "background, with no tools.\n"
        f"  It uses   your own quota or API key: at most {DAILY_CALLS} calls a day.\n"
        "  It sends  what you typed, the agent's replies and command lines, your memories and the names of\n"
        "            your skills, redacted, from the sessions of every agent. No files or command output."
    )


def answer(config: Config, agent: str, *, accepted: bool) -> None:
    try:
        if accepted:
            _turn_on(config.places.config_file, agent)
        write_atomically(_mark(config), b"")
    except OSError as error:
        raise HoldoverError(f"cannot write {error.filename}: {error.strerror}") from error


def _turn_on(path: str, agent: str) -> None:
    before = read_text(path).rstrip() + "\n\n" if os.path.exists(path) else ""
    text = f'{before}[keep.model]\nagent = "{agent}"\n'
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError:  # `keep` is written as an inline table
        raise HoldoverError(f'add model = {{ agent = "{agent}" }} to keep in {path} by hand') from None
    write_atomically(path, text.encode())


def _mark(config: Config) -> str:
    return os.path.join(config.places.data, "model-offered")
