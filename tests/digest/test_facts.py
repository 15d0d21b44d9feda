"""The facts about commands that a next step rests on."""

import json

import pytest

from tests.support.repos import Repo

PASSED, FAILED = "=== 8 passed in 0.12s ===", "FAILED tests/test_cart.py::test_total\n1 failed in 0.1s"


@pytest.fixture
def repo(home):
    repo = Repo.create(home.path / "shop")
    repo.commit("Start", {"cart.py": "a", "old.py": "b", "lib/tax.py": "c"}, when=1_600_000_000)
    return repo


@pytest.fixture
def session(home, repo):
    return home.claude(repo).prompt("Fix the cart totals")


def checks(brief, kind):
    return [check for check in brief.checks if check.kind == kind]


def names(brief, repo):
    return sorted(file.path.removeprefix(f"{repo}/") for file in brief.files)


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("zz test", ""),
        ("./scripts/check.sh", ""),
        ("bin/ci", ""),
        ("script/test", ""),
        ("make ci", ""),
        ("corepack pnpm run test", ""),
        ("doppler run --project shop -- bun test", ""),
        ("./scripts/with-env pytest -q", ""),
        ("./go", PASSED),
        ("npm run check", " Test Files  6 passed (6)\n      Tests  229 passed (229)"),
        ("zz all | tail -3", " 18 pass\n 0 fail\nRan 18 tests across 1 file."),
    ],
)
def test_case_65_a_projects_own_runner_is_a_test_run(home, repo, session, command, output):
    session.run(command, output).reply("Fixed.")
    assert [check.detail[:12] for check in checks(home.brief(repo), "tests")] == ["tests passed"]


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("gh run view 7 --log", PASSED),
        ("cat ci.log", PASSED),
        ("cat ci.log; ./report", PASSED),
        ("docker logs ci", PASSED),
        ("createdb test", ""),
        ("npm ci", ""),
        ("pip install pytest", ""),
        ("./upload", "upload: 3 failed"),
    ],
)
def test_case_65_what_only_speaks_of_tests_is_no_test_run(home, repo, session, command, output):
    session.run(command, output).reply("Looked.")
    assert checks(home.brief(repo), "tests") == []


@pytest.mark.parametrize(
    ("first", "output", "status", "then"),
    [
        ("pytest tests/cart.py", "ERROR: file or directory not found: tests/cart.py", 4, "pytest tests/a.py"),
        ("npm test", "npm error enoent ENOENT: open '/shop/package.json'", 254, "cd web && npm test"),
        ("pytest --fast", "error: unrecognized arguments: --fast", 4, "pytest tests/a.py"),
        ("vitest run a.test.ts", "zsh: command not found: vitest", 127, "npm test -- a"),
        ("pytest", "ModuleNotFoundError: No module named 'cart'\n1 error in 0.1s", 2, "cd api && pytest"),
        ("pytest api/tests/a.py", FAILED, 1, "cd api && pytest tests/a.py"),
        ("pytest", FAILED, 1, "pytest --tb short -n auto"),
        ("./go", FAILED, 1, "./go"),
        ("npm run check", "Found 3 errors", 1, "npm run check"),
        ("npm run build && npx mocha a.js", "sh: 1: mocha: not found", 127, "npm test"),
    ],
)
def test_case_65_a_failure_that_was_put_right_is_not_open(home, repo, session, first, output, status, then):
    session.run(first, output, status)
    assert len(home.brief(repo).errors) == 1
    session.run(then, PASSED).reply("Fixed.")
    brief = home.brief(repo)
    assert brief.errors == []
    assert [check for check in brief.checks if "failed" in check.detail] == []


@pytest.mark.parametrize(
    "later",
    [
        [("cd web && pytest", PASSED, 0)],
        [("pytest tests/other.py", PASSED, 0)],
        [("pytest --fast", "error: unrecognized arguments: --fast", 4), ("pytest tests/other.py", PASSED, 0)],
        [("git stash", "Saved", 0), ("pytest", PASSED, 0), ("git stash pop", "Dropped", 0)],
    ],
)
def test_case_65_a_real_failure_stays_open(home, repo, session, later):
    session.edit("cart.py").run("pytest", FAILED, 1)
    for run in later:
        session.run(*run)
    session.reply("Done.")
    assert ["test_total" in error.text for error in home.brief(repo).errors] == [True]


def test_case_65_a_failure_without_the_sessions_edits_is_not_its_own(home, repo, session):
    session.edit("cart.py").run("pytest", PASSED).run("git stash && pytest; git stash pop", FAILED).reply(
        "Ok."
    )
    brief = home.brief(repo)
    assert (brief.errors, checks(brief, "tests")[0].detail[:12]) == ([], "tests passed")


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("msg.txt", "git commit -F msg.txt"),
        ("body.md", "gh pr create --title Fix --body-file body.md"),
        ("text.md", 'gh pr edit 7 --body "$(cat text.md)"'),
        ("pr-body.md", "ls"),
        (".git/COMMIT_EDITMSG", "ls"),
        ("tmp/try.py", "ls"),
        ("/tmp/try.py", "ls"),
        ("/var/folders/ab/cd/T/try.py", "ls"),
        ("/home/dev/.claude/plans/cart.md", "ls"),
    ],
)
def test_case_65_a_scratch_file_is_no_edit(home, repo, session, name, command):
    session.edit("cart.py").edit(name).run(command).reply("Done.")
    assert names(home.brief(repo), repo) == ["cart.py"]


