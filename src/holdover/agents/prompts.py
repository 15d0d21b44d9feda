"""Whose words a prompt holds. Front ends, harnesses and other agents write into the user's turn as well.

Any agent can be run through any of them, so every prompt passes through here on its way into the store.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from holdover.agents import tags
from holdover.agents.templates import Template
from holdover.lazy import pattern
from holdover.model import ONLY_PASTED, Event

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
_PASTE_END = pattern(r'</pasted_content(?: id="[^"<>\n]{0,40}")?>')
_ATTACHED = pattern(tags.named(r"pasted[-_]text|terminal_context|context(?= ref=)|(?<=/)context"))
_WRAPPER = pattern(r"(?m)^</?(?:user[-_](?:request|query)|auto-slash-command)>$")
_REQUEST = pattern(r"(?m)^## My request(?: for \w{1,20})?:")
# OpenCode puts a skill's text first, then this, then the arguments.
_SKILL_END = pattern(r"\nBase directory for this skill: (.*)\nRelative paths in this skill .*")
_LISTINGS = ("# Context from my IDE", "# Files mentioned by the user", "# In app browser")


def prompt(key: str, time: float, text: str, /, **data: Any) -> Event | None:
    """A prompt whose text is what was typed, with the rest in `pasted`. None if nothing is the user's."""
    text, pasted = split(text)
    if pasted := "\n\n".join(filter(None, [data.pop("pasted", ""), pasted])):
        data["pasted"] = pasted
    return Event("prompt", key, time, text or ONLY_PASTED, data) if text or pasted else None


def command(key: str, time: float, name: str, arguments: str) -> Event:
    """A slash command. Its arguments are the user's words, and the template that they go into is not."""
    if arguments:
        return Event("prompt", key, time, arguments, {"command": name})
    return Event("tool", key, time, name, {"request": True})


def unexpanded(event: Event, templates: Iterable[Template]) -> Event:
    """A prompt as the slash command that it was made from, if any."""
    if skill := _SKILL_END.search(event.text):
        name = skill[1].rstrip("/\\").replace("\\", "/").rpartition("/")[2]
        return command(event.key, event.time, f"/{name}", event.text[skill.end() :].strip())
    for template in templates:
        if (arguments := template.arguments(event.text.strip())) is not None:
            return command(event.key, event.time, template.name, arguments)
    return event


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
    last = {closing[0]: closing.start() for closing in _PASTE_END.finditer(text)}
    while opening := _PASTE.search(text, at):
        at = opening.end()
        possible = (f"</pasted_content{opening[1] or ''}>", "</pasted_content>")
        closing = next((tag for tag in possible if last.get(tag, 0) >= at), "")
        alone = tags.stands_apart(opening) and text[at : at + 1] == "\n"
        if not alone and (not closing or text[opening.start() - 1 : opening.start()] == "`"):
            continue  # it is only mentioned
        end = text.find(closing, at) if closing else len(text)
        typed.append(text[start : opening.start()])
        pasted.append(text[at:end])
        start = at = end + len(closing)
    return "\n\n".join(filter(None, map(str.strip, [*typed, text[start:]])))


def _without_attached(text: str, pasted: list[str]) -> str:
    pasted += [text[opening.end() : closing.start()] for opening, closing in tags.blocks(text, _ATTACHED)]
    return tags.without(text, _ATTACHED)
