"""Manual resets and the reset policy."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from dataclasses import replace
from threading import Event

from holdover import agents
from holdover.api.context import Context, Path
from holdover.api.flagging import (
    dispatch_of,
    draft_flag,
    flag_store_of,
    own_session,
    see_to_retries,
    set_draft,
    setter_of,
)
from holdover.api.indexing import sync
from holdover.api.remembering import keep, notice_text
from holdover.config.rules import BadValue, duration
from holdover.errors import HoldoverError, UsageError
from holdover.find import choose
from holdover.find.present import Presenter
from holdover.handoff.flagfile import MAX_DELAY, Audience
from holdover.handoff.policy import Planner
from holdover.handoff.resets import ResetEngine, Services
from holdover.handoff.rules import JUST_RESET, pause
from holdover.model import Flag
from holdover.reports import Reset
from holdover.store import sessions
from holdover.store.sessions import Stored
from holdover.store.viewer import UNRESTRICTED
from holdover.system.lock import exclusive


def reset(
    context: Context, session: str | None = None, *, delay: float | str = 0, cwd: Path | None = None
) -> Flag:
    seconds, stored = _seconds(delay), _to_reset(context, session, cwd)
    # A session that was only guessed at must not keep the flag from the agent that was meant.
    whose = (stored.agent, stored.chat) if session and stored else setter_of(context)
    flag = set_draft(
        context, replace(draft_flag(context, JUST_RESET, Audience(None, *whose), cwd), delay=seconds)
    )
    if stored:
        _engine_of(context).reset_by_hand(stored)
    return flag


def reset_command(context: Context, session: str | None = None, *, cwd: Path | None = None) -> str | None:
    stored = _to_reset(context, session, cwd)
    agent = stored.agent if stored else setter_of(context)[0]
    return agents.of_session(agent).reset_command if agent else None


def reset_due(context: Context, session: str) -> Reset | None:
    return _engine_of(context).due(sessions.find(context.db, UNRESTRICTED, session))


def tick(context: Context) -> list[Reset]:
    steps: list[Reset] = []
    with exclusive(os.path.join(context.places.data, "tick.lock"), 0) as mine:
        if mine and _planner_of(context).since:
            sync(context)
            steps = _engine_of(context).run()
    dispatch = dispatch_of(context)
    dispatch.flag_store.claim(lambda _: False)  # takes away the stale flags
    dispatch.drain()
    see_to_retries(context, dispatch)
    return steps


def watch(
    context: Context,
    on_step: Callable[[Reset], object] | None = None,
    *,
    on_error: Callable[[HoldoverError], object] | None = None,
    stop: Event | None = None,
) -> None:
    wait = stop.wait if stop else time.sleep
    trouble, seconds = None, pause(context.config)
    while not (stop and stop.is_set()):
        try:
            seconds = pause(context.config)
            with context.explaining():
                steps = tick(context)
            for step in steps:
                if on_step:
                    on_step(step)
            trouble = None
        except HoldoverError as error:
            if on_error is None:
                raise
            if str(error) != trouble:
                on_error(error)
            trouble = str(error)
        context.close()
        vars(context).pop("config", None)
        wait(seconds)


def _engine_of(context: Context) -> ResetEngine:
    def keep_session(session: str) -> None:
        with context.explaining():
            keep(context, session)

    def set_flag(stored: Stored) -> str | None:
        flag = draft_flag(context, JUST_RESET, Audience(None, stored.agent, stored.chat), stored.cwd)
        dispatch = dispatch_of(context)
        failure = dispatch.post(flag)
        see_to_retries(context, dispatch)
        return failure

    services = Services(
        planner=lambda: _planner_of(context),
        sync=lambda: sync(context),
        keep=keep_session,
        notice=lambda session: notice_text(context, session),
        set_flag=set_flag,
    )
    return ResetEngine(context.db, flag_store_of(context), context.env, services, pinned=context.pinned)


def _to_reset(context: Context, session: str | None, cwd: Path | None) -> Stored | None:
    if session:
        return sessions.find(context.db, UNRESTRICTED, session)
    if own := own_session(context):
        return own
    choice = choose.choose(context.db, context.candidates(context.project(cwd)))
    return choice.session if choice.outcome == "found" else None


def _planner_of(context: Context) -> Planner:
    return Planner(Presenter(context.db, context.env), context.config, context.now())


def _seconds(delay: float | str) -> float:
    try:
        seconds = duration(delay, "") if isinstance(delay, str) else delay
    except BadValue:
        seconds = None
    if seconds is None or not 0 <= seconds <= MAX_DELAY:
        raise UsageError(f'{delay!r} is not a delay: write a duration such as "90s" or "2m", up to "7d"')
    return seconds
