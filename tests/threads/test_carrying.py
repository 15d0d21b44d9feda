"""What a thread's brief holds of its earlier sessions, and its next step."""

import pytest

DAY = 86400
GOAL = "Move Stripe webhooks onto a queue so p99 is under 200ms."
DEAD_END = "LISTEN/NOTIFY does not work through pgbouncer."
DECISION = "I decided to poll with SKIP LOCKED."
PUSHED = "[main 1a2b3c4] Add the worker"


def begin(home, project, constraint="Don't change the payments table.", ago=4 * DAY):
    first = (
        home.claude(project, ago=ago).prompt(GOAL).reply("Looking.").prompt(constraint).edit("src/queue.py")
    )
    first.todos(Add_the_worker="pending", Dead_letter_table="pending", Write_the_runbook="pending")
    return first.reply(f"{DEAD_END} {DECISION}")


@pytest.mark.parametrize("constraint", ["Don't change the payments table.", "Таблицу payments не трогай."])
def test_case_60_the_fifth_session_is_told_what_the_first_one_was(home, project, constraint):
    first = begin(home, project, constraint)
    first.compact("The user wants a queue.").prompt("go on").edit("src/queue.py").reply("The table is there.")
    second = home.codex(project, ago=3 * DAY).prompt("continue").edit("src/worker.py")
    second.reply("Added the worker, keyed on event.id.")
    side = home.claude(project, ago=2 * DAY).chat("What does git rerere do?", "It replays resolutions.")
    fourth = home.claude(project, ago=DAY).prompt("go on").edit("src/retry.py")
    fourth.reply("Retries back off now. Should failed jobs be retried forever?")

    brief = home.brief(project)
    assert brief.thread.sessions == [first.id, second.id, fourth.id]
    assert (brief.session.id, brief.session.thread) == (fourth.id, brief.thread.id)
    assert brief.text.splitlines()[1].startswith("  Should failed jobs be retried forever?")
    for words in (
        GOAL,
        constraint,
        DEAD_END,
        DECISION,
        "Dead letter table; Write the runbook",
        "keyed on event.id",
    ):
        assert words in brief.text
    assert "Add the worker" not in brief.text and side.id[:8] not in brief.text
    assert f"{GOAL}  {first.id[:8]}#1" in brief.text
    for line in (brief.goal, *brief.instructions, *brief.decisions, *brief.dead_ends, brief.question):
        assert line.text in home.library().show(line.session, line.at, around=0).events[0].text


def test_a_session_is_briefed_with_what_its_thread_held_until_then(home, project):
    first = begin(home, project)
    second = home.claude(project, ago=2 * DAY).prompt("continue").edit("a.py").reply("The first half is in.")
    third = home.claude(project).prompt("Continue. ").edit("b.py").reply("The second half is in.")
    brief = home.brief(session=second.id)
    assert (brief.goal.session, brief.session.id) == (first.id, second.id)
    assert "second half" not in brief.text
    assert brief.next_step.text.startswith(f"Go on from session {third.id[:8]}")
    assert (
        home.brief(thread=first.id).session.id == home.brief(query="Stripe webhooks").session.id == third.id
    )


def test_a_long_thread_keeps_its_first_constraint(home, project):
    begin(home, project, ago=40 * 3600)
    for number in range(30):
        session = home.claude(project, ago=(35 - number) * 3600).prompt("continue").edit(f"part_{number}.py")
        session.prompt(f"Never log the field number_{number}.").reply("Fine.")
    brief = home.brief(project)
    assert len(brief.thread.sessions) == 31
    assert all(words in brief.text for words in (GOAL, "payments table", "number_29", DEAD_END))


def test_a_ban_ends_when_a_later_session_lifts_it(home, project):
    begin(home, project, "Don't push yet. Never touch tax.py.")
    later = home.claude(project).prompt("continue").edit("a.py").reply("It is in.")
    assert len(home.brief(project).instructions) == 2
    later.chat("You can push now.")
    assert [line.text for line in home.brief(project).instructions] == ["Never touch tax.py."]


def test_a_summarys_lists_outlast_it_and_are_told_once(home, project):
    first = home.claude(project, ago=DAY).prompt(GOAL).edit("queue.py")
    first.compact(
        "Key decisions:\n- One table for all jobs\n\nDead ends:\n- Redis streams (no persistence here)"
    )
    first.reply(f"The table is there. {DEAD_END}")
    home.claude(project).prompt("continue").edit("worker.py").reply("The worker is in.")
    brief = home.brief(project)
    assert [line.text for line in brief.decisions] == ["One table for all jobs"]
    assert [line.text for line in brief.dead_ends] == ["Redis streams (no persistence here)", DEAD_END]
    assert brief.text.count(DEAD_END) == 1


