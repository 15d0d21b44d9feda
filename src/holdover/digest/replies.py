"""What the agent wrote: the passages of a reply, a plan or a summary that are worth quoting."""

from __future__ import annotations

from collections.abc import Collection

from holdover.digest import questions
from holdover.digest.model import Piece, Quote
from holdover.digest.phrases import Phrases
from holdover.digest.prose import Sentence, clip, sentences
from holdover.lazy import pattern
from holdover.model import Event, Line
from holdover.rules import Rule

MOST_PIECES = 16
OPENING = 50  # characters; a shorter start, such as "All tests pass.", says too little alone

_FILLER = Phrases(
    Rule(
        "exclaims",
        r"""done | all done | perfect | excellent | great | good \w+ | excellent \w+ | great \w+
        that's a (?:great|good) \w+ | updated | ready for the next \w+""",
        ("perfect!", "good catch."),
        rejects=("updated the lock file.",),
    ),
    Rule(
        "agrees",
        r"""got it | sure | ok(?:ay)? | understood | i see(?: the \w+)? | you're (?:absolutely )?right
        exactly | now i (?:have|see|understand) [^,:;]{0,40}""",
        ("you're absolutely right!", "now i see the whole picture."),
        rejects=("i see two writers on one file.",),
    ),
    Rule(
        "a heading that names no subject",
        """summary(?: of .{1,25})? | changes(?: made)? | key changes(?: made)? | the changes(?: made)?
        what (?:i )?(?:changed|did) | details | overview | notes? | final state | verification
        context | new files | modified files | files (?:changed|modified)""",
        ("summary of the work", "files changed:"),
        rejects=("changes to the schema",),
    ),
    Rule(
        "only leads in",
        r"here(?:'s| is| are)\b.{0,45} | below is\b.{0,45} | that's why | for example | you can verify",
        ("here's what i found:",),
        rejects=("for example, a cart can be empty.",),
    ),
    after=r"\W*$",
)
_UNDONE = (
    "(?:yet )?(?:been )?"
    "(?:run|tested|verified|committed|pushed|done|implemented|fixed|addressed|finished|deployed|applied)"
)
_FAILED_TO = " ?n[o']t (?:able to )?(?:run|test|verify|commit|push|finish|reproduce|fix)"
_LEFT_OPEN = Phrases(
    Rule(
        "was not done",
        f"""not {_UNDONE} | could{_FAILED_TO} | did{_FAILED_TO} | was{_FAILED_TO} | have{_FAILED_TO}
        unable to""",
        ("not yet deployed", "i couldn't run the tests"),
        rejects=("it did not matter",),
    ),
    Rule(
        "is held up",
        "blocked (?:on|by) | waits? for | you(?:'ll| will)? need to",
        ("blocked on the review", "you'll need to log in"),
    ),
    Rule(
        "remains",
        """still (?:needs?|fails?|failing|open|missing|broken|to do|pending) | remains? (?:to be|open)
        left to do""",
        ("one test still fails",),
        rejects=("it still works",),
    ),
)
_UNSETTLED = Phrases(
    Rule(
        "has yet to end",
        r"""still (?:running|in progress|pending|fails|failing|open|unknown) | blocked (?:on|by)
        (?:is|are) (?:now )?running in the background | not (?:yet )?(?:fixed|resolved|verified|tested)
        will help (?:us )?(?:identify|find|diagnose) | once (?:ci|the \w+) (?:finishes|completes|is back)""",
        ("ci is still running", "the flake is not fixed"),
        rejects=("it still works",),
    )
)
_WHAT_NEXT = Phrases(
    r"next\W | todo\W | remaining\W | follow-up\W | caveat\W | re-?run | restart | try\s", after=""
)
_WENT = r"\b.{0,40}\b(?:pass\w*|green|clean|fail\w*)"
_OUTCOME = Phrases(
    Rule(
        "how the checks went",
        rf"tests?{_WENT} | checks?{_WENT} | lint\w*{_WENT} | build{_WENT} | ci{_WENT}",
        ("the tests all pass", "ci is green"),
        rejects=("i added tests",),
    ),
    Rule(
        "was delivered",
        r"committed | pushed | merged | deployed | verified | pr (?:\S+ )?(?:created|opened|is)",
        ("pushed to main", "pr #12 opened"),
        rejects=("uncommitted edits",),
    ),
    Rule(
        "concludes",
        r"""root cause | the (?:key )?(?:fix|issue|problem|cause|bug) (?:is|was) | recommend\w* | in short
        bottom line | this means""",
        ("the fix is a lock",),
        rejects=("the issue tracker",),
    ),
)
_STATUS = pattern(
    r"(?:all|both|the)? ?(?:\d+ )?(?:tests?|checks?|lint\w*|build)\b.{0,60}\b(?:pass\w*|clean"
    r"|green)\b.{0,30}$"
)
_PRESSING = Phrases(
    Rule(
        "heads what is grave",
        r"critical | blocking | blockers? | recommend\w* | findings",
        ("critical issues",),
        rejects=("minor issues",),
    ),
    Rule(
        "heads what is left",
        "remaining | deferred | next | to ?do | not (?:done|fixed)",
        ("next steps",),
        rejects=("done",),
    ),
)
_TRANSITION = Phrases("now | next | first | okay | ok | good | great", after=r"\W+")
_LEAD_IN = Phrases("let me(?! know) | let's | i'll now | i'm going to | i need to")
_CAPTION = pattern(
    r"(?:now|next),? (?:the|for|to|on)\b|(?:now )?\w{3,}(?<!th)ing (?:the|a|an|it|all|with|for|x)\b"
)
_STATEMENT = pattern(
    r"\b(?:is|are|was|were|has|have|will|should|can)\b|\b(?:work|pass|fail|fix|succeed|show)(?:e?s|ed)?\b"
)
HEDGE = Phrases(
    Rule(
        "goes by appearances",
        "looks? like | seems? | appears?",
        ("it looks like a race",),
        rejects=("look at the log",),
    ),
    Rule(
        "guesses",
        "probably | likely | maybe | perhaps | might | i think | i suspect | must have | could be",
        ("it is probably the cache",),
        rejects=("it is the cache",),
    ),
)
_PENDING = pattern(
    r"(?:pending(?: tasks?)?|remaining(?: work| tasks?)?|next steps?|to ?do|open items?)\s*(?::\s*(.*)|$)"
)
_NOTHING = pattern(r"(?:none|no |nothing|n/a|all .{0,40}(?:complete|done))")
_PLAN_WORD = pattern(r"(?i)^(?:implementation )?plan\s*[:—–-]\s*")


