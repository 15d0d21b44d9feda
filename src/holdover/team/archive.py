"""The export file: a header, one record a line, and a checksum."""

import hashlib
import json
import os
import re
import tempfile
import time
from codecs import BOM_UTF8
from collections import deque
from collections.abc import Iterator
from itertools import groupby
from typing import Any, BinaryIO

from holdover.errors import HoldoverError, UsageError
from holdover.reports import Transfer
from holdover.store.sync import TRANSACTION_SECONDS
from holdover.system.atomic import flush_to_disk
from holdover.team import agentmemory, portable
from holdover.team.incoming import Incoming
from holdover.team.outgoing import Outgoing
from holdover.team.portable import BadRecord, Bundle

FORMAT = "holdover-export"
_HEADER = re.compile(rb'"type"\s*:\s*"%b"' % FORMAT.encode())


def write(outgoing: Outgoing, path: str) -> Transfer:
    """The file appears whole or not at all, and holds the store as it was at one moment."""
    db, target = outgoing.db, os.path.realpath(path)
    if target.startswith(os.path.realpath(db.path)) or (
        os.path.exists(target) and not os.path.isfile(target)
    ):
        raise UsageError(f"cannot export to {path}: it is the store itself, or not a regular file")
    try:
        with tempfile.TemporaryDirectory(prefix=".holdover-", dir=os.path.dirname(target)) as folder:
            partial = os.path.join(folder, "export")
            with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                with db.reading():
                    report = _write(file, outgoing)
                flush_to_disk(file)
            os.replace(partial, target)
    except OSError as error:
        raise HoldoverError(f"cannot write {path}: {error.strerror}") from error
    return report


def _write(file: BinaryIO, outgoing: Outgoing) -> Transfer:
    checksum, report = hashlib.sha256(), Transfer()

    def put(text: str) -> None:
        checksum.update(line := text.encode() + b"\n")
        file.write(line)

    put(json.dumps({"type": FORMAT, "version": portable.VERSION}))
    for item, events in outgoing.everything(report.errors):
        put(item.line())
        for event in events:
            put(event.line())
        report.count(portable.counted_as(item))
    put(json.dumps({"type": "end", "sha256": checksum.hexdigest()}))
    return report


def read(incoming: Incoming, path: str) -> Transfer:
    """The whole file is checked before anything is stored."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            raise BadRecord("it is not a regular file")
        with open(path, "rb") as file:
            # Loosely, so that a copy that was saved in another form is refused for that reason.
            if not _HEADER.search(file.read(1000).replace(b"\0", b"")):
                _store(incoming, agentmemory.read(file, incoming.db, incoming.config))
                return incoming.report
            reader = _Reader(file)
            try:
                for _, events in reader.bundles():
                    deque(events, maxlen=0)
            except BadRecord as error:
                raise BadRecord(f"line {reader.line}: {error}") from None
            _store(incoming, reader.bundles())
    except BadRecord as error:
        raise HoldoverError(f"cannot import {path}: {error}. Nothing was imported") from None
    except OSError as error:
        raise HoldoverError(f"cannot read {path}: {error.strerror}") from error
    return incoming.report


def _store(incoming: Incoming, bundles: Iterator[Bundle]) -> None:
    """In short transactions, so that hooks get their turn."""
    bundle = next(bundles, None)
    while bundle:
        with incoming.db.writing(durably=True):
            until = time.monotonic() + TRANSACTION_SECONDS
            while bundle and time.monotonic() < until:
                incoming.take(*bundle)
                bundle = next(bundles, None)
        time.sleep(0.005)


def _object(line: bytes) -> dict[str, Any]:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _as_written(line: bytes) -> bytes:
    """Git and editors on Windows change line ends."""
    return line[:-2] + b"\n" if line.endswith(b"\r\n") else line


class _Reader:
    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.line = 0
        self._item_line = 0

    def bundles(self) -> Iterator[Bundle]:
        for _, group in groupby(self._records(), lambda _: self._item_line):
            item = next(group)
            if isinstance(item, portable.Session):
                yield item, portable.numbered(item, group)  # noqa: B031
            elif isinstance(item, portable.Event) or next(group, None):  # noqa: B031
                raise BadRecord("an event must follow its session")
            else:
                yield item, ()

    def _records(self) -> Iterator[portable.Item | portable.Event]:
        self.file.seek(0)
        self.line, header = 1, _as_written(self.file.readline(1000).removeprefix(BOM_UTF8))
        if (fields := _object(header)).get("type") != FORMAT:
            raise BadRecord("it must be the header alone, in UTF-8; the file was changed after the export")
        if (version := fields.get("version")) != portable.VERSION:
            raise BadRecord(
                f"it is in format {version!r}, and this Holdover reads {portable.VERSION}; upgrade Holdover"
            )
        checksum = hashlib.sha256(header)
        while line := _as_written(self.file.readline(portable.LONGEST_RECORD + 2)):
            self.line += 1
            if len(line) > portable.LONGEST_RECORD:
                raise BadRecord("the record is over the limit of 64 MiB")
            if b'"end"' in line and (end := _object(line)).get("type") == "end":
                if end.get("sha256") != checksum.hexdigest():
                    raise BadRecord("the checksum does not match, so the file was changed or damaged")
                if self.file.read(1000).strip():
                    raise BadRecord("there is more after the last record")
                return
            if not line.endswith(b"\n"):
                break
            checksum.update(line)
            record = portable.parse(line)
            if not isinstance(record, portable.Event):
                self._item_line = self.line
            yield record
        raise BadRecord("the file is cut short")
