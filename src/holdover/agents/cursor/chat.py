"""What the editor's messages and the CLI's have in common, as events."""

from __future__ import annotations

import zlib
from collections import Counter
from collections.abc import Iterator

from holdover.agents.base import Reading
from holdover.agents.tool_table import (
    Call,
    Command,
    Delegate,
    Edit,
    Patch,
    Plan,
    Questions,
    Read,
    Row,
    ToolTable,
    usual_outcome,
)
from holdover.agents.values import mappings, string, todo_items
from holdover.model import Event

_PATH = ("path", "relativeWorkspacePath", "targetFile", "target_file", "file_path", "target_notebook")


TOOLS = ToolTable(
    {
        ("Shell", "run_terminal_c*"): Command("command", folder=("working_directory", "cwd")),
        ("Write", "StrReplace", "EditNotebook", "write", "search_replace", "edit_file*"): Edit(*_PATH),
        ("Delete", "delete_file"): lambda call: [call.event("edit", call.path(*_PATH), removed=True)],
        ("ApplyPatch", "apply_patch"): Patch("patch"),
        ("Read", "ReadFile", "read_file*"): Read(*_PATH),
        ("AskQuestion", "ask_question"): Questions("questions"),
        ("CreatePlan", "create_plan"): Plan("plan"),
        ("Task", "task_v2"): Delegate("description"),
    }
)


class Chat:
    """Transcripts have no ids, so keys come from the words: they are the same in both of a chat's sources."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.time = reading.head.last
        self.seen: Counter[str] = Counter()
        self.todos: dict[str, Row] = {}

    def keyed(self, event: Event) -> Iterator[Event]:
        mark = f"{event.kind}:{zlib.crc32(ascii(event.text).encode())}"
        self.seen[mark] += 1
        event.key, event.time = f"{self.reading.head.id}:{mark}:{self.seen[mark]}", self.time
        if (event.text or event.kind == "plan") and self.reading.counts(event):
            yield event

    def call(self, name: str, arguments: Row, result: Row) -> Iterator[Event]:
        """`result` has `output` and `failed` if the call has come back, and what is known of a command."""
        if name in ("TodoWrite", "todo_write") and "todos" in arguments:
            self.todos = self.todos if arguments.get("merge") else {}
            for number, item in enumerate(mappings(arguments["todos"])):
                key = str(item.get("id", number))
                self.todos[key] = self.todos.get(key, {}) | {k: value for k, value in item.items() if value}
            yield from self.keyed(
                Event("plan", "", 0, "", {"items": todo_items([*self.todos.values()], "content")})
            )
            return
        server = string(arguments.get("server")) if name == "CallMcpTool" else ""
        for event in TOOLS.events(Call(server or name, arguments, "", 0, self.reading.head.cwd)):
            if event.kind == "command":
                event.data |= {key: value for key, value in result.items() if key != "failed"}
            elif event.kind == "question" and result.get("output") and not result["failed"]:
                event.data["answer"] = result["output"]
            elif "failed" in result:
                event.data |= usual_outcome(event.kind, result["output"], failed=result["failed"])
            elif event.kind == "edit" and result:  # the chat went on, and no result says that it failed
                event.data["ok"] = True
            yield from self.keyed(event)
