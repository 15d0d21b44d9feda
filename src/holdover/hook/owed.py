"""Starts whose output the agent drops. Nothing is told or used up then: the next prompt stands in."""

from __future__ import annotations

from dataclasses import replace

from holdover.agents.hooks import Moment
from holdover.hook import told


def put_off(data: str, agent: str, moment: Moment) -> None:
    known = told.get(data, agent, moment.session) or told.Told()
    if not (known.owed and moment.event == "resume"):  # what it was owed before says more
        told.put(data, agent, moment.session, known._replace(owed=moment.event))


def note_successor(data: str, agent: str, session: str, left: str) -> None:
    """A window has ended `left` after it began `session`, so that start was a clear."""
    known = told.get(data, agent, session)
    if known and known.owed == "start":
        told.put(data, agent, session, known._replace(owed="clear", left=left))


def taken_up(data: str, agent: str, moment: Moment) -> Moment:
    """A prompt as the start that its session is owed, if any."""
    known = told.get(data, agent, moment.session) if moment.event == "prompt" else None
    if not (known and known.owed):
        return moment
    told.put(data, agent, moment.session, known._replace(owed=""))
    left = known.left if known.owed == "clear" else ""
    return replace(moment, event=known.owed, left=left, prompts_follow=True)
