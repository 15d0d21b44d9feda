"""Misspelt words, pasted error lines, and work that is not in the store."""

import pytest


def test_a_slip_is_forgiven_and_the_snippet_shows_the_word(home, project):
    words = "Rounded the coupon in the database configuration, with retry, telemetry and a cart. Проверка"
    right = home.claude(project).chat("Have a look", f"{'Nothing of note here. ' * 15}{words}")
    home.claude(project).chat("Translate the footer")
    slips = {
        **dict.fromkeys(("cuopon", "copon", "couppon", "coupin", "ocupon", "xoupon"), "coupon"),
        **dict.fromkeys(("configuratoin", "confgiuraton", "konfigurasion"), "configuration"),
        "databse": "database",
        "roundnig": "rounded",
        "rerty": "retry",
        "telemtry": "telemetry",
        "crat": "cart",
        "проверак": "проверка",
    }
    with home.library() as holdover:
        holdover.sync()
        for typed, meant in slips.items():
            hits = holdover.search(typed)
            assert [(hit.session.id, hit.corrected) for hit in hits] == [(right.id, {typed: meant})]
            assert meant in hits[0].snippet.lower()
        for exact in (
            '"cuopon"',
            "cuopon.py",
            "cuopon_id",
            "coupon2",
            "card",
            "cuopin",
            "KeyError: no cuopon",
        ):
            assert holdover.search(exact) == []
    assert 'searched for "coupon"' in home.run("search", "cuopon").stderr


def test_a_word_that_is_only_filtered_out_is_not_corrected(home, project, found):
    home.claude(project).chat("Draw the chart")
    home.codex(project).chat("Count every chars field")
    assert found("chart", agent="codex") == []


def test_a_correction_is_only_offered_and_never_comes_from_a_hidden_session(home, project):
    hidden = home.claude(project).chat("Plan the merger")
    seen = home.claude(home.folder("other")).chat("Pay the mercer")
    for query in ("merger", "mergerr"):
        brief = home.brief(project, query=query, exclude=[hidden.id])
        assert brief.session is None
        assert hidden.id not in [each.id for each in brief.candidates]
        assert 'searched for "merger"' not in brief.text
    brief = home.brief(project, query="merger", exclude=[hidden.id])
    assert (brief.outcome, [each.id for each in brief.candidates]) == ("ambiguous", [seen.id])
    assert 'searched for "mercer"' in brief.text


def test_resume_asks_if_the_subject_only_went_by_in_output(home, project):
    other = home.claude(project).prompt("Tidy the invoice layout")
    other.run("ls", "rounding.py currency.py").reply("The invoice layout is tidy.")
    home.claude(home.folder("blog")).chat("Write about rounding")
    home.claude(home.folder("bank")).chat("Add a currency")
    assert home.brief(project, query="invoice layout").session.id == other.id
    assert home.brief(project, query="invoice layout currency rounding").outcome == "ambiguous"


@pytest.mark.parametrize(
    "line",
    [
        "src/cart.ts(344,70): error TS2339: Property 'total' does not exist on type 'Cart'.",
        "cat: src/cart.ts: No such file or directory",
        "error: `Cart`, in src/cart.ts, is private",
        "FAIL\tsrc/cart.ts\t0.31s",
    ],
)
def test_case_73_a_pasted_line_lands_on_its_event_even_from_the_middle_of_long_output(home, project, line):
    filler = "".join(f"compiled module {number}\n" for number in range(400))
    alike = "src/cart.ts(12,1): error TS2339: Property 'total' does not exist on type 'Cart'.\n"
    session = home.claude(project).prompt("Fix the error in src/cart.ts, where Cart has no property total")
    session.run("make", f"{filler}{alike}{filler}{line}\nerror: password=hunter2hunter2\n{filler}", exit=1)
    with home.library() as holdover:
        holdover.sync()
        (hit,) = holdover.search(line)
        (event,) = holdover.show(session.id, hit.at, around=0).events
    assert " ".join(line.split()) in hit.snippet
    assert line in event.text
    assert "hunter2" not in event.text
