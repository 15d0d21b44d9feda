"""The keys that govern flags, contacts and resets."""

import re
from typing import Any

from holdover.config.rules import (
    BadValue,
    Rule,
    choice,
    duration,
    expect,
    matching,
    named,
    strings,
    switch,
    table,
)

FLAG_NAME = "up to 64 letters, digits, _ and -, starting with a letter or digit"
_CONTACT = 'an Apprise URL such as "ntfy://example.com/topic", { env = "VARIABLE" } or { command = ["…"] }'
_COMMAND = strings('["systemctl", "--user", "stop", "worker"]', least=1)
_VARIABLE = matching(r"[A-Za-z_]\w*", 'the name of an environment variable, such as "ONCALL_URL"')


def is_flag_name(name: object) -> bool:
    return isinstance(name, str) and bool(re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", name))


def _contact(value: Any, key: str) -> Any:
    """No message quotes the value: a URL holds credentials."""
    if isinstance(value, str):
        expect(re.match(r"[A-Za-z][\w+.-]*://", value.strip()), key, _CONTACT)
        return {"url": value.strip()}
    expect(isinstance(value, dict) and len(value) == 1, key, _CONTACT)
    return table(env=_VARIABLE, command=_COMMAND)(value, key)


def _span(value: Any, key: str) -> float:
    seconds = duration(value, key)
    expect(seconds is not None, key, 'a duration such as "30s" or "2m"')
    return seconds or 0.0


def _positive(rule: Rule) -> Rule:
    def check(value: Any, key: str) -> Any:
        seconds = rule(value, key)
        expect(seconds != 0, key, "longer than no time at all")
        return seconds

    return check


def _count(value: Any, key: str) -> Any:
    expect(type(value) is int and value > 0, key, "a whole number above 0, without quotes")
    return value


def _time_of_day(value: Any, key: str) -> list[int] | None:
    text = str(value).strip().lower()  # TOML has times of its own, written without quotes
    if text == "never":
        return None
    found = re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)(?::00)?", text)
    if not found:
        raise BadValue(f'{key} must be a local time on the 24-hour clock, such as "04:00", or "never"')
    return [int(found[1]), int(found[2])]


_ACTIONS = table(
    notify=strings('["oncall"]'), message=matching(r"(?s)\s*\S.*", "some text, in quotes"), run=_COMMAND
)
_POLICY: dict[str, Rule] = {
    "idle": _positive(duration),
    "daily": _time_of_day,
    "warn": _span,
    "notice_command": _COMMAND,
    "command": _COMMAND,
    "announce": switch,
}

KEYS: dict[str, Rule] = {
    "contacts": named(_contact),
    "notify": table(max_per_hour=_count, timeout=_positive(_span)),
    "flag_dirs": strings('["~/flags"]'),
    "flags": named(
        table(
            max_age=_positive(duration),
            lifetime=choice("boot", "disk"),
            scope=choice("global", "project"),
            fire=choice("start", "manual"),
            allow_remote=switch,
            before=_ACTIONS,
            after=_ACTIONS,
        )
    ),
    "reset": table(**_POLICY, agents=named(table(**_POLICY))),
}


def check_references(settings: dict[str, Any]) -> None:
    """What cannot be told from one key alone."""
    contacts = settings.get("contacts", {})
    for name, flag in settings.get("flags", {}).items():
        expect(is_flag_name(name), f"the name in [flags.{name}]", FLAG_NAME)
        for phase in ("before", "after"):
            for contact in flag.get(phase, {}).get("notify", ()):
                if contact not in contacts:
                    what = "a URL" if "://" in contact else repr(contact)
                    raise BadValue(
                        f"flags.{name}.{phase}.notify names {what}, which is not a contact; "
                        f"add it under [contacts], which has {', '.join(contacts) or 'none yet'}"
                    )
    for folder in settings.get("flag_dirs", ()):
        whole = re.match(r"[/\\]|~[/\\]|~$|[A-Za-z]:[/\\]", folder)
        expect(whole, "each of flag_dirs", "an absolute path, or start with ~/")
    general = settings.get("reset", {})
    overrides = {f"reset.agents.{name}": own for name, own in general.get("agents", {}).items()}
    for key, own in {"reset": {}, **overrides}.items():
        policy = general | own
        if policy.get("idle"):
            expect(policy.get("warn", 0) < policy["idle"], f"{key}.warn", f"shorter than {key}.idle")
