SQL = """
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
