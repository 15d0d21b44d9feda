"""agentmemory's own hook scripts and MCP shim, unchanged, against `holdover serve`."""

import http.client
import json
import os
from urllib.parse import urlsplit

import pytest

from tests.e2e.rig.agents.base import Agent
from tests.e2e.rig.waiting import wait_for
from tests.server.serving import Client
from tests.support.transcripts import ClaudeSession

SECRET = "dummy-secret"


class Package(Agent):
    name = "agentmemory"


class Inside(Client):
    """A client in the sandbox's network."""

    def __init__(self, sandbox, url):
        super().__init__(url, SECRET)
        self.sandbox = sandbox

    def connect(self):
        address = urlsplit(self.url)
        connection = http.client.HTTPConnection(address.netloc)
        connection.sock = self.sandbox.network.socket()
        connection.sock.settimeout(60)
        connection.sock.connect((address.hostname, address.port))
        return connection


class Agentmemory:
    def __init__(self, sandbox):
        self.sandbox, self.folder = sandbox, Package.launcher().parents[1]
        self.shim, self.calls = None, 0

    def serve(self):
        server = self.sandbox.start(
            "holdover", "serve", "--port", "0", "--json", env={"HOLDOVER_SECRET": SECRET}
        )
        url = json.loads(server.until(lambda: server.stdout, "the server to listen"))["url"]
        self.env = {"AGENTMEMORY_URL": f"{url}/", "AGENTMEMORY_SECRET": SECRET}
        self.client = Inside(self.sandbox, url)
        self.client.get("/agentmemory/health")

    def hook(self, script, session, env=None, **payload):
        scripts = self.folder / "node_modules/@agentmemory/agentmemory/plugin/scripts"
        payload = json.dumps({"session_id": session, "cwd": str(self.sandbox.project), **payload})
        command = (self.folder / "node" / "node", scripts / f"{script}.mjs")
        return self.sandbox.run(*command, input=payload, env=self.env | (env or {})).stdout

    def ask(self, method, **params):
        if self.shim is None:
            self.shim = self.sandbox.converse(Package.launcher(), env=self.env)
            self.ask("initialize", protocolVersion="2025-06-18", capabilities={})
        self.calls += 1
        self.shim.send(json.dumps({"jsonrpc": "2.0", "id": self.calls, "method": method, "params": params}))
        self.shim.until(lambda: self.shim.stdout.count("\n") == self.calls, f"the answer to {method}")
        return json.loads(self.shim.stdout.splitlines()[-1])["result"]

    def tool(self, name, **arguments):
        return json.loads(self.ask("tools/call", name=name, arguments=arguments)["content"][0]["text"])


@pytest.fixture
def agentmemory(sandbox):
    if not Package.launcher().exists():
        reason = "agentmemory is not installed: run scripts/install-agents agentmemory"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
    return Agentmemory(sandbox)


