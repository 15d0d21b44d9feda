"""Erasing memories, observations and sessions."""

from holdover.api import Holdover, explained
from holdover.api.forgetting import pass_on_forgetting
from holdover.compat import memories
from holdover.compat.values import Json, Listed, listed
from holdover.compat.view import View, observed
from holdover.errors import UsageError
from holdover.store.forget import erase_events


@explained
def memory_governance_delete(
    holdover: Holdover, /, memoryIds: str | list[str], reason: str | None = None
) -> Json:
    """Erase memories and observations for good, by the ids that a search gave. Ask the user first."""
    if not (names := listed(memoryIds)):
        raise UsageError("memoryIds is required, and cannot be empty")
    view, missing = View(holdover), []
    kept = {memory["id"] for memory in memories.every(holdover, view)}
    chosen: dict[int, set[int]] = {}
    for name in names:
        if name in kept:
            holdover.forget_memory(name.removeprefix("mem_"))
        elif found := observed(view, name):
            chosen.setdefault(found[0].number, set()).add(found[1].at)
        else:
            missing.append(name)
    if chosen:
        erase_events(view.db, chosen)
        pass_on_forgetting(holdover.context)
    return {"success": True, "deleted": len(names) - len(missing), "total": len(names), "notFound": missing}


@explained
def memory_lesson_delete(holdover: Holdover, /, lessonId: str) -> Json:
    """Erase a lesson for good."""
    for memory in memories.every(holdover, View(holdover), kind="lesson"):
        if lessonId in (memory["id"], (lesson := memories.as_lesson(memory))["id"]):
            holdover.forget_memory(memory["id"].removeprefix("mem_"))
            return {"success": True, "lesson": lesson | {"deleted": True}}
    return {"success": False, "error": f"no lesson has the id {lessonId!r}"}


@explained
def forget(
    holdover: Holdover,
    /,
    memoryId: str | None = None,
    sessionId: str | None = None,
    observationIds: Listed = None,
) -> Json:
    """Erase a memory, some observations, or a whole session."""
    if memoryId or observationIds is not None:
        return memory_governance_delete(holdover, listed([memoryId or "", *listed(observationIds)]))
    if not sessionId:
        raise UsageError("memoryId or sessionId is required")
    if not (stored := View(holdover).find(sessionId)):
        return {"success": True, "deleted": 0, "notFound": [sessionId]}
    holdover.forget(f"{stored.agent}:{stored.id}")
    return {"success": True, "deleted": stored.events + 2}  # agentmemory counts the session and its summary
