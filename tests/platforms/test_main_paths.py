"""The main paths, through the installed command. `scripts/test-windows` runs them under Wine.

They need no git, no agent and no shell.
"""

import json
import subprocess
import sys
import time
import urllib.error
import urllib.request

import anyio
import pytest
from mcp import Client, StdioServerParameters

from holdover.agents import setup
from holdover.system import lock
from holdover.system.processes import kill_tree
from tests.hook.conftest import Hook
from tests.hook.test_imports import MAIN, loaded
from tests.support.home import COMMAND, Home
from tests.support.listeners import Web
from tests.wiring.settings import CLAUDE, SETTINGS, load, snapshot, write

pytestmark = pytest.mark.skipif(sys.platform == "linux", reason="the rest of the suite covers Linux")

QUESTION = "Should I round the 合計 up or down?"


@pytest.fixture
def home(tmp_path):
    """With a space and an accent in its name, and the system's usual place for Holdover's files."""
    made = Home(tmp_path / "Zoë Smith")
    del made.env["HOLDOVER_HOME"]
    if sys.platform == "win32":
        made.env["USERPROFILE"] = made.env.pop("HOME")
        made.data = made.path / "AppData" / "Local" / "holdover"
    else:
        made.data = made.path / "Library" / "Application Support" / "holdover"
    made.data.mkdir(parents=True)
    made.env["TEMP"] = str(tmp_path)
    return made


@pytest.fixture
def asked(home, project):
    session = home.claude(project).prompt("Fix the negative total in the cart").edit("src/cart.py")
    write(home, "code/shop/src/cart.py", "total = 0\n")
    return session.run("pytest", "1 failed", exit=1).reply(f"It is clamped at zero now. {QUESTION}")


def eventually(condition):
    until = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < until
        time.sleep(0.2)


def settle(home):
    """Wait for the detached processes, each of which holds a lock."""

    def is_idle():
        if any(home.data.rglob("*.wanted")):  # one has yet to take its lock
            return False
        for path in home.data.rglob("*.lock"):
            with lock.exclusive(str(path), 0) as is_free:
                if not is_free:
                    return False
        return True

    eventually(is_idle)


def prompt(project, text):
    return {"hook_event_name": "UserPromptSubmit", "session_id": "new", "cwd": str(project), "prompt": text}


def test_resume_from_the_folder_and_by_words(home, project, asked):
    text = home.run("resume", cwd=project).stdout
    assert QUESTION in text and "cart.py" in text and "pytest" in text
    assert home.json("resume", "--cwd", str(project).swapcase())["session"]["id"] == asked.id
    assert home.json("resume", "negative total")["session"]["id"] == asked.id


def test_a_checkout_is_briefed_though_there_is_no_git(home, project, asked):
    write(home, "code/shop/.git/HEAD", "ref: refs/heads/main\n")
    brief = home.json("resume", cwd=project / "src", env={"PATH": ""})
    assert brief["session"]["id"] == asked.id
    assert any(check["verdict"] == "unknown" and "git" in str(check) for check in brief["checks"])


def test_search_log_and_why(home, project, asked):
    assert asked.id[:8] in home.run("search", "合計", cwd=project).stdout
    assert "Fix the negative total" in home.run("log", cwd=project).stdout
    for path in ("src/cart.py", project / "src" / "cart.py"):
        (change,) = home.json("why", path, cwd=project)["changes"]
        assert change["session"]["id"] == asked.id


def test_a_reader_that_leaves_early_is_no_failure(home, asked):
    pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([COMMAND, "sessions", "--all"], env=home.env, **pipes) as command:
        command.stdout.close()
        assert (command.stderr.read(), command.wait(60)) == (b"", 0)


def test_exclude_and_forget(home, project, asked):
    private = home.codex(home.folder("Secret-plans")).chat("Draft the merger memo")
    home.configure('exclude = ["~/secret-*"]')
    listed = home.run("sessions", "--all").stdout
    assert asked.id[:8] in listed and private.id[:8] not in listed
    assert home.run("forget", asked.id, "--yes").returncode == 0
    assert b"negative total" not in home.stored_bytes() and b"merger" not in home.stored_bytes()


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
def test_the_hook_briefs_at_a_start(home, project, asked, agent):
    assert QUESTION in Hook(home)(project, agent=agent)
    settle(home)


def test_a_first_prompt_gets_its_work_and_a_later_one_loads_little(home, project, asked):
    hook = Hook(home)
    home.claude(project, ago=600).prompt("New task: restyle the footer").edit("a.css").reply("Grey or blue?")
    home.sync()
    hook(project)
    assert QUESTION in hook.send("claude-code", prompt(project, "Go back to the negative total in the cart"))
    modules, output = loaded(home, MAIN, "hook", "claude-code", stdin=json.dumps(prompt(project, "Add VAT")))
    assert (output, modules & {"sqlite3", "holdover.agents", "holdover.config"}) == ("", set())
    settle(home)


