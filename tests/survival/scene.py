"""A home with some of everything that a store holds, and a way to compare two stores."""

import os
import random
import shutil
import sqlite3
from contextlib import closing

from tests.support.truth import OWN_SAMPLES

WORDS = "cart tax invoice retry cache queue token ledger export parser schema route worker upload".split()  # noqa: SIM905
TOOLS = [("pnpm", "npm"), ("uv", "pip"), ("ruff", "flake8"), ("pytest", "unittest"), ("podman", "docker")]
SKILL = "1. Run `make build`.\n2. Run `make ship-quokka`.\n"
ERROR = "OperationalError: prepared statement vanished behind pgbouncer"
LONG_AGO = 1_700_000_000


def transcripts(home, count, turns=6):
    """Sessions in three projects, each with a preference to keep."""
    chance, made = random.Random(count), []
    for number in range(count):
        project = home.folder(f"code/project{number % 3}")
        write = home.codex if number % 4 == 3 else home.claude
        session = write(project, id=f"{number:08x}-0000-4000-8000-000000000000", ago=1e6 - number * 1000)
        session.chat("From now on always use {}, never {}.".format(*TOOLS[number % len(TOOLS)]))
        session.run("pytest tests/db.py", ERROR, exit=1).edit("db.py").run("pytest tests/db.py", "2 passed")
        for _ in range(turns):
            session.prompt(f"Fix the {' '.join(chance.sample(WORDS, 3))} of marker{number}x")
            session.run(f"pytest tests/{chance.choice(WORDS)}.py", " ".join(chance.choices(WORDS, k=200)))
            session.edit(f"{chance.choice(WORDS)}.py").reply(" ".join(chance.choices(WORDS, k=40)) + ".")
        made.append(session)
    return made


def other_agents(home):
    """The sessions of every agent whose samples are in this repository."""
    for sample in sorted(OWN_SAMPLES.glob("*/home")):
        shutil.copytree(sample, home.path, dirs_exist_ok=True)
        for path in sample.rglob("*"):  # a file that has just been written would look like a running session
            os.utime(home.path / path.relative_to(sample), (LONG_AGO, LONG_AGO))


def furnish(home, count=6, memories=3):
    """A store in which the first session has lost its transcript, and the second is forgotten."""
    made, project = transcripts(home, count), home.folder("code/project0")
    with home.library() as holdover:
        holdover.sync()
        made[0].path.unlink()
        holdover.forget(made[1].id)
        for number in range(memories):
            memory = holdover.remember(
                f"Rack{number} holds the {WORDS[number % 9]}{number} host", cwd=project
            )
        holdover.edit_memory(memory.id, "The last rack is empty " + "now " * 400)
        holdover.add_skill("ship", "Ship a release", SKILL, cwd=project)
        holdover.record("chat-1", "prompt", "Book the dentist " + "soon " * 3000, agent="bot", chat="ann")
        holdover.record("chat-1", "reply", "Booked for Monday.", agent="bot")
        holdover.add_note("The ledger is half moved", next="Ask the wombat", session=made[0].id)
        holdover.add_note(dead_ends=["The numbat cache " + "leaks " * 900], session=made[2].id)
        holdover.rename_thread(made[0].id, "Ledger move")
        if count > 5:
            holdover.join_threads(made[2].id, made[5].id)
            holdover.finish_thread(made[4].id)
        holdover.sync()
    return made


def contents(holdover):
    """What a user can see of a store, without the ids and times that differ from run to run."""
    sessions = holdover.sessions()
    return {
        "sessions": [session.to_dict() for session in sessions],
        "events": {session.id: holdover.show(session.id).events for session in sessions},
        "found": [(hit.session.id, hit.at) for hit in holdover.search("ledger dentist", limit=1000)],
        "threads": [thread.to_dict() for thread in holdover.threads()],
        "notes": [
            (n.thread, n.session, n.author, n.text, n.decided, n.dead_ends, n.open, n.next)
            for n in holdover.notes()
        ],
        "found by notes": [
            [hit.session.id for hit in holdover.search(word)] for word in ("wombat", "numbat", "bilby")
        ],
        "memories": sorted(
            repr((m.text, m.kind, m.state, m.project, m.source, len(holdover.memory_history(m.id))))
            for m in holdover.memories(all=True)
        ),
        "skills": [(s.name, s.state, s.project, s.description) for s in holdover.skills(all=True)],
    }


def faults(store):
    """What SQLite finds wrong with the file, its references and its search index."""
    with closing(sqlite3.connect(store, isolation_level=None)) as db:
        found = [row for row in db.execute("PRAGMA integrity_check") if row != ("ok",)]
        if db.execute("SELECT 1 FROM sqlite_master").fetchall():
            db.execute("INSERT INTO search (search) VALUES ('integrity-check')")
            found += db.execute(
                """SELECT id FROM sessions
                WHERE events != (SELECT count(*) FROM events WHERE events.id >> 32 = number)"""
            )
        return found + db.execute("PRAGMA foreign_key_check").fetchall()


def overwrite(store, page, filler=b"\0"):
    with open(store, "r+b") as file:
        file.seek((page - 1) * 4096)
        file.write((filler * 4096)[:4096])


def root_page(store, table):
    with closing(sqlite3.connect(store)) as db:
        return db.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", (table,)).fetchone()[0]
