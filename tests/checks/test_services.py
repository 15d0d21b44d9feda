import socket
import time

import pytest

from holdover.brief.checks.services import Pattern
from holdover.digest.claims import Service
from tests.checks.story import EDITED, look, said

SERVER = """
import socket, sys
host = sys.argv[1]
server = socket.create_server((host, 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
print(server.getsockname()[1], flush=True)
input()
"""


@pytest.fixture
def server(tmp_path):
    path = tmp_path / "server.py"
    path.write_text(SERVER)
    return str(path)


def serving(port):
    return [Service("npm run dev", 12, EDITED, port=int(port))]


@pytest.mark.parametrize("host", ["127.0.0.1", "::1"])
def test_a_port_while_its_server_runs_and_after(repo, launch, server, host):
    process, port = launch(server, repo, host)
    if not port:
        pytest.skip(f"cannot listen on {host}")
    assert said(look(repo, services=serving(port), ended=time.time()), "holds", "port") == [
        f"this project listens on localhost:{port} (pid {process.pid}), from `npm run dev` (#12)"
    ]
    assert "restarted since" in said(look(repo, services=serving(port)), "holds", "port")[0]
    process.kill()
    process.wait()
    assert said(look(repo, services=serving(port))) == [
        f"nothing listens on localhost:{port}, started with `npm run dev` (#12)"
    ]


def test_a_udp_server_is_not_called_gone(repo, launch, tmp_path):
    script = tmp_path / "udp.py"
    script.write_text(
        "import socket\ns = socket.socket(type=socket.SOCK_DGRAM)\ns.bind(('127.0.0.1', 0))\n"
        "print(s.getsockname()[1], flush=True)\ninput()"
    )
    _, port = launch(script, repo)
    assert said(look(repo, services=serving(port)), "holds", "port")[0].startswith("this project listens")


def test_another_projects_listener(repo, launch, server, tmp_path):
    (tmp_path / "shop-staging").mkdir()
    process, port = launch(server, tmp_path / "shop-staging", "127.0.0.1")
    [line] = said(look(repo, services=serving(port)))
    assert f"(pid {process.pid}), not by this project" in line


def test_a_listener_is_ours_by_its_command_line(repo, launch, server, tmp_path):
    _, port = launch(server, tmp_path, "127.0.0.1", f"--root={repo}")
    assert len(said(look(repo, services=serving(port)), "holds", "port")) == 1


def test_nothing_is_connected_to(repo):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        found = look(repo, services=serving(listener.getsockname()[1]))
        assert "is taken by" in said(found, kind="port")[0]
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_process_by_number(repo, launch, server):
    process, _ = launch(server, repo, "127.0.0.1")
    services = [Service("./worker", 5, EDITED, pid=process.pid)]
    assert said(look(repo, services=services, ended=time.time()), "holds", "process") == [
        f"`./worker` (#5) is running, pid {process.pid}"
    ]
    # This process began after a session that ended an hour ago, so it only has the same number.
    assert said(look(repo, services=services)) == ["`./worker` (#5) is no longer running"]


def test_a_process_by_command_line_only_in_this_project(repo, launch, server, tmp_path):
    services = [Service(f"cd . && A=1 nohup python3 '{server}' 127.0.0.1 > out.log 2>&1 &", 5, EDITED)]
    launch(server, tmp_path, "127.0.0.1")
    assert len(said(look(repo, services=services), "changed", "process")) == 1
    launch(server, repo, "127.0.0.1")
    assert len(said(look(repo, services=services), "holds", "process")) == 1


@pytest.mark.parametrize(
    "command", ["docker compose up -d", "sudo systemctl start x", "$RUN it &", "echo 'open"]
)
def test_what_leaves_no_such_process_is_unknown(repo, command):
    assert len(said(look(repo, services=[Service(command, 5, EDITED)]), "unknown", "process")) == 1


def test_past_the_deadline_nothing_is_called_gone(repo):
    found = look(repo, deadline=0, services=[*serving(1), Service("./worker", 5, EDITED)])
    assert [c.verdict for c in found.checks if c.kind in ("port", "process")] == ["unknown", "unknown"]


@pytest.mark.parametrize(
    ("command", "arguments", "same"),
    [
        ("npm run dev", ["npm run dev"], True),
        ("npm run dev 2>&1 | tee log", ["node", "/usr/lib/npm-cli.js", "run", "dev"], True),
        ("(./watch.sh src &) ; sleep 2", ["/bin/sh", "./watch.sh", "src"], True),
        ("make\ncelery worker &\necho $!", ["/v/bin/python", "/v/bin/celery", "worker"], True),
        ("npm run dev", ["grep", "npm run dev"], False),
        ("npm run dev", ["npm", "run", "dev:api"], False),
        ("./worker &", ["vim", "./worker"], False),
    ],
)
def test_command_lines(command, arguments, same):
    assert Pattern(command).matches(arguments) is same
