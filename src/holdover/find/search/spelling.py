"""Misspelt words. The index holds only stems: they say where to look, and the text there gives the word."""

from __future__ import annotations

import re
from collections.abc import Iterator

from holdover.find.search.field import Field
from holdover.find.search.query import Query
from holdover.find.search.words import lowered, regular_forms, tokens
from holdover.store import search_index
from holdover.store.search_text import is_unspaced, spelled_out

SHORTEST, LONGEST = 4, 30
SHORT = 5  # below this length, another letter mostly makes another word, so only a swap is forgiven
LONG = 9  # from this length, two slips are
OPENING = 3  # letters that hold one slip at most, which spares most of the index a visit
SHORTEST_STEM = 3
LONGEST_ENDING = 8  # that a stem may have lost: "izations"
MOST_STEMS, PASSAGES_READ = 12, 6
SAMPLE = 200  # passages that tell how common a stem is

Costs = list[int]  # for each beginning of the typed word, from the empty one: the slips that lead to it


def may_be_misspelt(query: Query, word: str) -> bool:
    """Not a number, and no part of an anchor, other than the guess that a whole sentence is a quotation."""
    if not (SHORTEST <= len(word) <= LONGEST and word.isalpha()) or is_unspaced(word[0]):
        return False
    exact = " ".join(anchor.given for anchor in query.anchors if not anchor.is_sentence)
    return word not in tokens(spelled_out(exact).lower())


def correction(field: Field, word: str) -> str | None:
    """The nearest word of the field's sessions, and of several the most common."""
    search_index.open_stems(field.db)
    typed = lowered(word)
    # Looking for two slips costs several times more, and most words have one.
    return _nearest(field, typed, 1) or (_nearest(field, typed, 2) if len(typed) >= LONG - 2 else None)


def _nearest(field: Field, typed: str, slips: int) -> str | None:
    found = [
        (-len(rows), _distance(typed, written), written)
        for stem, rows in _likeliest_stems(field, typed, slips)
        for written in _written(field, stem, rows)
        if _is_near(typed, written, slips)
    ]
    return min(found)[-1] if found else None


def _is_near(typed: str, written: str, slips: int) -> bool:
    """One slip may also lead to another form of the word; two would lead too far."""
    forms = regular_forms(written) if len(typed) > SHORT and slips == 1 else [written]
    return any(_distance(typed, form) == slips <= _forgiven(typed, form) for form in forms)


def _forgiven(typed: str, meant: str) -> int:
    length = max(len(typed), len(meant))
    if length < SHORT:
        return int(sorted(typed) == sorted(meant))
    return 2 if length >= LONG else 1


def _likeliest_stems(field: Field, typed: str, slips: int) -> Iterator[tuple[str, list[int]]]:
    """Those that account for most of the word, each with some of its passages."""
    left = MOST_STEMS
    for _, stem in sorted(_near_stems(field, typed, slips), reverse=True):
        rows = search_index.with_stem(field.db, stem, SAMPLE)
        seen = field.visible(rows)
        if len(seen) < len(rows) == SAMPLE:
            seen = field.visible(search_index.with_stem(field.db, stem))[:SAMPLE]
        if seen:
            yield stem, seen
            if not (left := left - 1):
                return


def _near_stems(field: Field, typed: str, slips: int) -> Iterator[tuple[int, str]]:
    """The stems that are close to a beginning of the word, each with how well it fits.

    This goes through the index in order, and leaps over the stems whose opening is already too far off.
    """
    shortest = max(len(typed) - LONGEST_ENDING, SHORTEST_STEM)
    typed = typed.replace("y", "i")  # as the stemmer does at a word's end
    table, last = [list(range(len(typed) + 1))], ""
    stem = search_index.next_stem(field.db, "a")
    while stem:
        while not stem.startswith(last[: len(table) - 1]):  # the costs of a shared opening hold
            table.pop()
        last, following = stem, stem + "0"
        for length in range(len(table), len(stem) + 1):
            costs = _next_costs(typed, stem[:length].replace("y", "i"), table)
            allowed = slips if length > OPENING else 1
            if min(costs) > allowed:
                following = _leap(typed, stem[:length], table[-1], allowed)
                break
            table.append(costs)
        else:
            if len(stem) >= SHORTEST_STEM and (fits := _fits(table[-1], shortest, slips)):
                yield max(fits), stem
        stem = search_index.next_stem(field.db, following)


def _fits(costs: Costs, shortest: int, most: int) -> list[int]:
    return [length - 2 * cost for length, cost in enumerate(costs) if length >= shortest and cost <= most]


def _leap(typed: str, opening: str, before: Costs, allowed: int) -> str:
    """Where to go on from an opening whose last letter was a slip too many.

    Only the typed letter that is due can do there, or the one before it, for a swap.
    """
    due = "".join(
        typed[max(place - 1, 0) : place + 1] for place, cost in enumerate(before) if cost <= allowed
    )
    letters = [letter for letter in due.replace("i", "iy") if letter > opening[-1]]
    return opening[:-1] + min(letters, default="\U0010ffff")


def _written(field: Field, stem: str, rows: list[int]) -> set[str]:
    """The words in some of a stem's passages that begin like it. A stem's last letter may be its own."""
    opening = stem[:-1] if stem[-1] in "eil" else stem
    word = re.compile(rf"\b{re.escape(opening)}[^\W\d_]{{0,{LONGEST_ENDING + 1}}}\b")
    found: set[str] = set()
    for row in rows[:: max(len(rows) // PASSAGES_READ, 1)]:
        part = search_index.part_of(row)
        for _, text in search_index.read(field.db, row)[1][part : part + 1]:
            found.update(word.findall(lowered(spelled_out(text)).replace("_", " ")))
    return found


def _distance(typed: str, word: str) -> int:
    """The fewest slips between two words: a swap, or a missing, extra or wrong letter."""
    table = [list(range(len(typed) + 1))]
    for length in range(1, len(word) + 1):
        table.append(_next_costs(typed, word[:length], table))
    return table[-1][-1]


def _next_costs(typed: str, opening: str, table: list[Costs]) -> Costs:
    """A step of the Damerau-Levenshtein distance. `table` has the costs of each shorter opening."""
    last, costs = table[-1], [len(opening)]
    for place, letter in enumerate(typed):
        cost = min(last[place] + (letter != opening[-1]), last[place + 1] + 1, costs[place] + 1)
        if place and opening[-2:] == letter + typed[place - 1]:
            cost = min(cost, table[-2][place - 1] + 1)
        costs.append(cost)
    return costs
