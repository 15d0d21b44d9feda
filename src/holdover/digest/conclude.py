"""From the state to the digest: how the session ends, and what it leaves open."""

from __future__ import annotations

import zlib
from dataclasses import replace
from typing import Any

from holdover.agents.values import is_rate_limit
from holdover.digest import instructions, left, questions, remarks, replies, requests, scratch, shell, story
from holdover.digest.claims import Claims, Commit, Edit, Mention, Service
from holdover.digest.model import Digest, Failure, Plan, Quote, Ran, Stop, Weight
from holdover.digest.prose import clip, sentences
from holdover.digest.state import DigestState
from holdover.digest.story import Lookup
from holdover.digest.work import Work
from holdover.lazy import pattern
from holdover.model import Ending, Event, Line, Question

WORKING_SET = 30
A_LOOK, A_GLANCE = 8, 2  # tool calls that answering a side question, or finding one's bearings, may take
_NUMBERS = pattern(r"\b\d{1,2}(?:(?:, ?|,? and |,? or )#?\d{1,2})+\b")
_CLOSED = ("completed", "cancelled", "deleted", "done")
_NOT_CODE = (
    *(".md", ".mdx", ".txt", ".rst", ".adoc", ".png", ".svg", ".jpg"),
    *(".gitignore", "license", "version", "changelog"),
)


def conclude(state: DigestState, facts: dict[str, Any], event_at: Lookup) -> Digest:
    work = state.work
    branch = facts.get("branch") or work.branch or facts.get("first_branch")
    digest = Digest("", "empty", _claims(state, facts.get("cwd") or work.cwd, branch), branch)
    last_at = state.before_leaving if state.leaving else state.last
    last = event_at(last_at) if last_at else None
    closing = last if last and replies.closes_turn(last) else None
    taken = _open_question(digest, state, closing, event_at)
    standing = _instructions(state, event_at)
    apart = {line.text for line in standing}
    digest.exchanges = story.exchanges(state, event_at, closing.at if closing else None, taken, apart)
    plan_title = _plans(digest, state, event_at)
    result = digest.exchanges[-1].result if digest.exchanges else None
    if (
        result
        and digest.plan
        and digest.plan.status == "proposed"
        and len(event_at(result.at).text) < 300
        and result.at < digest.plan.at
    ):
        digest.exchanges[-1].result = None  # it only led up to the plan
    _working_set(digest, work, closing.text if closing else "")
    titles = story.titles(digest.exchanges, facts, plan_title, work)
    digest.title, *digest.other_titles = titles or ["(empty)"]
    # "Carry on", answered with a real question, is the last session's work going on.
    if _is_empty(state) and not (digest.question and any(turn.sort == "assent" for turn in state.turns)):
        digest.question, digest.weight = None, "idle"
        return digest
    if last and not closing and not (digest.question and last.kind in ("question", "failure")):
        digest.stop = _stop(state, last, event_at)
    digest.ending = _ending(digest)
    if digest.ending == "done" and state.leaving and state.last and event_at(state.last).kind != "reply":
        digest.ending = "cut_off"  # on a typed "exit", which leaves nothing to pick up
    digest.instructions, digest.deferred = standing, _deferred(state, event_at)
    digest.decisions = [
        Line(text, at) for text, at in state.decisions.items() if text not in state.instructions
    ]
    digest.recap = _recap(digest, state, event_at)
    _todos(digest, state, closing, event_at)
    _left(digest, state, closing, event_at)
    _loose_ends(digest, work)
    for failure in digest.failures:
        failure.waits = _waits(failure, state, closing, event_at)
    _delivered(digest, work)
    digest.unfinished = bool(
        digest.question or digest.stop or any(f.waits for f in digest.failures) or digest.left
    ) or (digest.plan is not None and digest.plan.status == "proposed")
    _for_thread(digest, state, closing, event_at)
    return digest


