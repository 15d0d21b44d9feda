"""`why`: the work that changed a file, or wrote a line."""

import time

import pytest

from holdover import UsageError
from tests.support.threads import call

HOUR = 3600
CLAMP, ROUND = "total = max(total, 0)\n", "total = round(total, 2)\n"


def work(home, repo, asked, hours_ago, text, *, name="cart.py", subject=None, said="It is done."):
    """A session that edits a file and, given a subject, commits it."""
    session = home.claude(repo, ago=hours_ago * HOUR).prompt(f"New task: {asked}").edit(name)
    repo.write(name, text, when=session.time)
    if subject:
        sha = repo.commit(subject, when=session.time + 1)
        session.run(f"git commit -am '{subject}'", f"[main {sha[:7]}] {subject}")
    return session.reply(said)


@pytest.fixture
def cart(home, repo):
    said = (
        "The problem is that a coupon can be worth more than the cart holds. I tried capping the coupon,"
        " but it broke gift cards. In cart.py the total is now clamped at zero after all discounts."
    )
    clamp = work(
        home, repo, "stop negative totals", 9, f"total = 0\n{CLAMP}", subject="Clamp the total", said=said
    )
    rounding = work(home, repo, "round to cents", 5, f"total = 0\n{CLAMP}{ROUND}", subject="Round the total")
    return clamp, rounding


def sessions_of(home, repo, path):
    return [change.session.id for change in call(home, "why", path, cwd=repo).changes]


def test_a_file_has_its_threads_latest_first_with_request_reasons_dead_ends_and_commit(home, repo, cart):
    clamp, rounding = cart
    home.claude(repo, ago=HOUR).prompt("New task: read it").read("cart.py").edit("lib/cart.py").reply("Read.")
    latest, first = home.json("why", "cart.py", cwd=repo)["changes"]
    assert (latest["session"]["id"], first["session"]["id"]) == (rounding.id, clamp.id)
    (step,) = first["steps"]
    assert "stop negative totals" in step["request"]["text"]
    cause, change = (reason["text"] for reason in step["reasons"])
    assert "worth more than" in cause and "clamped at zero" in change
    assert ["gift cards" in line["text"] for line in first["dead_ends"]] == [True]
    assert [made["sha"] for made in first["commits"]] == [repo.git("rev-parse", "HEAD~1")]
    text = home.run("why", repo.path / "cart.py").stdout
    assert text.index("Round the total") < text.index("Clamp the total") and f"{clamp.id[:8]}#1" in text
    assert home.json("why", "cart.py", "--limit", "1", cwd=repo)["more"]


def test_a_line_leads_to_its_own_work_and_one_of_no_session_says_so(home, repo, cart):
    clamp, rounding = cart
    assert sessions_of(home, repo, "cart.py:2") == [clamp.id]
    assert sessions_of(home, repo, "./cart.py:3:7") == [rounding.id]
    old = call(home, "why", "cart.py", 1, cwd=repo)
    assert (old.changes, old.commit.subject) == ([], "Start") and "No session on record" in old.text
    assert "No session on record changed README.md." in call(home, "why", "README.md", cwd=repo).text


def test_a_rename_is_followed(home, repo, cart):
    clamp, rounding = cart
    repo.git("mv", "cart.py", "basket.py")
    repo.commit("Rename", when=time.time() - 3 * HOUR)
    work(home, repo, "start another cart", 1, "other = 1\n")
    assert sessions_of(home, repo, "basket.py:2") == [clamp.id]
    assert sessions_of(home, repo, "basket.py") == [rounding.id, clamp.id]


@pytest.mark.parametrize("message", ["Totals (#12)", "Totals\n\n* Clamp the total at zero", "rebase"])
def test_a_squash_and_a_rebase_are_followed(home, repo, message):
    repo.git("switch", "-qc", "clamp")
    clamp = work(
        home, repo, "stop negative totals", 9, f"total = 0\n{CLAMP}", subject="Clamp the total at zero"
    )
    clamp.run("gh pr create", "https://github.com/acme/shop/pull/12").reply("Opened.")
    repo.git("switch", "-q", "main")
    work(home, repo, "add a header", 5, "# Cart\n\n\ntotal = 0\n", subject="Add a header")
    if message == "rebase":
        repo.git("cherry-pick", "clamp")
    else:
        repo.git("merge", "-q", "--squash", "clamp")
        repo.commit(message)
    repo.git("branch", "-qD", "clamp")
    (change,) = call(home, "why", "cart.py:5", cwd=repo).changes
    assert (
        change.session.id == clamp.id
        and ("rebased" if message == "rebase" else "squashed") in change.evidence
    )
    assert [made.sha for made in change.commits] == [repo.git("rev-parse", "HEAD")]


