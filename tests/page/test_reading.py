"""Finding a place in a conversation, and keeping it, in Chromium."""

from playwright.sync_api import expect

from tests.page.visiting import visit

ERROR = "ConnectionError: pool exhausted while <acquiring> the ledger lock"


def test_case_73_a_pasted_errors_words_are_marked_and_in_view_in_folded_output(page, home, project):
    noise = [f"step {number}: the pool is fine" for number in range(20)]
    session = home.claude(project).prompt("Run the importer")
    session.run("make import", "\n".join([*noise, *noise[:10], ERROR, *noise[:5]]), 1)
    session.edit("pool.py").run("make import", "ok").reply("It runs.")
    for number in range(15):
        session.chat(f"Explain part {number}")
    visit(page, home, "/")
    page.get_by_role("searchbox").fill(ERROR)
    expect(page.locator(".known")).to_contain_text("it went away")
    page.locator("#hits .title").click()
    expect(page.locator(".cited .output")).to_contain_text(ERROR)
    for word in ("exhausted", "ledger"):
        expect(page.locator(".cited mark", has_text=word)).to_be_in_viewport(ratio=0.99)
    expect(page.locator("mark:not(.cited *)")).to_have_count(0)


def long_session(home, project):
    session = home.claude(project).prompt("Rework the cart")
    for number in range(180):
        session.reply(f"Part {number} is done.").prompt(f"Now explain part {number + 1}")
    return session


def test_case_74_paging_back_through_361_events_repeats_none(page, home, project):
    visit(page, home, f"/page/session?id={long_session(home, project).id}")
    seen, events = [], page.locator("#conversation .event")
    for last in (361, 241, 121, 1):
        expect(events.last).to_have_id(f"e{last}")
        seen = events.evaluate_all("(all) => all.map((event) => event.id)") + seen
        if last > 1:
            page.get_by_role("link", name="earlier event").click()
    assert seen == [f"e{at}" for at in range(1, 362)]


def test_case_74_the_readers_place_is_kept_when_the_session_grows_and_on_back(page, home, project):
    session = long_session(home, project)
    visit(page, home, f"/page/session?id={session.id}")
    read = page.locator("#e245")
    read.evaluate("(event) => event.scrollIntoView()")
    place = read.bounding_box()["y"]

    def is_in_place():
        expect(read).to_be_in_viewport()
        return abs(read.bounding_box()["y"] - place) < 2

    for number in range(10):
        session.reply("Explained.").prompt(f"And afterthought {number}?")
    expect(page.locator("#e381")).to_be_attached()
    assert is_in_place()

    page.locator("#brief section", has_text="Goal").locator(".cite").click()
    expect(page.locator("#e1")).to_be_in_viewport()
    page.go_back()
    assert is_in_place()

    page.get_by_role("link", name="Projects").click()
    expect(page.locator("h1")).to_have_text("Projects")
    page.go_back()
    assert is_in_place()