def _for_thread(digest: Digest, state: DigestState, closing: Event | None, event_at: Lookup) -> None:
    """What later sessions of the same work will need."""
    requested = [turn for turn in state.turns if turn.at]
    told = [turn for turn in requested if turn.sort != "greeting" or turn.acts] or requested
    digest.opening = told[0].at if told else None
    digest.weight = _weight(digest, state, event_at)
    digest.dead_ends = [Line(text, at) for text, at in state.dead_ends.items()]
    digest.remarks = [Line(text, at) for text, at in state.remarks.items() if text not in state.instructions]
    digest.permissions = list(state.permissions)
    digest.ticked_off = [todo.text for todo in state.todos.values() if todo.status in _CLOSED][-20:]
    typed = (event_at(turn.at).text for turn in requested[-5:])
    digest.ticked_off += [text for text in typed if len(text) <= requests.SHORT and requests.calls_off(text)]
    if closing:
        digest.reports_work = left.reports_work(closing.text)
        digest.next_commands = left.commands(closing.text)
        digest.closes_all = bool(digest.claims.edits) and not digest.left and left.is_nothing(closing.text)


def _weight(digest: Digest, state: DigestState, event_at: Lookup) -> Weight:
    claims, acts = digest.claims, sum(turn.acts for turn in state.turns)
    if claims.edits or claims.commits or digest.plan or digest.question or digest.left or state.summary:
        return "work"
    if acts <= A_GLANCE and all(turn.sort in ("assent", "greeting") for turn in state.turns):
        return "idle"
    asked = [
        event_at(turn.at).text for turn in state.turns if turn.sort in ("task", "chore", "plan", "command")
    ]
    is_brief = 0 < len(asked) <= 3 and acts <= A_LOOK and not digest.unfinished and not state.dead_ends
    return "side" if is_brief and all(map(requests.only_asks, asked)) else "work"


def _left(digest: Digest, state: DigestState, closing: Event | None, event_at: Lookup) -> None:
    """What the last words say is left."""
    if not state.turns:
        return
    last = state.turns[-1]
    said = left.by_agent(closing.text) if closing else left.Left()
    items = [Line(text, closing.at) for text in said.items] if closing else []
    if closing and not items and not left.is_nothing(closing.text):
        items = _left_before(state, event_at)
    if last.at and not last.edits and (step := left.by_user(event_at(last.at).text)):
        items.insert(0, Line(step, last.at))
    if not (digest.todos and digest.todos_stand):
        digest.remaining = items
    if closing and (caveat := replies.caveat(closing.text)):
        digest.caveat = Line(caveat, closing.at)
    if closing and said.suggestion:
        digest.suggestion = Line(said.suggestion, closing.at)


def _left_before(state: DigestState, event_at: Lookup) -> list[Line]:
    """What a recent report listed, if only a thank-you, a question or a detour has followed it."""
    for turn in reversed(state.turns[-3:-1]):
        if not (turn.closed and turn.edits):
            continue
        items = left.by_agent(event_at(turn.closed).text).items
        for later in (each for each in state.turns if each.at > turn.at):
            asked = event_at(later.at).text
            if later.edits and not (later.sort == "task" and instructions.permissions(asked)):
                return []  # the work went on, and its own report says where it stands
            if later.edits or requests.calls_off(asked):
                told = event_at(later.reply).text if later.reply and later.edits else ""
                items = [item for item in items if not remarks.is_about(item, f"{asked} {told}")]
        if items:
            return [Line(text, turn.closed) for text in items]
    return []


def _is_empty(state: DigestState) -> bool:
    """Nothing but a greeting. The agent may have looked round in answer to it, but changed nothing."""
    if state.work.edits or state.work.commits or state.work.commands or state.summary:
        return False
    return all(turn.sort == "greeting" or (turn.sort == "assent" and not turn.acts) for turn in state.turns)


