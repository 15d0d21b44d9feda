"""The schema, as the steps that build it. A released step is never edited. See docs/store.md."""

from holdover.store.tables import handoff, loops, memories, observed, second, skills, team

STEPS = (
    """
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
    + memories.SQL
    + skills.SQL
    + handoff.SQL
    + observed.SQL
    + loops.SQL
    + team.SQL,
    second.SQL,
)
