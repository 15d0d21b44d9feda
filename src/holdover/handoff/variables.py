"""The contacts' variables for a process that no shell has given them to, such as the timer's."""

from __future__ import annotations

import os

from holdover.config import Places


def path(places: Places) -> str:
    return os.path.join(places.data, "contacts.env")


def saved(places: Places, name: str) -> str:
    """The last value that the file has for `name`, in lines of NAME=value. Raises OSError."""
    try:
        with open(path(places), "rb") as file:
            content = file.read()
    except FileNotFoundError:
        return ""
    encoding = "utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"  # PowerShell's >
    found = ""
    for line in content.decode(encoding, "replace").splitlines():
        key, _, value = line.partition("=")
        if key.split() in ([name], ["export", name]):
            found = value.strip()
    return found[1:-1] if found.startswith(("'", '"')) and found[-1] == found[0] else found
