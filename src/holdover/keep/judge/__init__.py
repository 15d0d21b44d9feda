"""One bounded call to the model in `[keep] model`, which picks out what is worth keeping."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable

from holdover.agents.base import Env
from holdover.config import Config
from holdover.errors import HoldoverError
from holdover.find.present import iso
from holdover.keep.records import Finding
from holdover.model import Event, Memory
from holdover.store.sessions import Stored
from holdover.system.atomic import write_atomically

TIMEOUT = 90.0


def judge(
    config: Config, env: Env, stored: Stored, events: Iterable[Event], known: list[Memory]
) -> list[Finding] | None:
    """None if no model is configured, or if the call fails; `last_failure` then says why."""
    model = config.section("keep").get("model")
    if not model:
        return None
    from holdover.keep.judge import answer, asking, question

    asked = question.Question(events, known)
    if not asked.typed:
        return []
    try:
        ask = asking.agent if "agent" in model else asking.endpoint
        reply = ask(model, env, question.INSTRUCTIONS, asked.text(), model.get("timeout", TIMEOUT))
        findings = answer.findings(reply, asked)
    except HoldoverError as error:
        _note(config, f"{iso(time.time())} {error}")
        return None
    _note(config, None)
    return findings


def last_failure(config: Config) -> str | None:
    """When and why the latest call failed, if it did."""
    try:
        with open(_failure_file(config), encoding="utf-8", errors="replace") as file:
            return file.read(1000).strip() if config.section("keep").get("model") else None
    except OSError:
        return None


def _failure_file(config: Config) -> str:
    return os.path.join(config.places.data, "logs", "keep-model.log")


def _note(config: Config, failure: str | None) -> None:
    try:
        if failure:
            write_atomically(_failure_file(config), f"{failure}\n".encode(errors="replace"))
        else:
            os.unlink(_failure_file(config))
    except OSError:
        pass
