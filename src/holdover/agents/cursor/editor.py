"""The editor's `state.vscdb`: each chat's `composerData` row lists its `bubbleId` rows in order."""

from __future__ import annotations

from collections.abc import Iterator
from sqlite3 import Connection

from holdover.agents import sqlite
from holdover.agents.base import Head, Reading, Source
from holdover.agents.cursor.chat import Chat
from holdover.agents.tool_table import Row
from holdover.agents.values import integer, mapping, mappings, string, unix_time
from holdover.agents.wired import lookup
from holdover.model import Event

TABLES = ("cursorDiskKV",)  # its other table holds the sign-in
# Bubbles are many and large, so they are counted in the index, and only the newest is measured.
_CHATS = """SELECT *, (SELECT length(value) FROM cursorDiskKV WHERE rowid = newest) FROM (
    SELECT substr(c.key, 14), c.rowid, (SELECT length(value) FROM cursorDiskKV WHERE rowid = c.rowid),
        count(*), max(b.rowid) newest
    FROM cursorDiskKV c CROSS JOIN cursorDiskKV b ON b.key > 'bubbleId:' || substr(c.key, 14) || ':'
        AND b.key < 'bubbleId:' || substr(c.key, 14) || ';'
    WHERE c.key > 'composerData:' AND c.key < 'composerData;' GROUP BY c.key)"""


def sources(path: str) -> list[Source]:
    with sqlite.open_readonly(path, TABLES) as db:
        rows = db.execute(_CHATS).fetchall() if sqlite.columns(db, TABLES[0]) else []
    return [Source(path, str(row[1:]), 4000 * row[3], row[0]) for row in rows]


def _value(db: Connection, key: str) -> Row:
    key = key.encode(errors="replace").decode()  # a part of it comes from JSON, which can hold half an emoji
    row = db.execute("SELECT CAST(value AS TEXT) FROM cursorDiskKV WHERE key = ?", (key,)).fetchone()
    return mapping(row and row[0])


def head(path: str, name: str) -> Head | None:
    with sqlite.open_readonly(path, TABLES) as db:
        about = _value(db, f"composerData:{name}")
        if not (order := mappings(about.get("fullConversationHeadersOnly"))):
            return None
        last = _value(db, f"bubbleId:{name}:{order[-1].get('bubbleId')}")
    folder = lookup(about, "gitWorktree", "worktreePath") or lookup(
        about, "workspaceIdentifier", "uri", "fsPath"
    )
    folder = folder or lookup(about, "trackedGitRepos", 0, "repoPath") or last.get("workspaceProjectDir")
    time = max(map(unix_time, (about.get("createdAt"), about.get("lastUpdatedAt"), last.get("createdAt"))))
    return Head(
        name, string(folder) or None, time, string(lookup(about, "subagentInfo", "parentComposerId")) or None
    )


def read(source: Source, reading: Reading) -> Iterator[Event]:
    chat = Chat(reading)
    with sqlite.open_readonly(source.path, TABLES) as db:
        about = _value(db, f"composerData:{source.name}")
        reading.facts |= {
            "title": string(about.get("name")),
            "branch": string(lookup(about, "gitWorktree", "branchName")),
        }
        chat.time = unix_time(about.get("createdAt")) or chat.time
        if about.get("todos"):  # only the list as it stands is recorded
            yield from chat.call("todo_write", {"todos": about["todos"]}, {})
        for entry in mappings(about.get("fullConversationHeadersOnly")):  # rewound bubbles are not listed
            bubble = _value(db, f"bubbleId:{source.name}:{entry.get('bubbleId')}")
            chat.time = unix_time(bubble.get("createdAt") or bubble.get("timestamp")) or chat.time
            if not bubble:
                reading.skip(None, "a message is missing or is not JSON")
            elif bubble.get("type") not in (1, 2):
                reading.note_unknown(f"bubble {bubble.get('type')}")
            else:
                text = string(bubble.get("text") or bubble.get("rawText")).strip()
                yield from chat.keyed(Event("prompt" if bubble["type"] == 1 else "reply", "", 0, text))
                tool = mapping(bubble.get("toolFormerData"))
                if (name := string(tool.get("name"))) not in ("", "todo_write"):
                    arguments = mapping(tool.get("rawArgs")) | mapping(tool.get("params"))
                    yield from chat.call(name, arguments, _result(tool, arguments))


def _result(tool: Row, arguments: Row) -> Row:
    result, status = mapping(tool.get("result")), tool.get("status")
    if result.get("rejected") is True or status == "cancelled":
        return {"output": "", "failed": True, "declined" if result.get("rejected") else "stopped": True}
    if status not in ("completed", "error"):
        return {}
    output = string(result.get("output") if result else tool.get("result"))
    for answer in mappings(result.get("answers")):
        asked = [
            each
            for each in mappings(arguments.get("questions"))
            if each.get("id") == answer.get("questionId")
        ]
        chosen = [
            o
            for q in asked
            for o in mappings(q.get("options"))
            if o.get("id") in (answer.get("selectedOptionIds") or ())
        ]
        output = ", ".join(
            filter(
                None, [output, *(string(o.get("label")) for o in chosen), string(answer.get("freeformText"))]
            )
        )
    code = integer(result.get("exitCodeV2", result.get("exitCode")))
    return {"output": output, "failed": status == "error"} | (
        {"ended": True} if code is None else {"exit": code}
    )
