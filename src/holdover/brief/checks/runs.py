"""The last test, build and deploy: how each ended, and whether that still says anything."""

from __future__ import annotations

from holdover.brief.checks.context import CheckContext, clean
from holdover.brief.checks.files import Edited
from holdover.digest.claims import Run
from holdover.model import Check

_VERBS = {"withdrawn": "undid its edits to", "removed": "removed"}


def check(
    run: Run, context: CheckContext, edited: list[Edited], later: list[str], changed: list[str], unseen: bool
) -> Check:
    """`edited` is what the session edited after the run, and `later` what else changed before its end.

    `changed` is what has changed since.
    """
    subject = clean(run.command, 200)
    result = f"{run.kind} {outcome(run)}"
    if changed:
        verb = "have" if changed[1:] else "has"
        detail = f"{result} then (#{run.at}), but {context.names(changed)} {verb} changed since"
        return Check(run.kind, subject, "changed", detail)
    detail = f"{result} (#{run.at})"
    if edited:
        verbs = {_VERBS.get(file.outcome, "edited") for file in edited}
        verb = "changed" if len(verbs) > 1 else verbs.pop()
        detail += f", but the session then {verb} {context.names([file.path for file in edited])}"
    elif later:
        detail += f", but {context.names(later)} changed later in the session"
    elif unseen:
        detail += "; files may have changed since"
    elif run.passed is not None:
        detail += "; no changes found since"
    return Check(run.kind, subject, "unknown" if unseen or run.passed is None else "holds", detail)


def outcome(run: Run) -> str:
    if run.passed is None:
        return "gave no result"
    if not run.passed:
        return "failed"
    return "passed" if run.kind == "tests" else "succeeded"
