"""The web page's server time for each view, in a store and in one ten times its size.

The large store has 10,000 sessions, one of them of 10,000 events, and 1,000 memories, skills, deliveries
and log lines. A time is the server's CPU time for one request over loopback, git's included: the median of
runs that alternate between the two servers, once the front has counted the open threads. "first" is the
first request after that, for which the log is made. Fails if a ratio is above 2, except that of a search for
nothing but words that every session holds: ranking reads every match.

usage: python -m benchmarks.page [SESSIONS]
"""

import itertools
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

from holdover.handoff.log import Log
from holdover.store import outbox
from tests.support.home import COMMAND, Home
from tests.support.repos import Repo

SECRET = "benchmark"
EVERYWHERE = "search, words in all"
PROJECTS, STAGES, RUNS, BATCH = 40, 8, 5, 4
FAILED = "FAILED tests/test_cart.py::test_total - assert 1 == 2\n1 failed"
WORDS = [
    "".join(parts) for parts in itertools.product(["ba", "do", "fi", "ku", "lo", "mi", "nu", "ra"], repeat=4)
]
WEIGHTS = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def build(home, size):
    """Returns the views' addresses. Sessions have every need, and most of their edits are committed."""
    chance = random.Random(1)

    def words(count):
        return " ".join(chance.choices(WORDS, cum_weights=WEIGHTS, k=count))

    repos = [Repo.create(home.path / "code" / f"project-{number}") for number in range(PROJECTS)]
    for number in range(size - 1 - STAGES):
        repo = repos[0 if number % 4 == 0 else chance.randrange(4 if number % 3 else PROJECTS)]
        session = home.claude(repo, ago=600 * (size - number), branch=f"work-{number % 7}")
        session.prompt(f"Rework {words(12)}").edit(name := f"src/part_{number}.py")
        ending = chance.random()
        if ending < 0.1:
            repo.write(name, "left = 1\n", when=session.time)
        session.run("pytest", *((FAILED, 1) if 0.1 < ending < 0.2 else ("3 passed",)))
        if not 0.2 < ending < 0.3:
            session.reply(f"Reworked {words(60)}." + " Should I go on to the rest?" * (0.3 < ending < 0.4))
    for number in range(STAGES):
        session = home.claude(repos[1], ago=3 * size + 600 * (STAGES - number), id=f"stage-{number}")
        session.prompt(f"Carry out docs/plan.md: {words(12)}").edit("plan.py").reply(f"Done: {words(60)}.")
    long = home.claude(repos[0], ago=2 * size, id="long")
    for turn in range(size // 5):
        long.prompt(f"Rework {words(12)}").read("cart.py").edit(f"src/long_{turn % 50}.py")
        long.run("pytest", *((FAILED, 1) if turn % 5 == 0 else ("3 passed",))).reply(
            f"**Done:** {words(60)}."
        )
    with home.library() as holdover:
        holdover.sync()
        holdover.join_threads(*(f"stage-{number}" for number in range(STAGES)))
        for number in range(size // 10):
            holdover.remember(f"Service {number} needs {words(8)}", cwd=repos[number % PROJECTS])
            holdover.add_skill(f"task-{number}", words(8), words(60), cwd=repos[number % PROJECTS])
            outbox.add(
                holdover.context.db, ("just_reset", str(number), "after", "me"), words(6), time.time(), None
            )
            Log(holdover.places.data).write(time.time(), words(8))
    return {
        "the front": "/",
        "one need": "/?show=uncommitted",
        "the log": "/page/log",
        "a thread": "/page/thread?id=stage-0",
        "threads to join": "/page/join?id=stage-0",
        "projects": "/page/projects",
        "a project": f"/page/project?cwd={repos[0]}",
        "a session's end": "/page/session?id=long",
        "a session's middle": f"/page/session?id=long&at={size // 2}",
        "search, a rare word": f"/page/search?q={WORDS[300]}",
        "search, half a word": f"/page/search?q={WORDS[300][:-2]}",
        "search, common words": f"/page/search?q={WORDS[3]}+{WORDS[20]}",
        EVERYWHERE: "/page/search?q=rework+pytest",
        "memories": "/page/memories",
        "skills": "/page/skills",
        "handoff": "/page/handoff",
    }


@contextmanager
def served(home):
    """Yields a function that gives the server's CPU seconds for one request."""
    command, env = [COMMAND, "serve", "--port", "0", "--json"], home.env | {"HOLDOVER_SECRET": SECRET}
    with subprocess.Popen(command, env=env, cwd=home.path, stdout=subprocess.PIPE) as server:
        try:
            url, process = json.loads(server.stdout.readline())["url"], psutil.Process(server.pid)
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            opener.addheaders = [("Authorization", f"Bearer {SECRET}")]

            def cost(address, times=1):
                before = sum(process.cpu_times()[:4])
                for _ in range(times):
                    opener.open(url + address).read()
                return (sum(process.cpu_times()[:4]) - before) / times

            while json.load(opener.open(f"{url}/page/catch-up"))["behind"]:
                time.sleep(0.5)
            while re.search(rb'class="count">[\d,]+\+', opener.open(url).read()):
                pass  # the front is still counting the open threads
            yield cost
        finally:
            server.kill()


def main():
    size, worst = int(sys.argv[1]) if sys.argv[1:] else 10_000, 0
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        homes = {count: Home(Path(scratch) / str(count)) for count in (size // 10, size)}
        views = [build(home, count) for count, home in homes.items()]
        costs = [stack.enter_context(served(home)) for home in homes.values()]
        print(f"{'ms':<22}{size // 10:>8}{size:>8}   ratio   first")
        for name in views[0]:
            sides = [(cost, addresses[name]) for cost, addresses in zip(costs, views, strict=True)]
            first = [cost(address) for cost, address in sides][-1]
            runs = [[cost(address, BATCH) for cost, address in sides] for _ in range(RUNS)]
            small, large = map(statistics.median, zip(*runs, strict=True))
            worst = max(worst, large / small * (name != EVERYWHERE))
            print(f"{name:<22}{1000 * small:8.0f}{1000 * large:8.0f}{large / small:8.2f}{1000 * first:8.0f}")
    return int(worst > 2)


if __name__ == "__main__":
    sys.exit(main())
