"""agentmemory's routes, and the faults of its own server that they avoid."""

import json

from holdover.compat import history
from holdover.model import Event
from holdover.store import recorded

A = "/agentmemory"


def listed(client, **query):
    return {session["id"]: session for session in client.get(f"{A}/sessions", **query)["sessions"]}


def observed(client, session):
    return client.get(f"{A}/observations", sessionId=session)["observations"]


def start(client, session, cwd):
    return client.post(f"{A}/session/start", sessionId=session, project=cwd.name, cwd=str(cwd))


def call(client, name, **arguments):
    return json.loads(client.post(f"{A}/mcp/call", name=name, arguments=arguments)["content"][0]["text"])


def test_a_transcript_has_what_the_handoff_skill_reads(client, home, project):
    asked, killed = home.claude(project), home.codex(project, ago=9000)
    asked.prompt("Fix the rounding of invoice totals")
    asked.edit("billing.py")
    asked.reply("The totals are fixed.\n\nShould refunds round the same way? I have left them alone.")
    killed.prompt("Migrate the coupons")
    sessions = listed(client)
    assert (sessions[killed.id]["status"], sessions[killed.id]["ending"]) == ("completed", "cut_off")
    session = sessions[asked.id]
    assert (session["project"], session["cwd"], session["status"]) == ("shop", str(project), "completed")
    assert session["summary"].endswith("round the same way?") and "invoice" in session["concepts"]
    assert [each["type"] for each in observed(client, asked.id)] == [
        "conversation",
        "file_edit",
        "conversation",
    ]
    assert session["observationCount"] == 3
    for route in ("recall", "search"):
        results = client.post(f"{A}/{route}", query=" ".join(session["concepts"]), limit=10)["results"]
        said = [each["observation"] for each in results if each["observation"]["type"] == "conversation"]
        assert any(each["narrative"].endswith("round the same way?") for each in said)


def test_a_listing_of_five_thousand_is_small_and_hides_no_project(home, project):
    old = home.folder("code/blog")
    with home.library() as holdover, (db := holdover.context.db).writing():
        for number in range(5000):
            time, cwd = 1_700_000_000 + 100 * number, project if number > 3 else old
            recording = recorded.Recording("bot", f"s{number}", time, str(cwd))
            recorded.write(db, holdover.config, recording, [Event("prompt", "1", time, f"Fix bug {number}")])
        reply = history.memory_sessions(holdover, limit=20)
        own = history.memory_sessions(holdover, limit=20, cwd=str(old))
    assert [each["id"] for each in reply["sessions"]] == [f"s{n}" for n in (*range(4999, 4979, -1), 3)]
    assert len(json.dumps(reply)) < 20_000
    assert [each["id"] for each in own["sessions"]] == ["s3", "s2", "s1", "s0"]


def test_an_observed_session_gets_a_brief_and_a_second_start_resets_nothing(client, project):
    assert start(client, "one", project)["context"] == ""
    client.observe("one", project, "prompt_submit", prompt="Fix the rounding of invoice totals")
    client.observe("one", project, "post_tool_use", tool_name="Edit", tool_input={"file_path": "billing.py"})
    failure = {
        "tool_name": "Bash",
        "tool_input": '{"command":"pytest"}',
        "error": "Exit code 1\nFAILED test_sum",
    }
    client.observe("one", project, "post_tool_failure", **failure)
    before = listed(client)["one"]
    assert (before["status"], before["observationCount"]) == ("active", 3)
    assert start(client, "one", project)["session"] == before
    assert client.post(f"{A}/session/end", sessionId="one")["ended"]
    assert (listed(client)["one"]["status"], listed(client)["one"]["ending"]) == ("completed", "done")
    context = start(client, "two", project)["context"]
    assert context.startswith('<agentmemory-context project="shop">')
    assert all(words in context for words in ("invoice totals", "billing.py", "test_sum"))
    small = client.post(f"{A}/context", sessionId="one", project="shop", budget=150)
    assert 0 < small["tokens"] <= 150


def test_a_killed_session_is_over_once_the_next_begins(client, project):
    client.observe("one", project, "prompt_submit", prompt="Fix the rounding of invoice totals")
    start(client, "two", project)
    assert {name: each["status"] for name, each in listed(client).items()} == {
        "one": "completed",
        "two": "active",
    }