def test_its_hook_scripts_record_a_session_and_brief_the_next(agentmemory, sandbox):
    agentmemory.serve()
    hook, client, injecting = agentmemory.hook, agentmemory.client, {"AGENTMEMORY_INJECT_CONTEXT": "true"}
    edit = {"tool_name": "Edit", "tool_input": {"file_path": str(sandbox.project / "billing.py")}}
    tests = {"tool_name": "Bash", "tool_input": {"command": "pytest -q"}}
    hook("session-start", "one")
    hook("prompt-submit", "one", prompt="Fix the rounding of invoice totals")
    hook("post-tool-use", "one", **edit, tool_response={"success": True})
    hook("post-tool-failure", "one", **tests, error="Exit code 1\nFAILED test_totals")
    hook("post-tool-use", "one", **tests, tool_response={"stdout": "3 passed", "stderr": ""})
    hook("notification", "one", notification_type="permission_prompt", message="May I push?")
    hook("subagent-start", "one", agent_id="a1", agent_type="Explore")
    hook("subagent-stop", "one", agent_id="a1", agent_type="Explore", last_message="Refunds round down.")
    hook("task-completed", "one", task_id="1", task_subject="Round the totals")
    hook("post-commit", "one")
    hook("stop", "one")
    hook("session-end", "one")

    def ended():
        return [
            each for each in client.get("/agentmemory/sessions")["sessions"] if each["status"] == "completed"
        ]

    (session,) = wait_for(ended, "the session to end")
    assert (session["id"], session["project"], session["observationCount"]) == ("one", "project", 9)
    commit = client.get("/agentmemory/session/by-commit", sha=sandbox.git("rev-parse", "HEAD"))["commit"]
    assert (commit["message"], commit["sessionIds"]) == ("Start the shop", ["one"])
    brief = json.loads(sandbox.holdover("resume", "--json").stdout)
    assert ([command["exit"] for command in brief["commands"]], brief["errors"]) == ([1, 0], [])

    # These give up after a second or so, which a busy machine can miss.
    client.post("/agentmemory/remember", content="billing.py counts in cents", project="project")
    wait_for(lambda: "invoice totals" in hook("pre-compact", "one"), "the context before a compaction")
    wait_for(lambda: "invoice totals" in hook("session-start", "two", injecting), "the context at a start")
    wait_for(lambda: "in cents" in hook("pre-tool-use", "two", injecting, **edit), "the context of a file")


def test_its_shim_saves_finds_and_deletes_in_the_store(agentmemory, sandbox):
    agentmemory.serve()
    tool = agentmemory.tool
    assert {"memory_recall", "memory_lesson_save"} < {
        each["name"] for each in agentmemory.ask("tools/list")["tools"]
    }
    memory = tool("memory_save", content="Deploys go out on Tuesdays", concepts="cadence,release")["memory"]
    assert "Tuesdays" in sandbox.holdover("memory", "list").stdout
    assert [each["obsId"] for each in tool("memory_smart_search", query="cadence")["results"]] == [
        memory["id"]
    ]
    assert tool("memory_export")["memories"] == [memory]
    assert "2,000" in tool("memory_save", content="x" * 2001)["error"]
    assert tool("memory_governance_delete", memoryIds=memory["id"])["deleted"] == 1
    assert len(tool("memory_audit")["entries"]) == 2
    assert tool("memory_lesson_save", content="Warm the cache first")["action"] == "created"
    assert not (sandbox.home / ".agentmemory" / "standalone.json").exists()  # where it falls back to


@pytest.mark.parametrize("way", ["mcp", "recall", "smart-search"])
def test_the_steps_of_its_handoff_skill_lead_to_the_open_question(agentmemory, sandbox, way):
    ours = ClaudeSession(sandbox.home, sandbox.project, ago=9000).prompt("Fix the rounding of invoice totals")
    ours.edit("billing.py").reply("The totals are fixed. Should refunds round the same way?")
    ClaudeSession(sandbox.home, sandbox.project, ago=8000).chat("hi", "Hello!")
    for number in range(25):  # newer than ours, more than the limit, and in a folder that starts like ours
        ClaudeSession(sandbox.home, f"{sandbox.project}-staging", ago=600).chat(
            f"Tune the cache, step {number}"
        )
    agentmemory.serve()
    client, project = agentmemory.client, str(sandbox.project)
    client.post("/api/sync")

    if way == "mcp":
        sessions = agentmemory.tool("memory_sessions", limit=20)["sessions"]
    else:
        sessions = client.get("/agentmemory/sessions")["sessions"]
    here = [s for s in sessions if os.path.commonpath([s["cwd"], project]) in (s["cwd"], project)]
    session = max(here, key=lambda each: (each["status"] == "completed", each["startedAt"]))
    assert session["id"] == ours.id and session["observationCount"] == 3
    assert session["summary"].endswith("Should refunds round the same way?")

    search = {"query": " ".join(session["concepts"]), "limit": 10}
    reply = (
        agentmemory.tool("memory_recall", **search)
        if way == "mcp"
        else client.post(f"/agentmemory/{way}", **search)
    )
    found = [result.get("observation", result) for result in reply["results"]]
    assert any(each["type"] == "conversation" and each["narrative"].endswith("way?") for each in found)
