"""Whether a query asks what was done, rather than for work to go on with."""

from __future__ import annotations

import time

from holdover import vocabulary
from holdover.find.search import dates
from holdover.find.search.words import tokens

_DOING = frozenset(
    """do did done doing work worked working happened accomplish accomplished achieve achieved ship shipped
    finish finished up""".split()  # noqa: SIM905
)
_ASKING = frozenset(["what", "summarize", "summarise", "summary", "recap", "standup"])
_FILLER = vocabulary.STOP | frozenset(
    ["get", "got", "tell", "show", "give", "remind", "list", "far", "since", "everything", "stand"]
)
_QUESTION_AFTER_WHAT = frozenset(["did", "have", "was", "were", "happened", "got", "has", "ve", "d", "all"])


def period_asked_about(query: str) -> tuple[float, float | None] | None:
    """From when and until when, for "what did I do yesterday?". "What we did yesterday" names work."""
    words = tokens(query.lower())
    spans, rest = dates.extract(words, time.time())
    said = set(rest)
    if not spans or said.isdisjoint(_ASKING) or not said <= _DOING | _ASKING | _FILLER:
        return None
    following = rest[rest.index("what") + 1 :][:1] if "what" in said else []
    is_a_question = bool(following) and following[0] in _QUESTION_AFTER_WHAT and not said.isdisjoint(_DOING)
    if not (is_a_question or said & (_ASKING - {"what"})):
        return None
    begun = [span for span in spans if span[0] <= time.time()] or spans
    if len(begun) > 2:  # a month with no year, which is the latest
        begun = [max(begun)]
    return min(start for start, _ in begun), None if "since" in said else max(end for _, end in begun)
