"""Sessions that 0.2.0 indexed get the same result as those indexed now."""

import pytest

from tests.agents.test_pi import PiSession
from tests.agents.test_whose_words import ASK, ORDER, command, paste, sdk, start
from tests.support import released


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    return released.unpack(tmp_path_factory.mktemp("released"))


def rewound(home, project):
    session = home.claude(project).chat(ASK)
    fork = session.last
    session.prompt(ORDER).edit("production.py").reply("Should I deploy to production now?")
    session.last = fork
    session.chat("Show the total")


def pasted(home, project):
    return home.claude(project).chat(paste(ORDER) + ASK)


def pasted_and_since_deleted(home, project):
    return pasted(home, project).path


def goal(home, project):
    session = command(home.claude(project), "/goal", ASK)
    session.prompt(f"<local-command-stdout>Goal set: {ASK}</local-command-stdout>").reply("Begun.")


def program(home, project):
    home.claude(project).chat(ASK)
    sdk(home, project, "sdk-py", ago=600).chat(f"You are a note-taking plugin. {ORDER}")


def template(home, project):
    (home.folder(".pi/agent/prompts") / "ship.md").write_text(f"{ORDER} $@")
    PiSession(home.folder(".pi/agent/sessions/shop"), project, {}).chat(f"{ORDER} {ASK}")


def is_right(brief):
    return ASK in (brief["goal"] or {}).get("text", "") and "production" not in brief["text"]


@pytest.mark.parametrize("door", ["resume", "hook"])
@pytest.mark.parametrize("write", [rewound, pasted, pasted_and_since_deleted, goal, program, template])
def test_cases_48_to_50_are_put_right_by_the_first_brief_after_an_upgrade(home, project, old, write, door):
    written = write(home, project)
    assert not is_right(home.json("resume", cwd=project, env=old))
    home.json("keep", cwd=project, env=old)
    if write is pasted_and_since_deleted:
        written.unlink()
        home.json("sync", env=old)
    if door == "hook":
        assert "production" not in (told := start(home, project))
        assert ASK in told
    assert is_right(home.json("resume", cwd=project))
