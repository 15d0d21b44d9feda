"""The front: the threads that wait for the user, beside what happened lately."""

from itertools import islice

from holdover.brief.loops import NEEDS
from holdover.model import Need
from holdover.server.page import counting, days, standing
from holdover.server.page.request import PER_GROUP, PER_PAGE, PageRequest
from holdover.store import sessions
from holdover.store.viewer import UNRESTRICTED


def view(page: PageRequest) -> str:
    """The newest of each need; or a page of one need, or of those that were marked done."""
    shown = page.choice("show", "", *NEEDS, "dismissed")
    size, state = PER_PAGE if shown else PER_GROUP, "dismissed" if shown == "dismissed" else "open"
    groups = []
    seen: dict[int, Need] = {}
    with standing.open_loops(page) as every:
        for name in [shown] if shown else NEEDS:
            needs = [need for need in NEEDS if name in (need, "dismissed")]
            found = list(islice(every.newest(needs, state=state, before=page.before), size + 1))
            seen |= {stored.number: loop.need for stored, loop in found}
            if found:
                more = page.after(found[:size][-1][0]) if shown else page.but(show=name)
                groups.append((name, [loop for _, loop in found[:size]], more if found[size:] else None))
    return page.render(
        "front.html",
        shown=shown,
        groups=groups,
        counts=counting.count(page, seen),
        lately=days.lately(page),
        any_session=bool(groups) or sessions.exist(page.db, UNRESTRICTED),
    )
