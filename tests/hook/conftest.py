import dataclasses
import json
import subprocess
import sys
import time

import psutil
import pytest

from holdover import agents
from holdover.hook.clock import Limits
from tests.support.advice import without_advice

# The real entry point, with time limits that a busy machine cannot reach unless a test sets them.
PROGRAM = """
import dataclasses, json, sys
from holdover.hook import clock
clock.LIMITS = dataclasses.replace(clock.LIMITS, **json.loads(sys.argv.pop(1)))
from holdover.__main__ import main
sys.exit(main())
"""
PATIENT = {limit.name: 100 for limit in dataclasses.fields(Limits)}
NATIVE = ("claude-code", "codex", "gemini-cli", "qwen-code", "droid")
# Copilot CLI names no event: these keys tell it.
COPILOT = {"start": {"source": "new"}, "compacting": {"trigger": "auto"}, "end": {"reason": "complete"}}
# test_unheard.py has the others.
TOLD_AT_A_START = [name for name in agents.PACKAGES if name not in ("kimi-code", "goose")]
SOURCES = {"start": "startup", "compacted": "compact"}
NAMES = {"end": "SessionEnd", "compacting": "PreCompact"}


class Hook:
    """Calls `holdover hook` in a temporary home, and holds every answer to what all agents accept."""

    def __init__(self, home):
        self.home = home
        self.message = None
        self.whole = ""  # the last context, with the advice on `remember`

    def command(self, *arguments, limits=None):
        return [sys.executable, "-c", PROGRAM, json.dumps(PATIENT | (limits or {})), "hook", *arguments]

    def send(self, agent, payload, *, env=None, limits=None, through=()):
        """The context that is injected, but for the advice on `remember`; "" if there is none."""
        given = payload if isinstance(payload, bytes) else json.dumps(payload, ensure_ascii=False).encode()
        done = subprocess.run(
            [*through, *self.command(agent, limits=limits)],
            input=given,
            env=self.home.env | (env or {}),
            cwd=self.home.path,
            capture_output=True,
            timeout=120,
            check=True,
        )
        assert done.stderr == b""
        assert len(done.stdout) < 9000
        self.message, self.whole = None, ""
        if not done.stdout:
            return ""
        answer = json.loads(done.stdout.decode("ascii"))
        if agent == "cursor":
            assert answer.pop("continue") is True
            names = {"additional_context": "context", "user_message": "message"}
            answer = {names[key]: value for key, value in answer.items()}
        if list(answer) == ["systemMessage" if agent in (*NATIVE, "copilot-cli") else "message"]:
            (self.message,) = answer.values()
            assert self.message.startswith("Holdover") and "\n" not in self.message
            return ""
        if agent == "copilot-cli":
            self.message, context = answer.pop("systemMessage", ""), answer.pop("additionalContext")
        elif agent in NATIVE:
            self.message, output = answer.pop("systemMessage", ""), answer.pop("hookSpecificOutput")
            context = output.pop("additionalContext")
            assert output == {"hookEventName": payload["hook_event_name"]}
        else:
            self.message, context = answer.pop("message"), answer.pop("context")
        assert answer == {}
        assert "\n" not in self.message
        assert context.startswith("<holdover-brief>") and context.endswith("</holdover-brief>")
        assert context.lower().count("holdover-brief") == 2
        self.whole, context = context, without_advice(context)
        if not (context or self.message):
            self.message = None
        before, _, memories = context.partition("\nMemories, which hold")  # they have a budget of their own
        if "prompt" not in json.loads(given):
            assert len(before) + len(memories.partition("\n\n")[2]) <= 2400
        return context

    def payload(self, cwd, event="start", agent="claude-code", session="new", **fields):
        if agent == "copilot-cli":
            return {"sessionId": session, "cwd": str(cwd), **COPILOT.get(event, {}), **fields}
        if agent == "cursor":
            kind = {"hook_event_name": {"start": "sessionStart", "end": "sessionEnd"}[event]}
            return {"conversation_id": session, "workspace_roots": [str(cwd)], **kind, **fields}
        if agent not in NATIVE:
            kind = {"event": event}
        elif event in NAMES:
            kind = {"hook_event_name": NAMES[event]}
        else:
            kind = {"hook_event_name": "SessionStart", "source": SOURCES.get(event, event)}
        return {"session_id": session, "cwd": str(cwd), **kind, **fields}

    def __call__(self, cwd, event="start", agent="claude-code", *, env=None, limits=None, **fields):
        return self.send(agent, self.payload(cwd, event, agent, **fields), env=env, limits=limits)

    def fired(self, agent="claude-code"):
        return json.loads((self.home.data / "hooks" / f"{agent}.json").read_text())

    def detached(self):
        """The processes that hooks of this home have left running."""
        lines = (process.info["cmdline"] or () for process in psutil.process_iter(["cmdline"]))
        return [line for line in lines if "holdover.hook.background" in line and str(self.home.data) in line]

    def settle(self):
        end, quiet = time.monotonic() + 120, 0
        while quiet < 2:  # a process that is just starting shows no command line
            assert time.monotonic() < end, f"still running: {self.detached()}"
            quiet = 0 if self.detached() else quiet + 1
            time.sleep(0.02)


@pytest.fixture
def hook(home):
    made = Hook(home)
    yield made
    made.settle()


@pytest.fixture
def asked(home, project):
    """A session that ended on a question."""
    return home.claude(project).chat("Fix the negative total", "It is clamped. Should I round up or down?")
