"""The views of what is kept and what is handed on: memories, skills, flags, the outbox and the log."""

from holdover.agents.values import unix_time
from holdover.errors import HoldoverError
from holdover.keep.records import KINDS, MAX_TEXT
from holdover.keep.shelf import present
from holdover.server.page.visit import PER_GROUP, PER_PAGE, Visit
from holdover.store import browse, outbox
from holdover.store import memories as memory_table

STATES = ("proposed", "active", "superseded")
LOG_LINES = 50


def memories(visit: Visit) -> str:
    """Proposals, then those in use; or a page of one state."""
    db, shown, skip = visit.db, visit.choice("show", "", *STATES), visit.number("skip")
    groups = []
    for state in [shown] if shown else STATES[:2]:
        size = PER_GROUP if state == "proposed" and not shown else PER_PAGE  # or they would bury those in use
        found = browse.memories_in(db, state, visit.excluded, skip, size + 1)
        rows = [
            (
                present(db, row),
                visit.holdover.memory_history(row.id),
                "".join(old.text for old in memory_table.where(db, "id = ?", row.replaces)),
            )
            for row in found[:size]
        ]
        more = visit.but(skip=skip + size) if shown else visit.but(show=state)
        if rows:
            groups.append((state, rows, more if found[size:] else None))
    return visit.render("memories.html", shown=shown, groups=groups, kinds=KINDS, longest=MAX_TEXT)


def change_memory(visit: Visit) -> str:
    holdover, named = visit.holdover, visit.text("id")
    changes = {
        "accept": holdover.accept_memory,
        "reject": holdover.reject_memory,
        "forget": holdover.forget_memory,
    }
    if visit.choice("do", "edit", *changes) == "edit":
        holdover.edit_memory(named, visit.text("text"), kind=visit.text("kind") or None)
    else:
        changes[visit.text("do")](named)
    return "/page/memories"


def skills(visit: Visit) -> str:
    holdover, skip = visit.holdover, visit.number("skip")
    sql = """SELECT name, project FROM skills WHERE name NOTNULL
        ORDER BY approved > 0, updated DESC LIMIT ? OFFSET ?"""
    found = visit.db.rows(sql, PER_PAGE + 1, skip)
    listed = [
        holdover.skill(name) for name, project in found[:PER_PAGE] if not holdover.config.excludes(project)
    ]
    rows = [(skill, holdover.skill_history(skill.name)) for skill in listed]
    return visit.render(
        "skills.html", rows=rows, more=visit.but(skip=skip + PER_PAGE) if found[PER_PAGE:] else None
    )


def change_skill(visit: Visit) -> str:
    holdover, name, change = (
        visit.holdover,
        visit.text("name"),
        visit.choice("do", "approve", "edit", "forget"),
    )
    # Agents follow a skill, so nobody approves words that they have not seen.
    if change == "approve" and holdover.skill_history(name)[-1].number != visit.number("version"):
        raise HoldoverError(f"the skill {name} has changed since it was shown; read it again")
    if change == "edit":
        holdover.edit_skill(name, visit.text("text"))
    else:
        (holdover.approve_skill if change == "approve" else holdover.forget_skill)(name)
    return "/page/skills"


def handoff(visit: Visit) -> str:
    sent, lines = visit.number("sent"), visit.number("lines")
    page = "id IN (SELECT id FROM outbox ORDER BY id DESC LIMIT ? OFFSET ?)"
    deliveries = outbox.where(visit.db, page, PER_PAGE + 1, sent)[::-1]
    log = visit.holdover.handoff_log(lines + LOG_LINES + 1)[::-1][lines:]
    return visit.render(
        "handoff.html",
        flags=visit.holdover.flags(),
        deliveries=deliveries[:PER_PAGE],
        more_deliveries=visit.but(sent=sent + PER_PAGE) if deliveries[PER_PAGE:] else None,
        log=[_timed(line) for line in log[:LOG_LINES]],
        more_log=visit.but(lines=lines + LOG_LINES) if log[LOG_LINES:] else None,
    )


def _timed(line: str) -> tuple[float | None, str]:
    """A line of the log, which a user's own scripts may write to as well."""
    stamp, _, text = line.partition(" ")
    return (seconds, text) if (seconds := unix_time(stamp)) else (None, line)
