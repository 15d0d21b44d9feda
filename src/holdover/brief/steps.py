"""The next step: what was said to be next, unless something since has settled it.

A step of Holdover's own, such as a commit, needs live evidence, and must not go against the user's words.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from holdover.brief.handoff_note import Standing
from holdover.brief.inputs import BriefInput
from holdover.brief.wording import shorten
from holdover.digest.claims import Run
from holdover.digest.model import Failure, Quote, Stop
from holdover.model import Line

LONGEST_REQUEST = 200
_COMMITTING = ("commit", "git to me", "коммит", "提交", "コミット", "커밋")
_PUSHING = ("push", "merg", "git to me", "пуш", "推送", "プッシュ", "푸시")
_WHY = {
    "unanswered": "it got no reply",
    "cancelled": "the user interrupted it",
    "killed": "the session stopped before the reply",
    "limit": "a usage limit stopped it",
    "rate": "a rate limit stopped it",
    "error": "an API error stopped it",
}


def next_step(inputs: BriefInput) -> Line:
    digest, found = inputs.digest, inputs.findings
    if inputs.successor:
        return Line(f"Go on from session {inputs.successor.short_id}, which took this work up.", None)
    if question := digest.question:
        text = "Answer the question."
        if found.missing:
            text += f" {found.missing}"
        elif then := next(_open_items(inputs), None):
            text += f" Then: {then.text}"
        elif found.uncommitted:
            text += " The session left edits uncommitted."
        return Line(text, question.at, question.session)
    own_steps = chain(_loose_ends(inputs), _doubts(inputs))
    return next(_open_items(inputs), None) or _suggested(inputs) or next(own_steps, None) or _ending(inputs)


def _open_items(inputs: BriefInput) -> Iterator[Line]:
    digest, found = inputs.digest, inputs.findings
    if found.missing:
        yield Line(found.missing, None)
    note, noted = inputs.thread.note, inputs.noted_step
    if inputs.flag_step or (note and noted and not _has_moved_on(inputs, note)):
        yield from _blocking(inputs)
        yield from filter(None, (inputs.flag_step, noted))
    if digest.plan and digest.plan.status == "proposed":
        yield Line("Approve or reject the plan; no work on it has begun.", digest.plan.at)
    elif (
        digest.plan
        and digest.plan.status == "rejected"
        and not (digest.stop and digest.stop.worked and digest.stop.at > digest.plan.at + 1)
    ):
        yield Line(
            "The proposed plan was not approved in this session. Ask the user how to go on before doing "
            "any of it.",
            digest.plan.at,
        )
    elif digest.stop:
        yield _resume_turn(inputs, digest.stop)
    yield from _blocking(inputs)
    for failure in inputs.failures:
        if failure.waits:
            yield _fix(inputs, failure)
    if note:
        yield from (line for line in digest.left if (line.at or 0) > note.last_at)
    yield from [noted] if noted else inputs.todos[:1]


def _has_moved_on(inputs: BriefInput, note: Standing) -> bool:
    """Whether the session has left something open since the note. What it left before, the note knew of."""
    digest = inputs.digest
    left_open = [failure.at for failure in digest.failures if failure.waits]
    left_open += [line.at or 0 for line in digest.left]
    left_open += [digest.stop.at] if digest.stop else []
    left_open += [digest.plan.at] if digest.plan and digest.plan.status != "approved" else []
    return not note.is_fresh and any(at > note.last_at for at in left_open)


def _blocking(inputs: BriefInput) -> Iterator[Line]:
    """What the live checks show to stand in the way of any step."""
    found = inputs.findings
    if found.operation:
        yield Line(f"Finish or abort the {found.operation} that is in progress.", None)
    if lost := lost_work(inputs):
        yield lost
    if found.verified is False:
        yield Line("Fix the tests: the verify command fails now.", None)


def _suggested(inputs: BriefInput) -> Line | None:
    """Commits made since may have dealt with it."""
    said = inputs.digest.suggestion
    if said is None or inputs.findings.commits_since:
        return None
    return Line(f'The agent named this: "{said.text}"', said.at)


def lost_work(inputs: BriefInput) -> Line | None:
    """The step, if some of the session's work is in no file and on no branch."""
    found, aside = inputs.findings, inputs.set_aside
    if found.lost_commits and not found.uncommitted:
        first, *more = found.lost_commits[::-1]
        which = f"commit {first} and {len(more)} more" if more else f"commit {first}"
        return Line(f"Find out what became of {which}: made by the session, and on no branch here.", None)
    if inputs.undone:
        edits = f"the session's edits to {inputs.wording.names(inputs.undone)}"
        if found.stashed:
            return Line(
                f"Restore {edits}, if still needed: they are in `git stash`.", aside.at if aside else None
            )
        if aside:
            return Line(f"Redo {edits}, if still needed: `{aside.text}` took them away.", aside.at)
        return Line(f"Find out what became of {edits}: they are no longer there.", None)
    if aside and not found.undone:
        return Line(
            f"Check on the edits that `{aside.text}` took away: the session did not restore them.", aside.at
        )
    return None


