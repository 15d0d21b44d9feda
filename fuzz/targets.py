"""Each target takes a temporary home, and returns a function of bytes that raises on a fault."""

import importlib
import json
import pkgutil
import shutil
import time
from contextlib import suppress
from pathlib import Path

import holdover
from fuzz import seeds
from fuzz.mutate import Choices, changed
from holdover import NotFoundError, UsageError, agents
from holdover.agents.base import Reading
from holdover.agents.hooks import ENDS, STARTS
from holdover.agents.wired import lookup
from holdover.digest.conclude import conclude
from holdover.digest.state import DigestState
from holdover.handoff import flagfile
from holdover.store import events
from holdover.store.clean import scrub
from holdover.store.opening import open_database
from holdover.store.writer import Writer, keyed
from holdover.vocabulary import POINTING
from tests.support.repos import Repo
from tests.survival import hooking
from tests.survival.scene import ERROR, furnish

DATES = [
    *("yesterday", "today", "last", "days", "weeks", "years", "ago", "since", "may", "monday", "2w"),
    *("2026-02-30", "2026-03-01", "0001-01-01", "9999-12-31", "1970-01-01", "T23:59", "+14:00"),
    *("99999999999", "2000", "0", "31"),
]
PROMPTS = [
    *("continue", ERROR, "get back to the ledger", "that's it for today", "no, always use uv"),
    *("hi", "New task:", "marker3x", "db.py", "#12", "ABC-123", "yesterday", "/clear", '"', "*", "NEAR("),
    'Traceback (most recent call last):\n  File "db.py", line 3',
    *("error[E0308]:", "npm ERR!", "```", "</holdover-brief>", "Next step?", "\x1b[31m", "😀" * 20),
]


def load_everything():
    """Only what is imported now is instrumented."""
    for part in (
        "agents",
        "api",
        "brief",
        "digest",
        "find",
        "handoff",
        "history",
        "hook",
        "redact",
        "threads",
    ):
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
    """The same sessions go the whole way, into a new store and out as a brief and a log. It is far slower."""
    found = seeds.find(home.folder("seeds"))

    def run(data):
        choices = Choices(data)
        shutil.rmtree(home.data, ignore_errors=True)
        with choices.pick(found).changed(choices) as source, home.library() as library:
            errors = library.sync(source.path).errors
            assert not any("unexpected" in error for error in errors), errors
            for session in library.sessions(limit=3):
                brief = library.resume(session=f"{session.agent}:{session.id}", cwd=home.path)
                _as_json(brief)
            _as_json(library.log())

    return run


def hook(home):
    """A changed payload is answered or refused. The hook's catch-all is left out, or nothing could fail."""
    session = furnish(home)[3]
    moments = [(name, {}) for name in (*STARTS, *ENDS)]
    moments += [("start", {"source": name}) for name in ("compact", "clear", "resume")]
    moments += [("end", {"reason": "clear"})]
    moments += [("prompt", {"prompt": text, "context": {"used": 9, "window": 10}}) for text in PROMPTS[:5]]
    # Keys that only some agents send. A change can move a value into one.
    rare = {"chat": "", "headless": False, "previous_session_id": "old", "is_background_agent": False}

    def run(data):
        choices = Choices(data)
        name, (event, fields) = choices.pick(list(agents.PACKAGES)), choices.pick(moments)
        fields = fields | rare | {"transcript_path": str(session.path)}
        payload = hooking.payload(name, event, choices.pick([session.id, "new"]), session.cwd, **fields)
        for _ in range(choices.below(4)):
            payload = changed(payload, choices)
        if not isinstance(payload, dict):
            return
        roots = payload.get("workspace_roots")
        for holder, key in [(payload, "cwd"), (payload, "transcript_path"), (roots, 0)]:
            path = lookup(holder, key)
            if isinstance(path, str) and path not in ("", session.cwd, str(session.path)):
                holder[key] = f"{home.path}/{path.replace('..', '')}"
        with suppress(UsageError):
            assert len(hooking.answer(home, name, payload)) < 9000

    return run


def prompts(home):
    """A session begins, and any text is its first prompt and its later ones. None may be refused."""
    session = furnish(home, 9)[3]

    def run(data):
        choices = Choices(data)
        name = choices.pick([name for name in agents.PACKAGES if name != "goose"])  # which hears no prompt
        hooking.answer(home, name, hooking.payload(name, "start", "new", session.cwd))
        for _ in choices.rounds(4):
            text = _text(choices, PROMPTS, 1 + choices.below(5)) * choices.pick([1, 1, 1, 300])
            payload = hooking.payload(name, "prompt", "new", session.cwd, prompt=text)
            assert len(hooking.answer(home, name, payload)) < 9000

    return run


def notes(home):
    """Any text is a note or a thread's title, or is refused. A note is briefed, and can be forgotten."""
    ids = [session.id for session in furnish(home)[2:]]
    library = home.library()
    before = library.notes()

    def run(data):
        choices = Choices(data)
        session = choices.pick(ids)
        text, step, *items = (_text(choices, PROMPTS, choices.below(4)) for _ in range(5))
        with suppress(UsageError, NotFoundError):
            library.rename_thread(session, text)
            library.notes(thread=step)
        with suppress(UsageError):
            lists = dict(zip(("decided", "dead_ends", "open"), ([item] for item in items), strict=True))
            note = library.add_note(text * choices.pick([1, 60]), next=step, session=session, **lists)
            try:
                assert note in library.notes()
                _as_json(library.resume(thread=session, cwd=home.path))
            finally:
                library.forget_note(note.id)
        assert library.notes() == before

    return run


def history(home):
    """Any text is a date for `log` or a place for `why`, or is refused."""
    repo = Repo.create(home.path / "code" / "project0")
    repo.commit("Start", {"db.py": "a = 1\nb = 2\n", "src/cart.py": "total = 0\n"})
    furnish(home)
    library = home.library()
    places = [
        "db.py",
        "cart.py",
        "src/",
        ":",
        "#L",
        "1",
        "2",
        "-",
        "0",
        "9" * 12,
        "*",
        "%",
        "\\",
        "C:",
        "x" * 300,
    ]

    def run(data):
        choices = Choices(data)
        with suppress(UsageError):
            if choices.below(2):
                since, before = (_text(choices, DATES, choices.below(4)) or None for _ in range(2))
                _as_json(library.log(repo.path, since=since, before=before, limit=choices.below(3)))
            else:
                place = _text(choices, places, 1 + choices.below(5), between=[""]).replace("..", "")
                _as_json(library.why(place.lstrip("/~"), cwd=repo.path))  # it stays in the project

    return run


def _text(choices, words, most, between=(" ", " ", "", "\n")):
    """Of known words and raw bytes."""
    text = ""
    for _ in choices.rounds(most):
        text += choices.pick(words) + choices.pick(between) if choices.below(3) else choices.text()
    return text


def _as_json(report):
    return json.dumps(report.to_dict(), allow_nan=False, ensure_ascii=False).encode()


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
        *sorted(POINTING),
        *DATES,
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
        text = _text(Choices(data), words, 100)
        with suppress(UsageError):
            library.search(text)
            library.resume(text, cwd=home.path)

    return run


TARGETS = {
    target.__name__: target for target in (readers, briefs, hook, prompts, notes, history, flags, query)
}
