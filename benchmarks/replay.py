"""Replay real chains of sessions, and score what Holdover tells each session as it opens.

usage: python -m benchmarks.replay [--part open|held-out] [--save FILE] [--answers FOLDER] [SET]

SET is a folder like ../shared/public/chains. For each session the earlier ones are laid out as they stood at
that moment, the clock is set to it (by a small library, built with `cc`), and Claude Code's start and prompt
hooks are called as `install` wired them. The projects' folders are not there, so nothing is checked live,
and no branch is known. Every third chain is held out, and reported apart.

With --answers, a folder of `benchmarks.judging`, each session that has ended gets that model's answer.
"""

import argparse
import json
import subprocess
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from functools import partial
from itertools import combinations
from pathlib import Path

from benchmarks import answer_files
from benchmarks.chains import CHAINS, Session, json_lines, part_of
from tests.support.home import COMMAND

MENTION = 600  # characters: a text that is longer, and has a next step, is a brief
CLOCK = """
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
int clock_gettime(clockid_t id, struct timespec *t) {
    int failed = syscall(SYS_clock_gettime, id, t);
    char *shift = getenv("CLOCK_SHIFT");
    if (!failed && shift && id == CLOCK_REALTIME) t->tv_sec += atol(shift);
    return failed;
}
time_t time(time_t *out) {
    struct timespec t;
    clock_gettime(CLOCK_REALTIME, &t);
    return out ? (*out = t.tv_sec) : t.tv_sec;
}
"""


@dataclass
class Outcome:
    """What a session was told as it opened, and how it is listed at the end of its chain."""

    id: str
    chain: int
    first: bool
    prompt: str
    told: list[str]
    thread: str = ""
    open: bool = False

    @property
    def briefs(self):
        return [text for text in self.told if len(text) > MENTION and "Next step?" in text]


