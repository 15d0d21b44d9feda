"""--probe and --verify. Every request goes to a server that the test started."""

import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from holdover.brief.checks import probe, verify
from holdover.digest.claims import Mention, Run, Service
from holdover.system.processes import alive
from tests.checks.story import EDITED, look, said


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append((self.command, self.path))
        redirects = {"/moved": "/200", "/loop": "/loop", "/file": "file:///nothing"}
        if self.path in redirects:
            self.send_response(302)
            self.send_header("Location", redirects[self.path])
        elif self.path == "/get-only":
            self.send_response(200 if self.command == "GET" else 405)
        else:
            self.send_response(int(self.path[1:4]))
        self.end_headers()

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def probed(repo, url):
    [check] = [c for c in look(repo, urls=[Mention(url, 7)], probe=True).checks if c.kind == "url"]
    return check


def test_without_probe_urls_are_listed_once_and_not_requested(repo, site):
    urls = [Mention(f"{site.url}/20{n}", n) for n in range(5)]
    assert len(said(look(repo, urls=urls), "unknown", "url")) == 1
    assert (
        said(look(repo, urls=urls, services=[Service("x", 1, EDITED, site.server_port)]), "unknown", "url")
        == []
    )
    assert site.seen == []


@pytest.mark.parametrize(
    ("path", "verdict", "words"),
    [
        ("/200", "holds", "answers 200"),
        ("/200/café", "holds", "answers 200"),
        ("/moved", "holds", "answers 200"),
        ("/get-only", "holds", "answers 200"),
        ("/404", "changed", "answers 404"),
        ("/502", "changed", "answers 502"),
        ("/401", "unknown", "answers 401"),
        ("/loop", "unknown", "redirects too many times"),
        ("/file", "unknown", "redirects to a URL that was not requested: it is not http or https"),
    ],
)
def test_probe(repo, site, path, verdict, words):
    check = probed(repo, site.url + path)
    assert (check.verdict, check.detail) == (verdict, f"{site.url}{path} {words} (#7)")


def test_secrets_are_neither_sent_nor_shown(repo, site):
    assert "hunter2" not in repr(probed(repo, site.url.replace("//", "//me:hunter2@") + "/200"))
    assert probed(repo, site.url + "/200?key=[redacted]").verdict == "unknown"
    assert site.seen == []


def test_a_closed_port_and_a_silent_server(repo, monkeypatch):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{ours.getsockname()[1]}/"
        if sys.platform == "linux":  # others drop, rather than refuse, a call to a port that is only bound
            assert probed(repo, url).verdict == "changed"
        ours.listen()
        monkeypatch.setattr(probe, "SECONDS", 0.2)
        assert probed(repo, url).detail == f"{url} gave no answer in 0.2 s (#7)"


@pytest.mark.parametrize(
    "host",
    [
        "169.254.169.254",
        "2852039166",
        "0xa9fea9fe",
        "[::ffff:169.254.169.254]",
        "[fe80::1%25eth0]",
        "[fd00:ec2::254]",
        "[64:ff9b::a9fe:a9fe]",
        "100.100.100.200",
        "Metadata.Google.Internal.",
    ],
)
def test_the_rule_that_refuses_metadata_addresses(host):
    assert probe.refusal(f"http://{host}/") == "it is a link-local or metadata address"


def test_the_rule_allows_ordinary_addresses_only():
    assert not any(
        map(probe.refusal, ["https://example.com/a@b", "http://localhost:5173", "http://10.0.0.7/"])
    )
    assert all(map(probe.refusal, ["ftp://example.com", "http://", "http://a:port/", "http://a/\r\nX: y"]))


@pytest.mark.parametrize(
    ("then", "status", "verdict"),
    [
        (True, 0, "holds"),
        (True, 1, "changed"),
        (False, 0, "changed"),
        (False, 1, "holds"),
        (None, 1, "changed"),
    ],
)
def test_verify_replaces_the_recorded_result(repo, then, status, verdict):
    command = [
        sys.executable,
        "-c",
        f"open('cart.py').close(); print('3 failed'); exit({status})",
        "; exit 9",
    ]
    found = look(repo, runs=[Run("tests", "pytest", then, 30, EDITED)], verify=command)
    [check] = [check for check in found.checks if check.kind == "tests"]
    assert (found.verified, check.verdict) == (status == 0, verdict)
    assert check.detail.endswith(": 3 failed") == bool(status)


def test_the_sessions_own_command_is_never_run(repo):
    found = look(repo, runs=[Run("tests", "git init ran", True, 30, EDITED)], verify=["no-such-program"])
    assert found.verified is None
    assert "could not be run" in said(found, "unknown")[0]
    assert not (repo.path / "ran").exists()


def test_a_verify_command_that_hangs_is_stopped(repo, monkeypatch):
    monkeypatch.setattr(verify, "SECONDS", 1.5)
    program = "import os, time; open('pid', 'w').write(str(os.getpid())); time.sleep(600)"
    found = look(repo, verify=[sys.executable, "-c", program])
    assert (found.verified, len(said(found, "unknown", "tests"))) == (None, 1)
    assert not alive(int((repo.path / "pid").read_text()))
