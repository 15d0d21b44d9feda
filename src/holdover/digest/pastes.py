"""Output that was pasted into a prompt with nothing to mark it. Errors give advice, in a person's words."""

from __future__ import annotations

from holdover.lazy import pattern

LONGEST_LEAD = 200

# How a line of a program's output starts.
_OUTPUT = pattern(
    r"\W{0,4}(?:(?:Uncaught |Unhandled )?[\w.]{0,80}(?:Error|Exception|Warning)(?: \[\w+\])?:\s"
    r"|(?i:error|fatal|panic|hint|remote)(?:\[\w+\]| [A-Z]+\d+)?:\s|(?:warning|WARNING|WARN|DEPRECATION):\s"
    r"|Traceback \(|(?:npm|yarn|pnpm) (?:ERR|WARN|error|warn)|(?:ERROR|FATAL|FAILED|WARN|WARNING)\b[\] ]"
    r"|\S{1,200}\.\w{1,5}:\d+:|\d{4}-\d\d-\d\d[T ]\d\d:)|\s+at \S+.{0,200}:\d+|\s+File \"|[$❯➜] +\w"
)
# "I get this error:", before output on that line or the next.
_LEAD = pattern(
    r"(?i)\b(?:errors?|warnings?|output|logs?|traceback|exception|says|said|prints|printed"
    r"|(?:fails?|failed|failing|crash(?:es|ed)) with(?: this)?|(?:get|getting|got|see|seeing) this)"
    r"(?: message| below| again)?:(?=\s|\\|$)"
)
_RULE = pattern(r"(?i)\b(?:always|never|from now on|going forward|must|should)\b")
# What a program would not write.
_PERSON = pattern(
    r"(?i)(?<![-\w./])(?:i|my|me|we|our|let'?s|pls|btw)(?![-\w/])|\b(?:can|could) you\b|\?$"
    r"|\b(?:fix|debug|investigate|look into) (?:it|this|that|these)\b(?!,| (?:error|issue|problem|by))"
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
