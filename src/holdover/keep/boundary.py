"""Keeping one session: what is new in it since it was last kept."""

from __future__ import annotations

import os
from dataclasses import replace

from holdover.agents.base import Env
from holdover.config import Config
from holdover.keep import rules
from holdover.keep.judge import handoff
from holdover.keep.judge.answer import Answer
from holdover.keep.judge.call import judge
from holdover.keep.keeper import Keeper
from holdover.keep.records import Finding
from holdover.keep.scope import MemoryScope, is_users, present
from holdover.keep.skills import drafts
from holdover.keep.skills.collection import Collection
from holdover.reports import Kept
from holdover.store import events, memories, sessions
from holdover.store.database import Database
from holdover.store.sessions import Stored
from holdover.system.paths import within


def keep(db: Database, config: Config, env: Env, stored: Stored, *, dry_run: bool = False) -> Kept:
    """The rules' result is stored first, so that a slow model holds nothing up. It is asked at most once."""
    scope = MemoryScope.of_session(db, config, stored)
    last, (ruled, judged) = memories.last_event(db, stored), memories.progress(db, stored)
    # What was said in one project, before the session moved to another, is about the first.
    left = [(until, _if_a_project(cwd, stored)) for until, cwd in sessions.folders_left(db, stored)]
    scopes = {cwd: MemoryScope.of_session(db, config, stored, cwd) for _, cwd in left} | {None: scope}
    by_user = is_users(db, stored)
    changed: dict[str, memories.Row] = {}

    def store(by_rules: list[Finding], answer: Answer | None) -> Kept:
        with db.writing():
            keepers = {cwd: Keeper(each, env, stored, changed) for cwd, each in scopes.items()}
            for findings, reworded in ((by_rules, False), (answer.findings if answer else [], True)):
                for finding in findings:
                    keeper = keepers[next((cwd for until, cwd in left if finding.at < until), None)]
                    keeper.take(finding if by_user else _powerless(finding), reworded=reworded)
            memories.set_progress(db, stored, last, last if answer else judged)
            if any(row.state == "active" for row in changed.values()):
                _hear_later_sessions(scope, env, stored, changed)
            result = _result(db, list(changed.values()))
            if answer and not dry_run:
                handoff.save_note(db, stored, answer.note)
            if answer and answer.skill:
                collection = Collection(db, config, env)
                result.skills = handoff.draft_skill(collection, scope, stored, answer.skill, dry_run=dry_run)
            if dry_run:
                db.roll_back()
        return result

    # From a little earlier: what was said before a prompt can show that it is a paste.
    recent = events.between(db, stored.number, ruled - rules.RECENT, last)
    found = [finding for finding in rules.findings(recent) if finding.at > ruled or finding.taken_back]
    if not dry_run:
        store(found, None)
    skills = drafts.draft(db, config, env, stored, dry_run=dry_run)
    kept = store(found if dry_run else [], judge(config, env, scope, stored, last))
    return replace(kept, skills=skills + kept.skills)


def _if_a_project(left: str, stored: Stored) -> str | None:
    """None for a folder that is not here, or that the session only passed on its way down to its own."""
    return left if os.path.isdir(left) and not within(stored.cwd or "", left) else None


def _powerless(finding: Finding) -> Finding:
    """A script's or a colleague's words are only ever offered to the user."""
    return replace(finding, sure=False, own=False, is_global=False)


def _hear_later_sessions(
    scope: MemoryScope, env: Env, stored: Stored, changed: dict[str, memories.Row]
) -> None:
    """When they were kept, the memories that their remarks may change were not there yet."""
    for later in scope.sessions_since(stored.ended, kept=True):
        keeper = Keeper(scope, env, later, changed)
        for finding in rules.findings(events.prompts(scope.db, later.number)):
            if finding.remark:
                keeper.take(finding)


def _result(db: Database, changed: list[memories.Row]) -> Kept:
    saved, proposed, superseded = (
        [present(db, row) for row in changed if row.state == state]
        for state in ("active", "proposed", "superseded")
    )
    return Kept(saved, proposed, superseded)
