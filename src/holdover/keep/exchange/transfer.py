"""Exporting and importing. Neither changes or removes what the other side holds."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import replace

from holdover.agents import own_memory
from holdover.agents.setup.files import read
from holdover.errors import HoldoverError, UsageError
from holdover.keep import editing
from holdover.keep.exchange import markdown
from holdover.keep.exchange.markdown import Entry
from holdover.keep.known import Known
from holdover.keep.meaning import Meaning
from holdover.keep.scope import MemoryScope, present
from holdover.model import Memory
from holdover.redact import redact
from holdover.reports import Exchanged, Skipped
from holdover.store.memories import ANY_STATE
from holdover.system.atomic import write_atomically
from holdover.system.text import printable, read_text

MAX_BYTES, MAX_ENTRIES = 2**20, 500
ABOUT_USER = ("preference", "correction")
# An agent's memory knows no projects, so the entry says which one it is about.
_IN_PROJECT = re.compile(r"(?s)In ((?:/|[A-Za-z]:\\).*?): (.+)")


def to_markdown(chosen: list[Memory], path: str | None) -> Exchanged:
    text = markdown.write(chosen)
    if path is None:
        return Exchanged(chosen, text=text)
    if (old := read(path)) and not old.replace("\r\n", "\n").startswith(markdown.HEADING):
        raise HoldoverError(f"{path} exists and is not an earlier export; name another file")
    try:
        write_atomically(path, text.encode())
    except OSError as error:
        raise HoldoverError(f"cannot write {path}: {error.strerror}") from error
    return Exchanged(chosen, paths=[path])


def to_agent(chosen: list[Memory], agent: str, env: Mapping[str, str], *, approved: bool) -> Exchanged:
    files, done = own_memory.files(agent, env), Exchanged()
    if not approved and any(file.wants_approval for file in files):
        raise HoldoverError(f"{agent} is set to ask before its memory is written; confirm with --yes")
    held = [Meaning(_parsed(text).text) for file in files for text in file.entries()]
    fresh = [m for m in chosen if not any(map(Meaning(m.text).repeats, held))]
    done.known = len(chosen) - len(fresh)
    done.skipped = [Skipped(m.text, f"later you said “{m.doubts[-1]}”") for m in fresh if m.doubts]
    for file in files:
        own = [m for m in fresh if not m.doubts and (m.kind in ABOUT_USER) == file.about_user]
        entries = {f"In {m.project}: {m.text}" if m.project else m.text: m for m in own}
        written = file.append(list(entries)) if entries else []
        done.memories += [entries[text] for text in written]
        if written:
            done.paths.append(file.path)
        reason = f"it does not fit in the {file.limit:,} characters of {file.path}"
        done.skipped += [
            Skipped(memory.text, reason) for text, memory in entries.items() if text not in written
        ]
    return done


def in_file(path: str) -> list[Entry]:
    if os.path.isfile(path) and os.path.getsize(path) > MAX_BYTES:
        raise UsageError(f"{path} is over {MAX_BYTES >> 20} MiB, the limit for a file of memories")
    try:
        text = printable(read_text(path)).replace("\xa0", " ")
    except (FileNotFoundError, NotADirectoryError):
        raise HoldoverError(f"there is no file {path}") from None
    except OSError as error:
        raise HoldoverError(f"cannot read {path}: {error.strerror}") from error
    if entries := own_memory.entries_in("\n".join(map(str.rstrip, text.split("\n")))):
        return list(map(_parsed, entries))
    return markdown.read(text)


def in_agent(agent: str, env: Mapping[str, str]) -> tuple[list[Entry], list[str]]:
    files = [file for file in own_memory.files(agent, env) if os.path.exists(file.path)]
    entries = [
        replace(_parsed(text), kind="preference" if file.about_user else "fact")
        for file in files
        for text in file.entries()
    ]
    return entries, [file.path for file in files]


def _parsed(text: str) -> Entry:
    named = _IN_PROJECT.fullmatch(text)
    return Entry(named[2], project=named[1]) if named else Entry(text)


def take(
    entries: list[Entry], scope_at: Callable[[str | None], MemoryScope], *, is_global: bool
) -> Exchanged:
    """A file does not say when a thing was true, so it never outranks a memory. Call it in a transaction."""
    if len(entries) > MAX_ENTRIES:
        raise UsageError(
            f"at most {MAX_ENTRIES} memories are imported at once, and here are {len(entries):,}"
        )
    done = Exchanged()
    scopes: dict[str | None, tuple[MemoryScope, Known]] = {}
    for entry in entries:
        everywhere = not entry.project and (is_global or entry.is_global)
        if entry.project not in scopes:
            scope = scope_at(entry.project)
            scopes[entry.project] = scope, Known(scope.db, scope.rows(ANY_STATE))
        scope, known = scopes[entry.project]
        try:
            meaning = known.meaning(editing.cleaned(entry.text))
            near = [row for row in known.near(meaning) if not (everywhere and row.project)]
            active = [known.meaning(row.text) for row in near if row.state == "active"]
            gone = [row for row in known.once_worded(meaning) if not (everywhere and row.project)]
            if entry.unfit:
                raise HoldoverError(entry.unfit)
            if any(map(meaning.repeats, active)):
                done.known += 1
            elif any(row.state != "proposed" for row in gone):
                raise HoldoverError("it was forgotten, changed or superseded here")
            elif other := next(filter(meaning.contradicts, active), None):
                raise HoldoverError(f"it disagrees with the memory “{other.text}”")
            else:
                row = editing.add(
                    scope, entry.text, entry.kind, is_global=everywhere, source=None, known=known
                )
                if entry.pinned:
                    editing.pin(scope.db, row)
                done.memories.append(present(scope.db, row))
        except HoldoverError as error:
            done.skipped.append(Skipped(redact(entry.text[:4000])[:200], str(error)))
    return done
