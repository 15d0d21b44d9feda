"""Stored sessions and events in their public form, with what is true of them now."""

from __future__ import annotations

import time
from collections.abc import Collection

from holdover import agents
from holdover.agents.base import Agent, Env
from holdover.model import Entry, Event, Session, Status
from holdover.store import hook_notes, imported, sessions, threads
from holdover.store.database import Database
from holdover.store.sessions import Stored

_STATUS: dict[str, Status] = {"question": "completed", "done": "completed", "empty": "abandoned"}
_MARKS = {"completed": "x", "in_progress": ">", "cancelled": "-", "deleted": "-"}


def iso(seconds: float) -> str | None:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds)) if seconds else None


class Presenter:
    """Lives for one answer, so that each agent is asked only once what it is running."""

    def __init__(self, db: Database, env: Env) -> None:
        self.db = db
        self.env = env
        self._running: dict[str, Collection[str]] = {}

    def session(self, stored: Stored) -> Session:
        exists = sessions.source_path(self.db, stored) is not None
        arrival = None if exists else imported.get(self.db, stored.number)
        small_talk = stored.chat and stored.ending == "empty" and stored.events > stored.prompts > 0
        return Session(
            id=stored.id,
            agent=stored.agent,
            title=sessions.distinct_title(self.db, stored),
            cwd=stored.cwd,
            branch=stored.branch,
            started_at=iso(stored.started),
            ended_at=iso(stored.ended),
            prompts=stored.prompts,
            source_exists=exists,
            status="active"
            if exists and self.is_running(stored)
            else _STATUS.get(stored.ending, "interrupted"),
            ending="done" if small_talk else stored.ending,
            short_id=sessions.short_id(self.db, stored),
            owner=arrival.owner if arrival else None,
            machine=arrival.machine if arrival else None,
            thread=threads.id_of(self.db, stored),
        )

    def is_running(self, stored: Stored) -> bool:
        if stored.agent not in self._running:
            try:
                self._running[stored.agent] = self._open_in(agents.of_session(stored.agent))
            except OSError:
                self._running[stored.agent] = ()
        return stored.id in self._running[stored.agent]

    def _open_in(self, agent: Agent) -> Collection[str]:
        if not agent.leaves_no_marker:
            homes = hook_notes.environments(self.db.folder, agent, self.env)
            return {session for env in homes for session in agent.running(env)}
        return hook_notes.open_sessions(self.db.folder, agent.name)


def entry(event: Event) -> Entry:
    """An event's text, followed by its result where it has one."""
    data, lines = event.data, [event.text]
    if event.kind == "prompt":
        lines = [" ".join(filter(None, [data.get("command"), event.text]))]
        lines.append(f"[pasted]\n{data['pasted']}" if "pasted" in data else "")
    elif event.kind == "command":
        lines += [data.get("output", ""), f"[{_outcome(event)}]"]
    elif event.kind == "edit":
        note = (
            "removed"
            if data.get("removed") and data.get("ok")
            else ""
            if data.get("ok")
            else "failed"
            if "ok" in data
            else "no result"
        )
        lines = [f"{event.text} [{note}]" if note else event.text]
    elif event.kind == "question":
        lines += [f"- {option}" for option in data.get("options", ())]
        lines.append(f"[answer: {data['answer']}]" if data.get("answer") else "")
    elif event.kind == "plan":
        lines += [f"[{_MARKS.get(item['status'], ' ')}] {item['text']}" for item in data.get("items", ())]
        if status := data.get("status"):
            lines.append(f"[task {data['task']}: {status}]" if data.get("task") else f"[{status}]")
    elif event.kind == "tool":
        lines.append(data.get("output", ""))
    return Entry(event.at, event.kind, iso(event.time), "\n".join(filter(None, lines)))


def _outcome(event: Event) -> str:
    data = event.data
    if "exit" in data:
        return f"exit {data['exit']}"
    names = {
        "declined": "declined or stopped",
        "stopped": "stopped",
        "background": "left running",
        "ended": "ended",
        "user": "run by the user",
    }
    return next((words for name, words in names.items() if data.get(name)), "never finished")