def _open_question(digest: Digest, state: DigestState, closing: Event | None, event_at: Lookup) -> set[int]:
    """Set the question. Returns the places in the closing reply that it takes up."""
    # A question that was dismissed stays open only if the agent stopped there.
    asked = [q for q in map(event_at, state.questions) if not (q.data.get("declined") and closing)]
    if asked:
        text = " … ".join(clip(" ".join(question.text.split()), 400) for question in asked)
        options = [clip(option, 140) for question in asked for option in question.data.get("options", ())]
        digest.question = Question(text, options, asked[0].at)
        return set()
    # A background task or a hook can make the agent speak again, which answers nothing.
    earlier = [event_at(at) for at in reversed(state.unanswered) if not closing or at != closing.at]
    for reply in filter(None, (closing, *earlier)):
        if found := questions.find(reply.text):
            digest.question = Question(found.text, found.options, reply.at)
            unlisted = not found.options and any(map(str.isdigit, found.text))
            if unlisted and (numbers := _NUMBERS.search(found.text)):  # "Shall I do 5, 9 and 11 too?"
                items = requests.numbered_items(
                    numbers[0], story.replies_before(reply.at, state.turns, event_at)
                )
                digest.question.options = [piece.text.lstrip("# ") for piece in items.pieces] if items else []
            return found.places if reply is closing else set()
    if closing and (offer := questions.offer_in(sentences(closing.text))):
        digest.offer = Line(clip(offer.text), closing.at)
    return set()


def _plans(digest: Digest, state: DigestState, event_at: Lookup) -> str | None:
    """Set the plan. Returns its title if it names the session's work."""
    title = None
    if state.opening_plan:
        text = event_at(state.opening_plan).text
        title, digest.opening_plan = replies.plan_title(text), _mark(text)
    if state.plan and not (plan := event_at(state.plan)).data.get("request") and plan.text:
        status = plan.data["status"]
        since = [turn for turn in state.turns if turn.at > plan.at]
        if not since or status == "approved":
            digest.plan = Plan(
                replies.plan_title(plan.text),
                " ".join(piece.text for piece in replies.plan_quote(plan.text, plan.at).pieces[1:3]),
                status,
                plan.at,
            )
            digest.closing_plan = None if status == "approved" else _mark(plan.text)
            only_task = sum(turn.sort == "task" for turn in state.turns) <= 1
            title = title or (digest.plan.title if only_task and status != "rejected" else None)
    return title


def _mark(plan: str) -> int:
    """The same for a plan as proposed and as handed to the session that carries it out."""
    return zlib.crc32("".join(plan.split())[:1000].encode())


def _stop(state: DigestState, last: Event, event_at: Lookup) -> Stop | None:
    if last.kind == "plan" and last.data.get("status") == "proposed" and last.data.get("final"):
        return None
    turn = state.turns[-1]
    stop = Stop("killed" if turn.acts or turn.reply else "unanswered", last.at, worked=bool(turn.acts))
    if last.kind == "failure":
        stop.cause = last.data.get("cause", "error")
        if stop.cause == "limit" and is_rate_limit(last.text):
            stop.cause = "rate"
        stop.message = clip(" ".join(last.text.split()), 160) if stop.cause != "cancelled" else None
    if state.unfinished_command:
        command = event_at(state.unfinished_command)
        if not shell.prints_files(command.text):  # which leaves nothing to check
            stop.command = Line(shell.outline(command.text), command.at)
    overruled = stop.command and stop.cause == "cancelled"
    if turn.reply and turn.reply != turn.closed and not overruled:
        stop.doing = replies.last_words(event_at(turn.reply).text, turn.reply)
        stop.since = turn.acts - turn.acts_by_reply
    return stop


def _ending(digest: Digest) -> Ending:
    if digest.question:
        return "question"
    if digest.stop and digest.stop.cause in ("limit", "rate"):
        return "limit"
    if digest.stop and digest.stop.cause == "error":
        return "error"
    return "cut_off" if digest.stop else "done"


def _instructions(state: DigestState, event_at: Lookup) -> list[Line]:
    return [
        Line(text, given.at)
        for text, given in state.instructions.items()
        if not instructions.has_lapsed(text, given.prompt, state.prompts)
        and not (given.after and requests.echoes(text, event_at(given.after).text))
    ]