def test_an_uncommitted_line_and_then_a_commit_by_hand(home, repo, cart):
    taxes = work(home, repo, "add the tax", 2, f"total = 0\n{CLAMP}{ROUND}total *= 1.2\n")
    loose = call(home, "why", "cart.py:4", cwd=repo)
    assert [change.session.id for change in loose.changes] == [taxes.id] and "not committed" in loose.text
    repo.git("config", "user.email", "test@example.com")
    repo.commit("Tax", when=time.time() - HOUR)
    (change,) = call(home, "why", "cart.py:4", cwd=repo).changes
    assert change.session.id == taxes.id and "no session records" in change.evidence
    repo.git("config", "user.email", "someone.else@example.com")
    assert sessions_of(home, repo, "cart.py:4") == []


def test_edits_in_a_worktree_and_by_a_command_count(home, repo):
    tree = repo.worktree(home.path / "code" / "shop-tax", "tax")
    beside = work(home, tree, "add the tax", 5, "total = 1\n")
    by_sed = (
        home.claude(repo, ago=HOUR)
        .prompt("New task: call it sum")
        .run("sed -i s/total/sum/ cart.py")
        .reply("Ok.")
    )
    home.claude(home.folder("other"), ago=HOUR).prompt("Another project's cart").edit("cart.py").reply("Ok.")
    assert sessions_of(home, repo, "cart.py") == [by_sed.id, beside.id]


def test_an_edit_that_other_work_committed_is_named_too(home, repo):
    clamp = work(home, repo, "stop negative totals", 9, CLAMP)
    rounding = work(home, repo, "round to cents", 5, CLAMP + ROUND, subject="Round the total")
    why = call(home, "why", "cart.py:1", cwd=repo)
    assert [change.session.id for change in why.changes] == [rounding.id, clamp.id]
    assert "cannot be told" in why.text


def test_a_line_written_in_a_merge_is_the_merges(home, repo):
    repo.git("switch", "-qc", "side")
    work(home, repo, "start at five", 9, "total = 5\n", subject="Five")
    repo.git("switch", "-q", "main")
    work(home, repo, "start at six", 7, "total = 6\n", subject="Six")
    repo.git("merge", "side", check=False)
    merge = work(home, repo, "settle the conflict", 5, "total = 11\n", subject="Merge side")
    assert sessions_of(home, repo, "cart.py:1") == [merge.id]


def test_an_uncommitted_line_is_not_another_worktrees(home, repo):
    work(home, repo.worktree(home.path / "code" / "shop-tax", "tax"), "add the tax", 0.01, "total = 1\n")
    repo.write("cart.py", "mine = 1\n")
    assert sessions_of(home, repo, "cart.py:1") == []


def test_a_shallow_clones_first_commit_is_not_blamed(home, repo, cart):
    why = call(home, "why", "cart.py:1", cwd=repo.clone(home.path / "thin", "--depth", "1"))
    assert why.commit is None and "shallow" in why.text


def test_a_name_alone_and_a_folder_with_no_git(home, project):
    session = home.claude(project).prompt("Add the totals").edit("src/cart.py").edit("a/x.py").edit("b/x.py")
    session.reply("Added.")
    assert sessions_of(home, project, "cart.py") == [session.id]
    assert "cannot be traced" in call(home, "why", "src/cart.py:3", cwd=project).text
    with pytest.raises(UsageError, match=r"a/x\.py or b/x\.py"):
        call(home, "why", "x.py", cwd=project)


@pytest.mark.parametrize(
    ("path", "cause"),
    [("cart.py:9", "only 1 line"), ("cart.py:0", "from 1"), (".", "folder"), ("", "name a file")],
)
def test_bad_input_names_its_cause(home, repo, path, cause):
    with pytest.raises(UsageError, match=cause):
        call(home, "why", path, cwd=repo)


def test_no_program_of_the_repository_is_run_and_a_missing_ignore_file_does_no_harm(home, repo, cart):
    mark = home.path / "ran"
    repo.write(".gitattributes", "*.py filter=spy diff=spy\n")
    for key in ("filter.spy.clean", "diff.spy.textconv"):
        repo.git("config", key, f"touch {mark}; cat")
    repo.git("config", "blame.ignoreRevsFile", ".git-blame-ignore-revs")
    assert sessions_of(home, repo, "cart.py:2") == [cart[0].id] and not mark.exists()


def test_an_excluded_project_tells_nothing(home, repo, cart):
    home.sync()
    home.configure(f'exclude = ["{repo}"]')
    why = call(home, "why", "cart.py:2", cwd=repo)
    assert (why.changes, why.commit) == ([], None) and "excluded" in why.text
