"""Whether scripts are told from people in the public chains, and what a prompt of broken tags costs.

usage: python -m benchmarks.prompts
"""

import json
import sqlite3
import tempfile
import time
from contextlib import closing

from holdover import Holdover
from tests.support import SHARED
from tests.support.home import Home

CHAINS = SHARED / "public" / "chains"
SIZE = 200_000  # characters, of the shorter prompt
PIECES = (
    *("<system-reminder>", "<system-reminder>\n", "</system-reminder>", "<ide_a ", "<holdover-brief>"),
    *('<pasted_content id="a">', "<context ref=", "## My request:\n", "Error: a\n\n"),
    "\nBase directory for this skill: ",
)


def scripted_by_session():
    with tempfile.TemporaryDirectory() as data:
        with Holdover(env={"HOME": str(CHAINS / "home"), "HOLDOVER_HOME": data}) as holdover:
            holdover.sync()
        with closing(sqlite3.connect(f"{data}/holdover.db")) as db:
            return dict(db.execute("SELECT id, headless OR subagent FROM sessions"))


def report_chains():
    chains = json.loads((CHAINS / "chains.json").read_text(encoding="utf-8"))
    lines = (CHAINS / "labels.jsonl").read_text(encoding="utf-8").splitlines()
    labels = {label["id"]: label["scripted"] for label in map(json.loads, lines)}
    found = scripted_by_session()
    for name, is_held_out in (("two thirds of the chains", False), ("every third chain", True)):
        part = [chain for number, chain in enumerate(chains, 1) if (number % 3 == 0) == is_held_out]
        sessions = [session for chain in part for session in chain["sessions"]]
        for kind, scripted in (("scripts' runs", True), ("people's sessions", False)):
            labelled = [session for session in sessions if labels[session] == scripted]
            right = sum(found.get(session) == scripted for session in labelled)
            print(f"{name}: {right} of {len(labelled)} {kind} are taken for that")


def seconds_to_index(prompt):
    with tempfile.TemporaryDirectory() as scratch:
        home = Home(scratch)
        home.claude(home.path).chat(prompt)
        with home.library() as holdover:
            holdover.sessions()  # makes the store
            start = time.process_time()
            holdover.sync()
            return time.process_time() - start


def report_growth():
    for piece in PIECES:
        prompts = [f"Add a cart </b> {piece * (size // len(piece))}" for size in (SIZE, 10 * SIZE)]
        short, long = (min(seconds_to_index(prompt) for _ in range(3)) for prompt in prompts)
        print(f"ten times as many {piece!r}: {long / short:.1f} times the time")


if __name__ == "__main__":
    if CHAINS.is_dir():
        report_chains()
    report_growth()
