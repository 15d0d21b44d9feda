"""Whether an error line, pasted bare, lands on an event that holds it.

The lines are drawn from the public chains: from the whole output of failed commands, of which the store keeps
only the two ends, and from prompts. A line lands if the first hit's event holds it and its snippet shows it.

usage: python -m benchmarks.search_errors [--seed N] [--lines N]
"""

import argparse
import json
import random
import re
import tempfile
from collections import Counter

from benchmarks import public
from benchmarks.chains import CHAINS, part_of
from tests.support.home import Home

# As programs report errors. No rule of Holdover's is used.
ERROR = re.compile(
    r"(?i:\w*(error|exception)|fatal|panic)(\[\w+\]| TS\d+)?: \S|\b(ERROR|FAIL|FAILED|ERR!|E[A-Z]{4,}:)\W"
    r"|(?i:command not found|no such file|permission denied|: undefined|: cannot |: failed to )"
)
COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
SHORTEST, LONGEST = 20, 400
SHOWN = 150  # characters of a longer line that a snippet must show


def error_lines():
    """The distinct lines of the open chains, and of the held-out ones."""
    chains = json.loads((CHAINS / "chains.json").read_text(encoding="utf-8"))
    parts = {id: part_of(number) for number, chain in enumerate(chains) for id in chain["sessions"]}
    found = {"open": set(), "held-out": set()}
    for agent, source, head in public.transcripts(CHAINS / "home"):
        for _, event in public.located_events(agent, source, head):
            lines = map(str.strip, COLOUR.sub("", reported(event)).splitlines())
            found[parts[head.id]] |= {x for x in lines if SHORTEST <= len(x) <= LONGEST and ERROR.search(x)}
    return found


def reported(event):
    if event.kind == "prompt":
        return f"{event.text}\n{event.data.get('pasted', '')}"
    failed = event.kind == "command" and event.data.get("exit")
    return event.data.get("output") or "" if failed else ""


def outcome(holdover, line):
    hits, wanted = holdover.search(line, limit=1), flat(line)
    if not hits or hits[0].at is None:
        return "no event"
    (event,) = holdover.show(hits[0].session.id, hits[0].at, around=0).events
    if wanted not in flat(event.text):
        return "another event"
    return "landed" if wanted[:SHOWN] in flat(hits[0].snippet) else "the event, but not in the snippet"


def flat(text):
    return " ".join(text.split())


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--lines", type=int, default=50, help="of each part (default: %(default)s)")
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        Home(scratch).library(HOME=str(CHAINS / "home")) as holdover,
    ):
        holdover.sync()
        for part, lines in error_lines().items():
            drawn = random.Random(arguments.seed).sample(sorted(lines), min(arguments.lines, len(lines)))
            print(f"{part} chains, {len(drawn)} of {len(lines)} error lines")
            for what, count in Counter(outcome(holdover, line) for line in drawn).most_common():
                print(f"  {count / len(drawn):6.1%} ({count}) {what}")


if __name__ == "__main__":
    main()
