"""Waiting, always with a deadline."""

import time

# Long enough for the slowest agent to start on a busy machine.
DEADLINE = 180


def wait_for(condition, what, timeout=DEADLINE, details=str):
    """Return the condition's first true value. On a timeout, say what was awaited and add `details()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout} s for {what}\n{details()}")
        time.sleep(0.05)
    return value
