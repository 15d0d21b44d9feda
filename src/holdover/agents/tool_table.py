"""Tool calls as events, by a table of each agent's tools.

A table says what each tool does, and which of its arguments hold the command, path, question or plan:

    TOOLS = ToolTable({"bash": Command("command"), ("write", "edit"): Edit("path", "file_path")})

Where several arguments are named, the first that is set counts. A tool that fits none of the classes here
is given a function of the agent's own, and one that the table lacks is recorded by its name.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any

from holdover.agents.values import absolute, mappings, patch_edits, remember, string, todo_items
from holdover.model import Event, Kind

Row = dict[str, Any]

_FILLED_IN = ("value", "text")
_SECRETS = (
    *("passw", "passphrase", "passcode", "pwd", "secret", "token", "credential", "authorization", "cookie"),
    *("apikey", "accesskey", "privatekey"),
)


@dataclass
class Call:
    """A call of a tool. Its events get `key` and `time`, and its paths are seen from `cwd`."""

    name: str
    arguments: Row
    key: str
    time: float
    cwd: str | None
    namespace: str = ""  # is shown before the name
    resolve: Callable[[str, str | None], str] = absolute  # for an agent with rules of its own for paths

    def value(self, *names: str) -> Any:
        """The first of these arguments that is set."""
        return next(filter(None, map(self.arguments.get, names)), None)

    def text(self, *names: str) -> str:
        return string(self.value(*names))

    def path(self, *names: str) -> str:
        path = self.text(*names)
        return self.resolve(path, self.cwd) if path else ""

    def event(self, kind: Kind, text: str = "", **data: Any) -> Event:
        return Event(kind, self.key, self.time, text, data)

    def nth_event(self, number: int, kind: Kind, text: str, **data: Any) -> Event:
        """One of several that the call makes."""
        return Event(kind, f"{self.key}:{number}", self.time, text, data)

    def plain(self, **data: Any) -> Event:
        """The call as an event that shows only its name and short arguments."""
        name = f"{self.namespace} {self.name}" if self.namespace else self.name
        return self.event("tool", _one_line(name, self.arguments), **data)


Tool = Callable[[Call], list[Event]]


class ToolTable:
    """Tools by a name or a tuple of names. One with `*` is a pattern, for names in lower case."""

    def __init__(self, rows: Mapping[str | tuple[str, ...], Tool]) -> None:
        self.rows = rows
        self._tools: dict[str, Tool] = {}
        for names, tool in rows.items():
            self._tools.update(dict.fromkeys([names] if isinstance(names, str) else names, tool))
        self._patterns = [name for name in self._tools if "*" in name]

    def get(self, name: str) -> Tool | None:
        if name in self._tools:
            return self._tools[name]
        return next((self._tools[each] for each in self._patterns if fnmatchcase(name.lower(), each)), None)

    def events(self, call: Call) -> list[Event]:
        tool = self.get(call.name)
        return tool(call) if tool else [call.plain()]


class Command:
    """Runs a shell command, in the session's folder or in that which a `folder` argument names."""

    def __init__(self, *command: str, folder: tuple[str, ...] = ()) -> None:
        self.command = command
        self.folder = folder

    def __call__(self, call: Call) -> list[Event]:
        folder = call.text(*self.folder)
        cwd = absolute(folder, call.cwd) if folder else call.cwd
        return [call.event("command", call.text(*self.command), cwd=cwd)]


class Edit:
    """Writes or changes one file."""

    def __init__(self, *path: str) -> None:
        self.path = path

    def __call__(self, call: Call) -> list[Event]:
        path = call.path(*self.path)
        return [call.event("edit", path) if path else call.plain()]


class Patch:
    """Changes the files that a text in apply_patch's format names."""

    def __init__(self, *patch: str) -> None:
        self.patch = patch

    def __call__(self, call: Call) -> list[Event]:
        edits = enumerate(patch_edits(call.text(*self.patch), call.cwd))
        return [call.nth_event(number, "edit", path, removed=removed) for number, (path, removed) in edits]


class Read:
    """Reads one file."""

    def __init__(self, *path: str) -> None:
        self.path = path

    def __call__(self, call: Call) -> list[Event]:
        path = call.path(*self.path)
        return [call.plain(read=path) if path else call.plain()]


class Artifact:
    """Makes or shows a file that is no source, such as a screenshot."""

    def __init__(self, *path: str) -> None:
        self.path = path

    def __call__(self, call: Call) -> list[Event]:
        path = call.path(*self.path)
        return [call.plain(artifact=path) if path else call.plain()]


