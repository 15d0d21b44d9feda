import sys

import pytest

from holdover.system.paths import real, within


@pytest.mark.parametrize(
    ("path", "folder", "inside"),
    [
        ("/repo-a", "/repo-a/", True),
        ("/repo-a//src/./x", "/repo-a", True),
        ("/repo-a", "/", True),
        ("/repo-a-staging", "/repo-a", False),
        ("/repo-a/../b", "/repo-a", False),
        ("/repo-a", "/repo-a/src", False),
        ("repo-a", "/repo-a", False),
        ("/repo-a", "", False),
        ("/Repo-A", "/repo-a", sys.platform == "darwin"),
        ("/a\\b", "/a", False),
        ("c:/Code/App/x.py", "C:\\code\\app", True),
        ("\\\\?\\C:\\code\\app", "C:\\", True),
        ("\\\\?\\UNC\\host\\share\\x", "\\\\HOST\\share", True),
        ("D:\\code", "C:\\code", False),
        ("C:\\code\\app2", "C:\\code\\app", False),
        ("C:\\code", "/", False),
    ],
)
def test_within(path, folder, inside):
    assert within(path, folder) is inside


@pytest.mark.skipif(sys.platform == "win32", reason="making a link takes a privilege there")
def test_real_resolves_links_even_above_what_is_gone(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "target")
    assert real(str(tmp_path / "link/gone")) == str(tmp_path.resolve() / "target/gone")


@pytest.mark.parametrize("path", ["", "/a\0b", "/home/me" if sys.platform == "win32" else "C:\\code"])
def test_real_leaves_alone_what_cannot_be_here(path):
    assert real(path) == path
