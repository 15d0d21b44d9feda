"""What of an event is indexed.

The index keeps no text, so an entry is deleted by handing it the same text again. Whatever changes the
result of these functions therefore needs a migration that builds the index anew.
"""

from __future__ import annotations

from collections.abc import Iterator

from holdover.lazy import pattern
from holdover.model import Event

# A passage's voice, weightiest first. AT_LENGTH is a prompt or a reply too long for one passage.
TITLE, ASKED, SAID, AT_LENGTH, DONE, OUTPUT = range(6)
PASSAGE = 600  # characters
MOST_PASSAGES = 500  # of one event; a longer one gets longer passages
EMOJI_MARK = "\ufe0f"  # a combining mark, which would join the word after an emoji

# Scripts that do not set their words apart: Thai, Lao, Myanmar, Khmer, kana, Han and Hangul.
UNSPACED = (
    ("\u0e01", "\u0e3a"),
    ("\u0e40", "\u0e4e"),
    ("\u0e81", "\u0ecd"),
    ("\u1000", "\u103f"),
    ("\u1780", "\u17d3"),
    ("\u3041", "\u3096"),
    ("\u30a1", "\u30fa"),
    ("\u30fc", "\u30ff"),
    ("\u3400", "\u4dbf"),
    ("\u4e00", "\u9fff"),
    ("\uac00", "\ud7a3"),
    ("\uff66", "\uff9f"),
    ("\U00020000", "\U000323af"),
)
_MAYBE_UNSPACED = pattern("[^\x00-\u0e00\u1800-\u3040\ud7a4-\uff65\uffa0-\U0001ffff]")
_MAYBE_RUN = pattern("[^\x00-\u0e00]+")
_HUMP = pattern(r"(?=[A-Z])(?:(?<=[a-z0-9])|(?<=[A-Z])(?=.[a-z]{2}))")
_HAS_HUMP = pattern(r"[A-Z](?:(?<=[a-z0-9].)|(?<=[A-Z].)[a-z]{2})")
_VOICES = {"prompt": ASKED, "command": DONE, "tool": DONE, "failure": DONE}


def passages(event: Event) -> list[tuple[int, str]]:
    """An event's text in pieces, each with its voice."""
    data, text, voice = event.data, event.text, _VOICES.get(event.kind, SAID)
    if calls_holdover(event):
        return []  # or a search would find earlier searches
    if event.kind in ("question", "plan"):
        items = [item.get("text") for item in data.get("items", ())]
        text = "\n".join(map(str, filter(None, [text, *data.get("options", ()), data.get("answer"), *items])))
    if "command" in data:
        text = f"{data['command']} {text}"
    if data.get("sub") and event.kind != "edit":
        voice = DONE
    found = [(voice, text)]
    if len(text) > PASSAGE:
        found = [(max(voice, AT_LENGTH), piece) for piece in _pieces(text)]
    if "pasted" in data:
        found += [(AT_LENGTH, piece) for piece in _pieces(data["pasted"])]
    if "output" in data:
        found.append((OUTPUT, data["output"]))
    return found


def calls_holdover(event: Event) -> bool:
    text = event.text
    if event.kind not in ("command", "tool") or "holdover" not in text:
        return False
    is_our_tool = event.kind == "tool" and "holdover" in text.partition(" ")[0]
    return is_our_tool or "holdover resume" in text or "holdover search" in text


def _pieces(text: str) -> Iterator[str]:
    """About equal, and cut after a line or a sentence where there is one."""
    size = len(text) // min(len(text) // PASSAGE + 1, MOST_PASSAGES)
    start = 0
    while len(text) - start > size * 1.5:
        low, high = start + size * 3 // 4, start + size * 5 // 4
        cuts = (text.rfind(mark, low, high) for mark in ("\n", ". ", "。", " ", ",", '"'))
        end = next((cut + 1 for cut in cuts if cut > 0), high)
        yield text[start:end]
        start = end
    yield text[start:]


def spelled_out(text: str) -> str:
    """`text` for SQLite's tokenizer: identifiers also in their parts, unspaced scripts in character pairs."""
    if not text.isascii():
        text = text.replace(EMOJI_MARK, " ")
        if _MAYBE_UNSPACED.search(text):
            text = _MAYBE_RUN.sub(lambda run: _paired(run[0]), text)
    if _HAS_HUMP.search(text):
        humped = " ".join(word for word in text.split() if word != word.lower())
        return f"{text} {_HUMP.sub(' ', humped)}"
    return text


def is_unspaced(character: str) -> bool:
    return "\u4e00" <= character <= "\u9fff" or any(low <= character <= high for low, high in UNSPACED)


def _paired(text: str) -> str:
    """Each such character starts a token, so that one alone can be found as a prefix."""
    flags = [*map(is_unspaced, text), False]
    return "".join(
        f" {text[index : index + 1 + flags[index + 1]]} " if flags[index] else character
        for index, character in enumerate(text)
    )
