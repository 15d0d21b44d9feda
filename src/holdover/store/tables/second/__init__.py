"""What format 2 changes, by feature."""

from holdover.store.tables.second import handoff, memories, projects, skills

SQL = handoff.SQL + memories.SQL + projects.SQL + skills.SQL
