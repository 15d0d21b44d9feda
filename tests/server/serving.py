"""A real server on a loopback port, and a client for it."""

import http.client
import json
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from types import SimpleNamespace
from urllib.parse import urlencode, urlsplit

from holdover import Server


class Client:
    def __init__(self, url, secret):
        self.url, self.secret = url, secret

    def connect(self):
        return http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=60)

    def send(self, method, path, body=None, headers=None, **query):
        """`body` is bytes, or else goes as JSON. A header that is None is left out."""
        headers = {"Authorization": f"Bearer {self.secret}", "Content-Type": "application/json"} | (
            headers or {}
        )
        if isinstance(body, dict | list):
            body = json.dumps(body).encode()
        with closing(self.connect()) as connection:
            target = f"{path}?{urlencode(query)}" if query else path
            connection.request(
                method, target, body, {name: value for name, value in headers.items() if value}
            )
            response = connection.getresponse()
            raw = response.read()
        return SimpleNamespace(
            status=response.status, headers=response.headers, raw=raw, json=json.loads(raw)
        )

    def ok(self, method, path, body=None, **query):
        reply = self.send(method, path, body, **query)
        assert reply.status in (200, 201), reply.json
        return reply.json

    def get(self, path, **query):
        return self.ok("GET", path, **query)

    def post(self, path, **body):
        return self.ok("POST", path, body)

    def observe(self, session, cwd, hook, **data):
        now = datetime.now(UTC).isoformat()
        about = {"sessionId": session, "project": cwd.name, "cwd": str(cwd), "timestamp": now}
        return self.post("/agentmemory/observe", hookType=hook, data=data, **about)


@contextmanager
def serving(home, env=None, prepare=None, **options):
    with home.library(**env or {}) as holdover:
        server = Server(holdover, port=0, **options)
        if prepare:
            prepare(server.app)
        with server:
            yield Client(server.url, server.secret and server.secret.value)
