"""The secret that clients must present."""

import os
import secrets
from collections.abc import Mapping
from dataclasses import dataclass

from holdover.errors import HoldoverError
from holdover.model import Record
from holdover.system.atomic import flush_to_disk

VARIABLES = ("HOLDOVER_SECRET", "AGENTMEMORY_SECRET")


@dataclass
class Secret(Record):
    """`source` is the variable or the file that holds it."""

    value: str
    source: str

    def __repr__(self) -> str:
        return f"Secret(source={self.source!r})"


def find(env: Mapping[str, str], data: str) -> Secret:
    """From the environment, or else from a file in the data folder, which is made on first use."""
    source = next((name for name in VARIABLES if env.get(name, "").strip()), os.path.join(data, "secret"))
    value = (env[source] if source in VARIABLES else _read_or_make(source)).strip()
    if not (value.isascii() and value.isprintable()):
        raise HoldoverError(f"the secret in {source} cannot be sent in a header: use printable ASCII only")
    return Secret(value, source)


def _read_or_make(path: str) -> str:
    try:
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        with open(
            path, "a+", encoding="latin-1", opener=lambda name, flags: os.open(name, flags, 0o600)
        ) as file:
            file.seek(0)
            if not file.readline().strip():
                file.truncate(0)
                file.write(secrets.token_urlsafe(32) + "\n")
                flush_to_disk(file)
            file.seek(0)
            return file.readline()  # of two servers that start at once, both take the first line
    except OSError as error:
        raise HoldoverError(f"cannot use the secret in {path}: {error.strerror}") from error
