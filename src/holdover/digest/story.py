"""Choosing the requests and replies that tell what a session was about and what came of it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

from holdover.digest import replies, requests
from holdover.digest.model import Exchange, Quote
from holdover.digest.prose import clip, sentences
from holdover.digest.state import DigestState, Turn
from holdover.digest.work import Work
from holdover.model import Event, Line

Lookup = Callable[[int], Event]

MIDDLE = 2
MOST_REPORTS = 3
SUBSTANTIAL = 200
TITLE = 72
A_JOB = 8  # tool calls that make a slash command a task of its own
_TELLING = ("task", "plan")


@dataclass
class StoryTurn(Turn):
    """A turn with its `place` in the story. Its `lead` is the turn that says what is wanted.

    A lead gets the `credit` for the edits of the turns that follow it.
    """

    place: int = 0
    edits_after: int = 0
    credit: int = 0
    lead: StoryTurn | None = None


def exchanges(
    state: DigestState, event_at: Lookup, closing: int | None, taken: Collection[int], apart: Collection[str]
) -> list[Exchange]:
    """The goal, the weightiest requests after it, and the latest, each with what came of it.

    `closing` is the very last reply, and `taken` the places in it that its question takes up. The sentences
    in `apart` have lines of their own.
    """
    turns = state.turns
    real = _credited([t for t in turns if t.sort != "greeting" or t.edits] or turns[-1:], event_at)
    if not real:
        return []
    goal, latest = _goal(real), real[-1]
    behind = _behind(real, event_at)
    says_little = closing is None or bool(taken) or len(event_at(closing).text) < SUBSTANTIAL * 2
    reports = _reports(real[goal.place :], event_at, answer=says_little)
    chosen = [
        goal,
        latest,
        behind,
        *_weightiest(real[goal.place + 1 : -1]),
        *map(_lead, reports[-MOST_REPORTS:]),
    ]
    in_vain = _in_vain(real, event_at)
    chosen += in_vain + [real[turn.place + 1] for turn in in_vain]
    reported = {_lead(turn).place: turn.closed for turn in reports}
    recent = [turn.closed for turn in reports[-1:] + [turn for turn in reports if turn.edits][-1:]]
    diagnosed = _diagnosed(state, real, event_at)
    found: list[Exchange] = []
    for place in sorted({turn.place for turn in chosen if turn}):
        turn = real[place]
        exchange = _exchange(turn, turns, event_at, apart)
        exchange.behind = turn is behind
        if turn is not latest and _repeats(exchange, found):
            continue
        if turn is latest and closing and turn.reply == closing:
            exchange.result = replies.quote(event_at(closing).text, closing, taken)
        elif reply := turn.closed if turn is latest else reported.get(place):
            exchange.old = turn is not latest and reply not in recent
            exchange.result = _past_reply(event_at(reply), briefly=exchange.old)
        if turn in in_vain and turn.closed:
            exchange.result, exchange.in_vain = _past_reply(event_at(turn.closed), briefly=False), True
        if state.cause and turn is diagnosed:
            exchange.cause = Line(state.cause.text, state.cause.at)
        found.append(exchange)
    if len(found) > 1 and not found[-2].result and _repeats(found[-1], found[-2:-1]):
        del found[-2]
    return found


def _in_vain(turns: list[StoryTurn], event_at: Lookup) -> list[StoryTurn]:
    """The last fixes after which the user said that the fault was still there."""
    fixes = [turn for turn in turns[:-1] if turn.edits and turn.closed]
    found = []
    for fix in fixes:
        complaint = event_at(turns[fix.place + 1].at).text
        if fix.closed and requests.reports_fault_remains(complaint, event_at(fix.closed).text):
            found.append(fix)
    return found[-2:]


def _behind(turns: list[StoryTurn], event_at: Lookup) -> StoryTurn | None:
    """The request that a closing go-ahead, chore or short remark is about."""
    latest = turns[-1]
    if latest.lead is latest and len(event_at(latest.at).text) > requests.SHORT:
        return None
    return next((turn for turn in reversed(turns[:-1]) if turn.lead is turn), None)


def _weightiest(turns: list[StoryTurn]) -> list[StoryTurn]:
    """The last request that led to edits, and those that led to most."""
    worked = [turn for turn in turns if turn.credit]
    return worked[-1:] + sorted(worked, key=lambda turn: turn.credit)[-MIDDLE:]


def _diagnosed(state: DigestState, turns: list[StoryTurn], event_at: Lookup) -> StoryTurn | None:
    """The request whose fault the session's last cause explains, if that stands."""
    turn = next((turn for turn in turns if state.cause and turn.at == state.cause.request), None)
    return _lead(turn) if turn and not _is_disputed(turn, turns, event_at) else None


