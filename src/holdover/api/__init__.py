"""The class `Holdover`: the library, and all that the commands call.

Each method hands its `Context` to a function of this package. A feature is loaded when it is first used, so
that `resume` does not wait for the team store's libraries.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from functools import wraps
from threading import Event
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Self, TypeVar

from holdover.api.context import Context, Path
from holdover.config import Config
from holdover.errors import HoldoverError
from holdover.model import (
    Author,
    Brief,
    Flag,
    Hit,
    Kind,
    Loop,
    Memory,
    Note,
    Problem,
    Session,
    SyncReport,
    Thread,
)
from holdover.store.sync import Progress

if TYPE_CHECKING:
    from holdover.reports import (
        Delivery,
        Diagnosis,
        Exchanged,
        Forgotten,
        Kept,
        Launch,
        Log,
        Member,
        MemoryChange,
        Remote,
        Repair,
        Reset,
        Skill,
        SkillVersion,
        Transcript,
        Transfer,
        Why,
        WiringReport,
    )

P = ParamSpec("P")
R = TypeVar("R")

DEFAULT_HITS = 10
NEIGHBOURS = 3
LOGGED_SESSIONS = 100
WHY_THREADS = 5


def explained(method: Callable[Concatenate[Holdover, P], R]) -> Callable[Concatenate[Holdover, P], R]:
    """Turn SQLite's errors into ours."""

    @wraps(method)
    def call(self: Holdover, /, *args: P.args, **kwargs: P.kwargs) -> R:
        with self.context.explaining():
            return method(self, *args, **kwargs)

    return call


