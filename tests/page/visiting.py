"""A real server on a loopback port, for a browser to visit."""

import os
from contextlib import contextmanager

from holdover import Server


@contextmanager
def served(home, programs=()):
    """Of the agents, just these `programs` are on its PATH. They are never run."""
    folder = home.folder("bin")
    for name in programs:
        (folder / (f"{name}.exe" if os.name == "nt" else name)).touch(0o755)
    with home.library(PATH=str(folder)) as holdover, Server(holdover, port=0) as server:
        yield server


def visit(page, home, address):
    home.sync()
    return page.goto(address)
