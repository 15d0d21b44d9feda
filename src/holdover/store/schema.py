"""The schema, as the steps that build it. docs/store.md describes every table.

A store's format is the number of steps that it has taken. A released step is never edited: to change the
schema, add a step at the end of `STEPS`.
"""

import sqlite3
from collections.abc import Iterable

# Transcripts, the sessions that are read from them, and the search index.
_SESSIONS = """
    CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

    CREATE TABLE shelves (
        agent TEXT NOT NULL, path TEXT NOT NULL, stamp REAL, error TEXT,
        PRIMARY KEY (agent, path)
    ) WITHOUT ROWID;

    CREATE TABLE sources (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        agent TEXT NOT NULL, path TEXT NOT NULL, name TEXT NOT NULL, shelf TEXT,
        stamp TEXT NOT NULL, size INTEGER NOT NULL,
        session TEXT, parent TEXT, cwd TEXT, last REAL NOT NULL, headless INTEGER NOT NULL,
        pending INTEGER NOT NULL, gone INTEGER NOT NULL DEFAULT 0, error TEXT,
        UNIQUE (agent, path, name)
    );
    CREATE INDEX sources_by_shelf ON sources (shelf);
    CREATE INDEX sources_by_cwd ON sources (cwd, shelf);
    CREATE INDEX sources_by_session ON sources (session);
    CREATE INDEX sources_by_parent ON sources (parent) WHERE parent IS NOT NULL;
    CREATE INDEX sources_pending ON sources (cwd) WHERE pending;
    CREATE INDEX sources_failed ON sources (cwd, last) WHERE error IS NOT NULL;

    CREATE TABLE readings (
        source INTEGER PRIMARY KEY REFERENCES sources ON DELETE CASCADE,
        skipped INTEGER NOT NULL, problems TEXT NOT NULL, unknown TEXT NOT NULL, state TEXT NOT NULL
    );

    CREATE TABLE folders (
        path TEXT PRIMARY KEY, real TEXT NOT NULL, root TEXT, repository TEXT, remote TEXT, root_commit TEXT
    ) WITHOUT ROWID;

    CREATE TABLE sessions (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        agent TEXT NOT NULL, id TEXT NOT NULL,
        title TEXT NOT NULL DEFAULT '', other_titles TEXT NOT NULL DEFAULT '',
        cwd TEXT, branch TEXT, chat TEXT,
        started REAL NOT NULL DEFAULT 0, ended REAL NOT NULL DEFAULT 0,
        events INTEGER NOT NULL DEFAULT 0, prompts INTEGER NOT NULL DEFAULT 0,
        ending TEXT NOT NULL DEFAULT 'empty', unfinished INTEGER NOT NULL DEFAULT 0,
        headless INTEGER NOT NULL DEFAULT 0, subagent INTEGER NOT NULL DEFAULT 0,
        continues TEXT, inherited INTEGER NOT NULL DEFAULT 0,
        forked REAL, opening_plan INTEGER, closing_plan INTEGER,
        UNIQUE (id, agent)
    );
    CREATE INDEX sessions_by_cwd ON sessions (cwd, ended, id);
    CREATE INDEX sessions_unfinished ON sessions (cwd, ended, id) WHERE unfinished;
    CREATE INDEX sessions_by_title ON sessions (title);
    CREATE INDEX sessions_by_time ON sessions (ended);
    CREATE INDEX sessions_by_origin ON sessions (continues) WHERE continues IS NOT NULL;
    CREATE INDEX sessions_by_opening_plan ON sessions (opening_plan) WHERE opening_plan IS NOT NULL;
    CREATE INDEX sessions_by_closing_plan ON sessions (closing_plan) WHERE closing_plan IS NOT NULL;

    CREATE TABLE digests (
        session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
        version TEXT NOT NULL, last_at INTEGER NOT NULL, facts TEXT NOT NULL,
        gist TEXT NOT NULL, fold BLOB NOT NULL
    );

    CREATE TABLE events (
        id INTEGER PRIMARY KEY,
        at INTEGER NOT NULL, key INTEGER NOT NULL, source INTEGER NOT NULL,
        kind TEXT NOT NULL, time REAL NOT NULL, text TEXT NOT NULL, data TEXT
    );
    CREATE INDEX events_by_key ON events (key);

    CREATE VIRTUAL TABLE search USING fts5 (
        text, content = '', detail = none, columnsize = 0,
        tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Mn Mc'"
    );
    INSERT INTO search (search, rank) VALUES ('automerge', 16);
    INSERT INTO search (search, rank) VALUES ('crisismerge', 32);

    CREATE TABLE search_labels (
        session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
        passages INTEGER NOT NULL, title TEXT NOT NULL DEFAULT '', places TEXT NOT NULL DEFAULT ''
    );

    CREATE TABLE forgotten (agent TEXT NOT NULL, id TEXT NOT NULL, PRIMARY KEY (id, agent)) WITHOUT ROWID;
    """

