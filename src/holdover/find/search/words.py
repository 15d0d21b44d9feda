"""Text as the words that the index knows, and finding them again in a text."""

from __future__ import annotations

from functools import lru_cache
from unicodedata import category, normalize

from holdover.store.search_text import EMOJI_MARK, is_unspaced, spelled_out
from holdover.vocabulary import IRREGULAR

_ASCII_MARKS = {code: " " for code in range(128) if not chr(code).isalnum()}
_ENDINGS = ("ations", "ation", "ings", "ing", "ies", "ied", "ed", "es", "ly", "s", "e", "y")


def tokens(text: str) -> list[str]:
    """Runs of letters, marks and digits."""
    if not text.isascii():
        kept = ("L", "N", "Mn", "Mc")
        text = "".join(c if category(c).startswith(kept) and c != EMOJI_MARK else " " for c in text)
    return text.translate(_ASCII_MARKS).split()


def parts(token: str) -> list[str]:
    """In lower case: a word; an identifier and then its parts; or the character pairs of unspaced text."""
    if token.isascii() and (token[1:].islower() or token.isupper() or token.isdigit()):
        return [token.lower()]
    found = spelled_out(token).lower().split()
    return [
        part
        for before, part in zip(["", *found], found, strict=False)
        if not (len(before) == 2 and part == before[1] and is_unspaced(part))
    ]


def irregular_forms(word: str) -> list[str]:
    """`word`, with the forms that a stemmer cannot tell: one asks "did we build", and it says "built"."""
    start = IRREGULAR.find(f" {word} ")
    if start < 0:
        return [word]
    return IRREGULAR[IRREGULAR.rfind(",", 0, start) + 1 : IRREGULAR.find(",", start)].split()


def regular_forms(word: str) -> list[str]:
    """`word`, and roughly what it would be with the commonest endings."""
    root = _root(word)
    bare = [root] if word.endswith(("s", "ed", "ing")) else []
    return [word, *bare, *(root + ending for ending in ("s", "ed", "ing", "ation"))]


def places(word: str, text: str, lower: str, most: int = 20) -> list[tuple[int, int]]:
    """Where `word` or another form of it stands in `text`. `lower` is `lowered(text)`.

    Only the index stems exactly; this comes close enough to cut a snippet.
    """
    found: list[tuple[int, int]] = []
    root, start = _root(word), 0
    while len(found) < most and (start := lower.find(root, start)) >= 0:
        end = start + len(root)
        if is_unspaced(root[0]):
            found.append((start, end))
        elif not text[start - 1 : start].isalpha() or not text[start].islower() or text[start - 1] > "\u0e00":
            while (
                end < len(text)
                and (text[end].islower() or text[start : end + 1].isupper())
                and text[end].isalpha()
            ):
                end += 1
            if end - start <= len(word) + 4 and (len(root) > 2 or end - start == len(root)):
                found.append((start, end))
        start = end
    return found


@lru_cache(256)
def _root(word: str) -> str:
    ending = next((e for e in _ENDINGS if word.endswith(e) and len(word) - len(e) >= 3), "")
    root = lowered(word.removesuffix(ending))
    return root[:-1] if ending and len(root) > 3 and root[-1] == root[-2] else root


def lowered(text: str) -> str:
    """In lower case and without Latin accents, with every character in its place."""
    if text.isascii():
        return text.lower()
    latin = {ord(c): normalize("NFD", c)[0] for c in set(text) if "\xc0" <= c < "\u0250"}
    return text.translate(latin).lower()
