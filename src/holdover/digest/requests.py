"""What the user typed: which prompts carry the task, what to quote of them, and the standing instructions."""

from __future__ import annotations

from functools import lru_cache

from holdover.digest import questions
from holdover.digest.gist import Quote
from holdover.digest.prose import clip, looks_pasted, sentences
from holdover.lazy import pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from holdover.digest.gist import Piece
    from holdover.digest.prose import Sentence
    from holdover.model import Event

    Sort = Literal["greeting", "leaving", "assent", "chore", "task"]

SHORT = 90
WHOLE = 300
SAYS_SOMETHING = 45
PASTE = 1500  # a longer prompt is mostly not the user's own words


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_GREETING = pattern(
    r"""(?x)(?:(?:hi|hey|hello|good\ morning)\ \w+\ (?=$|are|you|how|what|where))?
    (?:(?:hi+|hey+|hello+|hiya|yo|sup|howdy|hola|hallo|salut|bonjour|ciao|olá|привет|你好|您好|嗨
    |こんにちは|안녕하세요|good\ (?:morning|afternoon|evening)|morning|test(?:ing)?|ping|thanks|thank\ you
    |ok(?:ay)?|so|there|again|please|(?:are\ )?you\ (?:there|awake|around)|anyone\ (?:there|home)
    |how\ are\ you(?:\ doing)?|what(?:\ s|s)\ up|who\ are\ you|today|yesterday|earlier|last\ (?:time|night)
    |remind\ me|catch\ me\ up|where\ (?:were\ we|are\ we|we\ were|(?:did\ )?we\ (?:le(?:ave|ft)\ off|stop))
    |what\ (?:were\ we|we\ were|was\ i)\ (?:doing|working\ on))\ )*"""
)
_LEAVING = _words("exit quit wq bye goodbye clear")
_ASSENT = _words(
    """y yes yeah yep yup ya sure ok okay k fine good great perfect nice cool awesome thanks thank you thx
    please pls do it this that them these those so go ahead on continue proceed carry keep going resume
    sounds looks lgtm right correct agreed approved let lets s us all both done now then and with the works
    worked sorry try again retry no nope start implement plan list"""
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
_GO_AHEAD = pattern(
    r"(?i)(?:ok(?:ay)?\W+)?(?:y|yes|yeah|yep|yup|sure|no|nope|do (?:it|that|this)|go ahead|please do"
    r"|sounds good|let'?s do (?:it|that|this)"
    r"|the (?:first|second|third|last|former|latter)(?= one| option|\W*$)|both)\b"
)
_ASKING = pattern(
    r"""(?x)\?|\b(?:please|can\ (?:you|we)|could\ (?:you|we)|let'?s|i(?:'d|\ would)?\ (?:want|need|like)
    |we\ (?:need|should|want)|help\ me|task:|goal:)
    |^(?:(?:ok|okay|now|then|also|and|so)\W+)*(?:add|fix|make|implement|write|create|update|remove|delete
    |rename|refactor|review|check|find|investigate|build|move|change|replace|explain|debug|migrate|convert
    |document)\b"""
)
_LEAD = (
    r"^(?:(?:no|nope|ok|okay|also|and|but|oh|btw|please|just|note|important|actually|one more thing|rule"
    r"|reminder)\b\W*)*"
)
_FORBIDDING = pattern(
    _LEAD + r"(?:always|never(?! ?mind)"
    r"|(?:do not|don'?t)(?! (?:know|think|see|understand|recall|remember|have|get|we|you|i|they)\b)"
    r"|avoid|from now on|going forward|under no circumstances)\b"
)
_DIRECTING = pattern(
    r"(?x)"
    + _LEAD.replace(" ", r"\ ")
    + r"""(?:remember\b|make\ sure|be\ sure|ensure|only\ \w+|stick\ (?:to|with)|stop\ \w+ing|prefer|use\s
        |keep\ (?!going)|leave\ .{2,60}\ (?:alone|as\ is|untouched)|no\ (?:new|more)\b|stay\ (?:away|out|off)
        |(?:ask|check\ with|tell)\ (?:me\ )?(?:before|first)|hands\ off|(?:all|every|each)\ .{2,40}\ must\b
        |(?:we|i)\ (?:always|never|only\ use|prefer|use\ .{1,40}\ (?:not|here)|do(?:\ not|n'?t)\ (?:want|use))
        |you\ (?:must|should\ (?:always|never|not)))
    |[,;:—-]\ (?:please\ )?(?:always|never|do\ not|only\ stop)\b
    |(?:[,;:—-]|\band|\bbut|\bso)\ (?:please\ )?(?:always|never|do\ not|don'?t)
        \ (?:ever|forget|touch|change|use|add|commit|push|edit|modify|run|delete)\b
    |\b(?:from\ now\ on|going\ forward|must\ (?:not|never|always|stay|remain)|off[- ]limits
        |should\ (?:not|never|always)\ be|(?:prefer|rather)\ not)\b
    |^(?:also|no|actually)\b.{3,80},\ not\s|不要|必须|总是|永远|务必|禁止|しないで|必ず
    |^(?:nunca|siempre|niemals|immer|jamais|toujours)\b"""
)
_CALLS_OFF = pattern(
    r"(?i)\b(?:forget (?:about |the |it|that)|never ?mind|scrap|skip|drop (?:the|that|it)|no need"
    r"|not needed|cancel|abandon|leave (?:it|that|the rest)|don'?t (?:do|bother|need)|instead"
    r"|stop (?:here|there|now|working))"
)
_PROPOSAL = pattern(
    r"\b(?:i(?: can| could| would|'d)|(?:we|you) (?:can|could|should)|recommend|suggest|propose)\b"
)
_PERSONAL = pattern(r"\b(?:i|we|my|our|me|us)\b")
_CHOICE = pattern(
    r"\b(?:let'?s|we'?ll|i'?ll) (?:go with|stick with|use|keep)\b|\b(?:i|we)(?:'ve| have)? decided\b"
    r"|^(?:go with|decision:)"
)
_PREAMBLE = pattern(
    r"(?i)(?:[#>|*•-]+ |\d{1,2}[.)|] ?\|? ?"
    r"|(?:ok(?:ay)?|hi|hey|hello|so|now|also|please|(?:can|could) (?:you|we)|let'?s)\b[,.! ]*)+"
)


def sort(prompt: str) -> Sort:
    if len(prompt) > SHORT + 30:
        return "task"
    words = _WORD.findall(prompt.lower())
    spaced = " ".join(words) + " "
    if len(words) == 1 and words[0] in _LEAVING:
        return "leaving"
    if not words or _GREETING.fullmatch(spaced):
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


def calls_off(prompt: str) -> bool:
    return bool(_CALLS_OFF.search(prompt[:500]))


def quote(prompt: str, at: int, reply: str = "") -> Quote:
    """The user's own sentences: a short prompt whole, else the opening and those that ask for something.

    What the user has copied from the `reply` before is quoted only as what they point at.
    """
    every = sentences(prompt)
    own = _own(every) or [s for s in every if s.text.strip('`~"')][:1] or list(every)
    pointed_at = [s for s in every[:1] if s.kind == "quote" or echoes(s.bare, reply)]
    own = [s for s in own if not echoes(s.bare, reply) and s not in pointed_at] or own
    whole = sum(len(sentence.text) for sentence in own) <= WHOLE and len(own) <= 5
    apart = () if whole else instructions(prompt, opening=True)  # these are shown on lines of their own
    pieces: list[Piece] = [(s.place, 0, clip(s.text, 140), False) for s in pointed_at if s not in own]
    said = 0
    for number, sentence in enumerate(own if len(own) <= 16 else own[:10] + own[-6:]):
        asks, last = _ASKING.search(sentence.own_words), sentence is own[-1]
        if whole or said < SAYS_SOMETHING:
            rank = 0
        elif sentence.bare in apart:
            continue
        else:
            rank = (
                1
                if asks and (sentence in own[-3:] or number < 3)
                else 2
                if number < 4 or asks
                else 4
                if last
                else 3
            )
        pieces.append((sentence.place, rank, clip(sentence.text), False))
        said += len(sentence.text) * (not sentence.text.endswith(":"))
        # "I get this error:" needs the error.
        shown = next((s for s in every[sentence.place + 1 : sentence.place + 4] if len(s.text) > 12), None)
        if sentence.text.endswith(":") and number < 3 and shown is not None and shown not in own:
            pieces.append((shown.place, rank, clip(shown.text, 140), False))
            said += SAYS_SOMETHING
    return Quote(at, sorted(sorted(dict.fromkeys(pieces), key=lambda piece: (piece[1], piece[0]))[:8]))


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
        elif not pasting or _ASKING.search(sentence.own_words) or _PERSONAL.search(sentence.own_words):
            own.append(sentence)
            pasting = False
    return own


def may_need_context(prompt: str) -> bool:
    return len(prompt) <= 2 * SHORT and bool(
        _GO_AHEAD.match(prompt) or _NUMBERED.search(prompt) or len(prompt) < 25
    )


def context(prompt: str, earlier: list[Event]) -> Quote | None:
    """What a prompt points at in the replies before it (latest first): items, a question or an offer."""
    if (numbered := _NUMBERED.search(prompt)) and (items := numbered_items(numbered[1], earlier)):
        return items
    reply, kind = earlier[0], sort(prompt)
    if not _GO_AHEAD.match(prompt) and kind in ("chore", "greeting", "leaving"):
        return None
    if asked := questions.find(reply.text):
        return Quote.of(reply.at, clip(asked.text))
    if _GO_AHEAD.match(prompt):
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
            return Quote(reply.at, [(item.place, 0, clip(item.text, 150), False) for item in items])
    return None


def instructions(prompt: str, *, opening: bool) -> list[str]:
    """Sentences that say how the work is to be done, and so still hold later.

    A long `opening` prompt is likely to be a specification, and a long later one a pasted review.
    """
    found = []
    every = sentences(prompt)
    for sentence in every:
        if not sentence.is_prose or not 8 <= len(sentence.text) <= 300 or sentence.text.endswith(("?", ":")):
            continue
        words = sentence.own_words
        own = len(prompt) <= PASTE or sentence.block in (0, every[-1].block)
        if (
            ((own or opening) and _FORBIDDING.match(words)) or (own and _directs(words))
        ) and not looks_pasted(sentence):
            found.append(sentence.bare if sentence.bare in sentence.text else sentence.text)
    return found[:8]


def _directs(words: str) -> bool:
    """Searching is slow, and past a sentence's start the pattern needs one of these words."""
    telling = ("always", "never", "not", "don", "only stop", "now on", "forward", "must", "limits")
    anywhere = not words.isascii() or any(map(words.__contains__, telling))
    return bool(_DIRECTING.search(words) if anywhere else _DIRECTING.match(words))


def is_rule(instruction: str) -> bool:
    """Whether an instruction is worded to last, rather than to steer the step at hand."""
    words = instruction.lower()
    return bool(_FORBIDDING.match(words)) or any(
        word in words for word in ("always", "never", "must", "now on")
    )


def choices(prompt: str) -> list[str]:
    if len(prompt) > PASTE or not _CHOICE.search(prompt.lower()):
        return []
    stated = (s for s in sentences(prompt) if s.is_prose and not s.text.endswith("?") and len(s.text) > 20)
    return [clip(sentence.text) for sentence in stated if _CHOICE.search(sentence.own_words)]


def without_preamble(sentence: str) -> str:
    """A request without the marks and the polite words that open it."""
    preamble = _PREAMBLE.match(sentence)
    rest = sentence[preamble.end() :] if preamble else sentence
    return rest if len(rest) > 12 else sentence
