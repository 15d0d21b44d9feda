"""The next step is the first gate that is still shut."""

import pytest

PLAN = "# Move to Redis\n\n1. Add a Redis client\n2. Drop the file cache"


@pytest.fixture
def session(home, repo):
    return home.claude(repo, branch="main").prompt("Fix the negative cart total")


def edit(session, repo, name="cart.py"):
    session.edit(name)
    repo.write(name, f"changed at {session.time}\n", when=session.time)
    return session


def commit(session, repo):
    sha = repo.commit("Clamp the total", when=session.time + 1)
    return session.run('git commit -am "Clamp the total"', f"[main {sha[:7]}] Clamp the total")


def test_the_gates_fall_in_order(home, repo, session):
    def step():
        return home.brief(repo).next_step.text

    repo.publish(home.path / "origin.git")
    assert "got no reply" in step()
    edit(session, repo).todos(Add_a_test="pending").call("Bash", command="pytest -q")
    assert "`pytest -q` has no recorded result" in step()
    session.result("Exit code 1\nFAILED test_cart.py::test_zero", error=True).reply("Clamp, or raise?")
    assert step() == "Answer the question. Then: Fix the failure of `pytest -q`."
    session.chat("Clamp", "I will clamp.")
    assert step() == "Fix the failure of `pytest -q`."
    edit(session, repo).reply("Clamped.")
    assert step().startswith("Run `pytest -q` again")
    session.run("pytest -q", "3 passed").reply("It passes.")
    assert step() == "Add a test"
    edit(session, repo).todos(Add_a_test="completed").reply("Added.")
    assert step().startswith("Run `pytest -q`, then commit: it has not run since the edits to cart.py")
    session.run("pytest -q", "4 passed").reply("It passes.")
    assert step() == "Commit the changes to cart.py."
    commit(session, repo).reply("Committed.")
    assert step().startswith("Push: 1 of")
    repo.git("push", "-q")
    assert step().startswith("The work looks finished")
    assert "tests passed" in step()


def test_a_commit_made_since_passes_the_gate(home, repo, session):
    edit(session, repo).reply("Clamped.")
    repo.commit("By hand")
    assert home.brief(repo).next_step.text.startswith("The work looks finished")


@pytest.mark.parametrize("said", [None, "no, keep the file cache and only add a lock"])
def test_case_16_a_rejected_plan_is_no_next_step(home, repo, session, said):
    session.call("ExitPlanMode", plan=PLAN).reject(said)
    brief = home.brief(repo)
    assert "Redis" not in brief.next_step.text + str(brief.todos) + str(brief.decisions) + brief.session.title
    assert (said or "not approved") in brief.next_step.text


def test_a_plan_that_waits_is_the_next_step(home, repo, session):
    session.call("ExitPlanMode", plan=PLAN)
    brief = home.brief(repo)
    assert brief.next_step.text.startswith("Approve or reject the plan")
    assert "Move to Redis (waiting for approval)" in brief.text


def test_case_17_a_request_that_met_the_limit_is_the_next_step(home, repo, session):
    session.todos(Tidy_up="pending").reply("Fixed. Shall I go on?").prompt("Now add gift cards").api_error()
    brief = home.brief(repo)
    assert (brief.question, brief.session.ending, brief.next_step.at) == (
        None,
        "limit",
        brief.last_request.at,
    )
    assert "Now add gift cards" in brief.next_step.text
    assert "usage limit" in brief.next_step.text
    assert "--in AGENT" in brief.text


def test_the_users_last_words_outrank_the_list(home, repo, session):
    session.todos(Rewrite_the_docs="pending").reply("Fixed.").chat(
        "Skip the docs, we are good", "Leaving them."
    )
    assert "docs" not in home.brief(repo).next_step.text


def test_case_18_instructions_and_edits_survive_a_compaction(home, repo, session):
    session.reply("On it.").chat("Also fix the tax. Never change the public API.")
    for number in range(40):
        session.chat(f"Now fix rounding case number {number} in the totals")
    edit(session, repo, "tax.py").compact("Rounding is fixed.\n\nPending Tasks:\n- Update the changelog")
    brief = home.brief(repo)
    assert [line.text for line in brief.instructions] == ["Never change the public API."]
    assert "Never change the public API." in brief.text
    assert "tax.py" in brief.text
    assert [todo.text for todo in brief.todos] == ["Update the changelog"]
    session.chat("Finish up", "The changelog is updated.")
    assert home.brief(repo).todos == []


@pytest.mark.parametrize(
    ("failed", "later", "output", "still_open"),
    [
        ("pytest -q", "pytest -q", "", False),
        ("pytest tests/test_cart.py::test_zero", "uv run pytest", "", False),
        ("go test ./cart -run TestZero", "make test", "", False),
        ("cd api && npm test", "cd web && npm test", "", True),
        ("docker compose run --rm web pytest", "docker compose down", "", True),
        ("yarn workspace api test", "yarn install", "", True),
        ("cd web && npm test", "cd web && npm test 2>&1 | tail -5", "Tests: 9 passed", False),
        ("pytest tests/test_cart.py", "pytest tests/test_tax.py", "", True),
        ("pytest -q", "pytest tests/test_tax.py", "", True),
        ("pytest -q", "npm test", "", True),
        ("pytest -q", "ruff check", "", True),
        ("pytest -q", "pytest -q | tail -3", "1 failed, 2 passed", True),
        ("pytest -q", "pytest -q > out.txt; echo done", "done", True),
        ("grep -rn price .", "ls", "", False),
        ("python migrate.py", "python migrate.py --force", "", False),
        ("git push", "git status", "", True),
    ],
)
def test_case_19_a_failure_is_open_until_something_covers_it(
    home, repo, session, failed, later, output, still_open
):
    session.run(failed, "FAILED somewhere", exit=1).run(later, output).reply("That is how it stands.")
    assert bool(home.brief(repo).errors) == still_open


def test_case_20_a_file_that_is_gone_is_named_and_not_to_be_committed(home, repo, session):
    edit(session, repo, "draft.py").reply("Drafted.")
    (repo.path / "draft.py").unlink()
    brief = home.brief(repo)
    assert [file.now for file in brief.files] == ["deleted"]
    assert "gone: draft.py" in brief.text
    assert "ommit" not in brief.next_step.text


def test_a_file_that_the_session_removed_is_no_loss(home, repo, session):
    session.edit("scratch.py").run("rm scratch.py").reply("Nothing needed changing.")
    brief = home.brief(repo)
    assert [check for check in brief.checks if check.verdict == "changed"] == []
    assert brief.next_step.text.startswith("The work looks finished")


def test_a_merge_in_progress_is_a_gate(home, repo, session):
    session.reply("Nothing to do.")
    repo.git("switch", "-qc", "other")
    repo.commit("Theirs", {"cart.py": "theirs"})
    repo.git("switch", "-q", "main")
    repo.commit("Ours", {"cart.py": "ours"})
    repo.git("merge", "other", check=False)
    assert "merge that is in progress" in home.brief(repo).next_step.text


def test_a_typed_exit_is_not_a_request(home, repo, session):
    session.reply("Clamp, or raise?").prompt("exit").interrupt()
    brief = home.brief(repo)
    assert (brief.question.text, brief.last_request.text) == (
        "Clamp, or raise?",
        "Fix the negative cart total",
    )
