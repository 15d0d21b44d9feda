"""The few proposals that an agent is shown, so that none waits unseen."""

from __future__ import annotations

from holdover.brief.wording import ago
from holdover.find.project import BESIDE, HERE
from holdover.keep.known import Known
from holdover.keep.scope import MemoryScope, is_users
from holdover.store import events, memories, sessions
from holdover.store.memories import Row

HEADING = (
    "Unconfirmed: heed one only if harmless; ask the user about any other, then settle it with `remember`"
)
MOST = 3
MOST_WEIGHED = 8  # finding out who said one takes a look at its session
LONGEST = 300  # characters
AROUND = 12  # events before a prompt that may show it to be a paste


def lines(scope: MemoryScope, proposals: list[Row], work: set[str]) -> list[str]:
    """Of the project's own: those that bear on the topics of the `work` first, then the latest."""
    own = [row for row in proposals if row.project and len(row.text) <= LONGEST]
    known = Known(scope.db, own)

    def bearing(row: Row) -> float:
        return sum(map(known.rarity, sorted(known.meaning(row.text).topics & work)))

    found: list[str] = []
    for row in sorted(own, key=bearing, reverse=True)[:MOST_WEIGHED]:
        if len(found) < MOST and (who := _who_said(scope, row)):
            text = " ".join(row.text.split())
            found.append(f'  - {memories.short_id(scope.db, row.id)} {who}, {ago(row.stated)}: "{text}"')
    return found


def _who_said(scope: MemoryScope, row: Row) -> str | None:
    """None for the words of a paste, a tool, a script or a colleague, which only the user is shown."""
    stored = sessions.by_id(scope.db, scope.viewer, row.agent or "", row.session or "")
    if not stored or not is_users(scope.db, stored):
        return None
    if row.at is None:  # an agent can name any folder, and must not reach another project's sessions so
        is_from_here = scope.chat or scope.project.tiers.get(stored.cwd or "") in (HERE, BESIDE)
        return "an agent" if is_from_here else None
    nearby = events.around(scope.db, stored.number, row.at, AROUND)
    kind = next((event.kind for event in nearby if event.at == row.at), "prompt")
    if kind != "prompt":
        return None if kind in ("command", "tool") else "an agent"
    from holdover.keep import grounds  # late: most starts never need the rules' patterns

    said = grounds.check(nearby, row.text, by_user=True)
    return None if said.lacking else "the user"