def quote(reply: str, at: int, taken: Collection[int] = (), *, briefly: bool = False) -> Quote | None:
    """What a reply says was done or found. `taken` are the places of sentences that are shown elsewhere.

    `briefly` keeps to its opening.
    """
    every = sentences(reply)
    offer = questions.offer_in(every)
    ranked: list[tuple[int, Sentence, list[Sentence]]] = []  # with the sentences that introduce it
    above: list[Sentence] = []
    said = siblings = 0
    for sentence in every:
        if briefly and said >= 2 * OPENING:
            break
        if sentence.kind in ("code", "quote") or sentence is offer:
            continue
        if sentence.first:
            still = [intro for intro in above if _stands_under(sentence, intro)]
            above, siblings = still, siblings + 1 if len(still) == len(above) else 0
        if _introduces(sentence, every):
            above, siblings = [*above, sentence], 0
        elif sentence.place not in taken and not says_nothing(sentence):
            rank = 0 if said < OPENING else _rank(sentence, every, above, siblings)
            said += 10 if _STATUS.match(sentence.own_words) else len(sentence.text)
            intros = [s for s in above if not _FILLER.match(s.own_words) and s.place not in taken][-2:]
            ranked.append((rank, sentence, intros))
            if sentence.kind == "item" and sentence.first:
                above = [*above, sentence]
    pieces: dict[int, Piece] = {}
    for rank, sentence, intros in sorted(ranked, key=lambda entry: (entry[0], entry[1].place))[:MOST_PIECES]:
        for intro in intros:
            pieces.setdefault(intro.place, Piece(intro.place, rank, clip(intro.text, 170), introduces=True))
        pieces[sentence.place] = Piece(sentence.place, rank, clip(sentence.text, 260 if rank < 3 else 170))
    if not pieces and not taken:
        prose = sorted((sentence for sentence in every if sentence.is_prose), key=says_nothing)
        return Quote.of(at, clip(prose[0].text)) if prose else None
    return Quote(at, sorted(pieces.values())) if pieces else None


def says_nothing(sentence: Sentence) -> bool:
    words = sentence.own_words
    return (
        bool(_FILLER.match(words))
        or questions.is_courtesy(sentence)
        or (sentence.kind == "text" and announces(words))
    )


def _following(sentence: Sentence, every: tuple[Sentence, ...]) -> Sentence | None:
    return every[sentence.place + 1] if sentence.place + 1 < len(every) else None


def _introduces(sentence: Sentence, every: tuple[Sentence, ...]) -> bool:
    """A heading or a lead-in, which is worth quoting only with something that stands under it."""
    following = _following(sentence, every)
    if following is None:
        return False
    if sentence.kind == "row":
        return following.kind == "code" and following.text[:1] == "|"  # the columns' names
    if sentence.kind == "item" and following.kind == "code":
        return False
    if sentence.kind == "heading":
        return following.kind != "code" or len(sentence.bare) < 40
    return sentence.bare.endswith(":") and (following.kind != "code" or len(sentence.bare) < 60)


def _stands_under(sentence: Sentence, intro: Sentence) -> bool:
    if intro.text[:1] == "#":
        return sentence.kind != "heading" or _level(sentence) > _level(intro)
    if intro.kind == "row":
        return sentence.kind == "row"
    if intro.kind == "item":
        bullet_under_number = sentence.text[:2] in ("- ", "* ") and intro.text[:2] not in ("- ", "* ")
        return sentence.depth > intro.depth or bullet_under_number
    listed = sentence.kind in ("item", "row") or sentence.depth > 0
    return listed or (sentence.block == intro.block + 1 and sentence.kind != "heading")


