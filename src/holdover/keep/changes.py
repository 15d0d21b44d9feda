"""Whether later words may change a memory. A hit only raises a doubt: it never removes anything.

The words must tell of a change, and be about the memory. The plainer the one, the less the other has to be.
The patterns match lower case.
"""

from __future__ import annotations

from functools import lru_cache

from holdover.keep.meaning import FAMILY, Meaning, is_prohibition, stem
from holdover.lazy import pattern
from holdover.rules import Rule, any_of


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


_CLAUSE = pattern(r"[,;] | [-–—]+ |\. |\s(?:so|because|and|but)\s")
_WITHDRAWING = any_of(
    Rule(
        "forget what I said",
        r"(?<!n't )(?<!not )(?<!dont )(?<!never )\b(?:forget|ignore|disregard|scrap|scratch|drop|cancel"
        r"|never ?mind) (?:about )?(?:(?:what|everything|anything) i (?:\w+ )?(?:said|told you|wrote|asked)"
        r"|(?:the|that|my) (?:[\w-]+ ){0,3}(?:rule|instruction|preference|ban|policy|memory|thing)\b)",
        matches=("forget what i said about tabs", "drop the squash rule"),
        rejects=("don't forget the rule",),
    ),
    Rule(
        "a change of mind",
        r"\bi(?:'ve| have)? (?:take back|changed my mind|was wrong about)",
        matches=("i've changed my mind",),
        rejects=("i changed my branch",),
    ),
    Rule(
        "it no longer applies",
        r"\b(?:no longer|doesn't|does not) (?:appl(?:y|ies)|holds?)\b",
        matches=("that no longer applies",),
        rejects=("that no longer compiles",),
    ),
    Rule(
        "a ban is lifted",
        r"\b(?:rule|ban|policy|freeze) (?:\S+ ){0,4}is (?:lifted|gone|obsolete|outdated|over)\b"
        r"|\blift(?:ed|ing) (?:the|that|my)\b",
        matches=("the ban on mocks is lifted", "i'm lifting the freeze"),
        rejects=("the rule is simple",),
    ),
)
# Something has been given up.
_ENDED = any_of(
    Rule(
        "given up",
        r"\b(?:ditched|dropped|abandoned|retired|discontinued|decomm?issioned|banned|sunset|ripped out"
        r"|gave up|got rid|uninstalled|stopped \w+ing|(?:moved|migrated|switched) (?:off|away)|(?:good)?bye"
        r"|no more|enough with|quit \w+ing)\b",
        matches=("we ditched jest", "we moved off heroku"),
        rejects=("we moved the file",),
    ),
    Rule("stop doing it", r"^stop \w+ing\b", matches=("stop using yarn",), rejects=("stop the server",)),
    Rule(
        "it is gone",
        r"\b(?:is|are|'s|was|were|got|been) (?:gone|dead|over|closed|removed|deleted|cancell?ed|deprecated"
        r"|legacy|history|shut \w+|turned off)\b",
        matches=("staging was shut down",),
        rejects=("staging was slow",),
    ),
    Rule(
        "no longer used",
        r"\bno longer (?:use|need|want|support|ha(?:ve|s) to|on\b|at\b|in\b|run|deploy|require|exist|allow)",
        matches=("we no longer use redis",),
        rejects=("it no longer crashes",),
    ),
    Rule(
        "not any more",
        r"(?:\bnot|n'?t|\bno) (?!see|get|work|show).*\bany ?(?:more|longer)\b",
        matches=("we don't use redis anymore",),
        rejects=("it doesn't work anymore",),
    ),
)
# Something has taken another's place, or another value.
_REPLACED = any_of(
    Rule(
        "one for another",
        r"\b(?:switched|migrated|moved|changed|renamed|replaced|swapped|ported|converted|rewrote|rewritten"
        r"|adopted|became)\b",
        matches=("we switched to pnpm",),
        rejects=("switch to pnpm",),
    ),
    Rule(
        "another value",
        r"\b(?:upgraded|downgraded|bumped|raised|lowered|increased|reduced|cut|cutover)\b",
        matches=("we raised the limit to 120",),
        rejects=("raise the limit",),
    ),
    Rule(
        "taken over, or gone back",
        r"\b(?:(?:took|taken) over|(?:went|gone|is|are) (?:back|up|down|over) to)\b",
        matches=("dana took over releases", "we went back to npm"),
        rejects=("go back to the list",),
    ),
    Rule(
        "a move is complete",
        r"\b(?:(?:finished|done) \w+ing|(?:migration|port|move|switch) is)\b",
        matches=("we finished porting it", "the migration is done"),
    ),
    Rule("an arrow", r"->|→", matches=("npm -> pnpm",)),
)
_GIVING_UP = pattern(r"\b(?:renamed|replaced|replacing|swapped) (?:out |the |our )?([\w.-]+)")
# It is so from some time on.
_SINCE = pattern(
    r"(?<!^)(?<!right )(?<!for )\bnow\b|\b(?:these days|nowadays|at this point|as of|in future|going forward"
    r"|from (?:here|today)|starting (?:today|this|next)|permanently|for good"
    r"|since (?:the|last|yesterday|\w+day))\b"
)
_PERMITTING = pattern(
    r"\b(?:is|are|'s) (?:now )?(?:fine|ok|okay|allowed|permitted|fair game)\b"
    r"|\b(?:you|we) (?:can|may)\b.*\b(?:now|again)\b|\bfeel free\b"
)
# How the work is going, a plan, an addition or an exception. None of them changes a memory.
_OTHER_TALK = pattern(
    r"\b(?:pass(?:es|ing)?|green|works|working|fail\w*|flaky|faster|slower|cleaner|improved|fixed|also"
    r"|as well|exception|this (?:one|once|time)|considered|thinking (?:of|about)|will|should be)\b|\btoo\W*$"
)
# Words of the report itself, and of when it happened.
_OF_THE_REPORT = _stems(
    """last week month year yesterday today recently ago days these nowadays just off back been away over out
    migrated ditched abandoned retired renamed replaced upgraded downgraded bumped stopped got rid went forget
    ignore disregard scrap scratch drop cancel what everything anything about rule instruction earlier before
    take wrong fine applies apply since thing"""
)
# Any talk about code has these, so one of them alone does not make it talk about a memory.
_EVERYDAY = _stems(
    """code file folder test function method class type module package library component script command tool
    config api endpoint query table db server client error bug line change commit branch merge push pr pull
    request main staging prod production deploy build release version app service user page data name message
    log docs check update create delete remove edit set work task new default first next one two per through
    not allow support handle store live manage require target limit time job feature install dependency key
    call open close read send show return value project done after or"""
)


