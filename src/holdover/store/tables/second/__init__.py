"""What format 2 changes, by feature."""

from holdover.store.tables.second import memories, projects, sessions, skills

SQL = memories.SQL + projects.SQL + sessions.SQL + skills.SQL
