"""What each `$rewindTo` means. `/rewind` writes one, but so does a request that fails or is cancelled."""

from __future__ import annotations

from holdover.agents import jsonl
from holdover.agents.base import Head, Reading, Source
from holdover.agents.gemini_cli import messages
from holdover.agents.gemini_cli.transcript import rewind_targets
from holdover.agents.values import string


class Rewinds:
    def __init__(self) -> None:
        self.causes: dict[int, str | None] = {}  # by each one's line: why the turn failed, if it did
        self._undone: list[tuple[int, int]] = []  # from a line to a line

    def look_ahead(self, source: Source, head: Head) -> None:
        if not (targets := set(rewind_targets(source.path))):
            return
        ahead = Reading(head)
        prompts: dict[str, int] = {}  # the line of each that is a target
        latest: str | None = None  # the last prompt
        cause: str | None = None  # what it would mean to drop its turn now
        for row in jsonl.records(source, ahead):
            line, name = ahead.state["line"], string(row.get("id"))
            if "$rewindTo" in row:
                target = string(row["$rewindTo"])
                failed = self.causes[line] = cause if target == latest else None
                if target in prompts and not failed:
                    self._undone.append((prompts[target], line))
                latest = None if target in prompts else latest
            elif messages.typed(row):
                latest, cause = name, "error"
                if name in targets:
                    prompts.setdefault(name, line)
            elif messages.is_reply(row):
                cause = "cancelled" if row.get("toolCalls") or not messages.text(row) else None

    def is_undone(self, line: int) -> bool:
        return any(start <= line < end for start, end in self._undone)