# Memories, their history, and how far each session has been searched for them.
_MEMORIES = """
    CREATE TABLE memories (
        id TEXT PRIMARY KEY, text TEXT NOT NULL, kind TEXT NOT NULL, state TEXT NOT NULL,
        project TEXT, chat TEXT, stated REAL NOT NULL,
        agent TEXT, session TEXT, at INTEGER, replaces TEXT
    ) WITHOUT ROWID;

    CREATE TABLE memory_changes (
        id TEXT NOT NULL UNIQUE, memory TEXT NOT NULL REFERENCES memories,
        time REAL NOT NULL, action TEXT NOT NULL, text TEXT NOT NULL, fingerprint TEXT NOT NULL, other TEXT
    );
    CREATE INDEX memory_changes_by_memory ON memory_changes (memory);

    CREATE TABLE kept (
        session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
        ruled INTEGER NOT NULL, judged INTEGER NOT NULL
    );
"""

# Skills, every version of their text, and the files written from them.
_SKILLS = """
    CREATE TABLE skills (
        id TEXT PRIMARY KEY, name TEXT UNIQUE, project TEXT, chat TEXT,
        marks TEXT NOT NULL, approved INTEGER NOT NULL, updated REAL NOT NULL
    ) WITHOUT ROWID;

    CREATE TABLE skill_versions (
        skill TEXT NOT NULL REFERENCES skills ON DELETE CASCADE, number INTEGER NOT NULL,
        change TEXT NOT NULL, time REAL NOT NULL, description TEXT NOT NULL, text TEXT NOT NULL,
        agent TEXT, session TEXT, at INTEGER, recipe TEXT,
        PRIMARY KEY (skill, number)
    );

    CREATE TABLE skill_files (
        path TEXT PRIMARY KEY, skill TEXT NOT NULL REFERENCES skills ON DELETE CASCADE, digest TEXT NOT NULL
    ) WITHOUT ROWID;
"""

# Notices that wait to be sent, and where each session stands with the reset rules.
_FLAGS = """
    CREATE TABLE outbox (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        flag TEXT NOT NULL, flag_id TEXT NOT NULL, phase TEXT NOT NULL,
        contact TEXT NOT NULL, message TEXT NOT NULL,
        state TEXT NOT NULL DEFAULT 'pending', tries INTEGER NOT NULL DEFAULT 0, error TEXT,
        queued REAL NOT NULL, due REAL NOT NULL, expires REAL, finished REAL,
        UNIQUE (flag_id, flag, phase, contact)
    );

    CREATE TABLE resets (
        session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
        reason TEXT, due REAL, warned REAL, done REAL NOT NULL DEFAULT 0
    );
"""

# Sessions that are recorded rather than read from a transcript, and what agentmemory's clients add.
_RECORDED = """
    CREATE TABLE recorded (
        session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE, open INTEGER NOT NULL, project TEXT
    );

    CREATE TABLE erased_events (
        session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE, key INTEGER NOT NULL,
        PRIMARY KEY (session, key)
    ) WITHOUT ROWID;

    CREATE TABLE commit_links (
        sha TEXT NOT NULL, session INTEGER REFERENCES sessions ON DELETE CASCADE,
        time REAL NOT NULL, about TEXT NOT NULL
    );
    CREATE INDEX commit_links_by_session ON commit_links (session);

    CREATE TABLE memory_tags (memory TEXT PRIMARY KEY, tags TEXT NOT NULL) WITHOUT ROWID;
    CREATE TRIGGER memory_erased AFTER UPDATE ON memories WHEN new.text = ''
    BEGIN DELETE FROM memory_tags WHERE memory = new.id; END;
"""

# Open loops, and the indexes that the web page pages by.
_LOOPS = """
    CREATE TABLE loops (
        session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
        state TEXT NOT NULL, need TEXT NOT NULL, ended REAL NOT NULL, handed_over REAL
    );
    CREATE INDEX loops_by_need ON loops (state, need, ended);

    CREATE INDEX events_by_kind ON events (kind)
        WHERE kind = 'prompt' OR kind = 'edit' OR kind = 'summary' OR kind = 'failure';
    CREATE INDEX events_failed ON events (kind) WHERE kind = 'command' AND json_extract(data, '$.exit') != 0;
    CREATE INDEX memories_by_state ON memories (state, stated);
    CREATE INDEX skills_by_time ON skills (approved > 0, updated DESC);
    CREATE INDEX skill_files_by_skill ON skill_files (skill);
"""

# What came from other machines, and what the team store has.
_TEAM = """
    CREATE TABLE arrivals (
        session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
        owner TEXT, machine TEXT, pulled INTEGER NOT NULL
    );

    CREATE TABLE authors (
        kind TEXT NOT NULL, id TEXT NOT NULL, owner TEXT NOT NULL, PRIMARY KEY (kind, id)
    ) WITHOUT ROWID;

    CREATE TABLE shared_projects (
        name TEXT NOT NULL, repository TEXT NOT NULL, PRIMARY KEY (name, repository)
    ) WITHOUT ROWID;

    CREATE TABLE shared_items (
        owner TEXT NOT NULL, kind TEXT NOT NULL, key TEXT NOT NULL, stamp TEXT NOT NULL,
        PRIMARY KEY (owner, kind, key)
    ) WITHOUT ROWID;
"""

