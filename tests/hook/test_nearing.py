"""The request for a note, when a session seems near its end."""

import time

import pytest

from tests.support.threads import call

ASKS = "Call Holdover's tool `note`"


@pytest.fixture
def prompt(hook, project):
    def send(session, text="And the retries", agent="claude-code"):
        payload = {"hook_event_name": "UserPromptSubmit", "prompt": text, "cwd": str(project)}
        return hook.send(agent, payload | {"session_id": session.id, "transcript_path": str(session.path)})

    return send


def used(session, tokens, **fields):
    usage = {"input_tokens": 10, "cache_read_input_tokens": tokens - 10}
    message = {"role": "assistant", "content": [{"type": "text", "text": "Done."}], "usage": usage}
    return session.row("assistant", message=message, **fields)


def test_a_nearly_full_context_is_asked_once_and_unseen(hook, home, project, prompt):
    call(home, "remember", "Use uv, never pip.", cwd=project)
    session = used(home.claude(project).chat("Add a queue"), 150_000)
    assert prompt(session) == ""
    asked = prompt(used(session, 165_000))
    assert ASKS in asked and "Use uv, never pip." in asked and "Next step?" not in asked
    assert hook.message == ""
    assert prompt(used(session, 180_000)) == prompt(used(session, 400_000)) == ""
    assert ASKS in prompt(used(session, 820_000))


def test_a_compaction_or_a_subagents_context_is_no_sign(home, project, prompt):
    session = used(home.claude(project).chat("Add a queue"), 165_000).compact("A queue is wanted.")
    assert prompt(session) == prompt(used(session, 170_000, isSidechain=True)) == ""


@pytest.mark.parametrize(
    ("tokens", "percent", "resets_in", "why"),
    [(90_000, 5, 60, "soon be full"), (9000, 93, 60, "usage limit"), (9000, 93, -60, ""), (9000, 70, 60, "")],
)
def test_codex_shows_its_context_and_its_limits(home, project, prompt, tokens, percent, resets_in, why):
    session = home.codex(project).chat("Add a queue")
    info = {"last_token_usage": {"total_tokens": tokens}, "model_context_window": 100_000}
    limits = {"primary": {"used_percent": percent, "resets_at": time.time() + resets_in}, "secondary": None}
    session.row("event_msg", type="token_count", info=info, rate_limits=limits)
    asked = prompt(session, agent="codex")
    assert why in asked and (ASKS in asked) == bool(why)
    assert prompt(session, agent="codex") == ""


def test_a_plugin_says_how_full_the_context_is(hook, project):
    def prompt(context):
        return hook(project, "prompt", "pi", prompt="And the retries", context=context)

    hook(project, "start", "pi", prompts=True)
    for roomy_or_odd in (None, {"used": 790, "window": 1000}, {"used": 9, "window": 0}, {"used": "9"}, [9]):
        assert prompt(roomy_or_odd) == ""
        assert hook.message is None
    assert ASKS in prompt({"used": 800, "window": 1000})
    assert prompt({"used": 900, "window": 1000}) == ""


def test_a_plugins_count_comes_before_the_transcripts(hook, home, project):
    full = str(used(home.claude(project).chat("Add a queue"), 165_000).path)
    fields = {"prompt": "And the retries", "transcript_path": full}
    hook(project, "start", "pi", prompts=True)
    hook(project, "prompt", "pi", prompt="Add a cart")
    assert hook(project, "prompt", "pi", context={"used": 165_000, "window": 400_000}, **fields) == ""
    assert ASKS in hook(project, "prompt", "pi", **fields)


@pytest.mark.parametrize(
    ("text", "is_stopping"),
    [
        ("ok that's it for today, thanks", True),
        ("Commit that. Let's continue tomorrow", True),
        ("I have to go, push what you have", True),
        ("I'm going to stop here", True),
        ("that's all for now", True),
        ("List the jobs done for today", False),
        ("I'm stopping for lunch.", True),
        ("Thanks, taking a break", True),
        ("make the poller stop for a while, then retry", False),
        ("let's stop the retries after five", False),
        ("на сегодня всё", True),
        ("stop the server, those files need to go.", False),
        ("show the orders for today", False),
    ],
)
def test_the_user_says_that_they_are_stopping(home, project, prompt, text, is_stopping):
    session = home.claude(project).chat("Add a queue")
    assert prompt(session) == ""
    assert (ASKS in prompt(session, text)) == is_stopping
    assert prompt(session, text) == ""


def test_an_old_threads_note_is_told_to_the_prompt_that_names_its_step(home, project, prompt):
    home.claude(project, ago=5 * 86400).prompt("Add a queue").edit("queue.py").reply("It is in.")
    call(home, "add_note", "Halfway through", next="Write the runbook", cwd=project)
    told = prompt(home.claude(project), "now the runbook")
    assert "Halfway through" in told and "Next step? Write the runbook" in told
