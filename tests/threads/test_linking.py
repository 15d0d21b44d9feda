"""Which sessions are one thread."""

import random

import pytest

from holdover.store import linker
from tests.support.repos import Repo

HOUR, DAY = 3600, 86400


def work(home, cwd, prompt, edited, ago, branch="main", reply="It is in."):
    return home.claude(cwd, branch=branch, ago=ago).prompt(prompt).edit(edited).reply(reply)


def grouped(home):
    with home.library() as holdover:
        holdover.sync()
        return sorted(thread.sessions for thread in holdover.threads())


@pytest.mark.parametrize(
    ("before", "opening"),
    [
        ("Write docs/plans/queue.md", "Do step 2 of docs/plans/queue.md"),
        ("Review https://github.com/acme/shop/pull/412", "Are there new remarks on PR #412?"),
        ("Start on SHOP-77", "SHOP-77 needs a migration too"),
        ("Start on SHOP-77", "QA bounced shop-77"),
        (
            "It fails: KeyError: missing tenant header in upstream call",
            "KeyError: missing tenant header in upstream call",
        ),
    ],
)
def test_an_opening_that_points_finds_the_thread_however_old(home, project, before, opening):
    old = work(home, project, before, "a.py", 90 * DAY)
    for number in range(35):
        work(
            home,
            project,
            f"Task{'abcdefg'[number % 7] * 3} {'vwxyz'[number // 7] * 4}",
            f"{number}.py",
            (50 - number) * DAY,
        )
    new = work(home, project, opening, "b.py", HOUR)
    assert [old.id, new.id] in grouped(home)


@pytest.mark.parametrize(
    ("opening", "joins"),
    [
        *(
            (bare, True)
            for bare in ("continue", "commit it", "fix the review comments", "продолжай", "/gsd:execute 3")
        ),
        ("The invoice export still drops the last row", True),
        ("`invoice export` prints a warning about an old date format on my other laptop", True),
        ("sorry, my laptop died. go ahead", True),
        ("lets wrap this up", True),
        ("/spec:verify", True),
        ("/spec:new", False),
        ("Add a dark mode to the settings page", False),
        ("Sort the imports in export.py", False),
        ("New task: the invoice export needs a rewrite", False),
        ("Fix the comments on PR #9", False),
    ],
)
def test_what_an_opening_takes_up(home, project, opening, joins):
    first = work(
        home, project, "Add an invoice export", "export.py", 2 * HOUR, reply="It is in. Then /gsd:execute 3"
    )
    second = work(home, project, opening, "export.py", HOUR)
    assert ([first.id, second.id] in grouped(home)) == joins


@pytest.mark.parametrize(
    ("before", "opening"),
    [
        ("Do the gift cards item from ROADMAP.md", "Do the sitemap item from ROADMAP.md"),
        ("Use BCP-47 in the nightly job", "The help page should mention BCP-47"),
        (
            "The cart: TypeError: Cannot read properties of undefined (reading 'map')",
            "The audit log: TypeError: Cannot read properties of undefined (reading 'map')",
        ),
    ],
)
def test_what_any_work_may_name_joins_nothing(home, project, before, opening):
    work(home, project, before, "a.py", 20 * HOUR)
    work(home, project, opening, "b.py", HOUR)
    assert len(grouped(home)) == 2


def test_an_opening_that_names_an_open_item_takes_up_its_thread(home, project):
    first = work(home, project, "Add a queue", "a.py", 5 * DAY, reply="Remaining:\n- retries\n- runbook")
    work(home, project, "Add a favicon", "index.html", DAY)
    third = work(home, project, "now the retries", "b.py", HOUR)
    assert [first.id, third.id] in grouped(home)


@pytest.mark.parametrize(
    ("branch", "joins"),
    [("feat/csv", True), ("export", True), ("anna", False), ("main", False), ("hotfix", False)],
)
def test_only_a_branch_that_was_made_for_a_task_is_evidence(home, project, branch, joins):
    first = work(home, project, "Add the export", "export.py", 3 * DAY, branch)
    second = work(home, project, "Quote every comma", "quoting.py", HOUR, branch)
    assert ([first.id, second.id] in grouped(home)) == joins


