"""The tools that read history: resume, search and show."""

from dataclasses import dataclass, fields
from typing import Annotated, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.types import CallToolResult
from pydantic import Field

from holdover.brief import for_agent
from holdover.errors import UsageError
from holdover.find import choose
from holdover.find.present import Presenter
from holdover.find.search.hits import corrections
from holdover.find.search.query import parse
from holdover.mcp import paging
from holdover.mcp.calls import READS, Call, Name, ToolContext, reply
from holdover.mcp.shapes import shape
from holdover.model import Brief, Hit, Line, Note, Question, Record, Session, Thread

MOST_BUDGET = 4000
MOST_HITS = 25
ASK = f"{for_agent.HISTORY} No session was chosen: tell the user, and ask rather than guess."
ELSEWHERE = f"{for_agent.HISTORY} This is another project's session: ask the user before going on with it."


@dataclass
class Resumed(Record):
    outcome: Literal["found", "elsewhere", "empty", "none", "ambiguous", "needs_source", "log"]
    text: Annotated[str, Field(description="The brief. #N or ID#N cites an event, for show.")]
    session: Session | None
    thread: Thread | None
    note: Note | None
    question: Question | None
    next_step: Line | None
    candidates: Annotated[
        list[Session], Field(description="The choices if ambiguous, else other unfinished work.")
    ]
    behind: Annotated[bool, Field(description="Part of the history is not indexed yet.")]


@dataclass
class Found(Record):
    note: str
    hits: list[Hit]
    more: Annotated[bool, Field(description="Further sessions match.")]


@dataclass
class Shown(Record):
    note: str
    session: Session
    events: list[paging.Entry]
    next: Annotated[int | None, Field(description="Pass as start for the next page; null on the last.")]