def test_the_hook_gives_up_on_a_payload_that_never_ends(home):
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen([COMMAND, "hook", "claude-code"], env=home.env, **pipes) as hook:
        hook.stdin.write(b'{"session_id": ')
        hook.stdin.flush()
        assert hook.wait(60) == 0
        assert "hook failed" in json.loads(hook.stdout.read())["systemMessage"]


def test_an_end_indexes_and_keeps_in_a_detached_process(home, project, asked):
    asked.chat("no, use uv, never pip")
    payload = json.dumps(Hook(home).payload(project, "end", session=asked.id))
    done = home.run("hook", "claude-code", stdin=payload)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    settle(home)
    assert home.rows("SELECT id FROM sessions") == [(asked.id,)]
    assert home.rows("SELECT text FROM memories") == [("use uv, never pip",)]


def test_install_doctor_and_uninstall_for_every_agent(home, asked):
    for each in setup.every().values():
        home.folder(each.folders(home.env)[0])
    for name, text in SETTINGS.items():
        write(home, name, text.replace("\n", "\r\n"))
    before = snapshot(home)
    done = home.run("install")
    assert done.returncode == 0, done.stdout + done.stderr
    line = load(home, CLAUDE)["hooks"]["SessionStart"][1]["hooks"][0]["command"]
    assert COMMAND.replace("\\", "/").lower() in line.lower()
    settle(home)
    health = json.loads(home.run("doctor", "--json").stdout)["agents"]
    assert {each["agent"]: each["hook"] for each in health} == dict.fromkeys(setup.every(), "current")
    assert home.run("uninstall").returncode == 0
    assert snapshot(home) == before


def test_keep_and_a_note_reach_the_next_brief(home, project, asked):
    asked.chat("no, use uv, never pip")
    assert [memory["text"] for memory in home.json("keep", cwd=project)["saved"]] == ["use uv, never pip"]
    home.json("note", "add", "--next", "Ask Zoë about rounding", cwd=project)
    context = Hook(home)(project)
    assert "use uv, never pip" in context and "Ask Zoë about rounding" in context
    settle(home)


def test_a_flag_tells_its_contacts_and_fires_once(home, project):
    told = home.path / "told.txt"
    code = "import sys; open(sys.argv[1], 'a', encoding='utf-8').write(sys.argv[2] + '\\n')"
    with Web() as web:
        home.configure(f"""
            [flags.just_reset]
            before = {{ notify = ["me", "web"], message = "going" }}
            after = {{ notify = ["me"], message = "戻った" }}
            [contacts.me]
            command = {json.dumps([sys.executable, "-c", code, str(told)])}
            [contacts.web]
            env = "OPS_URL"
        """)
        home.env["OPS_URL"] = f"json://127.0.0.1:{web.server_port}/ops"
        home.json("flag", "set", "just_reset", "--next", "Check the deploy")
        assert web.received == [("ops", "going")]
    hook = Hook(home)
    assert "Check the deploy" in hook(project)
    log = home.data / "logs" / "reset-handoff.log"
    eventually(lambda: b"after: message to me: sent" in log.read_bytes())
    settle(home)
    assert (hook(project, session="next"), home.json("flag", "list")) == ("", [])
    assert told.read_text(encoding="utf-8").split() == ["going", "戻った"]
    settle(home)


def test_export_and_import(home, project, asked, tmp_path):
    home.json("memory", "add", "Prices are in cents", cwd=project)
    home.json("export", tmp_path / "all.jsonl")
    other = Home(tmp_path / "other")
    other.json("import", tmp_path / "all.jsonl")
    assert QUESTION in other.run("resume", "--session", asked.id).stdout
    assert other.rows("SELECT text FROM memories") == [("Prices are in cents",)]


def test_mcp_on_stdio(home, project, asked):
    server = StdioServerParameters(command=COMMAND, args=["mcp"], env=home.env, cwd=project)

    async def ask():
        with anyio.fail_after(120):
            async with Client(server) as client:
                return await client.call_tool("resume", {}), await client.call_tool(
                    "search", {"query": "合計"}
                )

    brief, found = anyio.run(ask)
    assert QUESTION in brief.content[0].text
    assert len(found.structured_content["hits"]) == 1


def test_serve(home, project, asked):
    home.sync()
    command = [COMMAND, "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, env=home.env, stdout=subprocess.PIPE) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            bearer = {"Authorization": f"Bearer {(home.data / 'secret').read_text().strip()}"}

            def get(path, headers):
                opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
                with opener.open(urllib.request.Request(url + path, headers=headers), timeout=60) as reply:
                    return reply.read().decode()

            assert json.loads(get(f"/api/resume?session={asked.id}", bearer))["question"]["text"] == QUESTION
            assert "Fix the negative total" in get("/", bearer)
            with pytest.raises(urllib.error.HTTPError, match="401") as refused:
                get("/api/sessions", {})
            refused.value.close()
        finally:
            kill_tree(server.pid)


def test_demo(home, tmp_path):
    before = sorted(tmp_path.rglob("*"))
    done = home.run("demo")
    assert (done.returncode, done.stderr) == (0, "")
    assert "five tries" in done.stdout and "Next step?" in done.stdout
    assert sorted(tmp_path.rglob("*")) == before
