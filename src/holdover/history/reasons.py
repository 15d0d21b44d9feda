"""What was said of why a file was changed."""

from __future__ import annotations

from collections.abc import Iterator

from holdover.digest import remarks, replies
from holdover.digest.prose import Sentence, clip, sentences
from holdover.history.tasks import Turn
from holdover.history.touches import Touch
from holdover.lazy import pattern
from holdover.model import Event, Line

MOST = 3
LONGEST = 260  # characters
TELLING = 14  # characters that a sentence needs beside the file's name
_FILE = pattern(r"[\w.-]*\w")
_COMMAND = pattern(r"`[^`]* [^`]*`\.?")


def of(touch: Touch) -> list[Line]:
    """The cause that was found, what was said of this file, and what was decided; or else the result."""
    task, found = touch.task, dict[str, Line]()
    turn = next((each for each in reversed(task.turns) if each.time <= touch.time), task.lead)
    said = (*_proposal(touch), *_causes(turn, touch), *_about_the_file(turn, touch), *_decisions(turn, touch))
    for text, at in said:
        line = task.line(clip(text, LONGEST), at)
        found.setdefault(line.text, line)
    lines = list(found.values())[:MOST]
    result = task.result(LONGEST)
    if result and len(lines) < MOST and all(line.at != result.at for line in lines):
        lines.append(result)
    return lines


def _proposal(touch: Touch) -> list[tuple[str, int]]:
    """What a bare go-ahead agreed to."""
    lead = touch.task.lead
    if not lead.pointed_at:
        return []
    reply = lead.before[0]
    quote = replies.substance(reply.text, reply.at)
    gist = touch.task.quoted(quote, LONGEST).text if quote else None
    told = remarks.cause(reply.text) or next(_naming(reply, _file_name(touch)), gist)
    return [(told, reply.at)] if told else []


def _file_name(touch: Touch) -> str:
    return touch.path.replace("\\", "/").rpartition("/")[2]


def _causes(turn: Turn, touch: Touch) -> list[tuple[str, int]]:
    """The last that was given before the edit, or else one in the report."""
    before = [reply for reply in reversed(turn.replies) if reply.at < touch.at][:5]
    for reply in filter(None, (*before, turn.closing)):
        if cause := remarks.cause(reply.text):
            return [(cause, reply.at)]
    return []


def _about_the_file(turn: Turn, touch: Touch) -> list[tuple[str, int]]:
    """From the report, else from the plan, and what the agent said just before it made the edit."""
    name = _file_name(touch)
    lead = touch.task.lead.request
    plans = [*turn.plans[-1:], *([lead] if lead and lead.kind == "plan" else [])]
    found = []
    for event in filter(None, (turn.closing, *plans)):
        if told := next(_naming(event, name), None):
            found.append((told, event.at))
            break
    first = next((edit.at for edit in turn.edits if edit.text == touch.path), touch.at)
    other_edit = max((edit.at for edit in turn.edits if edit.at < first), default=0)
    for reply in [reply for reply in turn.replies if other_edit < reply.at < first][-1:]:
        stated = [s.verbatim for s in sentences(reply.text) if s.kind == "text" and _explains(s, name)]
        if stated:
            found.append((" ".join(stated[-2:]), reply.at))
    return found


def _naming(event: Event, name: str) -> Iterator[str]:
    """A line that only names the file is a heading for what follows it."""
    every = [sentence for sentence in sentences(event.text) if sentence.kind not in ("code", "quote")]
    for place, sentence in enumerate(every):
        if name not in _FILE.findall(sentence.text) or _COMMAND.fullmatch(sentence.bare):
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
    return len(sentence.bare) > (60 if only_leads_in else 30) and (name in named or not named)


def _decisions(turn: Turn, touch: Touch) -> list[tuple[str, int]]:
    first, last = (turn.request.at if turn.request else 0), (turn.closing.at if turn.closing else touch.at)
    return [(line.text, line.at) for line in touch.digest.decisions if line.at and first <= line.at <= last]
