"""Editing, accepting and undoing, in Chromium: what is on screen takes effect, on one row."""

import pytest
from playwright.sync_api import expect

from tests.keep.test_skill_drafts import release
from tests.page.visiting import visit

TEXTS = ["Invoices are kept in cents", "The queue drains at night", "Releases are cut on Mondays"]


@pytest.fixture
def holdover(home):
    home.folder(".claude")
    with home.library() as library:
        yield library


@pytest.fixture
def propose(holdover, project):
    def propose(*texts):
        made = [holdover.remember(text, cwd=project) for text in texts]
        for memory in made:
            holdover.context.db.run("UPDATE memories SET state = 'proposed' WHERE id = ?", memory.id)
        return made

    return propose


def states(holdover):
    return {memory.text: memory.state for memory in holdover.memories(all=True)}


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def edit(row, text):
    row.get_by_text("Edit", exact=True).click()
    row.locator(".folds textarea").fill(text)
    return row.locator(".folds textarea")


def test_case_57_accept_takes_the_text_on_screen(page, holdover, propose):
    propose("Deploy with make ship")
    page.goto("/page/memories")
    edit(page, "Never deploy\nwith make ship")
    page.get_by_label("Kind").select_option("correction")
    page.locator("summary", has_text="Edit").click()  # which must not hide the edit
    button(page, "Accept").click()
    expect(page.locator("#toast")).to_contain_text("Accepted")
    (memory,) = holdover.memories(all=True)
    assert (memory.text, memory.kind, memory.state) == (
        "Never deploy\nwith make ship",
        "correction",
        "active",
    )
    expect(page.locator(".folds textarea")).to_be_hidden()


def test_case_57_approve_publishes_the_text_on_screen(page, holdover, project):
    text = holdover.add_skill("ship", "Use to ship", "Run make wipe", cwd=project).text
    page.goto("/page/skills")
    field = edit(page, text.replace("wipe", "ship"))
    button(page, "Approve").click()
    expect(page.locator(".row.published")).to_be_visible()
    copy = project / ".claude/skills/ship/SKILL.md"
    assert copy.read_text() == text.replace("wipe", "ship")

    edit(page, text.replace("wipe", "dist"))
    button(page, "Save").click()
    expect(page.locator("#toast")).to_contain_text("needs approving")
    edit(page, "no front matter")
    button(page, "Approve").click()
    expect(page.locator("#toast")).to_contain_text("valid YAML")
    expect(field).to_have_value("no front matter")
    assert "make ship" in copy.read_text()


def test_case_57_saving_a_proposal_says_that_it_needs_accepting(page, holdover, propose):
    propose("Deploy with make")
    page.goto("/page/memories")
    edit(page, "Deploy with just")
    button(page, "Save").click()
    expect(page.locator("#toast")).to_contain_text("needs accepting")
    assert states(holdover) == {"Deploy with just": "proposed"}


@pytest.mark.parametrize("view", ["memories", "skills"])
def test_case_57_save_does_not_overwrite_a_newer_version(page, holdover, project, view):
    memory = holdover.remember("Run step one", cwd=project)
    skill = holdover.add_skill("ship", "Use to ship", "Run step one", cwd=project)
    text = memory.text if view == "memories" else skill.text

    def stored():
        return (holdover.memories(project)[0] if view == "memories" else holdover.skill("ship")).text

    page.goto(f"/page/{view}")
    field = edit(page, text.replace("one", "mine"))
    holdover.edit_memory(memory.id, "Run step theirs")
    holdover.edit_skill("ship", skill.text.replace("one", "theirs"))
    button(page, "Save").click()
    expect(page.locator("#toast")).not_to_be_empty()
    assert "theirs" in stored()
    expect(page.locator("#toast")).to_contain_text("has changed")
    expect(page.locator(".newer")).to_contain_text("Run step theirs")
    expect(field).to_have_value(text.replace("one", "mine"))
    button(page, "Replace it with mine").click()
    expect(field).to_be_hidden()
    assert "mine" in stored()


def test_case_57_a_text_that_was_not_seen_is_neither_accepted_nor_rejected(page, holdover, propose):
    (memory,) = propose("Deploy with make")
    # A hidden page does not look for changes by itself.
    page.add_init_script("Object.defineProperty(document, 'hidden', { value: true })")
    page.goto("/page/memories")
    for name in ("Accept", "Reject"):
        holdover.edit_memory(memory.id, f"Deploy, never {name}")
        button(page, name).click()
        expect(page.locator(".memory")).to_have_text(f"Deploy, never {name}")
        assert states(holdover) == {f"Deploy, never {name}": "proposed"}


