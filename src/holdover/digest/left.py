"""What a closing reply, or the user, says is left to do."""

from __future__ import annotations

from dataclasses import field

from holdover.digest.lists import listed_under
from holdover.digest.phrases import Phrases
from holdover.digest.prose import Sentence, clip, sentences
from holdover.lazy import pattern
from holdover.light import light_dataclass
from holdover.rules import Rule

MOST = 8
_UNTICKED = pattern(r"[-*+] \[ \] +([^\n]+?)(?= +[-*+] \[[ xX]\]|$)")
_SLASH_COMMAND = pattern(r"(?<![\w/.)\]}>~*:-])/([a-z][\w:.-]{2,60}\w)(?![\w/])")
_REMAINING = Phrases(
    Rule(
        "heads what remains",
        r"""remaining(?: (?:work|tasks?|steps?|items?|to-?dos?))? | still (?:to do|open|missing|left|needed)
        still (?:outstanding|pending|remaining)
        (?:what'?s |what is )?left(?: to do)? | what remains | to-? ?dos?
        not (?:yet )?(?:done|implemented)(?: yet)?
        pending(?: (?:work|tasks?))? | outstanding | open items""",
        ("remaining: retries", "what's left:", "todo"),
        rejects=("remaining failures are old", "left the cache alone"),
    ),
    Rule(
        "the same in other languages",
        """осталось(?: сделать)? | noch (?:offen|zu tun) | pendientes? | reste à faire | falta
        待办(?:事项)? | 剩余(?:工作|任务)? | 残り(?:の作業|のタスク)? | 남은 작업""",
        ("осталось:", "noch offen: runbook", "待办："),
        rejects=("осталось немного",),
    ),
    after=r"\s*(?:[:：]|$)",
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
    Rule(
        "the same in other languages",
        """дальше | далее | следующи\\w+ шаг\\w* | als nächstes | nächster schritt | (?:el )?siguiente paso
        (?:la )?prochaine étape | 下一步\\w* | 接下来\\w* | 次は\\w*""",
        ("дальше посмотрю пул", "als nächstes prüfe ich den pool", "下一步检查连接池"),
        rejects=("als test reicht das",),
    ),
)
_WOULD_NEXT = Phrases(r"i(?: would| will|'d|'ll) \w+(?: .{1,60})? next", after=r"\W*$")
_UNDONE = Phrases(
    Rule(
        "has not got to it",
        """i (?:have|did) ?n[o']t (?:yet )?(?:got|gotten|get) (?:around )?to
        still needs? (?:doing|writing|work|to be (?:done|written|added|implemented))""",
        ("i haven't gotten to the retries yet", "the retries still need doing"),
        rejects=("it still needs a token",),
    )
)
_FAILED_TO = "(?:could ?n[o']t|was ?n[o']t able to|was unable to|have ?n[o']t)"
_STUCK = Phrases(
    Rule(
        "gave up on the task",
        rf"""i {_FAILED_TO} (?:yet )?(?:find|found|identif\w+) (?:the|its|a) (?:root )?(?:cause|bug|fix)
        i {_FAILED_TO} (?:fix|finish|solve|get (?:it|this) to)\b | no luck (?:so far|yet)""",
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
_ACHIEVED = Phrases(
    Rule(
        "reports work",
        r"""done | complete\w* | ready | works | pass\w* | green | now | (?:is|are) (?:in|there|up)
        fixed | committed | pushed | merged | (?:^|i |i've |we |have |been |is |are )\w{2,}ed
        wrote | made | built | nothing (?:needed|to (?:do|change|fix))""",
        ("all done", "added the index", "the worker is in place"),
        rejects=("my best guess is the pool", "причину не нашёл"),
    )
)
_NOT_A_REPORT = Phrases(
    "will | later | yet | todo | not | never | didn'?t | haven'?t | still | i read | looked (?:at|into)"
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


@light_dataclass
class Left:
    """`items` remain of the task. A `suggestion` is a possible step, and leaves nothing open."""

    items: list[str] = field(default_factory=list)
    suggestion: str | None = None


def by_agent(reply: str) -> Left:
    every = sentences(reply)
    items = _unticked(every) or listed_under(every, _REMAINING)
    prose = [sentence for sentence in every[-12:] if sentence.is_prose and not sentence.text.endswith("?")]
    intended = [sentence for sentence in prose if _says_next(sentence)]
    stuck = [s for s in prose if _STUCK.search(s.own_words) or _UNDONE.search(s.own_words)]
    by_itself = [sentence for sentence in intended if stuck or " i" in f" {sentence.own_words[:8]}"]
    items += [clip(sentence.verbatim, 200) for sentence in (by_itself or stuck)[:1]]
    suggested = [clip(sentence.verbatim, 200) for sentence in intended] or listed_under(every, _NEXT)
    return Left(items[:MOST], suggested[0] if suggested and not items else None)


def _says_next(sentence: Sentence) -> bool:
    words = sentence.own_words
    return bool(_INTENDING.match(words) or _WOULD_NEXT.search(words)) and not words.endswith((":", "："))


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


def reports_work(reply: str) -> bool:
    """Whether it says that something was achieved. One that cannot be read does not."""
    return any(_ACHIEVED.search(sentence.own_words) for sentence in sentences(reply)[:20])


def achievements(report: str) -> str:
    """Without the sentences that name a thing only to say that it is still to come."""
    return " ".join(each.text for each in sentences(report) if not _NOT_A_REPORT.search(each.own_words))


def commands(reply: str) -> list[str]:
    """The slash commands that a reply names, as a workflow does with its next step."""
    return list(dict.fromkeys(_SLASH_COMMAND.findall(reply[-2000:])))[:6] if "/" in reply else []
