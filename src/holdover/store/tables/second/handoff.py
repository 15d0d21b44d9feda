SQL = """
    ALTER TABLE outbox ADD COLUMN receipts TEXT NOT NULL DEFAULT '';
"""
