"""An error that was met before: what was tried, and what made it go away."""

import pytest

from holdover import faults
from tests.support.threads import call

ERROR = "OperationalError: prepared statement {} vanished behind pgbouncer (pid {})"
THEN = "2026-03-02T10:11:12Z /home/ana/shop/db.py:41: " + ERROR.format("_pg3_0", 4411)
NOW = "2026-03-09T08:00:01Z C:\\work\\shop\\db.py:57: " + ERROR.format("_pg3_7", 98)


def known(home, query=NOW, **options):
    return next((hit.known_error for hit in call(home, "search", query, **options) if hit.known_error), None)


def texts(lines):
    return [line.text for line in lines]


def test_what_was_tried_in_vain_and_what_made_it_go_away(home, project):
    session = (
        home.claude(project).prompt("Run the worker's tests").run("pytest tests/test_db.py", THEN, exit=1)
    )
    session.edit("pool.py").run("pytest tests/test_db.py", THEN, exit=1)
    session.reply("The problem is that the pooler hands each transaction to another connection.", "tool_use")
    session.edit("db.py").run("docker compose restart db").run("pytest", "8 passed").edit("README.md").reply(
        "Done."
    )
    found = known(home)
    assert (found.error.text, found.error.session) == (THEN, session.id)
    assert texts(found.tried) == ["Edited pool.py"]
    assert texts(found.fix) == ["Edited db.py", "Ran `docker compose restart db`"]
    assert "another connection" in found.cause.text and found.gone.text == "`pytest` then passed."
    assert home.run("search", NOW).stdout.startswith(found.text)


@pytest.mark.parametrize(
    "rerun", [None, ("pytest tests/test_cart.py", "3 passed"), ("pytest | tail", "1 failed")]
)
def test_no_fix_is_claimed_without_evidence(home, project, rerun):
    session = home.claude(project).prompt("Run the tests").run("pytest", THEN, exit=1).edit("pool.py")
    if rerun:
        session.run(*rerun)
    session.reply("That should do it.")
    found = known(home)
    assert (found.gone, found.fix, texts(found.tried)) == (None, [], ["Edited pool.py"])
    assert "Nothing on record" in found.text


def test_a_pasted_error_is_followed_over_sessions_to_the_users_word(home, project):
    home.claude(project, ago=9000).prompt(f"I get this:\n{THEN}").edit("pool.py").reply(
        "I raised the pool's size."
    )
    second = (
        home.codex(project, ago=5000)
        .prompt(f"still: {NOW}")
        .edit("db.py")
        .reply("Statements are unnamed now.")
    )
    second.chat("thanks, that fixed it")
    found = known(home)
    assert (texts(found.tried), texts(found.fix)) == (["Edited pool.py"], ["Edited db.py"])
    assert "that fixed it" in found.gone.text


def test_a_later_session_of_the_thread_may_put_it_right(home, project):
    home.claude(project, ago=9000).prompt("Fix the worker").run("pytest", THEN, exit=1).edit("pool.py")
    later = (
        home.claude(project, ago=5000).prompt("continue").edit("db.py").run("pytest", "8 passed").reply("Ok.")
    )
    assert known(home).gone.session == later.id


def test_source_code_and_the_agents_own_words_are_no_meeting(home, project):
    home.claude(project).prompt("Explain the errors").run("cat db.py", THEN).run("git diff", THEN).reply(THEN)
    assert known(home) is None


@pytest.mark.parametrize(
    "line",
    [
        "Error: Process completed with exit code 1.",
        "TypeError: Cannot read properties of undefined (reading 'rows')",
        "AttributeError: 'NoneType' object has no attribute 'group'",
        "Error: connect ECONNREFUSED 127.0.0.1:5432",
        "AssertionError: expected 200 to equal 500",
        "make: *** [Makefile:12: all] Error 2",
        'error: script "deploy:staging" exited with code 1',
        "npm ERR! code ELIFECYCLE",
        "fatal: not a git repository (or any of the parent directories): .git",
        "FileNotFoundError: [Errno 2] No such file or directory: '/tmp/x/y.csv'",
        "Traceback (most recent call last):",
        "Segmentation fault (core dumped)",
        "RecursionError: maximum recursion depth exceeded",
        "java.lang.NullPointerException: null",
        "thread 'main' panicked at src/main.rs:4:5:",
        "error: could not compile `shop` due to 2 previous errors",
        "AxiosError: Request failed with status code 404",
        "The checkout cannot load for guests, please fix the error",
    ],
)
def test_a_generic_error_is_not_looked_up(line):
    assert faults.find(line) == []


