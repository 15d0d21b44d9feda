"""The user's standing instructions: finding them, and telling how long they hold."""

from __future__ import annotations

from holdover.digest.phrases import Phrases
from holdover.digest.prose import looks_pasted, sentences
from holdover.digest.requests import PASTE
from holdover.rules import Rule

STEERS = 15  # prompts for which an instruction holds unless it is worded to last
ERRAND = 3  # and one that only adds to its request: "make sure the toggle is used too"

_LEAD = Phrases(
    Rule(
        "an interjection",
        "no | nope | ok | okay | also | and | but | oh | btw | please | just",
        ("no, use tabs",),
        rejects=("no new files",),
    ),
    Rule(
        "a label", "note | important | actually | one more thing | rule | reminder", ("important: use tabs",)
    ),
    after=r"\b(?! (?:new|more)\b)\W*",
)
_KNOW = r"(?! (?:know|think|see|understand|recall|remember|have|get|we|you|i|they)\b)"
# How a sentence starts, past its lead.
_FORBIDDING = Phrases(
    Rule(
        "forbids",
        f"never(?! ?mind) | do not{_KNOW} | don'?t{_KNOW} | avoid | under no circumstances",
        ("don't touch the schema",),
        rejects=("never mind", "don't know why"),
    ),
    Rule("holds for good", "always | from now on | going forward", ("from now on use tabs",)),
)
_HABIT = r"(?:always|never|only use|prefer|use .{1,40} (?:not|here)|do(?: not|n'?t) (?:want|use))"
_DIRECTING = Phrases(
    Rule(
        "insists",
        r"remember\b | make sure | be sure | ensure | you (?:must|should (?:always|never|not))",
        ("make sure it builds", "you should never force-push"),
        rejects=("you should look at this",),
    ),
    Rule(
        "says what to use",
        r"only \w | stick (?:to|with) | prefer | use\s | keep (?!going)",
        ("stick with pytest", "keep the api stable"),
        rejects=("keep going",),
    ),
    Rule(
        "sets a limit",
        r"""stop \w+ing | leave .{2,60} (?:alone|as is|untouched) | no (?:new|more)\b
        stay (?:away|out|off) | hands off""",
        ("leave the schema alone", "no new dependencies"),
        rejects=("stop the server",),
    ),
    Rule(
        "wants to be asked",
        """ask (?:me )?(?:before|first) | check with (?:me )?(?:before|first)
        tell (?:me )?(?:before|first)""",
        ("ask me before you push",),
        rejects=("tell me why",),
    ),
    Rule(
        "keeps a step for themselves",
        r"""(?:i'll|i will|let me) (?:do the |handle the |take care of )?(?:merg|push|commit|deploy|releas)
        (?:i'll|i will) \w+ .{0,40}myself | leave (?:the )?\w+ (?:to|for) me""",
        ("i'll do the merging", "leave the commit to me"),
        rejects=("i'll think about it",),
    ),
    Rule(
        "binds every case",
        r"all .{2,40} must\b | every .{2,40} must\b | each .{2,40} must\b",
        ("every route must check the token",),
        rejects=("all tests pass",),
    ),
    Rule(
        "states a habit",
        f"we {_HABIT} | i {_HABIT}",
        ("we never squash", "i prefer tabs"),
        rejects=("we use it daily",),
    ),
    Rule(
        "always or never, in other languages",
        r"nunca\b | siempre\b | niemals\b | immer\b | jamais\b | toujours\b",
        ("nunca uses sudo",),
        rejects=("immersive mode",),
    ),
    after="",
)
_CORRECTING = Phrases("also | no | actually", after=r"\b.{3,80}, not\s")
# How a later clause starts.
_AFTER_A_MARK = Phrases("always | never | do not | only stop", before="[,;:—-] (?:please )?")
_IN_A_CLAUSE = Phrases(
    "always | never | do not | don'?t",
    before=r"(?:[,;:—-]|\band|\bbut|\bso) (?:please )?",
    after=r" (?:ever|forget|touch|change|use|add|commit|push|edit|modify|run|delete)\b",
)
_ANYWHERE = Phrases(
    Rule("holds from now on", "from now on | going forward", ("use tabs from now on",)),
    Rule(
        "must or must not be",
        """must (?:not|never|always|stay|remain) | off[- ]limits | should (?:not|never|always) be
        prefer not | rather not | (?:is|are) frozen (?:until|till|for)""",
        ("the api must stay stable", "vendor/ is off-limits"),
        rejects=("it must be the cache",),
    ),
    Rule(
        "orders in Chinese or Japanese",
        "不要 | 必须 | 总是 | 永远 | 务必 | 禁止 | しないで | 必ず",
        ("不要改数据库", "必ずテストして"),
    ),
    before="(?<![a-z])",
    after=r"(?:(?<![a-z])|\b)",
)
_OPINION = Phrases("i think | i believe | it seems | it looks like", after=r"\b.*\bthat\b")
_ERRAND = Phrases(r"make sure | be sure | ensure", after=r"(?! (?:to|you|we)\b)")
_LASTING = Phrases("always | never | must | now on")
_CONDITION = Phrases("always | never | ever | without | unless | until | now on")
_BAN = Phrases(
    "do not | don'?t", after=r" (\w+)(?: (?:the|any|an?|my|our|it|this|that)\b)?(?: ([\w./-]*\w))?"
)
_LEAVE = Phrases(
    "you (?:can|may) | go ahead and | feel free to | it's (?:ok|okay|fine) to | let's | now", after=" "
)
_ASKING_FOR = Phrases("commit | push | merge | deploy | release")
# Small words of languages that are written in the same letters as English.
_FOREIGN = frozenset(
    """el los las que por para una con sin la le les des une pas est sans nicht der das und bitte kein keine
    ein eine não uma sem non di che gli senza niet het geen nie inte ikke jangan yang""".split()  # noqa: SIM905
)
REMARK = 300  # characters of a prompt that is quoted because it cannot be read


