"""Choosing the requests and replies that tell what a session was about and what came of it."""

from __future__ import annotations

from holdover.digest import instructions, replies, requests
from holdover.digest.gist import Exchange, Quote
from holdover.digest.prose import clip

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection
    from typing import Any

    from holdover.digest.work import Work
    from holdover.model import Event

    Lookup = Callable[[int], Event]
    Turn = dict[str, Any]

MIDDLE = 2
SUBSTANTIAL = 200
TITLE = 72
_TELLING = ("task", "plan")


def exchanges(
    turns: list[Turn], event: Lookup, closing: int | None, taken: Collection[int]
) -> list[Exchange]:
    """The goal, the weightiest requests after it, and the latest. `closing` is the very last reply."""
    real = _credited(
        [turn for turn in turns if turn["sort"] != "greeting" or turn["edits"]] or turns[-1:], event
    )
    if not real:
        return []
    goal, latest = _goal(real), real[-1]
    between = real[real.index(goal) + 1 : -1]
    leads = [turn for turn in real[:-1] if turn["leads"]]
    # A go-ahead, a chore or a short remark is about the request before it.
    stands_alone = latest["leads"] and latest["at"] and len(event(latest["at"]).text) > requests.SHORT
    behind = None if stands_alone or not leads else leads[-1]
    worked = [turn for turn in between if turn["credit"]]
    chosen = [goal, latest, behind, *worked[-1:], *sorted(worked, key=lambda turn: turn["credit"])[-MIDDLE:]]
    # Besides the closing reply: the last that reports edits, or, if that says little, the answer before it.
    earlier = [turn for turn in real[:-1] if turn["closed"]]
    # A report is left out if later edits may have overtaken it.
    reported = [turn for turn in earlier if turn["edits"] > 3 * _edits_after(turn, real)]
    if closing is None or taken or len(event(closing).text) < SUBSTANTIAL * 2:
        answers = [turn for turn in earlier[-2:] if not turn["edits"] and _edits_after(turn, real) < 2]
        reported += [turn for turn in answers if len(event(turn["closed"]).text) > SUBSTANTIAL]
        reported.sort(key=lambda turn: turn["closed"])
    found: list[Exchange] = []
    for turn in real:
        exchange = _exchange(turn, turns, event) if any(turn is other for other in chosen) else None
        if exchange and (turn is latest or not _repeats(exchange, found)):
            exchange.behind = turn is behind
            found.append(exchange)
        reply = (closing if turn["reply"] == closing else None) or turn["closed"]
        if reply and found and (turn is latest or (reported and turn is reported[-1])):
            found[-1].result = replies.quote(event(reply).text, reply, taken if reply == closing else ())
    if len(found) > 1 and not found[-2].result and _repeats(found[-1], found[-2:-1]):
        del found[-2]
    return found


def _edits_after(turn: Turn, turns: list[Turn]) -> int:
    return sum(later["edits"] for later in turns[turns.index(turn) + 1 :])


def _credited(turns: list[Turn], event: Lookup) -> list[Turn]:
    """Copies of the turns. One that `leads` says what is wanted, and is credited with the later edits."""
    copies = [{**turn, "leads": False, "credit": 0} for turn in turns]
    lead = None
    for turn in copies:
        answers = (
            turn["sort"] == "assent" and turn["edits"] and turn["after"] and _context(turn, turns, event)
        )
        if (turn["sort"] in _TELLING and not (turn["mid_turn"] and lead)) or answers:
            turn["leads"], lead = True, turn
        (lead or turn)["credit"] += turn["edits"]
    return copies


def _goal(turns: list[Turn]) -> Turn:
    """The first request that says something of the task."""
    telling = (t for t in turns if t["sort"] in _TELLING or (t["sort"] == "command" and t["edits"]))
    return next(telling, None) or next((turn for turn in turns if turn["sort"] == "command"), turns[0])


def _repeats(exchange: Exchange, earlier: list[Exchange]) -> bool:
    mine = exchange.request and exchange.request.selections()[0]
    return (
        any(other.request and other.request.selections()[0] == mine for other in earlier)
        and not exchange.context
    )


def _exchange(turn: Turn, turns: list[Turn], event: Lookup) -> Exchange:
    exchange = Exchange(None, edits=turn["credit"], slight=turn["sort"] not in _TELLING)
    if turn["at"] is None:
        return exchange
    text = event(turn["at"]).text
    if turn["sort"] == "plan":
        exchange.request = replies.plan_quote(text, turn["at"])
    elif turn["sort"] == "command":
        exchange.request = Quote.of(turn["at"], clip(" ".join(text.split())))
    else:
        exchange.request, exchange.context = (
            requests.quote(
                text,
                turn["at"],
                event(turn["after"]).text if turn["after"] else "",
                instructions.find(text, opening=True),
            ),
            _context(turn, turns, event),
        )
    return exchange


def _context(turn: Turn, turns: list[Turn], event: Lookup) -> Quote | None:
    text = event(turn["at"]).text
    if turn["mid_turn"] or not turn["after"] or not requests.may_need_context(text):
        return None
    return requests.context(text, replies_before(turn["after"], turns, event))


def replies_before(last: int, turns: list[Turn], event: Lookup) -> list[Event]:
    """The reply `last` and those that closed the turns before it, latest first."""
    earlier = [turn["closed"] for turn in reversed(turns) if turn["closed"] and turn["closed"] < last]
    return [event(at) for at in (last, *earlier[:2])]


def titles(story: list[Exchange], facts: dict[str, Any], plan: str | None, work: Work) -> list[str]:
    """The session's title, then others for when another session has the same."""
    own = facts.get("named") or facts.get("title")
    # Agents title a session by its first prompt, which may have been a chore.
    if own and (facts.get("named") or requests.sort(own) == "task" or all(e.slight for e in story)):
        return [clip(" ".join(own.split()), 2 * TITLE)]
    found = [plan] if plan else []
    telling = [exchange for exchange in story if not exchange.slight or exchange.context] or story
    subjects = [commit[1] for commit in sorted(work.commits, key=lambda c: (-c[4], -c[2])) if commit[1]]
    # A session that has drifted is named for what it mostly did, which a pull request or a commit says best.
    if len(telling) > 2 and telling[0].edits * 3 < sum(exchange.edits for exchange in story):
        found += [title for _, title in work.pull_requests.values() if title][-1:] or subjects[:1]
    found += [_headline(exchange) for exchange in telling]
    for exchange in telling[:1]:
        found += [piece[2] for piece in reversed(exchange.request.pieces)] if exchange.request else []
    found += subjects[:1] + [exchange.result.opening for exchange in reversed(story) if exchange.result]
    found += [path.replace("\\", "/").rpartition("/")[2] for path in list(work.edits)[-1:]]
    return list(dict.fromkeys(filter(None, map(_title, found))))[:8]


def _headline(exchange: Exchange) -> str:
    quote = exchange.context or exchange.request
    if quote is None:
        return ""
    if quote.opening.startswith("|"):
        return max(quote.opening.split("|"), key=len).strip()
    return quote.opening if len(quote.opening) >= requests.SAYS_SOMETHING else quote.line(0).text


def _title(text: str) -> str:
    return clip(requests.without_preamble(text.replace("**", "")), TITLE).rstrip(".:")