def _deferred(state: DigestState, event_at: Lookup) -> list[Line]:
    """What closing replies put off, unless a later turn that edited files may have taken it up."""
    found = []
    for text, at in state.deferred.items():
        later = [turn for turn in state.turns if turn.at > at and turn.edits]
        if (
            len(later) < 3
            and any(turn.closed == at for turn in state.turns)
            and not any(
                (turn.after == at and len(event_at(turn.at).text) <= requests.SHORT)
                or any(remarks.is_about(text, event_at(said).text) for said in (turn.at, turn.reply) if said)
                for turn in later
            )
        ):
            found.append(Line(text, at))
    return found


def _recap(digest: Digest, state: DigestState, event_at: Lookup) -> Quote | None:
    """The agent's own, if no request has followed it; or a summary that is all there is."""
    if state.recap and all(state.recap > turn.at for turn in state.turns):
        return replies.quote(event_at(state.recap).text, state.recap)
    if state.summary and not any(exchange.request for exchange in digest.exchanges):
        return replies.quote(event_at(state.summary).text, state.summary)
    return None


def _todos(digest: Digest, state: DigestState, closing: Event | None, event_at: Lookup) -> None:
    todos = sorted(
        (todo for todo in state.todos.values() if todo.status not in _CLOSED and todo.text),
        key=lambda todo: todo.status != "in_progress",
    )
    digest.todos = [Line(clip(" ".join(todo.text.split()), 160), todo.at) for todo in todos]
    listed_at = state.todos_at
    # A summary's list is overruled once the agent has finished a turn after it.
    reported = max([turn.closed or 0 for turn in state.turns] + [closing.at if closing else 0])
    if state.summary and state.summary > reported and not state.todos:
        digest.todos = [Line(text, state.summary) for text in replies.pending(event_at(state.summary).text)]
        listed_at = state.summary
    later = [turn for turn in state.turns if turn.at > listed_at and turn.sort in ("task", "plan")]
    digest.todos_stand = len(later) < 2 and not any(
        requests.calls_off(event_at(turn.at).text) for turn in later
    )


def _loose_ends(digest: Digest, work: Work) -> None:
    digest.failures = [
        Failure(
            clip(failure.command, 120),
            clip(failure.detail, 160),
            failure.at,
            failure.kind,
            edited_since=work.edited > failure.clock,
        )
        for failure in reversed(work.failures)
    ]
    digest.outside = [
        path for path in digest.edited if not work.in_project(path) and not scratch.is_temporary(path)
    ]
    ours = {
        path: edit.clock
        for path, edit in work.edits.items()
        if not edit.removed
        and not work.is_as_committed(path)
        and (work.in_project(path) or path in digest.outside)
    }
    # What was committed and pushed without tests, or where only other checks run, is meant to be so.
    tested = max(
        work.tested,
        work.committed if work.pushed >= work.committed or (work.last_runs and not work.tested) else 0,
    )
    digest.untested = [
        path for path, clock in ours.items() if clock > tested and not path.lower().endswith(_NOT_CODE)
    ][-WORKING_SET:]
    latest_first = sorted(ours, key=ours.__getitem__, reverse=True)
    digest.uncommitted = [path for path in latest_first if ours[path] > work.committed][:WORKING_SET]
    digest.unpushed = sum(commit.at > work.pushed_at for commit in work.commits)
    digest.set_aside = work.set_aside


def _waits(failure: Failure, state: DigestState, closing: Event | None, event_at: Lookup) -> bool:
    """Whether someone would still act on a failure."""
    later = [turn for turn in state.turns if turn.at > failure.at]
    is_delivered = failure.edited_since and any(commit.at > failure.at for commit in state.work.commits)
    if state.excused > failure.at or is_delivered or sum(turn.edits > 0 for turn in later) > 1:
        return False
    turn = next((turn for turn in reversed(state.turns) if turn.at < failure.at), None)
    if turn is None or not (turn.closed or (closing and not later)):
        return True
    if failure.kind == "command":
        return not later and bool(closing and remarks.admits_failure(closing.text))
    # In a review or an investigation it is a finding, unless running it was the point.
    has_edited = any(map(state.work.in_project, state.work.edits))
    return has_edited or not turn.at or not requests.asks_to_look(event_at(turn.at).text)


