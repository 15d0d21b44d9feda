"""What a closing reply, or the user, says is left to do."""

from __future__ import annotations

from dataclasses import dataclass, field

from holdover.digest.lists import listed_under
from holdover.digest.phrases import Phrases
from holdover.digest.prose import Sentence, clip, sentences
from holdover.lazy import pattern
from holdover.rules import Rule

MOST = 8
_UNTICKED = pattern(r"[-*+] \[ \] +([^\n]+?)(?= +[-*+] \[[ xX]\]|$)")
_SLASH_COMMAND = pattern(r"(?<![\w/.)\]}>~*:-])/([a-z][\w:.-]{2,60}\w)(?![\w/])")
_REMAINING = Phrases(
    Rule(
        "heads what remains",
        r"""remaining(?: (?:work|tasks?|steps?|items?|to-?dos?))? | still (?:to do|open|missing|left|needed)
        (?:what'?s |what is )?left(?: to do)? | what remains | to-? ?dos?
        not (?:yet )?(?:done|implemented)(?: yet)?
        pending(?: (?:work|tasks?))? | outstanding | open items""",
        ("remaining: retries", "what's left:", "todo"),
        rejects=("remaining failures are old", "left the cache alone"),
    ),
    after=r"\s*(?::|$)",
)
_NEXT = Phrases(
    Rule(
        "heads what could follow",
        r"(?:suggested |recommended )?next(?: steps?| up)? | up next | follow-?ups?",
        ("next steps:", "next: deploy it"),
        rejects=("next to the cache",),
    ),
    after=r"\s*(?::|$)",
)
_INTENDING = Phrases(
    Rule(
        "says what it would do next",
        r"""next,? (?:i|we)(?: would| will|'d|'ll| need to| should) | (?:the|my|our) next step (?:is|would be)
        (?:i|we) still (?:need|have) to""",
        ("next i would look at the pool", "the next step is the runbook"),
        rejects=("next time it works",),
    ),
)
_FAILED_TO = "(?:could ?n[o']t|was ?n[o']t able to|was unable to|have ?n[o']t)"
_STUCK = Phrases(
    Rule(
        "gave up on the task",
        rf"""i {_FAILED_TO} (?:yet )?(?:find|found|identif\w+) (?:the|its|a) (?:root )?(?:cause|bug|fix)
        i {_FAILED_TO} (?:fix|finish|solve|get (?:it|this) to)\b""",
        ("i could not find the cause", "i wasn't able to fix it"),
        rejects=("i could not find any other callers",),
    ),
)
_ALL_DONE = Phrases(
    Rule(
        "nothing is left",
        r"""nothing (?:is |else is )?(?:left|remains)
        no (?:remaining|open|more) (?:tasks|items|to-?dos|work|steps)
        all (?:\w+ ){0,3}(?:tasks|items|steps|to-?dos) (?:are |have been )?(?:now )?(?:done|complete\w*)
        everything (?:on the list )?is (?:now )?(?:done|complete)""",
        ("all three tasks are done", "nothing is left to do"),
        rejects=("all tests pass",),
    )
)
_LATER = Phrases(
    Rule(
        "the user puts a step off",
        r"tomorrow | next (?:session|time) | on monday | when (?:i'm|i am|i get|we're|we get) back",
        ("tomorrow we add the dead-letter table",),
        rejects=("the next page is slow",),
    )
)
_WE = Phrases("we | let'?s | i'll | i will")


@dataclass
class Left:
    """`items` remain of the task. A `suggestion` is a possible step, and leaves nothing open."""

    items: list[str] = field(default_factory=list)
    suggestion: str | None = None


def by_agent(reply: str) -> Left:
    every = sentences(reply)
    items = _unticked(every) or listed_under(every, _REMAINING)
    prose = [sentence for sentence in every[-12:] if sentence.is_prose and not sentence.text.endswith("?")]
    intended = [s for s in prose if _INTENDING.match(s.own_words) and not s.bare.endswith(":")]
    stuck = [sentence for sentence in prose if _STUCK.search(sentence.own_words)]
    by_itself = [sentence for sentence in intended if stuck or " i" in f" {sentence.own_words[:8]}"]
    items += [clip(sentence.verbatim, 200) for sentence in (by_itself or stuck)[:1]]
    suggested = [clip(sentence.verbatim, 200) for sentence in intended] or listed_under(every, _NEXT)
    return Left(items[:MOST], suggested[0] if suggested and not items else None)


def _unticked(every: tuple[Sentence, ...]) -> list[str]:
    """But not those of a test plan that is only shown, as in a pull request's text."""
    found = []
    for sentence in every:
        if sentence.kind == "heading" and "test plan" in sentence.own_words:
            break
        if sentence.is_prose and "[ ]" in sentence.text:
            found += [clip(item, 160) for item in _UNTICKED.findall(sentence.text)]
    return found


def by_user(prompt: str) -> str | None:
    """A step that the user named for another day."""
    if len(prompt) > 400 or not _LATER.search(prompt.lower()):
        return None
    for sentence in sentences(prompt):
        words = sentence.own_words
        if _LATER.search(words) and _WE.search(words) and words.count(" ") >= 4 and "?" not in words:
            return clip(sentence.verbatim, 200)
    return None


def is_nothing(reply: str) -> bool:
    return bool(_ALL_DONE.search(reply[:600].lower()) or _ALL_DONE.search(reply[-400:].lower()))


def commands(reply: str) -> list[str]:
    """The slash commands that a reply names, as a workflow does with its next step."""
    return list(dict.fromkeys(_SLASH_COMMAND.findall(reply[-2000:])))[:6] if "/" in reply else []
