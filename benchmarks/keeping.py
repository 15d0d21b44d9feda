"""What the rules keep: of labelled prompts, and of the public sessions.

usage: python -m benchmarks.keeping [--list]
"""

import json
import sys
import tempfile
from collections import Counter, defaultdict

from benchmarks import public
from tests.keep import scenarios
from tests.keep.labelled import outcomes, own_prompts
from tests.support.home import Home


def labelled(home, name, prompts):
    counts = Counter((durable, outcome) for _, durable, outcome in outcomes(home, prompts))
    for durable in (True, False):
        figures = {outcome: counts[durable, outcome] for outcome in ("saved", "proposed", "skipped")}
        print(f"{name}, {sum(figures.values())} {'durable' if durable else 'passing'}: {figures}")


def situations(home, half):
    groups = defaultdict(Counter)
    for scenario, outcome in scenarios.outcomes(home, scenarios.read(half)):
        groups[scenario["group"]][outcome] += 1
    for group, counts in groups.items():
        print(f"{half} scenarios, {counts.total()} of the group {group}: {dict(sorted(counts.items()))}")


def sessions(home, listed):
    with home.library() as holdover:
        holdover.sync(public.HOME)
        every = holdover.sessions()
        skills = {
            s.name
            for session in reversed(every)
            for s in holdover.keep(f"{session.agent}:{session.id}").skills
        }
        memories = sorted(holdover.memories(all=True), key=lambda memory: memory.state)
    states = dict(Counter(memory.state for memory in memories))
    print(f"{len(every)} sessions, {sum(s.prompts for s in every)} prompts: {states}, {len(skills)} skills")
    for memory in memories if listed else ():
        source = f"{memory.source.session[:8]}#{memory.source.at}"
        print(f"{memory.state:<10} {memory.kind:<11} {source} {memory.text}")


def main():
    with tempfile.TemporaryDirectory() as scratch:
        labelled(Home(f"{scratch}/own"), "own prompts", own_prompts())
        labelled(Home(f"{scratch}/unmarked"), "unmarked prompts", own_prompts("unmarked.txt"))
        labelled(Home(f"{scratch}/held"), "held-out prompts", own_prompts("held_out.txt"))
        for half in ("open", "held_out"):
            situations(Home(f"{scratch}/{half}"), half)
        if not public.HOME.is_dir():
            raise SystemExit(f"{public.HOME} is absent")
        clear = json.loads((public.FOLDER / "PROMPTS.json").read_text(encoding="utf-8"))
        prompts = [(each["text"], each["durable"]) for each in clear if not each["borderline"]]
        labelled(Home(f"{scratch}/public"), "public prompts", prompts)
        sessions(Home(f"{scratch}/sessions"), "--list" in sys.argv)


if __name__ == "__main__":
    main()
