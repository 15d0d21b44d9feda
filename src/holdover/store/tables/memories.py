SQL = """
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
