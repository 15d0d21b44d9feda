"""`resume QUERY`: one session, or a question back."""

import json
import os
import subprocess

import pytest

from tests.support.home import COMMAND

DAY = 86400


@pytest.fixture
def twins(home):
    """Two separate pieces of work that the same words describe, the newer first."""
    return [
        home.claude(home.folder(name), branch=f"{name}-ui", ago=days * DAY).chat("Redesign the login form")
        for name, days in (("shop", 1), ("blog", 2))
    ]


def test_a_domain_beats_a_later_session_in_a_repository_of_the_same_name(home):
    right = home.claude(home.folder("sites/astral"), ago=30 * DAY)
    right.chat("Rebuild the landing page", "It is live on https://astral.example.com.")
    later = home.claude(home.folder("lab/astral"))
    later.chat("Astral rebuild: new colours", "The Astral rebuild is on lab.astral.example.com.")
    brief = home.brief(later.cwd, query="Pull up the Astral rebuild, the one on astral.example.com")
    assert (brief.outcome, brief.session.id) == ("found", right.id)


def test_a_domain_that_no_session_names_is_never_guessed_at(home, project):
    home.claude(project).chat("Rebuild the pricing page", "It is on lab.astral.example.com.")
    assert home.brief(query="astral.example.com").outcome == "none"
    brief = home.brief(query="the pricing page rebuild on astral.example.com")
    assert (brief.outcome, brief.session) == ("ambiguous", None)
    assert "No session names astral.example.com." in brief.text


@pytest.mark.parametrize(
    "query",
    [
        "Look at what you made",
        "look at this",
        "check the site you built yesterday",
        "that thing",
        "this screenshot",
    ],
)
def test_pointing_without_naming_gets_a_question(home, project, query):
    home.claude(project).chat("Look at the site and check this screenshot", "I made that thing.")
    done = home.run("resume", query, "--json", cwd=project)
    brief = json.loads(done.stdout)
    assert (done.returncode, brief["outcome"], brief["session"]) == (3, "needs_source", None)
    assert all(source in brief["text"] for source in ("screenshot", "URL", "repository", "app"))


@pytest.mark.parametrize(
    "query",
    [
        *(
            "Where were we?",
            "continue",
            "let's pick up where we left off",
            "what was I working on",
            " ",
            "继续",
        ),
        *(
            "continue with that",
            "let me see where we left off",
            "what were we looking at?",
            "resume my last session",
            "where did we get to",
        ),
    ],
)
def test_asking_to_go_on_is_no_query(home, project, query):
    home.claude(project, ago=DAY).chat("Where were we? Continue, pick up where we left off, 继续")
    latest = home.claude(project).chat("Round the coupon")
    assert home.brief(project, query=query).session.id == latest.id


@pytest.mark.parametrize(
    "query", ["the session we were in", "the one mid-flight", "the coupon one, mid-flight"]
)
def test_mid_flight_prefers_unfinished_work(home, project, query):
    cut_off = home.claude(project, ago=DAY).prompt("Round the coupon").call("Bash", command="make")
    home.claude(project).chat("List the coupons")
    assert home.brief(project, query=query).session.id == cut_off.id


def test_a_time_alone_selects(home, project):
    then = home.claude(project, ago=21 * DAY).chat("Round the coupon")
    home.claude(project).chat("Print the receipt")
    assert home.brief(project, query="what we did three weeks ago").session.id == then.id
    assert home.brief(project, query="two years ago").outcome == "none"


def test_a_loose_description_is_enough_when_only_one_fits(home, project):
    coupon = home.claude(project, ago=DAY).chat("Checkout is negative when the coupon is too big")
    home.claude(project).chat("Fix the bug in the mailer")
    assert home.brief(query="pull up the coupon bug we fixed").session.id == coupon.id
    assert home.brief(query="the kubernetes ingress bug").outcome == "none"
    assert home.brief(query="kubernetes mailer").outcome == "ambiguous"


def test_a_session_that_only_touches_on_the_subject_is_offered_and_not_picked(home, project):
    aside = home.claude(project).chat("Tidy the mailer", "I left the coupon alone.")
    aside.chat("Go on", "The coupon rounding is as it was. " + "The mailer is tidy. " * 35)
    other = home.claude(project, ago=DAY).prompt("Print the receipt")
    other.run("grep -r coupon rounding.py").reply("Done.")
    brief = home.brief(query="coupon rounding")
    assert (brief.outcome, [each.id for each in brief.candidates]) == ("ambiguous", [aside.id, other.id])


