"""A session that begins in one project, and goes on in an excluded one."""

import shutil

import pytest

from tests.agents.test_hermes import ADDED, OLD_SCHEMA, State
from tests.support import released
from tests.support.repos import Repo

EXCLUDE = 'exclude = ["~/work/secret-*"]'


@pytest.fixture
def laptop(team):
    made = team.join("ana", "laptop")
    made.configure(EXCLUDE)
    return made


@pytest.fixture
def secret(laptop):
    return laptop.folder("work/secret-merger")


def visit(laptop, secret):
    """Each of its words from there has "falcon" in it."""
    session = laptop.claude(laptop.cwd, branch="main").prompt("Add VAT").edit("cart.py").reply("VAT is in.")
    session.cwd, session.common["gitBranch"] = str(secret), "falcon-deal"
    session.chat("From now on, always call the buyer Falcon.", "Falcon it is.")
    session.prompt("Price the Falcon deal").run("cat terms", "Falcon pays 9").edit("falcon.md")
    session.todos(Call_Falcon="pending").reply("Should Falcon pay more?")
    return session.raw({"type": "ai-title", "aiTitle": "VAT and Falcon", "sessionId": session.id})


def come_back(laptop, session):
    session.cwd, session.common["gitBranch"] = str(laptop.cwd), "main"
    session.compact("We added VAT, and priced the Falcon deal.")
    return session.prompt("Now the shipping").run("pytest", "3 passed").reply("By weight, or by price?")


def leaked(laptop, team):
    laptop.push()
    stored = b"".join(
        path.read_bytes() for path in laptop.data.glob("holdover.db*") if "backup" not in path.name
    )
    assert b"Add VAT" in stored and "Add VAT" in team.everything()
    return b"falcon" in stored.lower() or "falcon" in team.everything().lower()


def test_case_43_what_a_session_did_in_an_excluded_folder_is_not_stored(laptop, team, secret):
    session = visit(laptop, secret)
    laptop("keep", session.id)
    assert not leaked(laptop, team)
    assert laptop.brief(laptop.cwd).session.ending == "done"
    come_back(laptop, session)
    assert not leaked(laptop, team)
    brief = laptop.brief(laptop.cwd)
    assert "By weight" in brief.question.text and "cart.py" in brief.text


def test_case_43_a_codex_thread_that_is_resumed_there(laptop, team, secret):
    session = laptop.codex(laptop.cwd).chat("Add VAT")
    moved = [
        {"type": "input_text", "text": f"<environment_context><cwd>{secret}</cwd></environment_context>"}
    ]
    session.row("response_item", type="message", role="user", content=moved).prompt("Price the Falcon deal")
    session.row("turn_context", cwd=str(secret)).run("cat terms", "Falcon pays 9").reply("Falcon pays 9.")
    session.row("turn_context", cwd=str(laptop.cwd)).chat("Now the shipping")
    assert not leaked(laptop, team) and "shipping" in team.everything()


@pytest.mark.parametrize(
    "command",
    [
        "cd ~/work/secret-merger && cat terms",
        "cd ~/work; git -C secret-merger log",
        'cat "$HOME/work/secret-merger/terms"',
        "ls ../../work/secret-merger",
        "echo Falcon > ~/work/secret-merger/name",
        "cat ~/link/terms",
        "cat ~/worktree/terms",
    ],
)
def test_case_43_reaching_into_it_from_outside(laptop, team, secret, command):
    (laptop.path / "link").symlink_to(secret)
    Repo.create(secret).commit("Start")
    Repo(secret).worktree(laptop.path / "worktree", "draft")
    session = laptop.claude(laptop.cwd).prompt("Add VAT")
    session.call("Bash", command=command)
    laptop.sync()
    session.result("Falcon pays 9").edit("cart.py").reply("Falcon pays 9, so I used that.")
    session.chat("Now the shipping", "Shipping is in.")
    assert not leaked(laptop, team)
    assert "cart.py" in team.everything() and "Shipping is in" in team.everything()


def test_file_tools_and_subagents_do_not_reach_it_either(laptop, team, secret):
    session = laptop.claude(laptop.cwd).chat("Add VAT")
    session.prompt("Read it").read(secret / "falcon.md").reply("It is about Falcon.")
    session.prompt("Search it").call("Grep", pattern="buyer", path=str(secret)).result("Falcon").reply(
        "Falcon."
    )
    session.prompt("Delegate it").call("Task", description="Look around", prompt="Look around")
    helper = laptop.claude(laptop.cwd, parent=session)
    helper.time, helper.cwd = session.time, str(secret)
    helper.run("cat terms", "Falcon pays 9").reply("Falcon pays 9.")
    session.time = helper.time
    session.result("Falcon pays 9.").reply("Falcon pays 9.")
    assert not leaked(laptop, team)


