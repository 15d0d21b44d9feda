"""Cursor runs its own hooks and Claude Code's, with payloads in its published form."""

import pytest

QUESTION = "Should I round up or down?"
IN_CURSOR = {"CURSOR_VERSION": "3.20.17", "TERM_PROGRAM": "vscode"}


def payload(project, event="sessionStart", **fields):
    common = {"conversation_id": "chat", "cursor_version": "3.20.17", "transcript_path": None}
    return common | {"hook_event_name": event, "workspace_roots": [str(project)], **fields}


def prompt(project):
    return payload(project, "beforeSubmitPrompt", prompt="Carry on with the negative total")


@pytest.mark.parametrize("event", ["sessionStart", "SessionStart", "UserPromptSubmit"])
def test_claude_codes_hook_leaves_cursors_payloads_alone(hook, home, project, asked, event):
    sent = payload(project, event, session_id="chat", cwd=str(project), prompt="Carry on")
    assert (hook.send("claude-code", sent, env=IN_CURSOR), hook.message) == ("", None)
    assert not home.data.exists()  # so no flag has fired, and no session or failure is noted


def test_claude_code_in_cursors_terminal_is_briefed_and_gets_the_flag(hook, home, project, asked):
    home.run("flag", "set", "just_reset", "--next", "Rebuild the index", cwd=project)
    hook.send("claude-code", payload(project, "SessionStart", session_id="chat", cwd=str(project)))
    context = hook(project, env=IN_CURSOR)
    assert QUESTION in context and "Rebuild the index" in context


def test_cursor_is_briefed_once_though_a_prompt_overtakes_its_start(hook, project, asked):
    assert hook.send("cursor", prompt(project)) == ""
    brief = hook.send("cursor", payload(project, session_id="chat"))
    assert QUESTION in brief and "Next step?" in brief
    assert hook.send("cursor", prompt(project)) == ""


def test_a_background_agent_and_a_window_with_no_folder_get_nothing(hook, home, project, asked):
    home.claude(home.path).chat("Tidy my files", "Which first?")
    assert hook.send("cursor", payload(project, is_background_agent=True)) == ""
    assert hook.send("cursor", payload(project, workspace_roots=[])) == ""
