"""What `holdover resume` costs over 1,000 sessions, in bare Python start-ups of CPU time.

usage: python -m benchmarks.resume
"""

import shutil
import tempfile

from benchmarks.timing import PROJECT, corpus, cpu, start_ups
from tests.support.home import COMMAND


def main():
    home = corpus(1000)
    with tempfile.TemporaryDirectory() as scratch:
        data = f"{scratch}/holdover"
        run = ([COMMAND, "resume"], home.env | {"HOLDOVER_HOME": data}, home.path / PROJECT)
        first = start_ups(*run, runs=9, before=lambda: shutil.rmtree(data, ignore_errors=True))
        print(f"first resume, empty store:     {first:5.1f} start-ups")
        print(f"later resume, rest not read:   {start_ups(*run):5.1f} start-ups")
        cpu([COMMAND, "sync"], run[1])
        print(f"later resume, everything read: {start_ups(*run):5.1f} start-ups")


if __name__ == "__main__":
    main()
