"""From the agents' transcripts to a brief. This file is the whole flow; each step names where it is done.

1. Read what is new. Each event is redacted, stored, and folded into its session's digest.
   `store.linker` then puts each session into its thread.
2. Choose a thread, or ask which one is meant.
3. Load its digests, and check what the latest claims against the repository as it is now.
4. Work out the next step.
5. Lay all of it out as rows with priorities, and keep those that fit into the budget.

The start hook takes the same steps against a clock, in `hook.look`.
"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from holdover.agents import PACKAGES
from holdover.api.context import Context, Path
from holdover.brief import budget as fitting
from holdover.brief import compose, layout, loops, notes, steps
from holdover.brief.answer import Answer, Chooser, question_back
from holdover.brief.budget import CHARACTERS_PER_TOKEN, DEFAULT_BUDGET
from holdover.brief.compose import Composer, Options
from holdover.brief.inputs import BriefInput
from holdover.errors import StoreError, UnknownSessionError, UsageError
from holdover.find import recent
from holdover.find.search.decide import Decision
from holdover.find.search.query import Query, of_an_agent, parse
from holdover.handoff import start
from holdover.handoff.flagfile import Folders
from holdover.keep import recall, review
from holdover.keep.scope import MemoryScope
from holdover.model import Brief, SyncReport
from holdover.store import backlog, events, sessions, threads
from holdover.store.database import obstacle
from holdover.store.sessions import Stored
from holdover.store.sync import Sync
from holdover.store.viewer import UNRESTRICTED

MEMORIES_SHARE = 0.4  # of a budget that the caller sets. Without one, memories come on top of the default


def sync_recent(
    context: Context,
    cwd: Path | None,
    *,
    query: str | None,
    session: str | None,
    thread: str | None,
    agent: str | None,
    exclude: Iterable[str],
) -> None:
    """Step 1. `store.survey` finds the files that changed, and `store.indexer` reads them."""
    exclude = [exclude] if isinstance(exclude, str) else list(exclude)
    word = (query or "").strip()
    if not session and " " not in word and any(c.isdigit() for c in word):
        session = word  # it may be an id

    def read() -> SyncReport:
        sync, project = Sync(context.db, context.config, context.env), context.project(cwd)
        if thread or threads.is_id(word):  # any unread session may be part of it
            sync.everything()
        elif session or exclude:
            recent.read_named(sync, project, context.viewer(), [*exclude, session or ""])
        recent.catch_up(sync, context.candidates(project, agent, exclude))
        review.catch_up(context.db)
        return sync.report

    try:
        report = context.catch_up(read, in_a_copy=read) or SyncReport()
    except StoreError as error:
        if not obstacle(error) or not sessions.count(context.db, UNRESTRICTED):
            raise
        context.fall_behind(error)
    else:
        context.notes += notes.on_unreadable(report)


def resume(
    context: Context,
    query: str | None,
    cwd: Path | None,
    *,
    session: str | None,
    thread: str | None,
    exclude: Iterable[str],
    agent: str | None,
    budget: int | None,
    probe: bool,
    verify: bool,
) -> Brief:
    """Steps 2 to 5. The caller runs `sync_recent` first."""
    if budget is not None and budget < 1:
        raise UsageError("the budget must be at least 1 token")
    db, config = context.db, context.config
    if session and thread:
        raise UsageError("name a session or a thread, not both")
    presenter = context.presenter()
    if query and not (session or thread):
        query, session, thread = _as_id(context, query)
    if thread and agent:
        raise UsageError("a thread spans agents, so name a thread or an agent, not both")
    parsed = parse(query, config.places.user_home) if query else None
    if (
        query
        and parsed
        and parsed.spans
        and not (agent or session or thread)
        and (log := _log(context, query))
    ):
        return log
    if query and not (agent or session):
        agent, parsed = _of_an_agent(context, query) or (None, parsed)
    project = context.project(cwd)
    candidates = context.candidates(project, agent, exclude)
    viewer = candidates.viewer
    behind = context.locked_out or bool(backlog.size(db, viewer, 0))
    flags, flag_lines = start.pending(Folders(config, context.env, context.pinned), project.real, viewer.chat)
    options = Options(probe=probe, verify=verify, behind=behind, notes=context.notes, flags=flags)

    # Step 2: `find.choose` takes the project's work in hand, and `find.search` what words describe.
    chooser = Chooser(presenter, config, candidates, probe=probe)
    answer: Answer | Decision
    if session:
        answer = chooser.of_session(sessions.find(db, context.viewer(), session, agent))
    elif thread:
        answer = chooser.of_thread(threads.find(db, context.viewer(), thread))
    elif parsed and not parsed.only_goes_on:
        answer = chooser.of_query(parsed)
    else:
        answer = chooser.of_project(unfinished=bool(parsed and parsed.unfinished))

    if isinstance(answer, Decision):
        brief = question_back(presenter, answer, options, budget or DEFAULT_BUDGET, config.places.user_home)
    else:
        options = replace(options, notes=[*answer.notes, *options.notes], gaps=answer.gaps)
        composer = Composer(presenter, config, answer.project, answer.viewer, options)
        brief = _brief(composer, answer, viewer.chat, flag_lines, budget)
    brief.flags = list(flags)
    return brief


def _brief(
    composer: Composer, answer: Answer, chat: str | None, flag_lines: list[str], budget: int | None
) -> Brief:
    db, choice, stored = composer.db, answer.choice, answer.choice.session
    if stored is None or stored.ending == "empty":
        brief, rows = composer.nothing(choice)
        last_rows = []
    else:
        # Step 3: the checks are in `brief.checks`.
        inputs = composer.inputs(choice, stored)
        inputs.notes[:0] = notes.way_out_of_limit(inputs)
        # Step 4.
        step = steps.next_step(inputs)
        # Step 5. The fields are what `--json` prints, and no budget cuts them.
        brief = compose.fields(inputs, choice, step, is_open=_is_open(composer, stored, inputs))
        brief.commands = events.last_commands(db, stored.number)
        checked = {check.subject for check in brief.checks}
        brief.checks += [check for check in answer.checks if check.subject not in checked]
        brief.related, brief.behind = answer.related, composer.options.behind
        *rows, step_row = layout.rows(inputs, step)
        last_rows = [step_row]

    scope = MemoryScope(db, composer.config, answer.project, (stored and stored.chat) or chat)
    room = None if budget is None else int(budget * CHARACTERS_PER_TOKEN * MEMORIES_SHARE)
    memories = recall.complete(scope, room, stored, brief)
    if budget is None:
        budget = DEFAULT_BUDGET + sum(row.size() for row in memories) // CHARACTERS_PER_TOKEN
    brief.text = fitting.fit([*layout.flag_rows(flag_lines), *rows, *memories, *last_rows], budget)
    return brief


def _log(context: Context, query: str) -> Brief | None:
    """The answer to "what did I do yesterday?", which chooses no session."""
    from holdover.api import looking_back  # late: few queries name a time

    log = looking_back.asked_for(context, query)
    return Brief("log", notes=context.notes, text=log.text) if log else None


def _is_open(composer: Composer, stored: Stored, inputs: BriefInput) -> bool:
    """The state of the whole thread, which may have gone on from this session."""
    if not inputs.successor:
        return loops.is_open(composer.db, stored, inputs)
    with loops.Loops(composer.presenter, composer.config, composer.viewer, composer.options.seconds) as every:
        return every.thread(threads.head(composer.db, composer.viewer, stored)).state == "open"


def _as_id(context: Context, query: str) -> tuple[str | None, str | None, str | None]:
    """The query, a session's id or a thread's: whichever the text is."""
    text = query.strip()
    if threads.is_id(text):
        return None, None, text
    if " " not in text:
        with suppress(UnknownSessionError):
            found = sessions.find(context.db, context.viewer(), text)
            if len(text) >= sessions.SHORT_ID or text in (found.id, f"{found.agent}:{found.id}"):
                return None, text, None
    return query, None, None


def _of_an_agent(context: Context, query: str) -> tuple[str, Query] | None:
    """The agent in a query such as "my last Codex session", and the rest of it."""
    found = of_an_agent(query, context.config.places.user_home, PACKAGES)
    return found if found and sessions.exist(context.db, UNRESTRICTED, found[0]) else None
