"""What ten times the text costs to redact and to digest, for text that repeats one awkward piece.

usage: python -m benchmarks.growth
"""

import gc
import time

from holdover.digest import shell
from holdover.digest.state import DigestState
from holdover.model import Event
from holdover.redact import outputs, redact

SIZE = 10_000  # characters, of the shorter text
COMMANDS = ("a && ", "a; ", "a | ", "pytest && ", "git commit -m x && ", "a <<E\n")
TEXTS = (
    *("password", "password ", "password=", "password: ", 'password="', "password(", "pw1 ", "secret\n"),
    *("a!", "a1!B ", "a1", "aB3", "Zk3Qv9XbT1mWp7Lc ", "token Zk3Qv9XbT1mWp7Lc, ", "a/", "a-", "a.b_"),
    *("<key>password</key>", "password\ntype=", 'f("a", "', "fill(pass,", " -u ", " -p ", "PIN ", "x://a:"),
    *("mnemonic abc ", "密码", " ", "\n", "\\", '"', "| token ", "log in with "),
)


def digest(command):
    shell.split.cache_clear()
    DigestState.begin("/shop").add(Event("command", "key", 1.0, command, {"exit": 1, "output": "1 failed"}))


def redact_all_ways(text):
    outputs.redact_picked(redact(text), "grep")


def ratio(function, piece):
    def seconds(size):
        text, start = piece * (size // len(piece)), time.process_time()
        function(text)
        return time.process_time() - start

    return min(seconds(10 * SIZE) for _ in range(2)) / min(seconds(SIZE) for _ in range(3))


def main():
    gc.disable()  # as timeit does
    for command in COMMANDS:
        print(f"digest {command!r}: {ratio(digest, command):.1f} times")
    ratios = sorted((ratio(redact_all_ways, piece), piece) for piece in TEXTS)
    print(f"redact, median of {len(ratios)} pieces: {ratios[len(ratios) // 2][0]:.1f} times")
    for times, piece in ratios[-3:]:
        print(f"redact {piece!r}: {times:.1f} times")


if __name__ == "__main__":
    main()
