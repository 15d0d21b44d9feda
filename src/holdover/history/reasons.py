"""What was said of why a file was changed."""

from __future__ import annotations

from collections.abc import Iterator

from holdover.digest import remarks, replies
from holdover.digest.prose import Sentence, clip, sentences
from holdover.history import gist
from holdover.history.tasks import Turn
from holdover.history.touches import Touch
from holdover.lazy import pattern
from holdover.model import Event, Line

MOST = 3
LONGEST = 260  # characters
FEW_FILES = 3
IN_PASSING = 600  # characters; a longer reply is about more than the next edit
TELLING = 14  # characters that a sentence needs beside the file's name
_FILE = pattern(r"[\w.-]*\w")
_PATH = pattern(r"[\w./-]*\w")
_COMMAND = pattern(r"`[^`]* [^`]*`\.?")


def of(touch: Touch) -> list[Line]:
    """What was said of this file. What was said of the whole turn counts only if that edited little else."""
    task = touch.task
    turn = next((each for each in reversed(task.turns) if each.time <= touch.time), task.lead)
    said = [*_about_the_file(turn, touch), *_before_its_edits(turn, touch)]
    files = {edit.text for edit in turn.edits}
    if len(files) <= FEW_FILES:
        said = [*_cause(turn, touch), *said, *_decisions(turn, touch)]
    if turn.closing and (told := _summary(turn.closing, touch, files)):
        said += [] if any(at == turn.closing.at for _, at in said) else [(told, turn.closing.at)]
    lines: list[Line] = []
    for line in (task.line(clip(text, LONGEST), at) for text, at in said):
        if not any(line.text in earlier.text for earlier in lines):
            lines.append(line)
    return lines[:MOST]


def _file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def _summary(report: Event, touch: Touch, files: set[str]) -> str | None:
    """The report's opening, if it is of the change as a whole and not of another file."""
    others = {_file_name(path) for path in files - {touch.path}}
    for sentence in gist.statements(report.text)[:1]:
        if sentence.place < 4 and len(sentence.bare) > 50 and others.isdisjoint(_FILE.findall(sentence.text)):
            return sentence.bare
    return None if others else gist.of(report.text, LONGEST)


def _cause(turn: Turn, touch: Touch) -> list[tuple[str, int]]:
    """The last that was given before the first edit, or else one in the report. Later ones are of slips."""
    first = turn.edits[0].at if turn.edits else touch.at
    before = [reply for reply in reversed(turn.replies) if reply.at < first][:5]
    agreed_to = touch.task.lead.before[:1] if touch.task.lead.pointed_at else []
    for reply in filter(None, (*before, *agreed_to, turn.closing)):
        if cause := remarks.cause(reply.text):
            return [(cause, reply.at)]
    return []


def _about_the_file(turn: Turn, touch: Touch) -> list[tuple[str, int]]:
    """From a report that follows the edit; else from the plan or the proposal; else from any reply."""
    lead = touch.task.lead
    reports = [reply for each in touch.task.turns for reply in each.replies if reply.at > touch.at]
    plans = [
        *turn.plans[-1:],
        lead.plan_before,
        lead.request if lead.request and lead.request.kind == "plan" else None,
    ]
    earlier = [reply for reply in reversed(turn.replies) if reply.at < touch.at]
    proposal = lead.before[:1] if lead.pointed_at else []
    for event in filter(None, (turn.closing, *reports, *plans, *earlier, *proposal)):
        if told := next(_naming(event, touch.path), None):
            return [(told, event.at)]
    return []


def _before_its_edits(turn: Turn, touch: Touch) -> list[tuple[str, int]]:
    """What the agent said last before the first of its edits, and before the last."""
    found, previous = [], 0
    for edit in turn.edits:
        spoken = [reply for reply in turn.replies if previous < reply.at < edit.at][-1:]
        for reply in spoken if edit.text == touch.path else ():
            stated = [s.verbatim for s in sentences(reply.text)[-2:] if _explains(s, _file_name(touch.path))]
            if stated and len(reply.text) < IN_PASSING:
                found.append((" ".join(stated), reply.at))
        previous = edit.at
    return found[:1] + found[1:][-1:]


def _naming(event: Event, path: str) -> Iterator[str]:
    """A line that only names the file is a heading for what follows it."""
    every = [sentence for sentence in sentences(event.text) if sentence.kind not in ("code", "quote")]
    name, path = _file_name(path), path.replace("\\", "/")
    for place, sentence in enumerate(every):
        named = (each.rpartition("../")[2].lstrip("./") for each in _PATH.findall(sentence.text))
        if not any(
            path.endswith((f"/{each}", f"/.{each}")) or path[1:] == each for each in named
        ) or _COMMAND.fullmatch(sentence.bare):
            continue
        beside = " ".join(word for word in sentence.bare.split() if name not in word)
        below = [each for each in every[place + 1 : place + 3] if _stands_below(each, sentence)]
        is_heading = len(beside) < TELLING or sentence.bare.endswith(":")
        if not is_heading:
            yield sentence.bare.strip("| ")
        elif below and below[0] is every[place + 1]:
            yield f"{sentence.bare.rstrip(':')}: {'; '.join(each.bare.rstrip('.:') for each in below)}"


def _stands_below(sentence: Sentence, heading: Sentence) -> bool:
    if heading.kind == "item":
        is_numbered = heading.text.lstrip("*")[:1].isdigit()
        return (
            sentence.depth > heading.depth
            or not sentence.first
            or (is_numbered and sentence.text[:2] == "- ")
        )
    return heading.kind != "row" and sentence.kind in ("text", "item")


def _explains(sentence: Sentence, name: str) -> bool:
    """Not "Now let me update the handler:", nor what is said of another file."""
    named = [each for each in _FILE.findall(sentence.text) if each.endswith(name[name.rfind(".") :])]
    only_leads_in = replies.announces(sentence.own_words) or sentence.bare.endswith(":")
    is_telling = sentence.kind == "text" and len(sentence.bare) > (50 if only_leads_in else 30)
    return is_telling and (name in named or not named)


def _decisions(turn: Turn, touch: Touch) -> list[tuple[str, int]]:
    first, last = (turn.request.at if turn.request else 0), (turn.closing.at if turn.closing else touch.at)
    return [(line.text, line.at) for line in touch.digest.decisions if line.at and first <= line.at <= last]