def test_a_failure_that_the_agent_explained_is_no_step(home, project):
    session = home.claude(project).prompt("Clamp the total").edit("cart.py")
    session.run("pytest", "FAILED test_mail.py::test_send\n1 failed", exit=1)
    session.reply("That failure is pre-existing.", stop="tool_use").read("cart.py").reply("It is clamped.")
    brief = home.brief(project)
    assert (brief.thread.state, len(brief.errors)) == ("done", 1)
    assert "Failed" not in brief.text


def test_a_fix_that_did_not_help_is_told_as_such(home, project):
    session = (
        home.claude(project)
        .prompt("The export hangs")
        .edit("pool.py")
        .reply("I raised the pool's size to 50.")
    )
    session.prompt("It still hangs").edit("lock.py").reply("The lock is released now.")
    assert "In vain  I raised the pool's size to 50." in home.brief(project).text


@pytest.mark.parametrize(
    ("reply", "step"),
    [
        ("Step 1 is committed. Remaining: - [ ] retries - [ ] runbook", "retries"),
        ("Step 1 is committed.\n\nRemaining:\n- [x] worker\n- [ ] retries\n- [ ] runbook", "retries"),
        (
            "Step 1 is in.\n\n**Still to do**\n1. Retries with back-off\n2. The runbook",
            "Retries with back-off",
        ),
        ("I could not find the cause. Next I would look at the pool.", "Next I would look at the pool."),
    ],
)
def test_case_63_what_the_last_words_leave_is_the_next_step(home, project, reply, step):
    home.claude(project).prompt("Move the webhooks").edit("a.py").run("git commit -am x", PUSHED).reply(reply)
    brief = home.brief(project)
    assert (brief.next_step.text, brief.thread.state) == (step, "open")


@pytest.mark.parametrize(
    "reply",
    [
        "It is in. Remaining: none.",
        "It is in.\n\nNext steps:\n1. Deploy it",
        "It is in. If you want, I can add docs.",
    ],
)
def test_an_offer_or_a_suggestion_opens_nothing(home, project, reply):
    home.claude(project).prompt("Move the webhooks").edit("a.py").reply(reply)
    assert home.brief(project).thread.state == "done"
    assert home.sessions(project, open=True) == []


def asks_to_commit(home, repo):
    repo.write("cart.py", "total = 1\n", when=home.claude(repo, ago=7200).time + 3)
    session = home.claude(repo, branch="main", ago=7200).prompt("Clamp the total").edit("cart.py")
    return session.reply("It is clamped. Want me to commit this?")


def waiting(home, repo):
    return [(loop.id, loop.need) for loop in home.sessions(repo, open=True)]


def test_case_64_an_offer_to_commit_closes_with_that_commit_and_no_other(home, repo):
    session = asks_to_commit(home, repo)
    repo.write("README.md", "# The shop\n")
    repo.git("commit", "-m", "Reword", "README.md")
    assert waiting(home, repo) == [(session.id, "question")]
    repo.git("commit", "-am", "Clamp")
    assert waiting(home, repo) == []
    assert home.brief(repo).question is None


@pytest.mark.parametrize("edited", ["credit.py", None])
def test_case_64_a_later_session_answers_the_question(home, project, edited):
    asking = home.claude(project, ago=DAY).prompt("Clamp the total").edit("cart.py")
    asking.reply("Should the rest of a coupon be kept as store credit, or be lost?")
    later = home.codex(project).prompt("Keep it as store credit")
    (later.edit(edited) if edited else later).reply("It is kept.")
    assert waiting(home, project) == []
    assert home.brief(project).thread.sessions == [asking.id, later.id]


@pytest.mark.parametrize("branch", ["main", "fix/total"])
def test_case_64_other_work_closes_nothing(home, project, branch):
    asking = home.claude(project, branch=branch, ago=DAY).prompt("Clamp the total").edit("cart.py")
    asking.reply("Should the rest of a coupon be kept as store credit?")
    home.claude(project, branch=branch, ago=7200).prompt("Sort the imports by name").edit("cart.py").reply(
        "Sorted."
    )
    home.claude(project, branch=branch).prompt("continue").run("git status").reply("Nothing has changed.")
    (loop,) = home.sessions(project, open=True)
    assert (loop.question.session, loop.need) == (asking.id, "question")


def test_case_65_a_document_needs_no_test(home, repo):
    session = home.claude(repo, branch="main").prompt("Reword the guide").run("pytest", "3 passed")
    repo.write("README.md", "# The shop\n", when=session.edit("README.md").reply("Reworded.").time - 1)
    assert home.brief(repo).next_step.text == "Commit the changes to README.md."


