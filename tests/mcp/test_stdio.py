"""The real command, on real pipes."""

import json
import subprocess

import anyio
from mcp import Client, StdioServerParameters

from tests.support.home import COMMAND

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


def test_the_sdks_client_gets_the_brief(home, project):
    home.claude(project).chat("Fix the 合計 total", "Round up or down?")
    server = StdioServerParameters(command=COMMAND, args=["mcp"], env=home.env | {"LANG": "C"}, cwd=project)

    async def ask():
        with anyio.fail_after(60):
            async with Client(server) as client:
                return await client.call_tool("resume", {})

    assert "合計" in anyio.run(ask).content[0].text


def test_stdout_holds_only_the_protocol_and_the_server_ends_with_its_client(home, project):
    home.claude(project).raw(b"{broken\n").chat("Fix the total", "Round up or down?")
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen([COMMAND, "mcp"], cwd=project, env=home.env, **pipes) as server:

        def send(**message):
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            server.stdin.flush()

        def answer(number):
            replies = map(json.loads, server.stdout)
            return next(reply for reply in replies if reply["id"] == number)["result"]

        send(id=1, method="initialize", params=HELLO)
        assert "where were we" in answer(1)["instructions"]
        send(method="notifications/initialized")
        server.stdin.write(b"not json \xff\n")
        send(id=2, method="tools/call", params={"name": "search", "arguments": {"query": "total"}})
        assert len(answer(2)["structuredContent"]["hits"]) == 1
        assert server.communicate(timeout=30)[0] == b""
    assert server.returncode == 0


def test_an_unknown_agent_is_refused(home):
    done = home.run("mcp", "--agent", "cursor")
    assert (done.returncode, done.stdout) == (2, "")
    assert "unknown agent" in done.stderr
