"""The JSON API and MCP over HTTP."""

import asyncio
import sqlite3
import threading
from contextlib import closing
from functools import partial

import jsonschema

from holdover import Holdover, UsageError
from holdover.server import freshness
from holdover.server.workers import Workers
from holdover.store.database import Database


def conforming(client, method, route, path=None, body=None, **query):
    """A successful reply, checked against the OpenAPI description."""
    described = client.get("/openapi.json")
    reply = client.send(method, path or route, body, **query)
    assert reply.status < 300, reply.json
    response = described["paths"][route][method.lower()]["responses"][str(reply.status)]
    schema = response["content"]["application/json"]["schema"]
    jsonschema.validate(reply.json, schema | {"components": described["components"]})
    return reply.json


def test_sessions_are_fresh_paged_searched_shown_and_resumed(client, home, project):
    made = [home.claude(project, ago=1000 * n) for n in (1, 2, 3)]
    for session, topic in zip(made, ("invoices", "refunds", "coupons"), strict=True):
        session.chat(f"Fix the {topic}", f"Should {topic} round up?")
    assert "Brief" in client.get("/openapi.json")["components"]["schemas"]
    first = conforming(client, "GET", "/api/sessions", limit=2)
    last = client.get("/api/sessions", limit=2, offset=first["next"])
    assert [each["id"] for each in first["items"] + last["items"]] == [session.id for session in made]
    assert last["next"] is None
    (hit,) = conforming(client, "GET", "/api/search", query="refunds")["items"]
    shown = conforming(
        client, "GET", "/api/sessions/{id}", f"/api/sessions/{hit['session']['short_id']}", limit=1
    )
    assert ([event["text"] for event in shown["events"]], shown["next"]) == (["Fix the refunds"], 1)
    client.post("/api/memories", text="Use pnpm")
    client.ok("PUT", "/api/flags/migration_phase", {"cwd": str(project)})
    brief = conforming(client, "GET", "/api/resume", cwd=project, exclude=made[0].id)
    assert brief["question"]["text"] == "Should refunds round up?"
    assert conforming(client, "POST", "/api/sync")["sessions"] == 3
    assert client.send("GET", "/api/sessions/nothing").status == 404


def test_nothing_is_run_fetched_or_indexed_on_request(client, home, project):
    home.configure("[flags.maintenance_mode]\nbefore = { run = ['touch', 'ran'] }")
    for reply, cause in [
        (client.send("GET", "/api/resume", verify="true"), "verify"),
        (client.send("GET", "/api/resume", probe="true"), "probe"),
        (client.send("POST", "/api/sync", {"paths": [str(project)]}), "paths"),
        (client.send("PUT", "/api/flags/maintenance_mode"), "allow_remote"),
    ]:
        assert (reply.status, cause in reply.json["error"]) == (400, True), reply.json


def test_memories(client, home, project):
    saved = conforming(client, "POST", "/api/memories", body={"text": "Use pnpm", "cwd": str(project)})
    path = f"/api/memories/{saved['id']}"
    assert client.ok("PATCH", path, {"text": "Use yarn"})["text"] == "Use yarn"
    assert [each["text"] for each in conforming(client, "GET", "/api/memories", cwd=project)["items"]] == [
        "Use yarn"
    ]
    assert client.get("/api/memories", cwd=home.folder("blog"))["items"] == []
    assert len(conforming(client, "GET", "/api/memories/{id}/history", f"{path}/history")["items"]) == 2
    assert client.post(f"{path}/accept")["state"] == "active"
    assert client.send("POST", f"{path}/reject").status == 409
    client.ok("DELETE", path)
    assert client.send("DELETE", path).status == 404


def test_memories_are_pinned_and_a_newer_text_is_not_overwritten(client):
    saved = client.post("/api/memories", text="Use pnpm", pin=True)
    path = f"/api/memories/{saved['id']}"
    pins = [
        conforming(client, "POST", f"/api/memories/{{id}}/{do}", f"{path}/{do}") for do in ("unpin", "pin")
    ]
    assert [each["pinned"] for each in (saved, *pins)] == [True, False, True]
    client.ok("PATCH", path, {"text": "Use pnpm 10", "expected": "Use pnpm"})
    late = client.send("PATCH", path, {"text": "Use pnpm 9", "expected": "Use pnpm"})
    assert (late.status, "Use pnpm 10" in late.json["error"]) == (409, True)


def test_a_decision_is_undone_and_a_doubt_settled(client, home, project):
    old = client.post("/api/memories", text="Always use yarn here", cwd=str(project))
    session = home.claude(project, ago=-1).chat("we switched to pnpm last week")
    home.json("keep", "--session", session.id)
    (new,) = client.get("/api/memories", state="proposed")["items"]
    path = f"/api/memories/{new['id']}"

    def told():
        return {each["text"]: each["doubts"] for each in client.get("/api/memories", cwd=project)["items"]}

    client.post(f"{path}/accept")
    assert told() == {new["text"]: []}
    assert conforming(client, "POST", "/api/memories/{id}/undo", f"{path}/undo")["state"] == "proposed"
    client.post(f"{path}/reject")
    assert client.send("POST", f"{path}/undo").status == 400
    client.post(f"{path}/undo", text=new["text"])
    assert told() == {old["text"]: [new["text"]]}
    client.post(f"/api/memories/{old['id']}/accept")
    assert told() == {old["text"]: []}


