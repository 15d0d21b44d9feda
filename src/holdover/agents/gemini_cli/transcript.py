"""A session file: a log of operations (`.jsonl`), or in older releases one document (`.json`)."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from functools import lru_cache
from hashlib import sha256
from itertools import chain
from typing import Any

from holdover.agents import jsonl
from holdover.agents.base import Head, Source
from holdover.agents.values import mapping, mappings, string, texts, unix_time
from holdover.lazy import pattern

Row = dict[str, Any]

SHELL = "I ran the following shell command:\n"

_CONTEXT = pattern(r"(?s)<(hook_context|session_context)>.*?(?:</\1>|\Z)")
_ATTACHED = "--- Content from referenced files ---"
_INJECTED = (
    SHELL,
    "This is the Gemini CLI. We are setting up the context",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "System: Potential loop detected",
    "System: Please continue.",
)


_SEARCHED_FILES = 10
_SEARCHED_BYTES = 2**18
# The start of a path in JSON text. Where it ends is not known, as it may hold spaces.
_PATH = pattern(r'(?:(?<=\\n)|(?<![\w/.:~\\]))(?=((?:/|[A-Za-z]:\\\\)(?:[^"\\\n]|\\\\){1,300}))')
_BREAK = pattern(r"[/\\\s'`,;:)]|\.(?!\w)|$")


def role(row: Row) -> str:
    name = string(row.get("type") or row.get("role"))
    return "gemini" if name == "model" else name


def time(row: Row) -> float:
    return unix_time(row.get("timestamp") or row.get("ts"))


def _parts(row: Row) -> object:
    content = row.get("content") or row.get("parts")
    return [content] if isinstance(content, dict) else content


def text(row: Row) -> str:
    parts = _parts(row)
    if isinstance(parts, list):
        parts = [part for part in parts if not (isinstance(part, dict) and part.get("thought"))]
    return "\n".join(texts(parts)).strip()


def is_reply(row: Row) -> bool:
    """False for the stock lines and copies that the CLI writes in the model's name."""
    return role(row) == "gemini" and ("model" in row or not isinstance(row.get("content"), list))


def snapshot(row: Row) -> str:
    """The summary that a compression made, if this is one."""
    if role(row) != "user" or row.get("displayContent"):
        return ""
    inside, closed, _ = text(row).partition("<state_snapshot>")[2].partition("</state_snapshot>")
    return inside.strip() if closed else ""


def unwrapped(prompt: str) -> str:
    """Without the context that hooks added, and the files that it mentions."""
    return (_CONTEXT.sub("", prompt) if "_context>" in prompt else prompt).partition(_ATTACHED)[0].strip()


def typed(row: Row) -> str:
    parts = mappings(_parts(row))
    if role(row) != "user" or any("functionResponse" in part for part in parts) or snapshot(row):
        return ""
    words = unwrapped(text({"content": row.get("displayContent")}) or text(row))
    if words.startswith(_INJECTED) or words == "Please continue.":
        return ""
    return words or ("[image]" if any("inlineData" in part for part in parts) else "")


def document(path: str) -> list[Row]:
    """An older file as the records of a newer one: its header, then its messages."""
    header = jsonl.document(path)
    found = mappings(header.pop("messages", None) or header.pop("history", None))
    return [{"sessionId": None, **header}, *found]


def is_session(path: str) -> bool:
    if path.endswith(".jsonl"):
        return any("sessionId" in row and "projectHash" in row for row in jsonl.first_records(path, 1))
    with open(path, "rb") as file:
        start = file.read(2**16)
    if b'"projectHash"' not in start and b'"gemini"' not in start:
        return False
    try:
        header, *found = document(path)
    except OSError:
        return os.path.basename(path).startswith("session-")  # so that the damage is reported
    return bool(found) and ("projectHash" in header or any(row.get("role") == "gemini" for row in found))


