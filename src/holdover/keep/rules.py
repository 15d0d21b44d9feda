"""What a session's events hold that may last, by rules alone."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace

from holdover.digest import shell
from holdover.digest.prose import Sentence, looks_pasted, sentences
from holdover.digest.requests import PASTE, echoes
from holdover.keep import changes, cues, likely, topics, voice
from holdover.keep.meaning import Meaning
from holdover.keep.records import Finding
from holdover.model import Event
from holdover.redact.values import MARK

LONGEST = 300  # characters in a sentence
SHORT_PROMPT = 600  # in a longer one, a rule is probably a rule for that task
MOST_FROM_A_PROMPT = 8
NOT_FOUND = 127  # the shell's exit status
RECENT = 12  # replies and outputs that a prompt may have been copied from


def findings(events: Iterable[Event]) -> Iterator[Finding]:
    shown: deque[str] = deque(maxlen=RECENT)
    missing: Event | None = None
    last: list[Finding] = []  # of the prompt before, which the next one may take back
    asked = answered = ""
    for event in events:
        if event.data.get("sub") or event.data.get("undone"):
            continue
        if event.kind == "prompt":
            if voice.takes_back(event.text, answered):
                last = [replace(finding, sure=False, own=False, taken_back=True) for finding in last]
            yield from last
            last = [f for f in in_prompt(event.text, event.at) if not any(echoes(f.text, t) for t in shown)]
            if last and voice.announce_a_paste(asked, answered):
                last = [replace(finding, sure=False, own=False) for finding in last]
            elif event.data.get("pasted") or event.data.get("command"):  # it may be about those alone
                last = [replace(finding, sure=False) for finding in last]
            asked, answered = event.text, ""
        elif text := event.text if event.kind == "reply" else event.data.get("output"):
            shown.append(text)
            answered = text if event.kind == "reply" else answered
        if event.kind == "command":
            if missing and (lesson := _lesson(missing, event)):
                yield lesson
            missing = event if event.data.get("exit") == NOT_FOUND else None
    yield from last


def in_prompt(prompt: str, at: int = 0) -> list[Finding]:
    every = sentences(prompt)
    if not every or cues.ROLE.match(every[0].own_words) or any(map(voice.limits_the_prompt, every)):
        return []
    document = len(prompt) > PASTE or any(sentence.kind == "heading" for sentence in every)
    short = len(prompt) <= SHORT_PROMPT and not document
    found: dict[int, Finding] = {}
    for sentence in own_sentences(every):
        if document and sentence.block not in (0, every[-1].block):
            continue
        before = found.get(sentence.place - 1)
        if before and not sentence.first and voice.is_exception(sentence):
            before.text = f"{before.text} {sentence.bare}"  # a rule is kept whole
            before.sure = before.sure and voice.is_unconditional(sentence.own_words)
            found[sentence.place] = before
            continue
        finding = _judge(sentence, at, short=short)
        if finding and (not document or cues.FOR_LATER.search(sentence.own_words)):
            found[sentence.place] = finding
        elif short and (remark := _remark(sentence, at)):
            found[sentence.place] = remark
    company = [sentence for sentence in every if sentence.place not in found]
    beside_the_rules = [each for each in every if each.place not in found or not _is_a_rule(each)]
    kept: list[Finding] = []
    for place, finding in found.items():
        if finding in kept or voice.is_quoted(every[place], company):
            continue
        finding.sure = finding.sure and voice.stands_alone(every[place], beside_the_rules)
        kept.append(finding)
    return kept[:MOST_FROM_A_PROMPT]


def reads_as_an_order(text: str) -> bool:
    """Whether, taken by itself, it is marked as a rule."""
    return any(_is_marked(sentence.own_words) for sentence in sentences(text))


def is_typed(text: str, prompt: str) -> bool:
    """Whether a prompt gives these words as the person's own, and not for one occasion only."""
    every = sentences(prompt)
    own = [each for each in own_sentences(every) if each.bare in text or text in each.bare]
    company = [each for each in every if each not in own]
    if any(map(voice.limits_the_prompt, every)):
        return False
    return bool(own) and not voice.is_quoted(own[0], company)


def own_sentences(every: tuple[Sentence, ...]) -> Iterator[Sentence]:
    """The person's own sentences. A paste without a fence has no sure end, so it runs to the prompt's."""
    introduced, quoted = False, False
    for sentence in every:
        if sentence.kind in ("code", "quote"):
            introduced = False
            continue
        if introduced or cues.LOGGED.search(sentence.bare) or (looks_pasted(sentence) and len(every) > 1):
            return
        words = sentence.own_words
        marks = sum(map(sentence.text.count, '"“”'))
        if not quoted and not marks % 2 and not looks_pasted(sentence):
            yield sentence
        quoted ^= bool(marks % 2)
        lead, colon, _ = words.rpartition(":")
        introduced = bool(
            (words.endswith(":") or ": " in words)
            and cues.INTRODUCING.search(lead)
            and not cues.FOR_LATER.search(lead + colon)
        )