def _level(heading: Sentence) -> int:
    return len(heading.text) - len(heading.text.lstrip("#")) or 7


def _rank(sentence: Sentence, every: tuple[Sentence, ...], above: list[Sentence], siblings: int) -> int:
    words = sentence.own_words
    if _LEFT_OPEN.search(words) or _WHAT_NEXT.match(words):
        return 1
    pressing = any(_PRESSING.search(intro.own_words) for intro in above if intro.kind != "item")
    if sentence.kind in ("item", "row") or sentence.depth:
        nested = sentence.depth > 0 and not (above and above[-1].bare.endswith(":") and siblings < 2)
        if not sentence.first:
            return 5
        rank = 4 if nested else 2
        has_sections = bool(above) and sum(each.kind == "heading" for each in every) > 2
        if siblings > 4 or (siblings and has_sections):  # something of each section before more of one
            rank += 1
        return rank - 1 if pressing else rank
    sums_up = sentence.block == every[-1].block and every[sentence.place - 1].kind in ("item", "row")
    if sums_up or _OUTCOME.search(words):
        return 1
    if sentence.block in (every[0].block, every[-1].block):
        return 2 if sentence.first or sentence.block == every[0].block else 3
    return 3 if sentence.first else 4


def caveat(reply: str) -> str | None:
    """The last sentence that says that something is held up, or has yet to end."""
    if not _UNSETTLED.search(reply.lower()):
        return None
    found = [s for s in sentences(reply) if s.kind == "text" and _UNSETTLED.search(s.own_words)]
    return clip(found[-1].verbatim, 160) if found else None


def closes_turn(last: Event) -> bool:
    if last.kind != "reply":
        return False
    final = last.data["final"] if "final" in last.data else not leads_into_work(last.text)
    return bool(final) and not breaks_off(last.text)


def leads_into_work(reply: str) -> bool:
    """Whether a reply that is not marked as final announces a tool call."""
    every = sentences(reply)
    if not every or every[-1].kind != "text":
        return False
    words = every[-1].own_words
    caption = (
        len(reply) < 80 and _CAPTION.match(words) and not _STATEMENT.search(words)
    )  # "Running the tests."
    return bool(words.endswith(":") or announces(words) or caption)


def breaks_off(reply: str) -> bool:
    """Whether a reply that is marked as final stops in mid-sentence, just after it announced more work."""
    if not reply[-1:].isalpha() or len(every := sentences(reply)) < 2:
        return False
    return not every[-1].first and announces(every[-2].own_words)


def announces(words: str) -> bool:
    rest = _TRANSITION.strip(words)
    return bool(_LEAD_IN.match(rest)) or (
        words.removesuffix(rest).endswith("now ") and rest.startswith("i'll")
    )


def last_words(reply: str, at: int) -> Line | None:
    """What the agent was about, from a reply in the middle of its turn, without its guesses."""
    every = sentences(reply)[: -1 if breaks_off(reply) else None]
    prose = [
        s
        for s in every
        if s.kind == "text" and not _FILLER.match(s.own_words) and not HEDGE.search(s.own_words)
    ]
    if len(prose) < 2 and any(HEDGE.search(s.own_words) for s in every):
        return None
    chosen = {
        sentence.place: Piece(sentence.place, 0, clip(sentence.text, 150))
        for sentence in prose[:1] + prose[-1:]
    }
    return Quote(at, list(chosen.values())).line() if chosen else None


def pending(summary: str) -> list[str]:
    """What a compaction summary lists as still to do."""
    found = []
    section: Sentence | None = None
    for sentence in sentences(summary):
        if heading := _PENDING.match(sentence.bare.lower()):
            section = sentence
            if heading[1]:
                found.append(sentence.text[-len(heading[1]) :])
        elif (
            section and sentence.kind == "item" and (section.kind != "item" or sentence.depth > section.depth)
        ):
            if sentence.first:
                found.append(sentence.verbatim)
        elif section and sentence.block != section.block and not sentence.depth:
            section = None
    return [clip(item, 160) for item in found if not _NOTHING.match(item.lower())][:8]


def plan_title(plan: str) -> str:
    prose = [sentence for sentence in sentences(plan) if sentence.is_prose]
    titles = (
        _PLAN_WORD.sub("", s.bare)
        for s in prose
        if s.own_words not in ("plan", "context", "summary", "overview")
    )
    return clip(next(titles, ""), 120)


def plan_quote(plan: str, at: int) -> Quote:
    """A plan's heading and the paragraph that opens it."""
    title = plan_title(plan)
    prose = [
        s for s in sentences(plan) if s.kind == "text" and not s.text.endswith(":") and title not in s.bare
    ]
    opening = [sentence for sentence in prose[:3] if sentence.block == prose[0].block]
    pieces = [Piece(s.place, rank, clip(s.text)) for rank, s in enumerate(opening, 1)]
    return Quote(at, [Piece(-2, 0, title), *pieces])  # a place that no sentence is next to
