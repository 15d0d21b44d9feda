"""`log`: what was done, by day and thread."""

import time
from datetime import date, datetime, timedelta

import pytest

from holdover import UsageError
from tests.support.threads import call, in_chat

PULL = "https://github.com/acme/shop/pull/12"
QUESTION = "Should failed jobs be retried forever?"


def on(days_ago):
    return date.today() - timedelta(days_ago)


def ago(days, hour=12):
    return time.time() - datetime.fromisoformat(f"{on(days)}T{hour:02}:00").timestamp()


@pytest.fixture
def week(home, project):
    home.env.pop("TZ")  # the command's days are then the test's
    first = home.claude(project, ago=ago(3)).prompt("Move the Stripe webhooks onto a queue").edit("worker.py")
    first.reply("All tests pass. The worker polls with SKIP LOCKED, keyed on the event's id.")
    first.prompt("commit it").run("git commit -am 'Add the worker'", "[queue 9f31c2e] Add the worker")
    first.run("gh pr create --title Queue", PULL).reply("Committed.")
    first.time = time.time() - ago(2)
    first.prompt("Add retries with a back-off").edit("retry.py").reply(f"Retries back off now. {QUESTION}")
    footer = home.codex(home.folder("blog"), ago=ago(1)).prompt("Restyle the invoice footer").edit("a.css")
    footer.reply("The footer is grey, and fits on one line.")
    home.claude(project, ago=ago(1)).chat("hello", "Hello! How can I help?")
    home.claude(project, ago=ago(1), headless=True).chat("Summarise the diff for the bot", "It is small.")
    home.claude(project, ago=ago(30)).prompt("Write the old importer").edit("importer.py").reply("Written.")
    return first


def test_each_day_has_its_requests_results_deliveries_and_what_is_open(home, project, week):
    log = home.json("log", cwd=project)
    assert [day["date"] for day in log["days"]] == [str(on(2)), str(on(3))]
    (later,), (earlier,) = (day["threads"] for day in log["days"])
    assert later["thread"] == earlier["thread"] and later["sessions"] == [week.id]
    (task,) = earlier["tasks"]
    assert task["request"] == {"text": "Move the Stripe webhooks onto a queue", "at": 1, "session": week.id}
    assert task["result"]["text"] == "The worker polls with SKIP LOCKED, keyed on the event's id."
    assert [(made["sha"], made["subject"]) for made in earlier["commits"]] == [("9f31c2e", "Add the worker")]
    assert [line["text"] for line in earlier["pull_requests"]] == [PULL]
    assert (earlier["open"], later["open"]["text"], later["commits"]) == (None, QUESTION, [])
    text = home.run("log", cwd=project).stdout
    assert text == log["text"] + "\n" and text.startswith(f"{on(2):%A} {on(2).day} ")
    assert "  - Committed: Add the worker (9f31c2e)\n" in text and f"  - Still open: {QUESTION}\n" in text
    assert not any(word in text for word in ("hello", "bot", "importer", "footer"))


def test_the_period_and_the_projects_are_chosen(home, project, week):
    def told(*options):
        return home.run("log", *options, cwd=project).stdout

    assert "footer" in told("--all", "--since", "yesterday") and "webhooks" not in told(
        "--all", "--since", "yesterday"
    )
    until = told("--since", "3 days ago", "--before", "2 days ago")
    assert "Add the worker" in until and "etries" not in until and "Still open" not in until
    assert "importer" in told("--before", "10 days ago")
    assert "The latest before it was on" in told("--since", "today")
    assert home.json("log", "--all", "--limit", "1")["more"]
    assert not call(home, "log", limit=10**30).more
    refused = home.run("log", "--since", "today", "--before", "yesterday")
    assert refused.returncode == 2 and "earlier than" in refused.stderr
    with pytest.raises(UsageError, match="not a date"):
        call(home, "log", since="whenever")


def test_a_thread_that_is_done_has_nothing_open(home, project, week):
    call(home, "finish_thread", week.id)
    assert "Still open" not in call(home, "log", project).text


def test_a_fork_does_not_repeat_its_origin(home, project):
    origin = home.claude(project, ago=ago(2)).prompt("Build the coupon form").edit("form.py")
    origin.run("git commit -am Form", "[main 1234abc] Form").reply("The form is built.")
    origin.fork(home.path).prompt("Validate the coupon's date too").edit("date.py").reply("It is validated.")
    text = call(home, "log", project).text
    assert (text.count("1234abc"), text.count("form is built"), text.count("It is validated")) == (1, 1, 1)


@pytest.mark.parametrize(
    "query", ["What did I do yesterday?", "what have we been working on since yesterday", "recap yesterday"]
)
def test_asking_what_was_done_gets_the_log(home, project, week, query):
    brief = call(home, "resume", query, project)
    assert (brief.outcome, brief.session) == ("log", None)
    assert "The footer is grey" in brief.text and "webhooks" not in brief.text


def test_the_commands_take_such_a_query_and_one_that_names_work_still_chooses(home, project, week):
    for command in ("resume", "search"):
        done = home.run(command, "what did I do in the past week", cwd=project)
        assert done.returncode == 0 and "footer" in done.stdout and "Add the worker" in done.stdout
    for query in ("what we did yesterday", "what did I do to the footer yesterday"):
        assert call(home, "resume", query, project).outcome != "log"


def test_excluded_projects_and_other_chats_are_left_out(home, project, week):
    in_chat(home, "telegram:7", "stranger", "Book a table at the harbour")
    home.configure(f'exclude = ["{home.path / "blog"}"]')
    text = call(home, "log").text
    assert "webhooks" in text and "footer" not in text and "harbour" not in text


def test_a_project_of_another_system_is_named_by_its_own_path(home):
    home.claude("C:\\code\\shop").prompt("Restyle the invoice footer").reply("It is grey.")
    assert "invoice footer" in call(home, "log", "C:\\code\\shop").text


def test_a_list_of_changes_is_told_by_something_of_each(home, project):
    report = "All tests pass.\n\n1. **Clamped the negative total** in `cart.py`\n   - detail\n2. Added a test"
    report += "\n\nStill to do:\n- Write the runbook"
    home.claude(project).prompt("Fix the total").edit("cart.py").reply(report)
    assert "  - Clamped the negative total; Added a test\n" in call(home, "log", project).text
