"""A skill in the team store, when one machine's rules are better than another's."""

from contextlib import contextmanager

from tests.support.older import TOKEN, lax_rules


def test_case_47_a_pushed_skill_is_redacted_again_and_an_older_machine_does_not_undo_it(team, monkeypatch):
    laptop, desk = team.join("ana", "laptop"), team.join("ana", "desk")

    @contextmanager
    def older():
        with monkeypatch.context() as patch:
            lax_rules(patch)
            yield

    with older():
        laptop("add_skill", "ship-it", "When releasing", f"Log in with {TOKEN}", cwd=laptop.cwd)
        laptop.push()
        desk.pull()
    assert TOKEN in team.everything()
    laptop.push()
    assert TOKEN not in team.everything()
    with older():
        desk.pull()
        desk.push()
        assert TOKEN not in team.everything()
        desk("edit_skill", "ship-it", desk("skill", "ship-it").text + "Then tag it.")
        desk.push()
    laptop.pull()
    laptop.push()
    assert TOKEN not in team.everything() and "Then tag it." in team.everything()
    assert TOKEN.encode() not in laptop.stored_bytes()
    assert laptop.push().skills == 0
