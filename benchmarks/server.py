"""`holdover serve` under load, and under schemathesis. Each run has a temporary HOME and uses loopback only.

load: 20 clients read and write while the server's own sync reads 1,000 sessions and a transcript keeps
growing. Afterwards the server is killed, and all that it acknowledged is looked for in the store.

usage: python -m benchmarks.server load [SECONDS]
       uv run --with schemathesis python -m benchmarks.server fuzz [SECONDS]
"""

import itertools
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime
from urllib.parse import quote

from benchmarks.timing import PROJECT, corpus
from tests.server.serving import Client
from tests.support.home import COMMAND, Home

CLIENTS = 20
SECRET = "benchmark"
A = "/agentmemory"


@contextmanager
def served(home):
    command, env = [COMMAND, "serve", "--port", "0", "--json"], home.env | {"HOLDOVER_SECRET": SECRET}
    with subprocess.Popen(command, env=env, cwd=home.path, stdout=subprocess.PIPE) as server:
        try:
            yield Client(json.loads(server.stdout.readline())["url"], SECRET)
        finally:
            server.kill()


def requests(session, project):
    """One client's requests, without end: half of them write. Each comes with the text that it stores."""
    about = {"hookType": "prompt_submit", "sessionId": session, "project": project.name, "cwd": str(project)}
    reads = itertools.cycle(
        [
            ("GET", f"{A}/sessions", None),
            ("POST", f"{A}/smart-search", {"query": "failing cache test", "limit": 10}),
            ("GET", "/api/sessions", None),
            ("GET", f"/api/resume?cwd={quote(str(project))}", None),
            ("GET", "/api/search?query=invoice+rounding", None),
        ]
    )
    for number in itertools.count():
        text = f"Look at order {session}x{number}"
        if number % 10 == 9:
            yield "POST", f"{A}/remember", {"content": text}, text
        else:
            observed = about | {"timestamp": datetime.now(UTC).isoformat(), "data": {"prompt": text}}
            yield "POST", f"{A}/observe", observed, text
        yield *next(reads), None


def work(client, session, project, until):
    done = []
    for method, path, body, text in requests(session, project):
        if (began := time.monotonic()) > until:
            break
        reply = client.send(method, path, body)
        failure = None if reply.status == (201 if text else 200) else f"{path}: {reply.json}"
        done.append((path.partition("?")[0], time.monotonic() - began, failure, text, reply.headers))
    return done


def load(home, seconds):
    shutil.copytree(corpus(1000).path / ".claude", home.path / ".claude")
    project, names = home.folder(PROJECT), [f"client{number:02}" for number in range(CLIENTS)]
    live = home.claude(project, ago=60)
    with served(home) as client, ThreadPoolExecutor(CLIENTS) as pool:
        client.get("/livez")
        began = time.monotonic()
        running = [pool.submit(work, client, name, project, began + seconds) for name in names]
        while not all(each.done() for each in running):
            live.chat("Tune the cache")
            time.sleep(0.5)
        done, took = [row for each in running for row in each.result()], time.monotonic() - began
    with home.library() as holdover:
        indexed = len(holdover.sessions())
        stored = Counter(event.text for name in names for event in holdover.show(name).events)
        stored.update(memory.text for memory in holdover.memories(all=True))
    failures = [row[2] for row in done if row[2]]
    written = [row[3] for row in done if row[3] and not row[2]]
    lost = [text for text in written if stored[text] != 1]
    times = defaultdict(list)
    for path, spent, *_ in done:
        times[path].append(spent)
    for path, spent in [*sorted(times.items()), ("all", [row[1] for row in done])]:
        p50, p99 = (1000 * sorted(spent)[int(len(spent) * share)] for share in (0.5, 0.99))
        print(f"{path:<28}{len(spent) / took:7.1f} a second   p50 {p50:6.0f} ms   p99 {p99:6.0f} ms")
    behind = sum("Holdover-Behind" in row[4] for row in done)
    print(f"{len(done)} requests, {behind} of them answered in mid-sync; {indexed} sessions indexed")
    print(
        f"{len(failures)} failed; of {len(written)} writes, {len(lost)} lost or doubled",
        *failures[:5],
        sep="\n",
    )
    return int(bool(failures or lost))


def fuzz(home, seconds):
    program = shutil.which("schemathesis") or sys.exit("schemathesis is not on PATH")
    project = home.folder(PROJECT)
    home.claude(project).chat("Fix the rounding of invoice totals", "Round up?")
    with served(home) as client:
        command = [program, "run", f"{client.url}/openapi.json", "-H", f"Authorization: Bearer {SECRET}"]
        command += ["--checks", "not_a_server_error,status_code_conformance,response_schema_conformance"]
        command += ["--seed", "1", "--continue-on-failure", "--max-redirects", "0", "--warnings", "off"]
        # Approving a skill writes into its project, so that route goes first, before any has a random one.
        approve = "/api/skills/{name}/approve"
        runs = (["--include-path", approve], ["--exclude-path", approve, "--max-time", str(seconds)])
        return max(
            subprocess.run([*command, *run], env=home.env, cwd=home.path, check=False).returncode
            for run in runs
        )


def main():
    run = {"load": load, "fuzz": fuzz}.get("".join(sys.argv[1:2])) or sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        return run(Home(scratch), int(sys.argv[2]) if sys.argv[2:] else 60)


if __name__ == "__main__":
    sys.exit(main())
