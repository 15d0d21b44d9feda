"""What the user typed: which prompts carry the task, what to quote of them, and the standing instructions."""

from __future__ import annotations

from collections.abc import Collection
from functools import lru_cache
from typing import Literal

from holdover.digest import pastes, questions
from holdover.digest.model import Piece, Quote
from holdover.digest.phrases import Phrases
from holdover.digest.prose import Sentence, clip, looks_pasted, sentences
from holdover.lazy import pattern
from holdover.model import ONLY_PASTED, Event
from holdover.rules import Rule
from holdover.vocabulary import GENERIC, STOP

Sort = Literal["greeting", "leaving", "assent", "chore", "task"]

SHORT = 90
WHOLE = 300
LONGEST_SENTENCE = 400
SAYS_SOMETHING = 45
PASTE = 1500  # a longer prompt is mostly not the user's own words


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_BY_NAME = r"\w+(?= (?:$|are|you|how|what|where))"
_GREETING = Phrases(
    Rule(
        "greeting by name",
        f"hi {_BY_NAME} | hey {_BY_NAME} | hello {_BY_NAME} | good morning {_BY_NAME}",
        ("hi claude ", "hey bot are you there "),
        rejects=("say goodbye ",),
    ),
    Rule(
        "greeting",
        """hi+ | hey+ | hello+ | hiya | yo | sup | howdy | hola | hallo | salut | bonjour | ciao | olá
        привет | 你好 | 您好 | 嗨 | こんにちは | 안녕하세요 | good (?:morning|afternoon|evening) | morning""",
        ("hiii ", "good evening "),
        rejects=("history ",),
    ),
    Rule(
        "filler round a greeting",
        "test(?:ing)? | ping | thanks | thank you | ok(?:ay)? | so | there | again | please",
        ("testing ", "thank you "),
        rejects=("tests ",),
    ),
    Rule(
        "small talk",
        """you (?:there|awake|around) | are you (?:there|awake|around) | anyone (?:there|home)
        how are you(?: doing)? | what ?s up | who are you""",
        ("are you there ", "what s up "),
        rejects=("are you sure ",),
    ),
    Rule(
        "asks to be caught up",
        """today | yesterday | earlier | last (?:time|night) | remind me | catch me up
        where (?:were we|are we|we were|(?:did )?we (?:le(?:ave|ft) off|stop))
        what (?:were we|we were|was i) (?:doing|working on)""",
        ("where did we leave off ", "what was i working on "),
        rejects=("where is the config ",),
    ),
    after=" ",
)
_LEAVING = _words("exit quit wq bye goodbye clear")
_ASSENT = _words(
    """y yes yeah yep yup ya sure ok okay k fine good great perfect nice cool awesome thanks thank you thx
    please pls do it this that them these those so go ahead on continue proceed carry keep going resume
    sounds looks lgtm right correct agreed approved let lets s us all both done now then and with the works
    worked sorry try again retry no nope start implement plan list
    pick up where we left off from"""
)
_CHORE = _words(
    "git commit commits push pull merge rebase checkout switch branch main master pr amend stash fetch"
)
_CHORE_FILLER = _ASSENT | _words(
    """can could we i a an to in into from up back get create open make new for of latest changes change
    everything
    put meaningful separate origin what have think need sure nothing there is first also request draft
    your my"""
)
_WORD = pattern(r"\w+")
_NUMBERED = pattern(
    r"(?i)(?:^|#|\b(?:do|option|number|item|no\.?|suggestions?|steps?|with|address|fix|handle|tackle"
    r"|pick|take) )(\d{1,2}(?:\s*(?:,|-|and|&)\s*#?\d{1,2})*|(?<=option )[A-D])(?![\w.%/]\w|\w)"
)
_OKAY = Phrases("okay | ok", after=r"\W+")
_GO_AHEAD = Phrases(
    Rule(
        "yes or no",
        "y | yes | yeah | yep | yup | sure | no | nope",
        ("yes, both", "nope"),
        rejects=("nothing works",),
    ),
    Rule(
        "accepts an offer",
        "do (?:it|that|this) | go ahead | please do | both | sounds good | let'?s do (?:it|that|this)",
        ("go ahead", "lets do that"),
        rejects=("do the migration",),
    ),
    Rule(
        "picks by position",
        r"the (?:first|second|third|last|former|latter)(?= one| option|\W*$)",
        ("the second one", "the latter."),
        rejects=("the first test fails",),
    ),
)
_WISH = Phrases(
    Rule(
        "asks politely",
        "please | can (?:you|we) | could (?:you|we) | let'?s | help me",
        ("could you add a test", "let's ship it"),
    ),
    Rule(
        "states a need",
        """i want | i need | i like | i'd (?:want|need|like) | i would (?:want|need|like)
        we (?:need|should|want)""",
        ("i'd like a dark mode", "we should cache it"),
        rejects=("it would need a cache",),
    ),
    Rule("labels a task", "task: | goal:", ("goal: faster builds",), rejects=("the task failed",)),
    after="",
)
_THEN = Phrases("okay | ok | now | then | also | and | so", after=r"\W+")
_VERB = Phrases(
    """add | fix | make | implement | write | create | update | remove | delete | rename | refactor | review
    check | find | investigate | build | move | change | replace | explain | debug | migrate | convert
    document"""
)
_CALLS_OFF = Phrases(
    Rule(
        "drops the work",
        """forget (?:about |the |it|that) | never ?mind | scrap | skip | drop (?:the|that|it) | cancel
        abandon | leave (?:it|that|the rest) | stop (?:here|there|now|working)""",
        ("forget about the cache", "stop here"),
        rejects=("stop the server",),
    ),
    Rule(
        "says it is not needed",
        "no need | not needed | don'?t (?:do|bother|need) | instead",
        ("don't bother", "use redis instead"),
        rejects=("don't touch the schema",),
    ),
    after="",
)
_DISPUTING = Phrases(
    Rule(
        "the fault remains",
        r"""still (?:there|fail\w*|broken|not|the same|get\w*|see\w*) | doesn'?t work | didn'?t work
        does not work | not seeing""",
        ("it is still failing", "that didn't work"),
        rejects=("it still works",),
    ),
    Rule("the reply is wrong", "not (?:correct|right|true|working) | wrong", ("that is not right",)),
    Rule(
        "takes the work back",
        "revert | undo | undid | try again",
        ("undo that",),
        rejects=("the undone items",),
    ),
)
_STILL_FAILING = Phrases(
    Rule(
        "a fix did not work",
        r"""still (?:\w+ ){0,3}(?:fail\w*|broken|crash\w*|hang\w*|errors?)
        still (?:there|not work\w*|the same|happen\w*)
        didn'?t (?:work|help|fix) | did not (?:work|help|fix) | same (?:error|problem|issue)""",
        ("still some test failures", "that didn't help"),
        rejects=("it still works",),
    )
)
_ANY_FAULT = STOP | GENERIC | {"test", "tests", "hmm", "nope"}
_DOUBTING = Phrases("no | nope | but | hm+ | wait | stop | actually")
_ASIDE = Phrases("btw | by the way | also | ps | oh and | one more thing")
_INQUIRING = Phrases("what | how | why | where | which | who | explain | tell me | show me | remind me")
_WORK_ASKED = Phrases(
    "add | fix | make | implement | write | create | update | remove | review | investigate | debug",
    before=r"(?:can|could|would) (?:you|we) (?:please )?",
)
_LOOKING = Phrases(
    r"review | audit | investigate | explore | research | analy[sz]\w+ | explain | compare | why"
)
_CHECKING = Phrases(r"tests? | build | lint\w* | ci | deploy\w*")
_TROUBLE = Phrases("error | fatal | panic | fail | exception", before="", after="")
_PROPOSAL = Phrases(
    Rule(
        "says what could be done",
        "i can | i could | i would | i'd | we (?:can|could|should) | you (?:can|could|should)",
        ("we could cache it",),
        rejects=("i cannot tell",),
    ),
    Rule("recommends", "recommend | suggest | propose", ("i suggest a queue",)),
)
_ADVISING = Phrases(
    Rule(
        "an error's order",
        """make sure | ensure | be sure | always | never | do not | use | try | run | consider | you must
        you should""",
        ("run npm install to fix this",),
        rejects=("running the tests",),
    ),
    Rule(
        "an error's plea",
        "please (?:make sure|ensure|use|try|run|see|report|contact|update|upgrade)",
        ("please report this bug",),
        rejects=("please fix this",),
    ),
)
_PERSONAL = Phrases("i | we | my | our | me | us")
_KEEP = "(?:go with|stick with|use|keep)"
_CHOICE = Phrases(
    Rule(
        "settles on something",
        f"let'?s {_KEEP} | we'?ll {_KEEP} | i'll {_KEEP} | ill {_KEEP} | go with(?<=^go with)",
        ("let's stick with sqlite", "go with redis"),
        rejects=("does it go with redis",),
    ),
    Rule(
        "reports a decision",
        """i decided | we decided | i've decided | i have decided | we've decided | we have decided
        decision(?<=^decision)(?=:)""",
        ("we decided on redis", "decision: redis"),
        rejects=("the decision: yours",),
    ),
)
_MARKS = pattern(r"[#>|*•-]+ |\d{1,2}[.)|] ?\|? ?")
_POLITE = Phrases(
    "okay | ok | hi | hey | hello | so | now | also | please | can (?:you|we) | could (?:you|we) | let'?s",
    after=r"\b[,.! ]*",
)


