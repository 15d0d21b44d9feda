"""TOML, for tables of our own that stand under headers of their own."""

from __future__ import annotations

import json
import tomllib
from typing import Any

from holdover.agents.setup.spans import newline
from holdover.agents.wired import lookup

Table = tuple[str, ...]


def load(text: str) -> Any:
    try:
        return tomllib.loads(text, parse_float=str)  # a nan would equal nothing
    except tomllib.TOMLDecodeError as error:  # its own message may quote the file
        raise ValueError(f"it is not valid TOML ({str(error).rpartition('(')[2]}") from None


def put(text: str, keys: tuple[Any, ...], value: Any) -> str:
    end = newline(text)
    if isinstance(keys[-1], int):  # a table is added to a list of them
        keys, value = keys[:-1], [value]
        if lookup(load(text), *keys) == []:  # `name = []` cannot stand beside `[[name]]`
            text = drop(text, keys)
    if isinstance(value, dict) or _is_table_list(value):
        tables = "".join(line + end for line in _tables(keys, value))  # each begins with a blank line
        if not text:
            return tables.removeprefix(end)
        return text + tables if text.endswith("\n") else text + end + tables
    lines = _lines(text)
    own = [n for n, (table, line) in enumerate(lines) if table == keys[:-1] and _says_something(line)]
    same = [n for n in own if _name(lines[n][1]) == keys[-1]]
    new = [line for _, line in lines]
    if same:
        new[same[0]] = _pair(keys[-1], value) + end
    else:
        new[own[-1]] = new[own[-1]].rstrip("\r\n") + end + _pair(keys[-1], value) + end
    return "".join(new)


def drop(text: str, keys: tuple[Any, ...]) -> str:
    kept: list[str] = []
    number = -1  # of the table that a line is in, if the keys end in an index
    for table, line in _lines(text):
        if isinstance(keys[-1], int):
            number += _header(line) == keys[:-1]
            ours = table == keys[:-1] and number == keys[-1]
        else:
            ours = table[: len(keys)] == keys or (table, _name(line)) == (keys[:-1], keys[-1])
        if not (ours and _says_something(line)):
            kept.append(line)
        elif _header(line) and kept and not kept[-1].strip():
            kept.pop()
    return "".join(kept)


def has_comments(text: str, keys: tuple[Any, ...]) -> bool:
    """`drop` keeps whole-line comments, so they matter only if the file itself is to go."""
    return not keys and any(line.lstrip().startswith("#") for line in text.split("\n"))


def _is_table_list(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _tables(keys: Table, value: Any) -> list[str]:
    lines, name = [], ".".join(keys)
    if _is_table_list(value):
        for table in value:
            lines += ["", f"[[{name}]]", *(_pair(key, item) for key, item in table.items())]
        return lines
    inner = [key for key, item in value.items() if isinstance(item, dict) or _is_table_list(item)]
    if pairs := [_pair(key, item) for key, item in value.items() if key not in inner]:
        lines = ["", f"[{name}]", *pairs]
    for key in inner:
        lines += _tables((*keys, key), value[key])
    return lines


def _pair(key: str, value: Any) -> str:
    return f"{key} = {json.dumps(value, ensure_ascii=False)}"


def _lines(text: str) -> list[tuple[Table, str]]:
    """Each line, and the table that it is in."""
    found: list[tuple[Table, str]] = []
    table: Table = ()
    *ended, last = text.split("\n")
    for line in [*(line + "\n" for line in ended), last]:
        table = _header(line) or table
        found.append((table, line))
    return found


def _header(line: str) -> Table:
    try:
        value = tomllib.loads(line) if line.lstrip().startswith("[") else {}
    except tomllib.TOMLDecodeError:  # a row of a long array
        return ()
    keys = []
    while isinstance(value, dict) and value:
        ((key, value),) = value.items()
        keys.append(key)
    return tuple(keys)


def _name(line: str) -> str:
    return line.partition("=")[0].strip().strip("\"'")


def _says_something(line: str) -> bool:
    return line.strip()[:1] not in ("", "#")
