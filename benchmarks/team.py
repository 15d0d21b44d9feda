"""Push and pull rates against a PostgreSQL of its own: python -m benchmarks.team [SESSIONS...]

The sessions are generated and small: 12 events each. Indexing them is timed too, for comparison.
"""

import os
import random
import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.support.home import Home
from tests.support.postgres import Postgres, programs
from tests.support.repos import Repo

SIZES = (1000, 10_000)
OTHER_CLIENTS = "SELECT 1 FROM pg_stat_activity WHERE application_name = 'holdover'"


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


def client_cpu():
    """With that of the children that have ended, since indexing may use some."""
    return sum(os.times()[:4])


def server_cpu(postgres):
    """The seconds of the server's processes that have ended, once no connection is left."""
    server = psutil.Process(postgres.process.pid)
    with postgres.connect() as admin:
        while admin.execute(OTHER_CLIENTS).fetchall():
            time.sleep(0.05)
    time.sleep(0.2)  # for the server to collect them
    return sum(server.cpu_times()[2:4])


def timed(postgres, step):
    server, wall, cpu = server_cpu(postgres), time.perf_counter(), client_cpu()
    step()
    return time.perf_counter() - wall, client_cpu() - cpu, server_cpu(postgres) - server


def measure(postgres, folder, count):
    """By step, its seconds on the clock, of the client's CPU and of the server's."""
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
        steps = {
            "index": one.sync,
            "push": lambda: one.push(repo),
            "pull": other.pull,
            "idle push": one.push,
            "idle pull": other.pull,
        }
        times = {name: timed(postgres, step) for name, step in steps.items()}
        if len(other.sessions()) != count:
            raise SystemExit("not every session arrived")
    with postgres.connect(database=database) as admin:
        sizes = "SELECT pg_total_relation_size('holdover.items') + pg_total_relation_size('holdover.pages')"
        stored = admin.execute(sizes).fetchone()[0]
        sent = admin.execute("SELECT sum(octet_length(body)) FROM holdover.pages").fetchone()[0]
    print(f"{count:,} sessions, each {sent // count:,} bytes of events and {stored // count:,} on the server")
    print(f"  {'':<10}{'clock':>10}{'client CPU':>12}{'server CPU':>12}{'a second':>10}")
    for name, (wall, cpu, server) in times.items():
        print(f"  {name:<10}{wall:8.2f} s{cpu:10.2f} s{server:10.2f} s{count / wall:10,.0f}", flush=True)
    return times


def main(sizes):
    if not programs():
        raise SystemExit("PostgreSQL is not installed; scripts/install-postgres does that")
    with Postgres(durable=True) as postgres, tempfile.TemporaryDirectory() as folder:
        measure(postgres, Path(folder, "warm-up"), 10)  # so that no size pays for the imports
        runs = [measure(postgres, Path(folder, str(size)), size) for size in sizes]
    first, last = runs[0], runs[-1]
    print(f"{sizes[-1] / sizes[0]:.0f} times the sessions cost:")
    for name, columns in (("index", 2), ("push", 3), ("pull", 3)):
        ratios = (
            large / max(small, 0.01) for small, large in zip(first[name][:columns], last[name], strict=False)
        )
        print(f"  {name:<10}" + "  ".join(f"{ratio:8.1f} x" for ratio in ratios))


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or SIZES)