def test_a_rerun_is_kept_and_only_a_request_sent_again_is_not(client, project):
    run = {"tool_name": "Bash", "tool_input": {"command": "pytest"}}
    client.observe("s", project, "post_tool_failure", **run, error="Exit code 1\n1 failed")
    assert client.get("/api/resume", cwd=project)["errors"]
    request = {"hookType": "post_tool_use", "sessionId": "s", "project": "shop", "cwd": str(project)}
    request |= {"timestamp": "2026-03-31T18:00:00Z", "data": run | {"tool_output": {"stdout": "1 passed"}}}
    first, again = (client.send("POST", f"/{A}/observe", request) for _ in range(2))
    assert (first.status, again.status, again.json["deduplicated"]) == (201, 200, True)
    brief = client.get("/api/resume", cwd=project)
    assert ([command["exit"] for command in brief["commands"]], brief["errors"]) == ([1, 0], [])


def test_there_is_no_cap_on_observations(client, home, project):
    with home.library() as holdover:
        steps = [Event("command", str(number), 5, f"ls {number}") for number in range(500)]
        recorded.write(
            holdover.context.db, holdover.config, recorded.Recording(recorded.ANY_AGENT, "s", 5), steps
        )
    stored = client.observe("s", project, "prompt_submit", prompt="Half an emoji \ud83d")
    assert [each["id"] for each in observed(client, "s")[500:]] == [stored["observationId"]]


def test_a_session_is_not_doubled_by_its_transcript(client, home, project):
    client.observe("6be7601b", project, "prompt_submit", prompt="Fix the invoices")
    home.claude(project, id="6be7601b").chat("Fix the invoices", "Round up?")
    assert [each["agent"] for each in client.get(f"{A}/sessions")["sessions"]] == ["claude-code"]
    assert client.observe("6be7601b", project, "prompt_submit", prompt="Fix the invoices")["deduplicated"]
    assert start(client, "6be7601b", project)["session"]["observationCount"] == 2


def test_an_excluded_project_is_not_observed(client, home, project):
    home.configure(f"exclude = ['{project}']")
    assert "excluded" in client.observe("s", project, "prompt_submit", prompt="Fix the invoices")["skipped"]
    assert client.post(f"{A}/session/commit", sha="abc1234", sessionId="s", message="Fix invoices")["skipped"]
    assert listed(client) == {} and b"invoices" not in home.stored_bytes()


def test_a_memory_is_found_by_its_concepts_and_erased_with_them(client, home, project):
    home.claude(project).chat("Fix the invoices")
    listed(client)
    about = {"type": "workflow", "concepts": ["cadence"], "project": "shop"}
    memory = client.post(f"{A}/remember", content="Deploys go out on Tuesdays", **about)["memory"]
    assert memory.items() >= about.items() and client.get(f"{A}/memories/{memory['id']}")["memory"] == memory
    assert client.get("/api/memories")["items"][0]["project"] == str(project)
    (found,) = client.post(f"{A}/smart-search", query="cadence")["results"]
    assert (found["obsId"], found["narrative"], found["importance"]) == (memory["id"], memory["content"], 7)
    assert client.post(f"{A}/search", query="cadence", project="blog")["results"] == []
    assert (
        "Tuesdays" not in client.post(f"{A}/enrich", sessionId="x", files=["a.py"], project="shop")["context"]
    )
    reply = client.ok("DELETE", f"{A}/governance/memories", {"memoryIds": [memory["id"], "mem_"]})
    assert (reply["deleted"], reply["notFound"]) == (1, ["mem_"])
    assert b"cadence" not in home.stored_bytes() and b"Tuesdays" not in home.stored_bytes()
    assert [each["operation"] for each in client.get(f"{A}/audit")["entries"]] == ["forgotten", "added"]


def test_an_observation_is_erased_for_good(client, home, project):
    session = home.claude(project)
    session.chat("The vault is called zanzibar", "Noted.")
    session.chat("Fix the invoices", "Round up?")
    names = [each["obsId"] for each in client.post(f"{A}/smart-search", query="zanzibar")["results"]]
    (expanded,) = client.post(f"{A}/smart-search", expandIds=[{"obsId": names[0]}])["results"]
    assert "zanzibar" in expanded["observation"]["narrative"]
    assert client.ok("DELETE", f"{A}/governance/memories", {"memoryIds": names[:1]})["deleted"] == 1
    session.path.write_bytes(b"\n" + session.path.read_bytes())  # so that it is read from its start
    assert [each["narrative"] for each in observed(client, session.id)] == [
        "Noted.",
        "Fix the invoices",
        "Round up?",
    ]
    assert client.get("/api/resume", cwd=project)["question"]["at"] == 4
    assert b"zanzibar" not in home.stored_bytes()
    assert client.post(f"{A}/forget", sessionId=session.id[:8])["deleted"] == 0
    assert client.post(f"{A}/forget", sessionId=session.id)["deleted"] == 5 and listed(client) == {}


