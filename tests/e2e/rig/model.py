"""The scripted model: one server for every agent, which records what it is sent."""

import json
import sys
import threading
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from . import wire
from .steps import After, Hang, Say, UsageLimit

TITLE = "Scripted session"


def strings(value):
    """Every string in a JSON value, in order."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


@dataclass
class Request:
    path: str
    body: dict
    kind: str = "turn"  # or a side call: "title", "summary", "other"

    @property
    def messages(self):
        return self.body.get("messages") or self.body.get("input") or self.body.get("contents") or []

    @property
    def text(self):
        """All that the model was given to read, but for the tool definitions; JSON escapes are undone."""
        return "\n".join(strings({key: value for key, value in self.body.items() if key != "tools"}))

    @property
    def last_user_text(self):
        return "\n".join(strings([m for m in self.messages if m.get("role") == "user"][-1:]))

    def __repr__(self):
        return f"<{self.kind} request to {self.path}, last from the user: {self.last_user_text[-200:]!r}>"


class Model:
    """Answers an agent's turns from a script, and its side calls (titles, summaries) outside it."""

    def __init__(self, listener):
        self.requests = []
        self.summary = "SCRIPTED SUMMARY of the work so far."
        self._script = deque()
        self._last_words = Say("OK.")
        self._agent = None
        self._lock = threading.Lock()
        self._released = threading.Event()
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self._server = Server(listener, self)
        self._thread = threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True)
        self._thread.start()

    def play(self, agent, steps):
        """Replace the script. `agent` knows its own tools, and which of its requests are side calls."""
        with self._lock:
            self._released.set()
            self._released = threading.Event()
            self._agent, self._last_words = agent, Say("OK.")
            self._script = deque(agent.translate(step) for step in steps)

    @property
    def unplayed(self):
        return list(self._script)

    @property
    def turns(self):
        return [request for request in self.requests if request.kind == "turn"]

    def close(self):
        self._released.set()
        self._server.shutdown()
        self._server.server_close()
        self._thread.join(10)

    def answer(self, request):
        """Record the request and return the step that answers it."""
        with self._lock:
            request.kind = self._agent.kind_of(request) if self._agent else "other"
            step = self._next_step() if request.kind == "turn" else self._aside(request)
            self.requests.append(request)
            released = self._released
        if isinstance(step, Hang):
            released.wait()
        if isinstance(step, After):
            step.wait()
            return step.step
        return step

    def _next_step(self):
        # Agents ask again: after an error, and Hermes after edits that no test covered. Both get the same.
        if self._script:
            step = self._script.popleft()
            if isinstance(step, Say):
                self._last_words = Say(step.text)  # a full context, told again, would be compacted for ever
            elif isinstance(step, UsageLimit):
                self._last_words = step
            return step
        return self._last_words

    def _aside(self, request):
        if request.kind == "summary":
            return Say(self.summary)
        if request.kind == "title":
            return Say(json.dumps({"title": TITLE}) if self._agent.json_titles else TITLE)
        return Say("Nothing to add.")


class Server(ThreadingHTTPServer):
    def __init__(self, listener, model):
        super().__init__(listener.getsockname(), Handler, bind_and_activate=False)
        self.socket.close()
        self.socket, self.model = listener, model

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):  # agents get killed in mid-request
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    timeout = 60

    def log_message(self, *_):
        pass

    def do_GET(self):
        self.send(404, {"error": {"message": f"the scripted model has no {self.path}"}})

    def do_POST(self):
        path = self.path.partition("?")[0]
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if path.endswith(("/count_tokens", ":countTokens")):
            return self.send(200, {"input_tokens": len(data) // 4, "totalTokens": len(data) // 4})
        encode = next((encode for end, encode in wire.FORMATS.items() if path.endswith(end)), None)
        if not encode:
            return self.do_GET()
        request = Request(path, json.loads(data))
        step = self.server.model.answer(request)
        if isinstance(step, Hang):
            return None
        if isinstance(step, UsageLimit):
            return self.send(429, wire.USAGE_LIMITS[encode])
        return self.send(200, encode(step, request))

    def send(self, status, reply):
        streamed = isinstance(reply, list)
        data = (wire.event_stream(reply) if streamed else json.dumps(reply)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)
