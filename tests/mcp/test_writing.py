import json
import sys

from holdover.mcp import agentmemory

STEPS = "1. Run `make release`.\n2. Check the health page."


def test_the_tools_and_their_hints(tools):
    listed = tools.run(lambda client: client.list_tools()).tools
    reads = {"resume", "threads", "search", "show", "log", "why"}
    reads |= {"memory_sessions", "memory_recall", "memory_smart_search"}
    writes = {
        "note",
        "remember",
        "save_skill",
        "set_flag",
        "correct_thread",
        "memory_save",
        "memory_governance_delete",
    }
    assert {tool.name for tool in listed} == reads | writes
    assert {tool.name for tool in listed if tool.annotations.read_only_hint} == reads
    assert [tool.name for tool in listed if tool.annotations.destructive_hint] == ["memory_governance_delete"]
    assert all(tool.output_schema and tool.description for tool in listed)


def test_a_memory_belongs_to_its_project_and_cites_the_caller(tools, home, project):
    own = home.claude(project, ago=0).prompt("Use pnpm here").call("mcp__holdover__remember")
    saved = tools("remember", text="Use pnpm, never npm.", kind="preference")
    assert (saved["project"], saved["state"]) == (str(project), "active")
    assert home.json("memory", "list", cwd=project)[0]["source"]["session"] == own.id
    assert home.json("memory", "list", cwd=home.folder("other")) == []
    assert "2,000" in tools.error("remember", text="word " * 500)


def test_a_remote_caller_saves_for_the_folder_it_names_or_for_all(serve, home):
    tools, blog = serve(remote=True), str(home.folder("blog"))
    assert "absolute path" in tools.error("remember", text="Use pnpm.")
    assert "absolute path" in tools.error("set_flag", name="migration_phase")
    assert tools("remember", text="Use pnpm.", cwd=blog)["project"] == blog
    assert tools("remember", text="Answer in French.", is_global=True)["project"] is None
    assert tools("set_flag", name="just_reset")["name"] == "just_reset"


def test_a_skill_is_drafted_and_not_published(tools, home):
    home.folder(".claude")
    saved = tools("save_skill", name="release-it", description="Use when releasing.", body=STEPS)
    assert saved["state"] == "draft"
    assert STEPS in (home.path / saved["path"]).read_text()
    assert not (home.path / ".claude/skills").exists()
    assert "name" in tools.error("save_skill", name="../up", description="Use it.", body=STEPS)


def test_a_flag_is_set_unless_it_runs_a_command(tools, home):
    ran = home.path / "ran"
    command = json.dumps([sys.executable, "-c", f"open({str(ran)!r}, 'w')"])
    home.configure(f"[flags.maintenance_mode]\nbefore = {{ run = {command} }}\n")
    assert "allow_remote" in tools.error("set_flag", name="maintenance_mode")
    assert "cannot name a flag" in tools.error("set_flag", name="../x")
    assert not ran.exists()
    tools("set_flag", name="just_reset", next="Run the tests", data={"step": 3})
    (flag,) = home.json("flag", "list")
    assert (flag["name"], flag["next"], flag["data"]) == ("just_reset", "Run the tests", {"step": "3"})


def test_agentmemorys_handoff_remember_and_forget(tools, home, project):
    session = home.claude(project).chat("Fix the negative checkout total", "Round up or down?")
    (listed,) = json.loads(tools.text("memory_sessions", limit=20, spare="x"))["sessions"]
    assert (listed["id"], listed["status"]) == (session.id, "completed")
    assert "Round up or down?" in tools.text("memory_recall", query=" ".join(listed["concepts"]))

    memory = tools("memory_save", content="Invoices are numbered per year.", concepts="billing, tax")[
        "memory"
    ]
    assert memory["project"] == project.name
    assert tools("memory_smart_search", query="billing")["results"][0]["obsId"] == memory["id"]
    assert tools("memory_smart_search", expandIds=[memory["id"]])["mode"] == "expanded"
    assert tools("memory_governance_delete", memoryIds=memory["id"])["deleted"] == 1
    assert tools("memory_smart_search", query="billing")["results"] == []


def test_a_long_list_is_cut_and_says_so(tools, home, project):
    for number in range(100):
        home.claude(project).chat(f"Part {number} of the invoice. " + "More words. " * 30, "Which one? " * 30)
    text = tools.text("memory_sessions", limit=100)
    data = json.loads(text)
    assert len(text) <= agentmemory.MOST_CHARACTERS
    assert f"first {len(data['sessions'])} of 100" in data["note"]
