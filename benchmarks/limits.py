"""Inputs on either side of each limit, given to commands that have little memory and time."""

import json
import os
import resource
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from itertools import chain
from pathlib import Path

from tests.server.serving import Client
from tests.support.home import COMMAND

MIB = 2**20
MEMORY, CPU_SECONDS = 1024 * MIB, 60


def _cap():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


def capped(home, *arguments, stdin=(), beside=None):
    """(all that it printed, CPU seconds, peak MiB). `stdin` is text in pieces; `beside` runs meanwhile."""
    with tempfile.TemporaryFile("w+") as given, tempfile.TemporaryFile("w+") as output:
        given.writelines(stdin)
        given.seek(0)
        streams = {"stdin": given, "stdout": output, "stderr": output}
        command = [COMMAND, *map(str, arguments)]
        process = subprocess.Popen(command, env=home.env, cwd=home.path, preexec_fn=_cap, **streams)  # noqa: PLW1509
        said = beside(process) if beside else ""
        _, process.returncode, used = os.wait4(process.pid, 0)
        output.seek(0)
        return said + output.read(), used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


def _filler(mebibytes):
    """In pieces, since a child's peak memory is at least this process's."""
    return ("some words here " * (MIB // 16) for _ in range(mebibytes))


def _record(home, pieces):
    """A session with a tool result that holds these pieces of JSON, and a prompt after it."""
    session = home.claude(home.path).prompt("Print the log").call("Bash", command="make")
    session.raw(b'{"type":"user","uuid":"u","message":{"role":"user","content":[{"type":"tool_result",')
    for piece in chain([f'"tool_use_id":"{session.call_id}","content":'], pieces):
        session.raw(piece.encode())
    session.raw(b"}]}}\n").chat("After it")
    _, *cost = capped(home, "sync")
    return home.run("sync", "--problems").stdout + home.run("show", session.id).stdout, *cost


def _transcript(home):
    session = home.claude(home.path).chat("Read the logs")
    while session.path.stat().st_size < 250 * 10**6:
        session.run("make", "compiling one more file\n" * 2000)
    session.chat("After it")
    _, *cost = capped(home, "sync")
    return home.run("resume").stdout, *cost


def _import(home):
    with home.library() as holdover:
        for number in range(1500):
            holdover.record(f"s{number // 50}", "reply", f"line {number} " * 5000, agent="bot")
    home.json("export", "all.jsonl")
    home.env["HOLDOVER_HOME"] = str(home.path / "second")
    return capped(home, "import", "all.jsonl", "--json")


def _hook(home, mebibytes):
    home.claude(home.path).chat("Fix the 商店 cart " * 3000, "界" * 20_000 + " Should I go on?")
    home.configure('[inject]\nmode = "always"')
    start = json.dumps({"hook_event_name": "SessionStart", "source": "startup", "cwd": str(home.path)})
    payload = chain([start[:-1], ',"x":"'], _filler(mebibytes), '"}')
    home.sync()
    said, *cost = capped(home, "hook", "claude-code", stdin=payload)
    return said * (len(said.encode()) < 9000) + (home.data / "hooks" / "claude-code.json").read_text(), *cost


def _mcp(home):
    opening = '{"jsonrpc":"2.0","id":1,"method":"ping","params":{"x":"'
    return capped(home, "mcp", stdin=chain([opening], _filler(300), ['"}}\n']))


def _http(home):
    def ask(process):
        client, headers = Client(f"http://127.0.0.1:{port}", secret), {"Content-Length": str(17 * MIB)}
        try:
            for _ in range(300):
                with suppress(ConnectionRefusedError):
                    body = (piece.encode() for piece in _filler(17))
                    return client.send("POST", "/agentmemory/observe", body, headers).raw.decode()
                time.sleep(0.1)
            return "it never listened"
        finally:
            process.terminate()

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    secret = home.env["HOLDOVER_SECRET"] = os.urandom(16).hex()
    return capped(home, "serve", "--port", port, beside=ask)


def _flag(home, size):
    Path(home.json("flag", "set", "just_reset")["path"]).write_text(f"{time.time():.0f}\n".ljust(size))
    said, *cost = capped(home, "flag", "list")
    return said + (home.data / "logs" / "reset-handoff.log").read_text() * (size > 65536), *cost


def _nested(depth):
    return ['"fine","x":' + "[" * (depth - 4) + "]" * (depth - 4)]


# Each with the words that must come of it.
TRIALS = {
    "a transcript of 250 MB": (_transcript, "After it"),
    "a record of 63 MiB": (
        lambda home: _record(home, chain('"', _filler(63), '"')),
        "some words",
        "After it",
    ),
    "a record of 300 MiB": (lambda home: _record(home, chain('"', _filler(300), '"')), "64 MiB", "After it"),
    "a record 200 levels deep": (lambda home: _record(home, _nested(200)), "fine", "After it"),
    "a record 201 levels deep": (lambda home: _record(home, _nested(201)), "200 levels", "After it"),
    "a record a million levels deep": (lambda home: _record(home, _nested(10**6)), "200 levels", "After it"),
    "a hook payload of 15 MiB, and a long session": (lambda home: _hook(home, 15), "holdover-brief"),
    "a hook payload of 17 MiB": (lambda home: _hook(home, 17), "16 MiB"),
    "an MCP request of 300 MiB": (_mcp, "16 MiB"),
    "an HTTP request of 17 MiB": (_http, "16 MiB"),
    "an import of 70 MB": (_import, '"sessions": 30'),
    "a query of 4,000 characters": (lambda home: capped(home, "search", "a/b." * 1000, "--json"), "[]"),
    "a query of 4,001": (lambda home: capped(home, "search", "a" * 4001), "4,000"),
    "a memory of 2,000 characters": (
        lambda home: capped(home, "memory", "add", "word." * 400, "--json"),
        "active",
    ),
    "a memory of 2,001": (lambda home: capped(home, "memory", "add", "a" * 2001), "2,000"),
    "a flag file of 64 KiB": (lambda home: _flag(home, 65536), "just_reset"),
    "a flag file of one byte more": (lambda home: _flag(home, 65537), "64 KiB"),
}
