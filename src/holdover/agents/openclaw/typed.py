"""Telling a person's words from what OpenClaw puts in their turn."""

from __future__ import annotations

from holdover.lazy import pattern

# A labelled block about the sender or the chat: fenced JSON, or else a paragraph.
_METADATA = pattern(
    r"(?ms)^[^\n]{1,120}(?:\(untrusted[^()\n]{0,60}\):|⟦openclaw:ctx⟧)[ \t]*\n"
    r"(?:```json\n.*?(?:^```[ \t]*$|\Z)|.*?(?:\n\n|\Z))"
)
_TRAILING = pattern(r"(?ms)^(?:Untrusted context \(metadata[^\n]*|Context: ⟦openclaw:ctx⟧)$.*")
_INTERNAL = pattern(
    r"(?s)<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>.*?(?:<<<END_OPENCLAW_INTERNAL_CONTEXT>>>|\Z)"
    r"|(?:(?:Context:|Untrusted context \(metadata[^\n]{0,80})\n)?"
    r"<active_memory_plugin>.*?(?:</active_memory_plugin>|\Z)"
)
_LEADING = pattern(
    r"(?:\s*(?:System(?: \(untrusted\))?: \[[^\n]*"
    r"|\[[A-Za-z]{3} \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]{0,40}\]))*"
)
_UNPROMPTED = (
    "[OpenClaw heartbeat",
    "[OpenClaw cron",
    "Read HEARTBEAT.md if it exists",
    "Follow the heartbeat monitor",
    "Run the following periodic tasks",
    "A new session was started via /new or /reset",
    "Pre-compaction memory flush",
)
_RUNTIME = ("[OpenClaw ", "[System Message]", "[Inter-session message]", "OpenClaw runtime context")


def unwrapped(text: str) -> str:
    text = _TRAILING.sub("", _INTERNAL.sub("", text))
    text = _METADATA.sub("", _LEADING.sub("", text, 1))
    return _LEADING.sub("", text, 1).strip()


def is_unprompted(words: str) -> bool:
    """Whether they begin a turn that nobody asked for."""
    return words.startswith(_UNPROMPTED)


def is_openclaws(words: str) -> bool:
    return words.startswith(_UNPROMPTED + _RUNTIME)
