"""Made-up secrets and look-alikes in their settings, and what the store would keep of each."""

import base64
import json
import re
import string
import uuid
from pathlib import Path

from benchmarks import public
from holdover.agents.base import Reading
from holdover.model import Event
from holdover.store.clean import clean_data, clean_text

FOLDER = Path(__file__).resolve().parents[1] / "tests" / "redact"
PIECE = 8  # so many characters of a secret in a row are a leak
_ALPHANUMERIC = string.ascii_letters + string.digits
_GENERATORS = {
    "M": lambda chance: "".join(chance.choices(_ALPHANUMERIC, k=32)),
    "S": lambda chance: "".join(chance.choices(_ALPHANUMERIC, k=24)),
    "H": lambda chance: chance.randbytes(16).hex(),
    "C": lambda chance: chance.randbytes(20).hex(),
    "B": lambda chance: base64.b64encode(chance.randbytes(32)).decode(),
    "U": lambda chance: str(uuid.UUID(bytes=chance.randbytes(16), version=4)),
}


def load(name):
    """The rules were fitted to the "open" and the "held_out" set, and not to the "second"."""
    lines = (FOLDER / f"settings_{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def stored(sample):
    if sample["kind"] == "output":
        event = Event("command", "", 0, sample["command"])
        event.text = clean_text(event)
        return clean_data({"output": sample["text"]}, event)["output"]
    return clean_text(Event(sample["kind"], "", 0, sample["text"]))


def is_wrong(sample):
    """Whether any piece of a secret is kept, or anything at all is redacted in a look-alike."""
    kept, value = stored(sample), sample["value"]
    if not sample["secret"]:
        return kept.strip() != sample["text"].strip()
    around = sample["text"].replace(value, " ")
    pieces = (value[at : at + PIECE] for at in range(max(1, len(value) - PIECE + 1)))
    return value in kept or any(piece in kept and piece not in around for piece in pieces)


def said_in(home):
    """The distinct prompts and replies of the sessions in a HOME."""
    events = (
        event
        for agent, source, head in public.transcripts(home)
        for event in agent.reader.read(source, Reading(head))
    )
    return sorted({event.text for event in events if event.kind in ("prompt", "reply")})


def expand(line, chance):
    """The text and the expected result for a line of secrets.txt or readable.txt.

    ⟦…⟧ marks what must go and ¶ is a line break. § and a letter stand for a generated value: M and S of
    mixed case, H in hex, C like a commit, B in base64, U a UUID.
    """
    line = re.sub("§(.)", lambda found: _GENERATORS[found[1]](chance), line).replace("¶", "\n")
    return re.sub("[⟦⟧]", "", line), re.sub("⟦.*?⟧", "[redacted]", line)
