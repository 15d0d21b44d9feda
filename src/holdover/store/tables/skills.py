"""Skills, every version of their text, and the files written from them. docs/skills.md describes them."""

SQL = """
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
