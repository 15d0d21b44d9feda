"""Whose words a prompt holds. Front ends, harnesses and other agents write into the user's turn as well.

Any agent can be run through any of them, so every prompt passes through here on its way into the store.
"""

from __future__ import annotations

from holdover.agents import tags
from holdover.lazy import pattern
from holdover.model import ONLY_PASTED, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# What a program tells the model, and what other agents do.
_INJECTED = pattern(
    tags.named(
        r"system[-_](?:reminder|instructions?|note|notification|context)|ide_\w{1,40}|local-command-\w{1,40}"
        r"|command-(?:name|message|args)|(?:user-prompt-submit|session-start)-hook|user-memory-input"
        r"|(?:task|bash|agent|subagent)[-_]notification|(?:teammate|agent|peer|cross-session)[-_]message"
        r"|codex_delegation|codex_internal_context|goal_context|hook_prompt|fork-boilerplate|scheduled-task"
        r"|(?:command|skill)-instruction|skill_content|in-app-browser-context|environment_(?:context|details)"
    )
)
_INJECTED_STARTS = (
    "Another Claude session sent a message",
    "A peer session sent a message",
    "A session-scoped Stop hook is now active",
    "Stop hook feedback:",
    "Operation stopped by hook",
)
# What the user has pasted or attached. Claude Code repeats a paste's id in its closing tag.
_PASTE = pattern(r'<pasted_content( id="[^"<>\n]{0,40}")?>')
_ATTACHED = pattern(tags.named(r"pasted[-_]text|terminal_context|context(?= ref=)|file(?= name=)"))
_WRAPPER = pattern(r"(?m)^</?(?:user[-_](?:request|query)|auto-slash-command)>$")
_REQUEST = pattern(r"(?m)^## My request(?: for \w{1,20})?:")
_LISTINGS = ("# Context from my IDE", "# Files mentioned by the user", "# In app browser")


def prompt(key: str, time: float, text: str, /, **data: Any) -> Event | None:
    """A prompt whose text is what was typed, with the rest in `pasted`. None if nothing is the user's."""
    text, pasted = split(text)
    if pasted:
        data["pasted"] = pasted
    return Event("prompt", key, time, text or ONLY_PASTED, data) if text or pasted else None


def split(text: str) -> tuple[str, str]:
    """What was typed, and what was pasted."""
    pasted: list[str] = []
    if "<" in text:
        text = _without_pastes(text, pasted)
        text = _WRAPPER.sub("", _without_attached(without_injected(text), pasted))
    text = text.strip()
    if text.startswith(_INJECTED_STARTS):
        return "", ""
    if "## My request" in text and (marks := list(_REQUEST.finditer(text))):
        if not text.startswith(_LISTINGS):
            pasted.insert(0, text[: marks[-1].start()])
        text = text[marks[-1].end() :].strip() or ("" if any(pasted) else "[file]")
    return text, "\n\n".join(filter(None, map(str.strip, pasted)))


def without_injected(text: str) -> str:
    return tags.without(text, _INJECTED)


def _without_pastes(text: str, pasted: list[str]) -> str:
    typed, start, at = [], 0, 0
    unclosed = False  # after one, only a tag with a line to itself is looked at: the search stays linear
    while opening := _PASTE.search(text, at):
        at = opening.end()
        alone = tags.stands_apart(opening) and text[at : at + 1] == "\n"
        if not alone and (unclosed or text[opening.start() - 1 : opening.start()] == "`"):
            continue
        closing = f"</pasted_content{opening[1] or ''}>"
        end = text.find(closing, at)
        if end < 0:
            end = text.find(closing := "</pasted_content>", at)
        if end < 0 and not alone:
            unclosed = True
            continue
        end = len(text) if end < 0 else end
        typed.append(text[start : opening.start()])
        pasted.append(text[at:end])
        start = at = end + len(closing)
    return "\n\n".join(filter(None, map(str.strip, [*typed, text[start:]])))


def _without_attached(text: str, pasted: list[str]) -> str:
    pasted += [text[opening.end() : closing.start()] for opening, closing in tags.blocks(text, _ATTACHED)]
    return tags.without(text, _ATTACHED)
