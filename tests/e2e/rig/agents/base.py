"""The interface that every agent's driver has."""

import json
import os
import secrets
import shlex
import tomllib
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from ..steps import After, Call, Run, Say, UsageLimit, Write
from ..terminal import Terminal

PINS = Path(__file__).parents[4] / "scripts" / "agent-pins.toml"
KEY = "dummy-key"
MODEL = "scripted-model"


def json_lines(text):
    """The complete JSON objects among these lines."""
    records = []
    for line in text.split("\n"):
        if line.startswith("{"):
            try:
                records.append(json.loads(line))
            except ValueError:
                continue
    return records


def first(field, text):
    """The first value of a field in JSON lines."""
    return next((record[field] for record in json_lines(text) if field in record), None)


@dataclass
class Turn:
    session: str
    output: str  # stdout and stderr
    returncode: int
    requests: list  # what the model was sent, side calls aside

    @property
    def sent(self):
        """The text of the first request: what the model knew as the turn began."""
        return self.requests[0].text


class Agent(ABC):
    """Making a driver configures the agent in the sandbox, once. Later edits to its settings stay."""

    name: str
    release = None  # its name among the pins, if a second release of the agent is tested
    summary_marks = ()  # words in the agent's own request for a summary
    json_titles = False
    is_told = True  # false if it has no hook that can add to the context
    resumes_headless = True  # false if a headless turn is always a new session
    # For an interactive session: regular expressions for the screen, and how to leave.
    ready = busy = quit_command = None

    @classmethod
    def pin(cls):
        return tomllib.loads(PINS.read_text(encoding="utf-8"))["agents"][cls.release or cls.name]

    @classmethod
    def launcher(cls):
        """Where scripts/install-agents puts the program."""
        cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
        root = Path(os.environ.get("HOLDOVER_TEST_AGENTS") or Path(cache, "holdover-test-agents"))
        pin = cls.pin()
        return root.absolute() / f"{cls.release or cls.name}-{pin['version']}" / "launch" / pin["command"]

    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.program = self.launcher().name
        (sandbox.bin / self.program).symlink_to(self.launcher())
        self.configure(sandbox.model.url)

    @abstractmethod
    def configure(self, url):
        """Point the agent at the model, with telemetry and updates off."""

    @abstractmethod
    def arguments(self, prompt, session):
        """For one headless turn, in a new session if `session` is None."""

    @abstractmethod
    def session_id(self, process):
        """Of a headless turn, finished or killed."""

    @abstractmethod
    def shell_call(self, command): ...

    @abstractmethod
    def write_call(self, path, content): ...

    def mcp_call(self, server, tool, arguments):
        return Call(f"mcp__{server}__{tool}", arguments)

    def translate(self, step):
        """A step in terms of this agent's own tools."""
        match step:
            case After(wait, then):
                return After(wait, self.translate(then))
            case Run(command):
                return self.shell_call(command)
            case Write(path, content):
                return self.write_call(str(self.sandbox.project / path), content)
            case Call(tool, arguments, server) if server:
                return self.mcp_call(server, tool, arguments)
        return step

    def kind_of(self, request):
        if any(mark in request.last_user_text for mark in self.summary_marks):
            return "summary"
        return "turn" if request.body.get("tools") else "title"

    def start(self, prompt, *steps, session=None, **options):
        """Start a headless turn and return its process at once."""
        self.sandbox.model.play(self, steps or [Say("OK.")])
        return self.sandbox.start(self.program, *self.arguments(prompt, session), **options)

    def turn(self, prompt, *steps, session=None, **options):
        """Run a headless turn, in a new session or in the one given. Options: `cwd` and `env`."""
        model = self.sandbox.model
        before = len(model.turns)
        process = self.start(prompt, *steps, session=session, **options).wait()
        assert not model.unplayed, f"the agent never asked for {model.unplayed}\n{process.describe()}"
        assert process.returncode == 0 or UsageLimit() in steps, process.describe()
        return self._outcome(process, before)

    def kill_in_tool(self, prompt, *steps, session=None, command="sleep 600", **options):
        """Play the steps, then SIGKILL the agent while it runs a long shell command."""
        before = len(self.sandbox.model.turns)
        begun = self.sandbox.tmp / f"begun-{secrets.token_hex(4)}"
        # The pause lets an agent that writes its transcript in the background record the call.
        last = Run(f"sleep 1; touch {shlex.quote(str(begun))}; {command}")
        process = self.start(prompt, *steps, last, session=session, **options)
        process.until(begun.exists, "the command to begin")
        process.kill()
        return self._outcome(process, before)

    def _outcome(self, process, before):
        session = self.session_id(process)
        assert session, f"no session id\n{process.describe()}"
        output = process.stdout + process.stderr
        return Turn(session, output, process.returncode, self.sandbox.model.turns[before:])

    def compact(self, session):
        """Have the agent compact a session. The summary is `sandbox.model.summary`."""
        model = self.sandbox.model
        before = len(model.requests)
        model.play(self, [])
        self.run_compaction(session)
        asked = model.requests[before:]
        assert any(request.kind == "summary" for request in asked), f"no summary was asked for: {asked}"

    def run_compaction(self, session):
        raise NotImplementedError(f"the rig cannot compact a session of {self.name}")

    def interactive(self, session=None, **options):
        """Open the agent's own UI, ready for a prompt. Use it in a `with` block, which quits at its end."""
        self.sandbox.model.play(self, [])
        terminal = Terminal(self, [self.program, *self.interactive_arguments(session)], **options)
        try:
            terminal.expect(self.ready)
            terminal.settle()
        except BaseException:
            terminal.close()
            raise
        return terminal

    def interactive_arguments(self, session):
        raise NotImplementedError(f"the rig has no interactive session for {self.name}")
