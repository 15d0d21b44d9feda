"""An export and a team database that 0.2.0 wrote open whole."""

import pytest

from tests.support import released
from tests.team.conftest import SHOP


def held(machine):
    sessions = {each.id: [event.text for event in machine.events(each.id)] for each in machine.sessions()}
    return (
        sessions,
        machine.memories(),
        [(skill.name, skill.description) for skill in machine("skills", all=True)],
    )


@pytest.fixture
def old(machine, tmp_path):
    """A machine with work, a memory and a skill, and a function that runs 0.2.0 on it."""
    laptop, env = machine("laptop"), released.unpack(tmp_path / "released")

    def run(*arguments, on=laptop, **options):
        done = on.run(*arguments, cwd=getattr(on, "cwd", None), env=env, **options)
        assert done.returncode == 0, done.stderr

    laptop.claude(laptop.cwd).prompt("Fix the total").edit("cart.py").run("pytest", "1 failed", exit=1).reply(
        "Up?"
    )
    run("sync")
    run("memory", "add", "Prices are kept in cents")
    run("skill", "add", "release", "--description", "Use when releasing", stdin="1. Tag the commit.")
    return laptop, run


def test_its_export(old, machine, tmp_path):
    (laptop, run), desktop = old, machine("desktop")
    run("export", tmp_path / "all.export")
    desktop("import_store", tmp_path / "all.export")
    assert held(desktop) == held(laptop) and all(held(desktop))


def test_its_team_database_also_takes_what_is_new(old, machine, postgres, home):
    (laptop, run), desktop = old, machine("desktop")
    database = postgres.database("lead", "ana", "ben", "eve", "guarded")
    run("remote", "add", postgres.url("lead", database), on=home)
    run("remote", "init", on=home)
    run("remote", "grant", "ana", "--project", SHOP, on=home)
    run("remote", "add", postgres.url("ana", database))
    run("push", "--cwd", ".")
    desktop("add_remote", postgres.url("ana", database))
    desktop.pull()
    assert held(desktop) == held(laptop) and all(held(desktop))
    laptop("add_note", "Half done", cwd=laptop.cwd)
    laptop.push()
    desktop.pull()
    assert [note.text for note in desktop("notes")] == ["Half done"]
