"""Holdover's memories as agentmemory's Memory and Lesson."""

import json

from holdover.api import Holdover, explained
from holdover.compat.values import Json, Listed, bounded, listed, present, required
from holdover.compat.view import View
from holdover.errors import HoldoverError, NotFoundError, UsageError
from holdover.find.present import iso
from holdover.find.search.query import parse
from holdover.find.search.words import lowered, places
from holdover.keep.scope import BY_NAME
from holdover.model import Memory
from holdover.store import agentmemory
from holdover.store.clean import scrub
from holdover.store.memories import latest_changes

TYPES = ("pattern", "preference", "architecture", "bug", "workflow", "fact")
STRENGTH = 7
MOST_LISTED = 5000
MOST_TAG_CHARACTERS = 8000
_TYPE_OF_KIND = {"preference": "preference", "correction": "preference", "lesson": "pattern"}


def every(holdover: Holdover, view: View, project: str | None = None, kind: str | None = None) -> list[Json]:
    """Active and superseded memories, the latest first. `project` keeps those that apply in it."""
    if project:
        found = holdover.memories(view.folder_of(project) or _by_name(project))
    else:
        found = holdover.memories(all=True)
    tags = agentmemory.tags_by_memory(view.db)
    return [
        _shaped(view, memory, tags.get(memory.id, {}))
        for memory in found
        if memory.state != "proposed" and view.viewer.sees_chat(memory.chat) and kind in (None, memory.kind)
    ]


def _by_name(project: str) -> str:
    """The memories that are saved here apply in any folder of that name, once there is one."""
    return BY_NAME + (project.replace("/", "-").replace("\\", "-") if project.strip(".") else "-")


def _shaped(view: View, memory: Memory, tags: Json) -> Json:
    shaped = present(
        id=f"mem_{memory.id}",
        createdAt=memory.stated_at,
        updatedAt=memory.stated_at,
        type=_TYPE_OF_KIND.get(memory.kind, "fact"),
        title=memory.text[:80],
        content=memory.text,
        concepts=[],
        files=[],
        sessionIds=[memory.source.session] if memory.source else [],
        strength=STRENGTH,
        version=1,
        isLatest=memory.state == "active",
        project=memory.project and view.project_at(memory.project),
    )
    return shaped | tags


def matching(found: list[Json], query: str) -> list[tuple[float, Json]]:
    """The active memories with words of the query, each with its share of them, the best first."""
    words, scored = parse(query, "").words, []
    for memory in found:
        text = " ".join([memory["content"], *memory["concepts"], *memory["files"]])
        lower = lowered(text)
        weight = sum(weight for word, weight in words.items() if places(word, text, lower, 1))
        if weight and memory["isLatest"]:
            scored.append((round(weight / sum(words.values()), 3), memory))
    return sorted(scored, key=lambda pair: pair[0], reverse=True)


def as_observation(memory: Json) -> Json:
    return {
        "id": memory["id"],
        "sessionId": "memory",
        "timestamp": memory["updatedAt"],
        "type": "decision",
        "facts": [memory["content"]],
        "narrative": memory["content"],
        "importance": memory["strength"],
        "origin": {"channel": "agent", "capturedAt": memory["updatedAt"]},
    } | {name: memory[name] for name in ("title", "concepts", "files")}


def _save(holdover: Holdover, content: str, kind: str, cwd: str | None, tags: Json) -> Json:
    view = View(holdover)
    folder = view.folder_of(tags["project"]) if "project" in tags else cwd
    if unknown := "project" in tags and not folder:
        if view.is_excluded(tags["project"]):
            raise HoldoverError(f"{tags['project']} is excluded in the configuration; nothing was saved")
        folder = _by_name(scrub(tags["project"]))
    if len(json.dumps(tags, ensure_ascii=False)) > MOST_TAG_CHARACTERS:
        raise UsageError(f"a memory's concepts and files are at most {MOST_TAG_CHARACTERS:,} characters")
    tags = scrub(tags)
    with view.db.writing(durably=True):
        memory = holdover.remember(
            required("content", content),
            cwd=folder or holdover.places.user_home,
            is_global=not folder and view.viewer.is_owner,
            kind=kind,
        )
        tags = agentmemory.add_tags(view.db, memory.id, tags)
    warning = "no session has run in a project of that name, so this applies in any folder that has it"
    return present(success=True, memory=_shaped(view, memory, tags), warning=warning if unknown else None)