def _reports(turns: list[StoryTurn], event_at: Lookup, *, answer: bool) -> list[StoryTurn]:
    """The earlier turns whose closing reply is worth quoting, and which later edits have not overtaken.

    They are those that edited files. With `answer`, or if there is none, so is the last one that did not.
    """
    closed = [turn for turn in turns[:-1] if turn.closed]
    found = [t for t in closed if t.redone * 2 < t.files or t.edits > 3 * t.edits_after]
    answers = [
        turn
        for turn in closed[-2:]
        if not turn.edits
        and turn.edits_after == turns[-1].edits < 3
        and turn.place >= turns[-1].place - 3
        and (_lead(turn) is turn or turn.sort != "chore")
        and turn.closed
        and len(event_at(turn.closed).text) > SUBSTANTIAL
        and not any(_lead(turn) is _lead(other) for other in found)
    ]
    found += answers[-1:] if answer or not found else []
    first = closed[0] if closed and closed[0] is turns[0] else None
    if first and not first.edits and first not in found and (first.acts >= A_JOB or not first.edits_after):
        found.insert(0, first)  # an investigation's first answer is its finding
    return [turn for turn in found if not _is_disputed(turn, turns, event_at)]


def _is_disputed(turn: StoryTurn, turns: list[StoryTurn], event_at: Lookup) -> bool:
    """Whether the user doubted what a turn said, and edits followed."""
    following = next((later for later in turns if later.place > turn.place), None)
    return bool(following and turn.edits_after and requests.disputes(event_at(following.at).text))


def _past_reply(reply: Event, *, briefly: bool) -> Quote | None:
    """What it asked at its end has been answered or passed over since."""
    asked = {sentence.place for sentence in sentences(reply.text)[-3:] if sentence.bare.endswith("?")}
    return replies.quote(reply.text, reply.at, asked, briefly=briefly)


def _lead(turn: StoryTurn) -> StoryTurn:
    return turn.lead or turn


def _credited(turns: list[Turn], event_at: Lookup) -> list[StoryTurn]:
    copies = [StoryTurn(**vars(turn), place=place) for place, turn in enumerate(turns)]
    lead: StoryTurn | None = None
    left = sum(turn.edits for turn in turns)
    for turn in copies:
        left = turn.edits_after = left - turn.edits
        if _takes_the_lead(turn, copies, event_at, first=lead is None):
            lead = turn
        turn.lead = None if turn.sort == "command" else lead
        (lead or turn).credit += turn.edits
    return copies


def _takes_the_lead(turn: StoryTurn, turns: list[StoryTurn], event_at: Lookup, *, first: bool) -> bool:
    if turn.sort == "assent":  # to an offer, which then says what is wanted
        return bool(turn.edits and turn.after and _context(turn, turns, event_at))
    if turn.sort not in _TELLING or first:
        return turn.sort in _TELLING
    interrupts = not turns[turn.place - 1].closed
    return not (turn.mid_turn or (interrupts and requests.is_aside(event_at(turn.at).text)))


def _goal(turns: list[StoryTurn]) -> StoryTurn:
    """The first request that says something of the task."""
    commands = [turn for turn in turns if turn.sort == "command"]
    jobs = [turn for turn in commands if turn.edits or (turn.acts >= A_JOB and turn.closed)]
    telling = [turn for turn in turns if turn.sort in _TELLING]
    return min(telling[:1] + jobs[:1] or commands or turns, key=lambda turn: turn.place)


