"""The record of the calls: when each was made, for the daily cap, and why the latest failed."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from holdover.agents import headless
from holdover.config import Config
from holdover.errors import HoldoverError
from holdover.find.present import iso
from holdover.reports import ModelUse
from holdover.system import lock
from holdover.system.atomic import write_atomically

DAILY_CALLS = 20
DAY = 86_400
LOCK_SECONDS = 5.0


def take_a_call(config: Config) -> bool:
    """Count a call that is about to be made. False if the cap allows none."""
    path = _file(config, "keep-model.calls")
    try:
        with lock.exclusive(f"{path}.lock", LOCK_SECONDS) as mine:
            if not mine:
                raise HoldoverError(f"another process holds {path}.lock")
            calls = _recent_calls(config)
            if len(calls) >= _cap(config):
                return False
            write_atomically(path, "".join(f"{each}\n" for each in [*calls, int(time.time())]).encode())
    except OSError as error:
        raise HoldoverError(f"the call could not be counted in {path}: {error.strerror}") from error
    return True


def use(config: Config) -> ModelUse | None:
    """None if no model is set."""
    model = config.section("keep").get("model")
    if not model:
        return None
    name = model.get("name") or headless.small_model(model["agent"])
    calls = _recent_calls(config)
    latest = iso(max(calls)) if calls else None
    return ModelUse(model.get("agent") or model["base_url"], name, len(calls), _cap(config), latest)


def last_failure(config: Config) -> str | None:
    """When and why the latest call failed, if it did."""
    try:
        with open(_file(config, "keep-model.log"), encoding="utf-8", errors="replace") as file:
            return file.read(1000).strip() if config.section("keep").get("model") else None
    except OSError:
        return None


def note_outcome(config: Config, failure: HoldoverError | None) -> None:
    path = _file(config, "keep-model.log")
    with suppress(OSError):
        if failure:
            write_atomically(path, f"{iso(time.time())} {failure}\n".encode(errors="replace"))
        else:
            os.unlink(path)


def _cap(config: Config) -> int:
    return int(config.section("keep")["model"].get("daily_calls", DAILY_CALLS))


def _recent_calls(config: Config) -> list[int]:
    """Those of the last 24 hours. One that a wrong clock dated far ahead does not count."""
    try:
        with open(_file(config, "keep-model.calls"), encoding="ascii", errors="replace") as file:
            times = [int(word) for word in file.read().split() if word.isdigit() and len(word) < 12]
    except OSError:  # none yet; `take_a_call` reports a folder that cannot be used
        return []
    return [each for each in times if abs(time.time() - each) < DAY]


def _file(config: Config, name: str) -> str:
    return os.path.join(config.places.data, "logs", name)
