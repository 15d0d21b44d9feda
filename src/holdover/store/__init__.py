"""SQLite: the schema, its migrations, the queries, and the sync that fills it."""
