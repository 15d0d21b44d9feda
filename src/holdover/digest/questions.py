"""Finding the question that a reply leaves open, and its options."""

from __future__ import annotations

from collections.abc import Sequence

from holdover.digest.model import run_together
from holdover.digest.phrases import Phrases
from holdover.digest.prose import Sentence, clip, sentences
from holdover.light import light_dataclass
from holdover.rules import Rule

MOST_OPTIONS = 8
LOOKED_AT = 100  # sentences at the end of a reply
SHORT_AFTERWORD = 300  # characters of prose that may follow a question which does not address the reader
LONG_AFTERWORD = 2000  # and one which does

_INVERTED = r"""do you | did you | would you | could you | can you | are you | have you | will you | were you
    should (?:i|we) | shall (?:i|we) | can i | may i | do i | do we | want me to"""
_ADDRESSED = Phrases(
    Rule(
        "asks you or for leave",
        f"{_INVERTED}",
        ("do you need it?", "shall i push?"),
        rejects=("does it work?",),
    ),
    Rule("offers a service", "like me to | need me to", ("if you'd like me to push",)),
    Rule(
        "asks for a preference",
        "your (?:call|preference|take|choice) | you(?:'d)? (?:prefer|want|like|mean|think)",
        ("what is your take?", "which one you'd prefer"),
        rejects=("is your build green?",),
    ),
)
# A question that a list completes: "Would you like me to:".
_LEADING_IN = Phrases(_INVERTED, before=r"(?:^|[,:—–] )(?:(?:so|or|which|what|how)\b[\w ]{0,30} ?)?\b")
_ENDS = ("?", "？", "؟", "すか。", "うか。", "んか。", "すか", "吗", "吗。")
# Asking without a question mark: at the start of a clause, or anywhere.
_WHICH = r"(?:which|whether|what|where|how|when|who|your|the \w+ you|if (?:i|we) should)\b"
_ONE = r"(?:one|an? (?:option|number)|which|between|from)\b"
_THIS_OR_THAT = r"(?!me to).{3,80} or (?!if|have|need|any)"
_WORD = r"""(?:x\b|["“'][\w ]{1,12}["”'])"""
_BIDDING = Phrases(
    Rule(
        "asks to be told",
        f"tell me {_WHICH} | let me know {_WHICH} | say {_WHICH}",
        ("tell me which to keep", "just let me know whether to push"),
        rejects=("the logs tell me which one failed",),
    ),
    Rule(
        "asks for a choice",
        f"""pick {_ONE} | choose {_ONE}
        let me know if you(?:'d| would)? (?:want|prefer|like|rather) {_THIS_OR_THAT}""",
        ("pick one", "let me know if you prefer redis or sqs"),
        rejects=("let me know if you want changes or have questions",),
    ),
    Rule(
        "asks for a word",
        rf"reply (?:with|yes)\b | reply {_WORD} | say {_WORD} (?:to|and|if|or)\b | type {_WORD} and i\b",
        ("reply yes to go on", 'say "go" and i will push'),
        rejects=("the reply with the token is cached",),
    ),
    Rule(
        "asks for material",
        "send me .{3,80} and i | give me .{3,80} and i | paste .{3,80} (?:and|so) i",
        ("paste the log and i will look",),
        rejects=("paste it into the console",),
    ),
    before=r"(?:^|[,;:—–-] |\b(?:please|just|so|and|but|then|now) )",
    after="",
)
_NEEDED = r"(?:you to|your (?:\w+ )?(?:decision|answer|input|approval|go-ahead|confirmation|call|ok))"
_WAITING = Phrases(
    Rule(
        "asks for confirmation",
        r"""please (?:confirm|choose|pick|decide|specify|clarify|provide|paste|share|approve|select|advise)\b
        confirm(?<=^confirm)\b.{0,120}\band i""",
        ("please confirm the host", "confirm the host and i will deploy"),
        rejects=("tests confirm it and i pushed",),
    ),
    Rule(
        "needs an answer",
        f"""i need (?:{_NEEDED}|to know wh(?:ich|ether)|a decision)
        i'll need (?:{_NEEDED}|to know wh(?:ich|ether)|a decision)""",
        ("i need your approval", "i'll need to know which host"),
        rejects=("i need to read the file",),
    ),
    Rule(
        "waits for the user",
        r"waiting (?:for|on) your\b | awaiting your\b | it's your call\b | it's up to you\b",
        ("waiting on your answer",),
        rejects=("waiting for the build",),
    ),
    Rule(
        "asks in Chinese or Japanese",
        "请(?:告诉我|确认|选择|提供) | 教えてください",
        ("请确认主机名", "ホスト名を教えてください"),
    ),
    before="(?<![a-z])",
    after="",
)
_FROM_YOU = r".{3,80} (?:from you|before i can|to (?:continue|proceed|go on))"
_PROMPTING = Phrases(
    Rule(
        "leaves it to the user",
        "your call | up to you",
        ("your call.",),
        rejects=("your callback runs twice",),
    ),
    Rule(
        "cannot go on without something",
        f"i need {_FROM_YOU} | i'll need {_FROM_YOU} | i still need {_FROM_YOU}",
        ("i need the hostname before i can continue",),
        rejects=("i need to rerun it",),
    ),
    Rule(
        "tell me, in other languages",
        "dis-moi | dites-moi | dime | dímelo | sag mir | me diga",
        ("sag mir, welche",),
    ),
)
_TO_DO = r"(?: me)?(?: to)? (?:do|work(?:ing)? on|tackle|build)(?: (?:next|today|now))?\W*$"
_EXPLAIN = (
    r"(?:explain|elaborate|walk (?:you )?through|more (?:details?|closely|depth)|(?:dive|dig|go) deeper)"
)
_HELP = r"(?:else )?(?:can|may) i (?:help|assist|do for)"
_CLEAR = r"(?:that|this|these) (?:help|answer|clarify|make sense)"
_HOW_IT_GOES = r"(?:how (?:it|that|this) (?:goes|works|looks)|what you (?:think|find)|when(?!.{3,12} done))"
_SIGNING_OFF = Phrases(f"let me know {_HOW_IT_GOES} | tell me {_HOW_IT_GOES}", after="")
# These are a courtesy only if they offer help or name nothing: not "Does anything else use this table?".
_MORE = Phrases(
    "anything else | something else | any (?:other|more|further) | what else | is there anything(?! else)"
)
_OF_SERVICE = Phrases(
    Rule(
        "offers help",
        "help | assist | can i | i can | should (?:i|we) | i should",
        ("anything else i can do?",),
        rejects=("does anything else use this table?",),
    ),
    Rule(
        "asks for wishes",
        "you(?:'d| would)? (?:like|want|need) | questions | changes | your mind",
        ("anything else you'd like?",),
    ),
)
_ABOUT_TO = Phrases("before (?:i|we) (?!finish|wrap|go|close|sign|end|stop|move)", after="")
_COURTESY = Phrases(
    Rule(
        "offers help in general",
        rf"any questions\b | how {_HELP} | what {_HELP}",
        ("how else can i help?",),
        rejects=("how can i reach the host?",),
    ),
    Rule(
        "asks for the next task",
        rf"""what(?:'s| is)? next\b
        what (?:would you like|do you want|should we|shall we|are we|you'd like|you want){_TO_DO}""",
        ("what's next?", "what would you like to work on?"),
        rejects=("what do you want to do about the cache?",),
    ),
    Rule(
        "asks whether it was clear",
        rf"does {_CLEAR} | did {_CLEAR} | do {_CLEAR} | make(?<=^make)s? sense\b",
        ("does that help?", "makes sense?"),
        rejects=("would a queue make sense?",),
    ),
    Rule(
        "offers to explain",
        rf"want\b.{{0,106}}\b{_EXPLAIN}\b | like\b.{{0,106}}\b{_EXPLAIN}\b",
        ("want me to explain the fix?",),
        rejects=("want me to push the fix?",),
    ),
    Rule(
        "anything else, in East Asian languages",
        """还有(?:什么|其他|别的) | 有什么可以 | 他に(?:何か|も) | 他に(?:ご|お)
        더 (?:도와|필요|궁금) | 다른 (?:도움|질문|문의)""",
        ("还有什么需要吗？", "他に何かありますか？"),
    ),
    Rule(
        "anything else, in European languages",
        r"""algo más | autre chose | noch (?:etwas|was) | sonst noch | mais alguma
        что-(?:нибудь|то) ещ.(?: \w+)?\? | ещ.\b.{0,30}помо[чг] | помочь.{0,20} ещ | qualcos'altro
        altro\?(?<!l'altro\?) | nog iets | coś jeszcze | czymś jeszcze""",
        ("sonst noch etwas?", "serve altro?"),
        rejects=("questo o l'altro?",),
    ),
    before="(?<![a-z])",
    after="",
)
_EXTRA = Phrases(
    Rule(
        "offers an extra",
        r"(?:want|like) me to (?:also|.{3,120} (?:too|as well)(?=\?))",
        ("want me to also add a metric?", "would you like me to cover csv as well?"),
        rejects=("want me to commit this?",),
    )
)
_OFFER = Phrases(
    Rule(
        "if it is wanted",
        "if you(?:'d)? (?:want|like|prefer|wish) | if (?:useful|helpful|needed)",
        ("if you'd like, i can add tests",),
        rejects=("if you run it twice, it fails",),
    ),
    Rule("is willing", "happy to | i can also | say the word", ("happy to add tests",)),
)
_WONDERING = Phrases(r"why | what | how | where | when | who | the \w+\?", after="")
_JOINING = Phrases("so | but | and", after=" ")
_NAMED_OPTION = Phrases(
    "option | approach | alternative | plan | choice | opción | 方案 | 选项", after=r" ?[a-z\d一二三四]\b"
)
_CHOOSING = Phrases(
    r"which\b | prefer | options?\b | pick\b | choose\b | 哪 | どれ | どちら | cuál | welche",
    before="(?<![a-z])",
    after="",
)
_QUESTIONS_HEADING = Phrases(
    Rule("names questions", r"questions? | clarif\w+ | unclear", ("open questions", "clarifications")),
    Rule(
        "names what the user must settle",
        "confirm | decide | before i | decisions? (?:needed|for you) | need (?:to know|from you)",
        ("before i start", "decisions needed"),
        rejects=("decisions made",),
    ),
)
# Text that the agent shows, such as a dialog's or an FAQ's, asks the user nothing.
_READS = Phrases(
    Rule(
        "a text reads",
        "reads | says | shows | displays | prints | asks | is now",
        ("the dialog says: are you sure?",),
        rejects=("it shows the total",),
    ),
    Rule(
        "a text was changed",
        "changed .{1,60} to | set .{1,60} to | updated .{1,60} to",
        ('changed the label to "delete it?"',),
        rejects=("changed the port to 80",),
    ),
    after=r"(?::| [\"“])",
)
_WRITTEN = Phrases(
    Rule(
        "the agent wrote it", "added | wrote | written | created | drafted | generated", ("i added these:",)
    ),
    Rule(
        "a text made of questions",
        "faqs? | quiz | survey | interview | examples? | sample",
        ("the faq:",),
        rejects=("two things:",),
    ),
)
_FOR_THE_USER = Phrases(
    Rule(
        "turns to the user",
        r"""but | for you | from you | your (?:input|call|answers?) | before | need | open
        i have (?!\w+ed\b)\w+""",
        ("drafted, and i have two questions:",),
        rejects=("i have added these:",),
    ),
    Rule(
        "is in doubt", r"clarif\w+ | confirm | decide | unclear | unsure", ("added, with points to clarify:",)
    ),
)
_OWN_VOICE = Phrases("me to | shall i | should (?:i|we)")


