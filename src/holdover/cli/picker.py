"""Letting the person at the terminal choose among an ambiguous request's candidates."""

from __future__ import annotations

import sys

from holdover.brief.answer import HOW_TO_CHOOSE
from holdover.cli import terminal
from holdover.model import Brief, Session


def pick(brief: Brief) -> Session | None:
    """Show the candidates and read a number or an id. None if nobody is there, or none is chosen."""
    can_ask = bool(sys.stdin) and sys.stdin.isatty()
    text = brief.text.replace(f"\n{HOW_TO_CHOOSE}", "") if can_ask else brief.text
    for line in text.rstrip().split("\n"):
        if line.startswith("  "):
            style = "dim" if line.startswith("   ") else "bold"
            print(terminal.styled(terminal.fitted(line, terminal.width() - 1), style))
        else:
            terminal.say(line)
    numbered = {str(number): session for number, session in enumerate(brief.candidates, 1)}
    choices = {session.short_id: session for session in brief.candidates} | numbered
    numbers = f"1-{len(numbered)}" if len(numbered) > 1 else "1"
    while can_ask:
        print(f"\nType {numbers}, or just Enter for none: ", end="", flush=True)
        answer = sys.stdin.buffer.readline().decode(errors="replace").strip()
        if answer in ("", "q"):
            break
        if answer in choices:
            print()
            return choices[answer]
    return None
