"""The records of a SQLite file, a page at a time. SQLite itself gives up at a bad header or a bad branch.

The format is described at https://www.sqlite.org/fileformat2.html.
"""

import os
import struct
from collections.abc import Iterator
from typing import Any, BinaryIO

MAGIC = b"SQLite format 3\0"
USUAL_SIZE = 4096
INDEX_BRANCH, TABLE_BRANCH, INDEX_LEAF, TABLE_LEAF = 2, 5, 10, 13
_INTEGER_WIDTHS = (0, 1, 2, 3, 4, 6, 8)
_BAD = (ValueError, LookupError, struct.error, OSError)

Cell = tuple[int | None, list[Any]]  # the row id, if it has one, and the values


class Pages:
    """`log` is the write-ahead log, whose committed pages take the place of the file's."""

    def __init__(self, file: BinaryIO, log: BinaryIO | None) -> None:
        self._file, self._log = file, log
        file.seek(0)
        header = file.read(18)
        size = int.from_bytes(header[16:])
        self.size = size if header.startswith(MAGIC) and size >= 512 and size.bit_count() == 1 else USUAL_SIZE
        self._logged = self._committed(log) if log else {}
        self.count = max([file.seek(0, os.SEEK_END) // self.size, *self._logged])

    def _committed(self, log: BinaryIO) -> dict[int, int]:
        found: dict[int, int] = {}
        uncommitted: dict[int, int] = {}
        end = log.seek(0, os.SEEK_END)
        log.seek(16)
        salt = log.read(8)
        for start in range(32, end - self.size - 23, self.size + 24):
            log.seek(start)
            number, commits, own_salt = struct.unpack(">II8s", log.read(16))
            if own_salt != salt:
                break
            uncommitted[number] = start + 24
            if commits:
                found |= {number: at for number, at in uncommitted.items() if number <= commits}
                uncommitted.clear()
        return found

    def read(self, number: int) -> bytes:
        """Empty if there is no such page, or the disk cannot read it."""
        file = self._log if self._log and number in self._logged else self._file
        try:
            file.seek(self._logged.get(number, (number - 1) * self.size))
            page = file.read(self.size)
        except OSError:
            return b""
        return page if len(page) == self.size else b""

    def tree(self, root: int, seen: set[int]) -> tuple[list[int], bool]:
        """A b-tree's pages, which are added to `seen`, and whether those are all of them."""
        found, whole, waiting = [], True, [root]
        while waiting:
            number = waiting.pop()
            try:
                kind, page, cells, last_child = self._open(number)
            except _BAD:
                whole = False
                continue
            if number in seen:
                whole = False
                continue
            seen.add(number)
            found.append(number)
            if kind in (INDEX_BRANCH, TABLE_BRANCH):
                waiting += [last_child, *(int.from_bytes(page[at : at + 4]) for at in reversed(cells))]
        return found, whole

    def cells(self, number: int) -> Iterator[Cell | None]:
        """A page's records, with None for each that is damaged."""
        try:
            kind, page, cells, _ = self._open(number)
        except _BAD:
            return
        for at in cells if kind != TABLE_BRANCH else ():
            try:
                yield self._cell(kind, page, at)
            except _BAD:
                yield None

    def _open(self, number: int) -> tuple[int, bytes, tuple[int, ...], int]:
        page, start = self.read(number), 100 if number == 1 else 0
        kind, _, count, _, _, last_child = struct.unpack_from(">BHHHBI", page, start)
        if kind not in (INDEX_BRANCH, TABLE_BRANCH, INDEX_LEAF, TABLE_LEAF):
            raise ValueError("not a b-tree page")
        pointers = start + (8 if kind in (INDEX_LEAF, TABLE_LEAF) else 12)
        return kind, page, struct.unpack_from(f">{count}H", page, pointers), last_child

    def _cell(self, kind: int, page: bytes, at: int) -> Cell:
        if kind == INDEX_BRANCH:
            at += 4  # the number of its child's page
        length, at = _varint(page, at)
        row_id, at = _varint(page, at) if kind == TABLE_LEAF else (None, at)
        most = self.size - 35 if kind == TABLE_LEAF else (self.size - 12) * 64 // 255 - 23
        least = (self.size - 12) * 32 // 255 - 23
        local = length if length <= most else least + (length - least) % (self.size - 4)
        local = local if local <= most else least
        payload = bytearray(page[at : at + local])
        following, chain = int.from_bytes(page[at + local : at + local + 4]), set()
        while len(payload) < length:
            more = self.read(following)
            if not more or following in chain:
                raise ValueError("a broken chain of overflow pages")
            chain.add(following)
            payload += more[4 : 4 + length - len(payload)]
            following = int.from_bytes(more[:4])
        if chain and following:
            raise ValueError("a chain of overflow pages without an end")
        return row_id, _values(bytes(payload))


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for end in range(at, at + 8):
        value = value << 7 | data[end] & 0x7F
        if data[end] < 0x80:
            return value, end + 1
    return value << 8 | data[at + 8], at + 9


def _values(payload: bytes) -> list[Any]:
    body, at = _varint(payload, 0)
    header_end = body
    values: list[Any] = []
    while at < header_end:
        code, at = _varint(payload, at)
        width = _INTEGER_WIDTHS[code] if code < 7 else 8 if code == 7 else max(code - 12, 0) // 2
        raw, body = payload[body : body + width], body + width
        if code >= 12:
            values.append(raw.decode() if code % 2 else raw)
        elif code == 7:
            values.append(struct.unpack(">d", raw)[0])
        else:
            values.append(int.from_bytes(raw, signed=True) if width else {0: None, 8: 0, 9: 1}[code])
    if body != len(payload) or not values:
        raise ValueError("the record does not fill its cell")
    return values
