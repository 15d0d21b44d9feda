"""Flag files, and where they lie. One has a Unix time on its first line, then optional details as JSON."""

from __future__ import annotations

import json
import os
import stat
from collections.abc import Iterator, Mapping
from dataclasses import asdict, field, fields
from typing import Any

from holdover.config import Config
from holdover.light import light_dataclass
from holdover.system.paths import within
from holdover.system.text import NOT_UTF_8

MAX_BYTES = 64 * 1024
CLOCK_SLACK = 300  # seconds by which a flag's time may lie ahead
MAX_DELAY = 7 * 86400
BUILT_IN = ("just_reset", "maintenance_mode", "migration_phase")
CLAIMED = ".claimed-"
SCOPED = "flags"  # holds a folder for each project, agent or chat that has flags of its own
WAITING = "outbox.waiting"  # exists while the outbox has work, which spares a hook opening the store
RUNTIME_NOTE = "runtime-folder"


class Invalid(Exception):
    """Why a file is no flag. It never quotes the file."""


@light_dataclass
class Audience:
    """Whose start a flag waits for, or who is starting. None is anyone."""

    project: str | None = None
    agent: str | None = None
    chat: str | None = None

    def admits(self, start: Audience) -> bool:
        here = self.project is None or within(start.project or "", self.project)
        return here and self.agent in (None, start.agent) and self.chat in (None, start.chat)

    def overlaps(self, other: Audience) -> bool:
        pairs = ((self.project, other.project), (self.agent, other.agent), (self.chat, other.chat))
        return all(None in pair or pair[0] == pair[1] for pair in pairs)


@light_dataclass
class FlagFile:
    name: str
    path: str
    id: str  # of this setting of the flag
    time: float
    audience: Audience
    next: str | None = None
    data: dict[str, str] = field(default_factory=dict)
    delay: float = 0  # seconds from `time` until the reset that it announces
    ours: bool = True  # Holdover set it, and so owes its `before` actions
    claimed: bool = False
    garbled: str | None = None  # why some of what follows its time was not read
    work: str | None = None  # the project that `next` is a step of, if the flag is for any start

    @property
    def has_details(self) -> bool:
        return bool(self.next or self.data)

    def encode(self) -> bytes:
        details = {"id": self.ours and self.id, "next": self.next, "data": self.data, "in": self.delay}
        details["work"] = self.work
        given = {key: value for key, value in (details | asdict(self.audience)).items() if value}
        return f"{int(self.time)}\n{json.dumps(given, ensure_ascii=False)}\n".encode(errors="replace")


def read(path: str, now: float) -> FlagFile:
    """Raises FileNotFoundError if another process was quicker, and Invalid for what is no flag."""
    content, status = _content(path)
    text = content.decode("utf-8-sig", "replace").replace("\r", "\n")
    first, _, rest = text.strip().partition("\n")
    whole, _, fraction = first.strip().replace(",", ".").partition(".")
    if not (first.isascii() and whole.isdigit() and (fraction or "0").isdigit()):
        if "\N{REPLACEMENT CHARACTER}" in first:
            raise Invalid(NOT_UTF_8)
        raise Invalid("its first line is not a Unix time")
    if len(whole) > 20 or int(whole) > now + CLOCK_SLACK:
        raise Invalid("its time is in the future; it must be in seconds")
    details = _details(rest)
    given = details or {}
    name, claimed = split(path)
    own_id, data, delay = _text(given.get("id")), given.get("data"), given.get("in")
    if not (own_id and len(own_id) == 32 and not own_id.strip("0123456789abcdef")):
        own_id = None
    return FlagFile(
        name,
        path,
        own_id or claimed or f"{whole}-{status.st_mtime_ns}-{status.st_ino}",
        int(whole),
        Audience(*(_text(given.get(key)) for key in (each.name for each in fields(Audience)))),
        _text(given.get("next")),
        {key: _as_text(value) for key, value in data.items()} if isinstance(data, dict) else {},
        delay if isinstance(delay, int | float) and 0 < delay <= MAX_DELAY else 0,
        ours=bool(own_id),
        claimed=bool(claimed),
        garbled=_garbled(details, content),
        work=_text(given.get("work")),
    )


def _content(path: str) -> tuple[bytes, os.stat_result]:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise Invalid("it is not a file")
        with open(path, "rb") as file:
            content = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        raise
    except OSError as error:
        raise Invalid(f"it cannot be read ({error.strerror})") from None
    if len(content) > MAX_BYTES:
        raise Invalid("it is larger than the limit of 64 KiB")
    return content, status


def _details(text: str) -> dict[str, Any] | None:
    try:
        details = json.loads(text or "{}")
    except (ValueError, RecursionError):
        return None
    return details if isinstance(details, dict) else None


def _garbled(details: dict[str, Any] | None, content: bytes) -> str | None:
    try:
        content.decode()
    except UnicodeError:
        return NOT_UTF_8
    if details is None:
        return "not a JSON object"
    if details.keys() - {"id", "in", "next", "data", "work", *(each.name for each in fields(Audience))}:
        return 'keys other than "next" belong under "data"'
    return None


def _text(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


class Folders:
    """Where flag files lie. Every hook looks here, so with no flag it is a listing and little else."""

    def __init__(self, config: Config, env: Mapping[str, str], pinned: bool) -> None:
        self.config = config
        self.data = config.places.data
        self.waiting = os.path.join(self.data, WAITING)
        given = env.get("XDG_RUNTIME_DIR", "")
        if pinned:
            self.runtime = self.data
        elif os.path.isabs(given) and os.path.isdir(given):
            self.runtime = os.path.join(given, "holdover")
        else:
            self.runtime = self._noted_runtime() or self.data

    def _noted_runtime(self) -> str | None:
        """Cron and system services are not told the runtime folder that a login shell is."""
        try:
            with open(os.path.join(self.data, RUNTIME_NOTE), "rb") as file:
                noted = os.fsdecode(file.read())
        except OSError:
            return None
        return noted if os.path.isdir(noted) else None

    def files(self) -> list[str]:
        """The paths of the flags, and of those that a start has claimed."""
        found: list[str] = []
        for top in dict.fromkeys((self.runtime, self.data)):
            names = _listing(top)
            found += _flags(top, names)
            for each in _listing(os.path.join(top, SCOPED)) if SCOPED in names else ():
                folder = os.path.join(top, SCOPED, each)
                found += _flags(folder, _listing(folder))
        for given in self.config.settings.get("flag_dirs", ()):
            folder = os.path.normpath(self.config.places.expand(given))
            found += (path for path in _flags(folder, _listing(folder)) if split(path)[0] in self.known())
        return list(dict.fromkeys(found))

    def known(self) -> tuple[str, ...]:
        return (*BUILT_IN, *self.config.section("flags"))

    def has_claims(self) -> bool:
        return any(split(path)[1] for path in self.files())


def split(path: str) -> tuple[str, str]:
    """A file's flag name and, if it is a claim, the id of what was claimed."""
    name, _, claimed = os.path.basename(path)[1:].partition(CLAIMED)
    return name, claimed


def _listing(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _flags(folder: str, names: list[str]) -> Iterator[str]:
    for name in names:
        plain = name[1:].replace(CLAIMED, "-").replace("_", "").replace("-", "")
        if name.startswith(".") and plain.isascii() and plain.isalnum() and name != ".DS_Store":
            yield os.path.join(folder, name)
