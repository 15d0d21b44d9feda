"""What each agent's wire makes of a prompt, and what it tells a start of the prompts and of its window."""

import hashlib
import json
import os

import pytest

from holdover import agents
from holdover.agents import hooks
from tests.wiring.settings import CLAUDE, CODEX, install, load, snapshot, uninstall, write
from tests.wiring.test_doctor import examine, problems

GEMINI = ".gemini/extensions/holdover/hooks/hooks.json"
PROMPT_EVENTS = {"claude-code": "UserPromptSubmit", "codex": "UserPromptSubmit", "gemini-cli": "BeforeAgent"}
PLUGINS = ("opencode", "kilo", "pi", "hermes", "openclaw", "cline")


@pytest.fixture(autouse=True)
def window(monkeypatch):
    """`window(pid)` makes that process the hook's caller. At first none can be found."""

    def set_caller(pid):
        monkeypatch.setattr(hooks, "caller", lambda _: hooks.Caller(pid, []) if pid else None)

    set_caller(None)
    return set_caller


def moment(home, agent, **payload):
    payload = {"session_id": "new", "cwd": str(home.path), **payload}
    return agents.wire(agent).moment(payload, home.env, str(home.data / "hooks" / agent))


def start(home, agent, source="startup", **fields):
    return moment(home, agent, hook_event_name="SessionStart", source=source, **fields)


def prompted(home, agent, prompt, **fields):
    if agent == "cursor":
        return moment(home, agent, prompt=prompt, hook_event_name="beforeSubmitPrompt", **fields)
    if agent == "copilot-cli":
        return moment(home, agent, prompt=prompt, sessionId="new", **fields)
    kind = (
        {"event": "prompt"}
        if agent in PLUGINS
        else {"hook_event_name": PROMPT_EVENTS.get(agent, "UserPromptSubmit")}
    )
    return moment(home, agent, prompt=prompt, **kind, **fields)


def clear(home, agent, session, **fields):
    moment(home, agent, hook_event_name="SessionEnd", reason="clear", session_id=session, **fields)


def without_prompt_hook(home, name, event="UserPromptSubmit"):
    settings = load(home, name)
    del settings["hooks"][event]
    write(home, name, settings)


def approve(home, *labels, more=""):
    """As Codex records it. tests/e2e checks the hash against the real program."""
    text = ""
    for event, (group,) in load(home, CODEX)["hooks"].items():
        label = "".join(f"_{c.lower()}" if c.isupper() else c for c in event)[1:]
        identity = {"event_name": label, "hooks": [{"async": False, **group["hooks"][0]}]}
        digest = hashlib.sha256(json.dumps(identity, sort_keys=True, separators=(",", ":")).encode())
        if label in labels:
            key = json.dumps(f"{home.path / CODEX}:{label}:0:0")
            text += f'[hooks.state.{key}]\ntrusted_hash = "sha256:{digest.hexdigest()}"\n{more}\n'
    write(home, ".codex/config.toml", text)


@pytest.mark.parametrize(
    "agent", [name for name in agents.PACKAGES if name != "goose"]
)  # it has no such hook
def test_a_prompt_comes_as_it_was_submitted_and_a_programs_does_not(home, agent):
    if agent == "gemini-cli":
        start(home, agent)
    found = prompted(home, agent, "Fix the <b>total</b>\nof the cart")
    assert (found.event, found.session, found.prompt) == (
        "prompt",
        "new",
        "Fix the <b>total</b>\nof the cart",
    )
    assert prompted(home, agent, "<task-notification>\nThe build ended.\n</task-notification>") is None


@pytest.mark.parametrize(
    ("agent", "sent"),
    [
        ("opencode", '"go on"'),
        ("gemini-cli", "<hook_context>Never push.</hook_context>\n\ngo on"),
        ("hermes", "[System note: The last session expired.]\n\ngo on"),
        (
            "openclaw",
            'Sender (untrusted metadata):\n```json\n{"id": 1}\n```\n\n[Thu 2026-12-31 18:00 UTC] go on',
        ),
    ],
)
def test_what_the_agent_puts_round_a_prompt_is_taken_off(home, agent, sent):
    assert prompted(home, agent, sent).prompt == "go on"


def test_a_turn_that_a_gateway_began_is_no_prompt(home):
    assert prompted(home, "hermes", "[IMPORTANT: Background process 7 ended]") is None
    assert prompted(home, "openclaw", "A new session was started via /new or /reset. Greet.") is None


def test_a_prompt_says_whose_it_is_as_a_start_does(home, project):
    assert prompted(home, "claude-code", "Go on", agent_id="a1").silent
    script = home.codex(project, meta={"source": "exec", "originator": "codex_exec"})
    assert prompted(home, "codex", "Go on", transcript_path=str(script.path)).headless
    assert prompted(home, "hermes", "Go on", platform="irc").silent
    assert prompted(home, "hermes", "Go on", platform="irc", chat="agent:main:irc:dm:ann").chat.endswith(
        "ann"
    )
    assert prompted(home, "openclaw", "Go on", chat="agent:main:subagent:1").silent
    assert prompted(home, "openclaw", "Go on", chat="agent:main:cron:nightly").headless


