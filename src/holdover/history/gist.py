"""A closing reply in one line, for a reader who wants the outcome and not the details."""

from __future__ import annotations

from collections.abc import Iterator

from holdover.brief.wording import shorten
from holdover.digest import replies
from holdover.digest.prose import Sentence, clip, sentences
from holdover.lazy import pattern

ITEM = 70  # characters of each item of a list
_CHECKS_WENT_WELL = pattern(
    r"^(?:\S+ ){0,4}(?:tests?|builds?|lint\w*|compil\w+|typecheck|checks?|everything|all|x)\b"
    r".{0,50}\b(?:pass\w*|green|clean\w*|succe\w+|good)\b.{0,30}$|^clean build|^no \w+ (?:issues|errors)\W*$"
)
_NOT_DONE = pattern(
    r"\b(?:to ?do|remain\w*|left|next|follow-?ups?|pending|options?"
    r"|recommend\w*|suggest\w*|not (?:yet|done))\b"
)
_NUMBER = pattern(r"^\d+[.)] ")
_BOLD = pattern(r"\*\*([^*]{12,90})\*\*")


def of(reply: str, most: int) -> str | None:
    """Its opening statements; or, if it opens with a list, something of each item."""
    every = sentences(reply)
    prose = statements(reply)
    items = [each for each in _until_what_is_left(every) if _is_an_item(each)]
    opening = [each for each in prose if not items or each.place < items[0].place]
    if opening and (len(opening[0].bare) > 50 or not items):
        return _as_many_as_fit([each.bare for each in opening[:3]], " ", most)
    if items:
        listed = _as_many_as_fit([_headline(each) for each in items], "; ", most)
        return f"{opening[0].bare} {listed}" if opening else listed
    return next((clip(each.bare, most) for each in every if each.is_prose and not _asks(each)), None)


def _until_what_is_left(every: tuple[Sentence, ...]) -> Iterator[Sentence]:
    """A list of what remains, or of options, would read as work that was done."""
    for sentence in every:
        is_heading = sentence.kind == "heading" or sentence.bare.endswith(":")
        if is_heading and _NOT_DONE.search(sentence.own_words):
            return
        yield sentence


def statements(reply: str) -> list[Sentence]:
    """Not "All tests pass.", a lead-in or a question."""
    return [each for each in sentences(reply) if each.kind == "text" and not each.depth and _tells(each)]


def _tells(sentence: Sentence) -> bool:
    is_ritual = len(sentence.text) < 90 and _CHECKS_WENT_WELL.search(sentence.own_words)
    only_leads_in = sentence.bare.endswith(":") and len(sentence.bare) < 60
    return not (is_ritual or only_leads_in or _asks(sentence) or replies.says_nothing(sentence))


def _asks(sentence: Sentence) -> bool:
    return sentence.bare.endswith("?")


def _is_an_item(sentence: Sentence) -> bool:
    is_numbered_heading = sentence.kind == "heading" and sentence.text.lstrip("#* ")[:1].isdigit()
    is_listed = sentence.kind == "item" and sentence.first and not sentence.depth
    return (is_listed or is_numbered_heading) and not _CHECKS_WENT_WELL.search(sentence.own_words)


def _headline(item: Sentence) -> str:
    bold = _BOLD.search(item.text)
    is_a_statement = bold and bold[1].count(" ") > 1
    return shorten(_NUMBER.sub("", bold[1] if bold and is_a_statement else item.bare), ITEM).rstrip(".:")


def _as_many_as_fit(parts: list[str], between: str, most: int) -> str:
    text = clip(parts[0], most + most // 2)
    for part in parts[1:]:
        if len(text) + len(part) > most:
            return text if between == " " else f"{text}; …"
        text += between + part
    return text.rstrip(":")
