"""The times of a session that ended an hour ago, and a short way to check its claims."""

import os
import time

from holdover.brief.checks import inspect
from holdover.digest.claims import Claims, Commit, Edit

ENDED = int(time.time()) - 3600
STARTED = ENDED - 600
BEFORE = STARTED - 86400
EDITED = STARTED + 100
COMMITTED = STARTED + 300
LATER = ENDED + 600


def look(
    folder, *, branch="main", started=STARTED, ended=ENDED, probe=False, verify=None, deadline=30, **claims
):
    found = inspect(
        Claims(str(folder), branch, started, ended, **claims), probe=probe, verify=verify, deadline=deadline
    )
    assert not [check for check in found.checks if "check failed" in check.detail]
    assert all(check.detail.isprintable() and check.subject.isprintable() for check in found.checks)
    return found


def edit(repo, name="cart.py", text="two", at=10):
    return Edit(repo.write(name, text, EDITED), at, EDITED)


def commit(repo, subject="Clamp the total", files=None, when=COMMITTED):
    return Commit(repo.commit(subject, files, when)[:7], subject, 20, when)


def touch(path, when=LATER):
    os.utime(path, (when, when))


def said(found, verdict="changed", kind=None):
    return [c.detail for c in found.checks if c.verdict == verdict and kind in (None, c.kind)]


def states(found):
    return [file.now for file in found.files]