STEP_1_INITIAL = _SESSIONS + _MEMORIES + _SKILLS + _FLAGS + _RECORDED + _LOOPS + _TEAM


# Who has a notice already.
_RECEIPTS = """
    ALTER TABLE outbox ADD COLUMN receipts TEXT NOT NULL DEFAULT '';
"""

# The next full sync reviews the memories that format 1 drew.
_MEMORY_REVIEW = """
    CREATE INDEX memory_changes_by_action ON memory_changes (action);
    CREATE INDEX memories_by_session ON memories (session) WHERE session NOT NULL;
    INSERT INTO meta SELECT 'memories to review', max(time) FROM memory_changes GROUP BY 1;
"""

# What tells one repository from the next in the same folder. `former.upgrade` moves the rows.
_FORMER_PROJECTS = """
    CREATE TABLE sightings (path TEXT PRIMARY KEY, time REAL NOT NULL, inode TEXT, cloned REAL) WITHOUT ROWID;
    INSERT INTO sightings SELECT coalesce(root, real), max(time), NULL, NULL FROM folders JOIN (
        SELECT cwd AS path, ended AS time FROM sessions UNION ALL SELECT project, stated FROM memories
    ) USING (path) WHERE repository NOT NULL OR root ISNULL GROUP BY 1;

    CREATE TABLE former_folders (path TEXT PRIMARY KEY, was TEXT NOT NULL, until REAL) WITHOUT ROWID;

    CREATE INDEX folders_by_real ON folders (real);
    CREATE INDEX folders_by_root ON folders (root);
    CREATE INDEX folders_by_repository ON folders (repository);
"""

# `name_key` and `body_key` find a skill's twin. They are null until the next skill is added.
_SKILL_TWINS = """
    ALTER TABLE skill_versions ADD COLUMN name_key TEXT;
    ALTER TABLE skill_versions ADD COLUMN body_key TEXT;
    CREATE INDEX skill_versions_by_name ON skill_versions (name_key);
    CREATE INDEX skill_versions_by_body ON skill_versions (body_key);
"""

# Sessions that worked somewhere else than their first folder says. See `store.moves` and `store.strays`.
_PLACES = """
    ALTER TABLE sources ADD COLUMN later_cwd TEXT;
    CREATE INDEX sources_by_later_cwd ON sources (later_cwd, shelf) WHERE later_cwd NOT NULL;

    CREATE TABLE strays (
        session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE, serial INTEGER NOT NULL
    );
"""

# Which sessions are one piece of work. All is derived but `thread_marks`, which outlast their sessions' rows.
_THREADS = """
    CREATE TABLE thread_links (
        session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
        name TEXT NOT NULL, thread TEXT NOT NULL, follows INTEGER, weight TEXT NOT NULL,
        lasting TEXT NOT NULL, cues TEXT NOT NULL
    );
    CREATE INDEX thread_links_by_name ON thread_links (name);
    CREATE INDEX thread_links_by_thread ON thread_links (thread, weight);
    CREATE INDEX thread_links_by_follows ON thread_links (follows) WHERE follows NOT NULL;

    CREATE TABLE thread_anchors (
        anchor TEXT NOT NULL, session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
        PRIMARY KEY (anchor, session)
    ) WITHOUT ROWID;
    CREATE INDEX thread_anchors_by_session ON thread_anchors (session);

    CREATE TABLE threads_due (session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE);
    INSERT INTO threads_due SELECT number FROM sessions;
    CREATE TRIGGER session_moved AFTER UPDATE OF cwd ON sessions WHEN old.cwd IS NOT new.cwd
    BEGIN INSERT OR IGNORE INTO threads_due VALUES (new.number); END;

    CREATE TABLE thread_marks (
        session TEXT PRIMARY KEY, changed REAL NOT NULL,
        title TEXT, follows TEXT, briefed_on TEXT, reopened REAL
    ) WITHOUT ROWID;

    CREATE INDEX loops_handed_over ON loops (handed_over) WHERE handed_over NOT NULL;
    CREATE INDEX sessions_by_branch ON sessions (branch, ended);
"""

# Like thread marks, notes name their session as `agent:id`, and so outlast its row.
_NOTES = """
    CREATE TABLE notes (
        id TEXT PRIMARY KEY, session TEXT NOT NULL, author TEXT NOT NULL,
        written REAL NOT NULL, changed REAL NOT NULL, is_local INTEGER NOT NULL, content TEXT NOT NULL
    );
    CREATE INDEX notes_by_session ON notes (session);

    ALTER TABLE search_labels ADD COLUMN notes TEXT NOT NULL DEFAULT '';
"""

STEP_2_FORMER_PROJECTS = (
    _RECEIPTS + _MEMORY_REVIEW + _FORMER_PROJECTS + _SKILL_TWINS + _PLACES + _THREADS + _NOTES
)


STEPS: tuple[str, ...] = (STEP_1_INITIAL, STEP_2_FORMER_PROJECTS)


def apply(connection: sqlite3.Connection, steps: Iterable[str]) -> None:
    for step in steps:
        for statement in step.split(";\n"):  # executescript would commit the open transaction
            connection.execute(statement)
