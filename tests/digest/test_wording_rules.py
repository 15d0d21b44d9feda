"""The rules that read prose, on sentences written for these tests."""

import re

import pytest

from holdover.digest import instructions, questions, remarks, replies, requests
from holdover.digest.phrases import Phrases

LONG = "The cache is keyed by tenant and refreshed on write, which keeps reads cheap. " * 6


@pytest.mark.parametrize(
    ("reply", "text", "options"),
    [
        ("Fixed. Should I also cap the retries?", "Should I also cap the retries?", []),
        (
            "Which queue do you want?\n\n1. Redis\n2. SQS\n\nI lean to Redis.",
            "Which queue do you want?",
            ["Redis", "SQS"],
        ),
        ("Two ways:\n- Redis\n- SQS\n\nWhich do you prefer?", "Which do you prefer?", ["Redis", "SQS"]),
        (
            "## Option A: poll\nSlow.\n## Option B: push\nFast.\n\nWhich one? Or should I mix them?",
            "Which one? Or should I mix them?",
            ["Option A: poll", "Option B: push"],
        ),
        (f"Do you want me to drop the column? {LONG}", "Do you want me to drop the column?", []),
        ("I need the hostname before I can continue.", "I need the hostname before I can continue.", []),
        ("Both work. Tell me which to keep.", "Tell me which to keep.", []),
        (
            "The key is missing. Please provide the staging hostname.",
            "Please provide the staging hostname.",
            [],
        ),
        ("This drops 40 tables. Proceed? (y/n)", "This drops 40 tables. Proceed?", []),
        ("已经修好了。要不要顺便更新文档？", "要不要顺便更新文档？", []),
        ("Listo. ¿Quieres que lo suba a producción?", "¿Quieres que lo suba a producción?", []),
        ("**Should the limit be per user or per key?**", "Should the limit be per user or per key?", []),
        (
            "Questions:\n1. Is EUR the only currency?\n2. Are refunds partial?\n\nThen I can start.",
            "1. Is EUR the only currency? 2. Are refunds partial?",
            [],
        ),
        (
            "Want me to open the PR, or is there anything else?",
            "Want me to open the PR, or is there anything else?",
            [],
        ),
        ("Would you like me to:\n1. Revert?\n2. Fix it?", "Would you like me to:", ["Revert?", "Fix it?"]),
        ("Do you want me to:\nA) revert\nB) fix it", "Do you want me to:", ["revert", "fix it"]),
        ("> **Decision needed:** keep v1 or remove it?", "**Decision needed:** keep v1 or remove it?", []),
        (
            "| # | Question |\n|---|---|\n| 1 | Are refunds rounded? |\n| 2 | Is EUR the only currency? |",
            "Are refunds rounded? … Is EUR the only currency?",
            [],
        ),
        ("I added it, but have a question:\n- Is EUR the only currency?", "Is EUR the only currency?", []),
    ],
)
def test_open_questions(reply, text, options):
    asked = questions.find(reply)
    assert asked.text == text
    assert asked.options == options


@pytest.mark.parametrize(
    "question",
    [
        "Before I drop it: is anything else using this column?",
        "Does anything else write to this table?",
        "Do you have any other services that read it?",
        "Should I use Redis or something else?",
        "Can you run the installer and tell me when it's done?",
        'Reply "yes" to drop the table, or "no" to keep it.',
        'Should the dialog say "Delete this invoice?" or just "Confirm"?',
        'Should it say "Delete it? This is final." or nothing?',
        "The spec says: round up, so should I change the test?",
        "どちらの方法で進めますか。",
    ],
)
def test_a_closing_question_is_quoted_whole(question):
    assert questions.find(f"The draft is ready. {question}").text == question