def sort(prompt: str) -> Sort:
    if len(prompt) > SHORT + 30:
        return "task"
    words = _WORD.findall(prompt.lower())
    spaced = " ".join(words) + " "
    if len(words) == 1 and words[0] in _LEAVING:
        return "leaving"
    if not words or not _GREETING.strip(spaced):
        return "greeting"
    if _ASSENT.issuperset(words):
        return "assent"
    # A key for a menu, a shell habit or a mistyped slash command.
    if (
        len(words) == 1
        and words[0].isascii()
        and words[0].isalpha()
        and (len(words[0]) < 3 or prompt[:1] == "/")
    ):
        return "chore"
    other = [word for word in words if word not in _CHORE and word not in _CHORE_FILLER]
    if not _CHORE.isdisjoint(words) and len(other) <= len(words) // 7:
        return "chore"
    return "task"


def worded(request: Event) -> str:
    """What to quote from: what was typed, with its slash command, or else what was pasted."""
    text: str = request.data.get("pasted") or request.text if request.text == ONLY_PASTED else request.text
    return f"{request.data['command']} {text}" if "command" in request.data else text


def calls_off(prompt: str) -> bool:
    return bool(_CALLS_OFF.search(prompt[:500].lower()))


def only_asks(prompt: str) -> bool:
    """Whether it asks to be told something, rather than for work."""
    words = _ASIDE.strip(prompt[:WHOLE].lower()).lstrip(" ,:")
    if len(prompt) > WHOLE or _WORK_ASKED.search(words):
        return False
    return "?" in words or "？" in words or bool(_INQUIRING.match(_POLITE.strip(words)))


