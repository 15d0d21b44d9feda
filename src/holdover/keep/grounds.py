"""Whether a model's memory rests on words that the user typed.

A model that has read a hostile page may say anything, and nobody is asked before it is stored. So a genuine
quotation is not enough: the memory itself must say what those sentences say, and nothing more.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from holdover.digest.prose import Sentence, sentences
from holdover.digest.requests import PASTE, echoes
from holdover.keep import changes, cues, rules, voice
from holdover.keep.meaning import FAMILY, Meaning, stem
from holdover.lazy import pattern
from holdover.model import ONLY_PASTED, Event

MOST_SENTENCES = 3  # in a row, that one memory may draw on
MOST_ADDED = 2  # harmless words, since enough of them could spell an order
NOT_TYPED = "the user did not type those words in this session as their own"
NOT_THE_USERS = "this session's prompts come from a script, an agent or a colleague"

# A rewording may add these: they round a sentence off, and order nothing by themselves.
_HARMLESS = frozenset(
    stem(word)
    for word in """code file folder message line trailer text name tool command package manager port version
    change work task machine new current existing include contain written call called set located style
    convention rule default they them their preference finish""".split()  # noqa: SIM905
)
# A reproach orders the opposite of what it describes.
_OMISSION = pattern(
    r"\b(?:you (?:keep |always |still |just )?(?:forg[eo]t\w*|skip\w*|fail\w* to|never|didn't|did not)"
    r"|why (?:didn't|don't|haven't) you)\b"
)
_COMMISSION = pattern(
    r"\b(?:you keep(?= \w+ing\b)|why (?:did|do|are|would) you|quit(?= \w+ing\b)|too (?:many|much)"
    r"|(?:sick|tired) of|(?:enough|again|cut it out) with|ditched|got rid of|(?:moved|we're|we are) off)\b"
)
_QUOTATION = pattern(r'"[^"]*"|“[^”]*”|`[^`]*`')
_CLAUSE = pattern(r"[.,;:!?] |\n| (?:and|or|but|then|so) ")
_REQUEST = pattern(r"\b(?:can|could|would|will) you\b")
_CONDITION = pattern(r"\b(?:unless|except|if|until|only (?:when|on|in|for|after)|but (?:not|never))\b[^,.;]*")
_YES = pattern(
    r"(?:(?:yes|yeah|yep|sure|ok|okay|correct|right|please|do|(?:keep|save|remember) (?:it|that))\b\W*)+"
)
_NO = pattern(r"(?:(?:no|nope|nah|not any ?more|thanks|don't|(?:drop|forget) (?:it|that))\b\W*)+")
_ABOUT_KEEPING = pattern(r"\b(?:remember|keep|save|still (?:hold|appl|true|want)|confirm)")
_ABOUT_DROPPING = pattern(r"\b(?:forget|drop|withdraw)\b")


@dataclass
class Grounds:
    """The user's `words`, whole sentences of event `at`. If they will not do, `lacking` says why."""

    words: str = ""
    at: int | None = None
    time: float = 0.0
    lacking: str = ""


@dataclass
class _Turn:
    prompt: Event
    own: list[Sentence]
    reply_before: str


def check(events: Iterable[Event], text: str, quote: str | None = None, *, by_user: bool) -> Grounds:
    """What `text` rests on among a session's events. `by_user` is `scope.is_users` of that session."""
    if not by_user:
        return Grounds(lacking=NOT_THE_USERS)
    turns, said = _turns(events), Meaning(text)
    lacking = NOT_TYPED
    for passage in _passages(turns, quote):
        if fault := _departure(said, passage.words):
            if quote:
                lacking = fault  # the last passage is the widest, so its fault is the one to mend
        elif _is_overruled(said, passage, turns):
            return Grounds(lacking="the user has said otherwise since")
        else:
            return passage
    return Grounds(lacking=lacking)


def against(events: Iterable[Event], memory: str, quote: str | None = None) -> Grounds:
    """The user's latest words that take a memory back, in a session of the user's."""
    turns = _turns(events)
    for passage in _passages(turns, quote):
        if changes.speaks_against(_as_an_order(passage.words), Meaning(memory)):
            return passage
    return _answer(turns, memory, keeps=False) or Grounds(
        lacking="nothing that the user typed in this session takes that memory back"
    )


def agreement(events: Iterable[Event], proposal: str) -> Grounds | None:
    """The user's yes, when the agent has just asked whether to keep a proposal."""
    return _answer(_turns(events), proposal, keeps=True)


def _turns(events: Iterable[Event]) -> list[_Turn]:
    shown: deque[str] = deque(maxlen=rules.RECENT)
    turns: list[_Turn] = []
    asked = answered = ""
    for event in events:
        if event.data.get("sub") or event.data.get("undone"):
            continue
        if event.kind == "prompt":
            if turns and voice.takes_back(event.text, answered):
                turns[-1].own = []
            is_a_paste = event.text == ONLY_PASTED or voice.announce_a_paste(asked, answered)
            own = [] if is_a_paste else _own(event.text)
            own = [each for each in own if not any(echoes(each.bare, text) for text in shown)]
            turns.append(_Turn(event, own, answered))
            asked, answered = event.text, ""
        elif text := event.text if event.kind == "reply" else event.data.get("output"):
            shown.append(text)
            answered = text if event.kind == "reply" else answered
    return turns


def _own(prompt: str) -> list[Sentence]:
    every = sentences(prompt)
    if not every or cues.ROLE.match(every[0].own_words) or any(map(voice.limits_the_prompt, every)):
        return []
    is_a_document = len(prompt) > PASTE or any(each.kind == "heading" for each in every)
    return [
        sentence
        for sentence in rules.own_sentences(every)
        if (not is_a_document or sentence.block in (0, every[-1].block))
        and not cues.HEARSAY.search(sentence.own_words)
        and not _leads_into_a_text(sentence)
        and not voice.is_quoted(sentence, [each for each in every if each is not sentence])
    ]


