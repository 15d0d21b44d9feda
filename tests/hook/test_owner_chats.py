"""A stranger's chat on a gateway gets nothing of the owner's, and the owner's own chat gets their work."""

import pytest

from holdover import HoldoverError
from tests.hook.test_chats import ANITA, BEN, gateway, record  # noqa: F401

pytestmark = pytest.mark.usefixtures("gateway")


@pytest.fixture
def salary(home, project):
    with home.library() as holdover:
        holdover.remember("Prices are in cents", cwd=project)
        return holdover.remember("My salary goes to the Zurich account", is_global=True)


def test_case_45_a_strangers_chat_is_not_told_global_memories(hook, project, salary):
    for event, session in (("start", "new"), ("clear", "new"), ("compacted", "b1")):
        context = hook(project, event, "hermes", session=session, platform="irc", chat=BEN)
        assert "resignation" in context
        assert "Zurich" not in context and "cents" not in context
    assert hook(project, agent="hermes", platform="irc", chat="agent:main:irc:dm:chen") == ""


def test_case_45_the_owners_chat_sees_their_work(hook, home, project, salary):
    home.configure(f'owner_chats = ["{ANITA}"]')
    home.claude(home.folder("code/blog"), ago=60).chat("Write the post", "Which title do you prefer?")
    context = hook(project, agent="hermes", platform="irc", chat=ANITA)
    assert "Which title" in context and "Zurich" in context and "resignation" not in context
    assert "Which city" in hook(project, "clear", "hermes", platform="irc", chat=ANITA)
    context = hook(project, agent="hermes", platform="irc", chat=BEN)
    assert "Which date" in context and "Zurich" not in context and "Which title" not in context


def test_case_45_commands_that_run_for_a_stranger_show_nothing_of_the_owners(home, project, asked, salary):
    home.sync()
    for session, knows_itself in (("b1", True), ("not-on-record", False)):
        printed = ""
        for command in (
            ["memory", "list"],
            ["memory", "list", "--all"],
            ["memory", "history", salary.id],
            ["notice"],
            ["notice", "--session", asked.id],
            ["resume"],
            ["resume", "--session", asked.id],
            ["search", "round city resignation"],
            ["sessions", "--all"],
            ["sessions", "--all", "--open"],
            ["show", asked.id],
            ["show", "a1"],
        ):
            done = home.run(*command, cwd=project, env={"HERMES_SESSION_ID": session})
            assert done.returncode == 0 or "another chat" in done.stderr, (command, done.stderr)
            printed += done.stdout
        assert ("resignation" in printed) == knows_itself
        assert not [word for word in ("Zurich", "cents", "round up", "offsite") if word in printed]


def test_case_45_a_programs_own_gateway_keeps_global_memories_from_a_chat(home, project, salary):
    with home.library() as holdover:
        holdover.record("s1", "prompt", "Book a table", agent="bot", chat="guest", cwd=project)
        brief = holdover.resume(session="s1")
        assert "Book a table" in brief.text and brief.memories == []
        assert "Zurich" not in brief.text + holdover.notice("s1")
    home.configure('owner_chats = ["guest"]')
    assert "Zurich" in home.brief(session="s1").text


def test_what_the_owner_saves_in_their_chat_is_theirs_everywhere(home, project, salary):
    home.configure(f'owner_chats = ["{ANITA}"]')
    home.sync()
    with home.library(HERMES_SESSION_ID="a1") as chat:
        chat.remember("Answer in German", is_global=True)
        chat.remember("Staging is on port 6000", cwd=project)
        assert len(chat.memories(project)) == 4
        assert chat.search("resignation") == [] != chat.search("negative total")
    with home.library(HERMES_SESSION_ID="b1") as stranger:
        stranger.remember("Ben is allergic to peanuts", cwd=project)
        with pytest.raises(HoldoverError, match="cannot be global"):
            stranger.remember("Answer in French", is_global=True)
        with pytest.raises(HoldoverError, match="another chat"):
            stranger.forget_memory(salary.id)
        assert [memory.text for memory in stranger.memories(project)] == ["Ben is allergic to peanuts"]
    with home.library() as terminal:
        told = " ".join(memory.text for memory in terminal.memories(project))
        assert "German" in told and "6000" in told and "peanuts" not in told
        assert [hit.session.id for hit in terminal.search("offsite resignation")] == ["a1"]
