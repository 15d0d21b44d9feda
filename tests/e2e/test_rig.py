"""The rig itself: what the other end-to-end tests rely on it to do."""

import signal
import socket

import psutil
import pytest

from tests.e2e.rig import Call, Hang, Run, Sandbox, Say, UsageLimit, Write
from tests.e2e.rig.processes import alive

MCP_SERVER = """
import json, sys
TOOL = {"name": "price", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}}
for message in map(json.loads, sys.stdin):
    params = message.get("params", {})
    result = {
        "initialize": {
            "protocolVersion": params.get("protocolVersion"),
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "shop", "version": "1"},
        },
        "tools/list": {"tools": [TOOL]},
        "tools/call": {"content": [{"type": "text", "text": f"priced {params.get('arguments')}"}]},
    }.get(message["method"])
    reply = {"result": result} if result else {"error": {"code": -32601, "message": "unknown"}}
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
"""


def only(*names):
    return pytest.mark.parametrize("agent", names, indirect=True)


@pytest.mark.parametrize("sandbox", [{"home_name": "my home"}], indirect=True, ids=["spaced home"])
def test_a_scripted_turn_runs_and_its_session_resumes(agent, sandbox):
    turn = agent.turn(
        "Price the lanterns",
        Run("echo total=$((6 * 7)); command -v holdover"),
        Write("prices.txt", "lantern 42\n"),
        Say("Shall I round up?"),
    )
    assert "Price the lanterns" in turn.sent
    assert "total=42" in turn.requests[1].text
    assert "bin/holdover" in turn.requests[1].text
    assert (sandbox.project / "prices.txt").read_text() == "lantern 42\n"
    assert "Shall I round up?" in turn.output

    fresh = agent.turn("Something else")
    assert fresh.session != turn.session
    assert "Shall I round up?" not in fresh.sent

    resumed = agent.turn("Yes, round up", session=turn.session)
    assert resumed.session == turn.session
    assert "Shall I round up?" in resumed.sent


def test_a_turn_killed_in_a_tool_leaves_its_session(agent):
    killed = agent.kill_in_tool("Migrate the ledger")
    assert killed.returncode == -signal.SIGKILL
    assert "Migrate the ledger" in agent.turn("Go on", session=killed.session).sent


@only("claude-code", "codex", "hermes", "gemini-cli", "pi")
def test_a_usage_limit_ends_the_turn(agent):
    assert "usage limit" in agent.turn("Price the lanterns", UsageLimit()).output


@only("claude-code", "codex", "hermes", "opencode", "pi")
def test_compaction_puts_the_summary_in_the_context(agent, sandbox):
    steps = [Run(f"seq {n}000 {n}400") for n in range(1, 5)]
    session = agent.turn("Count the stock", *steps, Say("Counted.")).session
    agent.turn("Thanks", session=session)
    agent.compact(session)
    assert sandbox.model.summary in agent.turn("Go on", session=session).sent


@only("claude-code", "codex", "hermes")
def test_an_interactive_session(agent):
    with agent.interactive() as terminal:
        first = terminal.turn("Price the lanterns", Run("echo total=$((6 * 7))"), Say("Shall I round up?"))
        assert "Price the lanterns" in first[0].text
        assert "total=42" in first[1].text
        terminal.command("/new" if agent.name == "hermes" else "/clear")
        (second,) = terminal.turn("Something else", Say("Gladly."))
        assert "Something else" in second.text
        assert "Price the lanterns" not in second.text


@only("claude-code", "codex")
def test_an_mcp_tool_is_called_by_name(agent, sandbox):
    sandbox.run(agent.program, "mcp", "add", "shop", "--", "python", sandbox.write("shop.py", MCP_SERVER))
    if agent.name == "claude-code":
        sandbox.write(".claude/settings.json", {"permissions": {"allow": ["mcp__shop"]}})
    turn = agent.turn("Price it", Call("price", {"item": "lantern"}, server="shop"), Say("Done."))
    assert "priced {'item': 'lantern'}" in turn.requests[1].text


@only("claude-code", "codex")
def test_a_full_context_sets_off_compaction(agent, sandbox):
    session = agent.turn("Count the stock", Run("true"), Say("Counted.", tokens=990_000)).session
    assert sandbox.model.summary in agent.turn("Go on", session=session).sent


@only("codex")
def test_a_hanging_model_keeps_the_agent_waiting(agent, sandbox):
    process = agent.start("Think hard", Hang())
    process.until(lambda: sandbox.model.turns, "the request")
    with pytest.raises(TimeoutError):
        process.wait(timeout=1)


def test_codex_runs_a_hook_once_it_is_trusted(agents, sandbox):
    codex = agents("codex")
    for words in ("first words", "edited words"):
        hook = {"type": "command", "command": f"echo {words}"}
        sandbox.write(".codex/hooks.json", {"hooks": {"SessionStart": [{"hooks": [hook]}]}})
        assert words not in codex.turn("Hello").sent
        codex.trust_hooks()
        assert words in codex.turn("Hello").sent


def test_the_network_has_only_loopback_and_the_tests_listeners(sandbox):
    if not sandbox.network.isolated:
        pytest.skip("this system allows no network namespace")
    with sandbox.network.listen() as listener:
        code = f"import socket as s; s.create_connection({listener.getsockname()}).send(b'hi')"
        shown = sandbox.run("python", "-c", f"{code}; print(*(name for _, name in s.if_nameindex()))")
        listener.settimeout(30)
        with listener.accept()[0] as connection:
            assert connection.recv(2, socket.MSG_WAITALL) == b"hi"
    assert "lo" in shown.stdout.split()
    assert sandbox.run("cat", "/proc/net/route").stdout.splitlines()[1:] == []


@pytest.mark.skipif(not psutil.POSIX, reason="the end-to-end rig needs a POSIX system")
@pytest.mark.parametrize("isolate", [True, False])
def test_nothing_leaks_in_and_no_process_outlives_the_sandbox(tmp_path, monkeypatch, isolate):
    monkeypatch.setenv("OUTSIDE", "1")
    with Sandbox(tmp_path, isolate=isolate) as sandbox:
        assert "OUTSIDE" not in sandbox.run("env").stdout
        orphan = psutil.Process(int(sandbox.run("sh", "-c", "sleep 600 & echo $!").stdout))
        assert alive(orphan)
    assert not alive(orphan)
