"""On a gateway, a flag's next step and data are for its setter and the owner."""

import json
from contextlib import closing

import pytest

from tests.agents.test_hermes import ADDED, OLD_SCHEMA
from tests.mcp.conftest import Tools
from tests.mcp.test_caller import Gateway

OWNER, STRANGER = "agent:main:irc:dm:ann", "agent:main:irc:dm:ben"
NAMED = f'owner_chats = ["{OWNER}"]'
DETAILS = ("--next", "Close the Falcon deal", "--data", "buyer=Falcon")


@pytest.fixture
def gateway(home):
    state = Gateway(home.folder(".hermes"), OLD_SCHEMA + ADDED)
    with closing(state.db):
        yield state


def test_case_45_with_no_settings_a_chat_is_not_told_a_flags_words(desk, home):
    home.json("flag", "set", "just_reset", *DETAILS)
    assert "Falcon" not in desk.start(home.path, "start", "hermes", chat=STRANGER, platform="irc")
    assert "Close the Falcon deal" in desk.start()


@pytest.mark.parametrize("agent", ["hermes", "openclaw"])
def test_case_45_a_strangers_start_does_a_flags_actions_and_leaves_its_words_for_the_owner(desk, agent):
    def start(chat, event="start"):
        return desk.start(desk.home.path, event, agent, chat=chat, platform="irc")

    desk.notifying(top=NAMED)
    desk.home.json("flag", "set", "just_reset", *DETAILS)
    desk.home.json("flag", "set", "migration_phase", *DETAILS)
    assert "Falcon" not in start(STRANGER) + start(STRANGER, "compacted")
    assert desk.lines() == ["going", "back"]
    assert start(OWNER).count("buyer=Falcon; next step: Close the Falcon deal") == 2
    assert (desk.lines(), desk.names()) == (["going", "back"], ["migration_phase"])


@pytest.mark.parametrize(("person", "is_told"), [("ann", True), ("ben", False)])
def test_case_45_nor_is_a_stranger_told_by_a_tool_a_command_or_a_bot(desk, home, gateway, person, is_told):
    desk.configure(top=NAMED)
    for name in ("x", "y", "z"):
        home.json("flag", "set", name, *DETAILS)
    tools, inside = Tools(home, agent="hermes"), {"HERMES_SESSION_ID": "now"}
    gateway.asks("now", person)
    answers = [tools.text("resume", cwd=str(home.path))]
    for command in (["resume"], ["flag", "list"], ["flag", "fire", "x"], ["flag", "clear", "y"]):
        answers.append(json.dumps(home.json(*command, env=inside)))
    answers.append(str(desk.call("fire_flags", agent="bot", chat=f"agent:main:irc:dm:{person}")))
    assert ["Falcon" in answer for answer in answers] == [is_told] * 6


def test_case_45_a_strangers_flag_is_theirs_and_does_not_replace_the_owners(desk, home, gateway):
    home.json("flag", "set", "migration_phase", *DETAILS)
    gateway.asks("now", "ben")
    home.json("flag", "set", "migration_phase", "--next", "Book it", env={"HERMES_SESSION_ID": "now"})
    assert desk.names() == ["migration_phase"] * 2
    home.json("flag", "set", "migration_phase", *DETAILS)
    theirs = desk.start(home.path, "start", "hermes", chat=STRANGER, platform="irc")
    owners = desk.start()
    assert ("Book it" in theirs, "Falcon" in theirs) == (True, False)
    assert ("Book it" in owners, "Falcon" in owners) == (False, True)
    assert "Falcon" not in home.run("flag", "list", env={"HERMES_SESSION_ID": "unknown"}).stdout