def find(prompt: str, *, opening: bool) -> list[str]:
    """Sentences that say how the work is to be done, and so still hold later.

    A long `opening` prompt is likely to be a specification, and a long later one a pasted review.
    """
    found = []
    every = sentences(prompt)
    for sentence in every:
        if not sentence.is_prose or not 8 <= len(sentence.text) <= 300 or sentence.text.endswith(("?", ":")):
            continue
        if not (opening or sentence.first) and sentence.kind == "item" and len(prompt) > PASTE / 2:
            continue  # it argues one point of a review
        own = len(prompt) <= PASTE or sentence.block in (0, every[-1].block)
        stands = _directs(sentence.own_words) if own else opening and _forbids(sentence.own_words)
        if stands and not looks_pasted(sentence):
            found.append(sentence.verbatim)
    return found[:8]


def _forbids(words: str) -> bool:
    return bool(_FORBIDDING.match(_LEAD.strip(words)))


def _directs(words: str) -> bool:
    start = _LEAD.strip(words)
    if _FORBIDDING.match(start) or _DIRECTING.match(start) or (", not" in words and _CORRECTING.match(words)):
        return True
    if _AFTER_A_MARK.search(words) or _IN_A_CLAUSE.search(words):
        return True
    return bool(_ANYWHERE.search(words)) and not _OPINION.match(start)


def unreadable(prompt: str) -> list[str]:
    """The sentences of a short prompt that are not in English. Any of them may be an instruction."""
    found = []
    for sentence in sentences(prompt) if len(prompt) <= REMARK else ():
        words = sentence.own_words
        other_letters = 0 if words.isascii() else sum(c.isalpha() and not c.isascii() for c in words)
        is_foreign = other_letters > 3 or not _FOREIGN.isdisjoint(words.split())
        if is_foreign and len(sentence.text) >= 8 and "?" not in sentence.text and not looks_pasted(sentence):
            found.append(sentence.verbatim)
    return found


def permissions(prompt: str) -> list[str]:
    """The sentences that may lift a ban of an earlier session's. `is_lifted` tells whether one does."""
    if len(prompt) > REMARK:
        return []
    starts = ((sentence, _LEAD.strip(sentence.bare.lower())) for sentence in sentences(prompt))
    return [sentence.bare for sentence, start in starts if _LEAVE.match(start) or _ASKING_FOR.match(start)]


def outlasts_session(instruction: str) -> bool:
    words = instruction.lower()
    return "for now" not in words and (bool(_LASTING.search(words)) or not _ERRAND.match(_LEAD.strip(words)))


def has_lapsed(instruction: str, number: int, prompts: int) -> bool:
    """Whether an instruction in the session's prompt `number` was for work that is long past."""
    words, age = instruction.lower(), prompts - number
    if "for now" in words:
        return age > 1
    if number <= 2 or age <= ERRAND or _forbids(words) or _LASTING.search(words):
        return False
    return age > STEERS or "t forget " in words or bool(_ERRAND.match(_LEAD.strip(words)))


def is_lifted(instruction: str, prompt: str) -> bool:
    """Whether a later prompt asks for, or allows, just what a plain "don't" forbade."""
    words = instruction.lower().replace("’", "'")
    if len(prompt) > PASTE or not (ban := _BAN.search(words)) or _CONDITION.search(words):
        return False
    verb, thing = ban[1], ban[2] if ban[2] not in ("yet", "anything", "for", "or", "and") else None
    for sentence in sentences(prompt) if (thing or verb) in prompt.lower() and verb != "forget" else ():
        start = _LEAD.strip(sentence.bare.lower())
        said = _LEAVE.strip(start)
        if not sentence.is_prose or "?" in said or "not " in said or "n't" in said or _forbids(said):
            continue
        allows = verb == "touch" and start != said  # whatever is done to a thing touches it
        if (said.startswith(verb) or (allows and thing)) and (thing or verb) in said:
            return True
    return False
