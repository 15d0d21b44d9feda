"""Sessions whose events were handed to Holdover rather than read from a transcript."""

SQL = """
    CREATE TABLE recorded (
        session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE, open INTEGER NOT NULL
    );
"""