@pytest.mark.parametrize(
    ("pasted", "printed", "is_same"),
    [
        (
            "again: `ValueError: coupon ledger is sealed` - why?",
            "E   ValueError: coupon ledger is sealed",
            True,
        ),
        ("ModuleNotFoundError: No module named 'yaml'", "ModuleNotFoundError: No module named 'yaml'", True),
        ("ModuleNotFoundError: No module named 'yaml'", "ModuleNotFoundError: No module named 'lxml'", False),
        (
            "a/b.ts(3,1): error TS2304: Cannot find name 'cartTotal'.",
            "c.ts(9,9): error TS2304: Cannot find name 'cartTotal'.",
            True,
        ),
        ("./cart.go:3:1: undefined: couponLedger", "pkg/cart.go:88:4: undefined: couponLedger", True),
        (
            "[ERROR] shard 3 channel full after 12ms",
            "Mar 2 10:00:01 [ERROR] shard 17 channel full after 340ms",
            True,
        ),
        ("Error: ledger migration broke at coupons", "Error: ledger migration broke at invoices", False),
        ("sh: 1: wrangler: command not found", "bash: line 4: wrangler: command not found", True),
        ("sh: 1: wrangler: command not found", "sh: 1: vitest: command not found", False),
    ],
)
def test_paths_numbers_and_times_may_differ_but_not_names(pasted, printed, is_same):
    (fault,) = faults.find(pasted)
    assert fault.is_in(printed) == is_same


@pytest.mark.parametrize(
    ("form", "name", "other"),
    [
        ("ModuleNotFoundError: No module named '{}'", "psycopg2", "boto3"),
        ("ImportError: cannot import name 'Ledger' from '{}'", "shop.db", "shop.api"),
        ("error TS2307: Cannot find module '{}' or its type declarations.", "@acme/ledger", "zod/v4"),
        ('ERROR:  duplicate key value violates unique constraint "{}"', "users_email_key", "s3_files_key"),
        ("Error: the payment provider declined the card with status {}", "402", "500"),
        ("thread 'main' panicked at src/main.rs:4:5: the ledger is {}", "sealed", "unbalanced"),
    ],
)
def test_a_name_that_looks_like_a_path_or_a_number_tells_errors_apart(form, name, other):
    (fault,) = faults.find(form.format(name))
    assert fault.is_in(form.format(name)) and not fault.is_in(form.format(other))


@pytest.mark.parametrize("before", ["I get this error: ", "The build failed: ", "and so on " * 60])
def test_the_users_words_may_stand_before_it(before):
    error = "ValueError: coupon ledger is sealed"
    assert any(fault.is_in(error) for fault in faults.find(before + error))


def test_what_only_looks_like_a_pass_is_none(home):
    reruns = {
        "rehearsed": ("terraform apply", "terraform apply --help"),
        "collected": ("pytest", "pytest --collect-only"),
        "muffled": ("pytest", "pytest >/dev/null 2>&1 || true"),
        "beside": ("cd api && npm test", "cd web && npm test"),
        "stashed": ("pytest", "git stash && pytest; git stash pop"),
        "neighbour": ("docker compose up api", "docker compose up db"),
        "honest": ("cd api && npm test", "cd api && npm test"),
    }
    words = {"asked": "so it works now?", "hoped": "I hope that fixed it", "urged": "Go on until it works"}
    for name in (*reruns, *words):
        failed, rerun = reruns.get(name, ("pytest", None))
        session = home.claude(home.folder(name)).prompt("Do the work")
        session.run(failed, f"ValueError: {name} ledger is sealed", exit=1).edit("a.py")
        if rerun:
            session.run(rerun).reply("Ok.")
        else:
            session.reply("Changed.").chat(words[name])
    gone = [name for name in (*reruns, *words) if known(home, f"ValueError: {name} ledger is sealed").gone]
    assert gone == ["honest"]


def test_a_warning_counts_only_where_there_is_no_error():
    warning, error = "WARNING: the ledger plugin is experimental", "ValueError: coupon ledger is sealed"
    assert [fault.line for fault in faults.find(f"{warning}\n{error}")] == [error]
    assert [fault.line for fault in faults.find(warning)] == [warning]
