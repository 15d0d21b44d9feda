"""What differs on macOS, by its logic: a module is told that it runs there."""

import errno
import os
import re
import socket
import sys
import tomllib
import unicodedata
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import holdover
from holdover import Server
from holdover.server.running import _served
from holdover.system import atomic, paths
from holdover.system.ports import Listeners

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs paths that begin with a slash")

APART = unicodedata.normalize("NFD", "Café")  # as Finder writes it
TEMPORARY = "/var/folders/zz/k3j4_8qs0000gn/T"
# What Holdover takes from psutil. Each is in 6.0.0, which brought Process.net_connections.
IN_PSUTIL_6 = """AccessDenied CONN_LISTEN CONN_NONE Error Process STATUS_DEAD STATUS_ZOMBIE boot_time children
    cmdline create_time cwd disk_partitions environ io_counters kill name net_connections open_files pid pids
    ppid process_iter status terminal"""


def on_macos(monkeypatch, module):
    monkeypatch.setattr(module, "sys", SimpleNamespace(platform="darwin"))


@pytest.mark.parametrize("glob", ["~/clients/café", "~/CLIENTS/café*", "café", "caf?"])
def test_case_78_exclude_ignores_letter_case_and_unicode_form(home, project, monkeypatch, glob):
    on_macos(monkeypatch, paths)
    home.claude(home.folder(f"Clients/{APART}/api")).chat("Draft the merger memo")
    other = home.claude(project).chat("Fix the cart")
    home.configure(f'exclude = ["{glob}"]')
    assert [each.id for each in home.sessions()] == [other.id]


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file system that tells the two apart")
def test_case_78_on_linux_another_spelling_is_another_folder(home):
    session = home.claude(home.folder(APART)).chat("Fix the cart")
    home.configure('exclude = ["~/café*"]')
    assert [each.id for each in home.sessions()] == [session.id]
    assert home.sessions(home.folder("café")) == []


def test_case_78_a_project_is_the_same_however_its_path_is_spelled(home, repo, monkeypatch):
    on_macos(monkeypatch, paths)
    root = Path(repo).rename(home.path / APART)
    session = home.claude(root).prompt("Fix the total").edit("cart.py").reply("Round up or down?")
    assert [each.id for each in home.sessions(home.path / "café")] == [session.id]
    brief = home.brief(home.path / "café")
    assert brief.session.id == session.id
    assert brief.checks == home.brief(root).checks


@pytest.mark.parametrize("folder", [TEMPORARY, f"/private{TEMPORARY}", "/private/tmp", "$TMPDIR"])
def test_case_78_the_systems_temporary_folder_is_scratch(home, folder):
    session = home.claude("/Users/ana/shop").prompt("Fix the total").edit("cart.py")
    if folder != "$TMPDIR":
        session.edit(f"{folder}/probe.py")
    session.run(f"python {folder}/probe.py", "ValueError: no total", exit=1).reply("Round up or down?")
    text = home.brief(session=session.id).text
    assert "cart.py" in text and "probe.py" not in text


def test_case_78_psutils_lowest_version_has_what_is_called():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))
    (lowest,) = re.findall(r"psutil>=(\d+)", " ".join(project["project"]["dependencies"]))
    sources = [path.read_text(encoding="utf-8") for path in Path(holdover.__file__).parent.rglob("*.py")]
    code = "\n".join(source for source in sources if "import psutil" in source)
    called = set(re.findall(r"\b(?:psutil|process|parent)\.(\w+)", code))
    assert int(lowest) >= 6 and "net_connections" in called and called <= set(IN_PSUTIL_6.split())


def test_case_78_a_listener_is_found_where_only_root_may_read_the_table(monkeypatch):
    def refuse(_):
        raise psutil.AccessDenied

    monkeypatch.setattr(psutil, "net_connections", refuse)
    monkeypatch.setattr(psutil, "process_iter", lambda: [psutil.Process()])
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert Listeners().owner(server.getsockname()[1], [os.getpid()]) == os.getpid()


@pytest.mark.parametrize("is_known", [True, False])
def test_case_78_flags_exports_and_the_secret_are_written_with_fullfsync(home, monkeypatch, is_known):
    full, plain = set(), set()

    def request(file, command):
        if not is_known or command != "full":
            raise OSError(errno.ENOTSUP, "not supported")
        full.add(os.fstat(file.fileno()).st_ino)

    on_macos(monkeypatch, atomic)
    monkeypatch.setattr(atomic, "fcntl", SimpleNamespace(fcntl=request, F_FULLFSYNC="full"))
    monkeypatch.setattr(os, "fsync", lambda descriptor: plain.add(os.fstat(descriptor).st_ino))
    with home.library() as library:
        flag = library.set_flag("just_reset")
        library.export_store(home.path / "all.jsonl")
        with Server(library, port=0):
            files = (flag.path, home.path / "all.jsonl", home.data / "secret")
    assert {os.stat(path).st_ino for path in files} <= (full if is_known else plain)


def test_case_78_a_servers_commits_use_fullfsync(home):
    with _served(None, home.env) as library:
        assert library.context.db.value("PRAGMA fullfsync") == 1