def _repeats(exchange: Exchange, earlier: list[Exchange]) -> bool:
    mine = exchange.request and exchange.request.selections()[0]
    return (
        any(other.request and other.request.selections()[0] == mine for other in earlier)
        and not exchange.context
    )


def _exchange(turn: StoryTurn, turns: list[Turn], event_at: Lookup, apart: Collection[str]) -> Exchange:
    exchange = Exchange(None, edits=turn.credit, slight=turn.sort not in _TELLING)
    if not turn.at:
        return exchange
    request = event_at(turn.at)
    text = requests.worded(request)
    if turn.sort == "plan":
        exchange.request = replies.plan_quote(text, turn.at)
    elif turn.sort == "command":
        exchange.request = Quote.of(turn.at, clip(" ".join(text.split())))
    else:
        before = event_at(turn.after).text if turn.after else ""
        exchange.request = requests.quote(text, turn.at, before, apart)
        exchange.context = _context(turn, turns, event_at)
    return exchange


def _context(turn: Turn, turns: Sequence[Turn], event_at: Lookup) -> Quote | None:
    text = event_at(turn.at).text
    if turn.mid_turn or not turn.after or not requests.may_need_context(text):
        return None
    return requests.context(text, replies_before(turn.after, turns, event_at))


def replies_before(last: int, turns: Sequence[Turn], event_at: Lookup) -> list[Event]:
    """The reply `last` and those that closed the turns before it, latest first."""
    earlier = [turn.closed for turn in reversed(turns) if turn.closed and turn.closed < last]
    return [event_at(at) for at in (last, *earlier[:2])]


def titles(story: list[Exchange], facts: dict[str, Any], plan: str | None, work: Work) -> list[str]:
    """The session's title, then others for when another session has the same."""
    own = facts.get("named") or facts.get("title")
    # Agents title a session by its first prompt, which may have been a chore.
    if own and (facts.get("named") or requests.sort(own) == "task" or all(e.slight for e in story)):
        return [clip(" ".join(own.split()), 2 * TITLE)]
    found = [plan] if plan else []
    telling = [exchange for exchange in story if not exchange.slight or exchange.context] or story
    largest_first = sorted(work.commits, key=lambda commit: (-commit.edits, -commit.at))
    subjects = [commit.subject for commit in largest_first if commit.subject]
    # A session that has drifted is named for what it mostly did, which a pull request or a commit says best.
    if len(telling) > 2 and telling[0].edits * 3 < sum(exchange.edits for exchange in story):
        found += [opened.title for opened in work.pull_requests.values() if opened.title][-1:] or subjects[:1]
    found += [_headline(exchange) for exchange in telling]
    for exchange in telling[:1]:
        found += [piece.text for piece in reversed(exchange.request.pieces)] if exchange.request else []
    names = list(filter(None, map(_title, found + subjects[:1])))
    results = [_title(exchange.result.opening) for exchange in reversed(story) if exchange.result]
    paths = list(work.edits)
    files = [_title(path.replace("\\", "/").rpartition("/")[2]) for path in paths[-1:] + paths[:1]]
    if not names:
        return list(dict.fromkeys(filter(None, results + files)))
    # A few words, an outcome or a file do not say what the work is, so they only qualify the title.
    details = [name for name in names[1:] if not _says_something(name) and name not in names[0]]
    details += [*filter(_says_something, results), *files]
    qualified = [f"{names[0]} ({clip(detail, TITLE // 2)})" for detail in details]
    return list(dict.fromkeys([names[0], *filter(_says_something, names), *qualified]))[:8]


def _says_something(title: str) -> bool:
    return title.count(" ") > 1 or len(title) >= 20


def _headline(exchange: Exchange) -> str:
    quote = exchange.context or exchange.request
    if quote is None:
        return ""
    if quote.opening.startswith("|"):
        return max(quote.opening.split("|"), key=len).strip()
    return quote.opening if len(quote.opening) >= requests.SAYS_SOMETHING else quote.line(0).text


def _title(text: str) -> str:
    return clip(requests.without_preamble(text.replace("**", "")), TITLE).rstrip(".:")
