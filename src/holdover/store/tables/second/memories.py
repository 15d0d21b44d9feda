SQL = """
    CREATE INDEX memory_changes_by_action ON memory_changes (action);
"""
