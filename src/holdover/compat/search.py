"""Searching observations and memories."""

from holdover.api import Holdover, explained
from holdover.compat import memories
from holdover.compat.values import Json, bounded, listed, present, required, tokens
from holdover.compat.view import View, observation, observed
from holdover.errors import UsageError
from holdover.store import events, sessions
from holdover.store.sessions import Filter

NARRATIVE = 1000  # characters in a result; expanding it gives the rest
MOST_EXPANDED = 20
FORMATS = ("full", "compact", "narrative")


def _found(holdover: Holdover, query: str, limit: int, project: str | None) -> list[tuple[float, Json]]:
    """Each matching session's best observation and its open question, among the matching memories."""
    view = View(holdover)
    matching = memories.matching(memories.every(holdover, view, project), required("query", query))
    found = [(score, memories.as_observation(memory)) for score, memory in matching[:limit]]
    folder = view.folder_of(project) if project else None
    for hit in holdover.search(query, folder, limit) if folder or not project else ():
        for stored in view.newest(Filter(id=hit.session.id, agent=hit.session.agent)):
            digest = sessions.digest(view.db, stored)
            for at in dict.fromkeys([hit.at or 1, digest.question.at if digest.question else 0]):
                for event in events.around(view.db, stored.number, at):
                    shaped = observation(stored, digest, event, NARRATIVE)
                    if at == hit.at and len(event.text + event.data.get("output", "")) > NARRATIVE:
                        shaped["facts"] = [hit.snippet, *shaped["facts"]]  # the match may be in what is cut
                    found.append((hit.score, shaped))
    return sorted(found, key=lambda pair: pair[0], reverse=True)[:limit]


def _compact(score: float, shaped: Json) -> Json:
    """With three more fields than agentmemory's, which its own recall skill asks for."""
    names = ("sessionId", "title", "type", "timestamp", "narrative", "importance", "origin")
    return {"obsId": shaped["id"], "score": score} | {name: shaped[name] for name in names}


@explained
def memory_recall(
    holdover: Holdover,
    /,
    query: str,
    limit: int = 20,
    format: str = "full",
    token_budget: int | None = None,
    project: str | None = None,
    cwd: str | None = None,
) -> Json:
    """Search past sessions and memories. `format` is full, compact or narrative."""
    if format not in FORMATS:
        raise UsageError(f"format must be one of {', '.join(FORMATS)}")
    if token_budget is not None and token_budget < 1:
        raise UsageError("token_budget must be 1 or more")
    results, used, found = [], 0, _found(holdover, query, bounded("limit", limit), cwd or project)
    for score, shaped in found:
        full = {"observation": shaped, "score": score, "sessionId": shaped["sessionId"]}
        result = full if format == "full" else _compact(score, shaped)
        if token_budget and used + tokens(result) > token_budget:
            break
        results.append(result)
        used += tokens(result)
    numbered = (f"{number}. {result['narrative']}" for number, result in enumerate(results, 1))
    return present(
        format=format,
        results=results,
        text="\n\n".join(numbered) if format == "narrative" else None,
        tokens_used=used,
        tokens_budget=token_budget,
        truncated=len(results) < len(found),
    )


@explained
def memory_smart_search(
    holdover: Holdover,
    /,
    query: str | None = None,
    expandIds: str | list[str | dict[str, str]] | None = None,
    limit: int = 20,
    project: str | None = None,
) -> Json:
    """Search past sessions and memories, or give the whole of the results that `expandIds` names."""
    if isinstance(expandIds, list):
        expandIds = ",".join(each if isinstance(each, str) else each.get("obsId", "") for each in expandIds)
    if names := listed(expandIds):
        return _expanded(holdover, names)
    found = _found(holdover, required("query", query), bounded("limit", limit), project)
    # Lessons are memories here, so they are among the results.
    return {"mode": "compact", "results": [_compact(*pair) for pair in found], "lessons": []}


def _expanded(holdover: Holdover, names: list[str]) -> Json:
    view, results = View(holdover), []
    kept = {memory["id"]: memory for memory in memories.every(holdover, view)}
    for name in names[:MOST_EXPANDED]:
        if name in kept:
            shaped = memories.as_observation(kept[name])
        elif found := observed(view, name):
            shaped = observation(found[0], sessions.digest(view.db, found[0]), found[1], 20 * NARRATIVE)
        else:
            continue
        results.append({"obsId": name, "sessionId": shaped["sessionId"], "observation": shaped})
    return {"mode": "expanded", "results": results, "truncated": len(names) > MOST_EXPANDED}
