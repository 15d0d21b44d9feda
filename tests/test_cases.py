"""Each of the 33 faults that users of similar tools have reported has a test.

A test claims a case by its name, as in `test_case_7_…` or `test_cases_10_and_11_…`, or in ALSO.
"""

import re
from pathlib import Path

TESTS = Path(__file__).parent
ALSO = {
    8: ["test_a_string_only_in_a_commands_output_is_found_and_cited"],
    21: ["test_only_something_later_supersedes", "test_an_old_session_does_not_undo_an_edit"],
    22: ["test_a_memory_cites_its_source_and_is_kept_once"],
    24: ["test_a_later_hook_sends_what_a_dead_service_missed", "test_nothing_is_sent_once_the_flag_is_stale"],
    25: ["test_a_restart_loop_sends_a_bounded_number"],
    26: ["test_a_broken_store_or_configuration", "test_a_damaged_store_is_reported_and_kept"],
    28: ["test_our_own_output_does_not_come_back_in"],
    30: ["test_a_spaced_home_an_ascii_locale_and_cjk_text", "test_text_survives_a_locale_that_is_not_utf_8"],
    31: ["test_git_status_shows_nothing_new", "test_nothing_is_written"],
    32: ["test_configured_programs_do_not_run", "test_a_branch_named_like_an_option"],
}


def test_every_case_has_a_test():
    sources = (path.read_text(encoding="utf-8") for path in TESTS.rglob("test_*.py"))
    names = {name for source in sources for name in re.findall(r"(?m)^def (test_\w+)", source)}
    assert {name for listed in ALSO.values() for name in listed} - names == set()
    claims = filter(None, (re.match(r"test_cases?_(\d+(?:_and_\d+)*)_", name) for name in names))
    claimed = {int(number) for claim in claims for number in claim[1].split("_and_")}
    assert claimed | set(ALSO) == set(range(1, 34))
