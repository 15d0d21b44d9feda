"""Turning a fuzzer's bytes into changes to real records. Raw bytes would seldom get past the JSON parser."""

import json
import sqlite3
from contextlib import closing

ODD = [
    None,
    True,
    0,
    -1,
    1.5,
    1e308,
    2**70,
    float("nan"),
    float("inf"),
    "",
    " ",
    "\0",
    "\ud83c",
    "\x1b[2J",
    "x" * 5000,
    "9999-12-31T23:59:59Z",
    [],
    [None],
    [[]],
    ["a"],
    [{}],
    {},
    {"type": []},
    {"text": 1},
]


class Choices:
    def __init__(self, data):
        self.data = data

    def take(self, count):
        taken, self.data = self.data[:count], self.data[count:]
        return taken

    def below(self, limit):
        return int.from_bytes(self.take(1 if limit <= 256 else 2)) % limit

    def pick(self, options):
        return options[self.below(len(options))]

    def text(self):
        return self.take(self.below(60)).decode(errors="surrogateescape")


def changed(value, choices):
    """A copy with one part replaced by an odd value, by text, or by another part."""
    top = [json.loads(json.dumps(value))]
    places = list(_places(top))
    (holder, key), (other, other_key) = choices.pick(places), choices.pick(places)
    match choices.below(5):
        case 0 if isinstance(holder, dict):
            del holder[key]
        case 1:
            holder[key] = choices.text()
        case 2:
            holder[key] = json.loads(json.dumps(other[other_key]))
        case _:
            holder[key] = json.loads(json.dumps(choices.pick(ODD)))
    return top[0]


def _places(holder):
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from _places(holder[key])


def changed_text(text, choices):
    try:
        return json.dumps(changed(json.loads(text), choices))
    except ValueError:
        return choices.text().encode(errors="replace").decode()


def change_file(path, choices):
    if path.suffix in (".db", ".sqlite"):
        return _change_database(path, choices)
    lines = path.read_text().split("\n") if path.suffix == ".jsonl" else [path.read_text()]
    while choices.data:
        index = choices.below(len(lines))
        lines[index] = changed_text(lines[index], choices)
    return path.write_text("\n".join(lines))


def _change_database(path, choices):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        sql = (
            "SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE TABLE%' AND sql NOT LIKE '%WITHOUT ROWID%'"
        )
        cells = [
            (table, row[0], column[0], value)
            for (table,) in db.execute(f"{sql} AND name NOT LIKE '%fts%'").fetchall()
            for rows in [db.execute(f'SELECT rowid, * FROM "{table}"')]
            for row in rows
            for column, value in zip(rows.description[1:], row[1:], strict=True)
            if value is not None
        ]
        while choices.data:
            table, row, column, value = choices.pick(cells)
            is_json = isinstance(value, str) and value.startswith(("{", "["))
            new = changed_text(value, choices) if is_json else choices.pick([*ODD, b"\xff"])
            try:
                db.execute(f'UPDATE "{table}" SET "{column}" = ? WHERE rowid = ?', (new, row))
            except (sqlite3.Error, OverflowError, UnicodeError):
                continue  # the agent could not have stored that either
