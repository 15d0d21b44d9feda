"""A real server on a loopback port, for a browser to visit."""

import os
import threading
from contextlib import contextmanager

from holdover.server import Server


@contextmanager
def served(home, programs=()):
    """Of the agents, just these `programs` are on its PATH. They are never run."""
    folder = home.folder("bin")
    for name in programs:
        (folder / (f"{name}.exe" if os.name == "nt" else name)).touch(0o755)
    with home.library(PATH=str(folder)) as holdover:
        server = Server(holdover, port=0)
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            yield server
        finally:
            server.stop()
            thread.join(60)


def visit(page, home, address):
    home.sync()
    return page.goto(address)
