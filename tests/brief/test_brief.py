import http.server
import json
import socket
import sys
import threading

import pytest

from holdover import Brief

KEYS = """outcome session candidates question goal last_request result next_step instructions decisions errors
todos files commands checks related memories flags notes behind text"""


@pytest.fixture
def busy(home, repo):
    session = home.claude(repo, branch="main").prompt("Checkout shows a negative total. Never touch tax.py.")
    for number in range(30):
        session.read(f"shop/models/model_{number}.py").edit(f"shop/views/view_{number}.py")
    session.run("pytest -q", "FAILED test_cart.py::test_zero - assert -5 == 0", exit=1)
    session.reply("I chose to clamp in Cart.total, not in the template.").prompt(
        "Fine. Now look at coupons too."
    )
    session.todos(Add_a_test="pending", Note_the_fix="pending")
    return session.reply(
        "Coupons are clamped too.\n\nWhat about the rest of a coupon?\n\n1. Keep it\n2. Lose it"
    )


def test_every_key_is_always_there(home, project, busy):
    for folder in (project, home.folder("code/shop-api")):
        assert set(KEYS.split()) <= set(home.json("resume", cwd=folder))
    busy.path.unlink()
    nothing = home.json("resume", env={"HOLDOVER_HOME": str(home.path / "new")})
    assert nothing == Brief("none", text=nothing["text"]).to_dict()


def test_the_question_leads_and_each_line_cites_its_event(home, repo, busy):
    brief = home.brief(repo)
    assert brief.text.splitlines()[1:4] == [
        f"  What about the rest of a coupon?  #{brief.question.at}",
        "  - Keep it",
        "  - Lose it",
    ]
    events = {event.at: event.text for event in home.events(busy.id)}
    lines = [brief.question, brief.goal, brief.last_request, brief.result]
    lines += [*brief.instructions, *brief.decisions, *brief.errors, *brief.todos]
    assert len(lines) == 9
    assert all(part in events[line.at] for line in lines for part in line.text.split(" … "))


@pytest.mark.parametrize("budget", [1, 5, 20, 40, 60, 100, 150, 250, 600])
def test_the_text_keeps_to_its_budget_and_the_fields_stay_whole(home, repo, busy, budget):
    brief = home.brief(repo, budget=budget)
    assert 0 < len(brief.text) <= 4 * budget
    assert len(brief.files) == 30
    if budget >= 60:
        assert "What about the rest of a coupon?" in brief.text
        assert "Next step?" in brief.text
    if 60 <= budget <= 150:
        assert "left out" in brief.text.lower()


def test_folders_are_not_repeated(home, repo, busy):
    (row,) = [line for line in home.brief(repo).text.splitlines() if line.startswith("  Edited")]
    assert row.count("shop/views/") == 1
    assert "view_29.py" in row


@pytest.mark.parametrize(
    ("reply", "answer", "context"),
    [
        ("Open items:\n\n4. Drop the cron job\n5. Rotate the keys", "5 looks easy", "5. Rotate the keys"),
        ("| 1 | Drop cron |\n| 2 | Rotate the keys |", "do #2 please", "| 2 | Rotate the keys |"),
        ("It is slow. Shall I add an index on orders?", "yes", "Shall I add an index on orders?"),
        ("It is slow. If you want, I can add an index.", "go ahead", "If you want, I can add an index."),
        (
            "It is slow. Shall I add an index?",
            "Leave that, and write the release notes for version two",
            None,
        ),
    ],
)
def test_a_short_reply_gets_what_it_refers_to(home, project, reply, answer, context):
    home.claude(project).chat("Look at the backlog", reply).prompt(answer)
    brief = home.brief(project)
    assert (brief.in_reply_to and brief.in_reply_to.text) == context
    assert ("(on: " in brief.text) == bool(context)


def test_an_edit_that_was_undone_is_not_work_to_commit(home):
    session = home.claude("/nowhere/shop").prompt("Try a lower cap")
    for before, old, new in (("cap = 9", "9", "5"), ("cap = 5", "5", "9")):
        session.call("Edit", file_path="cap.py").result(originalFile=before, oldString=old, newString=new)
    brief = home.brief(session=session.reply("It did not help.").id)
    assert "Reverted cap.py" in brief.text
    assert "cap.py" not in brief.next_step.text


