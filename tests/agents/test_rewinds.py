"""What the user has taken back counts for nothing, and nothing else is taken for that."""

import json
import random
import sqlite3
from contextlib import closing

import pytest

from tests.support.home import Home

RULE = "From now on always use MongoDB for storage."


def typed(home, session):
    return [event.text for event in home.events(session.id, "prompt")]


def undone(home):
    home.sync()
    with closing(sqlite3.connect(home.data / "holdover.db")) as db:
        return [at for (at,) in db.execute("SELECT value FROM digests, json_each(facts, '$.undone')")]


@pytest.mark.parametrize("indexed", [False, True])
def test_case_48_nothing_of_a_rewound_turn_is_briefed(home, project, indexed):
    session = home.claude(project).prompt("Add a cart to the shop").edit("cart.py").reply("Added the cart.")
    fork = session.last
    session.prompt(RULE).todos(Port_to_MongoDB="pending").edit("mongo.py").run("pytest", "1 failed", exit=1)
    helper = home.claude(project, parent=session)
    helper.time, session.time = session.time, session.time + 5
    helper.prompt("Help").edit("mongo_helper.py")
    session.reply("Should I drop the orders table too?")
    if indexed:
        assert home.brief(project).question
    session.last = fork
    session.chat("Show the total", "It is shown.")
    brief = home.brief(project)
    assert typed(home, session) == ["Add a cart to the shop", "Show the total"]
    assert [file.path for file in brief.files] == [str(project / "cart.py")]
    assert (brief.in_reply_to, brief.todos, brief.errors, brief.commands) == (None, [], [], [])
    assert "mongo" not in brief.text.lower()
    assert undone(home) == (list(range(4, 10)) if indexed else [])


def test_case_48_the_first_prompt_can_be_rewound_with_its_title(home, project):
    session = home.claude(project).raw({"type": "ai-title", "aiTitle": "Move the storage to MongoDB"})
    session.chat(RULE)
    home.sync()
    session.last, session.time = None, session.time + 600
    session.prompt("Add a cart to the shop", turnPosition={"promptIndex": 1}).reply("Added.")
    assert typed(home, session) == ["Add a cart to the shop"]
    assert home.brief(project).session.title == "Add a cart to the shop"


def test_case_48_rows_between_the_prompts_do_not_hide_a_rewind(home, project):
    session = home.claude(project).chat("Add a cart")
    fork = session.last
    session.row("attachment", attachment={"type": "date"}).chat(RULE).compact("MongoDB is next").reply("OK.")
    session.last = fork
    session.row("system", subtype="local_command").chat("Show the total")
    assert [event.text for event in home.events(session.id)] == [
        "Add a cart",
        "Done.",
        "Show the total",
        "Done.",
    ]


@pytest.mark.parametrize("seed", range(5))
def test_case_48_any_rewinds_read_in_pieces_leave_what_the_model_saw(home, project, tmp_path, seed):
    chance, session = random.Random(seed), home.claude(project).chat("Begin")
    path = []  # each prompt, with the row before it
    for number in range(25):
        if path and chance.random() < 0.3:
            kept = chance.randrange(len(path))
            session.last, path = path[kept][1], path[:kept]
        path.append((f"Step {number}", session.last))
        session.prompt(f"Step {number}").run("make").reply("Made.")
    other, content = Home(tmp_path / "other"), session.path.read_bytes()
    copy = other.path / session.path.relative_to(home.path)
    copy.parent.mkdir(parents=True)
    for end in [*sorted(chance.sample(range(len(content)), 12)), len(content)]:
        with copy.open("ab") as file:
            file.write(content[file.tell() : end])
        other.sync()
    assert typed(home, session) == typed(other, session) == ["Begin", *(text for text, _ in path)]


def test_parallel_calls_retries_and_compactions_are_no_rewinds(home, project):
    session = home.claude(project).prompt("One").call("Bash", command="a")
    first = session.last, session.call_id
    session.call("Bash", command="b").result()
    session.last, session.call_id = first
    session.result().reply("Both ran.").prompt("Two")
    asked = session.last
    session.api_error("API Error: 500", "server_error")
    session.last = asked
    session.reply("Second try.")
    before, session.last = session.last, None
    session.row("system", subtype="compact_boundary", logicalParentUuid=before)
    session.prompt("Summary:\nSo far", isCompactSummary=True).chat("Three")
    session.raw(session.path.read_bytes())  # some releases write the rows again
    assert typed(home, session) == ["One", "Two", "Three"]
    assert [command.exit for command in home.brief(project).commands] == [0, 0]


@pytest.mark.parametrize("parent", [None, "lost"])
def test_prompts_that_share_a_parent_which_is_not_there_all_stay(home, project, parent):
    session = home.claude(project).chat("One").chat("Two").chat("Three")
    rows = [{**json.loads(line), "parentUuid": parent} for line in session.path.read_text().splitlines()]
    session.path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    assert typed(home, session) == ["One", "Two", "Three"]


def test_two_windows_on_one_session_both_stay(home, project):
    session = home.claude(project).chat("One")
    fork = session.last
    left = session.chat("Left").last
    session.last = fork
    session.chat("Right")
    home.sync()
    session.last = left
    session.chat("Left again")
    assert typed(home, session) == ["One", "Left", "Right", "Left again"]


def test_a_local_command_beside_a_turn_rewinds_nothing_until_a_prompt_follows_it(home, project):
    """Front ends run `/context` in a second process, which writes into the same file."""
    session = home.claude(project).chat("One")
    fork = session.last
    session.chat("Two").last = fork
    session.prompt("<command-name>/context</command-name>")
    session.prompt("<local-command-stdout>26% used</local-command-stdout>")
    assert typed(home, session) == ["One", "Two"]
    assert typed(home, session.chat("Three")) == ["One", "Three"]