@lru_cache(maxsize=1024)  # it is asked again for each memory that is near
def reported(text: str) -> bool:
    """Whether the text tells of a change, or takes something back."""
    words = _plain(text)
    if _WITHDRAWING.search(words):
        return True
    signs = (_ENDED, _REPLACED, _SINCE, _PERMITTING)
    return any(sign.search(words) for sign in signs) and not _OTHER_TALK.search(words)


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
    if not reported(words):
        return False
    if _WITHDRAWING.search(words):
        return bool(_shared(later, earlier))
    if _names_a_rival(later, earlier) or _gives_another_number(later, earlier):
        return True
    return any(_changes(clause, earlier) for clause in _CLAUSE.split(words))


def speaks_against(words: str, memory: Meaning) -> bool:
    """Clause by clause, so that taking one thing back does not reach what the next clause names."""
    clauses = _CLAUSE.split(_plain(words))
    return Meaning(words).contradicts(memory) or any(may_change(Meaning(each), memory) for each in clauses)


def has_the_subject_of(later: Meaning, earlier: Meaning) -> bool:
    """Whether each is mostly about what the other is, in more than everyday words."""
    shared = later.topics & earlier.topics
    return not shared <= _EVERYDAY and 2 * len(shared) >= max(len(later.topics), len(earlier.topics))


def _names_a_rival(later: Meaning, earlier: Meaning) -> bool:
    chosen = {FAMILY[word] for word in earlier.wanted if word in FAMILY}
    return any(FAMILY.get(word) in chosen for word in later.wanted - earlier.wanted)


def _gives_another_number(later: Meaning, earlier: Meaning) -> bool:
    new, old = _numbers(later), _numbers(earlier)
    return bool(old and new - old and _shared(later, earlier) - old)


def _changes(clause: str, earlier: Meaning) -> bool:
    said = Meaning(clause)
    shared = _shared(said, earlier)
    if not shared:
        return False
    is_named = len(shared) > 1 or not shared <= _EVERYDAY
    if _PERMITTING.search(clause):
        return is_named and is_prohibition(earlier.text)
    if _ENDED.search(clause):
        return is_named and not shared <= earlier.refused
    if not (_REPLACED.search(clause) or _SINCE.search(clause)):
        return False
    if tools := shared & FAMILY.keys() & said.wanted & earlier.wanted:
        # "We switched to pnpm" bears out "use pnpm", and "we replaced pnpm" does not.
        return any(stem(word) in tools for word in _GIVING_UP.findall(clause))
    own = said.every - _OF_THE_REPORT - _numbers(said)
    return is_named and 3 * len(shared) >= min(len(own), len(earlier.every))


def _shared(later: Meaning, earlier: Meaning) -> set[str]:
    return (later.parts - _OF_THE_REPORT) & earlier.parts


def _numbers(meaning: Meaning) -> set[str]:
    return {word for word in meaning.every if word[0].isdigit()}


def _plain(text: str) -> str:
    return text.lower().replace("’", "'").strip(". ")
