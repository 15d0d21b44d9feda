"""The main flows, in Chromium."""

import re
import sys

from playwright.sync_api import expect

from tests.page.visiting import signed, visit

FAILED = "FAILED tests/test_cart.py::test_total - assert 1 == 2\n1 failed"


def clipboard(page):
    expect(page.locator("#toast")).to_contain_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


def test_loops_are_grouped_resumed_dismissed_and_close_by_themselves(page, home, repo):
    expect(page.get_by_role("heading", name="No sessions yet")).to_be_visible()
    edited = home.claude(repo, ago=7000).prompt("Document coupons").edit("README.md").reply("Done.")
    repo.write("README.md", "# Coupons\n", when=edited.time)
    home.claude(repo, ago=6000).prompt("Check the cart").run("pytest", FAILED, 1).reply("It fails.")
    home.claude(repo, ago=5000).prompt("Port the exporter").api_error()
    asking = home.codex(repo).chat("Add the tax", "Which rate applies?")

    # All of this happens without a reload.
    expect(page.locator("#waiting h2")).to_contain_text(
        ["A question", "Unfinished", "Failing", "not committed"]
    )
    expect(page.locator("#failing .step")).to_have_text("Fix the failure of pytest.")
    row = page.locator("#question .row")
    expect(row).to_contain_text("Which rate applies?")
    row.get_by_role("button", name="Copy resume").click()
    assert clipboard(page) == f"holdover resume --session {asking.id[:8]} --in codex"
    row.get_by_label("Resume in another agent").click()
    expect(row.locator(".menu button")).to_have_text(["In codex", "In claude-code", "The brief only"])
    row.get_by_role("button", name="In claude-code").click()
    expect(page.locator("#toast")).to_contain_text("--in claude-code")

    row.get_by_role("button", name="Mark done").click()
    expect(row).to_have_count(0)
    assert asking.id not in [loop.id for loop in home.sessions(open=True)]
    page.get_by_role("link", name="Marked done").click()
    page.get_by_role("button", name="Reopen").click()
    expect(page.get_by_role("heading", name="Nothing is marked done")).to_be_visible()
    page.get_by_role("link", name="All 4").click()
    expect(page.locator("#waiting .row")).to_have_count(4)
    repo.commit("Coupons")
    expect(page.locator("#uncommitted")).to_have_count(0)


def test_keys(page, home, project):
    older = home.claude(project, ago=9000).chat("Add the tax", "Which rate?")
    home.claude(project).chat("Port the exporter", "Which format?")
    visit(page, home, "/")
    for key in "jjc":
        page.keyboard.press(key)
    assert older.id[:8] in clipboard(page)
    page.keyboard.press("x")
    expect(page.locator(".row:focus .title")).to_have_text("Port the exporter")
    page.keyboard.press("u")
    expect(page.locator("#waiting .row")).to_have_count(2)
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Port the exporter")
    page.wait_for_load_state()
    page.keyboard.press("?")
    expect(page.locator("#keys")).to_be_visible()
    page.keyboard.press("3")
    expect(page.get_by_role("heading", name="No memories yet")).to_be_visible()


