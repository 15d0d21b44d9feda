"""Sessions that are recorded rather than read from a transcript, and what agentmemory's clients add."""

SQL = """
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
