"""What the real programs write when a person rewinds, pastes or sets a goal, and when a script drives."""

import json

import pytest

from tests.e2e.rig import Run, Say, Write
from tests.e2e.rig.agents.base import json_lines
from tests.e2e.rig.waiting import wait_for
from tests.e2e.test_hooks import QUESTION, briefs, injected, install

ASK = "Add a cart to the shop"
RULE = "From now on always use MongoDB for storage."


@pytest.fixture
def claude(agents):
    return agents("claude-code")


def told(sandbox, *arguments):
    return json.loads(sandbox.holdover(*arguments, "--json").stdout)


def memories(sandbox):
    sandbox.holdover("keep")
    return sandbox.holdover("memory", "list").stdout


def test_case_48_a_rewind_in_claude_code_withdraws_what_was_kept(claude, sandbox):
    with claude.interactive() as ui:
        ui.turn(ASK, Write("cart.py", "pass\n"), Say("Added the cart."))
        ui.turn(RULE, Write("mongo.py", "pass\n"), Say("Should I drop the orders table too?"))
        assert "MongoDB" in memories(sandbox)
        ui.command("/rewind")
        for keys in ("\x1b[A", "\r", "\r", "\x15"):  # that prompt, with its code; then clear the line
            ui.press(keys)
            ui.settle()
        assert "MongoDB" not in ui.turn("Show the total", Say("It is shown."))[0].text
    brief = sandbox.holdover("resume").stdout
    assert "cart.py" in brief
    assert not any(word in brief.lower() for word in ("mongo", "orders table"))
    assert "MongoDB" not in memories(sandbox)


def test_case_50_a_paste_in_claude_code_is_not_the_request(claude, sandbox):
    mail = "\n".join(["Dear team,", RULE, *["The quarter went well, and so did the one before it."] * 30])
    with claude.interactive() as ui:
        ui.press(f"\x1b[200~{mail}\x1b[201~")
        ui.expect("Pasted text")
        ui.turn(" Summarise this mail for the board", Say("All is well."))
    brief = told(sandbox, "resume")
    assert (brief["goal"]["text"], brief["instructions"]) == ("Summarise this mail for the board", [])


@pytest.mark.parametrize("command", ["/goal", "/plan", "/ship"])
def test_case_50_the_arguments_of_a_command_in_claude_code_are_the_request(claude, sandbox, command):
    sandbox.write(".claude/skills/ship/SKILL.md", f"---\nname: ship\ndescription: Ships\n---\n{RULE}")
    with claude.interactive() as ui:
        ui.turn(f"{command} {ASK}. Never push to main.", Say("Begun."))
    brief = told(sandbox, "resume")
    assert ASK in brief["goal"]["text"]
    assert [line["text"] for line in brief["instructions"]] == ["Never push to main."]


@pytest.mark.parametrize("entry", ["sdk-ts", "sdk-py"])
def test_case_49_a_programs_run_of_claude_code_is_scripted(claude, sandbox, entry):
    install(claude, headless=False)
    with claude.interactive() as ui:
        ui.turn(ASK, Say(QUESTION))
    assert injected(claude.turn(RULE, env={"CLAUDE_CODE_ENTRYPOINT": entry}).sent) == []
    assert told(sandbox, "resume")["question"]["text"] == QUESTION
    assert "MongoDB" not in memories(sandbox)


def test_a_background_session_of_claude_code_is_briefed_and_briefs_the_next(claude, sandbox):
    install(claude, headless=False)
    with claude.interactive() as ui:
        ui.turn(ASK, Say(QUESTION))
    before = len(sandbox.model.turns)
    sandbox.model.play(claude, [Say("Should the credit expire?")])
    sandbox.run(claude.program, "--bg", "Keep it as store credit")
    wait_for(lambda: "credit expire" in sandbox.holdover("resume").stdout, "the background session's answer")
    assert QUESTION in briefs(sandbox.model.turns[before].text)[0]
    with claude.interactive() as ui:
        (brief,) = briefs(ui.turn("Carry on")[0].text)
    assert "Should the credit expire?" in brief
    assert "still running" not in brief


def test_a_piped_run_of_gemini_cli_is_not_briefed(agents, claude, sandbox):
    gemini = agents("gemini-cli")
    install(gemini, headless=False)
    claude.turn(ASK, Say(QUESTION))
    sandbox.model.play(gemini, [Say("Hello.")])
    sandbox.run("sh", "-c", f"echo Greet the team | {gemini.program}")
    assert "Greet the team" in sandbox.model.turns[-1].text
    assert injected(sandbox.model.turns[-1].text) == []