def asks_to_look(prompt: str) -> bool:
    """Whether it asks for a review or an explanation, and names no test or build."""
    words = prompt[:WHOLE].lower().partition("\n")[0]
    return bool(_LOOKING.search(words)) and not _CHECKING.search(words)


def is_aside(prompt: str) -> bool:
    return bool(_ASIDE.match(prompt[:SHORT].lower()))


def reports_fault_remains(prompt: str, reply: str) -> bool:
    """Whether the fault that the reply was about is still there. One that is named must be in the reply."""
    first = prompt[:WHOLE].lower().replace("\n", ". ").partition(". ")[0]
    if not (found := _STILL_FAILING.search(first)):
        return False
    named = [
        word for word in _WORD.findall(first[: found.start()]) if len(word) > 2 and word not in _ANY_FAULT
    ]
    return not named or any(word in reply.lower() for word in named)


def disputes(prompt: str) -> bool:
    """Whether a prompt casts doubt on the reply before it."""
    words = prompt[:WHOLE].lower()
    return bool(_DOUBTING.match(words) or _DISPUTING.search(words))


def quote(prompt: str, at: int, reply: str = "", apart: Collection[str] = ()) -> Quote:
    """The user's own sentences: a short prompt whole, else the opening and those that ask for something.

    What the user has copied from the `reply` before is quoted only as what they point at. The sentences in
    `apart` have lines of their own.
    """
    every = sentences(prompt)
    own = [s for s in _own(every) if not _is_advice(s, prompt)]
    own = own or [s for s in every if s.text.strip('`~"')][:1] or list(every)
    pointed_at = [s for s in every[:1] if s.kind == "quote" or echoes(s.bare, reply)]
    own = [s for s in own if not echoes(s.bare, reply) and s not in pointed_at] or own
    whole = sum(len(sentence.text) for sentence in own) <= WHOLE and len(own) <= 5
    pieces = [Piece(s.place, 0, clip(s.text, 140)) for s in pointed_at if s not in own]
    said = 0
    for number, sentence in enumerate(own if len(own) <= 16 else own[:10] + own[-6:]):
        rank = 0 if whole or said < SAYS_SOMETHING else _rank(sentence, number, own)
        if rank and sentence.verbatim in apart:
            continue
        pieces.append(Piece(sentence.place, rank, clip(sentence.text, LONGEST_SENTENCE)))
        if not sentence.text.endswith(":"):
            said += len(sentence.text)
        elif number < 3 and (shown := _pasted_after(sentence, every, own)):
            pieces.append(Piece(shown.place, rank, clip(shown.text, 140)))
            said += SAYS_SOMETHING
    best_first = sorted(dict.fromkeys(pieces), key=lambda piece: (piece.rank, piece.place))
    return Quote(at, sorted(best_first[:8]))


