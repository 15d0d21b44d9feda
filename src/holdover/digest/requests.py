"""What the user typed: which prompts carry the task, what to quote of them, and the standing instructions."""

from __future__ import annotations

from holdover.digest import questions
from holdover.digest.gist import Quote
from holdover.digest.prose import clip, looks_pasted, sentences
from holdover.lazy import pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from holdover.digest.prose import Sentence

    Sort = Literal["greeting", "leaving", "assent", "chore", "task"]

SHORT = 90
PASTE = 1500  # a longer prompt is mostly not the user's own words


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_GREETING = pattern(
    r"""(?x)(?:(?:hi+|hey+|hello+|hiya|yo|sup|howdy|hola|hallo|salut|bonjour|ciao|olá|привет|你好|您好|嗨|こんにちは|안녕하세요
    |good\ (?:morning|afternoon|evening)|morning|test(?:ing)?|ping|thanks|thank\ you|ok(?:ay)?|so|there|again|please
    |are\ you\ there|how\ are\ you(?:\ doing)?(?:\ today)?|what(?:\ s|s)\ up|anyone\ (?:there|home)|who\ are\ you
    |where\ (?:were|are)\ we|where\ did\ we\ (?:leave\ off|stop)|what\ were\ we\ (?:doing|working\ on)|catch\ me\ up)\ )+"""
)
_HELLO_NAME = pattern(r"(?:hi|hey|hello|good morning) \w+ ")
_LEAVING = _words("exit quit q wq bye goodbye clear")
_ASSENT = _words(
    """y yes yeah yep yup ya sure ok okay k fine good great perfect nice cool awesome thanks thank you thx please pls
    do it this that them these those so go ahead on continue proceed carry keep going resume sounds looks lgtm right
    correct agreed approved let lets s us all both done now then and with the works worked sorry try again retry no
    nope start implement plan list"""
)
_CHORE = _words(
    """git commit commits push pull merge rebase checkout switch branch main master pr amend stage stash fetch sync"""
)
_CHORE_FILLER = _ASSENT | _words(
    """can could we i a an to in into from up back get create open make new for of latest changes change everything
    put meaningful separate origin what have think need sure nothing there is first also request draft your my"""
)
_WORD = pattern(r"\w+")
_NUMBERED = pattern(
    r"(?i)(?:^|#|\b(?:do|option|number|item|no\.?|suggestions?|steps?|with|address|fix|handle|tackle|pick|take) )(\d{1,2}(?:\s*(?:,|-|and|&)\s*#?\d{1,2})*|(?<=option )[A-D])(?![\w.%/]\w|\w)"
)
_GO_AHEAD = pattern(
    r"(?i)(?:ok(?:ay)?\W+)?(?:y|yes|yeah|yep|yup|sure|no|nope|do (?:it|that|this)|go ahead|please do|sounds good|let'?s do (?:it|that|this)|the (?:first|second|third|last|former|latter)|both)\b"
)
_ASKING = pattern(
    r"""(?x)\?|\b(?:please|can\ (?:you|we)|could\ (?:you|we)|let'?s|i(?:'d|\ would)?\ (?:want|need|like)|we\ (?:need|should|want)|help\ me|task:|goal:)
    |^(?:(?:ok|okay|now|then|also|and|so)\W+)*(?:add|fix|make|implement|write|create|update|remove|delete|rename|refactor|review|check|find|investigate|build|move|change|replace|explain|debug|migrate|convert|document)\b"""
)
_LEAD = r"^(?:(?:no|nope|ok|okay|also|and|but|oh|btw|please|just|note|important|actually|one more thing|rule|reminder)\b\W*)*"
_FORBIDDING = pattern(
    _LEAD
    + r"(?:always|never(?! ?mind)|(?:do not|don'?t)(?! (?:know|think|see|understand|recall|remember|have|get|we|you|i|they)\b)|avoid|from now on|going forward|under no circumstances)\b"
)
_DIRECTING = pattern(
    r"(?x)"
    + _LEAD.replace(" ", r"\ ")
    + r"""(?:remember\b|make\ sure|be\ sure|ensure|only\ \w+|stick\ (?:to|with)|stop\ \w+ing|prefer|keep\ (?!going)|leave\ .{2,60}\ (?:alone|as\ is|untouched)
        |use\ |no\ (?:new|more)\ |(?:we|i)\ (?:always|never|only\ use|prefer|use\ .{1,40}\ (?:not|here)|(?:do\ not|don'?t)\ (?:want|use))|you\ (?:must|should\ (?:always|never|not)))
    |[,;:—-]\ (?:(?:and|but|so|please)\ )*(?:always|never|do\ not|don'?t\ (?:ever|forget|touch|change|use|add|commit|push|edit|modify|run|delete)|only\ stop)\b
    |\b(?:and|but)\ (?:never|do\ not|don'?t)\ (?:ever|touch|change|use|add|commit|push|edit|modify|run|delete)\b
    |\b(?:from\ now\ on|going\ forward|must\ (?:not|never|always|stay|remain)|should\ (?:not|never|always)\ be|off[- ]limits)\b
    |^(?:also|no|actually)\b.{3,80},\ not\ |不要|必须|总是|永远|务必|禁止|しないで|必ず|^(?:nunca|siempre|niemals|immer|jamais|toujours)\b"""
)
_CALLS_OFF = pattern(
    r"(?i)\b(?:forget (?:about |the |it|that)|never ?mind|scrap|skip|drop (?:the|that|it)|no need|not needed|cancel|abandon|leave (?:it|that|the rest)|don'?t (?:do|bother|need)|instead|stop (?:here|there|now|working))"
)
_CHOICE = pattern(
    r"\b(?:let'?s|we'?ll|i'?ll) (?:go with|stick with|use|keep)\b|\b(?:i|we)(?:'ve| have)? decided\b|^(?:go with|decision:)"
)
_PREAMBLE = pattern(
    r"(?i)(?:[#>|*•-]+ |\d{1,2}[.)|] ?\|? ?|(?:ok(?:ay)?|hi|hey|hello|so|now|also|please|(?:can|could) (?:you|we)|let'?s)\b[,.! ]*)+"
)


