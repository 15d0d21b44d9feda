"""Reading the text files that people save, and making others' text safe to store and to print."""

from __future__ import annotations

import errno
from collections.abc import Iterable

from holdover.lazy import pattern

NOT_UTF_8 = "it is not UTF-8 text; save it as UTF-8"
_UNSAFE = pattern(
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]"  # colours and cursor movement
    r"|(?:\x1b[]PX^_]|\x9d)[^\x07\x1b\x9c\n]{0,2000}(?:\x07|\x1b\\|\x9c)"  # titles, links, the clipboard
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
)
_ORDINARY = bytes(range(32, 127)) + b"\n\t"


def read_text(path: str) -> str:
    """A UTF-8 file, without its byte-order mark and with Unix line ends. Any failure is an `OSError`."""
    try:
        with open(path, encoding="utf-8-sig") as file:
            return file.read()
    except UnicodeError:
        raise OSError(errno.EILSEQ, NOT_UTF_8, path) from None


def closest(name: str, names: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The one of `names` that a mistyped name may mean."""
    from difflib import get_close_matches  # late: most runs meet no typing mistake

    return next(iter(get_close_matches(name, list(names), n=1, cutoff=cutoff)), None)


def printable(text: str) -> str:
    """`text` without terminal controls, carriage returns and halves of surrogate pairs."""
    if text.isascii():
        if not text.encode().translate(None, _ORDINARY):
            return text
    elif text.replace("\n", "").replace("\t", "").isprintable():
        return text
    else:
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return _UNSAFE.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))
