"""What OpenCode puts round a prompt."""

from __future__ import annotations

from holdover.lazy import pattern

OWN_QUESTION = "ses_holdover"  # begins the id of a session in which Holdover asks the model
_INNER_QUOTE = pattern(r'(?<!\\)"')


def unquoted(text: str) -> str:
    """`opencode run` puts quotes round an argument that has a space in it."""
    if text[:1] == text[-1:] == '"' and " " in text and not _INNER_QUOTE.search(text[1:-1]):
        return text[1:-1].replace('\\"', '"')
    return text
