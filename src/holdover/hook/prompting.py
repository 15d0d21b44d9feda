"""What a prompt is told: the brief of the thread that it takes up, if it has not been told that yet."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable

from holdover.errors import StoreError
from holdover.find import taking_up
from holdover.find.choose import Candidates
from holdover.find.search import decide
from holdover.find.search.field import Field
from holdover.find.search.query import parse
from holdover.hook import quiet
from holdover.store import threads
from holdover.store.database import Database, obstacle
from holdover.store.sessions import Filter, Stored
from holdover.threads import opening
from holdover.threads.cues import Cues

LONGEST_QUERY = 400


def threads_of_first(
    db: Database,
    candidates: Candidates,
    prompt: str,
    home: str,
    *,
    left: str,
    scripted: bool,
    is_running: Callable[[Stored], bool],
) -> list[Stored]:
    read = opening.read(prompt)
    found = taking_up.taken_up(db, candidates, read, left=left, scripted=scripted, is_running=is_running)
    if not found and quiet.asks_for_other_work(prompt):
        return threads_asked_for(db, candidates, prompt, home)  # which may be older than the latest sessions
    return found


def threads_asked_for(db: Database, candidates: Candidates, prompt: str, home: str) -> list[Stored]:
    """Those that a prompt such as "get back to the importer" names: by an anchor, or by what they are about."""
    read = opening.read(prompt)
    if read.manner == "new" or not (read.words or read.anchors):
        return []
    folders = None if candidates.asker.chat else candidates.project.folders()
    searched = Field(db, candidates.viewer, Filter(folders=folders, agent=candidates.agent))
    decision = decide.by_words(searched, parse(prompt[:LONGEST_QUERY], home))
    fitting = []
    for work in decision.works:
        if row := threads.cues(db, work.matched.number):
            cues = Cues.load(row[1])
            is_about_it = 2 * len(set(read.words).intersection(cues.asked)) >= max(len(read.words), 1)
            if is_about_it or not set(read.anchors).isdisjoint(cues.anchors):
                fitting.append(work.latest)
    return fitting[: taking_up.MOST_OFFERED]


def note_briefing(db: Database, agent: str, session: str, briefed_on: Stored) -> None:
    """So that the session joins that thread, if it goes on from there. Its opening alone may not show which."""
    try:
        with db.writing():
            threads.mark(db, f"{agent}:{session}", briefed_on=threads.key(briefed_on))
    except (sqlite3.Error, StoreError) as error:
        if not obstacle(error):
            raise