def _is_advice(sentence: Sentence, prompt: str) -> bool:
    """Whether a pasted error says what to do. That is not what the user asks for."""
    return bool(_ADVISING.match(sentence.own_words)) and _letters(sentence.text) not in _typed(prompt)


@lru_cache(maxsize=1)
def _typed(prompt: str) -> str:
    return _letters(pastes.without(prompt))


def _rank(sentence: Sentence, number: int, own: list[Sentence]) -> int:
    if _asks(sentence):
        return 1 if number < 3 or sentence in own[-3:] else 2
    if number < 4:
        return 2
    return 4 if sentence is own[-1] else 3


def _pasted_after(lead: Sentence, every: tuple[Sentence, ...], own: list[Sentence]) -> Sentence | None:
    """The line that "I get this error:" needs: the first that names an error, or else the first."""
    later = every[lead.place + 1 : lead.place + 30]
    first = next((s for s in later[:3] if len(s.text) > 12), None)
    if first is None or first in own:
        return None
    return next(
        (s for s in later if s not in own and len(s.text) > 12 and _TROUBLE.search(s.text.lower())), first
    )


def _asks(sentence: Sentence) -> bool:
    words = sentence.own_words
    return "?" in words or bool(_WISH.search(words) or _VERB.match(_THEN.strip(words)))


def echoes(sentence: str, reply: str) -> bool:
    """Whether the user copied a sentence from the agent's reply, as shown without Markdown's marks."""
    return len(sentence) > 30 and _letters(sentence) in _letters(reply)


