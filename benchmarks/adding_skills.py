"""How much more CPU time it takes to add ten times as many skills to a project. Fails above 13.

usage: python -m benchmarks.adding_skills [SKILLS]
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.support.home import Home
from tests.support.repos import Repo

RUNS, MOST = 3, 13


def cost(count):
    with tempfile.TemporaryDirectory() as scratch:
        home = Home(Path(scratch) / "home")
        repo = Repo.create(home.path / "shop")
        with home.library() as holdover:
            holdover.add_skill("first", "Use first", "Load what adding needs", cwd=repo)
            began = time.process_time()
            for number in range(count):
                holdover.add_skill(f"task-{number}", f"Use for task {number}", f"Run job {number}", cwd=repo)
            return time.process_time() - began


def main():
    count = int(sys.argv[1]) if sys.argv[1:] else 500
    ratio = statistics.median(cost(count) / cost(count // 10) for _ in range(RUNS))
    print(f"Adding {count:,} skills takes {ratio:.1f} times as long as adding {count // 10:,}.")
    return int(ratio > MOST)


if __name__ == "__main__":
    sys.exit(main())
