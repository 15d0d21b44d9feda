"""Commands, errors and requests, cut down to what a skill needs of them."""

from __future__ import annotations

import re

from holdover.digest import outputs, shell
from holdover.digest.prose import sentences
from holdover.keep.skills.document import slug

MAX_COMMAND, MAX_ERROR, MAX_REQUEST, MAX_CAUSE = 900, 160, 200, 300
_PROSE = re.compile(
    r"""(?sx)((?<!\S)(?:-m|--message|--body|--title|--notes)[ =]|\bbody=)
    (?:"\$\(cat\ <<-?['"]?(\w+).*?\n\s*\2\s*\)"|\$'(?:[^'\\]|\\.)*'|(?:'[^']*'|\\')+|"(?:[^"\\]|\\.)*")"""
)
_TRIMMING = re.compile(r"(?:\s2>&1)?(?:\s\|\s(?:head|tail)(?: -n)? -?\d+)?$")
_MESSAGE = re.compile(r'"message": ?"((?:[^"\\]|\\.){8,})"')
_PATHS = re.compile(r"(\bgit add)(?:(?:\s|\\\n)+[\w.][\w./@-]*){4,}")
# A wrapper's report that something failed, which does not say why.
_BARE_FAILURE = re.compile(r"(?im)^.*(?:\b(?:code|status):? \d+\W*|(?:task|command|script) failed\W*)$")
_EXPLAINING = re.compile(
    r"(?i)\b(?:because|caused by|due to|root cause|the (?:issue|problem|cause|fix) (?:is|was)|turns out"
    r"|(?:is|was|were|are) missing|lacks|lacked)\b"
)
_OPENING = re.compile(
    r"(?i)^(?:(?:ok(?:ay)?|yes|yeah|yep|sure|great|good|thanks|so|now|and|then|also|please|hey|hi|let'?s"
    r"|(?:can|could|would|will) (?:you|we)|i(?:'d| would)? (?:want|need|like)(?: you)? to|we need to"
    r"|help me|go ahead|time to)\b[\s,.!]*)+"
)
_FILLER = frozenset(
    """a an the this that these those it its all any some our my your we you i me us to of on in at for from
    with by and or is are was be there here please again now do does did continue proceed few up just too
    as has have run error errors fatal err failed fail zsh bash sh line""".split()  # noqa: SIM905
)


def command(text: str, root: str) -> str:
    """As it was run, without its comments, the prose that it sent, and a change into the project's root."""
    text = re.sub(r"\A(?:\s*#.*\n)+", "", text).strip()
    text = re.sub(rf"\Acd [\"']?{re.escape(root)}/?[\"']? && ", "", text)
    text = _TRIMMING.sub("", _PATHS.sub(r"\1 …", _PROSE.sub(r'\1"…"', text)))
    return text if len(text) <= MAX_COMMAND else shell.outline(text) + " …"


def error(output: str) -> str:
    message = _MESSAGE.search(output)
    output = _BARE_FAILURE.sub("", output).strip()
    # Where no line looks like an error, the first says more than the last.
    line = message[1] if message else outputs.telling_line(output + "\n" + output.partition("\n")[0])
    return _cut(line, MAX_ERROR)


def cause(reply: str, error: str) -> str:
    """The sentence in which the agent says why this failed."""
    about = {*keywords(error), "issue", "problem", "cause"} - {"not", "no"}
    for sentence in sentences(reply):
        text = sentence.bare
        explains = sentence.kind in ("text", "item") and len(text) <= MAX_CAUSE and _EXPLAINING.search(text)
        if explains and (about & set(keywords(text)) or "fail" in text):
            return text
    return ""


def request(prompt: str) -> str:
    """The first sentence that names something, without the words that only lead into it."""
    for piece in re.split(r"(?<=[.!?])\s+|\n", prompt[:1000]):
        sentence = re.sub(r"(?i)[\s,]*(?:please)?[.!?:]*$", "", _OPENING.sub("", piece.strip()))
        if len(keywords(sentence)) >= 2 or (not sentence.isascii() and len(sentence) > 6):
            return _cut(sentence, MAX_REQUEST)
    return ""


def keywords(text: str) -> list[str]:
    """The words that say what `text` is about: no paths or addresses, and no number but an HTTP status."""
    plain = " ".join(word for word in text.split() if "/" not in word and "REDACTED" not in word)
    words = slug(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", plain.replace("'", ""))).split("-")
    return list(
        dict.fromkeys(
            w
            for w in words
            if len(w) > 1 and w not in _FILLER and not re.search(r"^(?![45]\d\d$).*\d\d|^v\d", w)
        )
    )


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most].rsplit(" ", 1)[0] + " …"
