"""The rig's isolation. Its drivers are tested by every test that uses them."""

import socket

import psutil
import pytest

from tests.e2e.rig import Sandbox
from tests.e2e.rig.processes import alive


def test_the_network_has_only_loopback_and_the_tests_listeners(sandbox):
    if not sandbox.network.isolated:
        pytest.skip("this system allows no network namespace")
    with sandbox.network.listen() as listener:
        code = f"import socket as s; s.create_connection({listener.getsockname()}).send(b'hi')"
        shown = sandbox.run("python", "-c", f"{code}; print(*(name for _, name in s.if_nameindex()))")
        listener.settimeout(30)
        with listener.accept()[0] as connection:
            assert connection.recv(2, socket.MSG_WAITALL) == b"hi"
    assert "lo" in shown.stdout.split()
    assert sandbox.run("cat", "/proc/net/route").stdout.splitlines()[1:] == []


@pytest.mark.skipif(not psutil.POSIX, reason="the end-to-end rig needs a POSIX system")
@pytest.mark.parametrize("isolate", [True, False])
def test_nothing_leaks_in_and_no_process_outlives_the_sandbox(tmp_path, monkeypatch, isolate):
    monkeypatch.setenv("OUTSIDE", "1")
    with Sandbox(tmp_path, isolate=isolate) as sandbox:
        assert "OUTSIDE" not in sandbox.run("env").stdout
        orphan = psutil.Process(int(sandbox.run("sh", "-c", "sleep 600 & echo $!").stdout))
        assert alive(orphan)
    assert not alive(orphan)