def test_a_session_opens_at_its_end_and_citations_jump(page, home, repo):
    session = home.claude(repo).prompt("Rework the cart for coupons").edit("cart.py")
    repo.write("cart.py", "total = 1\n", when=session.time)
    session.compact("The cart is being reworked.")
    for number in range(80):
        session.chat(f"Explain part {number} of the cart", f"Part {number} adds prices.")
    session.prompt("Run the tests").read("cart.py").run("pytest", FAILED, 1)
    session.reply("**One** fails:\n\n```python\nassert total == 2\n```")
    visit(page, home, f"/page/session?id={session.id}")

    expect(page.locator(".reply strong")).to_be_in_viewport()
    expect(page.locator(".reply pre .k")).to_have_text("assert")
    expect(page.locator("#checks")).to_contain_text("uncommitted: cart.py")
    expect(page.locator(".output", has_text="1 failed")).to_be_hidden()
    expect(page.locator("#e1")).to_have_count(0)
    for lane in ("edits", "failures", "compactions"):
        expect(page.locator(f"#timeline .{lane} a")).to_have_count(1)

    session.chat("Explain that failure", "The total is off by one.")
    expect(page.locator(".reply", has_text="off by one")).to_be_in_viewport()

    page.locator("#brief .next .cite").click()
    expect(page.locator(".cited .output")).to_be_in_viewport()
    page.locator("#brief section", has_text="Goal").locator(".cite").click()
    expect(page.locator(".cited")).to_contain_text("Rework the cart for coupons")
    expect(page.locator(".cited")).to_be_in_viewport()
    page.locator("#timeline .compactions a").click()
    expect(page.locator(".cited .prose")).to_contain_text("being reworked")
    page.get_by_role("link", name="later events").click()
    expect(page.locator("#conversation .event").first).to_have_id("e121")


def test_a_brief_tells_what_its_thread_carries_and_cites_each_session(page, home, project):
    first = home.claude(project, ago=9000).prompt(
        "Move the webhooks onto a queue. Don't change the payments table."
    )
    first.edit("worker.py").todos(write_the_runbook="pending").reply(
        "A mutex does not work through pgbouncer."
    )
    second = home.codex(project).prompt("continue").edit("retry.py").reply("Retries are in place.")
    carried = {"Goal": "webhooks", "Instructions": "payments", "Dead ends": "mutex", "To do": "runbook"}
    for heading, words in carried.items():
        visit(page, home, f"/page/session?id={second.id}")
        section = page.locator("#brief section", has=page.get_by_role("heading", name=heading, exact=True))
        expect(section).to_contain_text(words)
        expect(section.locator(".cite")).to_contain_text(f"{first.id[:8]}#")
        section.locator(".cite").click()
        expect(page).to_have_url(re.compile(first.id))
        expect(page.locator(".cited")).to_contain_text(words)


def test_a_check_cites_its_event_too(page, home, repo):
    session = home.claude(repo).prompt("Check the cart").run("pytest", "3 passed").reply("It is sound.")
    repo.write("cart.py", "total = 2\n")
    repo.commit("Round the total (#1)")
    visit(page, home, f"/page/session?id={session.id}")
    expect(page.locator("#checks")).to_contain_text("Round the total (#1)")
    page.locator("#checks .cite").click()  # the only one
    expect(page.locator(".cited .output")).to_contain_text("3 passed")


def test_no_view_is_cut_off_the_menu_at_any_width(page):
    for width in (390, 810, 1200):
        page.set_viewport_size({"width": width, "height": 700})
        expect(page.get_by_role("link", name="Handoff")).to_be_in_viewport(ratio=0.99)


def test_every_session_is_under_a_project_with_a_telling_name(page, home):
    home.claude(home.folder("shop/.worktrees/2")).chat("Run `make` again")
    with home.library() as holdover:
        holdover.record("dm", "prompt", "Book the venue for May", agent="bot", chat="irc:guest")
    visit(page, home, "/page/projects")
    expect(page.locator(".title")).to_have_text("shop/.worktrees/2")
    expect(page.locator(".latest code")).to_have_text("make")
    page.get_by_role("link", name="without a folder").click()
    page.locator(".title", has_text="Book the venue").click()
    page.locator("#sessions .title").click()
    expect(page.locator(".prompt header b")).to_have_text("User")
    expect(page.locator("#brief")).to_contain_text("chat irc:guest")


