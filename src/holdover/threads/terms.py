"""The words that tell one piece of work from another, and the names that point at one."""

from __future__ import annotations

from functools import lru_cache
from itertools import chain

from holdover import vocabulary
from holdover.faults import STOCK_SLIP
from holdover.lazy import pattern

# What is said of any work on any code.
_EVERYDAY = """
    able above across actually address ahead already always analysis analyze another anything apply approach
    available avoid based before below best better between bit branch call called carefully case changed clean
    clear codebase com commit complete completed context correct correctly create current currently default
    detail detailed different directly doc document documentation during either else ensure error etc even
    every everything example exist existing explain explore fail failed failure few figure first follow
    following found function further git github good got help however http https improve include including
    inside instead investigate know later like line list longer maybe method missing more most must name need
    never note nothing occur only option other otherwise own part pass passed plan possible probably proper
    properly provide put rather really relevant remove removed replace required research return right run
    same say seem set several since single small src start step still suggest summary support sure test than
    think thorough thoroughly three through today try two under until use used user using value verification
    verify via way well within without wrong www yes yesterday yet
"""
_WORD = pattern(r"[^\W_]+")
_PART = pattern(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_FOLDERS = pattern(r"(?<![\w.~-])(?:[\w.~@:-]{0,80}[/\\]){2,20}")
_ENDINGS = ("ations", "ation", "ings", "ing", "ies", "ied", "ers", "ed", "es", "er", "ly", "s", "e", "y")
STEM = 6  # letters kept of a word in another alphabet, whose endings are not known

_NAME = pattern(
    r"`[^`\n]{3,60}`|(?<![\w/.-])(?:\w{1,40}(?:[_.]|-(?=\w+\.))[\w.]{1,60}|[a-z]{1,30}[A-Z]\w{1,60})"
)
MOST_NAMES = 6

_NUMBER = pattern(
    r"(?i)(?:/(?:pull|issues|merge_requests)/|\b(?:pr|mr|pull request|issue|ticket) ?#?|(?<![\w&/])#(?=\d\d))"
    r"(\d{1,6})\b"
)
_TASK_ID = pattern(r"\b([A-Z][A-Z0-9]{1,9}-\d{1,6})\b(?![.-]\d)")
_STANDARDS = pattern(
    r"(?:UTF|SHA|ISO|AES|RFC|GPT|RSA|HTTP|TLS|PEP|CP|ES|BCP|IEEE|ECMA|CRC|WCAG|ERC|EIP|BIP)-"
)
_HASH = pattern(r"(?<![\w-])(?=[a-f]{0,39}\d)(?=\d{0,39}[a-f])([0-9a-f]{7})[0-9a-f]{0,33}\b")
_DOCUMENT = pattern(r"(?i)(?<![\w.-])(?:([\w.-]{1,80})[/\\])?([\w.-]{1,120}\.(?:md|mdx|txt|rst|org))\b")
_PLANNING = pattern(
    r"plan|spec|todo|roadmap|design|prd|task|review|hand-?o(?:ff|ver)|rfc|proposal|issue|stor(?:y|ies)|phase"
    r"|backlog|checklist|progress|resume|research|audit"
)
_LIST = pattern(
    r"(?:roadmap|todos?|backlog|progress|issues|hand-?o(?:ff|ver)|resume[\w-]*)\.\w+$|^plan tasks\."
)
_BRANCH = pattern(r"(?<![\w./-])\w{1,40}[/-][\w./-]{1,100}")
_IN_BRANCH = pattern(r"(?i)(?:^|/)(?:([a-z]{2,9}-\d{1,6})|(?:issue-|gh-)?(\d{2,6}))(?:[-_/]|$)")
_FAULT = pattern(r"(?i)(?:\w{0,40}(?:error|exception)|fatal|panic|failed)\W{0,2}[:\]] *(.{20,300})")
FAULT_WORDS = 8


@lru_cache(maxsize=1)
def _dull() -> frozenset[str]:
    known = (
        vocabulary.STOP | vocabulary.GOING_ON | vocabulary.FRAME | vocabulary.GENERIC | vocabulary.POINTING
    )
    return frozenset(map(stem, known.union(_EVERYDAY.split())))


def stem(word: str) -> str:
    if not word.isascii():
        return word[:STEM]
    for ending in _ENDINGS if word.endswith(_ENDINGS) else ():
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            word = word.removesuffix(ending)
            break
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word


def words(text: str) -> list[str]:
    """Each once, in order. Of a path only the file's name counts: a project's folders are everywhere."""
    if "/" in text or "\\" in text:
        text = _FOLDERS.sub(" ", text)
    tokens = dict.fromkeys(_WORD.findall(text))
    return list(dict.fromkeys(chain.from_iterable(map(_terms, tokens))))


@lru_cache(maxsize=100_000)
def _terms(token: str) -> tuple[str, ...]:
    if not token.isascii():
        if "\u2e80" <= max(token) < "\uac00":  # Chinese and Japanese put no space between words
            return tuple(token[start : start + 2] for start in range(len(token) - 1))
        return (stem(token.lower()),) if len(token) > 2 or max(token) >= "\uac00" else ()
    parts = [part.lower() for part in _PART.findall(token)]
    if len(parts) > 1 and token.isalpha():
        parts.append(token.lower())
    elif not token.isalpha():
        parts = [token.lower()] if len(token) < 12 and sum(map(str.isdigit, token)) <= 3 else []
    stems = (stem(part) for part in parts if len(part) > 2 and not part.isdigit())
    return tuple(each for each in stems if each not in _dull())


def names(text: str) -> list[list[str]]:
    """The words of each command, identifier or file name in a text that is made of several."""
    found = (words(name) for name in _NAME.findall(text))
    return [each for each in found if 2 <= len(each) <= 5][:MOST_NAMES]


def anchors(text: str) -> list[str]:
    """The pull requests, issues, task ids, commits, sessions and errors that a text names."""
    found = [f"number {int(number)}" for number in _NUMBER.findall(text)]
    if "-" in text:
        found += [f"task {name}" for name in _TASK_ID.findall(text) if not _STANDARDS.match(name)]
    found += [f"id {start}" for start in _HASH.findall(text)]
    for message in _FAULT.findall(text):
        if len(telling := words(message)[:FAULT_WORDS]) >= 3 and not STOCK_SLIP.search(message):
            found.append(f"error {' '.join(telling)}")
    return list(dict.fromkeys(found))


def plans(text: str, *, in_any_folder: bool = False) -> list[str]:
    """The plan and spec files that a text names. `in_any_folder` adds each one's name alone."""
    found = []
    for folder, name in _DOCUMENT.findall(text.lower()) if "." in text else ():
        path = f"{folder}/{name}" if folder.strip(".") else name
        if _PLANNING.search(path):
            found += [f"plan {path}", f"plan {name}"] if in_any_folder else [f"plan {path}"]
    return list(dict.fromkeys(found))


def is_a_list(anchor: str) -> bool:
    """Whether it is a file that names one task after another."""
    return anchor.startswith("plan ") and bool(_LIST.search(anchor))


def branches(text: str) -> list[str]:
    """The words that may be a branch's name."""
    return [f"branch {name.rstrip('.')}" for name in _BRANCH.findall(text)[:10]]


def anchors_of_branch(branch: str) -> list[str]:
    """Its name, and the task or issue that it is named for."""
    named = [f"branch {branch}"]
    if found := _IN_BRANCH.search(branch):
        named.append(f"task {found[1].upper()}" if found[1] else f"number {int(found[2])}")
    return named
