"""Reading a user's settings file as text, byte for byte."""

from __future__ import annotations

import os

from holdover.errors import HoldoverError

MAX_BYTES = 16 * 2**20


def read(path: str) -> str | None:
    """None if there is no such file. A byte-order mark and line ends stay in the text."""
    if os.path.exists(path) and not os.path.isfile(path):
        raise HoldoverError(f"{path} is not a regular file")
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise HoldoverError(f"cannot read {path}: {error.strerror}") from error
    if len(content) > MAX_BYTES:
        raise HoldoverError(f"{path} is over {MAX_BYTES >> 20} MiB, too large for a settings file")
    try:
        if b"\0" not in content:
            return content.decode()
    except UnicodeError:
        pass
    raise HoldoverError(f"{path} is not UTF-8 text; save it as UTF-8")
