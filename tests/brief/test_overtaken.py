"""What the middle of a session leaves standing, and what later events have overtaken."""

import pytest

EXPORTS = "Invoices now export as CSV, with one row for each line item."
CAUSE = "The root cause is that the cache key leaves out the tenant."
PUT_OFF = "Streaming of large exports is out of scope here."


@pytest.fixture
def session(home):
    return home.claude("/nowhere/shop")


def text(home, session):
    return home.brief(session=session.id).text


def labels(home, session):
    return [line[:11].strip() for line in text(home, session).split("\n\n")[0].splitlines()[1:]]


def test_a_reply_stands_under_the_request_that_it_answers(home, session):
    session.prompt("Fix the cart totals").edit("cart.py").reply("Totals are clamped. Shall I commit?")
    session.chat("How are refunds handled in the billing module?", "They are booked as new invoices. " * 8)
    session.chat("And credit notes?", "Likewise.")
    assert labels(home, session)[:5] == ["Asked", "Reply", "Then", "Reply", "Latest"]
    assert "Shall I commit?" not in text(home, session)


@pytest.mark.parametrize(
    ("request_", "edited", "stands"),
    [
        ("Now add gift cards to the checkout", "gifts.py", True),
        ("Now switch the whole export over to Parquet", "export.py", False),
        ("No, that is not right: use the other route", "routes.py", False),
    ],
)
def test_a_report_stands_unless_it_was_redone_or_disputed(home, session, request_, edited, stands):
    session.prompt("Add CSV export to invoices").edit("export.py").reply(EXPORTS)
    session.prompt(request_).edit(edited).reply("That is in place.")
    assert (EXPORTS in text(home, session)) == stands


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        (CAUSE, CAUSE),
        ("Found the bug. The cache key leaves out the tenant's id. Let me fix it.", "tenant's id."),
        ("The problem is probably that the cache key leaves out the tenant.", None),
        ("Maybe the issue is that the cache key leaves out the tenant?", None),
    ],
)
def test_a_cause_found_on_the_way_is_kept_but_not_a_guess(home, session, said, shown):
    session.prompt("Why do tenants see each other's carts?").read("cache.py").reply(said, stop="tool_use")
    session.edit("cache.py").reply("Try it again now.")
    assert ("Cause" in labels(home, session)) == bool(shown)
    assert not shown or f"{shown} (edits followed)" in text(home, session)


def test_a_disputed_cause_is_dropped(home, session):
    session.prompt("Why do tenants see each other's carts?").edit("cache.py").reply(CAUSE)
    session.prompt("No, the key was fine").edit("session.py").reply("The cookie was shared.")
    assert CAUSE not in text(home, session)


@pytest.mark.parametrize(
    ("later", "stands"),
    [("Now add gift cards to the checkout", True), ("Add streaming for large files after all", False)],
)
def test_deferred_work_is_kept_until_it_is_taken_up(home, session, later, stands):
    session.prompt("Add CSV export to invoices").edit("export.py").reply(f"{EXPORTS} {PUT_OFF}")
    session.chat("commit it").prompt(later).edit("export.py").reply("That is in place.")
    assert (f"Deferred {PUT_OFF}" in text(home, session)) == stands


@pytest.mark.parametrize(
    ("instruction", "later", "stands"),
    [
        ("Don't commit yet.", "ok, commit it", False),
        ("Don't commit yet.", "Should we commit?", True),
        ("Don't commit without asking me.", "commit it", True),
        ("Never push to main.", "push to main", True),
        ("Do not touch the schema.", "You can change the schema now.", False),
        ("Do not touch the schema.", "Explain the schema to me.", True),
        ("Don't add dependencies.", "Add a test for the parser.", True),
    ],
)
def test_an_instruction_holds_until_the_user_lifts_it(home, session, instruction, later, stands):
    session.chat(f"Add paging. {instruction}").chat(later)
    assert (instruction in [line.text for line in home.brief(session=session.id).instructions]) == stands


def test_an_errand_lapses_before_a_habit_does(home, session):
    session.chat("Add paging").chat("Add sorting").chat("Make sure the arrow is shown too.")
    session.chat("Make sure to run the linter each time.")
    for number in range(4):
        session.chat(f"Now fix column number {number}")
    standing = home.brief(session=session.id).instructions
    assert [line.text for line in standing] == ["Make sure to run the linter each time."]