def _resume_turn(inputs: BriefInput, stop: Stop) -> Line:
    request = inputs.digest.exchanges[-1].request if inputs.digest.exchanges else None
    why = _WHY[stop.cause]
    if stop.command:
        command = f"`{inputs.wording.command(stop.command.text)}`"
        if stop.cause == "cancelled":
            return Line(
                f"The user stopped {command}: ask before running it again, then finish the latest request.",
                stop.command.at,
            )
        return Line(
            f"{command} has no recorded result: check what it did, then finish the latest request.",
            stop.command.at,
        )
    if request is None:
        return Line(f"Finish the last turn: {why}.", stop.at)
    words = shorten(inputs.wording.plain(_asked(request)), LONGEST_REQUEST)
    text = f'{"Finish" if stop.worked else "Answer"} the latest request ({why}): "{words}"'
    if inputs.failures and not inputs.failures[0].session and inputs.failures[0].at > request.at:
        text += f". First: {_fix(inputs, inputs.failures[0]).text}"
    return Line(text, request.at)


def _asked(request: Quote) -> str:
    """A short request whole. Of a long one, a plan's title, or else the end, which tends to ask."""
    is_plan = request.pieces[0].place < 0  # see `replies.plan_quote`
    if len(request.line().text) <= LONGEST_REQUEST or is_plan:
        return request.line(LONGEST_REQUEST).text
    *earlier, last = [piece for piece in request.pieces if piece.rank <= 1]
    chosen = [*earlier[-1:], last] if len(last.text) < LONGEST_REQUEST // 4 else [last]
    return replace(request, pieces=chosen).line().text


def _fix(inputs: BriefInput, failure: Failure) -> Line:
    command = f"`{shorten(inputs.wording.command(failure.command), 100)}`"
    kind = "build" if failure.kind == "lint" else failure.kind
    if failure.edited_since or kind in inputs.findings.stale_runs:
        return Line(
            f"Run {command} again: it failed, and files have changed since.", failure.at, failure.session
        )
    return Line(f"Fix the failure of {command}.", failure.at, failure.session)


def _loose_ends(inputs: BriefInput) -> Iterator[Line]:
    """Only what git shows now."""
    digest, found, names = inputs.digest, inputs.findings, inputs.wording.names
    uncommitted = [*(found.uncommitted or ()), *inputs.earlier_uncommitted]
    may_commit = not inputs.user_spoke_of(*_COMMITTING)
    # Any later command may have been a test that is not known as one.
    claims = digest.claims
    later = {edit.path: edit.at for edit in claims.edits if edit.at > claims.last_command}
    untested = [path for path in digest.untested if path in later and path in uncommitted]
    tests = next((run for run in claims.runs if run.kind == "tests"), None)
    if untested and tests and not found.verified and not inputs.user_spoke_of("test"):
        then = ", then commit" if may_commit else ""
        text = f"Run {_command_of(inputs, tests)}{then}: it has not run since the edits to {names(untested)}."
        yield Line(text, max(later[path] for path in untested))
    if uncommitted and may_commit:
        yield Line(f"Commit the changes to {names(uncommitted)}.", None)
    if found.unpushed and not inputs.user_spoke_of(*_PUSHING):
        verb = "is" if found.unpushed == 1 else "are"
        yield Line(f"Push: {found.unpushed} of the session's commits {verb} on no remote branch.", None)