def test_memories_have_their_own_room_unless_a_budget_is_given(client, home, project):
    home.claude(project).chat("Fix the invoices")
    for number in range(20):
        client.post("/api/memories", text=f"Service s{number} writes its logs to /var/log/s{number}.log " * 2)
    told = [client.get("/api/resume", cwd=project, **given)["text"] for given in ({}, {"budget": 1000})]
    assert told[0].count("- Service") == home.json("resume", cwd=project)["text"].count("- Service")
    assert told[0].count("- Service") > told[1].count("- Service")


def test_skills(client, home, project):
    home.folder(".claude")
    skill = {
        "name": "release",
        "description": "Cut a release",
        "body": "Run make release",
        "cwd": str(project),
    }
    assert conforming(client, "POST", "/api/skills", body=skill)["state"] == "draft"
    assert client.send("POST", "/api/skills/release/approve", {"expected": "Another"}).status == 409
    assert client.post("/api/skills/release/approve")["state"] == "published"
    assert client.ok("POST", "/api/skills", skill | {"body": "Run make dist"})["state"] == "amended"
    assert client.send("POST", "/api/skills/release/reject", {"expected": "Another"}).status == 409
    assert client.post("/api/skills/release/reject")["state"] == "published"
    assert "make release" in client.get("/api/skills/release")["text"]
    assert len(conforming(client, "GET", "/api/skills")["items"]) == 1
    client.ok("DELETE", "/api/skills/release")
    assert client.send("GET", "/api/skills/release").status == 404


def test_flags(client, project):
    conforming(client, "PUT", "/api/flags/{name}", "/api/flags/just_reset", {"next": "Run the tests"})
    assert [flag["next"] for flag in conforming(client, "GET", "/api/flags")["items"]] == ["Run the tests"]
    assert len(client.ok("DELETE", "/api/flags/just_reset")["items"]) == 1
    assert client.get("/api/flags")["items"] == []
    assert "give cwd" in client.send("PUT", "/api/flags/migration_phase").json["error"]
    assert client.ok("PUT", "/api/flags/migration_phase", {"cwd": str(project)})["project"] == str(project)


def test_mcp_gives_the_brief(client, home, project):
    home.claude(project).chat("Fix the invoices", "Should totals round up?")
    client.observe("s", home.folder("blog"), "prompt_submit", prompt="Draft a post")  # in mid-turn
    call = {"name": "resume", "arguments": {"cwd": str(project)}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    reply = client.send("POST", "/mcp", request, {"Accept": "application/json, text/event-stream"})
    assert "Should totals round up?" in reply.json["result"]["content"][0]["text"]


def test_a_locked_store_refuses_writes_by_name_and_is_still_read(client, home, project, monkeypatch):
    monkeypatch.setattr(Database.__init__, "__defaults__", (0.05,))
    client.observe("s", project, "prompt_submit", prompt="Fix the invoices")
    with closing(sqlite3.connect(home.data / "holdover.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        home.claude(project).chat("Fix the refunds")
        refused = client.send("POST", "/api/memories", {"text": "Use pnpm"})
        listed = client.send("GET", "/api/sessions")
    assert refused.status == 503 and "locked" in refused.json["error"]
    assert (len(listed.json["items"]), listed.headers["Holdover-Behind"]) == (1, "true")
    assert len(client.get("/api/sessions")["items"]) == 2


def test_a_refused_write_takes_none_with_it_that_shares_its_transaction(home):
    async def write():
        workers = Workers(home.library)
        jobs = [
            partial(Holdover.remember, text=text, is_global=True)
            for text in ("Use pnpm", "", "Ship on Fridays")
        ]
        return await asyncio.gather(
            *(workers.write(job, together=True) for job in jobs), return_exceptions=True
        )

    first, refused, last = asyncio.run(write())
    assert isinstance(refused, UsageError)
    with home.library() as holdover:
        assert {memory.id for memory in holdover.memories(all=True)} == {first.id, last.id}


def test_a_change_of_the_configuration_counts_at_once(client, home, project):
    home.claude(project).chat("Fix the invoices")
    assert client.get("/agentmemory/sessions")["sessions"]
    home.configure(f"exclude = ['{project}']")
    assert client.get("/agentmemory/sessions")["sessions"] == []
    home.configure("exclude = 1")
    reply = client.send("GET", "/agentmemory/health")
    assert reply.status == 503 and "exclude" in reply.json["error"]


def test_requests_share_a_sync_and_do_not_wait_out_a_long_one(home, monkeypatch):
    gate, runs = threading.Event(), []

    class Slow(Holdover):
        def sync(self, **options):
            runs.append(gate.wait(60))

    async def ask():
        fresh = freshness.Freshness(lambda: Slow(env=home.env))
        monkeypatch.setattr(freshness, "TIMEOUT", 0.01)
        assert await asyncio.gather(*(fresh.wait() for _ in range(20))) == [False] * 20
        monkeypatch.setattr(freshness, "TIMEOUT", 60)
        waiting = asyncio.gather(*(fresh.wait() for _ in range(20)))
        await asyncio.sleep(0)
        gate.set()
        assert await waiting == [True] * 20

    asyncio.run(ask())
    assert len(runs) == 2  # the second for those that came after the first had begun


def test_an_unknown_state_is_refused_and_not_an_empty_list(client):
    reply = client.send("GET", "/api/memories", state="all")
    assert (reply.status, "superseded" in reply.json["error"]) == (400, True)