def sort(prompt: str) -> Sort:
    if len(prompt) > SHORT + 30:
        return "task"
    words = _WORD.findall(prompt.lower())
    spaced = " ".join(words) + " "
    if len(words) == 1 and words[0] in _LEAVING:
        return "leaving"
    if not words or _GREETING.fullmatch(spaced) or _HELLO_NAME.fullmatch(spaced):
        return "greeting"
    if _ASSENT.issuperset(words):
        return "assent"
    other = [word for word in words if word not in _CHORE and word not in _CHORE_FILLER]
    if not _CHORE.isdisjoint(words) and len(other) <= len(words) // 7:
        return "chore"
    return "task"


def calls_off(prompt: str) -> bool:
    return bool(_CALLS_OFF.search(prompt[:500]))


def quote(prompt: str, at: int) -> Quote:
    """The user's own sentences, with the opening and those that ask for something first."""
    every = sentences(prompt)
    own = (
        [s for s in every if not looks_pasted(s)]
        or [s for s in every if s.text.strip('`~"')][:1]
        or list(every)
    )
    pieces = []
    for number, sentence in enumerate(own if len(own) <= 16 else own[:10] + own[-6:]):
        asks = _ASKING.search(sentence.own_words)
        last = sentence is own[-1]
        rank = (
            0
            if number == 0
            else 1
            if asks and (last or number < 3)
            else 2
            if number == 1 or asks
            else 4
            if last
            else 3
        )
        pieces.append((sentence.place, rank, clip(sentence.text)))
    # "I get this error:" needs the error.
    if own and own[0].text.endswith(":"):
        shown = next((s for s in every[own[0].place + 1 :] if len(s.text) > 12), None)
        if shown is not None and shown not in own:
            pieces.append((shown.place, 1, clip(shown.text, 140)))
    return Quote(at, sorted(sorted(pieces, key=lambda piece: (piece[1], piece[0]))[:7]))


def may_need_context(prompt: str) -> bool:
    return len(prompt) <= 2 * SHORT and bool(
        _GO_AHEAD.match(prompt) or _NUMBERED.search(prompt) or len(prompt) < 25
    )


def context(prompt: str, reply: str, at: int) -> Quote | None:
    """The part of the reply before a prompt that the prompt points at: numbered items, or its question."""
    every = sentences(reply)
    if (numbered := _NUMBERED.search(prompt)) and (items := _items(numbered[1], every)):
        return Quote(at, [(s.place, rank, clip(s.text, 150)) for rank, s in enumerate(items)])
    if not _GO_AHEAD.match(prompt) and sort(prompt) in ("chore", "greeting", "leaving"):
        return None
    if asked := questions.find(reply):
        return Quote(at, [(0, 0, clip(asked.text))])
    if _GO_AHEAD.match(prompt):
        prose = [s for s in every if s.kind == "text" and len(s.text) > 25]
        if closing := questions.offer_in(every) or (prose[-1] if prose else None):
            return Quote(at, [(closing.place, 0, clip(closing.text))])
    return None


def _items(numbers: str, every: tuple[Sentence, ...]) -> list[Sentence]:
    names = _WORD.findall(numbers.lower())
    if "-" in numbers and len(names) == 2 and all(map(str.isdigit, names)):
        names = [str(number) for number in range(int(names[0]), int(names[1]) + 1)]
    found = {}
    for sentence in every:
        opening = _WORD.findall(sentence.text[:20].lower().replace("option ", ""))[:1]
        if (
            sentence.first
            and not sentence.depth
            and opening
            and opening[0] in names
            and len(sentence.text) > 8
        ):
            found[opening[0]] = sentence
    return sorted(found.values(), key=lambda sentence: sentence.place)[:5]


def instructions(prompt: str) -> list[str]:
    """Sentences that say how the work is to be done, and so still hold later."""
    found = []
    every = sentences(prompt)
    for sentence in every:
        if not sentence.is_prose or not 8 <= len(sentence.text) <= 300 or sentence.text.endswith(("?", ":")):
            continue
        words = sentence.own_words
        own = len(prompt) <= PASTE or sentence.block in (0, every[-1].block)
        if (_FORBIDDING.match(words) or (own and _DIRECTING.search(words))) and not looks_pasted(sentence):
            found.append(sentence.bare if sentence.bare in sentence.text else sentence.text)
    return found[:8]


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