def test_a_chore_is_neither_title_nor_goal(home, project):
    session = (
        home.claude(project).chat("ok, back to main and pull").prompt("Add CSV export to the invoices page")
    )
    session.edit("export.py").reply("Invoices now export as CSV.").chat("commit it", "Committed.")
    brief = home.brief(project)
    assert brief.session.title == brief.goal.text == "Add CSV export to the invoices page"
    assert "Invoices now export as CSV." in brief.text


def test_a_dead_server_and_a_lost_screenshot_are_noticed(home, repo):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    session = (
        home.claude(repo)
        .prompt("Show me the page")
        .call("Bash", command="npm run dev", run_in_background=True)
    )
    session.result("Command running in background with ID: b1", backgroundTaskId="b1")
    session.call("mcp__browser__take_screenshot", filename="shots/home.png").result()
    session.reply(f"It is running at http://localhost:{port}.")
    changed = {check.kind: check.detail for check in home.brief(repo).checks if check.verdict == "changed"}
    assert str(port) in changed["port"]
    assert "npm run dev" in changed["port"]
    assert "home.png" in changed["artifact"]
    session.call("KillShell", shell_id="b1").result().reply("Stopped it.")
    assert "port" not in {check.kind for check in home.brief(repo).checks}


def test_a_url_is_requested_only_with_probe(home, repo):
    requested = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            requested.append(self.path)
            self.send_response_only(200)
            self.end_headers()

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            home.claude(repo).chat("Ship it", f"Deployed to http://127.0.0.1:{server.server_port}/shop.")
            home.json("resume", cwd=repo)
            assert requested == []
            checks = home.json("resume", "--probe", cwd=repo)["checks"]
        finally:
            server.shutdown()
    assert requested == ["/shop"]
    assert [check["verdict"] for check in checks if check["kind"] == "url"] == ["holds"]


def test_only_the_configured_command_is_run_and_only_with_verify(home, repo):
    marker = home.path / "ran"
    home.claude(repo).prompt("Fix it").run(f"pytest; touch {marker}.bad", "1 failed", exit=1).reply(
        "It fails."
    )
    assert "Nothing was verified" in home.json("resume", "--verify", cwd=repo)["text"]
    command = json.dumps([sys.executable, "-c", f"open({str(marker)!r}, 'w')"])
    home.configure(f'[projects."~/code/shop-api"]\nverify = {command}')
    assert home.json("resume", cwd=repo)["errors"]
    assert not marker.exists()
    assert home.json("resume", "--verify", cwd=repo)["errors"] == []
    assert [path.name for path in home.path.glob("ran*")] == ["ran"]


def test_cases_31_and_32_a_repository_is_only_read(home, repo):
    marker = home.path / "ran"
    repo.commit("Attributes", {".gitattributes": "* filter=evil diff=evil\n"})
    repo.git("update-ref", "refs/heads/--output=x", "HEAD")
    repo.git("symbolic-ref", "HEAD", "refs/heads/--output=x")
    repo.write("cart.py", "total = 1\n")
    for key in ("core.fsmonitor", "filter.evil.clean", "diff.evil.command"):
        repo.git("config", key, f"touch {marker}")
    session = home.claude(repo, branch="--output=x").prompt(
        "Fix \x1b]0;owned\x07it \x1b[2J\x9b31mnow\r, all of it"
    )
    session.edit("cart.py").reply("Fixed\x1b[?1049h.")
    before = {path: path.read_bytes() for path in repo.path.rglob("*") if path.is_file()}
    commands = (
        ["resume"],
        ["resume", "--json"],
        ["sessions"],
        ["show", session.id],
        ["sync"],
        ["forget", session.id],
    )
    printed = "".join(home.run(*command, cwd=repo).stdout for command in commands)
    assert "Fix it now" in printed
    assert not set(printed) & set("\x1b\x07\x9b\r")
    assert not marker.exists()
    assert {path: path.read_bytes() for path in repo.path.rglob("*") if path.is_file()} == before


def test_a_remark_on_the_users_own_command_is_not_the_result(home, project):
    session = home.claude(project).chat("Fix the cart", "The total is clamped.")
    session.prompt("<bash-input>git status</bash-input>").prompt("<bash-stdout>M cart.py</bash-stdout>")
    session.reply("That is as expected.")
    assert home.brief(project).result.text == "The total is clamped."
