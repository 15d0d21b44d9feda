"""The real command, on real pipes."""

import json
import subprocess
import sys

import anyio
from mcp import Client, StdioServerParameters

from holdover import Holdover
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


def test_a_request_over_the_limit_is_refused_under_its_id_and_the_next_is_answered(home):
    params = {"id": "inner", "text": "x" * 17 * 2**20, "more": {"id": 9}}
    requests = [
        {"jsonrpc": "2.0", "id": 1, "method": "ping", "params": params},
        {"method": "ping", "params": params, "id": "two", "jsonrpc": "2.0"},
        [params],
        {"jsonrpc": "2.0", "id": 4, "method": "ping"},
    ]
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen([COMMAND, "mcp"], env=home.env, text=True, **pipes) as server:
        print(*map(json.dumps, requests), sep="\n", file=server.stdin, flush=True)
        *refused, answered = (json.loads(server.stdout.readline()) for _ in requests)
    assert [reply["id"] for reply in refused] == [1, "two", None]
    assert all("16 MiB" in reply["error"]["message"] for reply in refused)
    assert (answered["id"], answered["result"]) == (4, {})


def test_a_program_serves_its_own_store_and_gets_its_streams_back(home, project):
    program = f"""if True:
        import sys
        from holdover import Holdover
        assert not sys.modules.keys() & {{"mcp", "starlette", "pydantic"}}
        from holdover import McpServer
        McpServer(Holdover({str(project / "store")!r})).run()
        print("after")
    """
    call = {"name": "remember", "arguments": {"text": "Use pnpm.", "is_global": True}}
    messages = [
        {"id": 1, "method": "initialize", "params": HELLO},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": call},
    ]
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", program], env=home.env, text=True, **pipes) as server:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
        assert [json.loads(server.stdout.readline())["id"] for _ in range(2)] == [1, 2]
        assert server.communicate(timeout=30)[0] == "after\n"
    with Holdover(project / "store", env=home.env) as holdover:
        assert [memory.text for memory in holdover.memories(all=True)] == ["Use pnpm."]


def test_an_unknown_agent_is_refused(home):
    done = home.run("mcp", "--agent", "acme")
    assert (done.returncode, done.stdout) == (2, "")
    assert "unknown agent" in done.stderr
