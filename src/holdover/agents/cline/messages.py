"""The messages of Cline's CLI and newer extension as events."""

from __future__ import annotations

from collections.abc import Iterator

from holdover.agents import prompts, tags
from holdover.agents.blocks import Blocks
from holdover.agents.tool_table import Call, Delegate, Edit, Patch, Question, Row, ToolTable, usual_outcome
from holdover.agents.values import absolute, failure_cause, json_list, mapping, mappings, string, text_of
from holdover.lazy import pattern
from holdover.model import Event, Kind

_TYPED = pattern(r'(?s)<user_(input|command)\b(?: slash="([^"]*)")?[^>]*>(.*)</user_\1>')
_NOTICES = pattern(tags.named("mode_notice|hook_context"))
_CLINES_OWN = ("[TASK RESUMPTION]", "[SYSTEM]", "The user approved switching to act mode.")
_EXIT = pattern(r"Command exited with code (-?\d{1,9})")


def typed(text: str) -> tuple[str, str]:
    """The slash command, if it is one, and the user's own words."""
    found = _TYPED.search(text)
    words = tags.without(found[3] if found else text, _NOTICES).strip()
    return (found and found[2]) or "", "" if words.startswith(_CLINES_OWN) else words


def _commands(call: Call) -> list[Event]:
    """One call runs several. Each is a line, or a program with its arguments."""
    given = call.value("commands", "command")
    lines = [
        " ".join(map(str, [each.get("command"), *each.get("args", ())])) if isinstance(each, dict) else each
        for each in (given if isinstance(given, list) else [given])
    ]
    return [call.nth_event(n, "command", string(line), cwd=call.cwd) for n, line in enumerate(lines)]


def _reads(call: Call) -> list[Event]:
    paths = [absolute(string(file.get("path")), call.cwd) for file in mappings(call.value("files"))]
    return [call.nth_event(n, "tool", f"{call.name} {path}", read=path) for n, path in enumerate(paths)]


class Messages(Blocks):
    tools = ToolTable(
        {
            "run_commands": _commands,
            "read_files": _reads,
            "editor": Edit("path"),
            "apply_patch": Patch("input"),
            "ask_question": Question("question", options="options"),
            "spawn_agent": Delegate("task", longest=300),
            "submit_and_exit": lambda call: [call.event("reply", call.text("summary"), final=True)],
        }
    )

    def convert(self, row: Row, key: str, time: float) -> Iterator[Event]:
        about = mapping(row.get("metadata"))
        if about.get("kind") == "compaction_summary":
            yield Event("summary", key, time, string(about.get("summary")))
        elif about.get("displayRole") == "error":
            text = text_of(row.get("content"))
            yield Event("failure", key, time, text, {"cause": failure_cause(text)})
        elif about.get("displayRole") not in ("system", "status") and "kind" not in about:
            yield from self.message(row, key, time)

    def prompt(self, text: str, key: str, time: float) -> Event | None:
        slash, words = typed(text)
        if slash:  # what stands inside is the command's template
            return prompts.command(key, time, f"/{slash}", "")
        return Event("prompt", key, time, words) if words else None

    def outcome(self, result: Row, kind: Kind, key: str, number: int) -> Row:
        content, refused = result.get("content"), bool(result.get("is_error"))
        if kind == "question" and self.reading.head.headless:
            return {"aside": True}  # with no terminal, Cline itself picks the first option
        if kind == "question":
            return {"declined": True} if refused else {"answer": text_of(content)}
        entries = json_list(content)
        entry = entries[number] if number < len(entries) else mapping(content)
        error = string(entry.get("error"))
        output = string(entry.get("result")) or error or text_of(content)
        failed = refused or entry.get("success") is False
        if kind != "command" or not failed:
            return usual_outcome(kind, output, failed=failed)
        if code := _EXIT.fullmatch(error):
            return {"exit": int(code[1]), "output": output.removeprefix(f"[{error}]\n")}
        return {"declined" if refused else "stopped": True, "output": output}
