"""Kills, crowds, damage and limits: `python -m benchmarks.survival [PART…]`, on Linux. Exits 1 on a fault."""

import random
import shutil
import sys
import tempfile
from contextlib import contextmanager

from benchmarks import limits as trials
from tests.support.home import Home
from tests.survival.kills import WORK, crowd, kill_runs
from tests.survival.scene import contents, faults, furnish, overwrite
from tests.survival.test_living import left_behind

KILLS, WRITERS, SESSIONS = 50, 30, 200


@contextmanager
def scratch():
    """A hook's detached process may still be writing when this ends."""
    with tempfile.TemporaryDirectory(prefix="holdover-survival-", ignore_cleanup_errors=True) as folder:
        yield Home(folder)


def kills():
    for name in WORK:
        with scratch() as home:
            yield f"{name}, killed {KILLS} times", kill_runs(home, name, KILLS, sessions=9)


def writers():
    for _ in range(3):
        with scratch() as home:
            yield f"{WRITERS} writers on a new store", crowd(home, WRITERS)


def processes():
    with scratch() as home:
        yield f"{SESSIONS} sessions leave no process", left_behind(home, home.folder("shop"), SESSIONS)


def damage():
    """Each page in turn is overwritten. What differs after a repair and a sync must have been reported."""
    with scratch() as home:
        furnish(home, 12, memories=60)
        store, start = home.data / "holdover.db", shutil.copytree(home.data, home.path / "start")
        with home.library() as holdover:
            before = contents(holdover)
        pages, equal, wrong = store.stat().st_size // 4096, 0, []
        for page in range(1, pages + 1):
            shutil.rmtree(home.data)
            shutil.copytree(start, home.data)
            overwrite(store, page, random.Random(page).randbytes(4096))
            with home.library() as holdover:
                report = holdover.repair()
                holdover.sync()
                after = contents(holdover)
            differing = [key for key in before if after[key] != before[key]]
            equal += not differing
            if faults(store) or (differing and not report.lost and not report.notes):
                wrong.append(f"page {page}: {faults(store) or differing}")
        yield f"each of {pages} pages overwritten, nothing lost in {equal}", wrong


def limits():
    for name, (trial, *wanted) in trials.TRIALS.items():
        with scratch() as home:
            said, seconds, peak = trial(home)
        wrong = [f"no {words!r} in {said[-300:]!r}" for words in wanted if words not in said]
        yield f"{name}: {seconds:.1f} s of CPU, at most {peak:.0f} MiB", wrong


def main():
    parts = {part.__name__: part for part in (limits, kills, writers, damage, processes)}
    if unknown := set(sys.argv[1:]) - set(parts):
        raise SystemExit(f"unknown part {unknown.pop()}; the parts are {', '.join(parts)}")
    failed = False
    for name in sys.argv[1:] or parts:
        for what, wrong in parts[name]():
            print("FAILED" if wrong else "ok    ", what, *(f"\n    {fault}" for fault in wrong), flush=True)
            failed = failed or bool(wrong)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