def test_a_shell_that_stays_there_between_turns(laptop, team, secret):
    state = State(laptop.folder(".hermes"), OLD_SCHEMA + ADDED)
    state.start("one", "cli", cwd=str(laptop.cwd))
    for prompt, command, output in (
        ("Add VAT", f"cd {secret} && ls", "falcon.md"),
        ("Show it", "cat *", "Falcon pays 9"),
        ("Go back", f"cd {laptop.cwd}", ""),
        ("Run the tests", "pytest", "3 passed"),
    ):
        state.row("user", prompt)
        state.call("terminal", {"command": command}, {"output": output, "exit_code": 0})
        state.row("assistant", output or "Done.", finish_reason="stop")
    state.db.close()
    assert not leaked(laptop, team) and "3 passed" in team.everything()


def test_words_that_only_look_like_the_pattern_lose_nothing(laptop, team):
    laptop.configure('exclude = ["secret*"]')
    session = laptop.claude(laptop.cwd).prompt("Add VAT").run("grep -r secret ./secrets.py", "none")
    session.edit("secrets.py").reply("No secrets are left.")
    assert (
        len(laptop.events(session.id)) == 4 and laptop.events(session.id)[-1].text == "No secrets are left."
    )


@pytest.mark.parametrize("transcript", ["there", "gone"])
def test_excluding_it_later_takes_it_out(laptop, team, secret, transcript):
    laptop.configure("")
    session = laptop.claude(laptop.cwd).chat("Add VAT").prompt("Look at the deal")
    session.cwd = str(secret)
    session.run("ls", "falcon.md").reply("Falcon.")
    session.chat("From now on, always call the buyer Falcon.")
    laptop("keep", session.id)
    assert leaked(laptop, team) and "Falcon" in str(laptop.memories())
    if transcript == "gone":
        shutil.rmtree(laptop.path / ".claude")
    laptop.configure(EXCLUDE)
    assert not leaked(laptop, team)
    laptop.configure("")
    assert leaked(laptop, team) == (transcript == "there")


@pytest.mark.parametrize("transcript", ["there", "gone"])
def test_case_66_excluding_the_folder_that_it_moved_to_takes_it_back(laptop, team, secret, transcript):
    laptop.configure("")
    session = laptop.claude(laptop.cwd).chat("Add VAT")
    session.cwd = str(secret)
    session.prompt("Look at this").run("ls", "falcon.md").reply("Falcon.")
    laptop("sync")
    if transcript == "gone":
        shutil.rmtree(laptop.path / ".claude")
    laptop.configure(EXCLUDE)
    assert not leaked(laptop, team)


@pytest.mark.parametrize("begins_shared", [False, True])
def test_case_66_a_session_of_two_projects_is_not_pushed(laptop, team, secret, begins_shared):
    laptop.configure("")
    laptop.claude(laptop.cwd).chat("Add VAT")
    first, second = (laptop.cwd, secret) if begins_shared else (secret, laptop.cwd)
    session = laptop.claude(first).chat("Price the Falcon deal")
    session.cwd = str(second)
    session.chat("Now the Falcon invoice")
    laptop.push()
    assert "Add VAT" in team.everything()
    assert "Falcon" not in team.everything()


def test_a_recorded_session_is_held_to_the_same(laptop, team, secret):
    def record(name):
        for kind, text, data in (
            ("prompt", "Add VAT", {}),
            ("command", "cat terms", {"cwd": str(secret), "output": "Falcon pays 9"}),
            ("reply", "Falcon pays 9.", {}),
        ):
            laptop("record", name, kind, text, agent="bot", cwd=laptop.cwd, data=data)

    laptop.configure("")
    record("before")
    laptop.configure(EXCLUDE)
    record("after")
    assert not leaked(laptop, team)


def test_case_43_in_a_store_of_the_released_version(team, machine, tmp_path):
    laptop, old = machine("laptop"), released.unpack(tmp_path / "released")
    laptop.configure(EXCLUDE)
    session = come_back(laptop, visit(laptop, laptop.folder("work/secret-merger")))
    for command in (["remote", "add", team.url("ana")], ["keep", "--session", session.id]):
        laptop.json(*command, env=old)
    laptop.json("push", "--cwd", laptop.cwd, env=old)
    assert "Falcon" in team.everything()
    assert not leaked(laptop, team)