def head(path: str) -> Head | None:
    is_log = path.endswith(".jsonl")
    rows = jsonl.first_records(path, 20) if is_log else iter(document(path))
    if (first := next(rows, None)) is None:
        return None
    header = first if "sessionId" in first else {}  # else that line is damaged
    prompt = next(filter(None, map(typed, chain([first], rows))), "")
    if not prompt and not header.get("sessionId"):
        return None
    directory, name = os.path.split(os.path.splitext(path)[0])
    session, parent = string(header.get("sessionId")) or name, None
    if header.get("kind") == "subagent":
        parent = "unknown" if os.path.basename(directory) == "chats" else os.path.basename(directory)
    return Head(
        id=session,
        cwd=_cwd(path, string(header.get("projectHash"))),
        last=jsonl.last_time(path),
        parent=parent,
        headless=parent is None and _is_headless(path, session, prompt),
    )


def is_calling_holdover(path: str) -> bool:
    """Whether the last message has a call that names Holdover, and has no result yet."""
    for line in reversed(jsonl.tail(path).splitlines()):
        if role(row := mapping(line.decode(errors="replace"))):
            waiting = (call for call in mappings(row.get("toolCalls")) if not call.get("result"))
            return any("holdover" in f"{call.get('name')} {call.get('args')}" for call in waiting)
    return False


def rewind_targets(path: str, offset: int = 0) -> Iterator[str]:
    """The messages that are rewound to, found without parsing the other lines."""
    with open(path, "rb") as file:
        file.seek(offset)
        while line := file.readline(2**16):
            if b'"$rewindTo"' in line:
                value = line.rpartition(b'"$rewindTo"')[2].partition(b'"')[2]
                yield value.partition(b'"')[0].decode("latin-1")


def can_continue(source: Source, state: Row) -> bool:
    return (
        not state.get("unforeseen")
        and jsonl.has_only_grown(source, state)
        and not any(rewind_targets(source.path, state["offset"]))
    )


def _file_text(*steps: str, most: int = 2**26) -> str:
    path = os.path.join(*steps)
    try:
        if os.path.isfile(path):
            with open(path, encoding="utf-8", errors="replace") as file:
                return file.read(most)
    except OSError:
        pass
    return ""


def _own_folder(path: str) -> str | None:
    """`tmp/<project>`, if the session lies in one."""
    before, chats, _ = path.rpartition(f"{os.sep}chats{os.sep}")
    return before if chats else None


def _cwd(path: str, digest: str) -> str | None:
    """Older releases record only `digest`, the SHA-256 of the folder, so likely ones are tried on it."""
    project = _own_folder(path)
    if project is None:
        return _matching(digest, _mentioned(path))
    if named := _file_text(project, ".project_root", most=2**13).strip():
        return named
    top = os.path.dirname(os.path.dirname(project))
    projects = mapping(mapping(_file_text(top, "projects.json")).get("projects"))
    for folder, slug in projects.items():
        if slug == os.path.basename(project):
            return folder
    known = [*projects, *mapping(_file_text(top, "trustedFolders.json")), os.path.dirname(top)]
    directory = os.path.dirname(path)
    return (
        _matching(digest, known)
        or _matching(digest, _mentioned(path))
        or _from_neighbours(digest, directory, os.stat(directory).st_mtime_ns)
    )


@lru_cache(maxsize=64)
def _from_neighbours(digest: str, directory: str, _changed: int) -> str | None:
    names = sorted(os.listdir(directory))[-_SEARCHED_FILES:]
    return _matching(digest, (path for name in names for path in _mentioned(os.path.join(directory, name))))


def _mentioned(path: str) -> Iterator[str]:
    for escaped in dict.fromkeys(_PATH.findall(_file_text(path, most=_SEARCHED_BYTES))):
        text = escaped.replace("\\\\", "\\")
        yield from (text[: end.start()] for end in _BREAK.finditer(text, 1))


def _matching(digest: str, folders: Iterable[str]) -> str | None:
    found = (folder for folder in folders if sha256(folder.encode(errors="replace")).hexdigest() == digest)
    return next(found, None) if digest else None


def _is_headless(path: str, session: str, first_prompt: str) -> bool:
    """Only the interactive CLI writes `logs.json`. The text is looked for too, as `/clear` changes the id."""
    project = _own_folder(path)
    if not first_prompt or project is None or not os.path.exists(os.path.join(project, ".project_root")):
        return False
    log = _file_text(project, "logs.json")
    return session not in log and json.dumps(first_prompt, ensure_ascii=False) not in log
