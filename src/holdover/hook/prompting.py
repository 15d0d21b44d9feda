"""What a prompt is told: the brief of the thread that it takes up, if it has not been told that yet."""

from __future__ import annotations

import sqlite3

from holdover.brief import for_agent, thread
from holdover.brief.inputs import OtherThread
from holdover.errors import StoreError
from holdover.find import taking_up
from holdover.find.choose import Choice
from holdover.find.project import BESIDE, HERE
from holdover.hook import quiet, target
from holdover.hook.look import NO_TIME, Look
from holdover.hook.told import Told
from holdover.model import KnownError, Line
from holdover.store import sessions, threads
from holdover.store.database import obstacle
from holdover.store.sessions import Filter, Stored
from holdover.store.viewer import UNRESTRICTED
from holdover.threads import opening
from holdover.threads.cues import Cues

LONGEST_QUERY = 400


def is_greeting(prompt: str) -> bool:
    """Then the next prompt still counts as the first."""
    return len(prompt) < opening.SHORT and opening.read(prompt).manner == "greeting"


def has_begun(look: Look) -> bool:
    """For a session whose start was not noted: whether it has had a reply."""
    choice = look.choose(target.Own(look.agent, look.moment, look.project, look.config))
    look.back_to_store()
    look.gaps, look.warnings = [], []
    return bool(choice and choice.session and choice.session.events > choice.session.prompts)


def at_first_prompt(look: Look, told: Told, likeliest: Choice | None) -> for_agent.Text | None:
    moment = look.moment
    if _is_a_brief(moment.prompt):
        return None
    read = opening.read(moment.prompt)
    if read.is_bare and NO_TIME in look.warnings:
        return None  # the latest that was read may not be the latest
    fitting = _taken_up(look, read, told)
    if not fitting and not read.is_bare and look.db is not look.store:
        look.back_to_store()
        fitting = _taken_up(look, read, told)
    if not fitting and quiet.asks_for_other_work(moment.prompt):
        fitting = _asked_for(look, read)  # which may be older than the latest sessions
    latest = likeliest.session if likeliest and read.manner == "goes_on" else None
    if latest and not threads.cues(look.db, latest.number):  # the store is locked, so it could not be linked
        fitting = [latest]
    if len(fitting) == 1 and look.db is look.store:
        _note_briefing(look, fitting[0])
    return _tell(look, told, fitting)


def at_later_prompt(look: Look, told: Told) -> for_agent.Text | None:
    if _is_a_brief(look.moment.prompt) or not quiet.asks_for_other_work(look.moment.prompt):
        return None
    look.choose(look.wanted)
    look.back_to_store()
    fitting = _asked_for(look, opening.read(look.moment.prompt))
    if own := sessions.by_id(look.db, UNRESTRICTED, look.agent, look.moment.session):
        told = told._replace(threads=(*told.threads, threads.id_of(look.db, own)))
    return _tell(look, told, fitting)


def known_error(look: Look) -> KnownError | None:
    """Only this project's or this chat's: one project's text is not carried into another's session."""
    from holdover.history import known_errors  # late: few prompts hold an error

    if not look.has_caught_up:
        look.choose(look.wanted)
    viewer = look.wanted.candidates.viewer.without([look.moment.session])
    wanted = Filter(folders=None if viewer.chat else look.project.folders(HERE, BESIDE))
    return known_errors.recall(look.store, viewer, wanted, look.moment.prompt)


def _is_a_brief(prompt: str) -> bool:
    """`resume --in` opens a session with one."""
    return for_agent.TAG in prompt[:100]


def _taken_up(look: Look, read: opening.Opening, told: Told) -> list[Stored]:
    presenter = look.presenter()
    return taking_up.taken_up(
        look.db,
        look.wanted.candidates,
        read,
        left=told.left,
        scripted=look.moment.headless,
        is_running=lambda stored: presenter.is_running(stored) and not look.is_left(stored),
    )


def _asked_for(look: Look, read: opening.Opening) -> list[Stored]:
    """The threads that a prompt such as "get back to the importer" names, by an anchor or their subject."""
    if read.manner == "new" or not (read.words or read.anchors):
        return []
    from holdover.find.search import decide  # late: few prompts ask for other work
    from holdover.find.search.field import Field
    from holdover.find.search.query import parse

    candidates = look.wanted.candidates
    wanted = Filter(folders=None if candidates.asker.chat else look.project.folders(), agent=candidates.agent)
    query = parse(quiet.without_asking(look.moment.prompt[:LONGEST_QUERY]), look.config.places.user_home)
    fitting = []
    for work in decide.by_words(Field(look.db, candidates.viewer, wanted), query).works:
        if row := threads.cues(look.db, work.matched.number):
            cues = Cues.load(row[1])
            is_about_it = 2 * len(set(read.words).intersection(cues.asked)) > len(read.words)
            if is_about_it or not set(read.anchors).isdisjoint(cues.anchors):
                fitting.append(work.latest)
    return fitting[: taking_up.MOST_OFFERED]


def _tell(look: Look, told: Told, fitting: list[Stored]) -> for_agent.Text | None:
    if not fitting or any(threads.id_of(look.db, stored) in told.threads for stored in fitting):
        return None
    if len(fitting) > 1:
        present, viewer = look.presenter().session, look.wanted.candidates.viewer
        return for_agent.which(
            [OtherThread(present(each), each.ended, thread.title(look.db, viewer, each)) for each in fitting]
        )
    (stored,) = fitting
    inputs = look.checked(Choice("found", stored, look.project.tiers.get(stored.cwd or "")), stored)
    if inputs.digest.plan and stored.id in look.moment.prompt:  # which hands the plan on, and names its maker
        inputs.digest.plan.status, inputs.digest.stop = "approved", None
        return for_agent.taken_up(inputs, Line("Carry out the plan in the prompt.", None))
    return for_agent.taken_up(inputs)


def _note_briefing(look: Look, briefed_on: Stored) -> None:
    """So that the session joins that thread if it goes on from there: its opening may not show which."""
    try:
        with look.db.writing():
            threads.mark(look.db, f"{look.agent}:{look.moment.session}", briefed_on=threads.key(briefed_on))
    except (sqlite3.Error, StoreError) as error:
        if not obstacle(error):
            raise
