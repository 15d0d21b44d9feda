"""What the commands for sharing return."""

from __future__ import annotations

from holdover.record import Record


class Transfer(Record):
    """How many things were written, or changed. `errors` names what was left out, and why."""

    sessions: int = 0
    memories: int = 0
    skills: int = 0
    forgotten: int = 0
    errors: list[str] = []

    def count(self, kind: str) -> None:
        name = {"session": "sessions", "memory": "memories", "skill": "skills"}.get(kind, "forgotten")
        setattr(self, name, getattr(self, name) + 1)


class Remote(Record):
    """`projects` are those that this machine pushes. `error` is why the last push or pull failed.

    `to_forget` counts the things that were forgotten here, and that the team store still has.
    """

    url: str
    projects: list[str]
    pushed_at: str | None
    pulled_at: str | None
    error: str | None
    to_forget: int = 0


class Member(Record):
    """A role of the team store. The project `*` stands for all."""

    role: str
    projects: list[str]
