"""SKILL.md, in the Agent Skills format."""

from __future__ import annotations

import json
import re
import unicodedata

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from holdover.errors import UsageError
from holdover.redact import redact
from holdover.system.text import printable

MAX_NAME, MAX_DESCRIPTION, MAX_TEXT = 64, 1024, 100_000
MAX_BYTES = 2**20  # no more is read of a file
_KEYED = re.compile(r"(?m)^(?:name|description):")
_FRONT = re.compile(r"---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d")  # no folder can have such a name on Windows


def slug(text: str) -> str:
    """`text` as lower-case words joined by hyphens."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return "-".join(re.findall("[a-z0-9]+", plain.lower()))


def checked_name(name: str) -> str:
    made = slug(name)
    if not 0 < len(made) <= MAX_NAME or _DEVICE.fullmatch(made) or re.search(r"[/\\]", name):
        raise UsageError(
            f"{name[:80]!r} cannot name a skill; use up to {MAX_NAME} Latin letters, digits and hyphens, "
            "as in release-to-staging"
        )
    if redact(name) != name:
        raise UsageError("the skill's name looks like a secret; choose another")
    return made


def compose(name: str, description: str, body: str) -> str:
    description, body = " ".join(cleaned(description).split()), cleaned(body).strip()
    # A JSON string is a YAML string too, whatever it holds.
    quoted = json.dumps(description, ensure_ascii=False)
    # Bare, YAML would read a name such as 404 or null as something other than text.
    bare = "-" in name and name[0].isalpha()
    return f"---\nname: {name if bare else json.dumps(name)}\ndescription: {quoted}\n---\n\n{body}\n"


def inert(text: str) -> str:
    """An agent may run whatever follows !` or ```! in a skill, as it loads it."""
    return text.replace("!`", "! `").replace("```!", "``` !")


def cleaned(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise UsageError(f"a skill may have at most {MAX_TEXT:,} characters; this one has {len(text):,}")
    return redact(printable(text.removeprefix("\ufeff")))


def decoded(content: bytes, source: str) -> str:
    if len(content) >= MAX_BYTES:
        raise UsageError(f"a skill may have at most {MAX_TEXT:,} characters; {source} has more")
    try:
        return cleaned(content.decode())
    except UnicodeError:
        raise UsageError(f"{source} is not UTF-8 text; save it as UTF-8") from None


def parts(description: str, text: str) -> tuple[str, str]:
    """The description and the body of a new skill, whose `text` may be a whole SKILL.md."""
    front, body = split(cleaned(text))
    if not front and (unread := _FRONT.match(body)) and _KEYED.search(unread[1]):
        raise UsageError("the skill's front matter is not valid YAML; put its description in quotes")
    if not (description := description.strip() or str(front.get("description") or "")):
        raise UsageError(
            "a skill needs a description of when to use it: --description, or in its front matter"
        )
    return description, body


def split(text: str) -> tuple[dict[object, object], str]:
    """The front matter, empty if there is none that can be read, and the body."""
    found = _FRONT.match(text)
    try:
        front = YAML(typ="safe", pure=True).load(found[1]) if found else None
    except (YAMLError, RecursionError, ValueError):
        front = None
    return (front, text[found.end() :].strip()) if found and isinstance(front, dict) else ({}, text.strip())


def check(name: str, text: str) -> str:
    """The description, if the agents can load this text as the skill `name`."""
    front, body = split(text)
    description = front.get("description")
    if front.get("name") != name:
        raise UsageError(f"the skill must open with valid YAML between --- lines, with `name: {name}` in it")
    if not isinstance(description, str) or not description.strip():
        raise UsageError("a skill needs a description, which tells an agent when to use it")
    if len(description) > MAX_DESCRIPTION:
        raise UsageError(f"a skill's description may have at most {MAX_DESCRIPTION:,} characters")
    if not body:
        raise UsageError("a skill needs a body: the steps to follow")
    if len(text) > MAX_TEXT:
        raise UsageError(f"a skill may have at most {MAX_TEXT:,} characters; this one has {len(text):,}")
    return description.strip()