class Question:
    """Asks the user one question."""

    def __init__(self, *question: str, options: str) -> None:
        self.question = question
        self.options = options

    def __call__(self, call: Call) -> list[Event]:
        return [call.event("question", call.text(*self.question), options=labels(call.value(self.options)))]


class Questions:
    """Asks a list of questions, each with a `question`, a `title` or a `prompt`, and `options`."""

    def __init__(self, *questions: str, waits: bool = True) -> None:
        self.questions = questions
        self.waits = waits  # for the answers; else the agent works on

    def __call__(self, call: Call) -> list[Event]:
        events = []
        for number, asked in enumerate(mappings(call.value(*self.questions))):
            text = string(asked.get("question") or asked.get("title") or asked.get("prompt"))
            event = call.nth_event(number, "question", text, options=labels(asked.get("options")))
            if not self.waits:
                event.data["aside"] = True
            events.append(event)
        return events


class Plan:
    """Proposes a plan in prose, for the user to approve."""

    def __init__(self, *plan: str) -> None:
        self.plan = plan

    def __call__(self, call: Call) -> list[Event]:
        return [call.event("plan", call.text(*self.plan), status="proposed")]


class Todos:
    """Writes the whole to-do list. Each item has a `status`, and its words under `text`.

    With `optional`, a call that has no such list is about something else. Otherwise it empties the list.
    """

    def __init__(self, items: str, *, text: str, optional: bool = False) -> None:
        self.items = items
        self.text = text
        self.optional = optional

    def __call__(self, call: Call) -> list[Event]:
        if self.optional and self.items not in call.arguments:
            return [call.plain()]
        return [call.event("plan", items=todo_items(call.value(self.items), self.text))]


class Delegate:
    """Hands a task to a subagent. At most `longest` characters of the task are kept."""

    def __init__(self, *task: str, longest: int | None = None) -> None:
        self.task = task
        self.longest = longest

    def __call__(self, call: Call) -> list[Event]:
        return [call.plain(delegates=call.text(*self.task)[: self.longest])]


class Pending:
    """Pairs calls with results that come in later records, also in a later pass over the source."""

    def __init__(self, state: Row) -> None:
        self.calls: Row = state.setdefault("calls", {})  # by id: the kind and the keys of its events

    def add(self, call_id: str, events: list[Event]) -> None:
        if events:
            is_own = events[0].kind == "tool" and "holdover" in events[0].text.partition(" ")[0]
            kind = "own" if is_own else events[0].kind
            remember(self.calls, call_id, [kind, *(event.key for event in events)])

    def finish(self, call_id: str, time: float, outcome: Callable[[Kind, str, int], Row]) -> Iterator[Event]:
        """Amend a call's events. `outcome` is given each one's kind, key and number, and says what to add."""
        kind, *keys = self.calls.pop(call_id, None) or [None]
        for number, key in enumerate(keys):
            if kind == "own":  # the MCP server tells its caller by the call that has no result yet
                yield Event("tool", key, time, data={"answered": True}, amends=True)
            elif data := outcome(kind, key, number):
                yield Event(kind, key, time, data=data, amends=True)


def usual_outcome(kind: Kind, output: str, *, failed: bool) -> Row:
    """What a result adds to an event, if it tells no more than its text and whether the call failed."""
    if kind == "command":
        return {"exit": 1 if failed else 0, "output": output}
    if kind == "edit":
        return {"ok": not failed}
    return {"failed": True, "output": output} if failed else {}


def labels(options: object) -> list[str]:
    """The labels of a question's options, which are strings or objects."""
    if not isinstance(options, list):
        return []
    found = (option.get("label") if isinstance(option, dict) else option for option in options)
    return [label for label in found if isinstance(label, str) and label]


def _one_line(name: str, arguments: dict[str, Any]) -> str:
    """A tool call in one line: its name and short arguments.

    Their names are left out, so redaction could not tell a secret among them. Those are left out too.
    """
    short = {
        key: value for key, value in arguments.items() if isinstance(value, str) and 0 < len(value) <= 300
    }
    for key in _FILLED_IN:  # as in {"field": "Password", "text": …}
        if key in short and any(_names_secret(value) for other, value in short.items() if other != key):
            del short[key]
    return " ".join([name, *[value for key, value in short.items() if not _names_secret(key)][:3]])


@lru_cache(256)
def _names_secret(name: str) -> bool:
    letters = "".join(filter(str.isalpha, name)).lower()
    return letters in ("pass", "pw", "auth", "pin", "otp") or any(word in letters for word in _SECRETS)