def test_case_65_escape_after_a_finished_answer_stops_nothing(home, project):
    home.claude(project).chat("Explain the cache", "It keeps totals for a minute.").interrupt()
    brief = home.brief(project)
    assert (brief.session.ending, brief.thread.state) == ("done", "done")


@pytest.mark.parametrize("said", ["I'll do the merging.", "Don't push until I've reviewed."])
def test_case_65_no_step_goes_against_the_user(home, repo, tmp_path, said):
    repo.git("remote", "add", "origin", tmp_path / "origin")
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    home.claude(repo, branch="main", ago=DAY).prompt(f"Clamp the total. {said}").edit("cart.py").reply(
        "Begun."
    )
    later = home.claude(repo, branch="main").prompt("continue").edit("cart.py")
    sha = repo.commit("Clamp", {"cart.py": "total = 1\n"}, when=later.time + 1)
    later.run("git commit -am Clamp", f"[main {sha[:7]}] Clamp").reply("Committed.")
    brief = home.brief(repo)
    assert "not pushed" in brief.text
    assert brief.next_step.text.startswith("The work looks finished")


def test_no_step_of_its_own_without_the_folder(home):
    home.claude("/nowhere/shop").prompt("Clamp the total").run("pytest", "3 passed").edit("cart.py").reply(
        "Clamped."
    )
    assert home.brief().next_step.text.startswith("None was named: the latest request was answered.")
    assert home.sessions(open=True) == []


def test_what_an_earlier_session_left_uncommitted_still_waits(home, repo):
    asks_to_commit(home, repo)
    later = (
        home.claude(repo, branch="main")
        .prompt("Review the changes")
        .read("cart.py")
        .reply("They look right.")
    )
    assert waiting(home, repo) == [(later.id, "uncommitted")]
    assert home.brief(repo).next_step.text == "Commit the changes to cart.py."


@pytest.mark.parametrize(
    ("reply", "step"),
    [
        ("No luck so far. My best guess is the pool, so that's where I'd dig next.", "the pool"),
        ("Fixed the lock. I haven't gotten to the retries yet.", "the retries"),
        ("The lock is fixed; the retries still need doing.", "the retries"),
        ("Причину не нашёл. Дальше посмотрю пул соединений.", "пул соединений"),
        ("没找到原因。下一步检查连接池。", "连接池"),
        ("Nie znalazłem przyczyny.", "None was named"),
    ],
)
def test_committed_work_is_not_called_finished_unless_its_reply_says_so(home, repo, reply, step):
    session = home.claude(repo, branch="main").prompt("Fix the hang").edit("cart.py")
    repo.commit("Try a lock", {"cart.py": "total = 2\n"}, when=session.time + 1)
    session.reply(reply)
    told = home.brief(repo).next_step.text
    assert step in told and "finished" not in told


def with_two_items(home, project):
    session = home.claude(project, ago=DAY).prompt(GOAL).edit("worker.py")
    return session.reply("The worker is in.\n\nRemaining:\n- [ ] retries\n- [ ] runbook")


def test_an_item_outlasts_a_detour_and_a_mention(home, project):
    first = with_two_items(home, project)
    first.prompt("you can change the orders table if you need to").edit("orders.py").reply("OK.")
    later = home.claude(project).prompt("continue").edit("flags.py")
    later.reply("I added a flag that the retries will use later. I read the runbook template.")
    assert "retries; runbook" in home.brief(project).text.partition("To do")[2]


def test_an_item_that_the_user_calls_off_waits_no_more(home, project):
    with_two_items(home, project).prompt("skip the runbook, ops will write that").reply("OK.")
    home.claude(project).prompt("continue").edit("retry.py").reply("Implemented retries.")
    brief = home.brief(project)
    assert "runbook" not in brief.next_step.text and "Remaining" not in brief.text
    assert home.sessions(open=True) == []


def test_a_later_decision_on_the_same_things_replaces_the_earlier_one(home, project):
    begin(home, project)
    later = home.claude(project).prompt("continue").edit("src/queue.py")
    later.reply("Polling with SKIP LOCKED was too slow, so I took it out and switched to SQS.")
    assert [line.session for line in home.brief(project).decisions] == [later.id]


def test_an_offer_of_an_extra_is_told_but_waits_for_nobody(home, project):
    home.claude(project).prompt("Fix the hang").edit("a.py").reply("Fixed. Want me to also add a metric?")
    assert home.brief(project).question.text == "Want me to also add a metric?"
    assert home.sessions(open=True) == []
