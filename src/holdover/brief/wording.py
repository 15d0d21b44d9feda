"""Small things put into few words: times, paths, quotations."""

from __future__ import annotations

import time
from collections.abc import Sequence

from holdover.digest.model import Piece
from holdover.system.paths import within

WORTH_BRACES = 12


def ago(seconds: float) -> str:
    passed = time.time() - seconds
    for size, unit, limit in ((60, "min", 60), (3600, "h", 48), (86400, "days", 60)):
        if passed < size * limit:
            return f"{int(passed // size)} {unit} ago" if passed >= 60 else "just now"
    return time.strftime("%Y-%m-%d", time.gmtime(seconds))


def day(seconds: float) -> str:
    """Its weekday within the last week, and else its date."""
    then, passed = time.localtime(seconds), time.time() - seconds
    if then[:3] == time.localtime()[:3]:
        return time.strftime("%H:%M", then)
    return time.strftime("%A" if 0 < passed < 6 * 86400 else "%Y-%m-%d", then)


def plural(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"


def shorten(text: str, most: int) -> str:
    text = " ".join(text.split())
    if len(text) <= most:
        return text
    cut = text.rfind(" ", most // 2, most)
    return text[: cut if cut > 0 else max(most - 1, 0)].rstrip(",;:") + "…"


class Wording:
    """Words for one session: its paths are given from its folder."""

    def __init__(self, cwd: str | None, home: str) -> None:
        self.cwd = (cwd or "").rstrip("/\\")
        self.home = home.rstrip("/\\")

    def folder(self, path: str) -> str:
        return "~" + path[len(self.home) :] if self.home and within(path, self.home) else path

    def path(self, path: str) -> str:
        if self.cwd and within(path, self.cwd):
            return path[len(self.cwd) + 1 :] or "."
        return self.folder(path)

    def paths(self, paths: Sequence[str]) -> str:
        """Paths in a row. Several in one folder share it: `shop/{cart.py, coupons.py}`."""
        return ", ".join(_grouped([self.path(path).replace("\\", "/").split("/") for path in paths]))

    def names(self, paths: Sequence[str], most: int = 2) -> str:
        whole = [self.path(path) for path in paths[:most]]
        short = [_last_steps(path) for path in whole]
        named = ", ".join(short if len(set(short)) == len(short) else whole)
        return f"{named} and {len(paths) - most} more" if len(paths) > most else named

    def plain(self, text: str) -> str:
        """A quotation without Markdown's marks, or the session's folder in its paths."""
        if "**" in text:
            text = "`".join(
                part if n % 2 else part.replace("**", "") for n, part in enumerate(text.split("`"))
            )
        start = 0
        while (middle := text.find("](", start)) > 0:
            opening, end = text.rfind("[", 0, middle), text.find(")", middle)
            if opening < 0 or end < 0:
                start = middle + 2
                continue
            text, start = text[:opening] + text[opening + 1 : middle] + text[end + 1 :], opening
        return self.command(text)

    def command(self, text: str) -> str:
        text = " ".join(text.split()) if "\n" in text else text
        return text.replace(f"{self.cwd}/", "") if len(self.cwd) > 1 else text

    def quote(self, pieces: Sequence[Piece], *, more: bool = False) -> str:
        """Passages on one line."""
        text, previous, introduced = "", None, False
        for piece in sorted(pieces):
            words = self.plain(_unmarked(piece.text))
            if piece.introduces and words[-1:] not in ":.":
                words += ":"
            if previous is None:
                text = words
            elif piece.place != previous + 1 and not (text.endswith("…") or introduced):
                text += f" … {words}"
            else:
                text += f" {words}" if text[-1:] in ".:!?…。！？,;" else f"; {words}"
            previous, introduced = piece.place, piece.introduces
        return f"{text} …" if more and not text.endswith("…") else text


def _last_steps(path: str) -> str:
    return path if len(path) <= 30 else path.replace("\\", "/").rpartition("/")[2]


def _unmarked(words: str) -> str:
    """Without the mark of a heading, a bullet or a table row."""
    mark, _, rest = words.partition(" ")
    return rest.strip(" |") if rest and (mark in ("-", "*", "+", "•", "|") or not mark.strip("#")) else words


def _grouped(paths: list[list[str]], prefix: str = "", worth: int = WORTH_BRACES) -> list[str]:
    """A folder is set before braces once that saves more than a few characters; more still inside others."""
    groups: dict[str, list[list[str]]] = {}
    for steps in paths:
        groups.setdefault(steps[0], []).append(steps[1:])
    found = []
    for first, rests in groups.items():
        folder, below = f"{prefix}{first}/", [rest for rest in rests if rest]
        if not below:
            found.append(prefix + first)
        elif len({rest[0] for rest in below}) > 1 and len(folder) * (len(below) - 1) > worth:
            found.append(f"{folder}{{{', '.join(_grouped(below, worth=3 * worth))}}}")
        else:
            found += _grouped(below, folder, worth)
    return found