def register(server: MCPServer, tools: ToolContext) -> None:
    @server.tool(title="Resume earlier work", annotations=READS)
    def resume(
        context: Context,
        query: Annotated[
            str | None,
            Field(description="The user's words for the work, with any path, URL, branch or error text."),
        ] = None,
        cwd: Annotated[Name | None, Field(description="The project's folder, as an absolute path.")] = None,
        session: Annotated[Name | None, Field(description="This session: an id or short id.")] = None,
        thread: Annotated[Name | None, Field(description="This thread: its id, or a session's.")] = None,
        exclude: Annotated[
            list[Name] | None,
            Field(description="Ids of sessions that the user has ruled out.", max_length=50),
        ] = None,
        budget: Annotated[
            int | None, Field(description="The brief's length in tokens.", ge=1, le=MOST_BUDGET)
        ] = None,
    ) -> Annotated[CallToolResult, shape(Resumed)]:
        """Get the brief of earlier work with any agent: its open question, what was done, what has
        changed since, and the next step. Use it on "where were we", "continue" or "get back into the billing
        work". Without a query it is the project's likeliest thread; a query looks in every project. If the
        outcome is ambiguous or needs_source, ask the user.
        """
        with tools.call(context) as call:
            brief = _brief(call, query, cwd, session, thread, exclude or [], budget)
        prefaces = {"found": for_agent.CONTINUE, "elsewhere": ELSEWHERE, "log": for_agent.HISTORY}
        preface = prefaces.get(brief.outcome, ASK)
        brief.text = for_agent.wrap(preface, brief.text)
        return reply(
            Resumed(*(getattr(brief, name) for name in (each.name for each in fields(Resumed)))), brief.text
        )

    @server.tool(title="Search earlier sessions", annotations=READS)
    def search(
        context: Context,
        query: Annotated[str, Field(description='Words, a path, a URL, an error or a "quoted phrase".')],
        cwd: Annotated[Name | None, Field(description="Only this project; by default all.")] = None,
        limit: Annotated[int, Field(description="How many sessions.", ge=1, le=MOST_HITS)] = 10,
    ) -> Annotated[CallToolResult, shape(Found)]:
        """Find earlier sessions by what was said or done in them: the best first, each with a snippet and
        its event's number. Use it to look up a past decision, command or error; then call show for the
        context, or resume to go on with one.
        """
        with tools.call(context) as call:
            folder = call.folder(cwd) if cwd else None
            call.only_reads()
            call.sync()
            hits = call.holdover.search(query, folder, limit + 1)
        shown, more = hits[:limit], len(hits) > limit
        notes = [f"More than these {limit} match: narrow the query, or raise limit."] if more else []
        found = Found(
            note=" ".join([for_agent.HISTORY, *call.holdover.context.notes, *notes]), hits=shown, more=more
        )
        lines = [hit.known_error.text for hit in shown if hit.known_error]
        lines += corrections(shown[0].corrected) if shown else []
        lines += [f"{_about(hit.session, hit.at)}\n  {hit.snippet}" for hit in shown]
        return reply(found, for_agent.wrap(found.note, "\n".join(lines) or "No session matches."))

    @server.tool(title="Show a session's events", annotations=READS)
    def show(
        context: Context,
        session: Annotated[Name, Field(description="An id or short id; ID#N sets at too.")],
        at: Annotated[int | None, Field(description="Show this event with its neighbours.", ge=1)] = None,
        start: Annotated[int | None, Field(description="Without at: the page's first event.", ge=1)] = None,
        offset: Annotated[int, Field(description="With at: skip this many of its characters.", ge=0)] = 0,
    ) -> Annotated[CallToolResult, shape(Shown)]:
        """Read an earlier session's own words, a page at a time: prompts, replies, commands with their
        output, and edits. Use it to check what a brief or a search cites as #N. The reply says what was cut
        and how to get it.
        """
        with tools.call(context) as call:
            name, mark, number = session.rpartition("#")
            if mark and number.isdecimal() and len(number) <= 10:
                session, at = name, at or int(number)
            if start if at is not None else offset:
                raise UsageError("give start for a page, or else at (and offset) for one event")
            call.only_reads()
            call.sync()
            stored = call.find(session)
            if at is None:
                page = paging.page(call.db, stored, start)
            else:
                page = paging.around(call.db, stored, at, offset)
            about = Presenter(call.db, call.holdover.env).session(stored)
        note = " ".join([for_agent.HISTORY, *call.holdover.context.notes, *page.notes])
        lines = [_about(about, None), *(f"#{e.at} {e.kind} {e.time or ''}\n{e.text}" for e in page.events)]
        shown = Shown(note=note, session=about, events=page.events, next=page.next)
        return reply(shown, for_agent.wrap(note, "\n\n".join(lines)))


def _brief(
    call: Call,
    query: str | None,
    cwd: str | None,
    session: str | None,
    thread: str | None,
    exclude: list[str],
    budget: int | None,
) -> Brief:
    holdover, chat = call.holdover, call.caller.chat
    parsed = parse(query, holdover.places.user_home) if query else None
    latest = not (session or thread) and (parsed is None or parsed.only_goes_on)
    # A chat is one thread, whatever its folder. Only the owner can mean a project.
    anywhere = latest and chat and not (cwd and holdover.config.is_owner(chat))
    cwd = call.folder(cwd, needed=latest)
    call.only_reads()
    describes = parsed and (parsed.unfinished or not (latest or parsed.points))
    if session or thread or exclude or chat or describes:
        call.sync()
    else:
        holdover.sync_recent(cwd, query=query)
    stored = call.find(session) if session else None
    if anywhere:
        candidates = holdover.context.candidates(holdover.context.project(cwd), exclude=exclude)
        stored = choose.latest_anywhere(call.db, candidates)
    chosen = f"{stored.agent}:{stored.id}" if stored else None
    return holdover.resume(query, cwd, session=chosen, thread=thread, exclude=exclude, budget=budget)


def _about(session: Session, at: int | None) -> str:
    facts = (session.title, session.cwd, session.branch, session.agent, session.ended_at, session.status)
    return f"{session.short_id}{f'#{at}' if at else ''}  " + " · ".join(filter(None, facts))
