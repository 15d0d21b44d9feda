"""The brief that the views of a thread and of a session show."""

from dataclasses import dataclass

from holdover.brief import steps
from holdover.brief.compose import Composer, Options
from holdover.brief.inputs import BriefInput
from holdover.find.choose import Choice
from holdover.model import Line
from holdover.server.page.request import PageRequest
from holdover.store import threads
from holdover.store.sessions import Stored


@dataclass
class Briefing:
    """`others` gives `agent:id` for the id of each other session of the thread."""

    inputs: BriefInput
    step: Line
    events: int
    others: dict[str, str]


def at(page: PageRequest, stored: Stored) -> Briefing:
    """The thread up to this session, without the search for related ones, which would grow with the store."""
    project = page.holdover.context.project(stored.cwd or "/")
    composer = Composer(page.presenter, page.holdover.config, project, page.viewer, Options())
    inputs = composer.inputs(Choice("found", stored), stored)
    others = {each.id: threads.key(each) for each in inputs.thread.members if each.number != stored.number}
    return Briefing(inputs, steps.next_step(inputs), stored.events, others)