def test_the_shim_is_told_of_a_refusal_in_a_way_that_it_passes_on(client):
    long = {"content": "x" * 2001}
    plain, shim = (
        client.send("POST", f"{A}/remember", long, {"User-Agent": name}) for name in ("curl", "node")
    )
    assert (plain.status, shim.status, shim.json["success"]) == (400, 200, False)
    assert "2,000" in shim.json["error"]


def test_formats_and_budgets(client, home, project):
    for topic in ("invoices", "refunds"):
        home.claude(project).chat(f"Fix the rounding of {topic}")
    whole = client.post(f"{A}/search", query="rounding", format="narrative")
    part = client.post(
        f"{A}/search", query="rounding", format="compact", token_budget=whole["tokens_used"] - 1
    )
    assert whole["text"].startswith("1. Fix") and (len(part["results"]), part["truncated"]) == (1, True)
    for wrong in ({"format": "short"}, {"limit": 0}, {"token_budget": -1}, {"query": "x" * 4001}):
        assert client.send("POST", f"{A}/search", {"query": "x"} | wrong).status == 400
    exported = client.get(f"{A}/export", maxSessions=1)
    assert (len(exported["observations"]), exported["pagination"]["hasMore"]) == (1, True)


def test_lessons(client):
    saved = [
        call(client, "memory_lesson_save", content="Warm the cache first", confidence=0.9) for _ in range(2)
    ]
    assert [each["action"] for each in saved] == ["created", "strengthened"]
    (lesson,) = call(client, "memory_lesson_recall", query="caching", minConfidence=0.8)["lessons"]
    assert call(client, "memory_lesson_delete", lessonId=lesson["id"])["success"]
    assert call(client, "memory_lesson_recall", query="caching")["lessons"] == []


def test_commits_come_from_transcripts_and_from_the_git_hook(client, home, project):
    session, sha = home.claude(project), "abc1234" + "0" * 33
    session.prompt("Fix the invoices")
    session.run("git commit -m 'Round totals'", "[main abc1234] Round totals")
    assert [each["id"] for each in client.get(f"{A}/session/by-commit", sha=sha)["sessions"]] == [session.id]
    client.post(f"{A}/session/commit", sha=sha, author="Test", repo="https://me:hunter22@shop.example/a.git")
    (commit,) = client.get(f"{A}/commits")["commits"]
    assert (commit["sha"], commit["repo"], commit["sessionIds"]) == (sha, "shop.example/a", [session.id])
    assert client.send("GET", f"{A}/session/by-commit", sha="fffffff").status == 404


def test_other_routes_and_tools_say_that_they_are_not_supported(client):
    replies = [
        client.send("POST", f"{A}/{route}", {"name": "memory_graph_query"})
        for route in ("timeline", "mcp/call")
    ]
    assert [(each.status, "not supported" in each.json["error"]) for each in replies] == [
        (404, True),
        (400, True),
    ]


def test_a_memory_for_an_unknown_project_is_told_only_where_that_name_fits(client, home, project):
    saved = client.post(f"{A}/remember", content="Posts go out on Tuesdays", project="blog")
    assert "no session" in saved["warning"] and saved["memory"]["project"] == "blog"
    for name, count in [(None, 1), ("blog", 1), ("shop", 0), ("wiki", 0)]:
        assert len(client.post(f"{A}/search", query="Tuesdays", project=name)["results"]) == count, name

    blog = home.folder("sites/blog")
    home.json("export", home.path / "all.jsonl")
    for env in ({}, {"HOLDOVER_HOME": str(home.path / "second")}):
        home.json("import", home.path / "all.jsonl", cwd=project, env=env)
        assert [len(home.json("memory", "list", cwd=each, env=env)) for each in (blog, project)] == [1, 0]


def test_a_memory_for_an_excluded_project_is_not_saved_by_its_name(client, home, project):
    home.claude(project).chat("Fix the invoices")
    home.sync()
    home.configure(f"exclude = ['{project}']")
    reply = client.send("POST", f"{A}/remember", {"content": "Sell to Invoicorp", "project": "shop"})
    assert "excluded" in reply.json["error"]
    assert b"Invoicorp" not in home.stored_bytes()
