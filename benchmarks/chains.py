"""The public chains' sessions as timed pieces, which can be laid out as they stood at any moment."""

import json
import os
import re
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from tests.support import SHARED

CHAINS = SHARED / "public" / "chains"
OPENCODE = Path(".local/share/opencode/storage")
STAMP = re.compile(r'"timestamp": ?"(\d{4}-[^"]+)"')
INJECTED = re.compile(r"<(?!system_instruction|skill)|# AGENTS|\[Request interrupted|Caveat:")
NO_REQUESTS = ("/clear", "/model", "/login", "/effort")


class Piece(NamedTuple):
    time: float
    file: str
    text: str


def json_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def part_of(number):
    """Every third chain is held out."""
    return "held-out" if number % 3 == 2 else "open"


def seconds(iso):
    return datetime.fromisoformat(iso).timestamp()


def text_of(content):
    if isinstance(content, str):
        return content
    return "\n".join(part.get("text", "") for part in content or [] if isinstance(part, dict))


class Session:
    """`prompt` is the first thing that was typed, at the time `opened`. No reader of Holdover's is used."""

    def __init__(self, home, row):
        self.id, self.agent, self.path = row["id"], row["agent"], row["at"]
        self.pieces, self.prompt, self.opened = [], "", None
        read = {"opencode": self._read_opencode, "gemini-cli": self._read_gemini}.get(
            self.agent, self._read_lines
        )
        read(home)
        self.opened = self.opened or self.pieces[0].time

    def lay(self, home, now):
        """A file that has grown is appended to, as an agent would."""
        by_file = {}
        for piece in self.pieces:
            if piece.time < now:
                by_file.setdefault(piece.file, []).append(piece)
        for name, pieces in by_file.items():
            path, text = home / name, "".join(piece.text for piece in pieces)
            old = path.read_text() if path.exists() else ""
            if old != text:
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("a") as file:
                    file.write(text[len(old) :])
                os.utime(path, (pieces[-1].time, pieces[-1].time))

    def _typed(self, time, text):
        if name := re.search(r"<command-name>(.*?)</command-name>", text):
            arguments = re.search(r"<command-args>(.*?)</command-args>", text, re.S)
            text = "" if name[1] in NO_REQUESTS else f"{name[1]} {arguments[1] if arguments else ''}"
        if not self.prompt and text.strip() and not INJECTED.match(text):
            self.prompt, self.opened = text, time

    def _read_lines(self, home):
        text = (home / self.path).read_text(errors="replace")
        time = seconds(STAMP.search(text)[1])
        for line in filter(None, text.split("\n")):
            try:
                row = json.loads(line)
            except ValueError:
                row = {}
            if isinstance(row.get("timestamp"), str):
                time = max(time, seconds(row["timestamp"]))
            self.pieces.append(Piece(time, self.path, f"{line}\n"))
            message = row.get("message") or row.get("payload")
            if isinstance(message, dict) and message.get("role") == "user" and not row.get("isMeta"):
                self._typed(time, text_of(message.get("content")))

    def _read_gemini(self, home):
        whole = json.loads((home / self.path).read_text())
        for message in whole["messages"]:
            if message["type"] == "user":
                self._typed(seconds(message["timestamp"]), text_of(message["content"]))
        root = str(Path(self.path).parents[1] / ".project_root")
        end = seconds(whole["messages"][-1]["timestamp"])
        self.pieces = [Piece(end, root, (home / root).read_text()), Piece(end, self.path, json.dumps(whole))]

    def _read_opencode(self, home):
        def add(time, file):
            self.pieces.append(Piece(time, str(file.relative_to(home)), file.read_text()))

        (info,) = (home / OPENCODE).glob(f"session/*/{self.id}.json")
        add(json.loads(info.read_text())["time"]["created"] / 1000, info)
        files = (home / OPENCODE / "message" / self.id).iterdir()
        messages = [(json.loads(file.read_text()), file) for file in files]
        for message, file in sorted(messages, key=lambda pair: pair[0]["time"]["created"]):
            time = message["time"]["created"] / 1000
            parts = sorted((home / OPENCODE / "part" / message["id"]).glob("*"))
            for each in (file, *parts):
                add(time, each)
            if message["role"] == "user":
                loaded = (json.loads(part.read_text()) for part in parts)
                self._typed(time, text_of([part for part in loaded if part["type"] == "text"]))
