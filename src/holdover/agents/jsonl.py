"""JSON Lines files that may be damaged, huge or still growing."""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any

from holdover.agents.base import Reading, Source
from holdover.agents.values import unix_time
from holdover.model import Event
from holdover.system.bulk_json import CODEC

MAX_RECORD = 64 * 2**20
MAX_DEPTH = 200
_PROOF = 1024  # bytes at each end of what was read that must be unchanged
_BUFFER = 2**16
_PADDING = b"\0\xef\xbb\xbf \t\r\n"
_decode = json.JSONDecoder(strict=False).raw_decode
# What a reader raises on a record whose fields have unexpected types.
MISSHAPEN = (AttributeError, LookupError, TypeError, ValueError)


class Unreadable(ValueError):
    """A line is no record; the message says why."""


def open_bytes(path: str) -> IO[bytes]:
    if not path.endswith(".zst"):
        return open(path, "rb", buffering=_BUFFER)
    from holdover.agents.compressed import open_zstd  # late: a hook seldom needs Zstandard

    return open_zstd(path)


def parse(line: bytes) -> dict[str, Any] | None:
    """The record on a line; None if the line is blank."""
    record: dict[str, Any] | None = CODEC.attempt(line)
    if type(record) is not dict:
        record = _parse_leniently(line)
    if record and len(line) > 2 * MAX_DEPTH and _openers(line) > MAX_DEPTH and _too_deep(record):
        raise Unreadable(f"nested more than {MAX_DEPTH} levels deep")
    return record


def _parse_leniently(line: bytes) -> dict[str, Any] | None:
    if line[:1] != b"{":
        if not line.strip(_PADDING) and b"\0" not in line:
            return None
        line = line.lstrip(_PADDING)
    text = line.decode("utf-8", "replace")
    try:
        record, end = _decode(text)
    except RecursionError:
        raise Unreadable(f"nested more than {MAX_DEPTH} levels deep") from None
    except ValueError:
        raise Unreadable("not JSON") from None
    if end < len(text) - 1 and text[end:].strip("\0 \t\r\n"):
        raise Unreadable("not JSON")
    if not isinstance(record, dict):
        raise Unreadable("not a JSON object")
    return record


def _openers(line: bytes) -> int:
    """Deleting them is several times quicker than `count`, but makes a copy."""
    if len(line) > _BUFFER:
        return line.count(b"{") + line.count(b"[")
    return len(line) - len(line.replace(b"{", b"").replace(b"[", b""))


def _too_deep(record: dict[str, Any]) -> bool:
    level: list[Any] = [record]
    for _ in range(MAX_DEPTH):
        children = (child for item in level for child in (item.values() if isinstance(item, dict) else item))
        level = [child for child in children if isinstance(child, dict | list)]
        if not level:
            return False
    return True


def _salvage(line: bytes) -> dict[str, Any] | None:
    """A whole record that was appended to a torn one, on the same line."""
    starts = [line.rfind(b"\0") + 1]
    opening = line[: line.find(b":") + 1]
    if opening.startswith(b'{"') and len(opening) < 40:
        starts.append(line.rfind(opening))
    for start in starts:
        if start > 0:
            try:
                return parse(line[start:])
            except Unreadable:
                continue
    return None


def _pass_over(file: IO[bytes], line: bytes) -> bool:
    """Go to the end of an overlong line; false if the file ends first."""
    while line and not line.endswith(b"\n"):
        line = file.readline(2**20)
    return bool(line)


def records(source: Source, reading: Reading) -> Iterator[dict[str, Any]]:
    """The records after those already read. `reading.state["line"]` is the number of the current one."""
    state = reading.state
    with open_bytes(source.path) as file:
        offset, number = state.get("offset", 0), state.get("line", 0)
        file.seek(offset)
        unended = state.get("unended", False)  # the last record was whole, but its newline was still to come
        while line := file.readline(MAX_RECORD + 2):
            ended = line.endswith(b"\n")
            here = number if unended else number + 1
            record = None
            if len(line) > MAX_RECORD + 1:
                if not _pass_over(file, line):
                    break
                ended = True
                reading.skip(here, "longer than 64 MiB")
            else:
                try:
                    record = parse(line)
                except Unreadable as error:
                    if not ended:
                        break  # still being written
                    reading.skip(here, str(error))
                    record = _salvage(line)
                if record is None and not ended:
                    break
            number, unended = here, not ended
            offset = offset + len(line) if len(line) <= MAX_RECORD else file.tell()
            if record is not None:
                state["line"] = number
                yield record
        state.update(offset=offset, line=number, unended=unended, size=source.size)
        if not source.path.endswith(".zst"):
            state["proof"] = _proof(file, offset)


