"""What redaction leaks and mangles, what it hits in real transcripts, and how fast it runs.

usage: python -m benchmarks.redaction [--held-out] [--show] [FOLDER]

--held-out scores the second set. It measures only as long as no rule is fitted to it, so only its totals
are printed. The rules were fitted to the other two.

FOLDER holds .jsonl transcripts; the default is ../shared/public/transcripts. --show prints every hit,
secrets included, so that false hits can be told from true ones.
"""

import argparse
import json
import sys
import time
from pathlib import Path

from benchmarks import public, redaction_sets
from holdover.redact import redact
from holdover.redact.scan import find

PUBLIC = Path(__file__).resolve().parents[2] / "shared" / "public" / "transcripts"
# Fields that hold what was said, run or printed, as opposed to ids, signatures and images.
FIELDS = {"text", "content", "command", "cmd", "arguments", "input", "output", "message", "new_string"}


def strings(value, field=""):
    if isinstance(value, dict):
        for name, item in value.items():
            yield from strings(item, name)
    elif isinstance(value, list):
        for item in value:
            yield from strings(item, field)
    elif isinstance(value, str) and field in FIELDS:
        yield value


def load(folder, limit=30_000_000):
    texts, size = {}, 0
    for path in sorted(folder.rglob("*.jsonl")):
        for line in path.read_bytes().splitlines():
            try:
                record = json.loads(line)
            except ValueError:
                continue
            for text in strings(record):
                size += 0 if text in texts else len(text)
                texts[text] = None
        if size > limit:
            break
    return list(texts)


def seconds(function, items):
    def once():
        start = time.process_time()
        for item in items:
            function(item)
        return time.process_time() - start

    return max(min(once() for _ in range(3)), 1e-9)


def score(name):
    samples = redaction_sets.load(name)
    counts = []
    for secret in (True, False):
        wrong = [redaction_sets.is_wrong(sample) for sample in samples if sample["secret"] == secret]
        counts.append(f"{sum(wrong)} of {len(wrong)}")
    print(f"{name} set: {counts[0]} secrets leak, {counts[1]} look-alikes are mangled")


def touched(home):
    said = redaction_sets.said_in(home)
    changed = sum(redact(text) != text for text in said)
    print(f"public/{home.parent.name}: {changed} of {len(said):,} prompts and replies are changed")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path, default=PUBLIC)
    parser.add_argument("--show", action="store_true", help="print each hit with the text before it")
    parser.add_argument("--held-out", action="store_true", help="score the second set too")
    options = parser.parse_args()
    score("open")
    score("held_out")
    if options.held_out:
        score("second")
    if options.folder == PUBLIC and PUBLIC.is_dir():
        touched(public.HOME)
        touched(PUBLIC.parent / "chains" / "home")
    texts = load(options.folder)
    if not texts:
        sys.exit(f"No .jsonl transcripts under {options.folder}")
    megabytes = sum(map(len, texts)) / 1e6
    hits = {
        (text[max(0, start - 40) : start].rpartition("\n")[2], text[start:end])
        for text in texts
        for start, end in find(text)
    }
    if options.show:
        for before, value in sorted(hits):
            print(f"{before!a} -> {value[:60]!a}")
    ours = seconds(redact, texts)
    baseline = seconds(json.loads, [json.dumps(text) for text in texts])
    changed = sum(redact(text) != text for text in texts)
    print(f"{len(texts):,} distinct strings, {megabytes:.1f} MB")
    print(f"redact: {ours / baseline:.1f} times json.loads ({megabytes / ours:.0f} MB/s)")
    print(f"hits: {len(hits):,} distinct, in {changed:,} strings")


if __name__ == "__main__":
    main()
