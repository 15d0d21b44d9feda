"""What a query matches, and in which order."""

import time
from datetime import datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from holdover.errors import UsageError
from holdover.find.search import dates

DAY = 86400


def test_a_string_only_in_a_commands_output_is_found_and_cited(home, project, search):
    session = home.claude(project).prompt("Run the importer").run("make import", "row 7: quokka_overflow")
    session.reply("It failed.")
    home.claude(project).chat("Run the exporter")
    (hit,) = search("quokka_overflow")
    assert (hit.session.id, hit.snippet) == (session.id, "row 7: quokka_overflow")
    assert "quokka_overflow" in next(event.text for event in home.events(session.id) if event.at == hit.at)


def test_a_snippet_shows_the_match_deep_in_a_long_reply(home, project, search):
    filler = "Nothing of note happened in this step. " * 200
    home.claude(project).chat("Explain", f"{filler}The walruses were migrating north. {filler}")
    (hit,) = search("walrus migration")
    assert "walruses were migrating" in hit.snippet
    assert len(hit.snippet) < 210
    assert hit.at == 2


@pytest.mark.parametrize(
    ("said", "query"),
    [
        ("Rename parseHttpHeader", "http header"),
        ("Rename parseHTTPHeader", "parse_http_header"),
        ("Rename parse_http_header", "parseHttpHeader"),
        ("Push it to GitHub", "github"),
        ("修复购物车的优惠券问题", "优惠券"),
        ("ログイン画面を直して", "ログイン"),
        ("결제를 고쳐 주세요", "결제"),
        ("给我看看那只猫", "猫"),
        ("请把cart模块拆开", "cart"),
        ("แก้ไขตะกร้าสินค้า", "ตะกร้า"),
        ("भुगतान पृष्ठ ठीक करें", "भुगतान"),
        ("Le menu du Café est cassé", "cafe"),
        ("ПОЧИНИ КОРЗИНУ", "корзину"),
        ("I rewrote the tokenizer", "rewrite"),
        ("Ship it ✔️today", "today"),
    ],
)
def test_words_match_in_their_other_shapes(home, project, found, said, query):
    session = home.claude(project).chat(said)
    home.claude(project).chat("Tidy the changelog, 整理文档")
    assert found(query) == [session.id]


@pytest.mark.parametrize(
    ("query", "exact", "near"),
    [
        ("astral.example.com", "at https://astral.example.com/home.", "at lab.astral.example.com"),
        ("astral.example.com", "at www.astral.example.com", "at astral.example.com.au"),
        ("https://example.com/a/docs?x=1", "see example.com/a/docs/", "see example.com/a/docs-old"),
        ("cart.py", "in shop/cart.py:12", "in test_cart.py and cart.pyc"),
        ("./shop/cart.py:40", r"in C:\code\shop\cart.py", "in workshop/cart.py"),
        ("fix/login", "on origin/fix/login", "on fix/login-form"),
        ("issue 412", "closes #412", "issue: 412 tests, see #4120"),
        ("#412", "see example.com/o/r/pull/412", "412 tests"),
        ("9f31c2e", "made 9f31c2e07be1", "made 9f31c2d"),
        ("9f31c2ed7be1aa", "made 9f31c2ed", "made 9f31c2e1"),
        ("9031420", "made 9031420be1", "made 9031421"),
        ("ENT-23", "for ENT-23", "for ENT-232, 23 of them"),
        ('"reset by peer"', "got Reset by\npeer", "the peer was reset by us"),
        ('"to be or not"', "to be or not", "not to be or"),
        ("why KeyError: no such cart", "KeyError: no such cart", "why such a cart KeyError? no"),
        ("cannot open shared object", "cannot open shared object file", "shared object: cannot open"),
    ],
)
def test_an_exact_anchor_outranks_words_and_recency(home, project, search, query, exact, near):
    old = home.claude(project, ago=90 * DAY).prompt("Look into it").run("make", exact).reply("Done.")
    home.claude(project).chat(near, near).chat(near, near)
    first, *rest = search(query)
    assert (first.session.id, first.at) == (old.id, 2)
    assert first.score > 1 > max((hit.score for hit in rest), default=0)


def test_a_phrase_is_found_wherever_a_long_text_is_cut(home, project, search):
    words = [f"w{number}x" for number in range(400)]
    home.claude(project).chat("Go", " ".join(words))
    for start in range(0, 396, 3):
        assert search(f'"{" ".join(words[start : start + 4])}"')[0].score > 1


