SQL = """
    CREATE INDEX memory_changes_by_action ON memory_changes (action);
    CREATE INDEX memories_by_session ON memories (session) WHERE session NOT NULL;
    INSERT INTO meta SELECT 'memories to review', max(time) FROM memory_changes GROUP BY 1;
"""