@lru_cache(maxsize=4)
def _letters(text: str) -> str:
    return "".join(text.replace("`", "").replace("*", "").split())


def _own(every: tuple[Sentence, ...]) -> list[Sentence]:
    """Once pasted output has begun, a line counts as the user's only if it addresses someone."""
    own: list[Sentence] = []
    pasting = False
    for sentence in every:
        if looks_pasted(sentence):
            pasting = bool(own) and sentence.kind != "quote"
        elif not pasting or _asks(sentence) or _PERSONAL.search(sentence.own_words):
            own.append(sentence)
            pasting = False
    return own


def _is_go_ahead(prompt: str) -> bool:
    return bool(_GO_AHEAD.match(_OKAY.strip(prompt.lower())))


def _numbers(prompt: str) -> str:
    """The items that a prompt picks by their numbers or letters."""
    if "option" not in prompt.lower() and not any(map(str.isdigit, prompt)):
        return ""
    return found[1] if (found := _NUMBERED.search(prompt)) else ""


def may_need_context(prompt: str) -> bool:
    return len(prompt) < 25 or (len(prompt) <= 2 * SHORT and bool(_is_go_ahead(prompt) or _numbers(prompt)))


def context(prompt: str, earlier: list[Event]) -> Quote | None:
    """What a prompt points at in the replies before it (latest first): items, a question or an offer."""
    if (numbers := _numbers(prompt)) and (items := numbered_items(numbers, earlier)):
        return items
    reply, kind = earlier[0], sort(prompt)
    if not _is_go_ahead(prompt) and kind in ("chore", "greeting", "leaving"):
        return None
    if asked := questions.find(reply.text):
        return Quote.of(reply.at, clip(asked.text))
    if _is_go_ahead(prompt):
        every = sentences(reply.text)
        proposals = [s for s in every[-4:] if s.kind == "text" and _PROPOSAL.search(s.own_words)]
        if closing := questions.offer_in(every) or (proposals[-1] if proposals else None):
            return Quote.of(reply.at, clip(closing.text))
    return None


def numbered_items(numbers: str, earlier: list[Event]) -> Quote | None:
    """The items with these numbers, from the latest reply that lists them all."""
    names = [name for name in _WORD.findall(numbers.lower()) if name != "and"]
    if "-" in numbers and len(names) == 2 and all(map(str.isdigit, names)):
        names = [str(number) for number in range(int(names[0]), int(names[1]) + 1)]
    for reply in earlier if len(names) > 1 else earlier[:1]:
        found: dict[str, Sentence] = {}
        for sentence in sentences(reply.text):
            opening = _WORD.findall(sentence.text[:20].lower().replace("option ", ""))[:1]
            listed = (
                sentence.first and not sentence.depth and sentence.kind != "code" and len(sentence.text) > 8
            )
            if listed and opening and opening[0] in names:
                found[opening[0]] = sentence
        if found and len(found) == len(set(names)):
            items = sorted(found.values(), key=lambda sentence: sentence.place)[:5]
            return Quote(reply.at, [Piece(item.place, 0, clip(item.text, 150)) for item in items])
    return None


def choices(prompt: str) -> list[str]:
    if len(prompt) > PASTE or not _CHOICE.search(prompt.lower()):
        return []
    stated = (s for s in sentences(prompt) if s.is_prose and not s.text.endswith("?") and len(s.text) > 20)
    return [clip(sentence.text) for sentence in stated if _CHOICE.search(sentence.own_words)]


def without_preamble(sentence: str) -> str:
    """A request without the marks and the polite words that open it."""
    rest, before = sentence, ""
    while rest != before:
        mark = None if rest[:1].isalpha() else _MARKS.match(rest)
        before, rest = rest, rest[mark.end() :] if mark else rest
        rest = rest[len(rest.lower()) - len(_POLITE.strip(rest.lower())) :]
    return rest if len(rest) > 12 else sentence
