"""Properties of folder matching, on names that differ only slightly."""

import sys
from pathlib import PurePosixPath, PureWindowsPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from holdover.system.paths import within
from tests.support.home import Home

NAMES = st.sampled_from(["api", "api-proxy", "api proxy", "api_", "proxy", "%", "[a]", "商店", "博客", "é"])
PARTS = st.lists(NAMES, min_size=1, max_size=3).map(tuple)


@given(PARTS, PARTS, st.sampled_from(["/", "//", "/./", "/x/../"]), st.sampled_from(["", "/", "/."]))
def test_containment_is_by_whole_names_however_the_path_is_spelt(inner, outer, separator, end):
    wanted = PurePosixPath(*inner).is_relative_to(PurePosixPath(*outer))
    assert within("/" + separator.join(inner), "/" + "/".join(outer) + end) == wanted


@given(PARTS, PARTS, st.sampled_from(["\\", "/"]), st.sampled_from([str.lower, str.upper]))
def test_a_windows_path_ignores_case_and_the_kind_of_slash(inner, outer, separator, case):
    path, folder = case(separator.join(["C:", *inner])), "\\".join(["C:", *outer])
    assert within(path, folder) == PureWindowsPath(path).is_relative_to(PureWindowsPath(folder))


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege there")
@settings(max_examples=20)
@given(st.lists(PARTS, min_size=2, max_size=6, unique=True))
def test_a_folder_lists_its_own_line_and_forgets_only_what_is_below(tmp_path_factory, folders):
    home = Home(tmp_path_factory.mktemp("home"))
    paths = [home.folder("/".join(["code", *parts])) for parts in folders]
    ran_in = {home.claude(path).chat("Fix the cart").id: path for path in paths}
    (link := home.path / "link").symlink_to(asked := paths[0])
    below = {id for id, path in ran_in.items() if path.is_relative_to(asked)}
    above = {id for id, path in ran_in.items() if asked.is_relative_to(path)}
    with home.library() as holdover:
        holdover.sync()
        for spelling in (asked, link, f"{asked}/"):
            assert below <= {session.id for session in holdover.sessions(spelling)} <= below | above
            assert {session.id for session in holdover.forget(cwd=spelling, dry_run=True).sessions} == below