def test_words_outrank_recency_which_breaks_ties(home, project, found):
    old, older = (home.claude(project, ago=days * DAY).chat("Round the coupon total") for days in (9, 20))
    new = home.claude(project).chat("Print the coupon code")
    assert found("coupon rounding") == [old.id, older.id, new.id]


def test_what_was_asked_outranks_what_a_command_printed(home, project, found):
    asked = home.claude(project, ago=DAY).chat("Hello, start").chat("Tune the scheduler")
    printed = home.claude(project).prompt("List it").run("ls", "scheduler scheduler scheduler").reply("Done.")
    assert found("scheduler") == [asked.id, printed.id]


def test_a_time_is_a_hint_not_a_filter(home, project, found):
    old, new = (home.claude(project, ago=days * DAY).chat("Tune the scheduler") for days in (21, 1))
    home.claude(project, ago=21 * DAY).chat("Something else")
    assert found("scheduler three weeks ago") == [old.id, new.id]
    assert found("scheduler in May 1999") == [new.id, old.id]


@pytest.mark.parametrize(
    ("words", "first", "days"),
    [
        ("yesterday", "2026-04-14", 1),
        ("day before yesterday", "2026-04-13", 1),
        ("last night", "2026-04-14", 1),
        ("last week", "2026-04-06", 7),
        ("last month", "2026-03-01", 31),
        ("on monday", "2026-04-13", 1),
        ("wednesday", "2026-04-08", 1),
        ("3 days ago", "2026-04-12", 1),
        ("a couple of days ago", "2026-04-12", 3),
        ("in march", "2026-03-01", 31),
        ("feb 2024", "2024-02-01", 29),
        ("3rd of may 2025", "2025-05-03", 1),
        ("may 3 2025", "2025-05-03", 1),
        ("2025 05 03", "2025-05-03", 1),
    ],
)
def test_time_words(words, first, days):
    spans, _ = dates.extract(words.split(), datetime(2026, 4, 15, 12).timestamp())
    start, end = spans[-1]
    assert (start, round((end - start) / DAY)) == (datetime.fromisoformat(first).timestamp(), days)


def test_may_is_not_always_a_month():
    assert dates.extract(["it", "may", "fail"], time.time()) == ([], ["it", "may", "fail"])


def test_filters(home, project, found):
    here = home.claude(project, branch="fix/total", ago=10 * DAY).chat("Round the coupon")
    there = home.codex(home.folder("code/shop-staging")).chat("Round the coupon")
    between = datetime.fromtimestamp(time.time() - 5 * DAY)
    assert found("coupon", project) == found("coupon", branch="fix/total") == [here.id]
    assert found("coupon", before=between) == found("fix/total") == [here.id]
    assert found("coupon", agent="codex") == found("coupon", since=between.date().isoformat()) == [there.id]
    assert len(found("coupon", limit=1)) == 1
    assert len(found("coupon", limit=0)) == 2
    with pytest.raises(UsageError, match="not a date"):
        found("coupon", since="soon")


PIECES = st.sampled_from(
    [
        *"\"'`*^():-#/\\.~@ \x00\ud83c",
        *("AND", "NEAR(", "http://", "file://", "git@", "../", "C:\\", "cart", "parseHttp", "购物车", "İß"),
        *("31", "may", "2026", "999", "years", "ago", "of", "last", "²", "٣", "Error: ", "abc1234", "\u0301"),
    ]
)


@settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(PIECES | st.text(max_size=3), max_size=10), st.sampled_from(["", " "]))
def test_any_text_is_a_query(home, project, pieces, joint):
    if not home.data.exists():
        home.claude(project).chat("Fix the cart, 购物车, in parseHttp", "Error: abc1234 may be it")
        home.sync()
    query = joint.join(pieces)
    with home.library() as holdover:
        assert all(hit.score > 0 and hit.snippet for hit in holdover.search(query))
        assert holdover.resume(query, project).text


def test_an_anchor_in_the_title_is_cited_by_its_event(home, project, search):
    home.claude(project).chat("Review shop/cart.py")
    assert [hit.at for hit in search("shop/cart.py")] == [1]


def test_the_first_few_hits_are_those_of_the_whole_ranking(home, project, search):
    for number in range(60):
        session = home.claude(project, ago=100 * number + 60)
        for turn in range(number % 7 + 2):
            session.chat(
                f"Check the coupon {turn}" if turn < number % 4 else f"Check part {turn}", "Checked."
            )
    whole = search("check coupon", limit=0)
    assert len(whole) == 60
    assert search("check coupon", limit=5) == whole[:5]
