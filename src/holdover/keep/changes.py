"""Whether later words may change a memory. A hit only raises a doubt: it never removes anything."""

from __future__ import annotations

from holdover.keep.meaning import CHOICES, Meaning, stem
from holdover.lazy import pattern

_CLAUSE = pattern(r"[,;] | [-–—]+ |\. |\s(?:so|because|since|and|but)\s")
_WITHDRAWAL = r"""\b(?:forget|ignore|disregard|scrap|scratch|drop|cancel|never\ ?mind)\ (?:about\ )?
        (?:(?:what|everything|anything)\ i\ (?:\w+\ )?(?:said|told\ you|wrote|asked)
        |(?:the|that|my)\ (?:[\w-]+\ ){0,3}(?:rule|instruction|preference|ban|policy|memory)\b)
    |\bi\ (?:take\ back|(?:have\ )?changed\ my\ mind|was\ wrong\ about)|\bi've\ changed\ my\ mind
    |\b(?:no\ longer|doesn't|does\ not)\ (?:appl(?:y|ies)|holds?)\b
    |\b(?:rule|ban|policy)\ (?:[\w-]+\ ){0,4}is\ (?:lifted|gone|obsolete|outdated|over)\b"""
_WITHDRAWING = pattern(f"(?x){_WITHDRAWAL}")
_CHANGED = pattern(
    r"""(?x)\b(?:switched|migrated|ditched|abandoned|retired|discontinued|decommissioned|gave\ up\ on)\b
    |\b(?:we|i)(?:'ve|\ have)?\ (?:just\ )?(?:dropped|stopped\ \w+ing|got\ rid\ of|went\ back\ to)\b
    |\b(?:moved|changed|renamed|replaced|upgraded|downgraded|bumped)\b.*\b(?:to|from|off|with|by)\b
    |\b(?:has|have)\ (?:moved|changed)\b
    |\bno\ longer\ (?:use|need|want|support|ha(?:ve|s)\ to|on\b|at\b|in\b|run|deploy|require|exist|allow)
    |\b(?:(?:we|you|i)\ (?:don't|do\ not)|^don't|^do\ not|no\ need|we(?:'re|\ are)\ not)\ (?!see|get|have\ th)
        .*\bany\ ?more\b
    |\b(?:isn't|is\ not|aren't)\ (?:on|at|in|used|needed)\b.*\bany\ ?more\b
    |\bwe(?:\ now\ \w|(?:'re|\ are)\ now\ \w)|\bnow\ (?:uses|runs|lives|listens|requires)\b
    |(?:\bis|\bare|'s)\ now\ (?:on|at|in|called|named|allowed|\d)
    |(?:\bwe\ (?:use|deploy|run|host)|\bwe(?:'re|\ are)\ (?:on|using)|\b(?:uses|lives|listens)
        |(?:\bis|\bare|'s)\ (?:on|at|called|port))\ .*\b(?:now|these\ days|nowadays)\b
    |\b(?:you\ (?:can|may)|(?:ok|okay|fine)\ to)\ .*\b(?:now|again|from\ now\ on)\W*$
    |\byou\ (?:can|may)\ now\b"""
)
# Words of the report itself, and of when it happened.
_REPORTING = """last week month year yesterday today recently ago days these nowadays just off back been
    away over migrated ditched abandoned retired renamed replaced upgraded downgraded bumped stopped got rid
    went forget ignore disregard scrap scratch drop cancel what everything anything about rule instruction
    earlier before take wrong fine applies apply"""
_BESIDE_THE_POINT = frozenset(map(stem, _REPORTING.split()))


def reported(text: str) -> bool:
    """Whether the text tells of a change, or takes something back."""
    words = _plain(text)
    return bool(_WITHDRAWING.search(words)) or any(map(_CHANGED.search, _CLAUSE.split(words)))


def only_withdraws(text: str) -> bool:
    """Whether it takes something back, and puts nothing in its place."""
    clauses = _CLAUSE.split(_plain(text))
    return len(clauses) == 1 and bool(_WITHDRAWING.search(clauses[0]))


def may_change(later: Meaning, earlier: Meaning) -> bool:
    if later.topics.isdisjoint(earlier.topics) or later.repeats(earlier):
        return False
    if later.contradicts(earlier):
        return True
    words = _plain(later.text)
    if _WITHDRAWING.search(words):
        return bool((later.every - _BESIDE_THE_POINT) & earlier.every)
    reports = (Meaning(clause) for clause in _CLAUSE.split(words) if _CHANGED.search(clause))
    return any(_is_about(report, earlier) for report in reports)


def _is_about(report: Meaning, earlier: Meaning) -> bool:
    chosen = report.wanted & CHOICES
    if chosen and chosen <= earlier.wanted and report.refused.isdisjoint(earlier.wanted):
        return False  # "we switched to pnpm" bears out "use pnpm"
    if chosen and Meaning(" ".join(chosen)).topics & earlier.topics:
        return True
    named = {word for word in report.every - _BESIDE_THE_POINT if not word[0].isdigit()}
    shared = named & earlier.every
    return bool(shared) and 2 * len(shared) >= min(len(named), len(earlier.every))


def _plain(text: str) -> str:
    return text.lower().replace("’", "'").strip(". ")