def test_a_wordy_request_finds_what_a_short_one_does(home, project):
    right = home.claude(project, ago=DAY).chat("The coupon rounding is off")
    home.claude(project).chat("Print the receipt", "It lists each coupon before rounding.")
    home.claude(project).chat("I want to continue the work that we began a while ago")
    wordy = "find that conversation from a while ago about coupon rounding, I want to continue the work"
    assert home.brief(query=wordy).session.id == right.id


def test_equal_matches_are_offered_with_what_tells_them_apart(home, twins):
    done = home.run("resume", "login", "form")
    assert done.returncode == 3
    assert all(word in done.stdout for word in ("~/shop", "~/blog", "shop-ui", twins[1].id[:8], "--session"))
    brief = home.brief(query="login form", budget=40)
    assert (brief.outcome, [each.id for each in brief.candidates]) == ("ambiguous", [t.id for t in twins])
    assert len(brief.text) <= 160
    assert home.brief(query="the blog's login form").session.id == twins[1].id


def test_not_drops_a_session_wholly(home, project):
    wrong = home.claude(project).prompt("Redesign the login form")
    right = home.claude(project, ago=DAY).chat("Redesign the login form")
    brief = home.json("resume", "login form", "--not", wrong.id[:8])
    assert brief["session"]["id"] == right.id
    assert wrong.id[:8] not in json.dumps(brief)


def test_sessions_that_continue_one_another_are_answered_by_the_latest(home, project):
    origin = home.claude(project).chat("Redesign the login form")
    fork = origin.fork(home.path).chat("Now add the tests")
    brief = home.brief(query="login form")
    assert brief.session.id == fork.id
    assert f"fits session {origin.id[:8]}" in brief.text


def test_a_screenshot_is_looked_up_and_checked(home, project):
    shot = project / "shots" / "home page.png"
    shot.parent.mkdir()
    shot.write_bytes(b"png")
    made = home.claude(project, ago=DAY).prompt("Show me")
    made.call("mcp__playwright__browser_take_screenshot", filename=str(shot)).result().reply("Taken.")
    home.claude(project).chat("Take shots of the home page as png")
    brief = home.brief(query=str(shot))
    assert brief.session.id == made.id
    assert "home page.png exists now" in brief.text
    shot.unlink()
    brief = home.brief(query="~/code/shop/shots/home page.png")
    assert "home page.png no longer exists" in brief.text
    assert [check.verdict for check in brief.checks if check.subject == str(shot)] == ["changed"]


def test_a_url_is_looked_up_but_not_requested(home, project):
    session = home.claude(project).chat("Deploy", "It is on https://shop.example.com.")
    brief = home.brief(query="https://me:hunter2@shop.example.com/cart")
    assert brief.session.id == session.id
    assert "this one names shop.example.com" in brief.text
    assert "unknown without --probe" in brief.text
    assert "hunter2" not in json.dumps(brief.to_dict())


def test_a_repository_is_looked_up_by_folder_or_remote(home, repo, project):
    repo.git("remote", "add", "origin", "git@example.com:acme/shop-api.git")
    session = home.claude(repo.path, ago=DAY).chat("Round the coupon")
    home.claude(project).chat("Compare with the acme shop api")
    for query in (str(repo.path), "https://example.com/acme/shop-api", "git@example.com:acme/shop-api.git"):
        brief = home.brief(query=query)
        assert brief.session.id == session.id
        assert "~/code/shop-api exists now" in brief.text


def test_related_are_this_projects_other_sessions_on_the_same_concepts(home, project):
    earlier = [home.claude(project, ago=n * DAY).chat("Coupon rounding is off") for n in range(1, 13)]
    home.claude(project, ago=7200).chat("Write the changelog")
    home.claude(home.folder("other"), ago=7200).chat("Coupon rounding is off")
    home.claude(project).chat("Test the coupon rounding")
    related = home.brief(project).related
    assert [hit.session.id for hit in related] == [session.id for session in earlier[:10]]
    assert (related[0].snippet, related[0].at) == ("Coupon rounding is off", 1)


