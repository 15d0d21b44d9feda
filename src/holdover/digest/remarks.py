"""What the agent says in passing that outlasts its turn: a decision, a dead end, a cause, work put off."""

from __future__ import annotations

from functools import lru_cache
from itertools import zip_longest

from holdover.digest.lists import listed_under
from holdover.digest.phrases import Phrases
from holdover.digest.prose import Sentence, clip, sentences
from holdover.digest.replies import HEDGE, announces
from holdover.rules import Rule

MOST = 4  # of one kind, from one text
BARE_CLAIM = 40  # characters; "The problem is clear." leaves it to the next sentence to say what it is
_EDGE = r"(?:\b|(?<=[\u3040-\u9fff])|(?=[\u3040-\u9fff]))"  # of a word; Chinese and Japanese mark none

_CHOSE = Phrases(
    "decided | chose | opted | settled on | went with | go with",
    before=r"\b(?:(?:i|we)(?:'ve| have)? (?!go)|(?:i'll|we'll|i will|let's) (?=go))",
)
_DECISION = Phrases(
    r"going with\b | decided\b | decisions?: \S | key decisions?: \S | design decisions?: \S"
    r" | went with\b | chose\b | opted (?:for|to)\b | settled on\b",
    after="",
)
_USE = "(?:'ll| will)? (?:use|used)"
_DO_INSTEAD = r"\w+ .{3,80} instead(?! of)"
_INSTEAD = Phrases(
    Rule(
        "takes another way",
        rf"""i switched to | we switched to | and switched to | so i{_USE} | so we{_USE}
        i'll {_DO_INSTEAD} | i will {_DO_INSTEAD} | we'll {_DO_INSTEAD} | we will {_DO_INSTEAD}""",
        ("so we will use polling", "i'll poll the table instead"),
        rejects=("it returns none instead", "i'll open the view instead of the log"),
    ),
    Rule(
        "decides, in other languages",
        r"решили? | выбрали? | entschieden | decid(?:í|imos) | décidé | 决定 | 改用 | ことにしました",
        ("решил использовать опрос", "ich habe mich für polling entschieden", "决定改用轮询"),
        rejects=("решение простое",),
    ),
    before=_EDGE,
    after=_EDGE,
)
_DOES_NOT = r"(?:does ?n[o']t|did ?n[o']t|do ?n[o']t|won'?t|will not|can'?t|cannot) "
_NO_USE = f"{_DOES_NOT}(?:work|be used)"
_IN_VAIN = rf"(?:, but|\bbut (?:it|that|this|the|they)|first but|{_NO_USE}|failed|no luck|t help)"
_BECAUSE = (
    r"(?= (?:through|behind|under|here|because|since|for (?:us|this)|with (?:our|this))|[:;]|.{0,80},? so )"
)
_TRIED = Phrases(
    Rule(
        "was tried in vain",
        rf"""tried (?!to (?:run|fetch|install|call|open|read)).{{3,160}}{_IN_VAIN}
        made no difference | had no effect""",
        ("i tried a bigger pool, but it still hangs", "raising the timeout made no difference"),
        rejects=("i tried it and it works",),
    ),
    Rule(
        "is ruled out",
        r"""ruled out | dead[- ]end | not (?:viable|feasible|an option) | isn'?t (?:viable|feasible|an option)
        gave up on | abandoned (?:the|it|that) | so that'?s out(?! of)""",
        ("that ruled out the cache", "listen/notify is a dead end"),
        rejects=("it is an option",),
    ),
)
_USELESS_HERE = Phrases(
    Rule(
        "cannot work here",
        f"work{_BECAUSE} | be used{_BECAUSE}",
        ("listen/notify does not work through pgbouncer",),
        rejects=("the button does not work", "if it doesn't work, tell me"),
    ),
    before=_EDGE + _DOES_NOT,
    after=_EDGE,
)
_USELESS = Phrases(
    Rule(
        "cannot work",
        "won't work | wont work | will not work | can't work | cant work | cannot work | did ?n[o']t help",
        ("a mutex won't work",),
        rejects=("the button does not work",),
    ),
    Rule(
        "the same in other languages",
        """не (?:работает (?:через|с|под)|помогл?[оаи]?|подходит) | funktioniert (?:mit|über) .{1,40} nicht
        hat nicht geholfen | no funciona (?:con|a través) | ne fonctionne pas avec | 行不通""",
        ("listen не работает через pgbouncer", "listen 在 pgbouncer 下行不通"),
        rejects=("кнопка не работает",),
    ),
    before=_EDGE,
    after=_EDGE,
)
_MENDED = Phrases("i fixed | i've fixed | (?:is|are) (?:now )?fixed | works now | now works")
_DECISIONS_HEADING = Phrases(
    "decisions | key decisions | design decisions | decided", after=r"(?: made)?\s*:?$"
)
_DEAD_ENDS_HEADING = Phrases(
    "dead ends | what did ?n[o']t work | failed (?:approaches|attempts) | ruled out | rejected approaches",
    after=r"\s*:?$",
)
_SUPPOSING = Phrases("if | when | whether | unless | in case | why | let me | may | might")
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
        f"root cause(?:{_IS}|:) | caused by(?<!not caused by)",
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
_EXCUSING = Phrases(
    Rule(
        "the failure is not this work's",
        "pre-?existing | unrelated | not (?:related to|caused by) | already fail\\w* | existing failures?",
        ("the two failures are pre-existing", "it is not caused by this change"),
        rejects=("it is caused by this change",),
    )
)
_ADMITTING = Phrases(
    r"fail\w* | error | could ?n[o']t | can'?t | cannot | unable | denied | refused | rejected"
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
    return len(sentence.text.encode()) > 15 and not sentence.bare.endswith(":")


def _under(text: str, heading: Phrases, *signs: str) -> list[str]:
    """A text without any of the signs is not taken apart."""
    return listed_under(sentences(text), heading) if any(sign in _plain(text) for sign in signs) else []


def decisions(text: str) -> list[str]:
    found = _under(text, _DECISIONS_HEADING, "decis", "decided")
    for sentence in filter(_is_whole, _statements(text, _CHOSE, _DECISION, _INSTEAD)):
        words = sentence.own_words
        if _CHOSE.search(words) or _DECISION.match(words) or _INSTEAD.search(words):
            found.append(clip(sentence.verbatim))
    return list(dict.fromkeys(found))[:MOST]


def dead_ends(text: str, *, by_user: bool = False) -> list[str]:
    """What was tried in vain, or ruled out. A user who says that something does not work reports a bug."""
    is_about_a_bug = by_user or ("not work because" in _plain(text) and _MENDED.search(_plain(text)))
    cues = [_TRIED] if is_about_a_bug else [_TRIED, _USELESS_HERE, _USELESS]
    found = _under(text, _DEAD_ENDS_HEADING, "dead ends", "t work", "approaches", "attempts", "ruled out")
    for sentence in filter(_is_whole, _statements(text, *cues)):
        words = sentence.own_words
        if any(phrases.search(words) for phrases in cues) and not _SUPPOSING.search(words):
            found.append(clip(sentence.verbatim))
    return list(dict.fromkeys(found))[:MOST]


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


def excuses_failure(reply: str) -> bool:
    return any(
        _EXCUSING.search(s.own_words) and _ADMITTING.search(s.own_words)
        for s in _statements(reply, _EXCUSING)
    )


def admits_failure(reply: str) -> bool:
    return bool(_ADMITTING.search(_plain(reply)))


def put_off(reply: str) -> str | None:
    """The first sentence that says what was left for later."""
    stated = (s for s in _statements(reply, _PUT_OFF) if s.kind != "heading" and _is_whole(s))
    return next((clip(s.verbatim, 200) for s in stated if _PUT_OFF.search(s.own_words)), None)


def is_about(remark: str, text: str) -> bool:
    """Whether a text names two of the things that a remark does."""
    names = {word for word in (word.strip("`*.,:;()") for word in remark.lower().split()) if len(word) > 4}
    return sum(map(text.lower().__contains__, names)) >= min(2, len(names))
