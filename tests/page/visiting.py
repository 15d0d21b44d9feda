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


def signed(page):
    """The headers with which the page's own script asks."""
    held = page.evaluate("({origin, pass: localStorage.pass})")
    return {"Accept": "text/html", "Origin": held["origin"], "Holdover-Pass": held["pass"]}


def visit(page, home, address):
    home.sync()
    return page.goto(address)
