"""Skills, and memories as files."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from holdover.api.context import Context, Path
from holdover.api.forgetting import pass_on_forgetting
from holdover.api.remembering import caller_of, list_memories, scope_of
from holdover.errors import HoldoverError, NotFoundError, UsageError
from holdover.keep.exchange import transfer
from holdover.keep.skills import upkeep
from holdover.keep.skills.collection import Collection
from holdover.reports import Exchanged, Skill, SkillVersion
from holdover.store import memories, skills
from holdover.store.skills import Row


def list_skills(context: Context, cwd: Path | None = None, *, all: bool = False) -> list[Skill]:
    collection, caller = collection_of(context), caller_of(context)
    viewer = context.viewer().including_excluded()  # a skill's project need not be a folder that is indexed
    rows = [row for row in skills.listed(context.db, viewer) if not context.config.excludes(row.project)]
    if viewer.is_owner and not all:
        scope = scope_of(context, cwd, caller)
        here = (None, scope.project.root)
        rows = [row for row in rows if row.project not in scope.project.displaced]
        rows = [row for row in rows if collection.belongs(row, scope) or collection.project(row) in here]
    return [collection.present(row) for row in rows]


def get_skill(context: Context, name: str) -> Skill:
    collection = collection_of(context)
    return collection.present(_skill(context, name))


def add_skill(
    context: Context,
    name: str,
    description: str,
    body: str,
    *,
    cwd: Path | None = None,
    is_global: bool = False,
) -> Skill:
    collection, caller = collection_of(context), caller_of(context)
    scope = None if is_global else scope_of(context, cwd, caller)
    if scope and context.config.excludes(scope.project.asked, scope.project.real, scope.project.root):
        raise HoldoverError(f"{scope.project.root} is excluded in the configuration; nothing was saved")
    if is_global and not context.config.is_owner(scope_of(context, cwd, caller).chat):
        raise UsageError("a chat's skills stay in that chat, so this one cannot be global")
    return collection.present(collection.add(name, description, body, scope, caller))


def edit_skill(context: Context, name: str, text: str, *, expected: str | None = None) -> Skill:
    collection = collection_of(context)
    collection.edit(row := _skill(context, name), text, expected)
    return collection.present(row)


def skill_history(context: Context, name: str) -> list[SkillVersion]:
    collection = collection_of(context)
    return collection.history(_skill(context, name))


def approve_skill(
    context: Context,
    name: str,
    *,
    cwd: Path | None = None,
    expected: str | None = None,
    over: Sequence[str] = (),
) -> Skill:
    collection = collection_of(context)
    row = _skill(context, name)
    # The project was renamed, or it was a worktree that has been removed.
    if row.project and not os.path.isdir(row.project):
        here = scope_of(context, cwd, None)
        project = here.project
        if cwd and not os.path.isdir(project.real):
            raise UsageError(f"{project.asked} is not a folder")
        if cwd and context.config.excludes(project.asked, project.real, project.root):
            raise HoldoverError(f"{project.root} is excluded in the configuration; nothing was published")
        if cwd or collection.belongs(row, here):
            collection.move(row, project.root)
    collection.publish(row, expected=expected, over=over)
    return collection.present(row)


def reject_amendment(context: Context, name: str, *, expected: str | None = None) -> Skill:
    collection = collection_of(context)
    collection.reject_amendment(row := _skill(context, name), expected)
    return collection.present(row)


def forget_skill(context: Context, name: str) -> Skill:
    collection = collection_of(context)
    skill = collection.forget(_skill(context, name))
    memories.flush(context.db)
    pass_on_forgetting(context)
    return skill


def export_memories(
    context: Context,
    path: Path | None = None,
    *,
    agent: str | None = None,
    cwd: Path | None = None,
    approved: bool = False,
) -> Exchanged:
    if agent and path is not None:
        raise UsageError("name a file or an agent to export to, not both")
    if agent:
        return transfer.to_agent(list_memories(context, cwd), agent, context.env, approved=approved)
    return transfer.to_markdown(
        list_memories(context, cwd), None if path is None else _absolute(context, path)
    )


def import_memories(
    context: Context,
    path: Path | None = None,
    *,
    agent: str | None = None,
    cwd: Path | None = None,
    is_global: bool = False,
) -> Exchanged:
    if agent and path is None:
        entries, paths = transfer.in_agent(agent, context.env)
    elif path is not None and not agent:
        paths = [_absolute(context, path)]
        entries = transfer.in_file(paths[0])
    else:
        raise UsageError("name either a Markdown file to import, or an agent with --agent")
    caller = caller_of(context)
    scope_at = cache(lambda project: scope_of(context, project or cwd, caller))
    with context.db.writing(durably=True):
        done = transfer.take(entries, scope_at, is_global=is_global or bool(agent and cwd is None))
    return replace(done, paths=paths)


def _skill(context: Context, name: str) -> Row:
    row = collection_of(context).find(name)
    if not context.viewer().sees_chat(row.chat):
        raise NotFoundError(f"the skill {row.name} belongs to another chat, so it is not shown here")
    return row


def _absolute(context: Context, path: Path) -> str:
    return os.path.abspath(context.places.expand(os.fspath(path)))


def collection_of(context: Context) -> Collection:
    upkeep.catch_up(context.db)
    return Collection(context.db, context.config, context.env)
