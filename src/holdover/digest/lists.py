"""The items that a text lists under a heading."""

from __future__ import annotations

from holdover.digest.phrases import Phrases
from holdover.digest.prose import Sentence, clip

_NOTHING = Phrases(
    r"none | nothing | n/a | no (?:\w+ )?(?:remaining|open|pending|more|further) | all (?:done|complete)"
)


def listed_under(every: tuple[Sentence, ...], headings: Phrases) -> list[str]:
    """What follows such a heading: the rest of its line, or else the items or the paragraph below it."""
    for heading in every:
        if not (heading.is_prose and headings.match(heading.own_words)):
            continue
        if rest := heading.verbatim.replace("：", ":", 1).partition(":")[2].strip(" *"):
            found = [rest]
        else:
            found = [item.verbatim for item in _below(heading, every)]
        return [clip(item, 160) for item in found if not _NOTHING.match(item.lower())]
    return []


def _below(heading: Sentence, every: tuple[Sentence, ...]) -> list[Sentence]:
    items: list[Sentence] = []
    for sentence in every[heading.place + 1 :]:
        if sentence.kind == "text" and not items:
            return [sentence]
        if sentence.kind != "item" and not sentence.depth:
            break
        if sentence.kind == "item" and sentence.first and (not items or sentence.depth <= items[0].depth):
            items.append(sentence)
    return [item for item in items if not item.bare.lower().startswith("[x]")]
