"""How many threads wait, by what they need.

The store lists those that may. Only a look at each tells, and that is too much for every view. So what was
seen is remembered: a view looks at those that are new or have changed, and at a few of the others again.
"""

import time
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from holdover.model import Need
from holdover.server.page import standing
from holdover.server.page.request import PageRequest
from holdover.store import browse, sessions
from holdover.store.browse import Filed

AGAIN = 12
SECONDS = 0.5  # for one view. After a large sync, the next ones go on counting

# For one store and viewer. Those that were looked at longest ago come first.
_last: tuple[object, dict[Filed, Need | None]] = (None, {})


@dataclass
class Counts:
    found: Counter[str]
    is_whole: bool

    def of(self, *groups: str) -> str:
        return f"{sum(self.found[group] for group in groups):,}{'' if self.is_whole else '+'}"


def count(page: PageRequest, just_seen: dict[int, Need]) -> Counts:
    """By need, and those that were marked done as `dismissed`. `just_seen` is by session number."""
    global _last  # noqa: PLW0603
    whose, filed = (page.db.path, page.viewer), browse.filed_loops(page.db)
    remembered, still_filed = _last[1] if _last[0] == whose else {}, set(filed)
    known = {each: need for each, need in remembered.items() if each in still_filed}
    known |= {each: just_seen[each[0]] for each in filed if each[0] in just_seen}
    again = list(islice((each for each in known if each[0] not in just_seen), AGAIN))
    deadline = time.monotonic() + SECONDS
    with standing.open_loops(page) as every:
        for each in [*(each for each in filed if each not in known), *again]:
            stored = sessions.by_number(page.db, page.viewer, each[0])
            loop = every.of(stored) if stored else None
            known.pop(each, None)
            known[each] = loop.need if loop else None
            if time.monotonic() > deadline:
                break
    _last = (whose, known)
    groups = (need if state == "open" else state for (_, state, _), need in known.items() if need)
    return Counts(Counter(groups), len(known) == len(filed))