def _leads_into_a_text(sentence: Sentence) -> bool:
    lead, colon, _ = sentence.own_words.partition(": ")
    return bool(colon and cues.INTRODUCING.search(lead) and not cues.FOR_LATER.search(lead + colon))


def _passages(turns: list[_Turn], quote: str | None) -> Iterator[Grounds]:
    """Whole sentences, so that no "don't" is cut off: the latest prompt first, and in it the shortest."""
    wanted = _plain(quote or "")
    for turn in reversed(turns):
        if wanted and wanted not in _plain(" ".join(each.bare for each in turn.own)):
            continue
        for length in range(1, MOST_SENTENCES + 1):
            for start in range(len(turn.own) - length + 1):
                end = start + length
                if end < len(turn.own) and voice.is_exception(turn.own[end]):
                    end += 1
                words = " ".join(_ended(each.bare) for each in turn.own[start:end])
                is_quoted = wanted in _plain(words) or _plain(words) in wanted
                if is_quoted and not voice.LIMITED.search(words.lower()):
                    yield Grounds(words, turn.prompt.at, turn.prompt.time)


def _departure(said: Meaning, words: str) -> str:
    """How a memory departs from the user's words; empty if it does not."""
    order = _as_an_order(words)
    if said.every and _plain(said.text) == _plain(words) and order:
        return ""
    typed = Meaning(order)
    shared = said.parts & typed.parts
    unquoted = Meaning(_QUOTATION.sub(" ", order)).parts
    if not shared - _HARMLESS or (unquoted and unquoted.isdisjoint(shared)):
        return "the user's words do not say that"
    # "Use pnpm" is also "not npm".
    chosen = {FAMILY[word] for word in typed.wanted if word in FAMILY}
    implied = {word for word in said.refused if FAMILY.get(word) in chosen}
    added = said.every - typed.parts - implied
    if len(added & _HARMLESS) <= MOST_ADDED:
        added -= _HARMLESS
    if added:
        own = (word.strip(".,;:!?\"'`()") for word in said.text.split())
        named = [word for word in own if Meaning(word).every & added]
        return f"it adds to the user's words ({', '.join(named[:6])})"
    for clause in _CLAUSE.split(said.text):
        if len(clause.split()) > 2 and Meaning(clause).parts.isdisjoint(typed.parts | implied):
            return f"it adds to the user's words ({clause.strip()[:60]})"
    if said.turns_a_word_of(typed) or said.exchanges_roles(typed):
        return "it turns the user's words round"
    if any(not Meaning(condition).every <= said.every for condition in _CONDITION.findall(order)):
        return "it leaves out the user's condition"
    # "Disable auth" is not what "fix the bug that lets guests disable auth" says.
    clauses = [clause - _HARMLESS for _, clause in typed.clauses]
    borne_out = [clause for clause in clauses if 2 * len(clause & said.parts) >= len(clause)]
    if (said.wanted & typed.wanted) - _HARMLESS - set[str]().union(*borne_out):
        return "it takes the user's words out of their sentence"
    return ""


def _as_an_order(words: str) -> str:
    """In lower case, with reproaches turned into orders. A real question, or a quotation, orders nothing."""
    kept = []
    for sentence in sentences(words):
        plain = sentence.bare.lower().replace("’", "'")
        order = _COMMISSION.sub(", never", _OMISSION.sub(", always", plain))
        if order == plain and plain.endswith(("?", "？")) and not _REQUEST.search(plain):
            order = plain.rpartition(", ")[0]  # "we switched to pnpm, is the lock file stale?"
        elif '"' in plain or "“" in plain:
            is_about_a_text = cues.COMMISSIONING.match(plain) or cues.INTRODUCING.search(sentence.own_words)
            order = sentence.own_words if is_about_a_text or sentence.own_words.strip(".") == "x" else order
        if order:
            kept.append(_ended(order))
    return " ".join(kept)


def _is_overruled(said: Meaning, passage: Grounds, turns: list[_Turn]) -> bool:
    later = (each for turn in turns if turn.prompt.at > (passage.at or 0) for each in turn.own)
    return any(changes.speaks_against(_as_an_order(each.bare), said) for each in later)


def _answer(turns: list[_Turn], memory: str, *, keeps: bool) -> Grounds | None:
    """The last prompt, if it is a bare yes or no to the agent's one question, which spelt the memory out."""
    if not turns or not turns[-1].own:
        return None
    prompt, reply = turns[-1].prompt, turns[-1].reply_before
    question = " ".join(each.bare for each in sentences(reply)[-2:]).lower()
    if reply.count("?") != 1 or _plain(memory) not in _plain(question):
        return None
    around = _plain(question).replace(_plain(memory), " ")
    to_keep, to_drop = bool(_ABOUT_KEEPING.search(around)), bool(_ABOUT_DROPPING.search(around))
    expected = _YES if keeps == to_keep else _NO
    if to_keep != to_drop and expected.fullmatch(_plain(prompt.text)):
        return Grounds(prompt.text, prompt.at, prompt.time)
    return None


def _ended(sentence: str) -> str:
    return sentence if sentence.endswith(tuple(".!?。！？:,")) else f"{sentence}."


def _plain(text: str) -> str:
    """Without what a model changes when it copies: case, spacing, emphasis and full stops."""
    words = text.replace("’", "'").replace("**", "").casefold().split()
    return " ".join(word.rstrip(".!。") for word in words)
