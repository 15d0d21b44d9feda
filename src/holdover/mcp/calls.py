"""What every tool shares: opening the store for one caller, catching up, and the form of a reply."""

from __future__ import annotations

import os
import sqlite3
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

from anyio.from_thread import check_cancelled
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from pydantic import Field

from holdover.api import Holdover
from holdover.api.context import Caller
from holdover.errors import HoldoverError, UsageError
from holdover.mcp.caller import identify
from holdover.model import Record
from holdover.store import sessions
from holdover.store.database import Database, explain
from holdover.store.sessions import Stored

# Catching up writes only to Holdover's own index.
READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
LONGEST_NAME = 4096
Name = Annotated[str, Field(max_length=LONGEST_NAME)]


class Call:
    """One call of a tool. `holdover` leaves out the caller's own session, and keeps to the caller's chat."""

    def __init__(self, holdover: Holdover, caller: Caller, remote: bool) -> None:
        self.holdover = holdover
        self.caller = caller
        self.remote = remote
        holdover.context.asker = caller

    @property
    def db(self) -> Database:
        return self.holdover.context.db

    def only_reads(self) -> None:
        """The tool then answers even if the store cannot be written to."""
        self.holdover.context.only_reads = True

    def sync(self) -> None:
        """Read all that is new, unless the client gives up first."""
        self.holdover.sync(progress=lambda *_: check_cancelled())

    def folder(self, cwd: str | None, *, needed: bool = True) -> str | None:
        """`cwd`, checked. None stands for this process's folder, which only a local caller shares."""
        if self.remote and not cwd and (self.caller.chat or not needed):
            return self.holdover.places.data  # which is no project's
        if cwd and "\0" in cwd:
            raise UsageError("cwd holds a null character")
        if self.remote and not (cwd and os.path.isabs(cwd)):
            raise UsageError("give cwd as an absolute path: this server does not run in your folder")
        return cwd or None

    def project(self, cwd: str | None, *, everywhere: bool) -> str | None:
        """None for all. A chat's threads are its own in any folder: only the owner can mean a project."""
        if everywhere and cwd:
            raise UsageError("give cwd or all, not both")
        chat = self.caller.chat
        if everywhere or (chat and not (cwd and self.holdover.config.is_owner(chat))):
            return None
        return self.folder(cwd) or "."

    def find(self, session: str) -> Stored:
        return sessions.find(self.db, self.holdover.context.viewer(), session)


class ToolContext:
    def __init__(self, open_holdover: Callable[[], Holdover], remote: bool, agent: str | None) -> None:
        self.open_holdover = open_holdover
        self.remote = remote
        self.agent = agent
        self.started = time.time()

    @contextmanager
    def call(self, context: Context) -> Iterator[Call]:
        """Only a `ToolError`'s message reaches the model."""
        named = (context.request_context.meta or {}).get("threadId")
        try:
            with self.open_holdover() as holdover:
                try:
                    caller = identify(holdover, self.agent, self.started, named, remote=self.remote)
                    yield Call(holdover, caller, self.remote)
                except sqlite3.Error as error:
                    raise explain(error, holdover.places.store) from error
        except (HoldoverError, OSError) as error:
            raise ToolError(str(error)) from None
        except Exception as error:  # its message may quote a transcript
            traceback.print_exc()
            fault = type(error).__name__
            raise ToolError(f"a fault in Holdover ({fault}); the server's stderr has the details") from None


def reply(data: Record, text: str) -> CallToolResult:
    """Some agents show a model the text and others the data, so each must do alone."""
    content = TextContent(type="text", text=text)
    return CallToolResult(content=[content], structured_content=data.to_dict())
