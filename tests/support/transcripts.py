"""Transcripts written a record at a time, in the shapes that the real agents write."""

import json
import re
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path

REJECTED = "The user doesn't want to proceed with this tool use. The tool use was rejected."


class Transcript:
    """Each record is a second after the last. `ago` is how many seconds before now the first one is."""

    def __init__(self, cwd, id=None, ago=3600):
        self.cwd = str(cwd)
        self.id = id or str(uuid.uuid4())
        self.time = time.time() - ago

    def stamp(self):
        self.time += 1
        return (
            datetime.fromtimestamp(self.time, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        )

    def raw(self, content):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as file:
            file.write(content if isinstance(content, bytes) else json.dumps(content).encode() + b"\n")
        return self

    def chat(self, prompt, reply="Done."):
        return self.prompt(prompt).reply(reply)


class ClaudeSession(Transcript):
    def __init__(self, home, cwd, *, branch=None, headless=False, parent=None, **options):
        super().__init__(cwd, **options)
        self.common = {"sessionId": parent.id if parent else self.id, "isSidechain": bool(parent)}
        self.common |= {"gitBranch": branch or "", "entrypoint": "sdk-cli" if headless else "cli"}
        shelf = Path(home) / ".claude" / "projects" / re.sub(r"[^A-Za-z0-9]", "-", self.cwd)[:200]
        name = f"{parent.id}/subagents/agent-{self.id}" if parent else self.id
        self.path = shelf / f"{name}.jsonl"
        self.last = None

    def row(self, kind, **fields):
        previous, self.last = self.last, str(uuid.uuid4())
        place = {"parentUuid": previous, "uuid": self.last, "timestamp": self.stamp(), "cwd": self.cwd}
        return self.raw({**place, **self.common, "type": kind, **fields})

    def prompt(self, content, **fields):
        return self.row("user", message={"role": "user", "content": content}, **fields)

    def reply(self, text, stop="end_turn"):
        content = [{"type": "text", "text": text}]
        return self.row("assistant", message={"role": "assistant", "content": content, "stop_reason": stop})

    def call(self, name, /, **arguments):
        self.call_id = f"toolu_{uuid.uuid4().hex}"
        content = [{"type": "tool_use", "id": self.call_id, "name": name, "input": arguments}]
        return self.row(
            "assistant", message={"role": "assistant", "content": content, "stop_reason": "tool_use"}
        )

    def result(self, text="ok", *, error=False, **details):
        block = {"type": "tool_result", "tool_use_id": self.call_id, "content": text, "is_error": error}
        return self.prompt([block], toolUseResult=details)

    def run(self, command, output="", exit=0):
        self.call("Bash", command=command)
        return self.result(f"Exit code {exit}\n{output}" if exit else output, error=bool(exit))

    def edit(self, name):
        return self.call(
            "Edit", file_path=str(Path(self.cwd) / name), old_string="a", new_string="b"
        ).result()

    def read(self, name, content="text"):
        return self.call("Read", file_path=str(Path(self.cwd) / name)).result(content)

    def todos(self, **statuses):
        items = [{"content": text.replace("_", " "), "status": status} for text, status in statuses.items()]
        return self.call("TodoWrite", todos=items).result()

    def reject(self, said=None):
        if said:
            return self.result(f"{REJECTED} To tell you how to proceed, the user said:\n{said}", error=True)
        return self.result(REJECTED, error=True).interrupt()

    def interrupt(self):
        return self.prompt([{"type": "text", "text": "[Request interrupted by user for tool use]"}])

    def api_error(self, text="You've hit your limit · resets 4pm", error="rate_limit"):
        message = {"role": "assistant", "model": "<synthetic>", "content": [{"type": "text", "text": text}]}
        return self.row("assistant", message=message, isApiErrorMessage=True, error=error)

    def compact(self, summary):
        self.row("system", subtype="compact_boundary")
        opening = "This session is being continued from a previous conversation that ran out of context."
        return self.prompt(f"{opening}\nSummary:\n{summary}", isCompactSummary=True)

    def fork(self, home, **options):
        """A new session that starts with a copy of this one's rows."""
        copy = ClaudeSession(home, self.cwd, **options)
        copy.time = self.time + 100
        return copy.raw(self.path.read_bytes().replace(self.id.encode(), copy.id.encode()))


class CodexSession(Transcript):
    def __init__(self, home, cwd, *, meta=None, **options):
        super().__init__(cwd, **options)
        day = Path(home) / ".codex" / "sessions" / "2026" / "01" / "02"
        self.path = day / f"rollout-2026-01-02T03-04-05-{self.id}.jsonl"
        self.row("session_meta", **{"id": self.id, "cwd": self.cwd, "source": "cli", **(meta or {})})

    def row(self, kind, /, **payload):
        return self.raw({"timestamp": self.stamp(), "type": kind, "payload": payload})

    def item(self, kind, **fields):
        return self.row("event_msg", type="item_completed", item={"type": kind, **fields})

    def prompt(self, text):
        self.row("event_msg", type="task_started", turn_id=f"f{uuid.uuid4()}")
        self.row("response_item", type="message", role="user", content=[{"type": "input_text", "text": text}])
        return self.item("UserMessage", content=[{"type": "text", "text": text}])

    def reply(self, text):
        self.item("AgentMessage", content=[{"type": "Text", "text": text}], phase="final_answer")
        return self.row("event_msg", type="task_complete", last_agent_message=text)

    def call(self, name, /, **arguments):
        self.call_id = f"call_{uuid.uuid4().hex}"
        fields = {"name": name, "arguments": json.dumps(arguments), "call_id": self.call_id}
        return self.row("response_item", type="function_call", **fields)

    def script(self, source):
        self.call_id = f"call_{uuid.uuid4().hex}"
        return self.row(
            "response_item", type="custom_tool_call", name="exec", input=source, call_id=self.call_id
        )

    def result(self, output):
        return self.row("response_item", type="function_call_output", call_id=self.call_id, output=output)

    def run(self, command, output="", exit=0):
        return self.call("exec_command", cmd=command).result(
            f"Process exited with code {exit}\nOutput:\n{output}"
        )

    def edit(self, name):
        changes = {str(Path(self.cwd) / name): {"type": "update"}}
        return self.item("FileChange", id=f"exec-{uuid.uuid4()}", changes=changes, status="completed")
