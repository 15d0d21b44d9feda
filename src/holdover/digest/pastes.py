"""Output that was pasted into a prompt with nothing to mark it. Errors give advice, in a person's words."""

from __future__ import annotations

import re

from holdover.lazy import pattern
from holdover.rules import Rule, any_of

LONGEST_LEAD = 200

# How a line of a program's output starts.
_OUTPUT = any_of(
    Rule(
        "an exception",
        r"\W{0,4}(?:Uncaught |Unhandled )?[\w.]{0,80}(?:Error|Exception|Warning)(?: \[\w+\])?:\s",
        ("Uncaught TypeError: x is null",),
        rejects=("The TypeError is back",),
    ),
    Rule(
        "a tool's error",
        r"\W{0,4}(?i:error|fatal|panic|hint|remote)(?:\[\w+\]| [A-Z]+\d+)?:\s",
        ("error[E0308]: mismatched types",),
    ),
    Rule("a tool's warning", r"\W{0,4}(?:warning|WARNING|WARN|DEPRECATION):\s", ("warning: unused import",)),
    Rule(
        "a package manager's complaint",
        r"\W{0,4}(?:npm|yarn|pnpm) (?:ERR|WARN|error|warn)",
        ("npm ERR! code 1",),
        rejects=("npm install it",),
    ),
    Rule("a log's level", r"\W{0,4}(?:ERROR|FATAL|FAILED|WARN|WARNING)\b[\] ]", ("[ERROR] no route",)),
    Rule(
        "a log's time",
        r"\W{0,4}\d{4}-\d\d-\d\d[T ]\d\d:",
        ("2026-03-01 12:00:01 started",),
        rejects=("2026-03-01 is the deadline",),
    ),
    Rule(
        "a place in a file",
        r"\W{0,4}\S{1,200}\.\w{1,5}:\d+:",
        ("cart.py:12: unused name",),
        rejects=("look at cart.py",),
    ),
    Rule(
        "a stack trace",
        r"\W{0,4}Traceback \(|\s+at \S+.{0,200}:\d+|\s+File \"",
        ("    at total (cart.js:12)", '  File "cart.py"'),
    ),
    Rule("a shell's prompt", r"[$❯➜] +\w", ("$ pytest",), rejects=("$5 a month",)),
)
# "I get this error:", before output on that line or the next.
_LEAD = pattern(
    r"(?i)\b(?:errors?|warnings?|output|logs?|traceback|exception|says|said|prints|printed"
    r"|(?:fails?|failed|failing|crash(?:es|ed)) with(?: this)?|(?:get|getting|got|see|seeing) this)"
    r"(?: message| below| again)?:(?=\s|\\|$)"
)
_RULE = pattern(r"(?i)\b(?:always|never|from now on|going forward|must|should)\b")
# What a program would not write.
_PERSON = any_of(
    Rule(
        "speaks of oneself",
        r"(?<![-\w./])(?:i|my|me|we|our|let'?s|pls|btw)(?![-\w/])",
        ("I tried twice",),
        rejects=("pass -i to edit in place",),
    ),
    Rule("asks", r"\b(?:can|could) you\b|\?$", ("Any idea?",)),
    Rule(
        "asks for a fix",
        r"\b(?:fix|debug|investigate|look into) (?:it|this|that|these)\b(?!,| (?:error|issue|problem|by))",
        ("Fix it",),
        rejects=("To fix this, run npm install",),
    ),
    flags=re.IGNORECASE,
)
_ORDER = pattern(
    r"(?i)(?:please |and |but |also,? )?"
    r"(?:don['’]?t|from now on|going forward|(?:do not|never) (?:touch|push|commit|change|add))\b"
    r"|(?-i:(?:please|also|and|always|never|do not|use|keep|make sure) )"  # nor start without a capital
)
_POINTERS = ("http://", "https://", "[http", "[Image", "@")  # to output that is elsewhere
_FENCES = ("```", "~~~", '"""')


def without(prompt: str) -> str:
    """A prompt with its unfenced output blanked. That runs on until a paragraph sounds like a person."""
    lines = prompt.split("\n")
    pasting = fenced = led = False
    for number, line in enumerate(lines):
        if (content := line.strip()).startswith(_FENCES) and content.count(content[:3]) == 1:
            fenced, pasting, led = not fenced, False, False
        if fenced or not content or content.startswith((*_FENCES, *_POINTERS, ">")):
            led = led and not content
            continue
        if led or _OUTPUT.match(line):
            pasting, led = True, False
        elif pasting:
            apart = not lines[number - 1].strip() or number == len(lines) - 1
            pasting = not (apart and line[0] != " " and (_PERSON.search(content) or _ORDER.match(content)))
        if pasting:
            lines[number] = ""
        elif (lead := _LEAD.search(line, 0, LONGEST_LEAD)) and not _RULE.search(line, 0, lead.start()):
            rest = line[lead.end() :].strip(" \\")
            led = not rest
            if not rest.startswith(("`", '"', "“", *_POINTERS)):  # a quotation has an end
                lines[number], pasting = line[: lead.end()], bool(rest)
    return "\n".join(lines)
