"""Redacting the stored skills again, after the rules have improved."""

from __future__ import annotations

import json
from dataclasses import replace

from holdover.errors import HoldoverError, UsageError
from holdover.keep.skills import document, files
from holdover.keep.skills.moves import Moves
from holdover.redact import redact
from holdover.store import skills
from holdover.store.clean import scrub
from holdover.store.database import Database
from holdover.store.skills import Row


def redact_again(db: Database) -> list[str]:
    """Every version, Holdover's own file, and the published copies that nobody has edited.

    It can be cut short and run again. It returns why any file could not be rewritten.
    """
    moves, failures = Moves(db), []
    for row in skills.every(db):
        with db.writing():
            texts = _versions(db, row)
            own = skills.own_file(db, row.name)
            for path, recorded in {**moves.paths(row, moves.project(row)), own: own}.items():
                try:
                    _file(db, row, path, recorded, texts)
                except HoldoverError as error:
                    failures.append(str(error))
    return failures


def _versions(db: Database, row: Row) -> set[str]:
    """Returns their texts as they now are."""
    texts = set()
    for old in skills.versions(db, row):
        recipe = old.recipe and json.dumps(scrub(json.loads(old.recipe)))
        new = replace(
            old, text=_redacted(row.name, old.text), description=redact(old.description), recipe=recipe
        )
        if new != old:
            skills.rewrite_version(db, new)
        texts.add(new.text)
    return texts


def _file(db: Database, row: Row, path: str, recorded: str, versions: set[str]) -> None:
    """`recorded` is the path that the store knows it by."""
    if (content := files.read(path)) is None:
        return
    text, written = content.decode(errors="replace"), skills.files(db, row).get(recorded)
    # A run that was cut short may have rewritten the file, and not noted that.
    ours = files.digest(content) == written or text in versions
    # An edit of Holdover's own file is about to become a version, so it is redacted too, if it is whole.
    whole = text.encode() == content and len(content) < document.MAX_BYTES
    if not (ours or (whole and path == skills.own_file(db, row.name))):
        return
    redacted = _redacted(row.name, text)
    digest = files.digest(content) if redacted == text else files.write(path, redacted)
    if ours and digest != written:
        skills.note_file(db, row, recorded, digest)


def _redacted(name: str, text: str) -> str:
    """The front matter stays such that the agents can load it."""
    redacted = redact(text)
    if redacted == text or _loads(name, redacted) or not _loads(name, text):
        return redacted
    front, body = document.split(text)
    return document.compose(name, str(front["description"]), body)


def _loads(name: str, text: str) -> bool:
    try:
        document.check(name, text)
    except UsageError:
        return False
    return True
