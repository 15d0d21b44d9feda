"""What tells one repository from the next in the same folder. docs/store.md describes it."""

SQL = """
    CREATE TABLE sightings (path TEXT PRIMARY KEY, time REAL NOT NULL, inode TEXT, cloned REAL) WITHOUT ROWID;
    INSERT INTO sightings SELECT coalesce(root, real), max(time), NULL, NULL FROM folders JOIN (
        SELECT cwd AS path, ended AS time FROM sessions UNION ALL SELECT project, stated FROM memories
    ) USING (path) WHERE repository NOT NULL OR root ISNULL GROUP BY 1;

    CREATE TABLE former_folders (path TEXT PRIMARY KEY, was TEXT NOT NULL, until REAL) WITHOUT ROWID;

    CREATE INDEX folders_by_real ON folders (real);
    CREATE INDEX folders_by_root ON folders (root);
    CREATE INDEX folders_by_repository ON folders (repository);
"""
