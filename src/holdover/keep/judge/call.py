"""Whether to ask the model about a session, and what."""

from __future__ import annotations

from typing import Any

from holdover.agents.base import Env
from holdover.config import Config
from holdover.errors import HoldoverError
from holdover.keep.judge import answer, asking, handoff, usage
from holdover.keep.judge.answer import Answer
from holdover.keep.judge.instructions import INSTRUCTIONS
from holdover.keep.judge.question import Question
from holdover.keep.scope import MemoryScope, present
from holdover.store import events, memories
from holdover.store.sessions import Stored

TIMEOUT = 90.0
MAX_INPUT = 42_000  # characters
# By default Ollama has room for 4,096 tokens, the answer included, and silently cuts what is longer.
OLLAMA_INPUT, OLLAMA_PORT = 6_000, ":11434/"


def judge(config: Config, env: Env, scope: MemoryScope, stored: Stored, last: int) -> Answer | None:
    """About the events up to `last`. None if no call was made, or if it failed; `usage` then says why."""
    model = config.section("keep").get("model")
    judged = memories.progress(scope.db, stored)[1]
    if not model or judged >= last:
        return None
    asked = question_about(scope, stored, last, _size(model))
    if not asked.is_worth_asking():
        return Answer()
    try:
        if not usage.take_a_call(config):
            return None
        ask = asking.agent if "agent" in model else asking.endpoint
        found = answer.read(ask(model, env, INSTRUCTIONS, asked.text(), model.get("timeout", TIMEOUT)), asked)
    except HoldoverError as error:
        usage.note_outcome(config, error)
        return None
    usage.note_outcome(config, None)
    # A note is of the whole session, but what an earlier call has weighed is not offered again.
    found.findings = [finding for finding in found.findings if finding.at > judged]
    if found.skill and all(step.at <= judged for step in found.skill.steps):
        found.skill = None
    return found


def question_about(scope: MemoryScope, stored: Stored, last: int, size: int = MAX_INPUT) -> Question:
    db = scope.db
    wants_note = handoff.wants_note(db, stored)
    after = 0 if wants_note else memories.progress(db, stored)[1]
    known = [present(db, row) for row in scope.rows()]
    shown = events.between(db, stored.number, after, last)
    return Question(shown, known, handoff.skill_names(scope), handoff=wants_note, size=size)


def _size(model: dict[str, Any]) -> int:
    is_ollama = OLLAMA_PORT in model.get("base_url", "") + "/"
    return int(model.get("max_input", OLLAMA_INPUT if is_ollama else MAX_INPUT))
