"""Every speed target, in CPU time on generated sessions, beside agentsview in the same run.

usage: python -m benchmarks.speed [--agentsview PROGRAM] [index] [answers] [prompts] [agents] [long] [many]

Install agentsview from PyPI into a virtual environment of its own. It is run in a network namespace
(Linux's `unshare`), with its telemetry off. A start-up is `python -c pass`. `many` needs 3 GB of disk.
"""

import argparse
import shutil
import tempfile
from functools import cached_property, partial
from pathlib import Path
from statistics import mean, median

from benchmarks.timing import Workplace, cost_of, long_run, size, usage
from holdover.agents import PACKAGES
from tests.support import truth
from tests.support.transcripts import CodexSession

MB = 10**6
ROUNDS = 5
QUERY = "error test"  # two of the commonest words


def report(label, figure, target=None, unit="", note=""):
    verdict = "" if target is None else f"{'met' if figure <= target else 'MISSED'}: at most {target}"
    print(f"{label:<62}{figure:7.2f} {unit:<10}{verdict:<21}{note}".rstrip(), flush=True)


def report_cost(label, cost, target=None):
    report(label, cost.start_ups, target, "start-ups", f"{cost.milliseconds:.0f} ms")


def agentsview(program, place):
    """Its first index, measured as `Workplace.first_index` measures ours."""
    env = place.env | {
        "AGENTSVIEW_TELEMETRY_ENABLED": "0",
        "AGENTSVIEW_DISABLE_UPDATE_CHECK": "1",
        "AGENTSVIEW_NO_DAEMON": "1",
    }
    measured = long_run(["unshare", "--map-root-user", "--net", program, "sync"], env, place.path)
    data = place.path / ".agentsview"
    stored = size(data)
    shutil.rmtree(data)
    return *measured, stored


