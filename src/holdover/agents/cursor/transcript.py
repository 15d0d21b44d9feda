"""`projects/<folder>/agent-transcripts/<id>/<id>.jsonl`. The CLI keeps the tools' results in a `store.db`."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from holdover.agents import jsonl, sqlite, tags
from holdover.agents.base import Env, Head, Reading, Source, folder, subfolders
from holdover.agents.cursor import databases, editor, root
from holdover.agents.cursor.chat import Chat
from holdover.agents.tool_table import Row
from holdover.agents.values import between, failure_cause, mapping, mappings, string, text_of, unix_time
from holdover.agents.wired import plain_json
from holdover.model import Event

_CONTEXT = re.compile(tags.named(r"timestamp|user_info|rules|git_status|\w{1,40}_(?:files|skills|context)"))
_EXIT = re.compile(r"(?s)Exit code: (-?\d{1,9})\s*(?:Command output:\s*```\n(.*)```)?")


def cli_folders(env: Env) -> list[str]:
    xdg = os.path.join(folder(env, "XDG_CONFIG_HOME", ".config"), "cursor")
    return [folder(env, "CURSOR_CONFIG_DIR", ".cursor"), xdg, root(env)]


def _surroundings(path: str) -> tuple[str, Env, str]:
    """The chat's id, the environment of the home that the transcript lies in, and the CLI's folder for it."""
    name, home = os.path.basename(path).removesuffix(".jsonl"), path.rpartition(f"{os.sep}.cursor{os.sep}")[0]
    env = {**os.environ, "HOME": home or os.path.dirname(path), "USERPROFILE": home}
    patterns = (os.path.join(glob.escape(top), "chats", "*", glob.escape(name)) for top in cli_folders(env))
    return name, env, next((found for each in patterns for found in glob.glob(each)), os.devnull)


def is_the_clis(path: str) -> bool:
    return os.path.isdir(_surroundings(path)[2])


def head(path: str) -> Head:
    name, env, own = _surroundings(path)
    if edited := next(filter(None, sqlite.ask_each(databases(env), editor.head, name)), None):
        return edited
    about = plain_json(os.path.join(own, "meta.json"))
    project = os.path.dirname(path.rpartition("agent-transcripts")[0])
    trusted = plain_json(os.path.join(project, ".workspace-trusted"))
    cwd = string(about.get("cwd") or trusted.get("workspacePath")) or _folder_of(os.path.basename(project))
    return Head(name, cwd, unix_time(about.get("updatedAtMs")) or os.path.getmtime(path))


def _folder_of(slug: str, top: str = os.sep) -> str | None:
    """Over SSH the editor's database is elsewhere, and this is left: the path, with "-" for each mark."""
    with suppress(OSError):
        for path in sorted(subfolders(top)):
            name = "-".join(re.findall("[A-Za-z0-9]+", os.path.basename(path)))
            if name and name == slug:
                return path
            if name and slug.startswith(f"{name}-") and (found := _folder_of(slug[len(name) + 1 :], path)):
                return found
    return None