def _doubts(inputs: BriefInput) -> Iterator[Line]:
    """Nothing is plainly left to do, but the checks do not show the work to stand as it was left."""
    digest, found, names = inputs.digest, inputs.findings, inputs.wording.names
    claims = digest.claims
    if found.in_jj:
        yield Line(f"Look in `jj log` for the edits to {names(found.in_jj)}: they are not checked out.", None)
    if (found.gone or found.left_branch) and found.branch and digest.branch not in (None, found.branch):
        lacks = names(found.gone) if found.gone else "its commits"
        yield Line(f"Look for the session's work on {digest.branch}: {found.branch} lacks {lacks}.", None)
    elif found.gone:
        yield Line(f"Find out what became of {names(found.gone)}: edited by the session, and now gone.", None)
    elif found.left_branch:
        yield Line("Go back to the branch with the session's commits: they are not checked out.", None)
    if found.altered:
        yield Line(
            f"Look over {names(found.altered)} before going on: the session's version may have changed.", None
        )
    if inputs.reverted:
        first, *more = inputs.reverted
        which = f"commit {first}" + (f" and {len(more)} more were" if more else " was")
        yield Line(f"Ask the user how to go on: the session's {which} reverted.", None)
    if found.unclaimed:
        changes = f"{names(found.unclaimed)} changed while the session ran"
        yield Line(f"Look at what is uncommitted: {changes}.", None)
    if found.partial and (claims.edits or claims.commits):
        yield Line("Check `git status`: what became of the session's work could not be told.", None)
    for run in claims.runs:
        command = _command_of(inputs, run)
        if run.passed is None and run.kind == "deploy":
            yield Line(f"Check whether {command} went through: it showed no result.", run.at)
        elif run.passed is None and run.kind == "tests" and found.uncommitted and not found.verified:
            yield Line(f"Run {command} again: it showed no result.", run.at)


def _command_of(inputs: BriefInput, run: Run) -> str:
    return f"`{inputs.wording.command(shorten(run.command, 100))}`"


def _is_current(inputs: BriefInput, run: Run) -> bool:
    if inputs.findings.here:
        return run.kind not in inputs.findings.stale_runs
    return all(edit.at <= run.at for edit in inputs.digest.claims.edits)


def _ending(inputs: BriefInput) -> Line:
    """With no step: how the last turn ended. "Finished" needs both the reply's word and git's."""
    digest, found = inputs.digest, inputs.findings
    claims = digest.claims
    if caveat := digest.caveat:
        return Line(f'None was named, but the last reply says: "{caveat.text}"', caveat.at)
    result = digest.exchanges[-1].result if digest.exchanges else None
    at, evidence = result.at if result else None, _evidence(inputs)
    is_committed = found.uncommitted == [] and (found.tracked or bool(claims.commits and found.root))
    if is_committed and digest.reports_work and not inputs.earlier_uncommitted:
        return Line(f"The work looks finished: {', '.join(evidence)}.", at)
    could_tell = (found.here and not found.scripted) or not claims.last_command
    if could_tell and not (claims.edits or claims.commits or inputs.thread.earlier):
        evidence.append("no file was edited")
    ended = "the latest request was answered" if result else "its last turn ended"
    return Line(f"None was named: {', '.join([ended, *evidence])}. Ask the user what is next.", at)


def _evidence(inputs: BriefInput) -> list[str]:
    """Each clause is something that was seen, by git or in the transcript."""
    digest, found = inputs.digest, inputs.findings
    commits, evidence = digest.claims.commits, []
    tests = next((run for run in digest.claims.runs if run.kind == "tests"), None)
    if found.verified:
        evidence.append("the verify command passes now")
    elif tests and tests.passed and _is_current(inputs, tests):
        evidence.append(f"tests passed (#{tests.at})")
    if found.tracked and found.uncommitted == []:
        evidence.append("none of its edits is left to commit")
    elif commits and not found.uncommitted and (found.root or not digest.uncommitted):
        evidence.append(f"its edits were committed (#{commits[-1].at})")
    if found.push_unknown and digest.unpushed:
        evidence.append("though no push was seen")
    elif inputs.pushed:
        evidence.append("its commits are pushed" if found.pushed else "its commits were pushed")
    if commits and digest.uncommitted and found.uncommitted is None:
        evidence.append("later edits were not committed in the session")
    return evidence
