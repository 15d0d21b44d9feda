import subprocess
import sys

import psycopg
import pytest

from holdover import HoldoverError
from holdover.team import schema

SHOP = "git.example.com/acme/shop"
DENIED = psycopg.errors.InsufficientPrivilege


@pytest.fixture
def laptop(team):
    made = team.join("ana", "laptop")
    made.claude(made.cwd).chat("Add VAT")
    made.remember("Prices are in cents")
    made.push()
    return made


def test_a_non_member_reads_nothing(laptop, team):
    eve = team.join("eve", "den")
    with pytest.raises(HoldoverError, match="refused"):
        eve.pull()
    relations = team.rows("SELECT table_name FROM information_schema.tables WHERE table_schema = 'holdover'")
    assert len(relations) == 5
    for (name,) in relations:
        with pytest.raises(DENIED):
            team.rows(f"TABLE holdover.{name}", "eve")


def test_a_member_gets_only_the_projects_given_and_old_rows_come_with_a_grant(laptop, team):
    eve = team.join("eve", "den")
    team.lead.json("remote", "grant", "eve", "--project", "git.example.com/acme/blog")
    eve.claude(eve.cwd).chat("Look around")
    assert "has not given it to eve" in eve.push().errors[0]
    assert (eve.pull().sessions, team.everything("eve")) == (0, "[]")
    team.lead.json("remote", "grant", "eve", "--cwd", eve.cwd)
    assert eve.pull().sessions == eve.push().sessions == 1
    team.lead.json("remote", "revoke", "eve", "--project", SHOP)
    assert "VAT" not in team.everything("eve")
    assert [m["role"] for m in team.lead.json("remote", "revoke", "eve")] == ["ana", "ben", "lead"]
    with pytest.raises(DENIED):
        team.everything("eve")


def test_a_member_changes_only_their_own_rows(laptop, team):
    before = team.everything()
    (key,) = team.rows("SELECT key FROM holdover.pages")[0]
    with team.connect("ben") as ben:
        assert "VAT" in team.everything("ben")
        for statement in (
            "UPDATE holdover.items SET body = NULL",
            "UPDATE holdover.items SET owner = 'ben'",
            "UPDATE holdover.pages SET body = ''",
            "DELETE FROM holdover.pages",
        ):
            assert ben.execute(statement).rowcount == 0
        for statement in (
            f"INSERT INTO holdover.items VALUES ('ana', 'memory', 'x', '{SHOP}', '', '')",
            "INSERT INTO holdover.items VALUES ('ben', 'memory', 'x', 'another/project', '', '')",
            f"INSERT INTO holdover.pages VALUES ('ana', 'session', '{key}', 2, '', '')",
            "INSERT INTO holdover.members VALUES ('ben', '*')",
            "UPDATE holdover.given SET project = '*'",
            "TRUNCATE holdover.pages",
        ):
            with pytest.raises(DENIED):
                ben.execute(statement)
    with pytest.raises(HoldoverError, match="refused"):
        laptop("grant", "eve", project=SHOP)
    assert team.everything() == before


def test_a_password_comes_from_libpqs_places_and_is_never_printed(team, machine):
    home, url = machine("laptop"), team.url("guarded")
    with team.postgres.connect() as admin:
        admin.execute("ALTER ROLE guarded PASSWORD 'opensesame'")
    team.lead.json("remote", "grant", "guarded", "--project", SHOP)
    for bad in (url.replace("@", ":open/sesame@"), f"{url}&password=opensesame", "password=opensesame"):
        done = home.run("remote", "add", bad)
        assert done.returncode == 2 and "sesame" not in done.stdout + done.stderr
    home.json("remote", "add", url)
    done = home.run("pull", env={"PGPASSWORD": "wrongsesame"})
    assert done.returncode == 1 and "password authentication failed" in done.stderr
    assert "authentication failed" in home.json("remote", "list")[0]["error"]
    (home.path / ".pgpass").write_text("*:*:*:guarded:opensesame\n")
    (home.path / ".pgpass").chmod(0o600)
    home.json("pull")
    assert home.json("remote", "list")[0]["error"] is None
    assert "sesame" not in done.stderr and b"sesame" not in home.stored_bytes()


def test_the_schema_is_migrated_and_a_newer_one_is_refused(laptop, team, monkeypatch):
    with monkeypatch.context() as patch, team.lead.library() as lead:
        patch.setattr(schema, "STEPS", (*schema.STEPS, "ALTER TABLE holdover.items ADD note text"))
        with pytest.raises(HoldoverError, match="remote init"):
            laptop.pull()
        assert lead.init_remote() == lead.init_remote()
        assert team.join("ben", "tower").pull().sessions == 1
    with pytest.raises(HoldoverError, match="upgrade Holdover"):
        laptop.pull()


def test_a_database_that_cannot_hold_every_text_is_refused(postgres, home):
    with postgres.connect() as admin, home.library() as holdover:
        admin.execute("CREATE DATABASE latin ENCODING LATIN1 TEMPLATE template0")
        holdover.add_remote(postgres.url(database="latin"))
        with pytest.raises(HoldoverError, match="--encoding UTF8"):
            holdover.init_remote()


def test_mistakes_are_explained(team, machine):
    home = machine("laptop")
    with pytest.raises(HoldoverError, match="remote add"):
        home.pull()
    home("add_remote", team.postgres.url("ana"))
    with pytest.raises(HoldoverError, match="not set up"):
        home.pull()
    with pytest.raises(HoldoverError, match="already"):
        home("add_remote", team.url("ana"))
    program = "import sys; sys.modules['psycopg'] = None; from holdover.cli import run; run(['pull'])"
    done = subprocess.run([sys.executable, "-c", program], env=home.env, capture_output=True, check=True)
    assert b"holdover[team]" in done.stderr
    home("remove_remote")
    assert home("remotes") == []
    with team.lead.library() as lead:
        with pytest.raises(HoldoverError, match="no role"):
            lead.grant('nobody"; --', project=SHOP)
        for project in ("shop", ".", "~/code/shop", "/code/shop", "commit:4be1d07", "git.example.com/acme/*"):
            with pytest.raises(HoldoverError, match="is not a project"):
                lead.grant("ana", project=project)
        for role, cause in (("eve", "not a member"), ("lead", "owns")):
            with pytest.raises(HoldoverError, match=cause):
                lead.revoke(role)
