"""Push and pull rates against a PostgreSQL of its own: python -m benchmarks.team [SESSIONS...]

The sessions are generated and small: 12 events each. Each step's time is also given as a multiple of the time
that indexing the same sessions took in the same run.
"""

import random
import sys
import tempfile
import time
from pathlib import Path

from tests.support.home import Home
from tests.support.postgres import Postgres, programs
from tests.support.repos import Repo

SIZES = (1000, 10_000)


def generate(home, repo, count):
    rng = random.Random(1)
    words = ["".join(rng.choices("abcdefghilmnoprstu", k=rng.randint(3, 9))) for _ in range(5000)]

    def text(length):
        return " ".join(rng.choices(words, k=length))

    for number in range(count):
        session = home.claude(repo, ago=100 * (count - number))
        for _ in range(3):
            session.prompt(text(20)).edit(f"{text(1)}.py").run(f"pytest -k {text(1)}", text(60)).reply(
                text(80)
            )


def timed(step):
    wall, cpu = time.perf_counter(), time.process_time()
    step()
    return time.perf_counter() - wall, time.process_time() - cpu


def measure(postgres, folder, count):
    """By step, its seconds on the clock and of the client's CPU."""
    laptop, desk = Home(folder / "laptop"), Home(folder / "desk")
    repo = Repo.create(laptop.path / "shop")
    repo.commit("Start")
    generate(laptop, repo, count)
    database = postgres.database("lead", "ana")
    with Home(folder / "lead").library() as lead:
        lead.add_remote(postgres.url("lead", database))
        lead.init_remote()
        lead.grant("ana", repo)
    with laptop.library() as one, desk.library() as other:
        for each in (one, other):
            each.add_remote(postgres.url("ana", database))
        times = {
            "index": timed(one.sync),
            "push": timed(lambda: one.push(repo)),
            "pull": timed(other.pull),
            "idle push": timed(one.push),
            "idle pull": timed(other.pull),
        }
        if len(other.sessions()) != count:
            raise SystemExit("not every session arrived")
    with postgres.connect(database=database) as admin:
        sizes = "SELECT pg_total_relation_size('holdover.items') + pg_total_relation_size('holdover.pages')"
        stored = admin.execute(sizes).fetchone()[0]
        sent = admin.execute("SELECT sum(octet_length(body)) FROM holdover.pages").fetchone()[0]
    print(f"{count:,} sessions, each {sent // count:,} bytes of events and {stored // count:,} on the server")
    for name, (wall, cpu) in times.items():
        ratio = wall / times["index"][0]
        print(
            f"  {name:<10}{wall:8.2f} s{cpu:8.2f} s CPU{count / wall:12,.0f} a second{ratio:8.2f} x index",
            flush=True,
        )
    return times


def main(sizes):
    if not programs():
        raise SystemExit("PostgreSQL is not installed; scripts/install-postgres does that")
    with Postgres(durable=True) as postgres, tempfile.TemporaryDirectory() as folder:
        measure(postgres, Path(folder, "warm-up"), 10)  # so that no size pays for the imports
        runs = [measure(postgres, Path(folder, str(size)), size) for size in sizes]
    first, last = runs[0], runs[-1]
    print(f"{sizes[-1] / sizes[0]:.0f} times the sessions cost, on the clock and in the client's CPU:")
    for name in ("index", "push", "pull"):
        print(f"  {name:<10}{last[name][0] / first[name][0]:6.1f} x{last[name][1] / first[name][1]:6.1f} x")


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or SIZES)
