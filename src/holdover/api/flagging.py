"""Flags and resets."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import replace

from holdover import agents
from holdover.api import noting
from holdover.api.context import Context, Path
from holdover.config.handoff import FLAG_NAME, is_flag_name
from holdover.errors import HoldoverError, UsageError
from holdover.find import recent
from holdover.find.present import iso
from holdover.handoff import sender, words
from holdover.handoff.dispatch import Dispatch
from holdover.handoff.flag_store import FlagStore
from holdover.handoff.flagfile import Audience, FlagFile, Folders
from holdover.handoff.log import Log
from holdover.handoff.rules import JUST_RESET
from holdover.handoff.words import public
from holdover.model import Flag
from holdover.reports import Delivery
from holdover.store import outbox, sessions
from holdover.store.sessions import Stored
from holdover.store.sync import Sync
from holdover.store.viewer import UNRESTRICTED
from holdover.system.paths import within


def set_flag(
    context: Context,
    name: str,
    *,
    next: str | None = None,
    data: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    remote: bool = False,
) -> Flag:
    _check(name, next, data)
    rule = flag_store_of(context).rule(name)
    if remote and not rule.allow_remote and ("run" in rule.before or "run" in rule.after):
        raise UsageError(
            f"the flag {name} runs a command, so it cannot be set over MCP or HTTP; "
            f"to allow that, put allow_remote = true under [flags.{name}]"
        )
    agent, chat = setter_of(context)
    # A flag that is shown until it is cleared is for whichever agent goes on with the project.
    audience = Audience(None, agent if chat or rule.gone != "cleared" else None, chat)
    flag = replace(draft_flag(context, name, audience, cwd), next=next or None, data=dict(data or {}))
    stored = noting.work_in_hand(context, cwd) if name == JUST_RESET and next and next.strip() else None
    if not (next and stored):
        return set_draft(context, flag)
    # Any start fires the flag, and it soon goes stale, so the step stays with the work, as a note.
    posted = set_draft(context, replace(flag, work=None if chat else context.project(stored.cwd).root))
    noting.set_next_step(context, stored, next)
    return posted


def list_flags(context: Context) -> list[Flag]:
    return _shown(context, flag_store_of(context).flags(), context.caller().chat)


def flag_problems(context: Context) -> list[str]:
    flag_store = flag_store_of(context)
    flag_store.everything()
    return sorted(flag_store.problems)


def clear_flag(context: Context, name: str, *, cwd: Path | None = None) -> list[Flag]:
    _check(name)
    dispatch, here = dispatch_of(context), _is_here(context, cwd)
    flag_store = dispatch.flag_store
    with context.db.writing():
        found = [flag for flag in flag_store.flags() if flag.name == name and here(flag)]
        for flag in found:
            flag_store.remove(flag)
            flag_store.log(f"{name}: cleared")
            dispatch.withdraw(flag, "the flag was cleared")
    see_to_retries(context, dispatch)
    return _shown(context, found, context.caller().chat)


def fire_flags(
    context: Context,
    name: str | None = None,
    *,
    cwd: Path | None = None,
    agent: str | None = None,
    chat: str | None = None,
) -> list[Flag]:
    if name is not None:
        _check(name)
    if agent and name:
        raise UsageError("a start fires all of its flags; name a flag or an agent, not both")
    dispatch, here = dispatch_of(context), _is_here(context, cwd)
    if agent:
        fired = dispatch.flag_store.claim_at_start(Audience(context.project(cwd).real, agent, chat))
    else:
        chat = chat or context.caller().chat
        fired = dispatch.flag_store.claim(lambda flag: name in (None, flag.name) and here(flag), chat)
    dispatch.drain(eager=True)
    see_to_retries(context, dispatch)
    return _shown(context, fired, chat)


def deliveries(context: Context) -> list[Delivery]:
    dispatch_of(context).drop_stale()  # the process that would have done it may have been ended
    return [
        Delivery(
            *(row.flag, row.phase, row.contact or None, row.message, row.state, row.tries, row.error),
            *(iso(row.queued), iso(row.finished or 0)),
        )
        for row in outbox.every(context.db)
    ]


def handoff_log(context: Context, limit: int = 100) -> list[str]:
    if limit < 0:
        raise UsageError("the limit must be 0 (no limit) or more")
    return Log(context.places.data).last(limit)


def flag_store_of(context: Context) -> FlagStore:
    return FlagStore(Folders(context.config, context.env, context.pinned), context.now)


def dispatch_of(context: Context) -> Dispatch:
    return Dispatch(flag_store_of(context), context.db, context.env)


def see_to_retries(context: Context, dispatch: Dispatch) -> None:
    """Leave what still waits to a detached process, which outlasts this one."""
    if dispatch.changed and os.path.exists(dispatch.flag_store.folders.waiting):
        pinned = {"HOLDOVER_HOME": context.places.data} if context.pinned else {}
        try:
            sender.request(context.places.data, context.env | pinned)
        except OSError as error:
            dispatch.flag_store.log(f"sending is put off until the next hook: {error.strerror}")


def _shown(context: Context, flags: list[FlagFile], chat: str | None) -> list[Flag]:
    flag_store = flag_store_of(context)
    own = [flag for flag in flags if flag.audience.chat in (None, chat) or context.config.is_owner(chat)]
    return [public(flag_store.seen_by(flag, chat), flag_store.is_stale(flag)) for flag in own]


def draft_flag(context: Context, name: str, audience: Audience, cwd: Path | None) -> FlagFile:
    flag_store = flag_store_of(context)
    if flag_store.rule(name).scope == "project":
        audience = replace(audience, project=context.project(cwd).root)
    return flag_store.draft(name, audience)


def set_draft(context: Context, flag: FlagFile) -> Flag:
    dispatch = dispatch_of(context)
    dispatch.check(flag.name)
    try:
        failure = dispatch.post(words.cleaned(flag))
    except OSError as error:
        raise HoldoverError(f"cannot write the flag {flag.path}: {error.strerror}") from error
    see_to_retries(context, dispatch)
    if failure:
        raise HoldoverError(
            f"{flag.name} is set, but its `before` command failed: {failure}; "
            f"set it again, or take it back with `holdover flag clear {flag.name}`"
        )
    return words.public(flag)


def _is_here(context: Context, cwd: Path | None) -> Callable[[FlagFile], bool]:
    folder = context.project(cwd).real
    return lambda flag: flag.audience.project is None or within(folder, flag.audience.project)


def setter_of(context: Context) -> tuple[str | None, str | None]:
    """The agent and the chat that a flag is set from, if any."""
    if stored := own_session(context):
        return stored.agent, stored.chat
    if context.asker:
        return None, context.asker.chat
    return next((each.name for each in agents.every() if any(each.callers(context.env))), None), None


def own_session(context: Context) -> Stored | None:
    """The caller's session, read now. Of agents that run one another, the latest to act."""
    caller = context.caller()
    own = [session for session in caller.sessions if session]
    if not own:
        return None
    sync = Sync(context.db, context.config, context.env)
    recent.read_named(sync, context.project(None), context.viewer(), own)
    known = [stored for session in own for stored in sessions.with_id(context.db, UNRESTRICTED, session)]
    mine = (stored for stored in known if caller.chat in (None, stored.chat))
    return max(mine, key=lambda stored: stored.ended, default=None)


def _check(name: str, next: object = None, data: object = None) -> None:
    if not is_flag_name(name):
        raise UsageError(f"{str(name)[:80]!r} cannot name a flag: use {FLAG_NAME}")
    if not isinstance(next, str | None):
        raise UsageError("a flag's next step must be text")
    if not isinstance(data, Mapping | None):
        raise UsageError("a flag's data must map names to text")
    for key, value in (data or {}).items():
        if not (isinstance(key, str) and key.strip() and "=" not in key and isinstance(value, str)):
            raise UsageError(
                f"a flag's data must map names without = to text, and {str(key)[:80]!r} does not"
            )
