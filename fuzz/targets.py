"""Each target takes a temporary home, and returns a function of bytes that raises on a fault."""

import importlib
import json
import pkgutil
import shutil
import time
from contextlib import suppress
from pathlib import Path
from unittest import mock

import holdover
from fuzz import seeds
from fuzz.mutate import Choices, changed
from holdover import UsageError, agents
from holdover.agents.base import Reading
from holdover.digest.conclude import conclude
from holdover.digest.state import DigestState
from holdover.find.search import vocabulary
from holdover.handoff import flagfile
from holdover.hook.call import Call
from holdover.hook.clock import Clock
from holdover.store import events
from holdover.store.clean import scrub
from holdover.store.opening import open_database
from holdover.store.writer import Writer, keyed
from holdover.system import detach
from tests.survival.scene import furnish


def load_everything():
    """Only what is imported now is instrumented."""
    for part in ("agents", "brief", "digest", "find", "handoff", "hook", "redact"):
        for module in pkgutil.walk_packages([f"{holdover.__path__[0]}/{part}"], f"holdover.{part}."):
            if not module.name.endswith(".plugin"):  # it runs inside an agent
                importlib.import_module(module.name)


def readers(home):
    """A changed session is read and digested. No record may cost more than itself, and none is kept."""
    found = seeds.find(home.folder("seeds"))
    db = open_database(str(home.data / "holdover.db"))

    def run(data):
        choices = Choices(data)
        seed = choices.pick(found)
        with seed.changed(choices) as source, suppress(OSError):  # which a sync reports by its cause
            if head := seed.agent.reader.head(source):
                db.run("BEGIN")
                try:
                    _digest(db, seed.agent, source, Reading(head))
                finally:
                    db.connection.rollback()

    return run


def _digest(db, agent, source, reading):
    number = db.run("INSERT INTO sessions (agent, id) VALUES (?, 'fuzzed')", agent.name).lastrowid
    writer = Writer(db, number, DigestState.begin(scrub(reading.head.cwd)), 0, 0, {})
    for item in keyed(1, agent.reader.read(source, reading)):
        writer.add(*item)
    writer.flush()
    json.dumps(scrub(reading.state))
    state = DigestState.load(writer.state.dump())
    conclude(state, scrub(reading.facts), lambda at: events.around(db, number, at)[0]).dump()


def briefs(home):
    """The same sessions go the whole way, into a new store and out as a brief. It is far slower."""
    found = seeds.find(home.folder("seeds"))

    def run(data):
        choices = Choices(data)
        shutil.rmtree(home.data, ignore_errors=True)
        with choices.pick(found).changed(choices) as source, home.library() as library:
            errors = library.sync(source.path).errors
            assert not any("unexpected" in error for error in errors), errors
            for session in library.sessions(limit=3):
                brief = library.resume(session=f"{session.agent}:{session.id}", cwd=home.path)
                json.dumps(brief.to_dict(), allow_nan=False, ensure_ascii=False).encode()

    return run


def hook(home):
    """A changed payload is answered or refused. The hook's catch-all is left out, or nothing could fail."""
    session = furnish(home)[3]
    place = {"session_id": session.id, "cwd": session.cwd, "transcript_path": str(session.path)}
    moments = [
        {"event": name, "chat": "", "headless": False} for name in ("start", "compacted", "end", "reset")
    ]
    moments += [
        {"hook_event_name": "SessionStart", "source": name}
        for name in ("startup", "compact", "clear", "resume")
    ]
    moments += [
        {"hook_event_name": name, "reason": "clear"}
        for name in ("SessionEnd", "PreCompact", "PreCompress", "BeforeAgent")
    ]
    mock.patch.object(detach, "request").start()

    def run(data):
        choices = Choices(data)
        name, payload = choices.pick(list(agents.PACKAGES)), place | choices.pick(moments)
        for _ in range(choices.below(4)):
            payload = changed(payload, choices)
        if not isinstance(payload, dict):
            return
        for key in ("cwd", "transcript_path"):
            if isinstance(path := payload.get(key), str) and path and path not in place.values():
                payload[key] = f"{home.path}/{path.replace('..', '')}"
        wire = agents.wire(name)
        with suppress(UsageError):
            moment = wire.moment(payload, home.env, str(home.data / "hooks" / name))
            reply = moment and Call(name, Clock())._reply(wire, payload, moment)
            assert len(json.dumps(reply)) < 9000

    return run


def flags(home):
    """A flag file is listed and fired, or is no flag."""
    details = {
        "id": "a" * 32,
        "next": "Go on",
        "data": {"key": "value"},
        "in": 60,
        "project": str(home.path),
        "agent": "codex",
        "chat": "ann",
    }
    library = home.library()
    path = Path(library.set_flag("just_reset").path)

    def run(data):
        choices, now = Choices(data), time.time()
        first = choices.pick([b"%d\n" % now, b"%d" % now, b""])
        rest = choices.data
        if choices.below(2):
            rest = json.dumps(changed(changed(details, choices), choices)).encode()
        path.write_bytes(first + rest)
        with suppress(flagfile.Invalid):
            flagfile.read(str(path), now).encode()
        json.dumps([flag.to_dict() for flag in library.flags()], allow_nan=False)
        library.fire_flags()

    return run


def query(home):
    """Any text is a query."""
    furnish(home)
    library = home.library()
    words = [
        *sorted(vocabulary.POINTING),
        "yesterday",
        "last",
        "days",
        "weeks",
        "ago",
        "since",
        "may",
        "monday",
        "2026-02-30",
        "99999999999",
        "0",
        "31",
        "#",
        "~/",
        "http://",
        "cart.py",
        "ledger",
        '"',
        "*",
        "NEAR(",
    ]

    def run(data):
        choices, text = Choices(data), ""
        for _ in choices.rounds(100):
            text += choices.pick(words) + choices.pick([" ", " ", ""]) if choices.below(3) else choices.text()
        with suppress(UsageError):
            library.search(text)
            library.resume(text, cwd=home.path)

    return run


TARGETS = {target.__name__: target for target in (readers, briefs, hook, flags, query)}
