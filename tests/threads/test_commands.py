"""`threads`, `thread` and `resume --thread`, as a user runs them."""

import json

import pytest

from holdover.cli import resume, terminal
from tests.support.threads import GOAL, QUESTION, two_threads


@pytest.fixture
def work(home, project):
    return two_threads(home, project)


def test_threads_are_listed_the_latest_first(home, project, work):
    footer, queue = home.json("threads", cwd=project)
    assert (footer["sessions"], footer["state"]) == ([work.other.id], "open")
    assert footer["question"]["text"] == QUESTION
    assert (queue["sessions"], queue["state"]) == ([work.first.id, work.second.id], "done")
    assert home.json("threads", "--open", "--cwd", project) == [footer]
    assert home.json("threads", "--all", "--limit", 1) == [footer]
    assert {each["thread"] for each in home.json("sessions", "--all")} == {footer["id"], queue["id"]}

    first, waits, last = home.run("threads", cwd=project).stdout.splitlines()
    assert first.startswith(f"{footer['id']}  open") and waits.startswith(f"  {QUESTION} Next:")
    assert last.startswith(f"{queue['id']}  done") and "2 sessions" in last and "Stripe" in last
    assert "--limit 0 lists all" in home.run("threads", "--limit", 1, cwd=project).stderr


def test_an_empty_list_says_where_else_to_look(home, work):
    done = home.run("threads", cwd=home.folder("blog"))
    assert (done.returncode, done.stdout) == (0, "")
    assert "no threads in this project; --all" in done.stderr


def test_each_correction_prints_the_thread_as_it_is_now(home, project, work):
    assert home.json("thread", "done", work.other.id[:8])["state"] == "done"
    assert home.json("thread", "reopen", work.other.id)["state"] == "open"
    assert (
        "Webhook queue (2 sessions)" in home.run("thread", "rename", work.first.id, "Webhook", "queue").stdout
    )
    assert len(home.json("thread", "join", work.other.id, work.second.id)["sessions"]) == 3
    assert home.json("thread", "split", work.other.id)["sessions"] == [work.other.id]


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["thread"], 2, "ACTION"),
        (["thread", "done", "t-0123456789"], 1, "no thread has the id"),
        (["thread", "done", "nonesuch"], 1, "no session has the id"),
        (["thread", "join", "t-0123456789"], 2, "at least two"),
        (["thread", "split", "t-0123456789"], 2, "name the session"),
        (["thread", "rename", "t-0123456789", " "], 2, "empty"),
        (["thread", "rename", "t-0123456789", "word " * 50], 2, "the limit is 200"),
        (["threads", "--limit", "-1"], 2, "limit"),
        (["resume", "--thread", "t-0123456789"], 1, "no thread has the id"),
        (["resume", "--thread", "a", "--agent", "codex"], 2, "a thread or an agent"),
        (["resume", "--thread", "a", "--session", "b"], 2, "not allowed with"),
    ],
)
def test_a_refusal_names_its_cause(home, arguments, status, words):
    done = home.run(*arguments, "--json")
    assert (done.returncode, done.stdout) == (status, "")
    assert words in done.stderr


def test_a_thread_is_resumed_by_any_id_before_any_sync(home, project, work):
    queue = home.json("threads", "--all")[1]["id"]
    ways = {
        ("--thread", queue): work.second,
        ("--thread", work.first.id[:8]): work.second,
        (queue.upper(),): work.second,
        (work.first.id[:8],): work.first,
    }
    for number, (arguments, session) in enumerate(ways.items()):
        new = {"HOLDOVER_HOME": str(home.path / f"store-{number}")}
        brief = home.json("resume", *arguments, cwd=home.folder("blog"), env=new)
        assert (brief["thread"]["id"], brief["session"]["id"]) == (queue, session.id)
        assert brief["goal"]["text"].startswith(GOAL[:20])


def test_the_library_reads_enough_for_an_id(home, project, work):
    queue = home.json("threads", "--all")[1]["id"]
    home.claude(project, ago=60).chat("Explain the cart")
    blog = home.folder("blog")
    home.claude(blog, ago=30).chat("Write a post")
    for number, named in enumerate(({"thread": queue}, {"query": queue}, {"query": work.second.id})):
        with home.library(HOLDOVER_HOME=str(home.path / f"store-{number}")) as holdover:
            holdover.sync_recent(blog, **named)
            assert holdover.resume(cwd=blog, **named).session.id == work.second.id


def test_a_short_whole_id_is_an_id_and_a_word_like_one_is_a_query(home, project):
    home.claude(project, id="run-17", ago=9000).chat("Fix the totals")
    shirts = home.claude(project).chat("List the t-shirts2026 collection")
    assert home.json("resume", "run-17")["session"]["id"] == "run-17"
    assert json.loads(home.run("resume", "t-shirts2026", "--json").stdout)["session"]["id"] == shirts.id


def test_an_excluded_project_has_no_threads(home, project, work):
    queue = home.json("threads", "--all")[1]["id"]
    home.configure(f'exclude = ["{project}"]')
    assert home.json("threads", "--all") == []
    for arguments in (["thread", "done", queue], ["resume", "--thread", queue], ["resume", queue]):
        assert home.run(*arguments).returncode == 1


@pytest.mark.parametrize("citation", ["#30", "6be7601b#30", "codex:run-1#30"])
def test_a_terminal_dims_the_whole_citation(monkeypatch, capsys, citation):
    monkeypatch.setattr(terminal, "is_terminal", lambda: True)
    monkeypatch.delenv("NO_COLOR", raising=False)
    resume.print_for_terminal(f"Queue\n  Dead end {'It fails. ' * 14}See #12  {citation}\n  Opened   PR #12")
    _, first, last, uncited = capsys.readouterr().out.splitlines()
    assert first.startswith("\x1b[31m  Dead end \x1b[0mIt fails.")
    assert last.endswith(f"See #12  \x1b[2m{citation}\x1b[0m")
    assert uncited.endswith("\x1b[0mPR #12")
