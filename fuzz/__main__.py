"""Fuzz one target: `uv run --with atheris python -m fuzz TARGET -max_total_time=90`.

The options are libFuzzer's. An input that fails is saved as `crash-*`; name that file to run it again.
"""

import os
import sys
import tempfile

import atheris

with atheris.instrument_imports(include=["holdover"]):
    from fuzz import targets
    from tests.support.home import Home

    targets.load_everything()

if len(sys.argv) < 2 or sys.argv[1] not in targets.TARGETS:
    raise SystemExit(f"name a target: {', '.join(targets.TARGETS)}")
with tempfile.TemporaryDirectory(prefix="holdover-fuzz-") as folder:
    home = Home(folder)
    os.environ.clear()
    os.environ.update(home.env)
    atheris.Setup(
        [sys.argv[0], "-timeout=30", "-len_control=0", "-max_len=400", *sys.argv[2:]],
        targets.TARGETS[sys.argv[1]](home),
    )
    atheris.Fuzz()