def test_a_branch_that_holds_many_tasks_stops_being_evidence(home, project):
    for number, subject in enumerate(
        ("paging", "caching", "tracing", "billing", "theming", "mailing", "seeding")
    ):
        last = work(home, project, f"Add {subject}", f"{subject}.py", (60 - 8 * number) * DAY, "dana/dev")
    assert [last.id] in grouped(home)


def test_a_script_and_another_project_stay_apart(home, project):
    first = work(home, project, "Add the export", "export.py", 3 * HOUR)
    home.claude(project, headless=True, ago=2 * HOUR).prompt("continue").edit("export.py").reply("Done.")
    work(home, home.folder("code/blog"), "continue", "post.md", 2 * HOUR)
    last = work(home, project, "continue", "export.py", HOUR)
    assert [first.id, last.id] in grouped(home)


def test_the_order_of_reading_makes_no_difference(home, project):
    openings = ("Add the export", "continue", "Start on SHOP-7", "commit it", "Add paging", "Back to SHOP-7")
    sessions = [work(home, project, text, f"{n}.py", (9 - n) * HOUR) for n, text in enumerate(openings)]
    expected = sorted([sessions[n].id for n in group] for group in ((0, 1), (2, 3, 5), (4,)))
    for seed in range(4):
        with home.library(HOLDOVER_HOME=str(home.path / f"store{seed}")) as holdover:
            for session in random.Random(seed).sample(sessions, len(sessions)):
                holdover.sync(session.path)
            assert sorted(thread.sessions for thread in holdover.threads()) == expected


def test_case_61_switching_back_to_a_branch_gives_its_work(home, repo):
    csv = work(home, repo, "Add the export", "export.py", DAY, "feat/csv", "Commas or tabs?")
    login = work(home, repo, "Fix the login", "login.py", HOUR, "fix/login", "Lock after five tries?")
    repo.git("checkout", "-b", "fix/login")
    assert home.brief(repo).session.id == login.id
    repo.git("checkout", "-b", "feat/csv")
    brief = home.brief(repo)
    assert (brief.outcome, brief.session.id) == ("found", csv.id)
    assert [session.id for session in brief.candidates] == [login.id]


def test_case_61_a_new_worktree_gets_no_other_worktrees_task(home, repo):
    work(home, repo, "Add the export", "export.py", HOUR, "feat/csv", "Commas or tabs?")
    repo.git("worktree", "add", "-b", "fix/login", home.path / "login")
    brief = home.brief(Repo(home.path / "login"))
    assert brief.outcome == "elsewhere"
    assert brief.text.startswith("No session was on this branch.")


def test_a_side_question_displaces_no_work(home, project):
    first = work(home, project, "Add the export", "export.py", 2 * HOUR)
    home.claude(project).chat("How do I undo a rebase?", "With the reflog.")
    brief = home.brief(project)
    assert brief.session.id == first.id
    assert "it only answered a question" in brief.text


def test_what_another_reader_linked_in_the_meantime_is_not_linked_again(home, project, monkeypatch):
    session = work(home, project, "Start on SHOP-77", "a.py", HOUR)
    linked, link = [], linker._link

    def counting(db, due, known):
        linked.extend(due)
        link(db, due, known)

    with home.library() as slow, home.library() as quick:
        slow.sync()
        db = slow.context.db
        db.run("INSERT OR IGNORE INTO threads_due SELECT number FROM sessions")
        writing = db.writing

        def overtaken():
            linker.catch_up(quick.context.db)
            return writing()

        with monkeypatch.context() as patch:
            patch.setattr(linker, "_link", counting)
            patch.setattr(db, "writing", overtaken)
            linker.catch_up(db)
    assert len(linked) == 1
    assert grouped(home) == [[session.id]]
