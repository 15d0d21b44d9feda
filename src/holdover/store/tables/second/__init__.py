"""What format 2 changes, by feature."""

from holdover.store.tables.second import handoff, memories, projects, sessions, skills

SQL = handoff.SQL + memories.SQL + projects.SQL + sessions.SQL + skills.SQL
