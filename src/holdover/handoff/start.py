"""Flags as a start or a brief meets them. With none set, it costs a directory listing."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace

from holdover.agents.hooks import Moment
from holdover.config import Config
from holdover.handoff import rules, words
from holdover.handoff.flagfile import Audience, FlagFile, Folders
from holdover.model import Flag
from holdover.system.paths import within


def on_hook(agent: str, moment: Moment, config: Config, env: Mapping[str, str]) -> list[str]:
    """Claim the flags that this moment fires, and leave the rest to a detached process.

    Returns the lines that tell the new context of them.
    """
    folders = Folders(config, env, bool(env.get("HOLDOVER_HOME")))
    scripted = moment.headless and not config.section("inject").get("headless")
    acts = not (moment.silent or scripted or moment.event in ("compacting", "end"))
    announces = _is_reset(moment) and bool(config.section("reset"))
    lines: list[str] = []
    try:
        if acts and (announces or folders.files()):
            lines = _act(agent, moment, folders)
        if os.path.exists(folders.waiting) or folders.has_claims():
            from holdover.handoff import sender  # late: most starts have nothing to send

            sender.request(folders.data)
    except OSError as error:  # the brief is still worth giving
        from holdover.handoff.flag_store import FlagStore  # late: most starts meet no flag

        FlagStore(folders).log(f"a start could not handle its flags: {error.filename}: {error.strerror}")
    return lines


def _is_reset(moment: Moment) -> bool:
    return moment.event in ("clear", "reset") and not moment.follows_reset


def _act(agent: str, moment: Moment, folders: Folders) -> list[str]:
    from holdover.handoff.flag_store import FlagStore  # late: most starts meet no flag

    flag_store = FlagStore(folders)
    start = Audience(os.path.realpath(moment.cwd or os.getcwd()), agent, moment.chat)
    if _is_reset(moment) and rules.policy(folders.config, agent).announce:
        # After `holdover reset`, or the policy's, people have been warned already.
        warned = any(flag.name == rules.JUST_RESET for flag in flag_store.pending(start))
        if not warned:
            flag_store.write(flag_store.draft(rules.JUST_RESET, replace(start, project=None)))
    fired = (
        [] if moment.event == "compacted" else flag_store.claim_at_start(start, bare=moment.event == "reset")
    )
    told = {flag.id: flag_store.seen_by(flag, start.chat) for flag in fired + flag_store.pending(start)}
    return words.lines(_as_told_in(start.project or "", flag) for flag in told.values())


def _as_told_in(folder: str, flag: FlagFile) -> FlagFile:
    """A step of one project's work is not another's. A note holds it for its own."""
    return replace(flag, next=None) if flag.work and not within(folder, flag.work) else flag


def pending(folders: Folders, cwd: str, chat: str | None) -> tuple[list[Flag], list[str]]:
    """The flags that still hold in a folder, whichever agent they wait for, and their lines for a brief."""
    if not folders.files():
        return [], []
    from holdover.handoff.flag_store import FlagStore  # late: most starts meet no flag

    flag_store = FlagStore(folders)
    found = [
        _as_told_in(cwd, flag_store.seen_by(flag, chat))
        for flag in flag_store.flags()
        if flag.audience.admits(Audience(cwd, flag.audience.agent, chat)) and not flag_store.is_stale(flag)
    ]
    return [words.public(flag) for flag in found], words.lines(found)
