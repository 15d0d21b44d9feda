"""Threads on the front, in their own view and in a project's, in Chromium."""

import re
from itertools import pairwise

from playwright.sync_api import expect

from tests.page.visiting import visit

DAY = 86400


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def webhooks(home, project):
    first = home.claude(project, ago=9000).prompt("Move the webhooks onto a queue")
    first.edit("worker.py").reply("A mutex does not work through pgbouncer.")
    second = home.codex(project, ago=6000).prompt("continue").edit("retry.py")
    return first, second.reply("Retries are in place. Should failed jobs be retried forever?")


def test_the_front_tells_of_today_and_the_week(page, home, project):
    home.claude(project, ago=20 * DAY).prompt("Draw the logo").edit("logo.svg").reply("It is round.")
    home.claude(project, ago=3 * DAY).prompt("Port the exporter").edit("export.py").reply("It writes CSV.")
    home.claude(project, ago=0).prompt("Add the tax").edit("tax.py").reply("Carts now include the tax.")
    visit(page, home, "/")
    expect(page.locator("#today + section")).to_contain_text("Carts now include the tax.")
    expect(page.locator("#week ~ section .title")).to_have_text(["Port the exporter"])
    page.get_by_role("link", name="Log").click()
    expect(page.locator(".title")).to_have_text(["Add the tax", "Port the exporter"])
    page.get_by_role("link", name="Earlier").click()
    page.get_by_role("link", name="Draw the logo").click()
    expect(page.locator("h1")).to_have_text("Draw the logo")


def test_a_thread_is_read_noted_renamed_and_marked_done(page, home, project):
    first, _ = webhooks(home, project)
    visit(page, home, "/")
    page.locator("#question .title").click()
    expect(page.locator("#next")).to_contain_text("retried forever?")
    expect(page.locator("#learnt")).to_contain_text("pgbouncer")
    expect(page.locator("#checks")).to_be_visible()

    page.locator("summary", has_text="Add a note").click()
    page.keyboard.type("The worker is in")
    page.get_by_label("Decided").fill("Poll the table")
    page.locator("summary", has_text="Rename").click()
    page.get_by_label("Title").fill("Webhook queue")
    home.json("note", "add", "Ask Kim", "--session", first.id)
    expect(page.locator("#notes")).to_contain_text("Ask Kim")  # drawn again, with both forms as they were
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Webhook queue")
    press(page, "Save the note")
    expect(page.locator("#notes .memory")).to_have_text(["The worker is in", "Ask Kim"])
    expect(page.locator("#learnt")).to_contain_text("Poll the table")
    page.once("dialog", lambda dialog: dialog.accept())
    press(page.locator("#notes .row").last, "Forget")
    expect(page.locator("#notes .memory")).to_have_text(["The worker is in"])

    press(page, "Mark done")
    expect(page.locator("#head .state")).to_contain_text("Marked done")
    press(page, "Reopen")
    expect(page.locator("#head .state")).to_have_text("A question for you")

    page.locator("#sessions .title").last.click()
    expect(page.locator("#conversation")).to_contain_text("pgbouncer")
    page.get_by_role("link", name="Thread: Webhook queue").click()
    page.locator("summary", has_text="Add a note").click()
    page.keyboard.type("Not lost")
    home.json("forget", *home.json("threads", "--all")[0]["sessions"])
    expect(page.locator("#error")).to_be_visible()
    expect(page.get_by_label("Where the work stands")).to_have_value("Not lost")


def test_threads_are_split_and_joined_and_both_are_undone(page, home, project):
    first, _ = webhooks(home, project)
    home.claude(project, ago=600).prompt("New task: draw the logo").edit("logo.svg").reply("It is round.")
    visit(page, home, f"/page/thread?id={first.id}")
    stages = page.locator("#sessions .row")
    press(page, "Split here")
    expect(stages).to_have_count(1)
    press(page, "Undo")
    expect(stages).to_have_count(2)
    page.get_by_role("link", name="Join with").click()
    expect(page.locator(".row")).to_contain_text(["draw the logo"])
    press(page, "Join")
    expect(stages).to_have_count(3)
    page.goto("/page/search?q=logo")
    page.get_by_role("link", name="Thread: Move the webhooks").click()
    expect(stages).to_have_count(3)
    press(stages.first, "Split here")
    expect(stages).to_have_count(2)
    page.get_by_role("link", name="Join with").click()
    press(page, "Join")
    expect(stages).to_have_count(3)
    press(page, "Undo")
    expect(stages).to_have_count(2)


def test_case_75_groups_and_tabs_show_true_counts(page, home, repo):
    for number in range(28):
        home.claude(repo, ago=9000 - number).chat(f"New task: number {number}", "Which way?")
    for name in ("left.py", "committed.py"):
        edited = home.claude(repo, ago=4000).prompt(f"New task: write {name}").edit(name).reply("Done.")
    repo.write("committed.py", "x = 1\n", when=edited.time)
    repo.commit("Write it")
    repo.write("left.py", "x = 1\n", when=edited.time)
    visit(page, home, "/")
    counts = page.locator("#tabs .count")
    expect(counts).to_have_text(["29", "28", "0", "0", "1", "0"])
    expect(page.locator("#question h2 .count")).to_have_text("28")
    press(page.locator("#question .row").first, "Mark done")
    expect(counts).to_have_text(["28", "27", "0", "0", "1", "1"])
    repo.commit("The rest")
    expect(counts).to_have_text(["27", "27", "0", "0", "0", "1"])


def test_case_75_a_dismissed_question_is_not_nothing_open(page, home, project):
    asking = home.claude(project).chat("Add the tax", "Which rate?")
    home.claude(project, ago=90000).chat("Explain the cart")
    home.json("thread", "done", asking.id)
    visit(page, home, f"/page/project?cwd={project}")
    expect(page.locator(".state")).to_have_text(["Marked done, with a question unanswered", "Nothing open"])


def test_case_75_a_projects_picture_is_readable_on_a_phone_and_over_a_few_hours(page, home, repo):
    webhooks(home, repo)
    home.claude(repo.worktree(home.path / "tax", "tax"), ago=600, branch="tax").chat("Add the tax")
    page.set_viewport_size({"width": 360, "height": 740})
    visit(page, home, "/page/projects")
    page.get_by_role("link", name="shop-api").click()
    expect(page.locator(".title")).to_have_text(["Add the tax", "Move the webhooks onto a queue"])
    expect(page.locator("#axis p")).to_contain_text(re.compile(r"\d\d \w{3} \d{4}"))
    ticks = page.locator("#axis text").all()
    assert len({tick.text_content() for tick in ticks}) == len(ticks) >= 2
    assert all(re.fullmatch(r"\d\d:[03]0|\d\d \w{3}", tick.text_content()) for tick in ticks)
    boxes = [tick.bounding_box() for tick in ticks]
    assert all(left["x"] + left["width"] < right["x"] for left, right in pairwise(boxes))
    tax, first, second = (mark.bounding_box() for mark in page.locator(".track a").all())
    assert 0 < first["x"] < second["x"] - 20 < tax["x"] - 40 < 310
    page.mouse.click(first["x"] + first["width"] / 2 + 3, first["y"] + first["height"] / 2 + 3)
    expect(page.locator("#conversation")).to_contain_text("pgbouncer")