def test_a_command_of_gemini_cli_passes_over_its_own_session(agents, sandbox):
    gemini = agents("gemini-cli")
    first = gemini.turn(ASK, Write("cart.py", "pass\n"), Say(QUESTION))
    steps = [Write("notes.py", "pass\n"), Run("holdover resume --json > told.json"), Say("Read.")]
    gemini.turn("Find out what the last session did", *steps)
    assert json.loads((sandbox.project / "told.json").read_text())["session"]["id"] == first.session


def test_case_49_an_editors_thread_in_gemini_cli_is_a_persons(agents, claude, sandbox):
    gemini = agents("gemini-cli")
    install(gemini, headless=False)
    with claude.interactive() as ui:
        ui.turn(ASK, Say(QUESTION))
    editor = sandbox.converse(gemini.program, "--acp")

    def call(method, **params):
        editor.send(json.dumps({"jsonrpc": "2.0", "id": method, "method": method, "params": params}))
        answers = editor.until(
            lambda: [m for m in json_lines(editor.stdout) if m.get("id") == method], method
        )
        return answers[0]["result"]

    call("initialize", protocolVersion=1, clientCapabilities={})
    session = call("session/new", cwd=str(sandbox.project), mcpServers=[])["sessionId"]
    sandbox.model.play(gemini, [Say("Should it show tax?")])
    call("session/prompt", sessionId=session, prompt=[{"type": "text", "text": "Show the total in the cart"}])
    assert QUESTION in sandbox.model.turns[-1].text
    assert told(sandbox, "resume")["session"]["id"] == session


def test_case_49_a_scripted_run_of_pi_leaves_no_memory(agents, claude, sandbox):
    pi = agents("pi")
    install(pi, headless=False)
    with claude.interactive() as ui:
        ui.turn(ASK, Say(QUESTION))
    session = pi.turn(RULE).session
    assert told(sandbox, "resume")["question"]["text"] == QUESTION
    sandbox.holdover("keep", "--session", session)
    assert "MongoDB" not in memories(sandbox)


def test_case_50_a_prompt_template_of_pi_is_not_the_users_words(agents, sandbox):
    sandbox.write(".pi/agent/prompts/ship.md", f"---\ndescription: Ships\n---\n{RULE}\n\n$@\n")
    assert RULE in agents("pi").turn("/ship Never push to main.").sent
    assert [line["text"] for line in told(sandbox, "resume")["instructions"]] == ["Never push to main."]


def test_case_48_an_undo_in_hermes_withdraws_what_was_kept(agents, sandbox):
    with agents("hermes").interactive() as ui:
        ui.turn(ASK, Say("Added the cart."))
        ui.turn(RULE, Say("Should I drop the orders table too?"))
        assert "MongoDB" in memories(sandbox)
        ui.command("/undo")
        ui.press("\x15")
        ui.turn("Show the total", Say("It is shown."))
    assert "MongoDB" not in sandbox.holdover("resume").stdout + memories(sandbox)


def test_case_50_words_added_to_a_permission_in_claude_code_are_the_users(claude, sandbox):
    sandbox.write(".claude/settings.json", {"permissions": {"ask": ["Bash"]}})
    with claude.interactive() as ui:
        sandbox.model.play(claude, [Run("git tag first"), Say("Tagged it.")])
        ui.type("Tag the release")
        ui.expect("tab to amend")
        ui.settle(0.3)  # the waiting call's mark blinks, so the screen never stands still for long
        ui.press("\t")
        ui.type("Never push to main.")
        ui.expect("Tagged it")
        ui.settle()
    assert [line["text"] for line in told(sandbox, "resume")["instructions"]] == ["Never push to main."]


@pytest.mark.parametrize(("agent", "reset"), [("pi", "/new"), ("gemini-cli", "/clear")], indirect=["agent"])
def test_the_hook_tells_which_session_is_open_where_the_agent_does_not(agent, sandbox, reset):
    def statuses():
        return {each["status"] for each in told(sandbox, "sessions") if each["prompts"]}

    install(agent, headless=False)
    with agent.interactive() as ui:
        ui.turn(ASK, Say(QUESTION))
        assert statuses() == {"active"}
        ui.command(reset)
        sent = ui.turn("Keep it as store credit", Say("Should the credit expire?"))[0].text
        assert QUESTION in briefs(sent)[0]
        assert "still running" not in sent
        assert statuses() == {"active", "completed"}
    assert statuses() == {"completed"}