@light_dataclass
class Asked:
    """`places` are those of the sentences that the question and its options take up."""

    text: str
    options: list[str]
    places: set[int]


def find(reply: str) -> Asked | None:
    written = sentences(reply)
    every = [s if s.is_prose or not _may_ask(s.text) else _as_prose(s, written) for s in written]
    found = [s for s in every[-LOOKED_AT:] if s.is_prose and _is_open(s, every)]
    if not found:
        return None
    # The last question, with those that run up to it.
    run = [found.pop()]
    while found and _belong_together(found[-1], run[0], every):
        run.insert(0, found.pop())
    span = list(every[run[0].place : run[-1].place + 1])
    rows = [s for s in every[: span[0].place] if s.kind == "row" and s.text[2:3].isdigit()]
    if len(rows) > 1 and "number" in span[-1].own_words:
        options, used = [clip(max(row.text.split("|"), key=len).strip(), 140) for row in rows], rows
    elif span[-1].text.rstrip("*").endswith(":") and (listed := _list_after(span[-1], every)):
        options, used = _labels(listed), listed
    else:
        options, used = _options(run, every)
    if len(span[0].bare) < 12 and span[0].bare.isascii() and not options and not span[0].first:
        span.insert(0, every[span[0].place - 1])  # "Proceed?" means nothing alone
    text = run_together([sentence.text for sentence in span])
    if len(text) > 700 or any(s is not written[s.place] for s in span):
        text = " … ".join(clip(sentence.text, 300) for sentence in run[:6])
    elif len(span) == 1:
        text = span[0].bare if span[0].bare in text else text
    return Asked(text, options[:MOST_OPTIONS], {sentence.place for sentence in (*span, *used)})


