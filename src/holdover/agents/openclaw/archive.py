"""The files of older releases: `<session>.jsonl`, renamed to `….jsonl.reset.<time>` by a reset."""

from __future__ import annotations

import os
from dataclasses import replace
from functools import lru_cache

from holdover.agents import jsonl, sqlite
from holdover.agents.base import Head, Source, files
from holdover.agents.openclaw import DATABASE, database
from holdover.agents.pi import transcript
from holdover.agents.values import integer, mapping, string


def _has_transcript_name(path: str) -> bool:
    name = os.path.basename(path)
    is_copy = ".checkpoint." in name or ".trajectory." in name
    return not is_copy and (name.endswith(".jsonl") or ".jsonl.reset." in name)


def sources(directory: str) -> list[Source]:
    return [source for source in files(directory, "") if _has_transcript_name(source.path)]


def is_transcript(path: str) -> bool:
    """The format is pi's, so the file's place or OpenClaw's additions have to tell."""
    if ".jsonl" not in os.path.basename(path) or not (header := transcript.header(path)):
        return False
    if path.split(os.sep)[-4::2] == ["agents", "sessions"] or (integer(header.get("version")) or 0) > 3:
        return _has_transcript_name(path)
    return any(
        string(row.get("customType")).startswith(("openclaw", "model-snapshot"))
        or "__openclaw" in mapping(row.get("message"))
        for row in jsonl.first_records(path, 20)
    )


def key_of(path: str, session: str) -> str:
    """A session's key. Past sessions drop out of the index, and are the owner's only if all in it are."""
    directory = os.path.dirname(path)
    places = os.path.join(os.path.dirname(directory), DATABASE), os.path.join(directory, "sessions.json")
    known, is_shared = _keys(*places, tuple(os.path.isfile(p) and sqlite.stamp(p) for p in places))
    return known.get(session) or (f"unknown:{session}" if is_shared else "main")


@lru_cache(maxsize=8)
def _keys(store: str, index: str, _stamps: object) -> tuple[dict[str, str], bool]:
    """The keys by session id, and whether other people may have chats here."""
    known = database.session_keys(store) if os.path.isfile(store) else {}
    text = "{}"
    if os.path.isfile(index):
        with open(index, encoding="utf-8-sig", errors="replace") as file:
            text = file.read(jsonl.MAX_RECORD).strip()
    entries = mapping(text)
    known.update({string(mapping(entry).get("sessionId")): key for key, entry in entries.items()})
    is_damaged = not entries and text != "{}"
    return known, is_damaged or any(map(database.chat, known.values()))


def head(source: Source) -> Head | None:
    if (found := transcript.head(source.path)) is None:
        return None
    key = key_of(source.path, found.id)
    return replace(
        found, parent="unknown" if database.is_subagent(key) else None, headless=database.is_headless(key)
    )
