"""Running the user's own verify command."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence

from holdover.brief.checks.context import clean
from holdover.brief.checks.runs import outcome
from holdover.digest.claims import Run
from holdover.model import Check
from holdover.system.processes import kill_group

SECONDS = 600.0
TAIL = 4096


def verify(command: Sequence[str], folder: str, last: Run | None) -> tuple[bool | None, Check]:
    """Whether `command` passes in `folder`, set against the session's `last` test run."""
    subject = clean(" ".join(command), 200)
    name = f"`{clean(subject)}`"
    try:
        status, last_line = _run(command, folder)
    except subprocess.TimeoutExpired:
        return None, Check("tests", subject, "unknown", f"{name} was stopped after {SECONDS:g} s")
    except OSError as error:
        return None, Check("tests", subject, "unknown", f"{name} could not be run: {error.strerror}")
    passed = status == 0
    detail = f"{name} passes now" if passed else f"{name} fails now (exit {status})"
    if last and last.passed is not None:
        detail += f"; tests {outcome(last)} then (#{last.at})"
    if not passed and last_line:
        detail += f": {clean(last_line, 80)}"
    failed_then = last is not None and last.passed is False
    return passed, Check("tests", subject, "changed" if passed == failed_then else "holds", detail)


def _run(command: Sequence[str], folder: str) -> tuple[int, str]:
    argv = list(command)
    if sys.platform == "win32":
        argv[0] = shutil.which(argv[0]) or argv[0]  # finds npm.cmd for npm
    # A file, not a pipe: a server that the tests leave behind would hold a pipe open.
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            argv,
            cwd=folder,
            env={**os.environ, "PWD": folder, "NO_COLOR": "1"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            status = process.wait(SECONDS)
        finally:
            kill_group(process)
        output.seek(max(0, output.seek(0, os.SEEK_END) - TAIL))
        return status, output.read().decode("utf-8", "replace").strip().rpartition("\n")[2].strip("=- ")