def offer_in(every: Sequence[Sentence]) -> Sentence | None:
    """A closing offer to do more, which leaves nothing open."""
    closing = [sentence for sentence in every[-2:] if sentence.is_prose]
    return next((s for s in closing if _OFFER.match(s.own_words) and not s.text.endswith(":")), None)


def offers_more(question: str) -> bool:
    """Whether it only offers an extra, for which nothing waits."""
    words = question.lower()
    return words.count("?") == 1 and " or " not in words and bool(_EXTRA.search(words))


def is_courtesy(sentence: Sentence) -> bool:
    words = sentence.own_words
    return words.startswith(("let me know", "feel free")) or (_is_question(words) and _is_polite(words))


def _is_polite(words: str) -> bool:
    if _COURTESY.search(words):
        return True
    if not (more := _MORE.search(words)) or _ABOUT_TO.search(words):
        return False
    rest = words[more.end() :].split()
    return len(rest) < 2 or rest[0] in ("to", "for", "on", "with", "about") or bool(_OF_SERVICE.search(words))


def _may_ask(text: str) -> bool:
    return "?" in text or "？" in text or "؟" in text


def _as_prose(line: Sentence, every: Sequence[Sentence]) -> Sentence:
    """The question in a callout or a table's row, if it is put to the user; else the line as it is."""
    before, later = every[: line.place], every[line.place + 1 :]
    if line.kind == "quote":
        label, colon, _ = line.own_words.partition(":")
        lead = next((s.bare for s in reversed(before) if s.kind != "quote"), "")
        closes = not lead.endswith(":") and all(s.kind == "quote" for s in later)
        if (colon and _QUESTIONS_HEADING.search(label)) or (closes and _ADDRESSED.search(line.own_words)):
            return Sentence(line.text.lstrip("> "), "text", line.place, line.block, True, 0)
    elif line.kind == "row":
        rule = next((s.place for s in reversed(before) if s.kind != "row"), 0)
        header = every[rule - 1].own_words if rule and every[rule - 1].kind == "row" else "answer"
        cells = [cell.strip() for cell in line.text.strip("| ").split("|")]
        if "answer" not in header:
            for cell in filter(_is_question, cells if _QUESTIONS_HEADING.search(header) else cells[-1:]):
                return Sentence(cell, "item", line.place, line.block, True, 0)
    return line


