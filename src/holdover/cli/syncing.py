"""Catching up before a command, with a progress bar if that takes a while."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from holdover import agents
from holdover.api import Holdover
from holdover.brief.wording import plural
from holdover.cli import terminal
from holdover.errors import UsageError
from holdover.model import SyncReport
from holdover.system.paths import within

if TYPE_CHECKING:
    from rich.progress import Progress

QUIET_SECONDS = 0.5
LISTED_ERRORS = 5


class Bar:
    def __init__(self) -> None:
        self.started = time.monotonic()
        self.progress: Progress | None = None

    def update(self, done: int, total: int) -> None:
        if self.progress is None and time.monotonic() - self.started > QUIET_SECONDS and done < total:
            # Late: rich costs more than a whole search, and few runs last long enough for a bar.
            from rich.console import Console
            from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

            parts = (BarColumn(), DownloadColumn(), TimeRemainingColumn())
            self.progress = Progress(
                "Indexing sessions", *parts, console=Console(stderr=True), transient=True
            )
            self.progress.add_task("", total=total)
            self.progress.start()
        if self.progress:
            self.progress.update(self.progress.task_ids[0], completed=done)

    def close(self) -> None:
        if self.progress:
            self.progress.stop()


def catch_up_to_read(holdover: Holdover) -> None:
    """For a command that writes nothing: it answers even if the store cannot be written to."""
    holdover.context.only_reads = True
    catch_up(holdover)
    if holdover.context.notes:
        terminal.warn(" ".join(holdover.context.notes))


def catch_up(holdover: Holdover, paths: Sequence[str] = ()) -> SyncReport:
    bar = Bar()
    try:
        report = holdover.sync(*paths, progress=bar.update if sys.stderr.isatty() else None)
    finally:
        bar.close()
    for error in report.errors[:LISTED_ERRORS]:
        terminal.warn(f"could not read {error}")
    counts = ((len(report.errors) - LISTED_ERRORS, "more file"), (report.skipped_lines, "unreadable line"))
    if skipped := " and ".join(plural(count, noun) for count, noun in counts if count > 0):
        terminal.warn(f"skipped {skipped}; `holdover sync --problems` says where")
    return report


def read_source(holdover: Holdover, session: str | None) -> None:
    """Whose chat a session is shows only once it is indexed."""
    if session or any(agent.callers(holdover.env) for agent in agents.every()):
        catch_up(holdover)


def check_folder(holdover: Holdover, cwd: str | None) -> None:
    """Refuse a mistyped --cwd. A folder that is gone, or on another machine, is known by its sessions."""
    if cwd is None or os.path.isdir(folder := os.path.abspath(holdover.places.expand(cwd))):
        return
    catch_up(holdover)
    if not any(within(session.cwd or "", folder) for session in holdover.sessions(folder)):
        raise UsageError(f"there is no folder {folder}, and no session ran there; nothing was saved")
