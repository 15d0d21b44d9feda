"""Manual resets and the reset policy."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from threading import Event

from holdover import agents
from holdover.api.context import Context, Path
from holdover.api.flagging import (
    board_of,
    dispatch_of,
    draft_flag,
    own_session,
    see_to_retries,
    set_draft,
    setter_of,
)
from holdover.api.history import sync
from holdover.api.remembering import keep, notice_text
from holdover.config.rules import BadValue, duration
from holdover.errors import HoldoverError, UsageError
from holdover.find import choose
from holdover.find.present import Presenter, iso
from holdover.handoff import rules
from holdover.handoff.flagfile import MAX_DELAY, Audience
from holdover.handoff.lock import exclusive
from holdover.handoff.policy import Planner, Turn, note_reset, note_warning
from holdover.handoff.programs import Runner
from holdover.handoff.rules import JUST_RESET, pause
from holdover.model import Flag, Reset
from holdover.store import sessions
from holdover.store.sessions import Stored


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
        _keep_before_reset(context, stored)
        note_reset(context.db, stored, context.now())
    return flag


def reset_command(context: Context, session: str | None = None, *, cwd: Path | None = None) -> str | None:
    stored = _to_reset(context, session, cwd)
    agent = stored.agent if stored else setter_of(context)[0]
    return agents.of_session(agent).reset_command if agent else None


def reset_due(context: Context, session: str) -> Reset | None:
    planner = _planner_of(context)
    turn = planner.turn(sessions.find(context.db, session), live=True)
    if turn is None or planner.is_busy(turn.stored):
        return None
    return _told(context, turn, reset=turn.due <= planner.now)


def tick(context: Context) -> list[Reset]:
    steps: list[Reset] = []
    with exclusive(context.places.data, "tick", 0) as mine:
        if mine and _planner_of(context).since:
            sync(context)
            flagged: set[tuple[str, str | None]] = set()
            for turn in list(_planner_of(context).turns()):
                steps += _apply(context, turn.stored, flagged)
    dispatch = dispatch_of(context)
    dispatch.board.claim(lambda _: False)  # takes away the stale flags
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


def _apply(context: Context, stored: Stored, flagged: set[tuple[str, str | None]]) -> list[Reset]:
    steps = []
    turn = _current_turn(context, stored)
    if turn and not turn.warned:
        steps.append(_warn(context, turn))
        turn = _current_turn(context, stored)
    if turn and turn.due <= context.now():
        steps.append(_end(context, turn, flagged))
    return steps


def _current_turn(context: Context, stored: Stored) -> Turn | None:
    """Judged anew before each step, since the commands of the last one may have taken minutes."""
    planner = _planner_of(context)
    for fresh in sessions.where(context.db, "number = ?", stored.number):
        turn = planner.turn(fresh)
        if not (turn and planner.is_busy(fresh)):
            return turn
        board_of(context).log(f"policy: {_named(fresh)} is left alone: a command is still running", once=True)
    return None


def _warn(context: Context, turn: Turn) -> Reset:
    stored, error = turn.stored, None
    board_of(context).log(f"policy: {_named(stored)} is warned of its {turn.reason} reset at {iso(turn.due)}")
    note_warning(context.db, turn, context.now())
    if command := rules.policy(context.config, stored.agent).notice_command:
        error = _command(context, "notice_command", command, stored, notice_text(context, _named(stored)))
        note_warning(context.db, turn, context.now())  # the notice itself is no prompt of the user's
    return _told(context, turn, reset=False, error=error)


def _end(context: Context, turn: Turn, flagged: set[tuple[str, str | None]]) -> Reset:
    """What fails is reported and not tried again, so that nobody is warned once a minute."""
    stored, board, errors = turn.stored, board_of(context), []
    board.log(f"policy: {turn.reason} reset of {_named(stored)}")
    errors.append(_keep_before_reset(context, stored))
    if (whose := (stored.agent, stored.chat)) not in flagged:
        flagged.add(whose)
        flag = draft_flag(context, rules.JUST_RESET, Audience(None, *whose), stored.cwd)
        dispatch = dispatch_of(context)
        errors.append(dispatch.post(flag))
        see_to_retries(context, dispatch)
    note_reset(context.db, stored, context.now())
    if command := rules.policy(context.config, stored.agent).command:
        errors.append(_command(context, "command", command, stored))
        note_reset(context.db, stored, context.now())
    return _told(context, turn, reset=True, error="; ".join(filter(None, errors)) or None)


def _command(context: Context, key: str, argv: list[str], stored: Stored, stdin: str = "") -> str | None:
    about = {"SESSION": stored.id, "AGENT": stored.agent, "CHAT": stored.chat, "CWD": stored.cwd}
    env = {f"HOLDOVER_{name}": value or "" for name, value in about.items()}
    if context.pinned:
        env["HOLDOVER_HOME"] = context.places.data
    error = Runner(context.places, context.env).run(argv, stdin=stdin, env=env)
    board_of(context).log(f"policy: {key} for {_named(stored)}: {f'failed: {error}' if error else 'done'}")
    sync(context)
    return error and f"reset.{key}: {error}"


def _keep_before_reset(context: Context, stored: Stored) -> str | None:
    """The session stays in the store, so a failure here loses nothing and stops nothing."""
    try:
        with context.explaining():
            keep(context, _named(stored))
    except HoldoverError as error:
        board_of(context).log(f"could not keep {_named(stored)}: {error}")
        return f"could not keep it: {error}"
    board_of(context).log(f"kept {_named(stored)}")
    return None


def _to_reset(context: Context, session: str | None, cwd: Path | None) -> Stored | None:
    if session:
        return sessions.find(context.db, session)
    if own := own_session(context):
        return own
    choice = choose.choose(context.db, context.project(cwd), context.scope(None, ()))
    return choice.session if choice.outcome == "found" else None


def _planner_of(context: Context) -> Planner:
    return Planner(Presenter(context.db, context.env), context.config, context.now())


def _told(context: Context, turn: Turn, *, reset: bool, error: str | None = None) -> Reset:
    session = Presenter(context.db, context.env).session(turn.stored)
    return Reset(session, "reset" if reset else "warning", turn.reason, iso(turn.due), error)


def _named(stored: Stored) -> str:
    return f"{stored.agent}:{stored.id}"


def _seconds(delay: float | str) -> float:
    try:
        seconds = duration(delay, "") if isinstance(delay, str) else delay
    except BadValue:
        seconds = None
    if seconds is None or not 0 <= seconds <= MAX_DELAY:
        raise UsageError(f'{delay!r} is not a delay: write a duration such as "90s" or "2m", up to "7d"')
    return seconds
