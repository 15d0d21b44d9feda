"""Walking a JSON document that is too large to load. `json` decodes each value that is asked for."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from holdover.system.text import NOT_UTF_8
from holdover.team.portable import LONGEST_RECORD

CHUNK = 2**20
_LONGEST_TOKEN = 12  # but for strings: a value that ends or fails this near the text's end may only be cut
_TOKEN = re.compile(r"[^ \t\r\n]")
_decode = json.JSONDecoder().raw_decode


class JsonStream:
    """After each step of `names` or `elements`, the caller takes one value. Faults are `ValueError`s."""

    def __init__(self, file: BinaryIO) -> None:
        file.seek(0)
        self._file = codecs.getreader("utf-8-sig")(file, "surrogatepass")
        self._text, self._at, self._lines = "", 0, 0

    def names(self) -> Iterator[str]:
        for _ in self._members("{", "}"):
            if self._peek() != '"':
                raise self._fault("a key is missing")
            key = self.value()
            self._expect(":")
            yield key

    def elements(self) -> Iterator[int]:
        return self._members("[", "]")

    def value(self) -> Any:
        self._peek()
        while True:
            try:
                value, end = _decode(self._text, self._at)
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or self._is_near_end(error.pos)
                if is_cut and self._read():
                    continue
                self._at = error.pos
                raise self._fault("it is cut short" if is_cut else error.msg.removesuffix(" at")) from None
            except RecursionError:
                raise self._fault("it is nested too deeply") from None
            if not (self._is_near_end(end) and self._read()):
                self._at = end
                return value

    def skip(self) -> None:
        """Pass over a value, without loading more than one of its members."""
        if (opening := self._peek()) in ("[", "{"):
            for _ in self.elements() if opening == "[" else self.names():
                self.value()
        else:
            self.value()

    def end(self) -> None:
        if self._peek():
            raise self._fault("there is more after the end")

    def _members(self, opening: str, closing: str) -> Iterator[int]:
        self._expect(opening)
        count = 0
        while self._peek() != closing:
            if count:
                self._expect(",")
            yield count
            count += 1
        self._at += 1

    def _expect(self, mark: str) -> None:
        if (found := self._peek()) != mark:
            raise self._fault(f"{mark!r} is missing" if found else "it is cut short")
        self._at += 1

    def _peek(self) -> str:
        """Go to the next character that is not a space. Empty at the file's end."""
        while not (found := _TOKEN.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._read():
                return ""
        self._at = found.start()
        return found[0]

    def _is_near_end(self, position: int) -> bool:
        return len(self._text) - position < _LONGEST_TOKEN

    def _read(self) -> bool:
        """Add to the text, or return False. It doubles, so that a long value is decoded only a few times."""
        held = len(self._text) - self._at
        if held > LONGEST_RECORD + _LONGEST_TOKEN:
            raise self._fault("a record is over the limit of 64 MiB")
        try:
            more = self._file.read(max(min(held, LONGEST_RECORD - held), CHUNK))
        except UnicodeError:
            raise ValueError(NOT_UTF_8) from None
        if more:
            self._lines += self._text.count("\n", 0, self._at)
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def _fault(self, cause: str) -> ValueError:
        line = 1 + self._lines + self._text.count("\n", 0, self._at)
        return ValueError(f"not JSON of that form, at line {line}: {cause}")
