"""The memories in a model's answer."""

from __future__ import annotations

from typing import Any

from holdover.keep import grounds
from holdover.keep.judge import evidence
from holdover.keep.judge.question import GAP, Message, Question
from holdover.keep.meaning import Meaning
from holdover.keep.records import KINDS, Finding
from holdover.redact import redact
from holdover.redact.values import MARK

LONGEST_TEXT = 400


def checked(item: dict[str, Any], question: Question) -> Finding | None:
    kind, message = item.get("kind"), evidence.quoted(item, question)
    if kind not in KINDS or message is None:
        return None
    by_person = message.speaker == "person"
    if not by_person and kind in ("preference", "correction"):
        return None
    said = evidence.whole_sentences(item["quote"], message)
    if not said or GAP in said:
        return None
    text = evidence.one_line(item.get("text"))
    if not text or evidence.plain(text) in evidence.plain(said):
        text = said
    # Whether the prompts are the user's at all is settled when the finding is stored.
    own = by_person and not grounds.check(question.events, text, item["quote"], by_user=True).lacking
    sure = own and item.get("sure") is not False
    if not own and text != said and not _follows(text, said, message, question):
        if not by_person:
            return None
        text = said  # the wording is lost, but the person's sentence may still be worth a look
    if len(text) > LONGEST_TEXT or MARK in text or redact(text) != text:
        return None
    old = question.known.get(str(item.get("supersedes")))
    related = old and Meaning(old.text).every & Meaning(text).every
    # A replacement that the words alone do not bear out waits for a person.
    sure = sure and bool(not old or Meaning(text).reverses(Meaning(old.text)) or not related)
    supersedes = old.id if old and related else None
    return Finding(text, str(kind), message.at, supersedes, sure, own=own)


def _follows(text: str, said: str, message: Message, question: Question) -> bool:
    """Whether a rewording keeps to what was said, and mostly to the words of the session."""
    session = " ".join(each.text for each in question.messages.values())
    worded, quoted = Meaning(text), Meaning(said)
    new = worded.every - Meaning(session).every
    turned = worded.wanted & quoted.refused or worded.refused & quoted.wanted
    invented = len(new) > len(worded.every) / 3 or evidence.invents_a_name(text, question)
    return bool(worded.every & Meaning(message.text).every) and not turned and not invented