class Run:
    def __init__(self, scratch, peer):
        self.scratch = scratch
        self.peer = peer

    def place(self, sessions):
        return Workplace(tempfile.mkdtemp(dir=self.scratch), sessions)

    @cached_property
    def usual(self):
        """1,000 sessions, in use."""
        return self.place(1000).settle()

    def index(self):
        place, ours, theirs = self.place(1000), [], []
        for _ in range(ROUNDS):
            ours.append(place.first_index())
            if self.peer:
                theirs.append(agentsview(self.peer, place))
        seconds, wait, peak, stored = map(median, zip(*ours, strict=True))
        report("first index, 1,000 sessions", seconds, unit="s", note=f"{wait:.1f} s on the clock")
        report("  store", 100 * stored / place.source_bytes, 25, "%")
        report("  peak memory, all processes together", peak, 100, "MiB")
        if not self.peer:
            print("agentsview was not found: name it with --agentsview")
            return
        peer_seconds, wait, peak, stored = map(median, zip(*theirs, strict=True))
        note = f"{wait:.1f} s on the clock, {peak:.0f} MiB, store {stored / place.source_bytes:.0%}"
        report("agentsview's first index", peer_seconds, unit="s", note=note)
        report("  Holdover's, as a share of it", seconds / peer_seconds, 0.45)

    def answers(self):
        place = self.usual
        report_cost("session-start hook", place.hook_cost(), 10)
        report_cost("resume", cost_of(*place.command("resume")), 11)
        report_cost("search", cost_of(*place.command("search", QUERY)), 10)
        own = CodexSession(place.path, place.project, ago=1)
        fields = {"session_id": own.id, "transcript_path": str(own.path)}
        cost = place.hook_cost("codex", lambda: own.row("world_state"), **fields)
        report_cost("hook of Codex, whose own rollout is new", cost)
        cost = place.hook_cost(before=lambda: place.last.chat("And?", "Up?"), runs=21)
        report_cost("hook with the last turn unread, as after a kill", cost)
        new = self.place(1000)
        report_cost(
            "first resume, with an empty store", cost_of(*new.command("resume"), runs=9, before=new.empty)
        )

    def prompts(self):
        report_cost("a prompt with nothing to tell", self.usual.prompt_cost(first=False), 3)
        report_cost("a prompt that gets a brief", self.usual.prompt_cost(first=True, runs=21), 14)
        self._prompts_beside_usual(
            "with a thread of 200 sessions", self.place(1000).settle().long_thread(200)
        )

    def _prompts_beside_usual(self, label, place):
        for kind, first in (("a quiet prompt", False), ("a briefed prompt", True)):
            pairs = [
                [each.prompt_cost(first=first, runs=5).start_ups for each in (self.usual, place)]
                for _ in range(3)
            ]
            usual, cost = map(median, zip(*pairs, strict=True))
            report(f"{kind} {label}", cost / usual, 1.5, "times", f"{cost:.1f} start-ups, beside {usual:.1f}")

    def agents(self):
        """Every agent is wired, and has its sample's sessions, which are indexed."""
        one, every = self.place(1000).settle(), self.place(1000)
        for name in PACKAGES:
            for sample in truth.samples(name)[:1]:
                shutil.copytree(
                    sample / "home", every.path, copy_function=shutil.copyfile, dirs_exist_ok=True
                )
        every.settle()
        usage(*every.command("install", *(name for name in PACKAGES if name != "claude-code")))
        for label, cost in (
            ("a start", lambda place: place.hook_cost(runs=9)),
            ("a briefed prompt", lambda place: place.prompt_cost(first=True, runs=5)),
            ("a quiet prompt", lambda place: place.prompt_cost(first=False, runs=9)),
        ):
            pairs = [(cost(one).start_ups, cost(every).start_ups) for _ in range(3)]
            alone, together = map(median, zip(*pairs, strict=True))
            report(f"{label} with {len(PACKAGES)} agents, beside one", together / alone, 1.2, "times")

    def long(self):
        place = self.place(1000)
        peak = long_run(*place.command("sync", place.long_session(250 * MB).path))[2]
        report("peak memory on one 250 MB transcript", peak, 100, "MiB")
        for label, make in (
            ("hook after one line is added to a 200 MB session", Workplace.long_session),
            ("  if that holds the edits of hundreds of sessions", Workplace.busy_session),
        ):
            place = self.place(1000).settle()
            session = make(place, 200 * MB)
            place.end(session)
            self._beside_usual(label, place, partial(session.reply, "Or down?"))

    def many(self):
        few, place = self.place(1000), self.place(10_000)
        # The small ones take as long together as the large one, so that both meet a machine's slow spells.
        small = [few.first_index() for _ in range(ROUNDS)]
        seconds, _, peak, stored = place.first_index()
        small += [few.first_index() for _ in range(ROUNDS)]
        report("source size, 10,000 sessions to 1,000", place.source_bytes / few.source_bytes, unit="times")
        growth, note = seconds / mean(run[0] for run in small), f"{seconds:.0f} s, {peak:.0f} MiB"
        report("  index time", growth, 11, "times", note)
        report("  store size", stored / small[0][3], 11, "times")
        self._beside_usual("hook with 10,000 sessions", place.settle())
        self._prompts_beside_usual("with 10,000 sessions", place)

    def _beside_usual(self, label, place, before=None):
        pairs = [
            (self.usual.hook_cost(runs=9).start_ups, place.hook_cost(before=before, runs=9).start_ups)
            for _ in range(ROUNDS)
        ]
        usual, cost = map(median, zip(*pairs, strict=True))
        report(label, cost / usual, 1.5, "times", f"{cost:.1f} start-ups, beside {usual:.1f}")


def main():
    parts = ["index", "answers", "prompts", "agents", "long", "many"]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(parts)} (default: all)")
    parser.add_argument("--agentsview", metavar="PROGRAM", default=shutil.which("agentsview"))
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as scratch:
        run = Run(scratch, arguments.agentsview and Path(arguments.agentsview).absolute())
        for part in arguments.parts or parts:
            getattr(run, part)()


if __name__ == "__main__":
    main()
