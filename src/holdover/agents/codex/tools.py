"""Codex's tool calls and their results as events."""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from holdover.agents.tool_table import (
    Artifact,
    Call,
    Delegate,
    Questions,
    Todos,
    ToolTable,
)
from holdover.agents.values import (
    absolute,
    integer,
    mapping,
    patch_edits,
    remember,
    string,
    text_of,
    texts,
)
from holdover.lazy import pattern
from holdover.model import Event

Row = dict[str, Any]

_SHELLS = ("exec_command", "shell", "shell_command", "container.exec", "local_shell")
_EXIT = pattern(r"(?m)^(?:Process exited with code|Exit code:) (-?\d{1,9})$")
_RUNNING = pattern(r"(?m)^Process running with session ID (\d+)$")
_CELL = pattern(r"Script running with cell ID (\S+)")
_NO_PROCESS = pattern(r"(?i)write_stdin failed: unknown (?:process|session) id")
_CTRL_C = "\x03"

_STRING = r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\.)*`"""
_CALL = pattern(rf"(?s){_STRING}|//[^\n]*|\btools\.(\w+)\(")
_TOKEN = pattern(rf"(?s)\s*(?:({_STRING})|([\w$.-]+)|([][{{}}:,]))")
_WHOLE_NUMBER = pattern(r"[1-9][0-9]{0,17}")
_ESCAPE = pattern(r"(?s)\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}


def _path(place: str) -> str:
    """Newer releases give a folder as a URL."""
    if not place.startswith("file://"):
        return place
    path = place.removeprefix("file://")
    if "%" in path:
        path = unquote(path)
    if not path.startswith("/"):
        return f"//{path}"  # on another host
    return path[1:] if path[2:3] == ":" else path  # /C:/shop


def _command_line(command: object) -> str:
    if isinstance(command, str):
        return command
    words = texts(command)
    if len(words) > 2 and words[-2] in ("-lc", "-c", "-Command", "/c"):
        return words[-1]
    return " ".join(f"'{word}'" if " " in word else word for word in words)


def _edits(edits: list[tuple[str, bool]], key: str, time: float, data: Row) -> Iterator[Event]:
    for index, (path, removed) in enumerate(edits):
        yield Event("edit", f"{key}:{index}", time, path, {**data, "removed": True} if removed else {**data})


def _command_of(call: Call) -> str:
    return _command_line(call.value("cmd", "command")) if call.name in _SHELLS else ""


def _patch(call: Call) -> list[Event]:
    patch = _command_of(call).replace("'*** ", "\n*** ") or call.text("input")
    return list(_edits(patch_edits(patch, call.cwd), call.key, call.time, {}))


def _shell(call: Call) -> list[Event]:
    """The command may be a list of words, and older releases patch files through it."""
    command = _command_of(call)
    if command.startswith(("apply_patch", "applypatch")):
        return _patch(call)
    return [call.event("command", command, cwd=call.cwd) if command else call.plain()]


_ASIDE = Questions("questions", waits=False)
TOOLS = ToolTable(
    {
        _SHELLS: _shell,
        "apply_patch": _patch,
        "request_user_input*_async": _ASIDE,
        "request_user_input*": Questions("questions"),
        "update_plan": Todos("plan", text="step"),
        "spawn_agent": Delegate("task_name"),
        "view_image": Artifact("path"),
    }
)


def _interruption(arguments: Row, key: str, time: float) -> Iterator[Event]:
    """The status of a command that the agent ends with Ctrl-C is no failure."""
    if _CTRL_C in string(arguments.get("chars")):
        yield Event("command", key, time, data={"stopped": True}, amends=True)


def _mark(command: str) -> str:
    return f"script {zlib.crc32(command.encode(errors='replace'))}"


def _outcome(output: object) -> tuple[int | None, str, str | None]:
    """A result's exit status and text, and the number of its process if that is still running."""
    text = text_of(output)
    wrapped = mapping(output if isinstance(output, dict) else text)
    if "metadata" in wrapped:
        return integer(mapping(wrapped["metadata"]).get("exit_code")), string(wrapped.get("output")), None
    header, found, body = text.partition("\nOutput:\n")
    code, running = _EXIT.search(header), _RUNNING.search(header)
    return int(code[1]) if code else None, body if found else text, running[1] if running else None


def _results(printed: str) -> list[Row]:
    """The results of commands that a script printed whole, each as JSON on a line."""
    rows = (mapping(line) for line in printed.split("\n") if '"wall_time_seconds"' in line)
    return [row for row in rows if "exit_code" in row or "session_id" in row]


class Tools:
    """Pairs calls with results. `calls` holds, by call id, the kind of call and the keys of its events."""

    def __init__(self, state: Row) -> None:
        self.state = state
        self.calls: Row = state.setdefault("calls", {})

    def call(self, item: Row, key: str, time: float) -> Iterator[Event]:
        name, call_id = string(item.get("name")) or "local_shell", string(item.get("call_id"))
        arguments = mapping(item.get("arguments") or item.get("action"))
        if name == "exec":
            yield from self._script(string(item.get("input")), call_id, key, time)
            return
        if name == "write_stdin":
            if process := self.calls.get(f"process {arguments.get('session_id')}"):
                remember(self.calls, call_id, ["poll", process[1]])
                yield from _interruption(arguments, process[1], time)
            return
        if name == "wait" and (script := self.calls.pop(f"cell {arguments.get('cell_id')}", None)):
            remember(self.calls, call_id, script)
            return
        if name == "apply_patch" and item.get("input"):
            arguments = {**arguments, "input": item["input"]}
        call = Call(name, arguments, key, time, self._folder(arguments), string(item.get("namespace")))
        tool, events = TOOLS.get(name), TOOLS.events(call)
        if isinstance(tool, Questions):
            kind = "question" if tool.waits else "async"
        else:
            kind = events[0].kind if events else "edit"  # only a patch can make none
        if kind != "plan":
            remember(self.calls, call_id, [kind, *(event.key for event in events)])
        yield from events

    def _folder(self, arguments: Row) -> str:
        return absolute(_path(string(arguments.get("workdir"))) or ".", self.state["cwd"])

    def _its_folder(self, command: Row) -> str:
        return _path(string(command.get("cwd"))) or self.state["cwd"] or ""

    def _script(self, source: str, call_id: str, key: str, time: float) -> Iterator[Event]:
        """Commands are taken from the script too, since one that is killed leaves no other trace."""
        steps = []  # the mark and the key of each command that it starts or polls
        for index, (name, arguments) in enumerate(script_calls(source)):
            call = Call(name, arguments, f"{key}:{index}", time, self._folder(arguments))
            if name == "update_plan":
                yield from TOOLS.events(call)
            elif name == "write_stdin":
                process = self.calls.get(f"process {arguments.get('session_id')}")
                steps.append(process or ["", ""])
                if process:
                    yield from _interruption(arguments, process[1], time)
            elif command := _command_of(call):
                mark = _mark(command)
                steps.append([mark, call.key])
                remember(self.calls, mark, [*self.calls.get(mark, ())[-20:], call.key])
                yield call.event("command", command, cwd=call.cwd)
        remember(self.calls, call_id, ["script", *steps])

    def questions_shown(self, item: Row, key: str, time: float) -> Iterator[Event]:
        if item.get("id") not in self.calls:
            yield from _ASIDE(Call("", item, key, time, None))

    def mcp_ended(self, item: Row, key: str, time: float) -> Iterator[Event]:
        if item.get("id") not in self.calls:
            name = f"mcp__{item.get('server')}__{item.get('tool')}"
            yield Call(name, mapping(item.get("arguments")), key, time, None).plain()

    def output(self, item: Row, time: float) -> Iterator[Event]:
        call_id = string(item.get("call_id"))
        kind, *keys = self.calls.pop(call_id, None) or [None]
        if kind in ("command", "edit"):
            remember(self.calls, call_id, [kind, *keys])  # its end may yet be reported as an event
        if kind in ("command", "poll"):
            code, text, process = _outcome(item.get("output"))
            data: Row = {"output": text} if text else {}
            if process:
                data.update(background=True, stopped=False)
                remember(self.calls, f"process {process}", ["command", keys[0]])
            elif code is not None:
                data.update(exit=code if code >= 0 else None, background=False)
            elif kind == "command" and "aborted" not in text[:200]:
                data["declined"] = True
            elif _NO_PROCESS.match(text):
                data = {"background": False, "ended": True}
            elif kind == "poll":
                return
            yield Event("command", keys[0], time, data=data, amends=True)
        elif kind == "edit":
            code, text, _ = _outcome(item.get("output"))
            ok = code == 0 or text.startswith("Success")
            yield from (Event("edit", key, time, data={"ok": ok}, amends=True) for key in keys)
        elif kind == "question":
            answers = list(mapping(mapping(text_of(item.get("output"))).get("answers")).values())
            for index, key in enumerate(keys):
                given = texts(mapping(answers[index]).get("answers")) if index < len(answers) else []
                data = {"answer": ", ".join(given)} if given else {"declined": True}
                yield Event("question", key, time, data=data, amends=True)
        elif kind == "script":
            yield from self._script_answered(keys, text_of(item.get("output")), time)

    def _script_answered(self, steps: list[list[str]], output: str, time: float) -> Iterator[Event]:
        """Say what became of those of a script's commands whose end has no record of its own."""
        if not output.startswith("Script "):
            return  # aborted
        if cell := _CELL.match(output):
            remember(self.calls, f"cell {cell[1]}", ["script", *steps])
        printed = output.partition("\nOutput:\n")[2].lstrip("\n")
        is_open = [key in self.calls.get(mark, ()) for mark, key in steps]
        results = _results(printed) if any(is_open) else []
        for number, (mark, key) in enumerate(steps):
            if not is_open[number]:
                continue
            if len(results) == len(steps):
                data = self._printed_result(results[number], mark, key)
            elif output.startswith("Script running") or '"session_id"' in printed:
                data = {"background": True}
            elif output.startswith("Script terminated"):
                data = {"background": False, "stopped": True}
            elif output.startswith("Script completed") and not self.state.get("records_ends"):
                data = {"background": False, "ended": True, "output": printed if len(steps) == 1 else ""}
            elif [mark, key] in self.calls.values():
                continue  # a poll of a process, which shows nothing of how it stands
            else:
                data = {"background": False, "declined": True}  # never reached, or not allowed
            if not data["background"] and key in self.calls.get(mark, ()):
                self.calls[mark].remove(key)
            yield Event("command", key, time, data=data, amends=True)

    def _printed_result(self, result: Row, mark: str, key: str) -> Row:
        code, text = integer(result.get("exit_code")), string(result.get("output"))
        data: Row = {"output": text} if text else {}
        if code is None:
            remember(self.calls, f"process {result.get('session_id')}", [mark, key])
            return {**data, "background": True, "stopped": False}
        return {**data, "background": False, "exit": code if code >= 0 else None}

    def command_began(self, item: Row, key: str, time: float) -> Iterator[Event]:
        """For files that hold no record of the call itself."""
        call_id, command = string(item.get("call_id")), _command_line(item.get("command"))
        if call_id not in self.calls and not self.calls.get(_mark(command)) and not item.get("source"):
            remember(self.calls, call_id, ["command", key])
            yield Event("command", key, time, command, {"cwd": self._its_folder(item)})

    def command_ended(self, item: Row, call_id: str, key: str, time: float) -> Iterator[Event]:
        command, code = _command_line(item.get("command")), integer(item.get("exit_code"))
        data: Row = {
            "exit": code if code is not None and code >= 0 else None,  # -1: ended with Codex itself
            "output": string(item.get("aggregated_output"))
            or string(item.get("stdout")) + string(item.get("stderr")),
            "background": False,
        }
        if item.get("status") == "declined":
            data["declined"] = True
        by_user = item.get("source") == "user_shell"
        if not by_user:
            self.state["records_ends"] = True  # not every release does
        if item.get("source") == "unified_exec_interaction":
            return
        if (call := self.calls.get(call_id)) and call[0] == "command":
            del self.calls[call_id]
            yield Event("command", call[1], time, data=data, amends=True)
        elif not by_user and (waiting := self.calls.get(_mark(command))):
            yield Event("command", waiting.pop(0), time, data=data, amends=True)
        else:
            data.update(user=by_user, cwd=self._its_folder(item))
            yield Event("command", key, time, command, data)

    def patch_ended(self, item: Row, call_id: str, key: str, time: float) -> Iterator[Event]:
        ok = item.get("status") == "completed" or item.get("success") is True
        if (call := self.calls.get(call_id)) and call[0] == "edit":
            del self.calls[call_id]
            yield from (Event("edit", edit, time, data={"ok": ok}, amends=True) for edit in call[1:])
            return
        edits = []
        for path, change in mapping(item.get("changes")).items():
            moved = string(mapping(change).get("move_path"))
            removed = bool(moved) or mapping(change).get("type") == "delete"
            edits.append((absolute(path, self.state["cwd"]), removed))
            if moved:
                edits.append((absolute(moved, self.state["cwd"]), False))
        yield from _edits(edits, key, time, {"ok": ok})


def script_calls(script: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each `tools.NAME({…})` with its arguments; a value that is computed is None.

    A code-mode script is JavaScript. It is only scanned for literal arguments, never run.
    """
    for match in _CALL.finditer(script):
        if match[1] and isinstance(arguments := _literal(script, match.end()), dict):
            yield match[1], arguments


def _literal(script: str, position: int) -> object:
    parts: list[str] = []
    depth = 0
    while token := _TOKEN.match(script, position):
        position = token.end()
        quoted, word, mark = token.groups()
        if quoted:
            parts.append("null" if quoted[0] == "`" and "${" in quoted else json.dumps(_unquote(quoted)))
        elif word and script[position : position + 9].lstrip()[:1] == ":":
            parts.append(json.dumps(word))
        elif word:
            parts.append(word if _WHOLE_NUMBER.fullmatch(word) else "null")
        else:
            if mark in "]}" and parts[-1:] == [","]:
                parts.pop()
            parts.append(mark)
            depth += (mark in "[{") - (mark in "]}")
        if depth <= 0:
            break
    try:
        return json.loads("".join(parts))
    except (ValueError, RecursionError):
        return None


def _unquote(quoted: str) -> str:
    return _ESCAPE.sub(
        lambda m: chr(int(m[1][1:], 16)) if len(m[1]) > 1 else _ESCAPES.get(m[1], m[1]), quoted[1:-1]
    )
