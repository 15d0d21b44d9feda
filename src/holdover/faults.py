"""The error lines in a text, without the paths, numbers and times that differ from one run to the next.

The prompt hook asks at every prompt, so this imports next to nothing.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from holdover import vocabulary
from holdover.lazy import pattern

END = 6000  # characters that are read at each end of a text
LONGEST_LINE = 500
MOST_MARKS = 2  # of one line; the first may be the user's, as in "I get this error: ValueError: ..."
LONG_RUN = 14  # words; two lines that share so many may end as they like
# Most prompts hold none of these, and are spared compiling the patterns.
_SIGNS = (
    *("err", "exception", "fatal", "panic", "fail", "not ", "n't ", "no such", "unable", "undefined"),
    *("denied", "refused", "invalid", "unexpected", "unknown", "missing", "timed out", ".go:", "warn"),
)
_MARK = pattern(
    r"\b\w{0,60}(?:Error|Exception)(?= ?[:\]]| \[)|\b(?:ERROR|FATAL|FAIL|FAILED|ERR|WARN|WARNING|panicked)\b"
    r"|\bE[A-Z]{4,15}(?=:)|(?i:\b(?:error|fatal|panic|failed)(?=(?: ?\[?[a-z]{1,3}\d{3,5}\]?)? ?[:\]]))"
)
# People say these too, so they count only in a line that looks printed, and only against a program's output.
_COMPLAINT = pattern(
    r"(?i)\b(?:failed|unable to|could ?n[o']t|cannot|can't|not found|denied|refused|no such|does not exist"
    r"|undefined|invalid|unexpected|unknown|missing|timed out|error)\b"
)
_PRINTED = pattern(r"""\S: |["`]|(?<!\w)'""")
_COLOUR = pattern(r"\x1b\[[\d;]*m")
_CODE = r"[A-Z]{1,3}\d{3,5}\b"  # such as TS2304
# These look like paths or numbers, but are the same each time and tell one error from another.
_KEPT = (
    r"""(?:module|named|package|from|resolve) ['"`]@?[A-Za-z][\w./-]{0,80}(?=['"`])"""
    r"""|(?<=['"`])(?!\w{0,80}(?:\d{3}|_\d))[A-Za-z]\w{0,80}(?=['"`])"""  # a name, such as "s3_files"
    rf"|(?:[Ss]tatus|status code|HTTP) [1-5]\d\d\b|\b{_CODE}"
)
_VARYING = pattern(
    rf"(?P<kept>{_KEPT})"
    r"|(?<![^\s'\"`(\[=])[^\s'\"`]{0,300}?[/\\](?:(?!::)[^\s'\"`])*"  # paths
    r"|\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4,12}){4}\b|(?<![\w.-])[\w.-]{1,100}\.[a-z]{1,4}\b(?![\w(.])"
    r"|\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|[AP]M|UTC|GMT)\b"
    r"|\b(?!\w{1,60}(?:Error|Exception)\b)[^\W\d]*\d\w*"  # numbers and ids
)
_ONLY_PASSES_IT_ON = pattern(
    r"(?i)(?:exited with|with exit) (?:code|status) \d|exited \(\d|\bcommand failed\b"
    r"|due to (?:\d+ )?previous error|re-run maven|would be overwritten by"
)
_WORD = pattern(r"\w+")
_NUMBERED = pattern(rf"{_CODE}|\d+")
# A runtime says these of any slip, wherever it is.
STOCK_SLIP = pattern(
    r"(?i)cannot read propert|is not (?:a function|defined|iterable|callable)|'NoneType' object"
    r"|index out of (?:range|bounds)|nil pointer dereference|exit (?:code|status)"
)
# What errors say of anything. A line needs some word that is not among them.
_STOCK = """
    abort aborted aborting above access actual address allocate allowed already apply argument arguments
    array assert assertion attribute automatic bad bash below bounds broken build bun call called cannot
    cargo char check checks child closed code column command commit compilation compile compiled complete
    conflict connect connection context core couldn create curl data deadline decode deep defined denied
    deprecated dereference details dial directories directory division docker dumped during eacces
    eaddrinuse econnrefused econnreset elifecycle end enoent eperm equal err err_assertion errno error
    errors etimedout evaluated exceeded exception execute execution exist exists exit exited expect expected
    expecting expression fail failed failing failure failures false falsy fatal fault fetch files find
    finished fix forbidden found function gateway get git given got host http id illegal implemented import
    index input internal interrupted invalid item items javascript job json key killed large last length
    limit line lint list load log logs long main make makefile many map memory merge message missing module
    most must name named network next nil no node non none nonetype npm null number object occurred oops
    open operation out output overflow panic parent parse pass passed path peer permission permitted pipe
    pnpm pointer port positional problem problems process properties property push pytest python range rate
    reached read reading reason receive received recent refs refused rejected remote request requested
    requests required reset resolve response result returned run running runtime script see segmentation
    server service sh signal socket something stack state status step strictly string such suite supported
    syntax takes tcp terminated test tests time timed timeout token traceback true truthy try type
    typescript unable unauthorized unavailable uncaught undefined unexpected unhandled unicode unknown
    unsupported url use user value values warn warning went write wrong yarn zero zsh
    decoder depth java lang maximum mismatched near panicked recursion thread types
"""
_HUMP = pattern(r"[A-Z][a-z]+")


