"""Print every skill that the public sessions give: python -m benchmarks.skills"""

import tempfile
import time

from benchmarks.chains import CHAINS
from benchmarks.public import HOME
from holdover import Holdover
from holdover.keep.skills.drafts import draft
from holdover.store import sessions
from holdover.store.opening import open_database
from holdover.store.sessions import Filter
from holdover.store.viewer import UNRESTRICTED


def report(home):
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
    for skill in skills:
        print(skill.text)
    print(f"{len(every)} sessions: {len(skills)} drafts, {first - len(skills)} amendments.")
    print(f"A second run changed {second}.")
    print(f"Drafting took {share:.2f} times as long as indexing.")


def main():
    report(HOME)
    if CHAINS.is_dir():
        report(CHAINS / "home")


if __name__ == "__main__":
    main()
