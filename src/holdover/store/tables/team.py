"""What came from other machines, and what the team store has. docs/team.md describes them."""

SQL = """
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