class Fault(NamedTuple):
    """`words` are the line's, and the one at `mark` says that it is an error. A `sure` mark is no prose."""

    line: str
    words: list[str]
    mark: int
    sure: bool

    def needed(self) -> list[str]:
        """Words that any line of the same error has: from the mark to the nearest one that is not stock."""
        telling = [place for place, word in enumerate(self.words) if _weight(word)]
        nearest = next((place for place in telling if place >= self.mark), telling[-1])
        return self.words[min(nearest, self.mark) : max(nearest, self.mark) + 1][-LONG_RUN:]

    def is_in(self, line: str) -> bool:
        """Either line may have words before the error, and one of them after it."""
        ours = [word.lower() for word in self.words]
        theirs = [word.lower() for word in _WORD.findall(_steady(_cut(line)))]
        for place in (place for place, word in enumerate(theirs) if word == ours[self.mark]):
            after = _in_common(ours[self.mark :], theirs[place:])
            before = _in_common(ours[: self.mark][::-1], theirs[:place][::-1])
            is_whole = self.mark + after == len(ours) or place + after == len(theirs) or after >= LONG_RUN
            if is_whole and _is_specific(self.words[self.mark - before : self.mark + after], self.line):
                return True
        return False


def find(text: str) -> list[Fault]:
    """Those that are specific enough to be known again, the sure ones first."""
    ends = text if len(text) <= 2 * END else f"{text[:END]}\n{text[-END:]}"
    if not has_sign(ends):
        return []
    found = sorted(_faults(ends), key=lambda fault: not fault.sure)
    # Beside an error, a warning is mostly one that every run prints.
    return [fault for fault in found if "warn" not in fault.line[:60].lower()] or found


def has_sign(text: str) -> bool:
    lower = text.lower()
    return any(sign in lower for sign in _SIGNS)


def _faults(text: str) -> Iterator[Fault]:
    for line in dict.fromkeys(_cut(line.strip()) for line in text.split("\n") if has_sign(line)):
        if ":" not in line and line.islower() and not any(quote in line for quote in "\"`'"):
            continue
        if _ONLY_PASSES_IT_ON.search(line):
            continue
        steady = _steady(line)
        words = _WORD.findall(steady)
        if not _is_specific(words, line):
            continue
        marks = list(islice(_MARK.finditer(steady), MOST_MARKS))
        for mark in marks:
            yield Fault(line, words, len(_WORD.findall(steady[: mark.start()])), sure=True)
        if not marks and _PRINTED.search(line) and (complaint := _COMPLAINT.search(steady)):
            yield Fault(line, words, len(_WORD.findall(steady[: complaint.start()])), sure=False)


def _cut(line: str) -> str:
    """Of a long line, the part in which the error begins."""
    mark = _MARK.search(line[:END]) if len(line) > LONGEST_LINE else None
    start = max(0, mark.start() - LONGEST_LINE // 2) if mark else 0
    return line[start : start + LONGEST_LINE]


def _steady(line: str) -> str:
    return _VARYING.sub(lambda found: found["kept"] or " ", _COLOUR.sub(" ", line))


def _in_common(ours: list[str], theirs: list[str]) -> int:
    """How many first words are the same."""
    differing = (place for place, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b)
    return next(differing, min(len(ours), len(theirs)))


def _is_specific(words: list[str], line: str) -> bool:
    weight = sum(map(_weight, set(words)))
    return weight >= 2 or (weight == 1 and len(words) >= 4 and not STOCK_SLIP.search(line))


def _weight(word: str) -> int:
    """An identifier of several words tells as much as two plain ones."""
    if len(word) < 3 or word.lower() in _stock() or _NUMBERED.fullmatch(word):
        return 0
    if word.endswith(("Error", "Exception")):  # a class with a short name is a library's, and says little
        names = _HUMP.findall(word)
        return int(len(names) > 2 and not _stock().issuperset(map(str.lower, names)))
    return 2 if "_" in word.strip("_") or (word[1:] != word[1:].lower() and not word.isupper()) else 1


@lru_cache(maxsize=1)
def _stock() -> frozenset[str]:
    return vocabulary.STOP | vocabulary.GENERIC | frozenset(_STOCK.split())
