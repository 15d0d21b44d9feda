"""Open loops, and the indexes that the web page pages by. docs/page.md describes them."""

SQL = """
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