def _delivered(digest: Digest, work: Work) -> None:
    digest.pull_requests = [Line(url, opened.at) for url, opened in work.pull_requests.items()]
    digest.tags = [Line(tag, at) for tag, at in work.tags.items()]


def _working_set(digest: Digest, work: Work, closing: str) -> None:
    """Order files and commands by how likely they are to be needed: recent, frequent, just named."""

    def weight(path: str, clock: int, count: int) -> float:
        use = 1 + min(count, 6) / 2
        if path.replace("\\", "/").rpartition("/")[2] in closing:
            use += 3
        recent_use = use / (10 + work.clock - clock)
        return recent_use if work.in_project(path) else recent_use * 0.2

    edited = {
        path: weight(path, edit.clock, edit.count)
        for path, edit in work.edits.items()
        if path not in work.reverted and path not in work.moved
    }
    read = {
        path: weight(path, seen.clock, seen.count)
        for path, seen in work.reads.items()
        if path not in edited and work.in_project(path)
    }
    digest.edited = sorted(filter(work.is_work, edited), key=edited.__getitem__, reverse=True)[:WORKING_SET]
    digest.removed = [path for path, edit in work.edits.items() if edit.removed and path not in work.moved]
    digest.reverted = [
        path for path in dict.fromkeys(work.reverted) if path in work.edits and work.is_as_committed(path)
    ][-5:]
    digest.read = sorted(read, key=read.__getitem__, reverse=True)[:WORKING_SET]
    digest.ran = _commands(work)


def _commands(work: Work) -> list[Ran]:
    def weight(text: str) -> float:
        run = work.commands[text]
        use = 1 + min(run.count, 6) + (2 if run.is_check else 0)
        return use / (30 + work.clock - run.clock) / (30 + len(text))

    passes = [run.at for run in work.commands.values() if run.result == "passed" and run.is_check]
    last_pass = max(passes, default=0)
    failing = {failure.at for failure in work.failures}
    failed = {text: run.at for text, run in work.commands.items() if run.at in failing}
    found = []
    for text in sorted(work.commands, key=weight, reverse=True)[:12]:
        run = work.commands[text]
        # A result that a later run has overtaken, or the success of what checks nothing, is not worth a word.
        settled = run.result == "failed" and run.at < last_pass and run.at not in failing
        broken = any(text in other and at > run.at for other, at in failed.items())
        moot = settled or (run.result == "passed" and (broken or not run.is_check))
        found.append(Ran(text, "" if moot else run.result, run.at))
    return found


def _claims(state: DigestState, cwd: str | None, branch: str | None) -> Claims:
    work = state.work
    last_request = state.turns[-1].at if state.turns else 0
    # A job that is no server and was started in an earlier turn has long been dealt with.
    jobs = [job for job in work.produced.jobs if job.is_server or job.at > last_request]
    return Claims(
        cwd,
        branch,
        state.started,
        state.ended,
        edits=[
            Edit(path, edit.at, edit.time, edit.removed, reverted=path in work.reverted)
            for path, edit in work.edits.items()
        ],
        commits=[Commit(made.sha, made.subject, made.at, made.time) for made in work.commits],
        runs=[
            replace(work.last_runs[kind]) for kind in ("tests", "build", "deploy") if kind in work.last_runs
        ],
        services=[Service(job.command, job.at, job.time, job.port, job.pid) for job in jobs],
        urls=[Mention(url, at) for url, at in work.produced.urls.items()],
        artifacts=[Mention(path, at) for path, at in work.produced.artifacts.items()],
        swept=work.swept,
        last_command=work.last_command,
    )