@explained
def memory_save(
    holdover: Holdover,
    /,
    content: str,
    type: str | None = None,
    concepts: Listed = None,
    files: Listed = None,
    project: str | None = None,
    agentId: str | None = None,
    cwd: str | None = None,
) -> Json:
    """Save a memory: for `project` (a name or a path), else for the project in `cwd`, else for all."""
    tags = present(
        type=type if type in TYPES else None,
        concepts=listed(concepts) or None,
        files=listed(files) or None,
        project=project or None,
        agentId=agentId or None,
    )
    return _save(holdover, content, "preference" if type == "preference" else "fact", cwd, tags)


@explained
def listing(
    holdover: Holdover,
    /,
    latest: bool = False,
    count: bool = False,
    limit: int | None = None,
    offset: int = 0,
) -> Json:
    """List memories, the latest first."""
    if offset < 0:
        raise UsageError("offset must be 0 or more")
    found = every(holdover, View(holdover))
    active = [memory for memory in found if memory["isLatest"]]
    if count:
        return {"total": len(found), "latestCount": len(active)}
    found, most = (
        active if latest else found,
        MOST_LISTED if limit is None else bounded("limit", limit, MOST_LISTED),
    )
    return {"memories": found[offset : offset + most], "total": len(found), "offset": offset, "limit": limit}


@explained
def one(holdover: Holdover, /, id: str) -> Json:
    """One memory."""
    for memory in every(holdover, View(holdover)):
        if memory["id"] == id:
            return {"memory": memory}
    raise NotFoundError(f"no memory has the id {id!r}")


@explained
def memory_audit(holdover: Holdover, /, operation: str | None = None, limit: int = 50) -> Json:
    """List what has happened to memories, the latest first."""
    rows = latest_changes(holdover.context.db, operation, bounded("limit", limit, MOST_LISTED))
    entries = [
        {"id": change, "timestamp": iso(time), "operation": action, "targetIds": [f"mem_{memory}"]}
        | {"functionId": "holdover", "details": {}}
        for change, time, action, memory in rows
    ]
    return {"success": True, "entries": entries}


def as_lesson(memory: Json) -> Json:
    same = {name: memory.get(name) for name in ("content", "project", "createdAt", "updatedAt")}
    return present(
        id=memory["id"].replace("mem_", "lsn_"),
        context=memory.get("context", ""),
        confidence=memory.get("confidence", 0.5),
        tags=memory["concepts"],
        reinforcements=0,
        source="manual",
        sourceIds=[],
        decayRate=0,
        **same,
    )


@explained
def memory_lesson_save(
    holdover: Holdover,
    /,
    content: str,
    context: str | None = None,
    confidence: float | None = None,
    project: str | None = None,
    tags: Listed = None,
) -> Json:
    """Save a lesson: what worked, or what to avoid."""
    if confidence is not None and not 0 <= confidence <= 1:
        raise UsageError("confidence must be from 0 to 1")
    known = {memory.id for memory in holdover.memories(all=True)}
    about = present(
        context=context, confidence=confidence, project=project or None, concepts=listed(tags) or None
    )
    saved = _save(holdover, content, "lesson", None, about)
    memory = saved.pop("memory")
    action = "strengthened" if memory["id"].removeprefix("mem_") in known else "created"
    return saved | {"action": action, "lesson": as_lesson(memory)}


@explained
def memory_lesson_recall(
    holdover: Holdover, /, query: str, project: str | None = None, minConfidence: float = 0, limit: int = 10
) -> Json:
    """Search the lessons."""
    found = matching(every(holdover, View(holdover), project, "lesson"), required("query", query))
    lessons = [as_lesson(memory) | {"score": score} for score, memory in found]
    sure = [lesson for lesson in lessons if lesson["confidence"] >= minConfidence]
    return {"success": True, "lessons": sure[: bounded("limit", limit)]}
