"""The tools for threads: threads, correct_thread and note."""

from dataclasses import dataclass
from typing import Annotated, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.types import CallToolResult
from pydantic import Field

from holdover.api import Holdover
from holdover.brief import for_agent
from holdover.brief.wording import plural
from holdover.errors import UsageError
from holdover.mcp.calls import ADDS, READS, Name, ToolContext, reply
from holdover.mcp.shapes import shape
from holdover.model import Note, Record, Thread

MOST_THREADS = 25
MOST_SESSIONS = 5  # that the text names for each thread


@dataclass
class Listed(Record):
    note: str
    threads: list[Thread]
    yours: Annotated[str | None, Field(description="The id of this conversation's thread, if it is listed.")]
    more: Annotated[bool, Field(description="There are further threads.")]


@dataclass
class Corrected(Record):
    note: str
    thread: Thread


def register(server: MCPServer, tools: ToolContext) -> None:
    @server.tool(title="List threads of work", annotations=READS)
    def threads(
        context: Context,
        cwd: Annotated[Name | None, Field(description="The project's folder, as an absolute path.")] = None,
        all: Annotated[bool, Field(description="Every project's.")] = False,
        open: Annotated[bool, Field(description="Only those in which something waits.")] = False,
        limit: Annotated[int, Field(description="How many threads.", ge=1, le=MOST_THREADS)] = 10,
    ) -> Annotated[CallToolResult, shape(Listed)]:
        """List the project's threads, the latest first. A thread is one piece of work, over however many
        sessions it took. Use it on "what is still open" or "what have I been working on"; then call resume
        with a thread's id to go on with it.
        """
        with tools.call(context) as call:
            folder = call.project(cwd, everywhere=all)
            call.only_reads()
            call.sync()
            found = call.holdover.threads(folder, open=open, limit=limit + 1)
        shown, more = found[:limit], len(found) > limit
        yours = next((each.id for each in shown if set(each.sessions) & set(call.caller.sessions)), None)
        notes = [f"There are more than these {limit}: raise limit, or pass open."] if more else []
        notes += [f"This conversation is in {yours}."] if yours else []
        note = " ".join([for_agent.HISTORY, *call.holdover.context.notes, *notes])
        text = "\n".join(map(_about, shown)) or ("No thread is open." if open else "There is no thread.")
        return reply(Listed(note, shown, yours, more), for_agent.wrap(note, text))

    @server.tool(title="Correct a thread", annotations=ADDS)
    def correct_thread(
        context: Context,
        action: Literal["done", "reopen", "rename", "join", "split"],
        thread: Annotated[
            Name,
            Field(description="Its id, or any of its sessions'. To split: the new thread's first session."),
        ],
        title: Annotated[Name | None, Field(description="To rename: 200 characters at most.")] = None,
        others: Annotated[
            list[Name] | None, Field(description="To join: the other threads.", max_length=50)
        ] = None,
    ) -> Annotated[CallToolResult, shape(Corrected)]:
        """Mark a thread done or open, rename it, join others to it, or split a session off. Use it only
        when the user says so: their correction outranks what Holdover derives.
        """
        with tools.call(context) as call:
            if (title is not None) != (action == "rename"):
                raise UsageError("rename needs a title, and no other action takes one")
            if bool(others) != (action == "join"):
                raise UsageError("join needs others, and no other action takes them")
            call.sync()
            now = _correct(call.holdover, action, thread, title or "", others or [])
        corrected = Corrected(f"{for_agent.HISTORY} The correction is saved.", now)
        return reply(corrected, for_agent.wrap(corrected.note, _about(now)))

    @server.tool(title="Leave a note on this work", annotations=ADDS)
    def note(
        context: Context,
        text: Annotated[str, Field(description="Where the work stands, in a few sentences.")] = "",
        next: Annotated[str | None, Field(description="The one step that comes next.")] = None,
        decided: Annotated[list[str] | None, Field(description="What was decided, and why.")] = None,
        dead_ends: Annotated[list[str] | None, Field(description="What did not work, and why.")] = None,
        open: Annotated[list[str] | None, Field(description="All that is still to do.")] = None,
        session: Annotated[Name | None, Field(description="Only for other work: its id.")] = None,
        cwd: Annotated[Name | None, Field(description="The project's folder, as an absolute path.")] = None,
    ) -> Annotated[CallToolResult, shape(Note)]:
        """Leave a handoff for whoever takes this work up next. It leads their brief, in place of any earlier
        note. Use it when Holdover asks for one, before a reset, and when the user is stopping. Write only
        what happened in this work, for a reader who has seen none of it; 8,000 characters at most.
        """
        with tools.call(context) as call:
            if session:
                call.sync()
            saved = call.holdover.add_note(
                text,
                next=next,
                decided=decided or (),
                dead_ends=dead_ends or (),
                open=open or (),
                session=session,
                cwd=call.folder(cwd, needed=not (session or call.caller.sessions)),
                author="agent",
            )
        return reply(saved, f"Noted as {saved.id}, on the thread {saved.thread}.")


def _correct(holdover: Holdover, action: str, thread: str, title: str, others: list[str]) -> Thread:
    match action:
        case "done":
            return holdover.finish_thread(thread)
        case "reopen":
            return holdover.reopen_thread(thread)
        case "rename":
            return holdover.rename_thread(thread, title)
        case "join":
            return holdover.join_threads(thread, *others)
        case _:
            return holdover.split_thread(thread)


def _about(thread: Thread) -> str:
    facts = (thread.title, thread.state, thread.cwd, thread.branch, thread.ended_at)
    earlier = "…, " if len(thread.sessions) > MOST_SESSIONS else ""
    latest = ", ".join(thread.sessions[-MOST_SESSIONS:])
    lines = [
        f"{thread.id}  {' · '.join(filter(None, facts))}",
        f"  {plural(len(thread.sessions), 'session')}: {earlier}{latest}",
    ]
    if thread.state == "open" and thread.question:
        lines.append(f"  Question: {thread.question.text}")
    if thread.state == "open" and thread.next_step:
        lines.append(f"  Next: {thread.next_step.text}")
    return "\n".join(lines)
