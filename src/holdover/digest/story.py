"""Choosing the requests and replies that tell what a session was about and what came of it."""

from __future__ import annotations

from holdover.digest import replies, requests
from holdover.digest.gist import Exchange, Quote
from holdover.digest.prose import clip

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection
    from typing import Any

    from holdover.model import Event

    Lookup = Callable[[int], Event]
    Turn = dict[str, Any]

MIDDLE = 3
TITLE = 72
_TELLING = ("task", "plan")


def exchanges(
    turns: list[Turn], event: Lookup, closing: int | None, taken: Collection[int]
) -> list[Exchange]:
    """The goal, the weightiest requests after it, and the latest. `closing` is the reply that ended the session."""
    real = [t for t in turns if t["sort"] != "greeting" or t["edits"]] or turns[-1:]
    if not real:
        return []
    # What was typed mid-turn shares its turn's reply; so does a request that was sent again.
    latest = real[-1]
    goal = _goal(real)
    between = real[real.index(goal) + 1 : -1]
    tasks = [turn for turn in between if turn["sort"] in _TELLING or turn["edits"]]
    chosen = sorted(tasks, key=lambda turn: (turn["edits"], turn["at"] or 0))[-MIDDLE:]
    # A go-ahead, a chore or a follow-up remark is about the request before it.
    chosen += [turn for turn in between if turn["sort"] in _TELLING][-1:] + [
        t for t in between if t["edits"]
    ][-1:]
    worked = next((turn for turn in reversed(real) if turn["edits"] and turn["closed"]), None)
    answered = next((turn for turn in reversed(real) if turn["closed"]), None)
    if closing is None and answered is not None:
        chosen.append(answered)
    found: list[Exchange] = []
    for turn in real:
        if turn is goal or turn is latest or any(turn is other for other in chosen):
            reply = turn["closed"] if turn is worked or (turn is answered and closing is None) else None
            if turn is latest:
                reply = closing if closing and turn["reply"] == closing else turn["closed"]
            exchange = _exchange(turn, event, reply, taken if reply == closing else ())
            if (
                found
                and exchange.request
                and found[-1].request
                and found[-1].request.pieces == exchange.request.pieces
            ):
                exchange.result = exchange.result or found[-1].result
                found.pop()
            found.append(exchange)
    return found


def _goal(turns: list[Turn]) -> Turn:
    """The first request that says something of the task."""
    for wanted in (_TELLING, ("command",)):
        for turn in turns:
            if turn["sort"] in wanted or (turn["sort"] == "command" and turn["edits"]):
                return turn
    return turns[0]


def _exchange(turn: Turn, event: Lookup, reply: int | None, taken: Collection[int]) -> Exchange:
    exchange = Exchange(None, edits=turn["edits"], slight=turn["sort"] not in _TELLING)
    if reply:
        exchange.result = replies.quote(event(reply).text, reply, taken)
    if turn["at"] is None:
        return exchange
    text = event(turn["at"]).text
    if turn["sort"] == "plan":
        exchange.request = replies.plan_quote(text, turn["at"])
    elif turn["sort"] == "command":
        exchange.request = Quote(turn["at"], [(0, 0, clip(" ".join(text.split())))])
    else:
        exchange.request = requests.quote(text, turn["at"])
        if turn["after"] and not turn.get("mid_turn") and requests.may_need_context(text):
            exchange.context = requests.context(text, event(turn["after"]).text, turn["after"])
    return exchange


def titles(story: list[Exchange], facts: dict[str, Any], plan: str | None, files: list[str]) -> list[str]:
    """The session's title, then others for when another session has the same."""
    own = facts.get("named") or facts.get("title")
    # Agents title a session by its first prompt, which may have been a chore.
    if own and (facts.get("named") or requests.sort(own) == "task" or all(e.slight for e in story)):
        return [clip(" ".join(own.split()), 2 * TITLE)]
    found = [plan] if plan else []
    telling = [exchange for exchange in story if not exchange.slight] or story
    for exchange in telling:
        if quote := exchange.context or exchange.request:
            opening = quote.best(1)[0][2]
            found.append(opening if len(opening) > 24 else quote.line(TITLE + 30).text)
    for exchange in telling[:1]:
        found += [piece[2] for piece in reversed(exchange.request.pieces)] if exchange.request else []
    found += [exchange.result.best(1)[0][2] for exchange in reversed(story) if exchange.result]
    found += [path.replace("\\", "/").rpartition("/")[2] for path in files[:1]]
    return list(dict.fromkeys(filter(None, map(_title, found))))[:8]


def _title(text: str) -> str:
    return clip(requests.without_preamble(text.replace("**", "")), TITLE).rstrip(".:")
