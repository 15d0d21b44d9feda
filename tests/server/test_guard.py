"""Safe by default."""

import json
import os
import re
import socket
import subprocess
import sys

import pytest
from starlette.responses import JSONResponse
from starlette.routing import Route

from holdover import UsageError
from holdover.server import Server, guard
from tests.server.serving import Client, serving
from tests.support.home import COMMAND


def test_everything_but_liveness_needs_the_secret(client):
    described = client.get("/openapi.json")["paths"]
    routes = [
        (method.upper(), re.sub(r"{\w+}", "x", path)) for path in described for method in described[path]
    ]
    routes += [("POST", "/mcp"), ("GET", "/openapi.json"), ("GET", "/"), ("GET", "/livez/../api/sessions")]
    for wrong in (None, "Bearer", f"Bearer {client.secret}x", f"Basic {client.secret}", "Bearer é"):
        replies = {
            path: client.send(method, path, headers={"Authorization": wrong}) for method, path in routes
        }
        assert {path for path, reply in replies.items() if reply.status != 401} == {
            "/livez",
            "/agentmemory/livez",
        }
        assert replies["/mcp"].json["error"] == "unauthorized"


def test_the_secret_is_made_once_and_a_variable_replaces_it(home):
    with serving(home) as first, serving(home) as second:
        assert len(first.secret) > 40 and first.secret == second.secret
    assert sys.platform == "win32" or (home.data / "secret").stat().st_mode & 0o777 == 0o600
    for name in ("HOLDOVER_SECRET", "AGENTMEMORY_SECRET"):
        with serving(home, {name: "given"}) as client:
            assert Client(client.url, "given").send("GET", "/api/flags").status == 200
            assert Client(client.url, first.secret).send("GET", "/api/flags").status == 401


@pytest.mark.parametrize("no_secret", [False, True])
def test_foreign_hosts_and_origins_are_refused(home, no_secret):
    with serving(home, no_secret=no_secret) as client:
        port = client.url.rpartition(":")[2]
        cases = [
            ({"Host": f"localhost:{port}"}, 200),
            ({"Host": f"[::1]:{port}"}, 200),
            ({"Origin": client.url}, 200),
            ({"Host": f"shop.example:{port}"}, 421),
            ({"Host": "localhost.shop.example"}, 421),
            ({"Host": "192.0.2.1"}, 421),
            ({"Host": "shop.example", "Origin": "http://shop.example"}, 421),
            ({"Origin": "http://shop.example"}, 403),
            ({"Origin": "http://127.0.0.1:1"}, 403),
            ({"Origin": "null"}, 403),
        ]
        for path in ("/livez", "/api/sessions"):
            assert [
                (headers, client.send("GET", path, headers=headers).status) for headers, _ in cases
            ] == cases
        assert client.send("POST", "/mcp", {}, {"Origin": "http://shop.example"}).status == 403


def test_a_name_can_be_allowed(home):
    with serving(home, allowed_hosts=["Memory.example"]) as client:
        assert client.send("GET", "/api/flags", headers={"Host": "memory.example"}).status == 200


@pytest.mark.parametrize("options", [{"host": "0.0.0.0"}, {"allowed_hosts": ["memory.example"]}])
def test_no_secret_is_for_loopback_only(home, options):
    with home.library() as holdover, pytest.raises(UsageError, match="loopback only"):
        Server(holdover, port=0, no_secret=True, **options)


def test_a_page_can_bring_its_own_way_to_sign_in(home):
    def add_page(app):
        app.routes.append(Route("/own", lambda _: JSONResponse("page")))
        app.credentials += [guard.paths("/own"), lambda request: request.cookies.get("pass") == "right"]

    with serving(home, prepare=add_page) as client:
        browser = Client(client.url, "none")
        assert browser.get("/own") == "page"
        assert browser.send("GET", "/api/flags", headers={"Cookie": "pass=right"}).status == 200
        assert browser.send("GET", "/api/flags", headers={"Cookie": "pass=wrong"}).status == 401
        foreign = {"Cookie": "pass=right", "Origin": "http://127.0.0.1:1"}
        assert browser.send("POST", "/api/sync", headers=foreign).status == 403


def test_a_bad_request_is_refused_by_its_cause(client):
    large = b" " * (guard.MAX_BODY + 1)
    for body, status, cause in [
        (large, 413, "16 MiB"),
        (iter([large[: 2**20]] * 17), 413, "16 MiB"),  # in chunks, with no length declared
        (b"{", 400, "not JSON"),
        (b"\xff", 400, "UTF-8"),
        (b"[]", 400, "JSON object"),
        (b'{"text":' + b"[" * 300 + b"]" * 300 + b"}", 400, "200 levels"),
        (b"[" * 100_000, 400, "200 levels"),
        ({}, 400, "text: field required"),
        ({"text": 1}, 400, "text: input should be a valid string"),
        ({"text": "x" * 2001}, 400, "2,000"),
        ({"text": "x", "cwd": "shop"}, 400, "absolute"),
        ({"text": "x", "cwd": os.path.abspath("a") + "\0"}, 400, "null character"),
        ({"text": "x", "folder": "shop"}, 400, "folder"),
    ]:
        reply = client.send("POST", "/api/memories", body)
        assert (reply.status, cause in reply.json["error"]) == (status, True), reply.json
    assert client.get("/api/memories")["items"] == []


def test_a_port_in_use_is_named(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = home.run("serve", "--port", port)
    assert done.returncode == 1 and f"port {port} of 127.0.0.1 is in use" in done.stderr


def test_the_command_tells_where_the_secret_is_and_keeps_what_it_acknowledged(home, project):
    command = [COMMAND, "serve", "--port", "0"]
    with subprocess.Popen(command, env=home.env, stdout=subprocess.PIPE, text=True) as server:
        try:
            said = "".join(server.stdout.readline() for _ in range(3))
            client = Client(
                re.search(r"http://127.0.0.1:\d+", said)[0], (home.data / "secret").read_text().strip()
            )
            client.observe("s", project, "prompt_submit", prompt="Ship the invoices")
            client.post("/agentmemory/remember", content="Deploys go out on Tuesdays")
        finally:
            server.kill()
    assert "AGENTMEMORY_SECRET" in said and str(home.data / "secret") in said and client.secret not in said
    assert [event.text for event in home.events("s")] == ["Ship the invoices"]
    assert "Tuesdays" in json.dumps(home.json("memory", "list"))