class Machine:
    """A temporary home with Claude Code wired, whose clock can be set."""

    def __init__(self, home, clock, now):
        self.home, self.clock, self.now = Path(home), clock, now
        self.holdover("install", "claude-code")
        self.wired = json.loads((self.home / ".claude/settings.json").read_text())["hooks"]

    def run(self, *command, payload=None, **variables):
        env = {"HOME": str(self.home), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "TZ": "UTC", **variables}
        env |= {"LD_PRELOAD": self.clock, "CLOCK_SHIFT": f"{self.now - time.time():.0f}"}
        done = subprocess.run(
            command,
            input=json.dumps(payload),
            env=env,
            cwd=self.home,
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode:
            raise SystemExit(f"{command}: {done.stderr or done.stdout}")
        return json.loads(done.stdout or "{}")

    def holdover(self, *arguments):
        return self.run(COMMAND, *arguments, "--json")

    def judge(self, session):
        """The hooks' own background runs lack the variable, so they ask nothing."""
        self.run(COMMAND, "keep", "--session", session.id, "--json", **{answer_files.VARIABLE: session.id})

    def fire(self, event, **payload):
        commands = [hook["command"] for group in self.wired.get(event, []) for hook in group["hooks"]]
        answers = [
            self.run("sh", "-c", each, payload=payload | {"hook_event_name": event}) for each in commands
        ]
        return "".join(
            answer.get("hookSpecificOutput", {}).get("additionalContext", "") for answer in answers
        )

    def open(self, session, cwd):
        """What is told at its start and its first prompt. Claude Code plays any other agent's session."""
        is_claudes = session.agent == "claude-code"
        own = session.id if is_claudes else str(uuid.uuid4())
        file = self.home / (session.path if is_claudes else f".claude/projects/new/{own}.jsonl")
        about = {"session_id": own, "cwd": cwd, "transcript_path": str(file)}
        return [
            self.fire("SessionStart", source="startup", **about),
            self.fire("UserPromptSubmit", prompt=session.prompt, **about),
        ]


def replay(folder, clock, model, numbered):
    number, chain = numbered
    index = {row["id"]: row for row in json_lines(folder / "index.jsonl")}
    sessions = sorted(
        (Session(folder / "home", index[each]) for each in chain["sessions"]), key=lambda s: s.opened
    )
    outcomes = []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        machine = Machine(home, clock, sessions[0].opened)
        unjudged = [session for session in sessions if model and model.answer(session.id)]
        if model:
            (machine.home / ".config/holdover").mkdir(parents=True, exist_ok=True)
            (machine.home / ".config/holdover/config.toml").write_text(model.settings)
        for place, session in enumerate(sessions):
            machine.now = session.opened
            for earlier in sessions[:place]:
                earlier.lay(machine.home, machine.now)
            machine.holdover("sync")
            # An answer is about a whole session, so one that is still going must not get it.
            for ended in [each for each in unjudged if each.pieces[-1].time < machine.now]:
                machine.judge(ended)
                unjudged.remove(ended)
            outcomes.append(
                Outcome(session.id, number, not place, session.prompt, machine.open(session, chain["cwd"]))
            )
        machine.now = max(session.pieces[-1].time for session in sessions) + 3600
        for session in sessions:
            session.lay(machine.home, machine.now)
        every = ("sessions", "--all", "--limit", "0")
        threads = {listed["id"]: listed["thread"] for listed in machine.holdover(*every)}
        waiting = {listed["id"] for listed in machine.holdover(*every, "--open")}
    for outcome in outcomes:
        outcome.thread, outcome.open = threads.get(outcome.id, outcome.id), outcome.id in waiting
    return outcomes


def score(outcomes, labels):
    """By measure, whether each case met it. Scripted sessions and unsure labels do not count."""
    counted = [each for each in outcomes if each.id in labels and not labels[each.id]["scripted"]]
    sure = [each for each in counted if labels[each.id]["sure"]]
    going_on = [each for each in sure if labels[each.id]["continues"]]
    fresh = [each for each in sure if not labels[each.id]["continues"] and not each.first]

    def work(outcome):
        return outcome.chain, labels[outcome.id]["thread"]

    def about(outcome, brief):
        """The work of the first session that it names."""
        named = []
        for other in counted:
            if (
                other.chain == outcome.chain
                and other is not outcome
                and (at := brief.find(other.id[:8])) >= 0
            ):
                alike = sum(brief.startswith(other.id[:size], at) for size in range(len(other.id) + 1))
                named.append((at, -alike, work(other)))
        return min(named)[2] if named else None

    def waits(outcome):
        label = labels[outcome.id]
        return label["end"] in ("question", "unfinished") and not label.get("settled_later")

    pairs = [(a, b) for a, b in combinations(sure, 2) if a.chain == b.chain]
    return {
        "continuing sessions briefed on the right work": [
            any(about(each, brief) == work(each) for brief in each.briefs) for each in going_on
        ],
        "needed facts told": [
            any(key.lower() in " ".join(each.told).lower() for key in need["keys"])
            for each in going_on
            for need in labels[each.id].get("needs") or []
        ],
        "new work given a brief on other work": [bool(each.briefs) for each in fresh],
        "pairs of one thread that are joined": [a.thread == b.thread for a, b in pairs if work(a) == work(b)],
        "joined pairs that are one thread": [work(a) == work(b) for a, b in pairs if a.thread == b.thread],
        "open loops that really wait": [waits(each) for each in counted if each.open],
        "waiting sessions listed as open": [each.open for each in counted if waits(each)],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("set", nargs="?", type=Path, default=CHAINS)
    parser.add_argument("--part", choices=("open", "held-out"))
    parser.add_argument("--save", type=Path, help="write what each session was told, as JSON lines")
    parser.add_argument("--answers", type=Path, help="a folder of `benchmarks.judging`, with its answers")
    arguments = parser.parse_args()
    folder = arguments.set.absolute()
    chains = [
        (number, chain)
        for number, chain in enumerate(json.loads((folder / "chains.json").read_text()))
        if chain["cwd"].startswith("/") and arguments.part in (None, part_of(number))
    ]
    answering = answer_files.serving(arguments.answers) if arguments.answers else nullcontext()
    with ThreadPoolExecutor(2) as pool, tempfile.TemporaryDirectory() as build, answering as model:
        clock = f"{build}/clock.so"
        subprocess.run(
            ["cc", "-shared", "-fPIC", "-o", clock, "-xc", "-"], input=CLOCK, text=True, check=True
        )
        outcomes = [
            each for chain in pool.map(partial(replay, folder, clock, model), chains) for each in chain
        ]
    if arguments.save:
        arguments.save.write_text("".join(f"{json.dumps(asdict(each))}\n" for each in outcomes))
    labels = {label["id"]: label for label in json_lines(folder / "labels.jsonl")}
    for part in [arguments.part] if arguments.part else ["open", "held-out", "all"]:
        print(f"{part} chains")
        chosen = [each for each in outcomes if part in ("all", part_of(each.chain))]
        for measure, met in score(chosen, labels).items():
            print(f"{sum(met):5}/{len(met):<4} {sum(met) / (len(met) or 1):4.0%}  {measure}")


if __name__ == "__main__":
    main()
