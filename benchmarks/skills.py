"""Print every skill that the public sessions give: python -m benchmarks.skills

Those of the held-out chains are only counted.
"""

import json
import tempfile
import time

from benchmarks.chains import CHAINS
from benchmarks.public import HOME
from benchmarks.replay import part_of
from holdover import Holdover
from holdover.keep.skills.drafts import draft
from holdover.store import sessions
from holdover.store.opening import open_database
from holdover.store.sessions import Filter
from holdover.store.viewer import UNRESTRICTED


def held_out_sessions():
    chains = json.loads((CHAINS / "chains.json").read_text(encoding="utf-8"))
    return {
        each for number, chain in enumerate(chains) if part_of(number) != "open" for each in chain["sessions"]
    }


def report(home, held_out):
    if not home.is_dir():
        raise SystemExit(f"{home} is absent")
    with tempfile.TemporaryDirectory() as scratch, Holdover(scratch, env={"HOME": str(home)}) as holdover:
        began = time.perf_counter()
        holdover.sync()
        synced = time.perf_counter()
        db = open_database(holdover.places.store)
        every = list(sessions.listed(db, UNRESTRICTED, Filter()))[::-1]

        def changes():
            return sum(len(draft(db, holdover.config, holdover.env, stored)) for stored in every)

        first = changes()
        share = (time.perf_counter() - synced) / (synced - began)
        second, skills = changes(), holdover.skills(all=True)
        db.close()
    shown = [skill for skill in skills if skill.source.session not in held_out]
    for skill in shown:
        print(skill.text)
    print(f"{len(every)} sessions: {len(skills)} drafts, {first - len(skills)} amendments.")
    print(f"{len(skills) - len(shown)} of the drafts are held out. A second run changed {second}.")
    print(f"Drafting took {share:.2f} times as long as indexing.")


def main():
    report(HOME, set())
    if CHAINS.is_dir():
        report(CHAINS / "home", held_out_sessions())


if __name__ == "__main__":
    main()
