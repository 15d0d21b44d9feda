"""Turning a fuzzer's bytes into changes to real records. Raw bytes would seldom get past the JSON parser."""

import json
from contextlib import suppress
from itertools import takewhile

ODD = [
    None,
    True,
    0,
    -1,
    1.5,
    1e308,
    2**70,
    float("nan"),
    float("inf"),
    "",
    " ",
    "\0",
    "\ud83c",
    "\x1b[2J",
    "x" * 5000,
    "9999-12-31T23:59:59Z",
    [],
    [None],
    [[]],
    ["a"],
    [{}],
    {},
    {"type": []},
    {"text": 1},
]


class Choices:
    def __init__(self, data):
        self.data = data

    def take(self, count):
        taken, self.data = self.data[:count], self.data[count:]
        return taken

    def below(self, limit):
        return int.from_bytes(self.take(1 if limit <= 256 else 2)) % limit

    def pick(self, options):
        return options[self.below(len(options))]

    def rounds(self, most=6):
        """For a loop that goes on while there are bytes left. Many changes would leave nothing to read."""
        return takewhile(lambda _: self.data, range(most))

    def text(self):
        return self.take(self.below(60)).decode(errors="surrogateescape")


def changed(value, choices):
    """A copy with one part replaced by an odd value, by text or by another part, or with text put in."""
    top = [json.loads(json.dumps(value))]
    places = list(_places(top))
    (holder, key), (other, other_key) = choices.pick(places), choices.pick(places)
    match choices.below(6):
        case 0 if isinstance(holder, dict):
            del holder[key]
        case 1:
            holder[key] = choices.text()
        case 2:
            holder[key] = json.loads(json.dumps(other[other_key]))
        case 3 if isinstance(text := holder[key], str):
            at = choices.below(len(text) + 1)
            holder[key] = text[:at] + choices.text() + text[at:]
        case _:
            holder[key] = json.loads(json.dumps(choices.pick(ODD)))
    return top[0]


def _places(holder):
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from _places(holder[key])


def changed_text(text, choices):
    """The same for JSON text. Other text is a value like any."""
    if text.startswith(("{", "[")):
        with suppress(ValueError):
            return json.dumps(changed(json.loads(text), choices))
    return changed(text, choices)
