"""Transcript text stays text, and only a browser that has signed in gets to read or write."""

import hmac
import json
import os
import shlex
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from holdover.server.page import passes
from holdover.server.page.routes import ACTIONS, VIEWS
from tests.page.visiting import signed, visit
from tests.support.home import COMMAND

HTML = {"Accept": "text/html"}
MARKUP = "\"'><img src=x onerror=alert(1) class=planted>{{7*7}}"
CLOSING = "</textarea></title></pre><script class=planted>alert(1)</script>"
MARKDOWN = f"""{CLOSING}

![picture](/picture.png) [script](javascript:alert(1)) [write](/page/correct) [docs](http://127.0.0.1:1/docs)

| a |
|--:|
| {MARKUP} |

```"><b/class=planted>
{MARKUP}
```

```html
{CLOSING}
```

Is `{MARKUP}` right, {"very" * 60}?"""


@pytest.mark.skipif(os.name == "nt", reason="no folder can have such a name")
def test_markup_stays_text_in_every_view_and_fits_a_phone(page, home):
    project = home.folder(MARKUP)
    session = home.claude(project, branch=MARKUP, id="a'$(b) <i>").prompt(f"Fix {MARKUP} coupons")
    session.edit(f"{MARKUP}.py").run(f"pytest # {CLOSING}", CLOSING, 1).todos(**{MARKUP: "pending"})
    session.compact(MARKDOWN).chat(MARKDOWN, MARKDOWN)
    with home.library() as holdover:
        holdover.remember(MARKUP + CLOSING, cwd=project)
        holdover.add_skill("odd", "An odd one", MARKUP + CLOSING, cwd=project)
        home.folder(".claude")
        Path(holdover.approve_skill("odd").published[0]).write_text(MARKUP + CLOSING)
        holdover.sync()
        holdover.add_note(CLOSING, next=MARKUP, dead_ends=[MARKUP], session=session.id)
        holdover.set_flag("odd", next=MARKUP, data={"key": CLOSING})
    page.set_viewport_size({"width": 360, "height": 740})
    query = urlencode(
        {"id": session.id, "cwd": project, "q": f"coupons {MARKUP}", "at": 1, "mark": "coupons class"}
    )
    for address in [*(f"{path}?{query}" for path in VIEWS), f"/page/session?{urlencode({'id': MARKUP})}"]:
        response = visit(page, home, address)
        assert "default-src 'none'" in response.headers["content-security-policy"]
        page.evaluate("document.querySelectorAll('details:not(.menu)').forEach((fold) => (fold.open = true))")
        expect(page.locator("main")).to_contain_text("<img src=x onerror=alert(1) class=planted>{{7*7}}")
        expect(page.locator(".planted, main :is(img, script, [style], [onerror])")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, address

    page.goto(f"/page/session?{query}")
    links = page.locator(".reply .prose a[href]")
    assert [link.get_attribute("href") for link in links.all()] == ["http://127.0.0.1:1/docs"]
    command = page.get_by_role("button", name="Copy resume").get_attribute("data-copy")
    assert home.json(*shlex.split(command)[1:4])["session"]["id"] == session.id


def test_signing_in(browser, server, home, project, monkeypatch):
    home.claude(project).chat("Add the tax", "Which rate?")
    link, late = server.sign_in_link(), server.sign_in_link()
    with (
        browser.new_context(base_url=server.url) as first,
        browser.new_context(base_url=server.url) as second,
    ):
        page = first.new_page()
        page.goto(link)
        expect(page.locator("#waiting .row")).to_contain_text("Add the tax")
        assert (page.url, first.cookies()) == (f"{server.url}/", [])
        good = signed(page)
        assert first.request.get("/api/sessions", headers=good).status == 401  # the pass is for the page
        page.goto(link)
        expect(page.locator("#waiting .row")).to_contain_text("Add the tax")

        page = second.new_page()
        assert page.goto(link).status == 401
        expect(page.locator("#error")).to_contain_text("has been used")
        forged = good | {"Holdover-Pass": f"9{good['Holdover-Pass']}"}
        for path in [*VIEWS, "/page/catch-up"]:
            assert second.request.get(path, headers=forged).status == 401
        for path in [*ACTIONS, "/page/undo"]:
            assert second.request.post(path, headers=forged).status == 401
        page.goto("/page/search?q=tax")
        for secret, shown in (("wrong é", "not the secret"), (server.secret.value, "Add the tax")):
            page.get_by_label("Secret").fill(secret)
            page.get_by_role("button", name="Sign in").click()
            expect(page.locator("main")).to_contain_text(shown)
        assert page.url == f"{server.url}/page/search?q=tax"

        class Later:
            def time():
                return time.time() + passes.PASS_SECONDS + 1

        monkeypatch.setattr(passes, "time", Later)
        assert first.request.get(late, headers=HTML).status == 401
        expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_case_46_a_server_on_another_port_gets_nothing_that_opens_the_page(browser, server, home, project):
    home.claude(project).chat("Add the tax", "Which rate?")
    heard = []

    class Neighbour(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append({name.lower(): value for name, value in self.headers.items()})
            self.send_response(200)
            self.send_header("content-type", "text/html")
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Neighbour) as other, browser.new_context() as context:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        page = context.new_page()
        page.goto(server.sign_in_link())
        expect(page.locator("#waiting .row")).to_contain_text("Add the tax")
        for path in ("/", "/page/memories"):
            page.goto(f"http://127.0.0.1:{other.server_port}{path}")
        stored = page.evaluate("[document.cookie, localStorage.length, sessionStorage.length]")
        other.shutdown()
        page.goto(server.url)
        expect(page.locator("#waiting .row")).to_contain_text("Add the tax")
    assert len(heard) >= 2
    with browser.new_context(base_url=server.url) as stranger:
        for headers in heard:
            del headers["host"]
            assert "Add the tax" not in stranger.request.get("/", headers=headers).text()
    assert stored == ["", 0, 0]


def test_case_46_the_cookie_that_0_2_0_gave_out_opens_nothing(browser, server):
    def mac(text):
        return hmac.new(server.secret.value.encode(), text.encode(), "sha256").hexdigest()

    expiry = int(time.time()) + 86400
    value = f"{expiry}.{mac(f'page until {expiry}')}"
    headers = HTML | {"Cookie": f"holdover-{mac('name')[:8]}={value}", "Holdover-Pass": value}
    with browser.new_context() as context:
        assert context.request.get(server.url, headers=headers).status == 401


def test_another_site_cannot_write(page, server, home, project):
    session = home.claude(project).chat("Add the tax", "Which rate?")
    home.sync()

    shown = HTML | {"Holdover-Pass": signed(page)["Holdover-Pass"]}

    def dismiss(**headers):
        form = {"do": "done", "id": session.id}
        return page.request.post("/page/correct", form=form, headers=shown | headers).status

    assert dismiss() == dismiss(Origin="null") == dismiss(Origin="http://127.0.0.1:1") == 403
    assert page.request.get(f"/page/correct?do=done&id={session.id}", headers=HTML).status == 404
    assert len(home.sessions(open=True)) == 1
    assert dismiss(Origin=server.url) == 200
    assert home.sessions(open=True) == []


@pytest.mark.skipif(os.name == "nt", reason="the stand-in browser is echo")
def test_serve_open_hands_the_browser_a_link_that_signs_in(browser, home):
    command, env = [COMMAND, "serve", "--open", "--port", "0", "--json"], home.env | {"BROWSER": "echo"}
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            url, link = json.loads(process.stdout.readline())["url"], process.stdout.readline().strip()
            assert link.startswith(url)
            with browser.new_context() as context:
                page = context.new_page()
                page.goto(link)
                expect(page.locator("h1")).to_have_text("Waiting for you")
        finally:
            process.kill()


def test_case_75_signing_in_returns_to_the_page_that_was_asked_for(browser, server, home, project):
    home.claude(project).chat("Add the tax", "Which rate?")
    with browser.new_context(base_url=server.url) as context:
        refused, opened = context.new_page(), context.new_page()
        refused.goto("/page/search?q=tax")
        expect(refused.get_by_role("heading", name="Sign in")).to_be_visible()
        opened.goto(server.sign_in_link())
        for page in (opened, refused):
            expect(page.locator("#hits")).to_contain_text("Add the tax")
            assert page.url == f"{server.url}/page/search?q=tax"
