"""What the agent wrote: the passages of a reply, a plan or a summary that are worth quoting."""

from __future__ import annotations

from holdover.digest import questions
from holdover.digest.gist import Quote
from holdover.digest.prose import clip, sentences
from holdover.lazy import pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from holdover.digest.prose import Sentence

MOST_PIECES = 12

_FILLER = pattern(
    r"""(?x)(?:(?:all\ )?done|perfect|excellent|great|good(?:\ (?:news|catch|point|question|call|idea))?|got\ it|sure|ok(?:ay)?|understood|i\ see(?:\ the\ \w+)?
    |you're\ (?:absolutely\ )?right|exactly|updated|summary(?:\ of\ .{1,25})?|(?:key\ |the\ )?changes(?:\ made)?|what\ (?:i\ )?(?:changed|did)|details|overview|notes?|final\ state
    |verification|(?:new|modified)\ files|files\ (?:changed|modified)|context|(?:here(?:'s|\ is|\ are)|below\ is)\b.{0,45}|that's\ why|for\ example|you\ can\ verify
    |ready\ for\ the\ next\ \w+)\W*$"""
)
_LEFT_OPEN = pattern(
    r"""(?x)\b(?:(?:not|n't)\ (?:yet\ )?(?:been\ )?(?:run|tested|verified|committed|pushed|done|implemented|fixed|addressed|finished|deployed|applied)
    |(?:could|did|was|have)\ ?n[o']t\ (?:able\ to\ )?(?:run|test|verify|commit|push|finish|reproduce|fix)|unable\ to|blocked\ (?:on|by)
    |still\ (?:needs?|fails?|failing|open|missing|broken|to\ do|pending)|remains?\ (?:to\ be|open)|left\ to\ do|you(?:'ll|\ will)?\ need\ to|waits?\ for)\b
    |^(?:next(?:\ steps?)?|todo|remaining|follow-up|caveat)\b\W|^(?:re-?run|restart|try\ )"""
)
_OUTCOME = pattern(
    r"""(?x)\b(?:(?:tests?|checks?|lint\w*|build|ci)\b.{0,40}\b(?:pass\w*|green|clean|fail\w*)|committed|pushed|merged|deployed|verified
    |pr\ (?:\S+\ )?(?:created|opened|is)|root\ cause|the\ (?:key\ )?(?:fix|issue|problem|cause|bug)\ (?:is|was)|recommend\w*|in\ short|bottom\ line|this\ means)\b"""
)
_LEAD_IN = pattern(
    r"(?:(?:now|next|first|ok|okay|good|great)\W+)*(?:let me(?! know)|let's|i'll now|now i'll|i'm going to|i need to)\b"
)
_DECISION = pattern(
    r"""(?x)\b(?:i|we)(?:'ve|\ have)?\ (?:decided|chose|opted|settled\ on|went\ with)\b|\b(?:i'll|we'll|i\ will|let's)\ go\ with\b
    |^(?:going\ with|decided\b|(?:key\ |design\ )?decisions?:\ \S)"""
)
_DECISION_WORDS = ("ecided", "ecision", " chose", "opted", "settled on", "went with", "go with", "oing with")
_PENDING = pattern(
    r"(?:pending(?: tasks?)?|remaining(?: work| tasks?)?|next steps?|to ?do|open items?)\s*(?::\s*(.*)|$)"
)
_NOTHING = pattern(r"(?:none|no |nothing|n/a|all .{0,40}(?:complete|done))")
_PLAN_WORD = pattern(r"(?i)^(?:implementation )?plan\s*[:—–-]\s*")


def quote(reply: str, at: int, taken: Collection[int] = ()) -> Quote | None:
    """What a reply says was done or found. `taken` are the places of sentences that are shown elsewhere."""
    every = sentences(reply)
    pieces = []
    opened, offer = False, questions.offer_in(every)
    for sentence in every:
        if sentence.place in taken or sentence is offer or sentence.kind in ("code", "quote"):
            continue
        rank = _rank(sentence, every, opened)
        if rank is not None:
            opened = opened or (rank == 0 and len(sentence.text) > 25)
            pieces.append((sentence.place, rank, clip(sentence.text, 260 if rank < 2 else 170)))
    if not pieces and not taken:
        pieces = [(s.place, 0, clip(s.text)) for s in every if s.is_prose][:1]
    return (
        Quote(at, sorted(sorted(pieces, key=lambda piece: (piece[1], piece[0]))[:MOST_PIECES]))
        if pieces
        else None
    )


def _rank(sentence: Sentence, every: tuple[Sentence, ...], opened: bool) -> int | None:
    words = sentence.own_words
    following = every[sentence.place + 1] if sentence.place + 1 < len(every) else None
    if _FILLER.match(words) or questions.is_courtesy(sentence):
        return None
    if sentence.kind == "row":
        return None if following is not None and following.kind == "code" and following.text[:1] == "|" else 4
    introduces_code = words.endswith(":") and following is not None and following.kind == "code"
    if introduces_code and len(words) < 60:
        return None
    if sentence.kind == "heading":
        return 2 if opened else 0
    if not opened and not sentence.depth:
        return 0
    if _LEFT_OPEN.search(words):
        return 1
    if sentence.kind == "item":
        return (5 if sentence.depth else 3) if sentence.first else 6
    if _OUTCOME.search(words):
        return 1
    if sentence.block == every[0].block or (sentence.first and words.endswith(":") and not introduces_code):
        return 2
    return 3 if sentence.block == every[-1].block and sentence.first else 4 if sentence.first else 5


def leads_into_work(reply: str) -> bool:
    """Whether a reply that is not marked as final announces a tool call."""
    every = sentences(reply)
    last = every[-1] if every else None
    return (
        last is not None
        and last.kind == "text"
        and (last.text.endswith(":") or bool(_LEAD_IN.match(last.own_words)))
    )


def last_words(reply: str) -> str:
    prose = [sentence.text for sentence in sentences(reply) if sentence.kind == "text"]
    return clip(
        " ".join(prose)
        if len(prose) < 4 and " ".join(prose) in " ".join(reply.split())
        else prose[0]
        if prose
        else ""
    )


def decisions(text: str) -> list[str]:
    if not any(word in text for word in _DECISION_WORDS):
        return []
    stated = (
        s for s in sentences(text) if s.is_prose and len(s.text) > 20 and not s.text.endswith(("?", ":"))
    )
    return [clip(s.bare if s.bare in s.text else s.text) for s in stated if _DECISION.search(s.own_words)][:3]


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
                found.append(sentence.bare if sentence.bare in sentence.text else sentence.text)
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
    """A plan's heading and the sentences that open it."""
    title = plan_title(plan)
    prose = [
        s for s in sentences(plan) if s.kind == "text" and not s.text.endswith(":") and title not in s.bare
    ][:3]
    return Quote(at, [(-2, 0, title), *((s.place, rank, clip(s.text)) for rank, s in enumerate(prose, 1))])
