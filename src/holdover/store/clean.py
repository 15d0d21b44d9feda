"""What is taken out of an event before it is stored: secrets, terminal controls, bulk, and our own output."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from holdover.agents import tags
from holdover.digest import shell
from holdover.digest.outputs import error_lines
from holdover.lazy import pattern
from holdover.model import Event
from holdover.redact import outputs, redact, redact_excerpt
from holdover.redact.answers import asks_for_secret, redact_answer
from holdover.redact.excerpt import GAP
from holdover.redact.values import LONG_RUN
from holdover.system.text import printable

OUTPUT_END = 2000  # characters kept at each end of a command's output
FILE_END = 300  # the same for a command that only prints files
ERRORS_KEPT = 4000  # characters of error lines from between the ends, if the command failed
ERRORS_SOUGHT = 50_000  # how far from each end they are looked for
LONGEST_ERROR = 500
COMMAND_END = 2000
SHORT = 200

_OWN_BLOCK = pattern(r"(?s)(?:<|&lt;)holdover-brief\b.*?(?:(?:<|&lt;)/holdover-brief(?:>|&gt;)|\Z)")
_OWN_TAGS = pattern(tags.named("holdover-brief"))
_OWN_CUT_SHORT = pattern(r"(?ms)^<holdover-brief>(?:\n|Recorded history|Facts checked).*")
_PGPASS = pattern(r"(?m)^((?:[^:\s]*:){4}).+")
_OWN_TOOL = pattern(r"(?:mcp[_ ]+)?holdover[_. ]")
# A command that prints a secret has one of these in it.
_NOUNS = (
    "pass",
    "token",
    "secret",
    "_key",
    ".key",
    "-key",
    "vault",
    "op read",
    "op item",
    "openssl rand",
    "pwgen",
)
# These name a secret to find its file, test it or send it.
_NEVER_PRINT = ("cd", "git", "ls", "find", "fd", "pytest", "curl", "wget")
_PICKERS = ("grep", "egrep", "rg", "sed", "awk", "yq")


@lru_cache(1024)
def _short(text: str) -> str:
    """Folders, paths and commands come back again and again."""
    return redact(printable(text))


def scrub(value: Any) -> Any:
    """`value` with every string in it fit to store."""
    if isinstance(value, str):
        if len(value) < len(LONG_RUN) and value.isascii() and value.replace("-", "").isalnum():
            return value  # a word or an id: too short for a token, and with no room for a name beside it
        return _short(value) if len(value) <= SHORT else redact(printable(value))
    if isinstance(value, list):
        return [scrub(item) for item in value]
    if isinstance(value, dict):
        return {printable(name): scrub(item) for name, item in value.items()}
    return value


def clean_text(event: Event) -> str:
    if not event.text:
        return ""
    text = printable(event.text)
    if "holdover-brief" in text:
        text = (
            _without_briefs(text) if event.kind in ("prompt", "reply") else _OWN_BLOCK.sub("", text).strip()
        )
    elif len(event.text) <= SHORT:
        return _short(event.text)
    return (
        redact_excerpt(text, COMMAND_END, COMMAND_END) if event.kind in ("command", "tool") else redact(text)
    )


def _without_briefs(said: str) -> str:
    """A mention of our tag stays, with all that follows it."""
    return _OWN_CUT_SHORT.sub("", tags.without(said, _OWN_TAGS)).strip()


def clean_data(data: dict[str, Any], event: Event) -> dict[str, Any]:
    """`data` as it is to be added to `event`, whose text is clean."""
    cleaned = {name: scrub(value) for name, value in data.items() if name != "output"}
    if "holdover-brief" in cleaned.get("pasted", ""):
        cleaned["pasted"] = _without_briefs(cleaned["pasted"])
    answer = cleaned.get("answer")
    if (
        isinstance(answer, str)
        and answer not in event.data.get("options", ())
        and asks_for_secret(event.text)
    ):
        cleaned["answer"] = redact_answer(answer)
    output = data.get("output")
    if isinstance(output, str) and "pgpass" in event.text:
        output = _PGPASS.sub(r"\1[redacted]", output)
    if isinstance(output, str) and output.strip() and not _is_own(event):
        if "holdover-brief" in output:
            output = _OWN_BLOCK.sub("", output)
        end = FILE_END if len(output) > 2 * FILE_END and shell.prints_files(event.text) else OUTPUT_END
        if data.get("exit") and end == OUTPUT_END:
            cleaned["output"] = _ends_and_errors(printable(output)).rstrip()
        else:
            cleaned["output"] = redact_excerpt(printable(output), end, end).rstrip()
        if event.kind == "command":
            cleaned["output"] = _without_printed_secrets(cleaned["output"], event.text)
    return cleaned


def _ends_and_errors(output: str) -> str:
    """The error that is searched for later is often in the middle of a build's or a test run's output."""
    if len(output) <= 2 * (OUTPUT_END + len(GAP)) + ERRORS_KEPT:
        return redact(output)
    ends = redact_excerpt(output, OUTPUT_END, OUTPUT_END)
    # Redacted before lines are picked, since a secret may be known only by the lines around it.
    lines = dict.fromkeys(redact_excerpt(output, ERRORS_SOUGHT, ERRORS_SOUGHT).split("\n"))
    kept, room = set(), ERRORS_KEPT
    for line in error_lines([line for line in lines if len(line) <= LONGEST_ERROR]):
        if len(line) < room and line not in ends:
            kept.add(line)
            room -= len(line) + 1
    middle = "\n".join(line for line in lines if line in kept)
    return ends.replace(GAP, GAP + middle + GAP, 1) if middle else ends


def _without_printed_secrets(output: str, command: str) -> str:
    if not any(map(command.lower().__contains__, _NOUNS)):
        return output
    programs = shell.programs(command)
    if any(outputs.prints_secret(words) for words in programs if words[0] not in _NEVER_PRINT + _PICKERS):
        return outputs.redact_output(output, command)
    if any(outputs.picks_secret(words) for words in programs if words[0] in _PICKERS):
        return outputs.redact_picked(output, command)
    return output


def _is_own(event: Event) -> bool:
    if "holdover" not in event.text:
        return False
    if event.kind == "tool":
        return bool(_OWN_TOOL.match(event.text))
    return any(words[0] == "holdover" for words in shell.programs(event.text))
