"""The commits and pushes that a command made, also where git was quiet or its status is hidden."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from holdover.digest import scratch, shell
from holdover.digest.shell import Simple
from holdover.lazy import pattern
from holdover.rules import Rule, any_of

_COMMITTED = pattern(r"\[([^\s\[\]]+|detached HEAD)(?: \(root-commit\))? ([0-9a-f]{7,40})\] (.*)")
_LOGGED = pattern(r"(?m)^([0-9a-f]{7,40}) (?:\((?:HEAD|tag: |origin/)[^)]*\) )?(.+)")
_MESSAGE_OPTION = pattern(r"(?s)(?:-[aqsnv]*m|--message=?)(.*)")
_PUSHED = pattern(r"(?m)^ [ +*] ?(?:[0-9a-f]+\.\.\.?[0-9a-f]+|\[new branch\]) +\S+ -> (?!origin/|upstream/)")
_NOTHING = pattern(r"(?m)^(?:nothing to commit|nothing added to commit|no changes added to commit)")
_REFUSED = any_of(
    Rule(
        "a hook refuses",
        r"(?i:\b(?:pre-commit|commit-msg)\b.{0,20}\b(?:failed|exited with))|\.{4}Failed$",
        ("husky - pre-commit script failed (code 1)", "ruff.........Failed"),
        rejects=("ruff.........Passed",),
    ),
    Rule(
        "git refuses",
        r"failed to write commit object|Aborting commit|Author identity unknown|Committing is not possible"
        r"|pathspec '.*' did not match|could not read log file|index\.lock'|fatal: not a git repository",
        ("fatal: failed to write commit object",),
        rejects=("error: failed to push some refs",),
    ),
    flags=re.MULTILINE,
)


@dataclass
class Made:
    branch: str | None
    sha: str | None
    subject: str | None


def commits(
    parts: Sequence[Simple], command: str, status: int | None, output: str, *, sure: bool
) -> list[Made]:
    """All that a command's `parts` committed. Unless it is `sure`, the status says only that they ended."""
    if announced := _COMMITTED.findall(output):
        return [Made(*found) for found in announced]
    places = [n for n, part in enumerate(parts) if (part.git() or part.jj())[:1] == ["commit"]]
    if not places or status is None:
        return []
    later = parts[places[-1] + 1 :]
    is_chained = all(part.after == "&&" for part in parts[places[-1] : -1])
    if not (sure and status == 0 and is_chained) and _is_refused(parts, output):
        return []
    documents = shell.documents(command)
    made = [Made(None, None, _subject(parts[n], documents)) for n in places]
    logged = _LOGGED.findall(output) if any(part.git()[:1] in (["log"], ["show"]) for part in later) else []
    hashes = {subject: sha for sha, subject in reversed(logged)}
    for commit in made:
        commit.sha = hashes.get(commit.subject)
    only_looks = all(
        part.is_incidental or part.git()[:1] in (["log"], ["status"], ["push"]) for part in later
    )
    if logged and only_looks and status == 0 and not made[-1].subject:
        made[-1].sha, made[-1].subject = logged[0]
    # A command that failed has committed only if it shows that it got further.
    tried_push = any(part.git()[:1] == ["push"] for part in later) and (
        "failed to push" in output or "has no upstream branch" in output or shows_push(output)
    )
    return made if status == 0 or made[-1].sha or tried_push else []


def shows_push(output: str) -> bool:
    return bool(_PUSHED.search(output))


def _is_refused(parts: Sequence[Simple], output: str) -> bool:
    """`git status` says "nothing to commit" too, and most of all after a commit."""
    looks = sum(part.git() == ["status"] for part in parts)
    return len(_NOTHING.findall(output)) > looks or bool(_REFUSED.search(output))


def _subject(part: Simple, documents: list[tuple[str, str]]) -> str | None:
    """The first line of a commit's message. It takes the document that it uses out of `documents`."""
    for word, following in pairwise([*part.words, ""]):
        if option := _MESSAGE_OPTION.fullmatch(word):
            message = shell.unquote(option[1]) or following
            if message and not message.startswith("$") and "$(" not in message:
                return message.strip().partition("\n")[0]
            break
    names = scratch.message_files(part) or ["commit"]
    for number, (opening, first_line) in enumerate(documents[:5]):
        if names[0] in opening:
            del documents[number]
            return first_line or None
    return None