def events(
    source: Source, reading: Reading, convert: Callable[[dict[str, Any]], Iterable[Event]]
) -> Iterator[Event]:
    """Each new record's events. A record that `convert` cannot make sense of is counted and passed over."""
    for record in records(source, reading):
        try:
            yield from convert(record)
        except MISSHAPEN:
            reading.skip(reading.state["line"], "a record of an unexpected shape")


def tolerantly(found: Iterable[Event], reading: Reading) -> Iterator[Event]:
    """The events of one record of a `document`, as far as it makes sense. They must be made lazily."""
    try:
        yield from found
    except MISSHAPEN:
        reading.skip(None, "a record of an unexpected shape")


def _proof(file: IO[bytes], offset: int) -> list[int]:
    file.seek(0)
    start = file.read(min(offset, _PROOF))
    file.seek(max(0, offset - _PROOF))
    return [os.fstat(file.fileno()).st_ino, zlib.crc32(file.read(min(offset, _PROOF)), zlib.crc32(start))]


def has_only_grown(source: Source, state: dict[str, Any]) -> bool:
    if "proof" not in state or source.size <= state["size"]:
        return False
    with open(source.path, "rb") as file:
        return bool(_proof(file, state["offset"]) == state["proof"])


def first_records(path: str, most: int | None = None) -> Iterator[dict[str, Any]]:
    """The readable records from a file's start, for a quick look."""
    with open_bytes(path) as file:
        while most != 0 and (line := file.readline(MAX_RECORD + 2)):
            most = most and most - 1
            if len(line) > MAX_RECORD + 1:
                _pass_over(file, line)
                continue
            try:
                if record := parse(line):
                    yield record
            except Unreadable:
                continue


def is_all_unreadable(path: str) -> bool:
    """Whether it has whole lines, and no record. A first line that is still being written does not count."""
    lines = tail(path).rpartition(b"\n")[0]
    return bool(lines.strip(_PADDING)) and not any(first_records(path))


def document(path: str, list_key: str = "") -> dict[str, Any]:
    """A file that is one record. With `list_key` it may be a list, which is then put under that key."""
    with open(path, "rb") as file:
        content = file.read(MAX_RECORD + 1)
    if len(content) > MAX_RECORD:
        raise OSError("it is one record, and longer than 64 MiB")
    if list_key and (bare := content.lstrip(_PADDING)).startswith(b"["):
        content = b'{"%s": %s}' % (list_key.encode(), bare)
    try:
        return parse(content) or {}
    except Unreadable as error:
        raise OSError(f"it is {error}") from None


def tail(path: str, size: int = 2**16) -> bytes:
    with open(path, "rb") as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - size))
        return file.read(size)


def last_time(path: str) -> float:
    """The latest "timestamp" near a file's end, or else the time when it was last written."""
    with open(path, "rb") as file:
        stat = os.fstat(file.fileno())
        for size in (4096, 2**18):
            file.seek(max(0, stat.st_size - size))
            end = file.read(size)
            if size < stat.st_size:
                # Only whole records count: part of one may show nothing but times from a tool's output.
                end = end.partition(b"\n")[2]
            pieces = end.split(b'"timestamp":')[1:]
            stamps = (piece[:40].lstrip(b' "').partition(b'"')[0].decode("latin-1") for piece in pieces)
            if latest := unix_time(max((stamp for stamp in stamps if stamp[4:5] == "-"), default="")):
                return latest
    return stat.st_mtime


def last_folder(path: str) -> str | None:
    """The last "cwd" near a file's end that is a path. Inside a record's text the marks would be escaped."""
    for size in (4096, 2**18):
        rest = end = tail(path, size)
        while b'"cwd":' in rest:
            rest, _, after = rest.rpartition(b'"cwd":')
            try:
                folder, _ = _decode(after[:4096].decode("utf-8", "replace").lstrip())
            except (ValueError, RecursionError):
                continue
            if isinstance(folder, str) and not folder.startswith("file:"):
                return folder
        if len(end) < size:
            break
    return None