def _is_question(words: str) -> bool:
    words = words.rstrip("*_ ")
    if words.endswith(")") and "?" in words and not words.endswith("?)"):
        words = words[: words.rfind("(")].rstrip()  # "Delete it? (y/n)"
    return words.endswith(_ENDS) and len(words) > 2


def _is_open(sentence: Sentence, every: Sequence[Sentence]) -> bool:
    if sentence.place < len(every) - 15 and not _may_ask(sentence.text):
        return False
    words = sentence.own_words
    asks = _is_question(words) or bool(
        words.endswith(":") and _LEADING_IN.search(words) and _list_after(sentence, every)
    )
    if not (asks or _BIDDING.search(words) or _WAITING.search(words) or _PROMPTING.match(words)):
        return False
    # "Want me to fix it, or is there anything else?" still asks something.
    first = words.partition(", or ")[0].partition(" or something else")[0]
    polite = _is_polite(first if _ADDRESSED.search(first) else words)
    if (polite or (not asks and _SIGNING_OFF.search(words))) and "which" not in words:
        return words.startswith("what") and len(_list_after(sentence, every)) > 1
    later = every[sentence.place + 1 :]
    afterword = sum(
        len(s.text) for s in later if s.kind == "text" and not s.depth and not _is_question(s.own_words)
    )
    if not asks:
        return afterword <= SHORT_AFTERWORD and not _OFFER.match(words)
    if _is_shown(sentence, every):
        return False
    if _ADDRESSED.search(words):
        heads_a_section = sentence.kind == "heading" and _explains(later) and afterword > SHORT_AFTERWORD
        return not heads_a_section and afterword < LONG_AFTERWORD
    if sentence.kind == "item":
        return bool(_QUESTIONS_HEADING.search(_lead_in(sentence, every)))
    goes_on = any(s.kind == "heading" and not _NAMED_OPTION.match(s.own_words) for s in later)
    return afterword <= SHORT_AFTERWORD and not goes_on and not _is_rhetorical(sentence, later)


def _explains(later: Sequence[Sentence]) -> bool:
    return bool(later) and later[0].kind == "text" and not _is_question(later[0].own_words)


