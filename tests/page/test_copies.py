"""What the page says of a skill's published copies, in Chromium."""

import shutil

import pytest
from playwright.sync_api import expect

COPY = ".claude/skills/ship/SKILL.md"


@pytest.fixture
def row(page, home, repo):
    home.folder(".claude")
    with home.library() as holdover:
        holdover.add_skill("ship", "Use to ship", "Run make ship", cwd=repo)
        holdover.approve_skill("ship")
    page.goto("/page/skills")
    return page.locator(".row")


def test_case_59_a_copy_that_was_edited_by_hand(page, row, home, repo):
    copy = repo.path / COPY
    text = copy.read_text()
    copy.write_text(text.replace("make ship", "make by-hand"))
    expect(row).to_contain_text("edited by hand")
    expect(row.locator(".copies")).to_contain_text(f"shop-api/{COPY}")
    expect(row.locator(".copies pre")).to_contain_text("make by-hand")

    row.locator("summary", has_text="Edit").click()
    row.get_by_label("SKILL.md").fill(text.replace("make ship", "make dist"))
    row.get_by_role("button", name="Save").click()
    row.get_by_role("button", name="Approve").click()
    expect(page.locator("#toast")).to_contain_text("No copy was written")
    assert "by-hand" in copy.read_text()

    row.get_by_role("button", name="Publish over this copy").click()
    expect(row.locator(".copy")).to_contain_text("up to date")
    assert "make dist" in copy.read_text()
    assert "by-hand" in home.run("skill", "show", "ship", "--history").stdout


def test_a_copy_that_was_put_back_to_an_earlier_version(row, home, repo):
    copy = repo.path / COPY
    first = copy.read_text()
    copy.write_text("Mine")
    with home.library() as holdover:
        holdover.edit_skill("ship", first.replace("make ship", "make dist"))
        holdover.approve_skill("ship")
    copy.write_text(first)
    expect(row).to_contain_text("a copy is out of date")
    row.get_by_role("button", name="Publish again").click()
    expect(row.locator(".copy")).to_contain_text("up to date")
    assert "make dist" in copy.read_text()


def test_case_59_a_copy_that_git_clean_deleted(row, repo):
    repo.git("clean", "-xdf")
    expect(row).to_contain_text("no agent has it")
    expect(row.locator(".copy")).to_contain_text(f"missing ~/code/shop-api/{COPY}")
    row.get_by_role("button", name="Publish again").click()
    expect(row.locator(".copy")).to_contain_text("up to date")
    assert "make ship" in (repo.path / COPY).read_text()


def test_case_59_a_project_that_was_renamed(row, repo):
    renamed = repo.path.rename(repo.path.with_name("store"))
    expect(row).to_contain_text(f"up to date ~/code/store/{COPY}")
    shutil.rmtree(renamed / ".claude")
    row.get_by_role("button", name="Publish again").click()
    expect(row.locator(".copy")).to_contain_text("up to date")
    assert (renamed / COPY).exists() and not repo.path.exists()


def test_case_59_a_project_that_has_moved_out_of_sight(page, row, home, repo):
    shutil.move(repo.path, home.folder("archive/2030"))
    expect(row).to_contain_text("Its project is not at ~/code/shop-api")
    for folder, said in [
        ("shop-api", "whole path"),
        ("~/nowhere", "not a folder"),
        ("~/archive/2030/shop-api", "1 place"),
    ]:
        row.get_by_label("The project's folder").fill(folder)
        page.keyboard.press("Enter")
        expect(page.locator("#toast")).to_contain_text(said)
    expect(row.locator(".copy")).to_have_text(f"up to date ~/archive/2030/shop-api/{COPY}")
