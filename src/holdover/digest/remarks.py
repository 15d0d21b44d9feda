"""What the agent says in passing that outlasts its turn: a decision, a fault's cause, work put off."""

from __future__ import annotations

from functools import lru_cache
from itertools import zip_longest

from holdover.digest.phrases import Phrases
from holdover.digest.prose import Sentence, clip, sentences
from holdover.digest.replies import HEDGE, announces
from holdover.rules import Rule

BARE_CLAIM = 40  # characters; "The problem is clear." leaves it to the next sentence to say what it is

_CHOSE = Phrases(
    "decided | chose | opted | settled on | went with | go with",
    before=r"\b(?:(?:i|we)(?:'ve| have)? (?!go)|(?:i'll|we'll|i will|let's) (?=go))",
)
_DECISION = Phrases(
    r"going with\b | decided\b | decisions?: \S | key decisions?: \S | design decisions?: \S", after=""
)
_IS = r"(?: is| was)\b(?! not\b)"
_CAUSE = Phrases(
    Rule(
        "says what the fault is",
        f"""the issue{_IS} | the problem{_IS} | the bug{_IS} | the cause{_IS}
        the real (?:issue|problem|bug|cause){_IS}""",
        ("the problem was a stale lock",),
        rejects=("the problem is not the lock",),
    ),
    Rule(
        "names a cause",
        f"root cause(?:{_IS}|:) | caused by",
        ("root cause: a stale lock",),
        rejects=("looking for the root cause now",),
    ),
    after="",
)
_EUREKA = Phrases("found the | i found the | i see the", after=r" (?:issue|problem|bug|cause|culprit)\b")
_NOT_YET = r"(?!run|test|verif|commit|push|found|find|seen?)\w.{0,120} yet"
_PUT_OFF = Phrases(
    Rule(
        "was put off",
        """deferred (?:to|for|until) | intentionally deferred | deliberately deferred | out of scope
        for a follow-up | for later""",
        ("paging is left for a follow-up",),
        rejects=("the import is deferred",),
    ),
    Rule(
        "is a known gap",
        "known limitation | still (?:do|does) not (?:support|include|handle)",
        ("it still does not handle refunds",),
    ),
    Rule(
        "is not done yet",
        f"i did(?: not|n't) {_NOT_YET} | i have(?: not|n't) {_NOT_YET}",
        ("i haven't added paging yet",),
        rejects=("i have not run the tests yet",),
    ),
)


@lru_cache(maxsize=1)
def _plain(text: str) -> str:
    return text.lower().replace("**", "").replace("’", "'")


def _statements(text: str, *cues: Phrases) -> list[Sentence]:
    """Most texts hold none of the cues, and are never taken apart."""
    words = _plain(text)
    for phrases in cues:
        if phrases.search(words):
            return [s for s in sentences(text) if s.is_prose and not s.text.endswith("?")]
    return []


def _is_whole(sentence: Sentence) -> bool:
    return len(sentence.text) > 20 and not sentence.bare.endswith(":")


def decisions(text: str) -> list[str]:
    stated = filter(_is_whole, _statements(text, _CHOSE, _DECISION))
    return [clip(s.verbatim) for s in stated if _CHOSE.search(s.own_words) or _DECISION.match(s.own_words)][
        :3
    ]


def cause(reply: str) -> str | None:
    """The first sentence that says, as a fact, why something went wrong."""
    stated = _statements(reply, _CAUSE, _EUREKA)
    for sentence, following in zip_longest(stated, stated[1:]):
        words = sentence.own_words
        if not (_CAUSE.search(words) or _EUREKA.match(words)):
            continue
        told = following if len(words) <= BARE_CLAIM else sentence
        if told and told.place <= sentence.place + 1 and _is_a_finding(told):
            return clip(told.verbatim)
    return None


def _is_a_finding(sentence: Sentence) -> bool:
    words = sentence.own_words
    unsure = HEDGE.search(words) or announces(words) or "let me" in words
    return sentence.kind == "text" and _is_whole(sentence) and len(words) > BARE_CLAIM and not unsure


def put_off(reply: str) -> str | None:
    """The first sentence that says what was left for later."""
    stated = (s for s in _statements(reply, _PUT_OFF) if s.kind != "heading" and _is_whole(s))
    return next((clip(s.verbatim, 200) for s in stated if _PUT_OFF.search(s.own_words)), None)


def is_about(remark: str, text: str) -> bool:
    """Whether a text names two of the things that a remark does."""
    names = {word for word in (word.strip("`*.,:;()") for word in remark.lower().split()) if len(word) > 4}
    return sum(map(text.lower().__contains__, names)) >= min(2, len(names))
