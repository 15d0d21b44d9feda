"""Following an error through the sessions that met it: what was tried, and what made it go away."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from holdover import faults
from holdover.brief.wording import Wording
from holdover.digest import outputs, remarks, replies, requests, runs, shell
from holdover.digest.operations import operations
from holdover.digest.phrases import Phrases
from holdover.digest.shell import Simple
from holdover.faults import Fault
from holdover.history import gist
from holdover.history.tasks import edits_the_work
from holdover.model import Event, Line
from holdover.rules import Rule
from holdover.store import events, notes, threads
from holdover.store.database import Database
from holdover.store.sessions import Stored
from holdover.store.viewer import Viewer
from holdover.system.paths import within

MOST_EVENTS = 1000  # that are followed in one session
REACH = 8  # events after a command that checks nothing, in which its error is dealt with or passed over
LATER_SESSIONS = 2  # of the same thread, in which it may have been put right
_PRINTING = (["diff"], ["show"], ["log"], ["grep"])  # git's commands that show source code
_CONFIRMING = Phrases(
    Rule(
        "says that it is put right",
        r"""(?:that|it|this) (?:worked|works|fixed it|did it|did the trick) | works now | working now
        (?:it's|its|that's|is|seems) fixed""",
        ("thanks, that fixed it", "ok it works now"),
        rejects=("make it work",),
    )
)
_DOUBTFUL = Phrases(
    r"""not | but | if | make sure | check | verify | how | \w+n't | still | hope | hopefully | think | maybe
    why | when | until | once | whether | fails | failing | locally"""
)


@dataclass
class Action:
    """An edit or a command, by the session that made it."""

    stored: Stored
    event: Event


@dataclass
class Episode:
    """From meeting the error until it was gone. `since` is what has been done since it was last seen."""

    stored: Stored
    error: Line
    time: float
    command: list[Simple] = field(default_factory=list)  # that gave it
    command_line: str = ""
    was_pasted: bool = False
    tried: list[Action] = field(default_factory=list)
    since: list[Action] = field(default_factory=list)
    in_its_task: list[Action] = field(default_factory=list)  # those of them before the user asked for more
    has_moved_on: bool = False
    dead_ends: list[Line] = field(default_factory=list)
    cause: Line | None = None
    report: Line | None = None
    gone: Line | None = None

    def seen_again(self) -> None:
        self.tried += self.in_its_task
        if self.in_its_task:
            self.cause = self.report = None  # what they led to did not help
        self.since, self.in_its_task, self.has_moved_on = [], [], False

    def why_not_gone(self) -> str:
        if self.in_its_task:
            return "Nothing on record shows whether that made it go away."
        return "Nothing on record made it go away."


def line_holding(event: Event, fault: Fault) -> str | None:
    """The line in which a program printed the error, or the user pasted it. Source code does not count."""
    text = ""
    if event.kind == "prompt" and fault.sure:
        text = f"{event.text}\n{event.data.get('pasted', '')}"
    elif event.data.get("failed") or (event.kind == "command" and (_acts(event) or ".log" in event.text)):
        text = event.data.get("output", "")
    mark = fault.words[fault.mark].lower()
    lines = text.split("\n") if mark in text.lower() and not event.data.get("undone") else []
    return next((line.strip() for line in lines if mark in line.lower() and fault.is_in(line.strip())), None)


def follow(db: Database, viewer: Viewer, fault: Fault, met: list[tuple[Stored, int]]) -> list[Episode]:
    """`met` has each session with the event at which it first met the error, the earliest first."""
    episodes: list[Episode] = []
    for stored, at in met:
        _follow_in(db, stored, at, fault, episodes)
    last = met[-1][0]
    members = [each for each in threads.members(db, viewer, last) if each.id not in viewer.own_sessions]
    for later in [each for each in members if each.started > last.started][:LATER_SESSIONS]:
        if not episodes[-1].gone and not later.inherited:
            episodes[-1].has_moved_on = True
            _follow_in(db, later, None, fault, episodes)
    return episodes


def _follow_in(
    db: Database, stored: Stored, start: int | None, fault: Fault, episodes: list[Episode]
) -> None:
    for event in events.page(db, stored.number, start, MOST_EVENTS):
        episode = episodes[-1] if episodes and not episodes[-1].gone else None
        if line := line_holding(event, fault):
            error = Line(line[: faults.LONGEST_LINE], event.at, stored.id)
            if episode is None:
                episodes.append(episode := Episode(stored, error, 0.0))
            episode.seen_again()
            episode.stored, episode.error, episode.time = stored, error, event.time or stored.ended
            episode.was_pasted |= event.kind == "prompt"
            if producers := _producers(event):
                episode.command, episode.command_line = producers, event.text
        elif episode and not event.data.get("undone"):
            _take(episode, stored, event)
    if start is not None:
        noted = [text for note in notes.of_session(db, stored)[-1:] for text in note.content.dead_ends]
        episodes[-1].dead_ends += [Line(text, None, stored.id) for text in noted]


def _take(episode: Episode, stored: Stored, event: Event) -> None:
    is_a_slip = episode.command and not runs.classify(episode.command[0]) and not episode.was_pasted
    if is_a_slip and event.at > (episode.error.at or 0) + REACH:
        episode.has_moved_on = True
    # Once a file has been edited, the fault was not in the command's arguments.
    has_edited = any(each.event.kind == "edit" for each in episode.since)
    is_retry = bool(is_a_slip) and not (episode.has_moved_on or has_edited)
    if event.kind == "command" and _is_rerun(event, episode.command, loosely=is_retry):
        if _went_well(event) and not _runs_elsewhere(event.text, episode.command_line, stored.cwd):
            is_unexplained = not episode.since and event.text == episode.command_line
            passed = f"`{shell.outline(event.text)}` then passed"
            passed += ", with no change on record." if is_unexplained else "."
            episode.gone = Line(passed, event.at, stored.id)
    elif edits_the_work(event, stored) or (event.kind == "command" and _changes_things(event)):
        episode.since.append(Action(stored, event))
        if not episode.has_moved_on:
            episode.in_its_task.append(episode.since[-1])
    elif event.kind == "prompt" and not (episode.has_moved_on or event.data.get("sub")):
        _hear(episode, stored, event)
    elif event.kind == "reply" and not (episode.has_moved_on or event.data.get("sub")):
        wording = Wording(stored.cwd, "")
        episode.dead_ends += [
            Line(wording.plain(text), event.at, stored.id) for text in remarks.dead_ends(event.text)
        ]
        # In the middle of its edits an agent mostly explains slips of its own.
        is_diagnosis = replies.closes_turn(event) or not has_edited
        if is_diagnosis and (cause := remarks.cause(event.text)):
            episode.cause = Line(wording.plain(cause), event.at, stored.id)
        if not episode.report and replies.closes_turn(event) and (told := gist.of(event.text, 200)):
            episode.report = Line(wording.plain(told), event.at, stored.id)


def _hear(episode: Episode, stored: Stored, prompt: Event) -> None:
    first = prompt.text[: requests.SHORT].lower().replace("’", "'").partition(". ")[0]
    is_a_question = first.rstrip().endswith("?") and not any(stop in first for stop in ",!")
    if requests.reports_fault_remains(prompt.text, episode.error.text):
        episode.seen_again()
    elif episode.since and _CONFIRMING.search(first) and not (is_a_question or _DOUBTFUL.search(first)):
        episode.gone = Line(f'The user said: "{prompt.text[: requests.SHORT].strip()}"', prompt.at, stored.id)
    elif not prompt.data.get("mid_turn") and requests.sort(prompt.text) == "task":
        episode.has_moved_on = bool(episode.in_its_task) or len(prompt.text) > requests.SHORT


def _acts(command: Event) -> list[Simple]:
    """Its parts that do more than print files."""
    return [
        part for part in shell.split(command.text) if not (part.is_incidental or part.git()[:1] in _PRINTING)
    ]


def _producers(event: Event) -> list[Simple]:
    """The parts of a command that may have printed its error: its checks, or else its last part."""
    acts = _acts(event) if event.kind == "command" else []
    return [part for part in acts if runs.classify(part)] or acts[-1:]


def _is_rerun(command: Event, failed: list[Simple], *, loosely: bool) -> bool:
    """With other options too, which may be what mends it; `loosely` with other arguments as well."""
    parts = _acts(command)
    if not any(map(runs.is_rehearsal, failed)):
        parts = [part for part in parts if not runs.is_rehearsal(part)]
    verbs = {each.verb for part in parts for each in operations(part.text)} if loosely else set()
    if any(each.verb in verbs for old in failed for each in operations(old.text)):
        return True
    return bool(failed) and all(any(_covers(part, old) for part in parts) for old in failed)


def _runs_elsewhere(rerun: str, failed: str, cwd: str | None) -> bool:
    """In a folder beside the one in which it failed, or with the changes stashed."""
    now, then = (shell.located(shell.split(text), cwd) for text in (rerun, failed))
    if any(part.git()[:1] == ["stash"] and part.git()[1:2] not in (["pop"], ["apply"]) for part, _ in now):
        return True
    folders = [(here or "", there or "") for part, here in now for old, there in then if _covers(part, old)]
    return bool(folders) and not any(within(here, there) or within(there, here) for here, there in folders)


def _covers(new: Simple, old: Simple) -> bool:
    if (check := runs.classify(new)) and (failed := runs.classify(old)):
        return runs.covers(
            replace(check, words=runs.spelling(new)), replace(failed, words=runs.spelling(old))
        )
    return [word for word in new.words if word[:1] != "-"] == [word for word in old.words if word[:1] != "-"]


def _went_well(command: Event) -> bool:
    """A pipe hides the status, so the output must show no failure either."""
    output = command.data.get("output", "")
    has_ended = command.data.get("exit") == 0 or command.data.get("ended")
    hides_status = any(part.after in ("|", "||", ";") for part in _producers(command))
    if hides_status and "/dev/null" in command.text and not output.strip():
        return False
    return bool(has_ended) and not (outputs.shows_failure(output) or outputs.shows_failed_tests(output))


def _changes_things(command: Event) -> bool:
    if command.data.get("exit") or command.data.get("declined"):
        return False
    edits = any(map(shell.files_changed, shell.split(command.text)))
    return edits or any(each.role in ("act", "upkeep") for each in operations(command.text))


def summary(actions: list[Action]) -> list[Line]:
    """One line for the edits, and one for each of the last two commands."""
    edits = [action for action in actions if action.event.kind == "edit"]
    commands = {
        shell.outline(action.event.text): action for action in actions if action.event.kind == "command"
    }
    lines = [Line(f"Ran `{text}`", action.event.at, action.stored.id) for text, action in commands.items()][
        -2:
    ]
    if edits:
        files = list(dict.fromkeys(action.event.text for action in edits))
        named = Wording(edits[-1].stored.cwd, "").names(files, 3)
        lines.insert(0, Line(f"Edited {named}", edits[-1].event.at, edits[-1].stored.id))
    return lines
