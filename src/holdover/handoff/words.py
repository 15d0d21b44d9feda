"""Flags in words: for a brief, for a message, and as the library returns them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict, replace

from holdover.brief.wording import ago, shorten
from holdover.handoff.flagfile import FlagFile
from holdover.handoff.log import iso
from holdover.handoff.rules import JUST_RESET
from holdover.lazy import pattern
from holdover.model import Flag
from holdover.redact import redact
from holdover.system.text import printable

MOST_LINES = 4
MAX_MESSAGE = 4000
_MESSAGES = {
    (JUST_RESET, "before"): "Resetting in {in}",
    (JUST_RESET, "after"): "Back online",
    ("maintenance_mode", "before"): "Maintenance is starting",
    ("maintenance_mode", "after"): "Maintenance is over",
}
_PLACEHOLDER = pattern(r"\{([\w-]+)\}")


def cleaned(flag: FlagFile) -> FlagFile:
    """Without secrets and terminal controls. A key may be all that shows its value to be a secret."""
    pairs = (redact(printable(f"{key}={value}")).partition("=") for key, value in flag.data.items())
    return replace(flag, next=flag.next and redact(printable(flag.next)), data={k: v for k, _, v in pairs})


def public(flag: FlagFile, stale: bool = False) -> Flag:
    flag = cleaned(flag)
    return Flag(flag.name, flag.path, iso(flag.time), stale, flag.next, flag.data, **asdict(flag.audience))


def lines(flags: Iterable[FlagFile]) -> list[str]:
    """For a brief: the latest few. A bare `just_reset` tells a model nothing that the brief does not."""
    told = [flag for flag in flags if flag.name != JUST_RESET or flag.has_details]
    shown = [_line(cleaned(flag)) for flag in told[-MOST_LINES:]]
    if left_out := len(told) - len(shown):
        shown.append(f"Flags not shown: {left_out}; `holdover flag list` has those that are still set.")
    return shown


def _line(flag: FlagFile) -> str:
    data = shorten(", ".join(f"{key}={value}" for key, value in flag.data.items()), 160)
    parts = filter(None, (data, flag.next and f"next step: {shorten(flag.next, 240)}"))
    return " ".join(f"Flag {flag.name} (set {ago(flag.time)}): {'; '.join(parts)}".split()).removesuffix(":")


def message(flag: FlagFile, phase: str, template: str | None) -> str:
    flag = cleaned(flag)
    plain = "{name} was set" if phase == "before" else "{name} has fired"
    values = flag.data | {"name": flag.name, "next": flag.next or "", "in": span(flag.delay)}
    template = template or _MESSAGES.get((flag.name, phase), plain)
    text: str = _PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), template)
    text = text.strip() or flag.name
    return text if len(text) <= MAX_MESSAGE else text[: MAX_MESSAGE - 1] + "…"


def span(seconds: float) -> str:
    left, parts = round(seconds), []
    for unit, size in (("d", 86400), ("h", 3600), ("m", 60), ("s", 1)):
        count, left = divmod(left, size)
        if count:
            parts.append(f"{count}{unit}")
    return "".join(parts) or "a moment"