def _judge(sentence: Sentence, at: int, *, short: bool) -> Finding | None:
    text, words = _without_opening(sentence.bare), _without_opening(sentence.own_words)
    if not 8 <= len(text) <= LONGEST or MARK in text or _is_passing(text, words):
        return None
    everywhere = cues.EVERYWHERE.search(words) and not cues.NOT_EVERYWHERE.search(words)
    marked = _is_marked(words)
    kind = likely.kind_of(words)
    if cues.REQUESTING.match(words):
        kind, marked = "preference", False
    if not (kind or marked) or not Meaning(text).every:
        return None
    if cues.CORRECTING.search(sentence.own_words) and kind != "environment":
        kind = "correction"
    kind = kind or ("fact" if words.startswith(("remember", "for future")) else "preference")
    return Finding(text, kind, at, sure=marked and _is_sure(text, words, short), is_global=bool(everywhere))


def _is_marked(words: str) -> bool:
    return bool(cues.FOR_LATER.search(words) or cues.EVERYWHERE.match(words) or cues.RULE.search(words))


def _is_a_rule(sentence: Sentence) -> bool:
    """Of a sentence that gave a finding: whether it gives an order, rather than says how things are."""
    words = _without_opening(sentence.own_words)
    if _is_marked(words) or voice.is_exception(sentence):
        return voice.is_unconditional(words)
    return bool(cues.ORDERING.match(words)) and voice.is_unconditional(words)


def _remark(sentence: Sentence, at: int) -> Finding | None:
    """Word of a change: "staging moved to 6000". It matters only if a memory is about that."""
    text = _without_opening(sentence.bare)
    if text.endswith("?"):
        text = text.rpartition(", ")[0]  # "we switched to pnpm, can you update the lock file?"
    words = _without_opening(sentence.own_words)
    if len(text) > LONGEST or MARK in text or cues.ASKING.match(words) or voice.LIMITED.search(words):
        return None
    if cues.HEARSAY.search(words) or topics.is_leisure(text) or not changes.reported(text):
        return None
    return Finding(text, "environment", at, sure=False, remark=True)


def _is_passing(text: str, words: str) -> bool:
    """A question, a task, a report of progress, the lead into a paste, or small talk."""
    asks = text.endswith(("?", "？")) or cues.ASKING.match(words)
    if (asks and not cues.REQUESTING.match(words)) or text.endswith(":"):
        return True
    if cues.PASSING.search(words) or cues.COMMISSIONING.match(words):
        return True
    if cues.REMINDING.match(words):
        if cues.PROGRESS.search(words):
            return True
    elif topics.is_leisure(text) and not topics.is_work(text):
        return True
    lead, colon, _ = words.partition(": ")
    return bool(colon and cues.INTRODUCING.search(lead) and not cues.FOR_LATER.search(lead + colon))


def _is_sure(text: str, words: str, short: bool) -> bool:
    """Whether a sentence in the form of a rule can be nothing else."""
    for_later = cues.FOR_LATER.search(words)
    if not voice.is_unconditional(words):
        return False
    if not (short or for_later) or cues.POINTING.search(words) or cues.DOUBTFUL.search(words):
        return False
    if cues.REMINDING.match(words) and for_later:  # it was asked for, whatever it is about
        return True
    return not topics.is_leisure(text) and (topics.is_work(text) or not cues.UNADDRESSED.match(words))


def _without_opening(text: str) -> str:
    opening = cues.OPENING.match(text)
    return text[opening.end() :] if opening else text


def _lesson(failed: Event, then: Event) -> Finding | None:
    """A program was not found, and the same arguments then worked with another one, or with a launcher."""
    before, after = ([part.text.split() for part in shell.split(e.text)] for e in (failed, then))
    changed = [(old, new) for old, new in zip(before, after, strict=False) if old != new]
    if then.data.get("exit") != 0 or len(before) != len(after) or len(changed) != 1:
        return None
    ((old, new),) = changed
    kept = len(new) - len(old) + 1
    if kept < 1 or new[kept:] != old[1:] or (len(old) == 1 and new[-1] != old[0]):
        return None
    text = f"`{old[0]}` was not found; `{' '.join(new[:kept])}` works."
    return (
        Finding(text, "lesson", then.at, sure=False, own=False)
        if len(text) <= LONGEST and MARK not in text
        else None
    )