def test_a_goal_that_begins_a_codex_thread_is_the_prompt_of_its_start(home, project):
    thread = home.codex(project)
    assert start(home, "codex", transcript_path=str(thread.path)).prompt == ""
    thread.row("event_msg", type="thread_goal_updated", goal={"objective": "Finish the cart"})
    assert start(home, "codex", transcript_path=str(thread.path)).prompt == "Finish the cart"


@pytest.mark.parametrize("agent", PLUGINS)
def test_prompts_follow_a_plugin_that_says_so(home, agent):
    assert moment(home, agent, event="compacted", prompts=True).prompts_follow
    assert not moment(home, agent, event="start").prompts_follow


@pytest.mark.parametrize(("agent", "name"), [("claude-code", CLAUDE), ("gemini-cli", GEMINI)])
def test_prompts_follow_while_their_hook_is_wired(home, agent, name):
    assert not start(home, agent).prompts_follow
    install(home, agent)
    assert start(home, agent).prompts_follow
    without_prompt_hook(home, name, PROMPT_EVENTS[agent])
    assert not start(home, agent).prompts_follow


@pytest.mark.parametrize(
    "content",
    [
        "{",
        "[]",
        b"\xff\xfe{}",
        {"hooks": {"UserPromptSubmit": [None, {"hooks": 3}, {"hooks": [{"command": "echo holdover"}]}]}},
    ],
)
@pytest.mark.parametrize(("agent", "name"), [("claude-code", CLAUDE), ("codex", CODEX)])
def test_no_prompts_follow_from_broken_settings_or_another_programs_hook(home, agent, name, content):
    write(home, name, content)
    write(home, ".codex/config.toml", "")
    assert not start(home, agent).prompts_follow


def test_prompts_follow_in_codex_only_once_their_hook_is_approved_and_on(home):
    install(home, "codex")
    approve(home, "session_start")
    assert not start(home, "codex").prompts_follow
    approve(home, "user_prompt_submit")
    assert start(home, "codex").prompts_follow
    for more in ("enabled = false", "[features]\nhooks = false", "not TOML"):
        approve(home, "user_prompt_submit", more=more)
        assert not start(home, "codex").prompts_follow


@pytest.mark.parametrize(("agent", "name"), [("claude-code", CLAUDE), ("codex", CODEX)])
def test_a_wiring_without_the_prompt_hook_is_outdated_and_install_completes_it(home, agent, name):
    write(home, name, {"hooks": {"UserPromptSubmit": []}})
    before = snapshot(home)
    install(home, agent)
    complete = load(home, name)
    uninstall(home, agent)
    assert snapshot(home) == before

    install(home, agent)
    without_prompt_hook(home, name)
    if agent == "codex":
        approve(home, "session_start", "pre_compact", "session_end")
    health = examine(home, agent)
    assert health.hook == "outdated"
    assert f"run `holdover install {agent}`" in problems(health)
    assert ("Hooks need review" in problems(health)) == (agent == "codex")
    steps = " ".join(install(home, agent)[0].steps)
    assert load(home, name) == complete
    assert ("Hooks need review" in steps) == (agent == "codex")


def test_case_62_a_clear_names_the_session_that_its_own_window_had(home, window):
    for pid, session in ((101, "first"), (102, "second")):
        window(pid)
        clear(home, "claude-code", session)
    window(101)
    assert start(home, "claude-code", "clear").left == "first"
    assert start(home, "claude-code", "clear").left == ""
    window(102)
    assert start(home, "claude-code").left == ""
    assert start(home, "claude-code", "clear").left == "second"


def test_case_62_without_a_process_the_folder_and_the_time_tell_or_else_nothing(home, project):
    clear(home, "claude-code", "here")
    clear(home, "claude-code", "there", cwd=str(project))
    assert start(home, "claude-code", "clear").left == "here"

    clear(home, "claude-code", "one")
    clear(home, "claude-code", "another")
    assert start(home, "claude-code", "clear").left == ""

    for note in (home.data / "hooks/claude-code").iterdir():
        os.utime(note, (1e9, 1e9))
    assert start(home, "claude-code", "clear", cwd=str(project)).left == ""


def test_case_62_gemini_clis_clear_comes_with_the_next_prompt(home):
    clear(home, "gemini-cli", "old")
    assert start(home, "gemini-cli", "clear") is None
    first, second = (prompted(home, "gemini-cli", "Go on") for _ in range(2))
    assert (first.event, first.prompt, first.left, first.prompts_follow) == ("clear", "Go on", "old", True)
    assert (second.event, second.left) == ("prompt", "")


@pytest.mark.parametrize("agent", PLUGINS)
def test_case_62_a_plugin_names_the_session_that_was_left(home, agent):
    assert moment(home, agent, event="clear", previous_session_id="old").left == "old"
    assert moment(home, agent, event="start", previous_session_id="old").left == ""
