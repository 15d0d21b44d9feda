"""The plugins, between a stand-in for their agent and one for Holdover. tests/e2e has the real ones."""

import json
import runpy
import shutil
import subprocess
import sys

import pytest

from holdover.agents.setup import Command

# Answers each call with what it was sent.
ECHO = """
import json, sys
sent = json.load(sys.stdin)
words = [sent[key] for key in ("event", "session_id", "prompt", "previous_session_id") if sent.get(key)]
message = "" if sent.get("prompt") == "goodnight" else f"{sent['event']} {sent['prompts']}"
print(json.dumps({"context": " ".join(words), "message": message}))
"""
HOLDOVER = Command("any", [sys.executable, "-S", "-c", ECHO])


@pytest.fixture
def play(home):
    """Runs a script after an agent's plugin, and returns what the script has pushed onto `seen`."""
    if not (node := shutil.which("node")):
        pytest.skip("needs Node.js")

    def run(agent, name, script, *arguments):
        plugin = HOLDOVER.javascript(f"holdover.agents.{agent}", name)
        (home.path / "plugin.mjs").write_text(plugin, encoding="utf-8")
        main = f'import * as plugin from "./plugin.mjs"; const seen = [];{script}'
        (home.path / "main.mjs").write_text(f"{main} console.log(JSON.stringify(seen));", encoding="utf-8")
        command = [node, home.path / "main.mjs", *arguments]
        return json.loads(subprocess.run(command, env=home.env, capture_output=True, check=True).stdout)

    return run


def test_pi_asks_about_what_a_person_typed_and_names_the_session_that_was_left(play):
    script = """
    const on = {};
    plugin.default({ on: (name, handler) => (on[name] = handler), sendMessage: (m) => seen.push(m.content) });
    const ctx = (id) => ({
      hasUI: true,
      ui: { notify: (line) => seen.push(line) },
      sessionManager: { getSessionId: () => id, getSessionFile() {}, getEntries: () => [] },
    });
    for (const source of ["interactive", "extension"]) {
      await on.input({ text: "/ship it", source }, ctx("a"));
      seen.push((await on.before_agent_start({ prompt: "A template" }, ctx("a")))?.message.content);
    }
    await on.session_shutdown({ reason: "new" }, ctx("a"));
    await on.session_start({ reason: "new" }, ctx("b"));
    """
    assert play("pi", "extension.js", script) == [
        *("prompt True", "prompt a /ship it", None),
        *("end True", "end a", "clear True", "clear b a"),
    ]


OPENCODE = """
const session = { get: async () => ({ data: {} }), messages: async () => ({ data: [] }) };
const hooks = await plugin.Holdover({ client: { session, tui: { showToast: async () => {} } } });
const happen = (type, sessionID) => hooks.event({ event: { type, properties: { sessionID } } });
async function turn(sessionID, text) {
  const parts = [{ type: "text", text }, { type: "text", text: "A file", synthetic: true }];
  await hooks["chat.message"]({ sessionID }, { parts });
  const system = ["System"];
  await hooks["experimental.chat.system.transform"]({ sessionID }, { system });
  seen.push(system[0].split("\\n\\n").slice(1));
}
"""


def test_opencodes_answers_add_up_until_a_compaction(play):
    script = """
    await turn("a", "one");
    await turn("a", "two");
    happen("session.compacted", "a");
    await turn("a", "three");
    """
    assert play("opencode", "plugin.js", OPENCODE + script) == [
        ["start a", "prompt a one"],
        ["start a", "prompt a one", "prompt a two"],
        ["compacted a", "prompt a three"],
    ]


def test_a_request_to_the_model_holds_for_its_own_prompt_alone(play):
    script = 'await turn("a", "goodnight"); await turn("a", "two");'
    assert play("opencode", "plugin.js", OPENCODE + script) == [
        ["start a", "prompt a goodnight"],
        ["start a", "prompt a two"],
    ]


@pytest.mark.parametrize(("arguments", "second"), [([], "clear b a"), (["serve"], "start b")])
def test_a_new_session_in_opencodes_terminal_is_a_clear_unless_the_last_works_on(play, arguments, second):
    script = """
    await turn("a", "one");
    await happen("session.idle", "a");
    await turn("b", "two");
    await turn("c", "three");
    """
    seen = play("opencode", "plugin.js", OPENCODE + script, *arguments)
    assert [told[0] for told in seen] == ["start a", second, "start c"]


def test_openclaws_answers_add_up_once_a_run_until_a_compaction(play):
    script = """
    const on = {};
    plugin.default.register({ on: (name, handler) => (on[name] = handler) });
    async function turn(prompt, runId) {
      const given = await on.before_prompt_build({ prompt, messages: [] }, { sessionId: "a", runId });
      seen.push(given.appendSystemContext.split("\\n\\n"));
    }
    await turn("one", "1");
    await turn("one", "1");
    await turn("two", "2");
    await on.after_compaction({}, { sessionId: "a" });
    await turn("three", "3");
    """
    assert play("openclaw", "plugin.js", script) == [
        *[["start a", "prompt a one"]] * 2,
        ["start a", "prompt a one", "prompt a two"],
        ["compacted a", "prompt a three"],
    ]


def test_hermes_asks_after_the_start_and_takes_new_for_a_clear(home, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["hermes"])
    path = home.path / "plugin.py"
    path.write_text(HOLDOVER.python("holdover.agents.hermes", "plugin.py"), encoding="utf-8")
    on = {}
    runpy.run_path(str(path))["register"](type("Context", (), {"register_hook": on.__setitem__}))

    def turn(session, message, platform="cli", first=True):
        given = on["pre_llm_call"](session, platform, user_message=message, is_first_turn=first)
        return given["context"].split("\n\n")

    assert turn("a", "one") == ["start a", "prompt a one"]
    assert turn("a", [{"type": "text", "text": "two"}, {"type": "image_url"}], first=False) == [
        "prompt a two"
    ]
    for ended in ("a", "without a turn"):
        on["on_session_finalize"](ended, "cli", "session_boundary")
    assert turn("b", "three") == ["clear b a", "prompt b three"]
    on["on_session_finalize"]("of another window", "tui", "session_boundary")
    assert turn("c", "four", "tui") == ["start c", "prompt c four"]