def test_search_as_you_type(page, home, project):
    home.claude(project).chat("Tidy the schema", "The migrations of the invoices now run in order.")
    home.claude(project).chat("Write a post")
    visit(page, home, "/")
    page.keyboard.type("/invoice migrati")
    expect(page.locator(".snippet mark")).to_have_text(["migrations", "invoices"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".cited")).to_contain_text("now run in order")
    page.wait_for_load_state()
    page.get_by_role("searchbox").fill("migartions ")
    expect(page.locator(".snippet mark")).to_have_text(["migrations"])
    page.get_by_role("searchbox").fill('zebra" OR (')
    expect(page.get_by_role("heading", name="No session matches")).to_be_visible()
    late = home.claude(project).chat("Draw a zebra")
    expect(page.locator(".title mark")).to_have_text("zebra")
    home.json("forget", late.id)
    expect(page.get_by_role("heading", name="No session matches")).to_be_visible()
    page.go_back()
    expect(page.locator("h1")).to_have_text("Tidy the schema")


def test_a_word_is_not_completed_from_an_excluded_project(page, home, project):
    home.claude(project).chat("Test the invoices")
    home.claude(home.folder("secret")).chat("Sell to Invoicorp, as Invoicorp asked")
    home.sync()
    home.configure('exclude = ["~/secret"]')
    page.goto("/page/search?q=invoi")
    expect(page.locator("#head")).to_contain_text("invoices")


def test_proposals_do_not_bury_the_memories_in_use(page, home, project):
    with home.library() as holdover:
        for number in range(7):
            holdover.remember(f"Service {number} has a queue", cwd=project)
        holdover.context.db.run("UPDATE memories SET state = 'proposed'")
    page.goto("/page/memories")
    expect(page.locator("#proposed .row")).to_have_count(5)
    page.get_by_role("link", name="Show all").click()
    expect(page.locator("#proposed .row")).to_have_count(7)


def test_long_lists_are_paged_without_gaps(page, home, project):
    made = {f"Task number {n}" for n in range(45)}
    for title in made:
        session = home.claude(project)
        session.time = 1_700_000_000  # all end at the same moment
        session.chat(title, "Which way?")
    for address in ("/?show=question", f"/page/project?cwd={project}", "/page/search?q=task"):
        visit(page, home, address)
        seen = page.locator(".row .title:not(#lately *)").all_inner_texts()
        assert len(seen) < len(made)
        while (more := page.locator("a[rel=next]:not(#lately *)")).count():
            page.goto(more.get_attribute("href"))
            seen += page.locator(".row .title:not(#lately *)").all_inner_texts()
        assert sorted(seen) == sorted(made)


def test_back_returns_to_the_same_place_in_a_list(page, home, project):
    for number in range(25):
        home.claude(project).chat(f"Task number {number}", "Which way?")
    visit(page, home, "/?show=question")
    titles = page.locator("#waiting .title")
    titles.last.click()
    expect(page.locator("#sessions")).to_be_visible()
    page.go_back()
    expect(titles.last).to_be_in_viewport()
    expect(titles.first).not_to_be_in_viewport()


def test_proposals_are_accepted_edited_and_rejected(page, home, project):
    session = home.claude(project).chat("Add the tax")
    session.chat("No, we use pnpm here, not npm").chat("I prefer short commit messages")
    with home.library() as holdover:
        holdover.sync()
        holdover.keep(session.id)
        holdover.context.db.run("UPDATE memories SET state = 'proposed'")  # however sure the rules were
    page.goto("/page/memories")
    page.locator(".row", has_text="commit messages").get_by_role("button", name="Reject").click()
    expect(page.locator(".row")).to_have_count(1)
    page.get_by_role("button", name="Accept").click()
    row = page.locator("#active .row")
    row.locator("summary", has_text="Edit").click()
    row.get_by_label("Text").fill("Use pnpm 10")
    with home.library() as holdover:
        holdover.remember("The staging host is slow", cwd=project)
    expect(row).to_have_count(2)  # the page was drawn again, and what was being typed is still there
    row = row.filter(has_text="pnpm")
    row.get_by_role("button", name="Save").click()
    expect(row.locator(".memory")).to_have_text("Use pnpm 10")
    row.locator("summary", has_text="History").click()
    expect(row.locator(".change").last).to_contain_text("not npm")
    assert {m["text"] for m in home.json("memory", "list", "--all")} == {
        "Use pnpm 10",
        "The staging host is slow",
    }
    row.get_by_role("link", name="source").click()
    expect(page.locator(".cited")).to_contain_text("we use pnpm here")


