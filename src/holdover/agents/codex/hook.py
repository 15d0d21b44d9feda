"""Codex's command hooks. Their payload does not say whether a run is scripted, but its rollout does."""

from __future__ import annotations

import os

from holdover.agents import wired
from holdover.agents.base import Env
from holdover.agents.codex import approval, one_shot, rollouts
from holdover.agents.codex.open_threads import OpenThreads, held_by, is_daemon
from holdover.agents.hooks import TOLD, Moment, NativeWire, OneShot, Payload, Scratch, caller, text
from holdover.switch import hooks_are_off


class CodexWire(NativeWire):
    program = "codex"
    resume_option = "resume"
    no_one_shot = None
    small_model = "gpt-6-luna"

    def one_shot(self, system: str, scratch: Scratch) -> OneShot:
        return one_shot.prepare(system, scratch)

    def in_daemon(self) -> bool:
        codex = caller(self.program)
        return bool(codex and is_daemon(codex.arguments))

    def hears_prompts(self, env: Env) -> bool:
        plugins = approval.plugin_states(env, "UserPromptSubmit") if wired.by_plugin(env) else ()
        return any(each.approved and each.enabled for each in plugins) or approval.will_run(
            env, "UserPromptSubmit"
        )

    def moment(self, payload: Payload, env: Env, notes: str) -> Moment | None:
        if wired.by_plugin(env) and approval.will_run(env, text(payload, "hook_event_name")):
            return None
        moment = super().moment(payload, env, notes)
        if moment is None:
            return None
        codex = caller(self.program)
        if moment.event in TOLD:
            recorded = os.path.isfile(moment.transcript)
            head = rollouts.head(moment.transcript) if recorded else None
            if head and moment.event in ("start", "clear"):
                moment.prompt = rollouts.first_goal(moment.transcript)  # /goal calls no prompt hook
            moment.silent = bool(payload.get("agent_id") or (head and head.parent))
            moment.headless = bool(head and head.headless)
            # The rollout tells only how the thread began, and an ephemeral run has none.
            if codex and "app-server" not in codex.arguments and (head is None or moment.event != "start"):
                moment.headless = "exec" in codex.arguments or "e" in codex.arguments
        if codex and is_daemon(codex.arguments):
            # A daemon that Codex started has the environment of whichever window came first.
            is_managed = "--managed-daemon" in codex.arguments
            _place_in_window(moment, env)
            moment.off = moment.off or (hooks_are_off(env) and not is_managed)
        elif (
            codex
            and moment.event in ("start", "clear")
            and (left := _other_thread(codex.pid, moment.session))
        ):
            # /new is reported as a start-up, while the thread that was left stays open.
            moment.event, moment.left = "clear", left
        if moment.event == "resume" and _starts_over(moment.transcript):
            moment.event = "start"
        return moment


def _starts_over(rollout: str) -> bool:
    """A rewind of the first prompt takes the brief with it, and is reported as a resume."""
    if not rollouts.is_sequel(rollout) or not os.path.isfile(rollout):
        return False
    return not rollouts.base(rollouts.meta(rollout)) and not rollouts.has_prompt(rollout)


def _other_thread(pid: int, session: str) -> str:
    """Of the other threads that a process has open, the one that a person had last. Empty if none."""
    others = [
        (os.path.getmtime(path), thread)
        for thread, paths in held_by(pid).items()
        for path in paths
        if thread != session and path.endswith(".jsonl") and not rollouts.parent(rollouts.meta(path), path)
    ]
    return max(others)[1] if others else ""


def _place_in_window(moment: Moment, env: Env) -> None:
    """Under the daemon, fill in what only the thread's own window can tell."""
    threads = OpenThreads(env)
    prompted = moment.event in ("start", "clear", "resume", "prompt")
    window = threads.window_of(moment.session, just_prompted=prompted)
    if window is None:
        note = None if prompted else threads.notes.get(moment.session)
        # A window that was closed before any prompt has left no note, and its end is of no account.
        moment.off = note.off if note else moment.event == "end" and hooks_are_off(env)
        return
    moment.off, moment.headless = window.off, False
    moment.beside = [thread.id for pid, thread in threads.shown.items() if pid != window.pid]
    left = threads.shown.get(window.pid)
    if moment.event == "start" and left and left.rollout and left.id != moment.session:
        moment.event = "clear"  # /new
    if moment.event == "clear" and left and left.id != moment.session:
        moment.left = left.id
    if prompted:
        threads.notes.put(moment.session, window, threads.shared)


WIRE = CodexWire()
