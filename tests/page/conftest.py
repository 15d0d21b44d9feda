import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from holdover.server import freshness
from tests.page.visiting import served

# The page looks for new activity ten times as often.
HURRY = """{
  const wait = setTimeout;
  setTimeout = (work, pause) => wait(work, work.name === "follow" ? pause / 10 : pause);
}"""


@pytest.fixture(scope="module")
def browser():
    """Not for the whole run: while Playwright is up, this thread can start no other event loop."""
    program = shutil.which("chromium") or pytest.skip("Chromium is not on PATH; see scripts/install-browser")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def server(home, monkeypatch):
    """Claude Code and Codex count as installed. However busy the machine is, a sync is waited for."""
    monkeypatch.setattr(freshness, "TIMEOUT", 60)
    monkeypatch.setattr(freshness, "CHEAP", 60)
    with served(home, ["claude", "codex"]) as server:
        yield server


@pytest.fixture
def page(browser, server):
    """Signed in. No test may cause a script error, a breach of the policy, or a request to another host."""
    problems = []
    with browser.new_context(
        base_url=server.url, permissions=["clipboard-read", "clipboard-write"]
    ) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(error.message))
        page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
        page.on("request", lambda asked: asked.url.startswith(f"{server.url}/") or problems.append(asked.url))
        page.add_init_script(HURRY)
        page.goto(server.sign_in_link())
        yield page
    assert problems == []
