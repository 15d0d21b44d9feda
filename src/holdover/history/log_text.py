"""The log as plain bullets, which read well pasted into a chat message."""

from __future__ import annotations

from datetime import date

from holdover.brief.wording import Wording, shorten
from holdover.reports import Committed, Day, Exchange, Worked

MOST_TASKS, MOST_OTHERS, MOST_COMMITS = 4, 30, 6  # of one thread on one day


def of_days(days: list[Day]) -> str:
    folders = {worked.cwd for day in days for worked in day.threads}
    return "\n\n".join(_day(day, with_folder=len(folders) > 1) for day in days)


def heading(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B %Y}"


def commit(made: Committed) -> str:
    if made.sha and made.subject:
        return f"{shorten(made.subject, 90)} ({made.sha[:7]})"
    return shorten(made.subject or (made.sha or "")[:7], 90) or "a commit whose message is not on record"


def _day(day: Day, *, with_folder: bool) -> str:
    lines = [heading(date.fromisoformat(day.date))]
    for worked in day.threads:
        lines += _thread(worked, with_folder=with_folder)
    return "\n".join(lines)


def _thread(worked: Worked, *, with_folder: bool) -> list[str]:
    wording = Wording(worked.cwd, "")
    folder = wording.cwd.replace("\\", "/").rpartition("/")[2] if with_folder else ""
    where = ", ".join(filter(None, (folder, worked.branch, worked.thread)))
    shown = _weightiest(worked.tasks)
    items = [item for task in shown for item in _task(task, worked.title, wording)]
    others = [task.request.text for task in worked.tasks if task.request and task not in shown]
    if others:
        named = "; ".join(shorten(text, 70).rstrip(".") for text in others[:MOST_OTHERS])
        items.append(f"Also asked: {named}{_and_more(len(others) - MOST_OTHERS)}")
    if worked.commits:
        # A commit that was rebased or picked is one piece of work.
        distinct = list({made.subject or made.sha: made for made in worked.commits}.values())
        named = "; ".join(commit(made) for made in distinct[:MOST_COMMITS])
        items.append(f"Committed: {named}{_and_more(len(distinct) - MOST_COMMITS)}")
    items += [f"Pull request: {line.text}" for line in worked.pull_requests]
    if worked.open:
        items.append(f"Still open: {shorten(wording.plain(worked.open.text), 200)}")
    title = ("Continued: " if worked.continued else "") + wording.plain(worked.title)
    return [f"- {title} ({where})", *(f"  - {item}" for item in items)]


def _and_more(count: int) -> str:
    return f"; and {count} more" if count > 0 else ""


def _weightiest(tasks: list[Exchange]) -> list[Exchange]:
    """The first, then those that changed most files, then those that were answered; in their order."""

    def weight(place: int) -> tuple[bool, int, bool, int]:
        return place == 0, len(tasks[place].files), bool(tasks[place].result), place

    return [tasks[place] for place in sorted(sorted(range(len(tasks)), key=weight)[-MOST_TASKS:])]


def _task(task: Exchange, title: str, wording: Wording) -> list[str]:
    """A request that only repeats the title is left out."""
    asked = task.request.text if task.request else ""
    edited = f"Edited {wording.names(task.files, 3)}." if task.files else ""
    result = task.result.text if task.result else edited
    if not asked or asked.rstrip(".:") == wording.plain(title):
        return [result] if result else []
    return [f"Asked: {asked}" + (f"\n    → {result}" if result else "")]
