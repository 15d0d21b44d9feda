"""Measure `why`, `log` and the errors that were met before.

usage: python -m benchmarks.history write FOLDER   # answers about the public chains, for a judge
       python -m benchmarks.history hook           # what the prompt hook says at the chains' later prompts
       python -m benchmarks.history scale          # CPU time with 1,000 and 10,000 generated sessions

`write` draws 30 edited files and 10 working days. Each file in FOLDER holds one answer, and then the sessions
that it is about. Every third chain is held out, and its files are named so.
"""

import argparse
import json
import random
import tempfile
from collections import Counter
from datetime import date, timedelta
from pathlib import Path

from benchmarks import timing
from benchmarks.chains import CHAINS, part_of
from holdover import faults
from holdover.history import known_errors
from holdover.hook import correcting, nearing
from holdover.store import events, sessions
from holdover.store.sessions import Filter
from tests.support.home import COMMAND, Home

SEED, FILES, DAYS = 2, 30, 10
SHOWN = {"prompt": 900, "reply": 900, "plan": 900, "question": 300, "edit": 200, "command": 110}  # characters


def chains_of(holdover):
    db, viewer = holdover.context.db, holdover.context.viewer()
    for number, chain in enumerate(json.loads((CHAINS / "chains.json").read_text())):
        yield part_of(number), chain["cwd"], [sessions.find(db, viewer, each) for each in chain["sessions"]]


def evidence(db, stored, on=None):
    lines = [f"\n## Session {stored.id}"]
    for event in events.every(db, stored.number):
        is_shown = event.kind in SHOWN and (event.kind == "edit" or not event.data.get("sub"))
        if is_shown and (on is None or date.fromtimestamp(event.time) == on):
            text = " ".join(f"{event.data.get('command', '')} {event.text}".split())
            lines.append(f"#{event.at} {event.kind}: {text[: SHOWN[event.kind]]}")
    return "\n".join(lines) if lines[1:] else ""


def spread(chance, items, count):
    """Drawn from each project in turn, so that no long session fills the sample."""
    shuffled, seen, turns = chance.sample(sorted(items), len(items)), Counter(), []
    for item in shuffled:
        seen[item[:2]] += 1
        turns.append((seen[item[:2]], len(turns), item))
    return [item for *_, item in sorted(turns)[:count]]


def write(holdover, folder):
    db, chance, files, days = holdover.context.db, random.Random(SEED), set(), set()
    chains = list(chains_of(holdover))
    for part, cwd, members in chains:
        for stored in members:
            files |= {(part, cwd, path) for path in sessions.digest(db, stored).edited}
            if not stored.headless:
                days |= {
                    (part, cwd, date.fromtimestamp(each.time)) for each in events.prompts(db, stored.number)
                }
    folder.mkdir(parents=True, exist_ok=True)
    every = [stored for *_, members in chains for stored in members]
    for number, (part, cwd, path) in enumerate(spread(chance, files, FILES)):
        editors = [each for each in every if path in [e.path for e in sessions.digest(db, each).claims.edits]]
        told = holdover.why(path, cwd=cwd, limit=1).text
        shown = "".join(evidence(db, each) for each in sorted(editors, key=lambda each: each.ended)[-2:])
        text = f"# why {path}\n\n{told}\n\n# The last sessions that edited it\n{shown}\n"
        (folder / f"why-{number:02}-{part}.md").write_text(text, encoding="utf-8")
    for number, (part, cwd, day) in enumerate(spread(chance, days, DAYS)):
        told = holdover.log(cwd, since=day, before=day + timedelta(1)).text
        shown = "".join(evidence(db, each, day) for _, at, members in chains if at == cwd for each in members)
        text = f"# log of {day}\n\n{told}\n\n# That day's sessions\n{shown}\n"
        (folder / f"log-{number:02}-{part}.md").write_text(text, encoding="utf-8")


def hook(holdover):
    """Each prompt is set against the sessions that had ended by then. A full context is not counted."""
    db, viewer, counts = holdover.context.db, holdover.context.viewer(), Counter()
    for part, _, members in chains_of(holdover):
        for stored in (each for each in members if not each.headless):
            typed = [each for each in events.prompts(db, stored.number) if not each.data.get("sub")]
            for place, prompt in enumerate(typed):
                text = f"{prompt.text}\n{prompt.data.get('pasted', '')}".strip()
                earlier = Filter(numbers=[each.number for each in members if each.ended < prompt.time])
                known = known_errors.recall(db, viewer.without([stored.id]), earlier, text)
                said = {
                    "an error met before": known and known.text,
                    "a reminder": correcting.is_likely(text),
                    "a request for a note": nearing.new_signs(text, "", (), None),
                }
                which = "later" if place else "first"
                counts.update(
                    [(part, which, "prompts"), *[(part, which, "errors")] * bool(faults.find(text))]
                )
                for kind in ["an error met before"] if known and not place else said if place else ():
                    if said[kind]:
                        counts[part, which, kind] += 1
                        print(f"{part}, {which} prompt, {kind}: {text[:300]!r}")
                        print(known.text if known else "")
    for key, count in sorted(counts.items()):
        print(count, *key)


def scale():
    costs = {}
    for size in (1000, 10_000):
        home = timing.corpus(size)
        home.sync()
        with home.library() as holdover:
            latest = holdover.resume(cwd=home.path / timing.PROJECT)
            edited = next(
                task.files[0]
                for day in holdover.log(latest.session.cwd).days
                for worked in day.threads
                for task in worked.tasks
                if task.files
            )
        commands = {
            "log": ["log"],
            "log --all": ["log", "--all"],
            "why": ["why", edited],
            "why, no evidence": ["why", "src/module_1.py:1"],
        }
        for name, arguments in commands.items():
            costs[name, size] = timing.cost_of(
                [COMMAND, *arguments], home.env, home.path / timing.PROJECT, runs=5
            )
    for name in commands:
        small, large = costs[name, 1000], costs[name, 10_000]
        times = large.start_ups / small.start_ups
        print(f"{name}: {small.milliseconds:.0f} ms, and {times:.2f} times with 10,000")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("action", choices=("write", "hook", "scale"))
    parser.add_argument("folder", type=Path, nargs="?")
    arguments = parser.parse_args()
    if arguments.action == "scale":
        return scale()
    if not CHAINS.is_dir():
        raise SystemExit(f"{CHAINS} is absent")
    if arguments.action == "write" and not arguments.folder:
        parser.error("name the folder to write to")
    with tempfile.TemporaryDirectory() as scratch, Home(scratch).library() as holdover:
        holdover.sync(CHAINS / "home")
        return write(holdover, arguments.folder) if arguments.action == "write" else hook(holdover)


if __name__ == "__main__":
    main()
