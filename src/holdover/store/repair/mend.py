"""Making salvaged rows agree with each other again. What one table lost, another often knows."""

import re

from holdover.store.repair.salvage import Salvage

_SKILL_NAME = re.compile(r"^name: *[\"']?([a-z0-9][a-z0-9-]*)", re.MULTILINE)


def mend(found: Salvage) -> list[str]:
    """Returns what the user should look at."""
    notes = [*_memories(found), *_skills(found)]
    _sessions(found)
    _forgotten(found)
    _sharing(found)
    links = """SELECT m.name, k."from", k."table", p.name FROM sqlite_master AS m,
        pragma_foreign_key_list(m.name) AS k, pragma_table_info(k."table") AS p
        WHERE m.type = 'table' AND p.pk"""
    for table, column, parent, key in found.db.execute(links).fetchall():
        sql = f"DELETE FROM {table} WHERE {column} NOT NULL AND {column} NOT IN (SELECT {key} FROM {parent})"
        found.db.execute(sql)
    return notes


def _sessions(found: Salvage) -> None:
    """A session's name is in an index too. Without its digest nothing says whose chat it was."""
    sql = """INSERT OR IGNORE INTO sessions (number, id, agent)
        SELECT session, ?, ? FROM digests WHERE session = ?"""
    found.db.executemany(sql, [(*name, number) for number, name in found.names.items()])


def _forgotten(found: Salvage) -> None:
    """A transcript that was dealt with and left neither a session nor a reading was forgotten."""
    if "forgotten" in found.damaged and not found.damaged >= {"sessions", "readings"}:
        found.db.execute(
            """INSERT OR IGNORE INTO forgotten SELECT agent, session FROM sources AS s
            WHERE session NOT NULL AND parent ISNULL AND NOT pending AND NOT gone AND error ISNULL
            AND id NOT IN (SELECT source FROM readings)
            AND NOT EXISTS (SELECT 1 FROM sessions WHERE id = s.session AND agent = s.agent)"""
        )


def _sharing(found: Salvage) -> None:
    """The next pull looks at all that the team store has, and so brings back what was lost here."""
    run = found.db.execute
    run("DELETE FROM meta WHERE name = 'remote.since'")
    run("UPDATE shared_items SET stamp = '' WHERE stamp != 'forgotten'")
    # A skill that is noted and not here counts as forgotten, and would be erased everywhere.
    run("DELETE FROM shared_items WHERE kind = 'skill' AND stamp = '' AND key NOT IN (SELECT id FROM skills)")
    if "arrivals" in found.damaged:  # or a colleague's session would pass for the user's own
        run(
            """INSERT OR IGNORE INTO arrivals SELECT number, nullif(owner, ''), NULL, 1
            FROM sessions AS s JOIN shared_items ON kind = 'session' AND key = agent || ':' || id
            WHERE number NOT IN (SELECT session FROM recorded)
            AND NOT EXISTS (SELECT 1 FROM sources WHERE session = s.id) ORDER BY owner"""
        )


def _memories(found: Salvage) -> list[str]:
    """Its history has a memory's words, but not where it applies, so it waits for review."""
    sql = """SELECT memory, text, max(time) FROM memory_changes
        WHERE memory NOT IN (SELECT id FROM memories) GROUP BY memory"""
    rows = found.db.execute(sql).fetchall()
    found.db.executemany(
        """INSERT INTO memories (id, text, kind, state, stated)
        VALUES (?1, ?2, 'fact', iif(?2 = '', 'forgotten', 'proposed'), ?3)""",
        rows,
    )
    count = sum(bool(text) for _, text, _ in rows)
    note = (
        f"Memories that kept their text but lost their project: {count}. `holdover memory review` has them."
    )
    return [note] if count else []


def _skills(found: Salvage) -> list[str]:
    run, notes = found.db.execute, []
    sql = """SELECT skill, text, time, max(number) FROM skill_versions
        WHERE skill NOT IN (SELECT id FROM skills) GROUP BY skill"""
    for skill, text, time, _ in run(sql).fetchall():
        if named := _SKILL_NAME.search(text):
            sql = "INSERT OR IGNORE INTO skills (id, name, marks, approved, updated) VALUES (?, ?, '', 0, ?)"
            run(sql, (skill, named[1], time))
            notes.append(f"The skill {named[1]} lost its project and its approval, and is a draft again.")
    bare = "FROM skills WHERE name NOT NULL AND id NOT IN (SELECT skill FROM skill_versions)"
    for (name,) in run(f"SELECT name {bare}").fetchall():
        notes.append(f"The skill {name} lost its text. Add it again from skills/{name}/ beside the store.")
    run(f"DELETE {bare}")
    unwritten = "(id, approved) NOT IN (SELECT skill, number FROM skill_versions)"
    run(f"UPDATE skills SET approved = 0 WHERE {unwritten}")
    return notes