def test_a_draft_skill_is_edited_approved_and_forgotten(page, home, project):
    home.folder(".claude")
    with home.library() as holdover:
        holdover.add_skill("release", "Cut a release", "1. Run make", cwd=project)
        page.goto("/page/skills")
        page.locator("summary", has_text="Edit").click()
        field = page.get_by_label("SKILL.md")
        text = field.input_value()
        field.fill("no front matter")
        page.get_by_role("button", name="Save").click()
        expect(page.locator("#toast")).not_to_be_empty()
        expect(field).to_have_value("no front matter")
        field.fill(text.replace("make", "make dist"))
        page.get_by_role("button", name="Save").click()
        expect(page.locator(".change")).to_have_count(2)

        page.get_by_role("button", name="Approve").click()
        expect(page.locator(".row.published")).to_be_visible()
        assert holdover.skill("release").text == text.replace("make", "make dist")
        page.once("dialog", lambda dialog: dialog.accept())
        page.get_by_role("button", name="Forget").click()
        expect(page.get_by_role("heading", name="No skills yet")).to_be_visible()


def test_flags_the_outbox_and_the_log(page, home):
    page.goto("/page/handoff")
    expect(page.locator("#flags")).to_contain_text("holdover flag set")
    home.configure(
        f"[contacts]\nme = {{ command = ['{sys.executable}', '-c', 'pass'] }}\n"
        "[flags.upgrade]\nbefore = { notify = ['me'], message = 'Going down' }"
    )
    home.json("flag", "set", "upgrade", "--next", "Restart the worker")
    page.reload()
    expect(page.locator("#flags .row")).to_contain_text("Restart the worker")
    expect(page.locator("#outbox .row.done")).to_contain_text("me Going down")
    expect(page.locator("#log")).to_contain_text("upgrade: set")
    with open(home.data / "logs" / "reset-handoff.log", "a") as log:
        log.write("2026-03-01T12:00:00+02:00 by a script\nwithout a time\n")
    page.reload()
    expect(page.locator("#log li")).to_contain_text(["without a time", re.compile(r"\d:00:00 by a script")])


def test_themes(page):
    def is_dark():
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(re.findall(r"\d+", colour)[0]) < 128

    assert not is_dark()
    page.emulate_media(color_scheme="dark")
    assert is_dark()
    page.locator("#theme").click()
    page.reload()
    assert not is_dark()


def test_errors_say_what_to_do(page, home, server):
    for address, status, words in [
        ("/page/session?id=nobody", 404, "holdover sessions --all"),
        ("/page/project?cwd=/nowhere", 404, "No session has run in"),
        ("/page/nothing", 404, "no page at this address"),
        ("/page/thread?id=t-0123456789", 404, "No thread has the id"),
        ("/page/log?until=0001-01-01", 400, "must be a day"),
        ("/?before=x", 400, "first page"),
        ("/page/search?q=a&skip=-1", 400, "whole number"),
    ]:
        assert page.request.get(address, headers=signed(page)).status == status
        page.goto(address)
        expect(page.locator("#error")).to_contain_text(words)
    home.configure("exclude = 3")
    assert page.request.get("/", headers=signed(page)).status == 503
    page.goto("/")
    expect(page.locator("main")).to_contain_text("holdover doctor")
    home.configure("")
    expect(page.locator("h1")).to_have_text("Waiting for you")
    server.stop()
    expect(page.get_by_role("alert")).to_contain_text("Start it again")
