"""Every sample session against its TRUTH.json, and every public session read.

usage: python -m benchmarks.samples
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.public import HOME, transcripts
from holdover import agents
from tests.support import truth
from tests.support.home import Home


def main():
    wrong = 0
    with tempfile.TemporaryDirectory() as scratch:
        for sample in (sample for name in agents.PACKAGES for sample in truth.samples(name)):
            with truth.sample_home(sample, Path(scratch) / sample.name).library() as holdover:
                holdover.sync()
                found = {t["session_id"]: truth.differences(holdover, t) for t in truth.truths(sample)}
            print(f"{sample.name}: {sum(not d for d in found.values())} of {len(found)} match")
            for session, differences in found.items():
                for field, (got, expected) in differences.items():
                    wrong += 1
                    print(f"  {session} {field}: {got!r}, not {expected!r}")
        with Home(Path(scratch) / "public").library(HOME=str(HOME)) as holdover:
            report = holdover.sync()
            read = [holdover.show(head.id) for _, _, head in transcripts()]
    with_events = sum(bool(transcript.events) for transcript in read)
    print(
        f"public: {with_events} of {len(read)} read, {report.skipped_lines} broken lines, "
        f"{len(report.errors)} errors"
    )
    return int(bool(wrong or report.errors or with_events < len(read)))


if __name__ == "__main__":
    sys.exit(main())
