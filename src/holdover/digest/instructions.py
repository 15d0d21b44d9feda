"""The user's standing instructions: finding them, and telling how long they hold."""

from __future__ import annotations

from holdover.digest.phrases import Phrases
from holdover.digest.prose import looks_pasted, sentences
from holdover.digest.requests import PASTE

_LEAD = Phrases(
    """no | nope | ok | okay | also | and | but | oh | btw | please | just | note | important | actually
    one more thing | rule | reminder""",
    after=r"\b(?! (?:new|more)\b)\W*",
)
_KNOW = r"(?! (?:know|think|see|understand|recall|remember|have|get|we|you|i|they)\b)"
# How a sentence starts, past its lead.
_FORBIDDING = Phrases(
    rf"""always | never(?! ?mind) | do not{_KNOW} | don'?t{_KNOW} | avoid | from now on | going forward
    under no circumstances"""
)
_HABIT = r"(?:always|never|only use|prefer|use .{1,40} (?:not|here)|do(?: not|n'?t) (?:want|use))"
_DIRECTING = Phrases(
    rf"""remember\b | make sure | be sure | ensure | only \w | stick (?:to|with) | stop \w+ing | prefer
    keep (?!going) | leave .{{2,60}} (?:alone|as is|untouched) | no (?:new|more)\b | stay (?:away|out|off)
    ask (?:me )?(?:before|first) | check with (?:me )?(?:before|first) | tell (?:me )?(?:before|first)
    all .{{2,40}} must\b | every .{{2,40}} must\b | each .{{2,40}} must\b | hands off
    we {_HABIT} | i {_HABIT} | use\s | you (?:must|should (?:always|never|not))
    nunca\b | siempre\b | niemals\b | immer\b | jamais\b | toujours\b""",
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
    r"""from now on | going forward | must (?:not|never|always|stay|remain) | off[- ]limits
    should (?:not|never|always) be | prefer not | rather not
    不要 | 必须 | 总是 | 永远 | 务必 | 禁止 | しないで | 必ず""",
    before="(?<![a-z])",
    after=r"(?:(?<![a-z])|\b)",
)


def find(prompt: str, *, opening: bool) -> list[str]:
    """Sentences that say how the work is to be done, and so still hold later.

    A long `opening` prompt is likely to be a specification, and a long later one a pasted review.
    """
    found = []
    every = sentences(prompt)
    for sentence in every:
        if not sentence.is_prose or not 8 <= len(sentence.text) <= 300 or sentence.text.endswith(("?", ":")):
            continue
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
    return _AFTER_A_MARK.occur_in(words) or _IN_A_CLAUSE.occur_in(words) or _ANYWHERE.occur_in(words)


def is_rule(instruction: str) -> bool:
    """Whether an instruction is worded to last, rather than to steer the step at hand."""
    words = instruction.lower()
    return _forbids(words) or any(word in words for word in ("always", "never", "must", "now on"))
