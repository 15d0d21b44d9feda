"""Ending a process at a random moment of its work, and starting many at once."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from unittest import mock

from holdover.store import schema
from tests.survival import hooking
from tests.survival.scene import ERROR, contents, faults, furnish, other_agents, overwrite, transcripts

# It cannot be run twice, and the events show if it was.
STEP = "CREATE TABLE later AS SELECT * FROM events;\nUPDATE events SET time = time + 1"
ERASED = {"forget": b"marker0x", "forget notes": b"numbat"}


def _session(number):
    return f"{number:08x}-0000-4000-8000-000000000000"


def _correct_threads(holdover, home):
    holdover.join_threads(_session(0), _session(3), _session(6))
    holdover.rename_thread(_session(3), "Invoices")
    holdover.split_thread(_session(5))
    holdover.finish_thread(_session(7))
    holdover.reopen_thread(_session(4))


def _add_notes(holdover, home):
    """A note that is listed is not added again, so one that was saved by half would show."""
    for number in (3, 4, 5):
        text = f"The bilby{number} bilby is fed"
        if all(note.text != text for note in holdover.notes()):
            holdover.add_note(text, next="Water it", open=["Which hay?"], session=_session(number))


def _prompt(holdover, home):
    """A start, a first prompt and a pasted error, while a session is still to be indexed."""
    for event, fields, wanted in (
        ("start", {}, "holdover-brief"),
        ("prompt", {"prompt": "continue"}, "Next step?"),
        ("prompt", {"prompt": ERROR}, "db.py"),
    ):
        sent = hooking.payload("pi", event, "new", home.path / "code" / "project0", **fields)
        assert wanted in hooking.answer(home, "pi", sent)


WORK = {
    "sync": lambda h, home: h.sync(),
    "other agents' sync": lambda h, home: h.sync(),
    "correct threads": _correct_threads,
    "add notes": _add_notes,
    "forget notes": lambda h, home: [h.forget_note(note.id) for note in h.notes()],
    "prompt hook": _prompt,
    "keep": lambda h, home: [h.keep(session.id) for session in reversed(h.sessions())],
    "forget": lambda h, home: h.forget(cwd=home.path / "code" / "project0", memories=True),
    "import": lambda h, home: h.import_store(home.path / "export.jsonl"),
    "migration": lambda h, home: h.sessions(),
    "repair": lambda h, home: h.repair(),
}


def kill_runs(home, name, rounds, sessions):
    """What went wrong in `rounds` runs that were killed and then run again."""
    _prepare(home, name, sessions)
    home.data.mkdir(exist_ok=True)
    start = shutil.copytree(home.data, home.path / "start")
    seconds = _do(home, name)
    wanted, chance, wrong = _outcome(home, name), random.Random(name), []
    assert wanted["sessions"] and not wanted["lingers"]
    while rounds:
        shutil.rmtree(home.data)
        shutil.copytree(start, home.data)
        moment = chance.uniform(1e-6, seconds)
        if not _is_killed(home, name, moment):
            continue
        rounds -= 1
        found = [] if name == "repair" else _faults_of_a_copy(home)
        _do(home, name)
        outcome = _outcome(home, name)
        found += faults(home.data / "holdover.db") + [key for key in wanted if outcome[key] != wanted[key]]
        wrong += [f"{name} at {moment:.3f} s: {found}"] * bool(found)
    return wrong


def _prepare(home, name, sessions):
    if name == "sync":
        transcripts(home, sessions)
        return
    if name == "other agents' sync":
        other_agents(home)
        return
    made = furnish(home, sessions)
    if name == "prompt hook":
        made[6].chat("Now the refunds", "Should they be rounded up?")
    with home.library() as holdover:
        if name != "keep":
            holdover.keep(made[3].id)
        if name == "import":
            holdover.export_store(home.path / "export.jsonl")
    if name == "import":
        shutil.rmtree(home.data)
    if name == "repair":
        overwrite(home.data / "holdover.db", 1)


def _do(home, name):
    """Returns the CPU time that it took."""
    began = time.process_time()
    with _opened(home, name) as holdover:
        WORK[name](holdover, home)
    return time.process_time() - began


def _is_killed(home, name, moment):
    """The timer counts CPU time, so that the moments cover the work on a busy machine too.

    Its signal has no handler, and ends the process as abruptly as SIGKILL.
    """
    if not (child := os.fork()):
        try:
            signal.setitimer(signal.ITIMER_PROF, moment)
            _do(home, name)
            os._exit(0)
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGPROF)
    return bool(status)


def _faults_of_a_copy(home):
    """The next run must find the files as the killed one left them."""
    shutil.rmtree(home.path / "copy", ignore_errors=True)
    return faults(shutil.copytree(home.data, home.path / "copy") / "holdover.db")


def _outcome(home, name):
    lingers = name in ERASED and ERASED[name] in home.stored_bytes()
    backups = [faults(backup) for backup in home.data.glob("*.backup-?")]
    with _opened(home, name) as holdover:
        return contents(holdover) | {"lingers": lingers, "backups": backups}


@contextmanager
def _opened(home, name):
    steps = schema.STEPS + (STEP,) * (name == "migration")
    with mock.patch.object(schema, "STEPS", steps), home.library() as holdover:
        yield holdover


WRITER = """
import sys
import holdover.keep.editing, holdover.store.indexer
print(flush=True)
name = sys.stdin.readline().strip()
with holdover.Holdover() as h:
    h.remember(f"Port{name} belongs to service{name}", is_global=True)
    h.sync()
    h.record(name, "prompt", f"Hello from {name}", agent="bot")
"""


def crowd(home, count):
    """What went wrong when `count` processes wrote to a new store at one moment."""
    made, pipes = transcripts(home, 6), dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [sys.executable, "-c", WRITER]
    writers = [
        subprocess.Popen(command, env=home.env, cwd=home.path, text=True, **pipes) for _ in range(count)
    ]
    for writer in writers:
        writer.stdout.readline()
    for number, writer in enumerate(writers):
        print(number, file=writer.stdin, flush=True)
    wrong = [errors for writer in writers if (errors := writer.communicate()[1])]
    with home.library() as holdover:
        counts = len(holdover.memories(all=True)), len(holdover.sessions()) - len(made)
    wrong += [f"{counts} memories and recorded sessions"] * (counts != (count, count))
    return wrong + faults(home.data / "holdover.db")