@pytest.mark.parametrize(
    "event", ["reordered", "accepted", "pushed off the page", "erased", "settings broken"]
)
def test_case_57_an_edit_survives_a_refresh(page, home, holdover, propose, event):
    first, mine, last = propose(*TEXTS)
    page.goto("/page/memories")
    field = edit(page.locator(f"#memory-{mine.id}"), "The queue at noon")
    for _ in "at noon":
        page.keyboard.press("ArrowLeft")
    if event == "reordered":
        holdover.context.db.run("UPDATE memories SET stated = stated + 9 WHERE id = ?", mine.id)
    elif event == "accepted":
        holdover.accept_memory(mine.id)
    elif event == "pushed off the page":
        propose(*(f"Service {number} has a cache" for number in range(5)))
    elif event == "erased":
        holdover.reject_memory(mine.id)
    if event == "settings broken":
        home.configure("exclude = 3")
        expect(page.locator("main")).to_contain_text("holdover doctor")
        home.configure("")
    holdover.accept_memory(first.id)
    expect(page.locator("#active")).to_contain_text(first.text)

    page.keyboard.type("drains ")
    expect(field).to_have_value("The queue drains at noon", timeout=5000)
    button(page, "Save").click()
    if event == "erased":
        expect(page.locator("#toast")).to_contain_text("No memory has")
        button(page, "Cancel").click()
        expect(field).to_have_count(0)
    else:
        expect(page.locator("#toast")).to_contain_text("Saved")
        assert "The queue drains at noon" in states(holdover)
    assert states(holdover)[last.text] == "proposed"


def test_leaving_with_an_unsaved_edit_asks_first(page, propose):
    propose("Deploy with make")
    page.goto("/page/memories")
    field = edit(page, "Deploy with just")
    page.once("dialog", lambda dialog: dialog.dismiss())
    with page.expect_event("dialog"):
        page.get_by_role("link", name="Skills").click(no_wait_after=True)
    expect(field).to_have_value("Deploy with just")


def double_click(page, control, rows):
    """The second click comes once the next row has taken the first one's place."""
    top = rows.first.get_attribute("id")
    control.click()
    expect(rows.first).not_to_have_id(top)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    with page.expect_response("**/page/catch-up"):
        pass


@pytest.mark.parametrize("name", ["Accept", "Reject"])
def test_case_58_a_double_click_decides_one_proposal_and_can_be_undone(page, holdover, propose, name):
    propose(*TEXTS)
    page.goto("/page/memories")
    rows = page.locator("#proposed .row")
    double_click(page, button(rows.first, name), rows)
    assert list(states(holdover).values()).count("proposed") == 2
    button(page, "Undo").dblclick()
    expect(rows).to_have_count(3)
    expect(page.locator("#toast")).to_have_text("Undone.")
    assert states(holdover) == dict.fromkeys(TEXTS, "proposed")


def test_case_58_a_double_click_dismisses_one_loop(page, home, project):
    for number in range(3):
        home.claude(project).chat(f"Task {number}", "Which way?")
    visit(page, home, "/")
    rows = page.locator("#waiting .row")
    double_click(page, button(rows.first, "Mark done"), rows)
    assert len(home.sessions(open=True)) == 2
    button(page, "Undo").click()
    expect(rows).to_have_count(3)


def test_case_58_two_taps_act_on_one_row(page, holdover, propose):
    """They are not counted as a double click. The page's clock stands still, so both come at one moment."""
    propose(*TEXTS)
    page.goto("/page/memories")
    page.evaluate("setTimeout = () => 0")
    rows = page.locator("#proposed .row")
    button(rows.first, "Reject").click()
    expect(rows).to_have_count(2)
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request))
    page.mouse.down()
    page.mouse.up()
    page.reload()
    assert (posts, len(states(holdover))) == ([], 2)


def test_case_58_approving_and_rejecting_a_skill_can_be_undone(page, holdover, project):
    for name in ("lint", "ship"):
        holdover.add_skill(name, f"Use to {name}", f"Run make {name}", cwd=project)
    page.goto("/page/skills")
    rows, copy = page.locator(".row"), project / ".claude/skills/ship/SKILL.md"
    double_click(page, button(rows.first, "Approve"), rows)
    assert [skill.state for skill in holdover.skills(project)] == ["draft", "published"]
    button(page, "Undo").click()
    expect(page.locator(".row.draft")).to_have_count(2)
    assert not copy.parent.exists()

    double_click(page, button(rows.first, "Reject"), rows)
    assert [skill.name for skill in holdover.skills(project)] == ["lint"]
    button(page, "Undo").click()
    expect(rows).to_have_count(2)

    holdover.approve_skill("ship")
    holdover.add_skill("ship", "Use to ship", "Run make wipe", cwd=project)
    button(page.locator(".row.amended"), "Approve").click()
    button(page, "Undo").click()
    expect(page.locator("#toast")).to_have_text("Undone.")
    assert (holdover.skill("ship").state, copy.read_text().split()[-1]) == ("amended", "ship")