def test_the_brief_says_when_a_later_session_carried_the_work_on(home, project):
    first = home.claude(project, ago=3 * DAY).prompt("Round the coupon").edit("cart.py").reply("Half done.")
    home.claude(project, ago=2 * DAY).prompt("Round the coupon in the docs").edit("guide.md").reply("Done.")
    assert "Go on from" not in home.brief(session=first.id).text
    later = home.claude(project).prompt("Finish the coupon rounding").edit("cart.py").reply("Done.")
    assert f"Go on from session {later.id[:8]}" in home.brief(session=first.id).text


@pytest.mark.parametrize("command", ["search", "resume"])
def test_a_query_past_the_limit_is_refused(home, command):
    assert home.run(command, "x" * 4000).returncode == 0
    done = home.run(command, "x" * 4001)
    assert done.returncode == 2
    assert "4,000" in done.stderr


def test_search_prints_hits(home, twins):
    hits = home.json("search", "login", "--limit", "1")
    assert [(list(hit), hit["session"]["id"]) for hit in hits] == [
        (["session", "score", "snippet", "at", "known_error", "corrected"], twins[0].id)
    ]
    assert f"{twins[1].id[:8]}#1" in home.run("search", "login").stdout
    assert home.json("search", "walrus") == []


@pytest.mark.parametrize(("query", "status"), [("login form", 3), ("look at it", 3), ("walrus", 0)])
def test_no_agent_is_started_without_a_session(home, twins, query, status):
    done = home.run("resume", query, "--in", "codex", env={"PATH": ""})
    assert (done.returncode, done.stderr) == (status, "")


def test_an_unknown_agent_is_refused_first(home):
    done = home.run("resume", "--in", "clod")
    assert done.returncode == 2
    assert "unknown agent" in done.stderr


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("typed", "status"), [("9\n2\n", 0), ("\n", 3), ("\x04", 3)])
def test_a_terminal_gets_a_picker(home, twins, typed, status):
    ours, theirs = os.openpty()
    os.write(ours, typed.encode())
    run = [COMMAND, "resume", "login form"]
    with subprocess.Popen(run, env=home.env, cwd=home.path, stdin=theirs, stdout=theirs) as process:
        os.close(theirs)
        shown = b""
        try:
            while chunk := os.read(ours, 4096):
                shown += chunk
        except OSError:  # how Linux says that the other side has closed
            pass
    os.close(ours)
    _, asked, after = shown.decode().rpartition("Type 1-2")
    assert (process.returncode, bool(asked)) == (status, True)
    assert (twins[1].id[:8] in after and "Next step?" in after) == (status == 0)


def test_the_session_that_is_asking_is_not_the_answer(home, project):
    right = home.claude(project, ago=DAY).chat("Redesign the login form")
    request = "pull up the login form redesign"
    home.claude(project, ago=10).prompt(request).call("mcp__holdover__resume", query=request)
    assert home.brief(query=request).session.id == right.id
    assert [hit["session"]["id"] for hit in home.json("search", request)] == [right.id]


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for the agent is a shell script")
def test_in_starts_the_agent_on_the_session_that_was_described(home, twins):
    program = home.folder("bin") / "claude"
    program.write_text('#!/bin/sh\necho "$PWD $*"\n')
    program.chmod(0o755)
    done = home.run("resume", "blog login form", "--in", "claude-code", env={"PATH": str(program.parent)})
    assert done.stdout.split() == [twins[1].cwd, "--resume", twins[1].id]


@pytest.mark.parametrize(
    ("query", "wanted"),
    [("the last Codex session", 0), ("where did codex leave off?", 0), ("the codex parser", 1), ("codex", 1)],
)
def test_an_agents_name_with_no_subject_means_its_session(home, project, query, wanted):
    made = [
        home.codex(project, ago=9000).chat("Tune the logger"),
        home.claude(project).chat("Write the codex parser"),
    ]
    assert home.json("resume", query, cwd=project)["session"]["id"] == made[wanted].id


def test_an_agent_with_no_session_is_named(home, project):
    session = home.claude(project).chat("Fix the cart")
    assert "No session of codex" in home.run("resume", "--agent", "codex", cwd=project).stdout
    assert "no session of codex" in home.run("resume", "--agent", "codex", "--session", session.id).stderr
