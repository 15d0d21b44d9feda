"""What a session's first prompt says about earlier work."""

from __future__ import annotations

from dataclasses import field
from typing import Literal

from holdover import vocabulary
from holdover.agents import prompts
from holdover.digest.phrases import Phrases
from holdover.lazy import pattern
from holdover.light import light_dataclass
from holdover.rules import Rule
from holdover.threads import terms

# One that "goes on" or "follows up" names no work, but needs some: "continue", "commit it". One that
# "looks back" has a subject, and says that there was work on it. One that "begins" something may still point
# at a plan, unlike a "new" one.
Manner = Literal["greeting", "goes_on", "follows_up", "looks_back", "own", "begins", "new"]

END = 3000  # characters that are read at each end of a prompt
MOST_WORDS = 60
FIRST_WORDS = 100  # characters; later on, "still" and "again" are about the subject
FIRST_LINES = 200
SHORT = 500  # characters; a longer prompt brings its own context

_WORD = pattern(r"[^\W_]+")
_COMMAND = pattern(r"[/$]([A-Za-z][\w:.-]{0,60})(?=\s|$)")
# A step of a workflow, such as /spec:verify, that is given nothing to work on and does not begin one.
_WORKFLOW_STEP = pattern(
    r"[/$][\w-]{1,40}[:.](?!new|init|start|help|setup|brainstorm)[\w:.-]{1,40}(?: [\d.]{1,8})?"
)
_TRANSCRIPT = pattern(r"([\w-]{8,80})\.jsonl\b")
_GREETINGS = frozenset(
    """hi hey hello hiya yo hola hallo bonjour привет 你好 こんにちは 안녕하세요
    good morning afternoon evening there claude codex gemini test ping thanks""".split()  # noqa: SIM905
)
_GOING_ON = vocabulary.GOING_ON | frozenset(
    """yes yep yeah sure ok okay do doing where remaining rest retry again implement execute plan step phase
    whats wrap items mach gehts 接着做 接着
    дальше давай sigue continúa weitergehen 続けてください 继续吧 계속해 계속해줘 이어서""".split()  # noqa: SIM905
)
# Steps that end any piece of work, and the words that come with them.
_CHORES = frozenset(
    map(
        terms.stem,
        """commit push pr mr comment feedback ci conflict lint test review change diff simplify ship rebase
        typecheck""".split(),  # noqa: SIM905
    )
)
_WITH_CHORES = _CHORES | frozenset(
    map(
        terms.stem,
        """request merge resolve raise draft description message stage staged unstaged uncommitted main master
        origin remote valid applicable mark unit integration red green job action pipeline reply respond
        squash amend local everything thread unresolved bot""".split(),  # noqa: SIM905
    )
)
_REVIEWER = r"(?:pr|review\w*|\w*bot|coderabbit|copilot)"
_REMARKS = "(?:comments?|feedback|findings)"
_FOLLOWING_UP = Phrases(
    Rule(
        "a reviewer has spoken",
        rf"""{_REVIEWER}\b.{{0,60}}\b{_REMARKS}
        {_REMARKS}\b.{{0,40}}\b(?:on|from|in) (?:\w+ )?{_REVIEWER}""",
        ("address the review comments", "new comments from coderabbit", "see the feedback on our pr"),
        rejects=("add comments to the parser",),
    ),
    Rule(
        "delivers what is there",
        r"^(?:(?:ok|now|please|can you|let'?s)\W+){0,4}(?:commit|push) (?:the|it|this|these|all|and|my)",
        ("please push the e2e fixes up",),
        rejects=("push notifications are late",),
    ),
    Rule(
        "is about this branch's changes",
        r"(?:changes?|work|implementation|diff) (?:on|in|of) (?:this|the current|our|my) (?:branch|pr)",
        ("review the changes on this branch",),
        rejects=("update this branch",),
    ),
)
_LEFT_OFF = Phrases(
    Rule(
        "asks to go on",
        r"where (?:we|you|i) (?:left off|stopped|were) | where were we | where did we (?:leave|stop)",
        ("good morning, pick up where we left off",),
        rejects=("where we store the keys",),
    ),
    Rule(
        "says to go on, and then how",
        r"^(?:(?:ok|okay|please)\W+)*(?:continue|carry on|keep going|go on)(?: please)?(?=[.,;:!]\s|\n)",
        ("continue. don't touch the tests", "ok, carry on, but use tabs"),
        rejects=("continue the csv export", "continue.dev fails to load"),
    ),
    Rule(
        "says why it stopped, and then to go on",
        r"^.{1,60}\b[.,;!] (?:please )?(?:continue|carry on|keep going|go on|go ahead)(?=(?: please)?\W*$)",
        ("sorry, my laptop died. go ahead",),
        rejects=("the wizard does not continue",),
    ),
)
_ON_WHAT = Phrases("where (?:were|are) we (?:on|with)")
_LOOKING_BACK = Phrases(
    Rule(
        "returns to something",
        r"(?:get|go|come|switch)\w* back (?:in)?to | ^back to | continue | resume | pick up | finish"
        " | carry on | (?:go on|keep going) with | keep working on",
        ("let's get back into the importer", "continue the csv export", "carry on with the checkout"),
        rejects=("add a back button",),
    ),
    Rule(
        "the same in other languages",
        r"верн[её]мся | продолж\w+ | zurück zu[mr]? | weiter mit | volvamos | revenons | 回到\w+ | 继续\w+",
        ("давай вернёмся к очереди", "zurück zur vorschau"),
        rejects=("der knopf zurück fehlt",),
    ),
    Rule(
        "speaks of an earlier time",
        """still | again | previously | yesterday | earlier | last (?:session|time|night) | previous session
        (?:we|you) (?:just|were|added|made|did|started|implemented|changed|fixed)""",
        ("the shutdown still times out", "the cache that you added is slow"),
        rejects=("add a cache",),
    ),
)
_REPLYING = Phrases(
    Rule(
        "answers",
        r"""(?:yes|yeah|yep|no|nope|neither|both|да|нет)(?=[,.!;:]| -|$) | option \w | \d\.?$
        the (?:first|second|third|former|latter)(?= one| option|\W*$) | go with | let'?s go with""",
        ("no, five times at most", "option b", "the second one"),
        rejects=("no tests run on ci", "the first test fails"),
    ),
    after=r"(?!\w)",
)
_BEGINNING = Phrases(
    Rule(
        "begins something",
        """(?:let'?s |please |now )?(?:start|begin|scaffold|set up) (?:an?|another)
        (?:create|add|build) (?:a new|another)""",
        ("start a pricing page", "create a new service"),
        rejects=("start the server",),
    )
)
_NEW = Phrases(
    Rule(
        "says that it is other work",
        r"""new (?:task|topic|question) | unrelated | something (?:else|different|new)
        (?:side|separate|different) (?:question|task|topic) | start (?:fresh|over)""",
        ("new task: add paging", "unrelated, but how do i squash?"),
        rejects=("add a new table",),
    )
)