def _is_rhetorical(question: Sentence, later: Sequence[Sentence]) -> bool:
    """Whether it is asked in order to answer it."""
    if question.kind == "heading" and (
        _explains(later) or question.own_words.startswith(("why", "what", "how"))
    ):
        return True
    if not later:
        return False
    if _WONDERING.match(_JOINING.strip(question.own_words)) and (
        _explains(later) or later[0].kind in ("code", "row")
    ):
        return True
    return later[0].own_words.startswith(("yes", "no,", "no.", "no ", "because", "not "))


def _is_shown(question: Sentence, every: Sequence[Sentence]) -> bool:
    """Whether it is part of a text that the agent wrote or saw."""
    words = question.own_words
    if _OWN_VOICE.search(words):
        return False
    if reads := _READS.search(words):
        return not _ADDRESSED.search(words[: reads.start()]) and '"' not in words[reads.end() :]
    lead = _lead_in(question, every)
    if not question.first or (question.kind != "item" and every[question.place - 1].own_words != lead):
        return False
    if lead.endswith(":") and _READS.search(lead):
        return True
    return question.kind == "item" and bool(_WRITTEN.search(lead)) and not _FOR_THE_USER.search(lead)


def _lead_in(item: Sentence, every: Sequence[Sentence]) -> str:
    """The words above a list or a table's rows."""
    above = (s for s in reversed(every[: item.place]) if s.kind not in ("item", "code") and not s.depth)
    return next((s.own_words for s in above), "")


def _belong_together(earlier: Sentence, later: Sentence, every: Sequence[Sentence]) -> bool:
    between = every[earlier.place + 1 : later.place]
    if earlier.kind == "item":
        return all(s.kind == "item" or s.depth or s.block == later.block for s in between)
    if not _is_question(later.own_words):
        return len(between) <= 12  # "Let me know which" only points back at the question
    return len(between) <= (2 if earlier.block == later.block else 0)


def _list_after(sentence: Sentence, every: Sequence[Sentence]) -> list[Sentence]:
    found: list[Sentence] = []
    for other in every[sentence.place + 1 :]:
        if other.kind == "item" or other.depth:
            found.append(other)
        elif (
            found
            or other.block > sentence.block + 1
            or (other.block > sentence.block and not other.text.rstrip("*").endswith(":"))
        ):
            break
    return [s for s in found if s.depth > sentence.depth] if sentence.kind == "item" else found


def _list_before(sentence: Sentence, every: Sequence[Sentence]) -> list[Sentence]:
    found: list[Sentence] = []
    for other in reversed(every[: sentence.place]):
        if other.kind == "item" or other.depth:
            found.insert(0, other)
        elif found or other.block < sentence.block - 1:
            break
    return found


def _options(run: list[Sentence], every: Sequence[Sentence]) -> tuple[list[str], list[Sentence]]:
    asked = " ".join(sentence.own_words for sentence in run)
    if len(listed := _list_after(run[-1], every)) > 1:
        return _labels(listed), listed
    if run[0].kind != "item" and len(listed := _list_after(run[0], every)) > 1:
        return _labels(listed), listed
    named: dict[str, Sentence] = {}
    for sentence in every:
        if sentence.first and sentence.is_prose and (name := _NAMED_OPTION.match(sentence.own_words)):
            named.setdefault(name[0], sentence)
    if len(named) > 1:
        start = min(option.place for option in named.values())
        details = [s for s in every[start : run[0].place] if s.kind in ("item", "row") or s.depth]
        return _labels(list(named.values()), any_depth=True), [*named.values(), *details]
    if _CHOOSING.search(asked):
        numbered = [s for s in every if s.kind == "heading" and s.text.lstrip("#* ")[:1].isdigit()]
        for listed in (numbered, _list_before(run[0], every)):
            if len(labels := _labels(listed)) > 1:
                return labels, listed
    return [], []


def _labels(items: list[Sentence], *, any_depth: bool = False) -> list[str]:
    top = min((item.depth for item in items), default=0)
    firsts = (
        item for item in items if item.first and (any_depth or (item.depth == top and item.kind != "text"))
    )
    return [clip(_label(item), 140) for item in firsts]


def _label(item: Sentence) -> str:
    """An option without its marks, as far as that leaves it word for word."""
    bare = item.bare
    if bare in item.text:
        return bare
    start = item.text.find("**")
    return item.text[start:] if item.text[:start].strip("-+*•#0123456789.) ") == "" else item.text
