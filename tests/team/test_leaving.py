"""What is forgotten while a machine has no team store, and who gets in through a group."""

import pytest

from holdover import HoldoverError
from holdover.compat import deleting, search
from tests.support import released
from tests.team.conftest import SHOP


@pytest.fixture
def laptop(team):
    return team.join("ana", "laptop")


def pushed(laptop):
    session = laptop.claude(laptop.cwd).chat("Plan the layoffs")
    memory = laptop.remember("The layoffs are in May")
    laptop("add_skill", "layoffs", "When there are layoffs", "Tell nobody.", cwd=laptop.cwd)
    laptop.claude(laptop.cwd).chat("Add VAT")
    assert laptop.push().sessions == 2
    return session, memory


def forget(laptop, session, memory):
    laptop("forget", session.id)
    laptop("forget_memory", memory.id)
    laptop("forget_skill", "layoffs")


def test_case_44_what_is_forgotten_between_remove_and_add_leaves_the_team_store(laptop, team):
    ben, (session, memory) = team.join("ben", "tower"), pushed(laptop)
    ben.pull()
    laptop("remove_remote")
    forget(laptop, session, memory)
    laptop("add_remote", team.url("ana"))
    assert laptop("push").forgotten == 3
    assert "layoffs" not in team.everything() and "Add VAT" in team.everything()
    assert ben.pull().forgotten == 3 and b"layoffs" not in ben.stored_bytes()
    assert laptop("remotes")[0].to_forget == laptop.push().sessions == 0


def test_case_44_when_the_released_version_removed_the_remote(team, machine, tmp_path):
    laptop, old = machine("laptop"), released.unpack(tmp_path / "released")
    session = laptop.claude(laptop.cwd).chat("Plan the layoffs")
    laptop.json("remote", "add", team.url("ana"), env=old)
    for command in (["push", "--cwd", laptop.cwd], ["remote", "remove"], ["forget", session.id, "--yes"]):
        laptop.json(*command, env=old)
    assert "layoffs" in team.everything()
    laptop("add_remote", team.url("ana"))
    assert laptop("push").forgotten == 1 and "layoffs" not in team.everything()


def test_forgetting_after_a_remote_is_added_again_needs_no_push(laptop, team):
    session, memory = pushed(laptop)
    laptop("remove_remote")
    laptop("add_remote", team.url("ana"))
    forget(laptop, session, memory)
    assert "layoffs" not in team.everything()


def test_a_spell_with_another_team_store_does_not_settle_a_forgetting(laptop, team):
    session, memory = pushed(laptop)
    laptop("remove_remote")
    forget(laptop, session, memory)
    laptop("add_remote", team.url("ben"))  # another role has none of these rows
    assert laptop("push").forgotten == 0 and "layoffs" in team.everything()
    laptop("remove_remote")
    laptop("add_remote", team.url("ana"))
    assert laptop("push").forgotten == 3 and "layoffs" not in team.everything()


def test_a_fork_loses_its_copy_though_its_project_is_no_longer_pushed(laptop, team):
    ben = team.join("ben", "tower")
    session = laptop.claude(laptop.cwd).chat("Plan the layoffs")
    fork = session.fork(laptop.path).chat("Add VAT")
    laptop.push()
    ben.pull()
    laptop("remove_remote")
    fork.chat("Write my resignation")
    laptop("forget", session.id)
    laptop("add_remote", team.url("ana"))
    laptop("push")
    held = team.everything()
    assert "Add VAT" in held and "layoffs" not in held and "resignation" not in held
    assert not ben.pull().errors and b"layoffs" not in ben.stored_bytes()
    assert laptop("push").sessions == 0
    assert laptop.push().sessions == 1 and "resignation" in team.everything()


def test_a_single_event_is_erased_there_at_once(laptop, team):
    laptop.claude(laptop.cwd).chat("Add VAT").chat("Plan the layoffs")
    laptop.push()
    with laptop.library() as holdover:
        (found,) = search.memory_smart_search(holdover, "layoffs")["results"]
        deleting.memory_governance_delete(holdover, found["obsId"])
    assert "layoffs" not in team.everything() and "Add VAT" in team.everything()


def test_a_groups_members_have_its_projects(laptop, team):
    laptop.claude(laptop.cwd).chat("Add VAT")
    laptop.push()
    eve = team.join("eve", "den")
    with team.connect("admin") as admin:
        admin.execute("CREATE ROLE devs; GRANT devs TO eve")
        try:
            team.lead.json("remote", "grant", "devs", "--project", SHOP)
            eve.claude(eve.cwd).chat("Rename the cart")
            assert (eve.pull().sessions, eve.push().sessions, laptop.pull().sessions) == (1, 1, 1)
            team.lead.json("remote", "revoke", "devs")
            with pytest.raises(HoldoverError, match="refused"):
                eve.pull()
        finally:
            admin.execute("DROP OWNED BY devs; DROP ROLE devs")


@pytest.mark.parametrize(
    "address",
    ["postgresql://host:5432/db?user=cy@corp.com", "postgresql://cy@corp.com@host:5432/db?sslmode=require"],
)
def test_a_role_may_be_an_email_address(home, address):
    assert home.json("remote", "add", address)["url"] == address


@pytest.mark.parametrize("secret", ["hunter2", "hun/ter2", "12/3?x=ter2", "hun@ter2"])
def test_a_password_is_refused_beside_such_a_role(home, secret):
    done = home.run("remote", "add", f"postgresql://cy:{secret}@host/db?user=cy@corp.com")
    assert "leave the password out" in done.stderr and "ter2" not in done.stderr


def test_a_dismissal_reaches_the_other_machines_and_an_export(laptop, team, machine, tmp_path):
    desk, spare = team.join("ana", "desk"), machine("spare")
    session = laptop.claude(laptop.cwd).chat("Add VAT", "Should I round per line, or per order?")
    for change, left in ((None, 1), ("dismiss_loop", 0), ("restore_loop", 1), ("dismiss_loop", 0)):
        if change:
            laptop(change, session.id)
        laptop.push()
        desk.pull()
        assert len(desk("loops")) == left
    laptop("export_store", tmp_path / "all.jsonl")
    spare("import_store", tmp_path / "all.jsonl")
    assert [loop.id for loop in spare("loops", dismissed=True)] == [session.id]