class Holdover:
    """One user's store. It reads the agents' files only when asked to, with `sync` or `sync_recent`.

    `home` holds the store and config.toml, like HOLDOVER_HOME. `env` replaces the process's environment,
    which says where the agents keep their files. An instance belongs to the thread that first uses it.
    Every failure is a `HoldoverError`.
    """

    def __init__(self, home: Path | None = None, *, env: Mapping[str, str] | None = None) -> None:
        self.context = Context(home, env=env)
        self.env = self.context.env
        self.places = self.context.places

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.context.close()

    @property
    def config(self) -> Config:
        return self.context.config

    # Indexing, listing and showing sessions, and forgetting

    @explained
    def sync(self, *paths: Path, progress: Progress | None = None) -> SyncReport:
        """Index all that is new, or just these files and folders. `progress` gets bytes read, and in all."""
        from holdover.api import indexing

        return indexing.sync(self.context, *paths, progress=progress)

    @explained
    def sync_recent(
        self,
        cwd: Path | None = None,
        *,
        query: str | None = None,
        session: str | None = None,
        thread: str | None = None,
        agent: str | None = None,
        exclude: Iterable[str] = (),
    ) -> None:
        """Index just enough for `resume`, with the same arguments, to be right. The rest waits.

        `query` counts only if it is an id: one that describes the work needs `sync`.
        """
        from holdover.api import resuming

        resuming.sync_recent(
            self.context, cwd, query=query, session=session, thread=thread, agent=agent, exclude=exclude
        )

    @explained
    def sessions(
        self,
        cwd: Path | None = None,
        *,
        open: bool = False,
        limit: int = 0,
        agent: str | None = None,
        since: str | date | None = None,
        before: str | date | None = None,
    ) -> list[Session]:
        """A project's sessions, or every project's, newest first. `open` keeps the open `loops`.

        `since` and `before` keep those that were active in that time: "2026-03-31", "yesterday", "2w".
        """
        from holdover.api import history

        return history.list_sessions(
            self.context, cwd, open=open, limit=limit, agent=agent, since=since, before=before
        )

    @explained
    def show(self, session: str, at: int | None = None, *, around: int = NEIGHBOURS) -> Transcript:
        """A session's events, or event `at` with `around` neighbours on each side. `ID#N` works too."""
        from holdover.api import history

        return history.show(self.context, session, at, around=around)

    @explained
    def problems(self) -> list[Problem]:
        """The lines, files and folders that could not be read."""
        from holdover.api import indexing

        return indexing.list_problems(self.context)

    @explained
    def forget(
        self,
        *ids: str,
        cwd: Path | None = None,
        before: str | date | None = None,
        memories: bool = False,
        dry_run: bool = False,
    ) -> Forgotten:
        """Erase sessions for good: these, or those in `cwd` and below, or those that ended before a date.

        Only what is indexed can be erased, so sync first. The agents' own files stay. The memories
        drawn from the sessions are listed, and erased only with `memories`. The team store erases them too:
        now, or if it is away with the next push, and `remotes()` then says so.
        """
        from holdover.api import forgetting

        return forgetting.forget_sessions(
            self.context, *ids, cwd=cwd, before=before, memories=memories, dry_run=dry_run
        )

    # Finding a session again, and its brief

    @explained
    def search(
        self,
        query: str,
        cwd: Path | None = None,
        limit: int = DEFAULT_HITS,
        *,
        agent: str | None = None,
        branch: str | None = None,
        since: str | date | None = None,
        before: str | date | None = None,
    ) -> list[Hit]:
        """The sessions that match best, of every project unless `cwd` names one. A `limit` of 0 is none.

        `since` and `before` keep those that were active in that time.
        """
        from holdover.api import searching

        return searching.search(
            self.context, query, cwd, limit, agent=agent, branch=branch, since=since, before=before
        )

    @explained
    def resume(
        self,
        query: str | None = None,
        cwd: Path | None = None,
        *,
        session: str | None = None,
        thread: str | None = None,
        exclude: Iterable[str] = (),
        agent: str | None = None,
        budget: int | None = None,
        probe: bool = False,
        verify: bool = False,
    ) -> Brief:
        """The brief of `thread`, of the one that `query` describes, or else of the project's likeliest.

        `session` gives that session's, with what its thread held until then.
        A query looks in every project; if it does not single out one thread, the brief is a question back.
        `cwd` defaults to the current folder. `exclude` names sessions not to pick. `budget` is in tokens
        of four characters: by default 600, and as many again for memories. `probe` requests the session's
        URLs, and `verify` runs the project's configured verify command.
        """
        from holdover.api import resuming

        return resuming.resume(
            self.context,
            query,
            cwd,
            session=session,
            thread=thread,
            exclude=exclude,
            agent=agent,
            budget=budget,
            probe=probe,
            verify=verify,
        )

    def demo(self) -> Brief:
        """The brief of a made-up week. Nothing of this store, or of the user's, is read or changed."""
        with self.demo_week() as (played, folder):
            return played.resume(cwd=folder)

    @contextmanager
    def demo_week(self) -> Iterator[tuple[Holdover, str]]:
        """Another `Holdover` that holds that week, and its project's folder. Both are deleted afterwards."""
        from tempfile import TemporaryDirectory

        from holdover.api import demo

        with (
            TemporaryDirectory(prefix="holdover-demo-", ignore_cleanup_errors=True) as home,
            Holdover(env=demo.environment(home)) as played,
        ):
            yield played, demo.play(played.context)

    # Asking the history

    @explained
    def log(
        self,
        cwd: Path | None = None,
        *,
        since: str | date | None = None,
        before: str | date | None = None,
        limit: int = LOGGED_SESSIONS,
    ) -> Log:
        """What was done in a project, or in every one, by day and thread.

        Without `since` it covers the seven days up to the latest work. `limit` counts sessions; 0 is none.
        """
        from holdover.api import looking_back

        return looking_back.log(self.context, cwd, since, before, limit)

    @explained
    def why(
        self, path: Path, line: int | None = None, *, cwd: Path | None = None, limit: int = WHY_THREADS
    ) -> Why:
        """The threads that changed a file or wrote one `line` of it, the latest first. `PATH:LINE` works too.

        A relative path starts at `cwd`, by default the current folder. A `limit` of 0 is none.
        """
        from holdover.api import file_story

        return file_story.why(self.context, path, line, cwd, limit)

    # Notes

    @explained
    def add_note(
        self,
        text: str = "",
        *,
        next: str | None = None,
        decided: Iterable[str] = (),
        dead_ends: Iterable[str] = (),
        open: Iterable[str] = (),
        session: str | None = None,
        cwd: Path | None = None,
        author: Author | None = None,
    ) -> Note:
        """Leave a handoff on the thread of `session`, or the caller's, or else the project's likeliest.

        Its `author` is the agent if one is calling, and otherwise the user.
        """
        from holdover.api import noting

        content = noting.content_of(text, next, decided, dead_ends, open)
        return noting.add(self.context, content, session, cwd, author)

    @explained
    def notes(self, cwd: Path | None = None, *, thread: str | None = None) -> list[Note]:
        """A thread's notes, or a project's, or every project's, the latest first."""
        from holdover.api import noting

        return noting.list_notes(self.context, cwd, thread)

    @explained
    def forget_note(self, id: str) -> Note:
        """Erase it for good."""
        from holdover.api import noting

        return noting.forget_note(self.context, id)

    # Threads, and the open ones as loops

    @explained
    def thread(self, thread: str) -> Thread:
        """The thread with this id, or with this session."""
        from holdover.api import work_threads

        return work_threads.one(self.context, thread)

    @explained
    def threads(self, cwd: Path | None = None, *, open: bool = False, limit: int = 0) -> list[Thread]:
        """A project's threads, or every project's, the latest first. `open` keeps those that wait."""
        from holdover.api import work_threads

        return work_threads.list_threads(self.context, cwd, open=open, limit=limit)

    @explained
    def finish_thread(self, thread: str) -> Thread:
        """Mark it done, until it has new activity. `thread` is its id, or that of any of its sessions."""
        from holdover.api import work_threads

        return work_threads.finish(self.context, thread)

    @explained
    def reopen_thread(self, thread: str) -> Thread:
        """Mark it open, whether you had marked it done or it had only looked so."""
        from holdover.api import work_threads

        return work_threads.reopen(self.context, thread)

    @explained
    def rename_thread(self, thread: str, title: str) -> Thread:
        """Give it a title of your own."""
        from holdover.api import work_threads

        return work_threads.rename(self.context, thread, title)

    @explained
    def join_threads(self, *threads: str) -> Thread:
        """Make one thread of these. It keeps the id of the oldest."""
        from holdover.api import work_threads

        return work_threads.join(self.context, threads)

    @explained
    def split_thread(self, session: str) -> Thread:
        """Begin a new thread at this session. The later sessions that went on from it go with it."""
        from holdover.api import work_threads

        return work_threads.split(self.context, session)

    @explained
    def loops(
        self,
        cwd: Path | None = None,
        *,
        dismissed: bool = False,
        limit: int = 0,
        agent: str | None = None,
        since: str | date | None = None,
        before: str | date | None = None,
    ) -> list[Loop]:
        """A project's open loops, or every project's, newest first; or else the `dismissed` ones."""
        from holdover.api import open_loops

        return open_loops.list_loops(
            self.context, cwd, dismissed=dismissed, limit=limit, agent=agent, since=since, before=before
        )

    @explained
    def dismiss_loop(self, session: str) -> Loop:
        """Take a session off the open loops, until it has new activity."""
        from holdover.api import open_loops

        return open_loops.dismiss_loop(self.context, session)

    @explained
    def restore_loop(self, session: str) -> Loop:
        """Undo a dismissal."""
        from holdover.api import open_loops

        return open_loops.restore_loop(self.context, session)

    # Going on with a session in an agent of the user's choice

    @explained
    def launch_command(self, agent: str, brief: Brief, cwd: Path | None = None) -> Launch:
        """The command that goes on with a brief's session in `agent`: natively resumed, or else briefed.

        Run it straight away: that agent's next start in the folder gets no other brief from its hook.
        If the session's folder is gone, it starts in a checkout of the project: that of `cwd`, if it is one.
        """
        from holdover.api import launching

        return launching.launch_command(self.context, agent, brief, cwd)

    # Recording the sessions of an agent that keeps no transcript that Holdover reads

    @explained
    def record(
        self,
        session_id: str,
        kind: Kind,
        text: str,
        *,
        agent: str,
        cwd: Path | None = None,
        chat: str | None = None,
        time: float | str | datetime | None = None,
        data: Mapping[str, Any] | None = None,
    ) -> int | None:
        """Add an event to a session, which begins with its first. It is on the disk when this returns.

        `agent` is any name. `cwd` and `chat` count the first time that they are given. `time` defaults to
        now, and docs/store.md lists what `data` may hold. Returns the event's number, or None if it is not
        kept: the project is excluded, the session is forgotten, or its transcript is indexed.
        """
        from holdover.api import recording

        return recording.record(
            self.context, session_id, kind, text, agent=agent, cwd=cwd, chat=chat, time=time, data=data
        )

    # Memories

    @explained
    def keep(self, session: str | None = None, *, cwd: Path | None = None, dry_run: bool = False) -> Kept:
        """Save what is new and durable in a session: by default the caller's own, or the latest in `cwd`."""
        from holdover.api import remembering

        return remembering.keep(self.context, session, cwd=cwd, dry_run=dry_run)

    @explained
    def keep_due(self) -> None:
        """Sync, then keep the sessions that the hooks have marked. Their background process calls this."""
        from holdover.api import remembering

        remembering.keep_due(self.context)

    @explained
    def notice(self, session: str | None = None, *, cwd: Path | None = None) -> str:
        """The words that ask a live agent to save what is new before its session is reset."""
        from holdover.api import remembering

        return remembering.notice_text(self.context, session, cwd=cwd)

    @explained
    def memories(self, cwd: Path | None = None, *, all: bool = False, state: str = "active") -> list[Memory]:
        """Those in `state` that apply in `cwd` (by default the current folder), the latest first.

        `all` gives every memory, in any state and of any project.
        """
        from holdover.api import remembering

        return remembering.list_memories(self.context, cwd, all=all, state=state)

    @explained
    def remember(
        self,
        text: str,
        *,
        cwd: Path | None = None,
        is_global: bool = False,
        kind: str = "fact",
        session: str | None = None,
        replaces: str | None = None,
        pin: bool = False,
    ) -> Memory:
        """Save a memory for the project in `cwd`, or for all. Secrets in it are redacted.

        `session` is the one that it comes from, by default the caller's own. A chat's memory stays in it.
        It supersedes the memory that `replaces` names, and any that it plainly reverses.
        With `pin` it is always told.
        """
        from holdover.api import remembering

        return remembering.remember(
            self.context,
            text,
            cwd=cwd,
            is_global=is_global,
            kind=kind,
            session=session,
            replaces=replaces,
            pin=pin,
        )

    @explained
    def pin_memory(self, id: str) -> Memory:
        """Always tell this memory, before any other. One that is not active is accepted too."""
        from holdover.api import remembering

        return remembering.pin_memory(self.context, id)

    @explained
    def unpin_memory(self, id: str) -> Memory:
        """Let a memory take its turn with the others again."""
        from holdover.api import remembering

        return remembering.unpin_memory(self.context, id)

    @explained
    def edit_memory(
        self, id: str, text: str | None = None, *, kind: str | None = None, expected: str | None = None
    ) -> Memory:
        """Change a memory's text or kind. The old wording stays in its history.

        `expected` is the text that the caller last saw. If the memory now has another, nothing is changed.
        """
        from holdover.api import remembering

        return remembering.edit_memory(self.context, id, text, kind=kind, expected=expected)

    @explained
    def forget_memory(self, id: str) -> Memory:
        """Erase a memory's text for good, and return it as it was. `keep` does not bring it back."""
        from holdover.api import remembering

        return remembering.forget_memory(self.context, id)

    @explained
    def accept_memory(self, id: str) -> Memory:
        """Make a proposed or superseded memory active. For an active one, settle the doubts on it."""
        from holdover.api import remembering

        return remembering.accept_memory(self.context, id)

    @explained
    def reject_memory(self, id: str) -> Memory:
        """Erase a proposal, and return it as it was. It is not proposed again."""
        from holdover.api import remembering

        return remembering.reject_memory(self.context, id)

    @explained
    def undo_memory(self, id: str, text: str | None = None) -> Memory:
        """Take back an acceptance or a rejection. A rejected proposal was erased, so give its `text`."""
        from holdover.api import remembering

        return remembering.undo_memory(self.context, id, text)

    @explained
    def memory_history(self, id: str) -> list[MemoryChange]:
        """What has happened to a memory, the earliest first."""
        from holdover.api import remembering

        return remembering.memory_history(self.context, id)

    # Skills, and memories as files

    @explained
    def skills(self, cwd: Path | None = None, *, all: bool = False) -> list[Skill]:
        """The skills that apply in `cwd` (by default the current folder), or with `all` every project's."""
        from holdover.api import skill_book

        return skill_book.list_skills(self.context, cwd, all=all)

    @explained
    def skill(self, name: str) -> Skill:
        from holdover.api import skill_book

        return skill_book.get_skill(self.context, name)

    @explained
    def add_skill(
        self, name: str, description: str, body: str, *, cwd: Path | None = None, is_global: bool = False
    ) -> Skill:
        """Draft a skill for the project in `cwd`, or for all. Secrets in it are redacted.

        `body` may be a whole SKILL.md, whose description counts if `description` is empty.
        One of the same name or body is amended, unless a person has edited it.
        """
        from holdover.api import skill_book

        return skill_book.add_skill(self.context, name, description, body, cwd=cwd, is_global=is_global)

    @explained
    def edit_skill(self, name: str, text: str, *, expected: str | None = None) -> Skill:
        """Replace a skill's whole SKILL.md with a person's. The agents get it once it is approved.

        With `expected`, the text that the caller last saw, a newer version is not overwritten.
        """
        from holdover.api import skill_book

        return skill_book.edit_skill(self.context, name, text, expected=expected)

    @explained
    def skill_history(self, name: str) -> list[SkillVersion]:
        """Every version of a skill, the earliest first."""
        from holdover.api import skill_book

        return skill_book.skill_history(self.context, name)

    @explained
    def approve_skill(
        self, name: str, *, cwd: Path | None = None, expected: str | None = None, over: Sequence[str] = ()
    ) -> Skill:
        """Publish the latest version where the agents look, unless it is no longer the `expected` text.

        `cwd` says where the project is now, if its folder is gone. A copy that a person has edited is left
        alone unless its path is in `over`; then its text goes into the history.
        """
        from holdover.api import skill_book

        return skill_book.approve_skill(self.context, name, cwd=cwd, expected=expected, over=over)

    @explained
    def reject_amendment(self, name: str, *, expected: str | None = None) -> Skill:
        """Erase the versions that wait for approval, unless the latest is no longer the `expected` text.

        The approved version and its copies stay. The same amendment is not drafted again.
        """
        from holdover.api import skill_book

        return skill_book.reject_amendment(self.context, name, expected=expected)

    @explained
    def forget_skill(self, name: str) -> Skill:
        """Erase a skill, its history and its copies, and return it as it was. It is not drafted again.

        The copies that a person has edited stay: they are in `edited`.
        """
        from holdover.api import skill_book

        return skill_book.forget_skill(self.context, name)

    @explained
    def export_memories(
        self,
        path: Path | None = None,
        *,
        agent: str | None = None,
        cwd: Path | None = None,
        approved: bool = False,
    ) -> Exchanged:
        """Write the memories that apply in `cwd` as Markdown, or add them to an agent's own memory.

        `approved` is the user's consent, for an agent that is set to ask before its memory is written.
        """
        from holdover.api import skill_book

        return skill_book.export_memories(self.context, path, agent=agent, cwd=cwd, approved=approved)

    @explained
    def import_memories(
        self,
        path: Path | None = None,
        *,
        agent: str | None = None,
        cwd: Path | None = None,
        is_global: bool = False,
    ) -> Exchanged:
        """Add what is new in a Markdown file, or in an agent's own memory, which without `cwd` is global."""
        from holdover.api import skill_book

        return skill_book.import_memories(self.context, path, agent=agent, cwd=cwd, is_global=is_global)

    # Flags and resets

    @explained
    def set_flag(
        self,
        name: str,
        *,
        next: str | None = None,
        data: Mapping[str, str] | None = None,
        cwd: Path | None = None,
        remote: bool = False,
    ) -> Flag:
        """Write a flag, replacing an earlier one, then do its `before` actions.

        A message that cannot be sent waits in the `outbox`. `cwd` names the project, for a flag that belongs
        to one. With `remote`, a flag that runs a command is refused unless it has `allow_remote = true`.
        """
        from holdover.api import flagging

        return flagging.set_flag(self.context, name, next=next, data=data, cwd=cwd, remote=remote)

    @explained
    def flags(self) -> list[Flag]:
        """The flags that are set, oldest first. Stale ones are listed until a start deletes them."""
        from holdover.api import flagging

        return flagging.list_flags(self.context)

    def flag_problems(self) -> list[str]:
        """Which flag files are ignored, wholly or in part, and why."""
        from holdover.api import flagging

        return flagging.flag_problems(self.context)

    @explained
    def clear_flag(self, name: str, *, cwd: Path | None = None) -> list[Flag]:
        """Delete a flag without firing it. Returns what was deleted. Other projects keep theirs."""
        from holdover.api import flagging

        return flagging.clear_flag(self.context, name, cwd=cwd)

    @explained
    def fire_flags(
        self,
        name: str | None = None,
        *,
        cwd: Path | None = None,
        agent: str | None = None,
        chat: str | None = None,
    ) -> list[Flag]:
        """Do the `after` actions of every flag, or of one, and retry what waits. Returns those that fired.

        With `agent`, this is a start of that agent, or of one of its chats: only its flags fire.
        """
        from holdover.api import flagging

        return flagging.fire_flags(self.context, name, cwd=cwd, agent=agent, chat=chat)

    @explained
    def outbox(self) -> list[Delivery]:
        """What flags have done in the last week, and what still waits, oldest first."""
        from holdover.api import flagging

        return flagging.deliveries(self.context)

    def handoff_log(self, limit: int = 100) -> list[str]:
        """The log's latest lines, oldest first. A `limit` of 0 is none."""
        from holdover.api import flagging

        return flagging.handoff_log(self.context, limit)

    # Manual resets and the reset policy

    @explained
    def reset(self, session: str | None = None, *, delay: float | str = 0, cwd: Path | None = None) -> Flag:
        """Prepare a reset: set `just_reset`, notify, and keep the session. The reset itself is the agent's.

        `session` is by default the caller's own, or else the project's latest. `delay`, in seconds or as
        "2m", is how soon the reset is announced to come.
        """
        from holdover.api import resets

        return resets.reset(self.context, session, delay=delay, cwd=cwd)

    @explained
    def reset_command(self, session: str | None = None, *, cwd: Path | None = None) -> str | None:
        """What to type into the agent of the session that `reset` would keep. None if that is not known."""
        from holdover.api import resets

        return resets.reset_command(self.context, session, cwd=cwd)

    @explained
    def reset_due(self, session: str) -> Reset | None:
        """Whether the policy calls for this session's reset now, or for the warning. It acts on neither."""
        from holdover.api import resets

        return resets.reset_due(self.context, session)

    @explained
    def tick(self) -> list[Reset]:
        """Apply the reset policy once, and retry what waits in the outbox. Returns the steps that it took.

        While a policy is on, it syncs first. If another process is applying it, this one leaves it to that.
        """
        from holdover.api import resets

        return resets.tick(self.context)

    def watch(
        self,
        on_step: Callable[[Reset], object] | None = None,
        *,
        on_error: Callable[[HoldoverError], object] | None = None,
        stop: Event | None = None,
    ) -> None:
        """Keep ticking until `stop` is set, and hand each step to `on_step`. A changed configuration counts.

        With `on_error`, a tick that fails does not end it. The same failure is reported once.
        """
        from holdover.api import resets

        resets.watch(self.context, on_step, on_error=on_error, stop=stop)

    # Export and import, and the team store

    @explained
    def export_store(self, file: Path) -> Transfer:
        """Write every session, memory and skill to a file. Only what is indexed is written, so sync first."""
        from holdover.api import sharing

        return sharing.export_store(self.context, file)

    @explained
    def import_store(self, file: Path) -> Transfer:
        """Add what is new in an export, Holdover's or agentmemory's. A damaged file is refused whole."""
        from holdover.api import sharing

        return sharing.import_store(self.context, file)

    @explained
    def add_remote(self, url: str) -> Remote:
        """Name the team store, by a PostgreSQL URL without a password. It is not contacted."""
        from holdover.api import sharing

        return sharing.add_remote(self.context, url)

    @explained
    def remotes(self) -> list[Remote]:
        """The team store, if there is one."""
        from holdover.api import sharing

        return sharing.remotes(self.context)

    @explained
    def remove_remote(self, cwd: Path | None = None) -> Remote:
        """Stop using the team store, or only stop pushing the project at `cwd`. Nothing is erased."""
        from holdover.api import sharing

        return sharing.remove_remote(self.context, cwd)

    @explained
    def init_remote(self) -> list[Member]:
        """Create the team store's schema, or bring it up to date. The role that creates it owns it."""
        from holdover.api import sharing

        return sharing.init_remote(self.context)

    @explained
    def members(self) -> list[Member]:
        """Who was given which projects. This, `grant` and `revoke` are for the team store's owner."""
        from holdover.api import sharing

        return sharing.members(self.context)

    @explained
    def grant(self, role: str, cwd: Path | None = None, *, project: str | None = None) -> list[Member]:
        """Let a PostgreSQL role read and push a project: the one at `cwd`, or one by name. `*` is all."""
        from holdover.api import sharing

        return sharing.grant(self.context, role, cwd, project=project)

    @explained
    def revoke(self, role: str, cwd: Path | None = None, *, project: str | None = None) -> list[Member]:
        """Take a project from a member; or, if none is named, remove the member."""
        from holdover.api import sharing

        return sharing.revoke(self.context, role, cwd, project=project)

    @explained
    def push(self, cwd: Path | None = None, *, only_forgotten: bool = False) -> Transfer:
        """Send what is new in the named projects, and the global memories and skills. Sync first.

        `cwd` names one more project, for good. `only_forgotten` erases there what was forgotten here,
        and no more; forgetting tries that by itself.
        """
        from holdover.api import sharing

        return sharing.push(self.context, cwd, only_forgotten=only_forgotten)

    @explained
    def pull(self) -> Transfer:
        """Fetch what is new in the projects that the user was given, and from the user's other machines."""
        from holdover.api import sharing

        return sharing.pull(self.context)

    # Wiring the agents up

    def install(self, *names: str, dry_run: bool = False, timer: bool = False) -> WiringReport:
        """Wire up these agents, or all that are present. One that fails has an `error`; the rest go on.

        `timer` also has the system run `tick` every minute. It is reported as the agent "timer".
        """
        from holdover.api import installing

        return installing.install(self.context, *names, dry_run=dry_run, timer=timer)

    def uninstall(self, *names: str, dry_run: bool = False) -> WiringReport:
        """Take out what `install` put in, for these agents, or for all and the timer. The store stays."""
        from holdover.api import installing

        return installing.uninstall(self.context, *names, dry_run=dry_run)

    def doctor(self, *, send_test: bool = False) -> Diagnosis:
        """Examine the configuration, the store and every agent. Sync first for counts that are up to date.

        `send_test` sends each contact a message.
        """
        from holdover.api import installing

        return installing.doctor(self.context, send_test=send_test)

    @explained
    def repair(self) -> Repair:
        """Save what a damaged store still holds into a new one, and keep the old file beside it.

        A store that is whole is left as it is. Sync afterwards, to read the agents' files again.
        """
        from holdover.api import installing

        return installing.repair_store(self.context)