@pytest.mark.parametrize(
    "reply",
    [
        "Done. Anything else?",
        "Added FAQ entries:\n- How does paying work?\n- Are refunds possible?",
        "Done. Is there anything else you need?",
        "All set. What would you like to do next?",
        "Done. If you want, I can also add a changelog entry.",
        "Done. Let me know if you need any changes.",
        "Done. Let me know how it goes.",
        "Would you like me to explain the locking in more detail?",
        "It now matches `colou?r` and `a ? b : c`",
        "See https://example.com/search?q=cart&page=2?",
        "The query is:\n```sql\nSELECT 1 WHERE id = ?\n```",
        "Why did it fail? The cache was cold.",
        f"## Is it safe?\n\n{LONG}",
        "- **Does it retry?** Yes, three times.\n- **Is it atomic?** No.",
        'The dialog now says "Do you want to save?"',
        "> Should I use tabs?\n\nUse spaces.",
        "修好了。还有什么需要帮忙的吗？",
        "Готово. Чем ещё могу помочь?",
        "Fatto. Posso aiutarti con altro?",
        "완료했습니다. 더 도와드릴 것이 있을까요?",
        "Done. Anything else on this branch?",
        "I added the FAQ entries:\n- How do I reset my password?\n- Can I get a refund?",
        "Here are two interview questions:\n1. What is a closure?\n2. How does the GIL work?",
        "The dialog now reads: Are you sure you want to delete this invoice?",
        "The dialog now reads:\n\nAre you sure you want to delete this invoice?",
        "The banner is now:\n\n> Do you accept cookies?",
        "| Check | OK? |\n|---|---|\n| tests | yes |",
        "| Question | Answer |\n|---|---|\n| Do we retry? | Twice |",
        "Start the shell, then type `help` to list the commands.",
    ],
)
def test_what_leaves_nothing_open(reply):
    assert questions.find(reply) is None


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("no, use uv, never pip", ["no, use uv, never pip"]),
        ("Add paging. Don't touch the schema. It is slow today.", ["Don't touch the schema."]),
        ("Fix it, but do not commit.", ["Fix it, but do not commit."]),
        ("Keep the old endpoint working.", ["Keep the old endpoint working."]),
        ("From now on write the tests first", ["From now on write the tests first"]),
        ("不要修改数据库结构，只改接口。", ["不要修改数据库结构，只改接口。"]),
        ("I don't know why it always fails.", []),
        ("Ask me before deleting anything.", ["Ask me before deleting anything."]),
        ("Never mind. Keep going.", []),
        ("Should we always retry?", []),
        ("It prints:\n```\nNever call this twice\n```", []),
        ("> Always validate input\nis the bot right", []),
    ],
)
def test_standing_instructions(prompt, expected):
    assert instructions.find(prompt, opening=True) == expected


def test_a_pasted_review_gives_no_instructions():
    review = f"Here is a review.\n\n{LONG * 2}\n\nNever share this client.\n\n{LONG * 2}\n\nThoughts?"
    assert instructions.find(review, opening=False) == []


@pytest.mark.parametrize(
    ("prompt", "sort"),
    [
        ("hi!", "greeting"),
        ("yes, do it", "assent"),
        ("commit and push this", "chore"),
        ("exit", "leaving"),
        ("fix the push notifications", "task"),
        ("hi, fix the cart", "task"),
        ("hey, fix tax", "task"),
        ("test the cart", "task"),
    ],
)
def test_sorts_of_prompt(prompt, sort):
    assert requests.sort(prompt) == sort


def test_a_request_is_quoted_without_its_pasted_log():
    log = "\n".join(f"2026-01-02 03:04:{second:02} worker crashed" for second in range(40))
    text = (
        requests.quote(
            f"The worker died again overnight, with this in its log.\n{log}\nCan you find out why?", 1
        )
        .line()
        .text
    )
    assert text == "The worker died again overnight, with this in its log. … Can you find out why?"


def test_a_result_skips_filler_and_keeps_what_is_left_open():
    details = "".join(f"- Reworked the handler for case {number} and its callers\n" for number in range(20))
    outcome = "Retries now stop after five minutes instead of running for days."
    reply = f"Perfect!\n\n{outcome}\n\n{details}\nThe integration tests were not run."
    text = replies.quote(reply, 1).line(130).text
    assert text == f"{outcome} … The integration tests were not run."


def test_a_list_item_is_never_quoted_without_its_heading():
    reply = f"{LONG}\n## Good\n- Clear names\n## Critical\n- Leaks a lock"
    for pieces in replies.quote(reply, 1).selections():
        words = [piece.text for piece in pieces]
        assert ("## Good" in words, "## Critical" in words) == (
            "- Clear names" in words,
            "- Leaks a lock" in words,
        )


def test_instead_of_alone_is_no_decision():
    assert remarks.decisions("It returns None instead of raising. We decided to keep the old flag.") == [
        "We decided to keep the old flag."
    ]


@pytest.mark.parametrize(
    "phrase", ["colou?r", "ab*c", "x{0,2}y", "(?:a|b)c", r"a\.c", "[ab]c", "ab+c", "a.c", "ac$", "不要"]
)
def test_a_phrase_is_found_wherever_its_pattern_is(phrase):
    phrases = Phrases(f"zzz | {phrase}\n   qqq", before="", after="")
    for text in ("color", "colour", "ac", "abbc", "y", "the bc", "a.c", "an ac", "请不要", "none"):
        assert bool(phrases.search(text)) == bool(re.search(phrase, text))
        assert bool(phrases.match(text)) == bool(re.match(phrase, text))


def test_a_list_above_a_question_is_not_its_options_unless_it_asks_to_choose():
    assert (
        questions.find("- Lint: clean\n- Tests: pass\n\nShall I add the optional flag to these?").options
        == []
    )