def test_case_65_a_document_that_is_also_a_body_stays_an_edit(home, repo, session):
    session.edit("docs/plan.md").edit(".husky/commit-msg").run("gh pr create -F docs/plan.md").reply("Done.")
    assert names(home.brief(repo), repo) == [".husky/commit-msg", "docs/plan.md"]


@pytest.mark.parametrize(
    ("command", "output", "status"),
    [
        ("git commit -qam 'Fix totals' && git status", "nothing to commit, working tree clean", 0),
        ("git commit -qam 'Fix totals'; git status", "nothing to commit, working tree clean", 0),
        ("git commit -q -F - <<'EOF'\nFix totals\n\nWhy.\nEOF", "", 0),
        ("cat > m.txt <<EOF\nFix totals\nEOF\ngit commit -q -F m.txt", "", 0),
        ("git commit -q -m @'\nFix totals\n\nIt's why.\n'@", "", 0),
        ("python -m 'black' . && git commit -am 'Fix totals' | tail -1", " 1 file changed", 0),
        ("git commit -q -F m.txt && git log --oneline -1", "abc1234 Fix totals", 0),
        ("git commit -am 'Fix totals'", "Running hooks...[main abc1234] Fix totals", 0),
        ("git commit -qam 'Fix totals' && git push", "error: failed to push some refs", 1),
    ],
)
def test_case_65_a_quiet_commit_is_seen(home, repo, session, command, output, status):
    sha = repo.commit("Fix totals", {"cart.py": "fixed"}, when=session.edit("cart.py").time + 1)[:7]
    session.run(command, output.replace("abc1234", sha), status).reply("Committed.")
    brief = home.brief(repo)
    assert [check.verdict for check in brief.checks if sha in check.subject + check.detail] == ["holds"]
    assert "Fix totals" in brief.text


@pytest.mark.parametrize(
    "output", ["husky - pre-commit script failed (code 1)", "nothing to commit, working tree clean"]
)
def test_case_65_a_pipe_does_not_make_a_refused_commit(home, repo, session, output):
    session.edit("cart.py").run("git commit -am 'Fix totals' 2>&1 | tail -1", output).reply("Tried.")
    assert "Fix totals" not in home.brief(repo).text


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [("old.py", "new.py", "new.py"), ("old.py", "lib/", "lib/old.py"), ("lib", "core", "core")],
)
def test_case_65_git_mv_of_what_was_not_edited(home, repo, old, new, expected):
    repo.git("mv", old, new)
    home.claude(repo, ago=2).prompt("Rename the module").run(f"git mv {old} {new}").reply("Renamed.")
    brief = home.brief(repo)
    assert expected in names(brief, repo)
    assert any("uncommitted" in check.detail and expected in check.detail for check in brief.checks)


def test_case_65_a_job_that_ends_while_claude_works_is_not_left_running(home, repo, session):
    session.call("Bash", command="pytest").result("Command running in background with ID: b1")
    notice = "<task-notification><task-id>b1</task-id><summary>completed (exit code 0)</summary>"
    attachment = {"type": "queued_command", "commandMode": "task-notification", "prompt": notice}
    session.row("attachment", attachment=attachment).reply("They pass.")
    assert checks(home.brief(repo), "tests")[0].detail[:12] == "tests passed"


def printed(**result):
    return "Script completed\nOutput:\n" + json.dumps({"wall_time_seconds": 1, **result})


RUN = 'text(JSON.stringify(await tools.exec_command({cmd: "pytest"})))'


def at_once(codex):
    codex.script(RUN).result(printed(exit_code=0, output=PASSED))


def by_polling(codex):
    codex.script(RUN).result(printed(session_id=7, output=""))
    for result in (printed(session_id=7, output="."), printed(exit_code=0, output=PASSED)):
        codex.script('text(await tools.write_stdin({session_id: 7, chars: ""}))').result(result)


def by_waiting(codex):
    codex.script(RUN).result("Script running with cell ID 15\nOutput:\n")
    codex.call("wait", cell_id="15").result(printed(exit_code=0, output=PASSED))


def with_no_status(codex):
    codex.script('text((await tools.exec_command({cmd: "pytest"})).output)')
    codex.result(f"Script completed\nOutput:\n{PASSED}")


@pytest.mark.parametrize("run", [at_once, by_polling, by_waiting, with_no_status])
def test_case_65_a_command_in_a_codex_script_gets_its_result(home, repo, run):
    codex = home.codex(repo).prompt("Test the cart")
    run(codex)
    codex.reply("They pass.")
    brief = home.brief(repo)
    assert checks(brief, "tests")[0].detail[:12] == "tests passed"
    assert "left running" not in brief.text


@pytest.mark.parametrize(
    ("chars", "answer"),
    [("\x03", "Process exited with code 130\nOutput:\n^C"), ("", "write_stdin failed: Unknown process id 7")],
)
def test_case_65_a_codex_server_that_ended_is_neither_running_nor_failed(home, repo, chars, answer):
    codex = home.codex(repo).prompt("Try the cart").call("exec_command", cmd="npm run dev")
    codex.result("Process running with session ID 7\nOutput:\n")
    assert "left running" in home.brief(repo).text
    codex.call("write_stdin", session_id=7, chars=chars).result(answer).reply("It works.")
    brief = home.brief(repo)
    assert (brief.errors, "left running" in brief.text) == ([], False)