def read(source: Source, reading: Reading) -> Iterator[Event]:
    chat, own = Chat(reading), _surroundings(source.path)[2]
    rows = list(jsonl.records(source, reading))
    if "cut" in reading.state:  # the editor's database has the chat, but not why its last turn stopped
        chat.time = max(chat.time, os.path.getmtime(source.path))
        yield from _ending(chat, rows[-1]) if rows and rows[-1].get("type") == "turn_ended" else ()
        return
    about, stored = plain_json(os.path.join(own, "meta.json")), _stored(os.path.join(own, "store.db"))
    reading.facts["title"] = string(about.get("title")).removesuffix("New Agent")
    chat.time, results = unix_time(about.get("createdAtMs")) or chat.time, _results(stored)
    if not any("role" in row for row in rows):  # a usage limit can leave nothing in it but that error
        spoken = (
            m for m in stored if m.get("role") == "assistant" or "<user_query>" in text_of(m.get("content"))
        )
        rows = [
            {"role": m["role"], "message": m} for m in spoken if m.get("role") in ("user", "assistant")
        ] + rows
    for row, following in zip(rows, [*rows[1:], {}], strict=False):
        content = mapping(row.get("message")).get("content")
        text = text_of(content).strip()
        if "role" not in following:  # only prompts have a time of their own
            chat.time = (
                chat.time if following and following is not rows[-1] else max(chat.time, reading.head.last)
            )
        if row.get("role") == "user":
            chat.time = _time(between(text, "timestamp")) or chat.time
            inner = text.partition("<user_query>")[2].rpartition("</user_query>")[0]
            yield from chat.keyed(Event("prompt", "", 0, (inner or tags.without(text, _CONTEXT)).strip()))
        elif row.get("role") == "assistant":
            calls = list(_calls(content))
            final = False if calls else following.get("status") == "success" or None
            yield from chat.keyed(
                Event("reply", "", 0, text.removesuffix("[REDACTED]").strip(), {"final": final})
            )
            for _, name, arguments in calls:
                waiting = results.get(_same(name, arguments))
                has_ended = "role" in following or following.get("status") == "success"
                yield from chat.call(
                    name, arguments, waiting.pop(0) if waiting else {"ended": True} if has_ended else {}
                )
        elif row.get("type") == "turn_ended":
            yield from _ending(chat, row)
        elif row.get("type") != "metadata" and row.get("role") not in ("system", "tool"):
            reading.note_unknown(row.get("type") or row.get("role"))


def _ending(chat: Chat, row: Row) -> Iterator[Event]:
    if row.get("status") in ("error", "aborted"):
        reason = string(mapping(row.get("error")).get("message") or row.get("error")) or row["status"]
        cause = "cancelled" if row["status"] == "aborted" else failure_cause(reason)
        yield from chat.keyed(Event("failure", "", 0, reason, {"cause": cause}))


def _time(stamp: str) -> float:
    """Of "Sunday, Jul 26, 2026, 1:06 PM (UTC+3)"; 0 if it has another form."""
    with suppress(ValueError):
        if found := re.fullmatch(r"(.{1,60}) \(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)", stamp):
            zone = f"{found[2] or '+'}{found[3] or '':0>2}{found[4] or '00'}"
            return datetime.strptime(found[1] + zone, "%A, %b %d, %Y, %I:%M %p%z").timestamp()
    return 0.0


def _calls(content: object) -> Iterator[tuple[str, str, Row]]:
    for part in mappings(content):
        if part.get("type") in ("tool_use", "tool-call"):
            given = part.get("input", part.get("args"))
            arguments = given if isinstance(given, dict) else {"patch": string(given)}
            yield string(part.get("toolCallId")), string(part.get("name") or part.get("toolName")), arguments


def _same(name: str, arguments: Row) -> str:
    """A transcript's calls have no ids, so they are known by what they ask."""
    return ascii((name, sorted(arguments.items())))


def _stored(path: str) -> list[Row]:
    """The messages among its blobs, as they were written."""
    if not os.path.isfile(path):
        return []
    with sqlite.open_readonly(path, ("blobs",)) as db:
        sql = "SELECT CAST(data AS TEXT) FROM blobs WHERE hex(substr(data, 1, 1)) = '7B' ORDER BY rowid"
        return [mapping(text) for (text,) in db.execute(sql)]


def _results(stored: list[Row]) -> dict[str, list[Row]]:
    calls = {key: _same(name, given) for m in stored for key, name, given in _calls(m.get("content"))}
    found: dict[str, list[Row]] = {}
    for part in (part for message in stored for part in mappings(message.get("content"))):
        if part.get("type") == "tool-result" and (call := calls.pop(string(part.get("toolCallId")), None)):
            output = string(part.get("result"))
            result: Row = {
                "output": output,
                "failed": part.get("isError") is True or output.startswith("Error"),
            }
            ran = _EXIT.search(output)
            result |= (
                {"exit": int(ran[1]), "output": output if ran[2] is None else ran[2]}
                if ran
                else {"ended": True}
            )
            found.setdefault(call, []).append(result)
    return found