def test_case_58_e_puts_the_cursor_in_the_box(page, holdover, propose):
    propose(*TEXTS)
    page.goto("/page/memories")
    page.keyboard.type("je, at a major release")
    assert states(holdover) == dict.fromkeys(TEXTS, "proposed")
    field = page.locator(".folds textarea").first
    expect(field).to_have_value(f"{TEXTS[-1]}, at a major release", timeout=5000)
    page.keyboard.press("Escape")
    page.keyboard.type("e.")
    page.keyboard.press("Escape")
    page.keyboard.press("a")
    expect(page.locator("#active .memory")).to_have_text(f"{TEXTS[-1]}, at a major release.")


def test_a_memory_is_pinned_and_a_doubt_is_shown_and_settled(page, home, holdover, project):
    holdover.remember("Always use yarn here", cwd=project)
    session = home.claude(project, ago=-1).chat("we switched to pnpm last week")
    visit(page, home, "/page/memories")
    row = page.locator("#active .row")
    expect(row.locator(".doubt")).to_contain_text("we switched to pnpm")
    holdover.keep(session.id)
    button(page, "Accept").click()
    expect(page.locator("#toast")).to_contain_text("supersedes “Always use yarn here”")
    button(page, "Undo").click()
    button(row, "Still holds").click()
    expect(row.locator(".doubt")).to_have_count(0)
    button(row, "Pin").click()
    expect(row.locator(".meta")).to_contain_text("pinned")
    assert [(m.text, m.pinned, m.doubts) for m in holdover.memories(project)] == [
        ("Always use yarn here", True, [])
    ]
    button(row, "Unpin").click()
    expect(row.locator(".pinned")).to_have_count(0)


def test_case_75_memories_are_added_and_a_superseded_one_says_by_what(page, home, holdover, project):
    home.claude(project).chat("Add the tax")
    visit(page, home, "/page/memories")
    page.get_by_text("Add a memory", exact=True).click()
    page.keyboard.type(TEXTS[0])
    page.get_by_label("Where it holds").select_option(str(project))
    page.get_by_label("Pin it").check()
    holdover.remember(TEXTS[1], is_global=True)
    expect(page.locator(".row")).to_have_count(1)  # drawn again, with the form as it was
    button(page, "Add").click()
    expect(page.locator(".row", has_text=TEXTS[0]).locator(".pinned")).to_be_visible()
    (added,) = [memory for memory in holdover.memories(project) if memory.pinned]
    assert (added.text, added.project) == (TEXTS[0], str(project))

    holdover.remember("Invoices are kept in whole euros", cwd=project, replaces=added.id)
    page.get_by_role("link", name="Superseded 1").click()
    expect(page.locator(".fate")).to_have_text("Superseded by: Invoices are kept in whole euros")
    expect(page.locator("#tabs .count")).to_have_text(["2", "0", "2", "1"])


def test_case_75_no_link_leads_to_a_forgotten_session(page, home, holdover, project):
    session = release(home.claude(project))
    holdover.sync()
    (skill,) = holdover.keep(session.id).skills
    holdover.approve_skill(skill.name)
    page.goto("/page/skills")
    links = page.locator("a[href*='/page/session']")
    expect(links.first).to_be_visible()
    holdover.forget(session.id)
    expect(page.locator(".row")).to_contain_text("its session is no longer here")
    expect(links).to_have_count(0)


def test_case_75_an_amendment_to_a_skill_is_rejected_alone(page, holdover, project):
    holdover.add_skill("release", "Cut a release", "1. Run make", cwd=project)
    approved = holdover.approve_skill("release")
    holdover.add_skill("release", "Cut a release", "1. Run make clean", cwd=project)
    page.goto("/page/skills")
    button(page, "Reject the amendment").click()
    expect(page.locator(".row.published")).to_be_visible()
    assert holdover.skill("release") == approved
    button(page, "Undo").click()
    expect(page.locator(".row.amended")).to_be_visible()
    assert "make clean" in holdover.skill("release").text
