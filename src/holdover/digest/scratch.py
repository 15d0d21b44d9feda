"""Files that a session writes on the side, and that are no part of its work."""

from __future__ import annotations

from itertools import pairwise

from holdover.digest.shell import Simple
from holdover.lazy import pattern
from holdover.system.paths import within

_TEMPORARY = pattern(
    r"(?i)(?:/private)?(?:/tmp|/var/tmp|/var/folders/[^/]+/[^/]+/T)/"
    r"|(?:[a-z]:|/[a-z])/(?:Users/[^/]+/AppData/Local/Temp|Windows/Temp|tmp|temp)/"
    r"|\$TMPDIR/|\$\{TMPDIR\}/?"
)
_DRAFT = pattern(
    r"(?i)\.?(?:commit[-_]?(?:msg|message)|(?:pr|mr)[-_]?(?:body|description))[\w-]*\.(?:txt|md)"
)
_AGENTS_NOTES = pattern(r"/\.claude/(?:plans|projects/[^/]+/memory)/")
_PRINTED = pattern(r"\$\((?:cat |< ?)\s*['\"]?([^\s'\"<)]+)")
_MESSAGE_OPTIONS = ("-F", "-qF", "-aF", "--file", "--body-file")
_DOCUMENTS = ("readme", "change", "release", "news", "history")  # which may well be quoted in a message


def is_temporary(path: str) -> bool:
    """Whether a path is in a system's folder for temporary files."""
    return bool(_TEMPORARY.match(path.replace("\\", "/")))


def names_temporary(text: str) -> bool:
    """Whether a path or a command names such a folder anywhere, or another that is called tmp."""
    return bool(_TEMPORARY.search(text.replace("\\", "/")))


def is_scratch(path: str, cwd: str) -> bool:
    """Whether a path is among the temporary files, while the session's own folder is not."""
    return names_temporary(path) and not names_temporary(cwd)


def works_on_temporary(command: str) -> bool:
    """A variable or an option that only puts its output there does not count."""
    return any(names_temporary(word) and not is_temporary(word.partition("=")[2]) for word in command.split())


def is_throwaway(path: str, cwd: str | None) -> bool:
    """Whether its place or its name shows a file to be scratch."""
    slashed = path.replace("\\", "/")
    folder, _, name = slashed.rpartition("/")
    if "/.git/" in slashed:
        return True
    if cwd and within(path, cwd):
        below = folder[len(cwd) :].strip("/")
        return below in ("tmp", ".tmp") or (not below and bool(_DRAFT.fullmatch(name)))
    if _AGENTS_NOTES.search(slashed):
        return True
    if found := _TEMPORARY.match(slashed):
        # What lies deeper may be in a checkout. The live checks can tell.
        return bool(cwd) and (found.end() > len(folder) or "/scratchpad/" in slashed)
    return False


def message_files(part: Simple) -> list[str]:
    """The files from which a command takes the text of a commit, a tag, a pull request or a comment."""
    is_forge = part.program in ("gh", "glab") and part.words[1:2] in (["pr"], ["mr"], ["issue"])
    if not is_forge and part.git()[:1] not in (["commit"], ["tag"], ["merge"]):
        return []
    names = [word for before, word in pairwise(part.words) if before in _MESSAGE_OPTIONS]
    names += [word.partition("=")[2] for word in part.words if word.startswith(("--file=", "--body-file="))]
    names += _PRINTED.findall(part.text)
    return [name for name in names if name != "-" and not _is_document(name)]


def _is_document(name: str) -> bool:
    *folders, last = name.lower().replace("\\", "/").split("/")
    return last.startswith(_DOCUMENTS) or not {"docs", "doc", ".github", ".changeset"}.isdisjoint(folders)