@light_dataclass
class Opening:
    manner: Manner
    words: list[str] = field(default_factory=list)
    anchors: list[str] = field(default_factory=list)
    command: str = ""  # the slash command that it is, without its slash
    transcripts: list[str] = field(default_factory=list)  # the ids of the sessions whose files it names
    names: list[list[str]] = field(default_factory=list)  # that its first lines hold
    replies: bool = False  # it opens as the answer to a question does

    @property
    def is_bare(self) -> bool:
        return self.manner in ("goes_on", "follows_up")


def read(prompt: str) -> Opening:
    """Only the two ends of a long prompt are read, and nothing that a program has put into it."""
    text = "\n".join(prompts.split(prompt)).strip()
    if len(text) > 2 * END:
        text = f"{text[:END]}\n{text[-END:]}"
    command = found[1].lower() if (found := _COMMAND.match(text)) else ""
    words = terms.words(text)
    return Opening(
        _manner(text.lower().replace("’", "'"), words),
        words[:MOST_WORDS],
        terms.anchors(text) + terms.plans(text) + terms.branches(text[:SHORT]),
        command,
        _TRANSCRIPT.findall(text) if ".jsonl" in text else [],
        terms.names(text[:FIRST_LINES]),
        len(text) <= SHORT and bool(_REPLYING.match(text.lower())),
    )


def _manner(text: str, subject: list[str]) -> Manner:
    said = _WORD.findall(text)
    if _GREETINGS.issuperset(said):
        return "greeting"
    if _NEW.search(text[:60]):
        return "new"
    if _WORKFLOW_STEP.fullmatch(text):
        return "follows_up"
    if len(text) <= SHORT:
        named = [word for word in subject if word not in _WITH_CHORES]
        if _FOLLOWING_UP.search(text) or (not named and not _CHORES.isdisjoint(map(terms.stem, said))):
            return "follows_up"
        if _ON_WHAT.search(text) and subject:
            return "looks_back"
        if _LEFT_OFF.search(text) or _only_goes_on(said):
            return "goes_on"
    if _BEGINNING.match(text):
        return "begins"
    return "looks_back" if _LOOKING_BACK.search(text[:FIRST_WORDS]) else "own"


def _only_goes_on(said: list[str]) -> bool:
    rest = set(said) - _GOING_ON - vocabulary.STOP - vocabulary.FRAME - _GREETINGS - {"task", "todo", "todos"}
    return not _GOING_ON.isdisjoint(said) and all(word.isdigit() for word in rest)
