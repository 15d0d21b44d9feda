"""What a newcomer is told: when there is no session yet, and after `install`."""

from __future__ import annotations

import os

from holdover import agents
from holdover.agents import setup
from holdover.agents.base import Agent, Env
from holdover.api import Holdover
from holdover.brief.wording import Wording
from holdover.cli import terminal
from holdover.hook import background

AT_THE_NEXT_START = (
    'At its next start, your agent names this project\'s open work in one line. Say "continue", or name the'
    " work, and it gets the brief. For new work it gets none. `holdover doctor` checks the wiring."
)
FIRST_INDEX = "Your sessions are being indexed in the background; you need not wait."


def with_no_session(holdover: Holdover) -> str:
    wording = Wording(None, holdover.places.user_home)
    folders = [wording.folder(path) for each in setup.every().values() for path in each.folders(holdover.env)]
    looked = terminal.wrapped(
        f"Holdover looked in {', '.join(dict.fromkeys(folders))}.", terminal.width() - 1
    )
    steps = (
        "  holdover demo      shows what it does, on a made-up week",
        "  holdover install   has your agents briefed from their next session on",
    )
    return "\n".join([*looked, "", *steps])


def after_install(holdover: Holdover, agent: str) -> str:
    """Starts the first index, so that the first start need not read the history."""
    is_first = not os.path.exists(holdover.places.store)
    if is_first and any(_has_sessions(each, holdover.env) for each in agents.every()):
        background.request(holdover.places.data, agent, "install")
        return f"{FIRST_INDEX}\n{AT_THE_NEXT_START}"
    return AT_THE_NEXT_START


def _has_sessions(agent: Agent, env: Env) -> bool:
    try:
        return any(map(os.path.exists, agent.source_folders(env)))
    except OSError:
        return True  # the index will say what is wrong
