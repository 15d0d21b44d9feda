"""`serve`."""

from __future__ import annotations

import logging
import os
import shlex
import sys
import threading
import webbrowser
from argparse import ArgumentParser, Namespace

from holdover.api import Holdover
from holdover.cli import terminal
from holdover.cli.command import Command
from holdover.server import Server


def _configure(parser: ArgumentParser) -> None:
    parser.add_argument("--open", action="store_true", help="open the web page in a browser, signed in")
    parser.add_argument(
        "--host", metavar="H", default="127.0.0.1", help="the address to listen on (127.0.0.1)"
    )
    parser.add_argument(
        "--port", metavar="P", type=int, default=3111, help="the port (3111); 0 is any free one"
    )
    parser.add_argument(
        "--allow-host",
        metavar="NAME",
        action="append",
        default=[],
        help="another name that clients use for it",
    )
    parser.add_argument(
        "--no-secret", action="store_true", help="let every program on this machine in; loopback only"
    )


def _run(holdover: Holdover, arguments: Namespace) -> int:
    logging.basicConfig(format="holdover: %(message)s", level=logging.WARNING)
    server = Server(
        holdover,
        arguments.host,
        arguments.port,
        no_secret=arguments.no_secret,
        allowed_hosts=arguments.allow_host,
    )
    if not server.is_local:
        terminal.warn("other machines can connect, and plain HTTP shows them the secret; put TLS in front")
    if arguments.json:
        terminal.print_json({"url": server.url, "secret_in": server.secret and server.secret.source})
    else:
        terminal.say(_announcement(server))
    sys.stdout.flush()
    if arguments.open:  # some browsers return only when they are closed
        threading.Thread(target=_open, args=[server.sign_in_link()], daemon=True).start()
    # A thread gives the interpreter up at every query, and by default a sync would then keep it for 5 ms.
    sys.setswitchinterval(0.0005)
    server.run()
    return 0


def _open(link: str) -> None:
    if not webbrowser.open(link):
        terminal.warn(f"no browser opened; this link signs one in, once, within five minutes:\n{link}")


def _announcement(server: Server) -> str:
    """It says where the secret is, and never what it is: output ends up in logs."""
    lines = [f"Serving on {server.url}: the page, the API at /api (see /openapi.json), and MCP at /mcp."]
    if server.secret is None:
        return f"{lines[0]}\nThere is no secret, so every program on this machine can read your sessions."
    source = server.secret.source
    lines += [f"Clients send the secret in {source} as a bearer token. For agentmemory's, and the skills:"]
    if sys.platform == "win32":
        value = f"Get-Content '{source}'" if os.path.isabs(source) else f"$env:{source}"
        lines += [f"  $env:AGENTMEMORY_URL = '{server.url}'; $env:AGENTMEMORY_SECRET = {value}"]
    else:
        value = f"$(cat {shlex.quote(source)})" if os.path.isabs(source) else f"${source}"
        lines += [f'  export AGENTMEMORY_URL={server.url} AGENTMEMORY_SECRET="{value}"']
    return "\n".join(lines)


COMMANDS = {
    "serve": Command(
        description=(
            "Serve the web page, the JSON API, MCP over HTTP and agentmemory's routes, until "
            "interrupted.\n"
            "\n"
            "Clients present a secret: HOLDOVER_SECRET, AGENTMEMORY_SECRET, or else one that is made "
            "on first use.\n"
        ),
        examples=("holdover serve --open", "holdover serve --port 3200", "holdover serve --no-secret"),
        configure=_configure,
        run=_run,
    ),
}