def test_a_guess_in_a_reply_that_broke_off_is_no_result(home, session):
    session.prompt("Release it").run("npm run build", "error TS2305: no such member", exit=1)
    session.reply("It looks like the package was never rebuilt. Let me check the output folder. Did we")
    brief = home.brief(session=session.id)
    assert (brief.session.ending, brief.result) == ("cut_off", None)
    assert "never rebuilt" not in brief.text
    assert brief.next_step.text.endswith("First: Fix the failure of `npm run build`.")


@pytest.mark.parametrize(
    ("command", "edited"),
    [
        ("git mv lib/new.py lib/main.py", "lib/main.py"),
        ("cd lib && mv new.py ..", "new.py"),
        ("mv lib/*.py core", "core/new.py"),
        ("mv lib src/", "src/lib/new.py"),
        ("mv lib core", None),  # renamed, or moved into it
    ],
)
def test_a_moved_file_is_not_called_removed(home, session, command, edited):
    session.prompt("Tidy up").edit("lib/new.py").run(command).reply("Moved.")
    assert "Removed" not in labels(home, session)
    rows = [line.split()[1] for line in text(home, session).splitlines() if line.startswith("  Edited")]
    assert rows == [edited] * bool(edited)


@pytest.mark.parametrize(
    ("output", "pushed"),
    [(" * [new tag]  v1.2.0 -> v1.2.0", True), ("error: failed to push some refs", False)],
)
def test_what_was_pushed_is_said(home, session, output, pushed):
    session.prompt("Release it").run("git commit -am Release", "[main 1a2b3c4] Release")
    session.run("git push --follow-tags 2>&1 | tail -3", output).reply("That is how it stands.")
    brief = text(home, session)
    assert ('"Release" (pushed)' in brief, "Tagged   v1.2.0 (pushed)" in brief) == (pushed, pushed)


def test_a_pass_is_not_claimed_beside_a_later_failure(home, session):
    session.prompt("Fix it").run("make lint").run("make fmt && make lint", "2 issues", exit=1).reply("Hm.")
    assert "passed" not in text(home, session)


def test_a_task_run_again_from_a_subfolder_settles_its_failure(home, session):
    session.prompt("Fix it").run("mise run lint", "2 issues", exit=1).run("cd api && mise run lint")
    assert home.brief(session=session.reply("Clean.").id).errors == []


def test_a_file_being_read_is_no_command_to_check_on(home, session):
    session.prompt("Review the parser").call("Bash", command="sed -n '1,80p' parser.py")
    assert home.brief(session=session.id).next_step.text.startswith("Finish the latest request")


def test_a_pasted_run_is_quoted_by_its_error(home, session):
    session.prompt("This used to work:\n$ shop sync --all \\\n  --verbose\n[sync] error: no such remote")
    assert home.brief(session=session.id).goal.text.endswith("… [sync] error: no such remote")


def test_an_aside_does_not_take_the_credit_for_the_work_that_it_interrupts(home, session):
    session.chat("Plan the split of the billing module").prompt("Good, start on the plan's first step")
    session.edit("a.py").interrupt().prompt("btw, have the old code around for reference").edit("b.py")
    session.reply("The module is split.").chat("Now describe the new layout of the billing module " * 2)
    assert "start on the plan's first step" in text(home, session)
    assert "old code around" not in text(home, session)


def notify(session):
    return session.prompt("<task-notification><task-id>b1</task-id></task-notification>")


def test_a_question_outlasts_what_the_agent_says_unprompted(home, session):
    session.chat("Migrate the invoices", "The build is running. Should old invoices be recomputed?")
    for report in ("The background build finished cleanly.", "So did the linter."):
        notify(session).run("cat build.log", "ok").reply(report)
        brief = home.brief(session=session.id)
        assert (brief.question.text, brief.question.at) == ("Should old invoices be recomputed?", 2)
        assert (brief.session.ending, brief.result.text) == ("question", report)
    session.chat("No, leave them", "They stay as they are.")
    assert home.brief(session=session.id).question is None


def test_a_question_ends_when_the_agent_goes_on_to_edit(home, session):
    session.chat("Review the cart", "The total can be negative. Shall I clamp it?")
    notify(session).edit("cart.py").reply("The total is clamped.")
    assert home.brief(session=session.id).question is None
