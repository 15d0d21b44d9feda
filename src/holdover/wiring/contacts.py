"""Examining the contacts, for `doctor`."""

from __future__ import annotations

import time
from collections.abc import Mapping

from holdover import config
from holdover.errors import ConfigError
from holdover.handoff.contacts import Contacts
from holdover.handoff.log import Log
from holdover.model import Advice, ContactHealth

TEST_MESSAGE = "This is a test from `holdover doctor`."


def examine(places: config.Places, env: Mapping[str, str], *, send: bool) -> list[ContactHealth]:
    try:
        contacts = Contacts(config.load(places), env)
    except ConfigError:
        return []  # it is reported among Holdover's own problems
    found = []
    for name in contacts.known:
        problem = contacts.check(name)
        if send and not problem:
            problem = contacts.send(name, TEST_MESSAGE, [])
            Log(places.data).write(time.time(), f"test message to {name}: {problem or 'sent'}")
        found.append(ContactHealth(name, problem, not problem if send else None))
    return found


def advice(examined: list[ContactHealth], places: config.Places) -> list[Advice]:
    fix = f"correct it under [contacts] in {places.config_file}, then run `holdover doctor --send-test`"
    return [Advice(f"contact {each.name}: {each.problem}", fix) for each in examined if each.problem]
