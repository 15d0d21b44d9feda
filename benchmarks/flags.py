"""Kills Holdover at every step of a flag's life in turn, and counts the notices that arrive.

A step is a call that changes something outside the process: a file operation, an SQL statement, or a
child process. There is a kill before each and after each. It needs `fork`.

usage: python -m benchmarks.flags
"""

import json
import os
import signal
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from holdover.api.flagging import dispatch_of, flag_store_of
from holdover.handoff.flagfile import Audience
from tests.support.home import Home

PEOPLE = ("anita", "bob")
CALLS = {"open", "write", "fsync", "replace", "unlink", "mkdir", "rmdir", "fork_exec", "waitpid", "execute"}


@dataclass
class Outcome:
    scene: str
    step: int
    repeated: int
    fault: str | None


def set_flag(holdover):
    holdover.set_flag("just_reset")


def fire(holdover):
    """What the hook does, then what its detached process does."""
    flag_store_of(holdover.context).claim_at_start(Audience("/", "agent"))
    dispatch_of(holdover.context).drain()


def was_killed(home, action, step):
    """Run `action` in a child, which gets SIGKILL at that step, if it has so many."""
    if pid := os.fork():
        status = os.waitpid(pid, 0)[1]
        if status and not os.WIFSIGNALED(status):
            raise RuntimeError(f"{action.__name__} failed")
        return bool(status)

    def count(frame, event, function):
        nonlocal step
        if event in ("c_call", "c_return") and function.__name__ in CALLS:
            if str(frame.f_locals.get("sql")).startswith(("SELECT", "PRAGMA")):
                return
            step -= 1
            if step < 0:
                os.kill(os.getpid(), signal.SIGKILL)

    status = 1
    try:
        with home.library() as holdover:
            holdover.outbox()
            sys.setprofile(count)
            action(holdover)
            sys.setprofile(None)
        status = 0
    finally:
        os._exit(status)


def prepare(path):
    home = Home(path)
    commands = {who: ["sh", "-c", f'echo "$0" >> {who}'] for who in PEOPLE}
    contacts = "".join(f"{who}.command = {json.dumps(argv)}\n" for who, argv in commands.items())
    people = json.dumps(PEOPLE)
    home.configure(
        f"[contacts]\n{contacts}[flags.just_reset]\nbefore = {{ notify = {people}, message = 'going' }}\n"
        f"after = {{ notify = {people}, message = 'back' }}"
    )
    return home


def heard(home):
    return [path.read_text().split() if (path := home.path / who).exists() else [] for who in PEOPLE]


def play(home, scene, step):
    """None if the scene has fewer steps."""
    with home.library() as holdover:
        if scene == "stale":
            (home.data / ".just_reset").write_text(str(int(time.time()) - 700))
        elif scene != "set":
            set_flag(holdover)
    if not was_killed(home, set_flag if scene == "set" else fire, step):
        return None
    time.sleep(0.03)  # for a contact's command that the kill has orphaned
    was_set, before = scene != "set" or (home.data / ".just_reset").exists(), heard(home)
    with home.library() as holdover:
        if scene == "fire, then go stale":
            holdover.context.now = lambda: time.time() + 700
        fire(holdover)
        left = flag_store_of(holdover.context).everything()
    got = heard(home)
    wanted = [["going", "back"] * (was_set and scene != "stale")] * len(PEOPLE)
    distinct = [list(dict.fromkeys(each)) for each in got]
    repeated = sum(map(len, got)) - sum(map(len, distinct))
    right = got == before if scene == "fire, then go stale" else distinct == wanted
    return Outcome(scene, step, repeated, None if right and repeated <= 1 and not left else f"{got} {left}")


def killed_at_every_step(folder, stride=1):
    for number, scene in enumerate(("set", "fire", "stale", "fire, then go stale")):
        step = 0
        while outcome := play(prepare(Path(folder, f"{number}-{step}")), scene, step):
            yield outcome
            step += stride


def main():
    with tempfile.TemporaryDirectory() as folder:
        outcomes = list(killed_at_every_step(folder))
    for scene, kills in Counter(outcome.scene for outcome in outcomes).items():
        own = [outcome for outcome in outcomes if outcome.scene == scene]
        repeats, faults = sum(each.repeated for each in own), sum(bool(each.fault) for each in own)
        print(f"{scene:<22}{kills:4} kills, {repeats:3} with one notice repeated, {faults} wrong")
    if faults := [outcome for outcome in outcomes if outcome.fault]:
        raise SystemExit("\n".join(map(str, faults)))


if __name__ == "__main__":
    main()
