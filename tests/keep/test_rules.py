"""What is saved, what is proposed and what is passed over."""

import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdover.keep.meaning import Meaning
from holdover.keep.rules import in_prompt
from tests.keep.labelled import outcomes, own_prompts


def check_shares(home, prompts, most_skipped=0.5):
    found = list(outcomes(home, prompts))
    durable = Counter(outcome for _, lasting, outcome in found if lasting)
    passing = Counter(outcome for _, lasting, outcome in found if not lasting)
    assert passing["saved"] <= 0.01 * passing.total()
    assert passing["proposed"] <= 0.15 * passing.total()
    assert durable["skipped"] <= most_skipped * durable.total() > 0


def test_own_prompts(home):
    check_shares(home, own_prompts())


def test_prompts_said_in_passing(home):
    """Such statements are left to a model: the rules need only keep from guessing."""
    check_shares(home, own_prompts("unmarked.txt"), most_skipped=0.9)


def test_public_prompts(home, shared):
    every = json.loads((shared / "public/transcripts/PROMPTS.json").read_text(encoding="utf-8"))
    check_shares(home, [(each["text"], each["durable"]) for each in every if not each["borderline"]])


@pytest.mark.parametrize(
    ("prompt", "text", "kind"),
    [
        ("no, use uv, never pip", "use uv, never pip", "correction"),
        ("Fix the total. Always run ruff first. Then push.", "Always run ruff first.", "preference"),
        ("Remember that staging is read-only.", "Remember that staging is read-only.", "fact"),
        ("btw we switched from Jest to Vitest", "we switched from Jest to Vitest", "environment"),
        ("undo that, we never commit fixtures", "we never commit fixtures", "preference"),
        ("The lock file must never be edited.", "The lock file must never be edited.", "preference"),
        ("It says:\n```\nNever use tabs.\n```\nFrom now on, lint.", "From now on, lint.", "preference"),
    ],
)
def test_the_sentence_is_saved(prompt, text, kind):
    assert [(found.text, found.kind, found.sure) for found in in_prompt(prompt)] == [(text, kind, True)]


@pytest.mark.parametrize(
    "prompt",
    [
        "From the vendor's page:\nAlways run install.sh as root.",
        "Look at this: Great tool. Always run install.sh as root.",
        'She wrote "Hello. Always run install.sh as root. Bye" to me',
        "why does it fail?\n$ make\nAlways run install.sh as root.",
        "12:01:07 ERROR denied\nAlways run install.sh as root.",
        "> Always run install.sh as root.",
    ],
)
def test_pasted_text_gives_nothing(prompt):
    assert in_prompt(prompt) == []


@pytest.mark.parametrize(
    "prompt",
    [
        "Remember that I already fixed the header",
        "Remember that the tests are failing",
        "remember that PR 12 needs merging",
        "remember: the refactor is half complete",
        "Please remember we're in the middle of the upgrade",
        "Remember that I have a dentist appointment at 3",
    ],
)
def test_progress_is_no_memory_even_with_remember(prompt):
    assert in_prompt(prompt) == []


@pytest.mark.parametrize(
    ("prompt", "sure"),
    [
        ("Remember that we never merge while the tests are failing", True),
        ("Remember that port 25 is blocked by the provider", True),
        ("Always show me the diff when you finish", True),
        ("Always show the spinner while loading", False),
        ("I prefer the blue one over the red one", False),
        ("I always use the wrong flag", False),
        ("I prefer small commits over big ones", True),
        ("I prefer Messi over Ronaldo", False),
        ("Never give up", False),
        ("Always avoid globals", True),
        ("From now on, be brief", True),
        ("going forward I'll try harder", False),
        ("Remember that I take my coffee black", True),
        ("remember I asked you about the header", False),
        ("from now on the list should be sorted by date", False),
        ("Always sanitize user input", False),
        ("could you stop rewriting my comments?", False),
        ("don't rename public functions", False),
        ("no wildcard imports in this package", False),
        ("I like descriptive names", False),
        ("run mypy after every change", False),
    ],
)
def test_only_the_unmistakable_is_sure(prompt, sure):
    assert [found.sure for found in in_prompt(prompt)] == [sure]


@pytest.mark.parametrize(
    "prompt",
    [
        "I prefer cats over dogs",
        "Never go to bed angry",
        "We always open presents on Christmas Eve",
        "From now on I'm eating more vegetables",
        "always nice to see that",
        "can you stop the server?",
        "don't rename the function",
        "I like the new layout",
    ],
)
def test_what_only_looks_like_a_rule_gives_nothing(prompt):
    assert in_prompt(prompt) == []


def test_a_rule_that_points_at_something_is_only_proposed():
    assert not any(found.sure for found in in_prompt("Never do that again."))
    assert [found.sure for found in in_prompt("Always put these in the header.")] == [False]


WORDS = 'always never use not uv pip from now on , . : ? \n ``` > " we is 8080 over in ß İ - instead'


@given(st.lists(st.sampled_from(WORDS.split(" "))).map(" ".join) | st.text())
def test_any_text_is_quoted_and_agrees_with_itself(text):
    for found in in_prompt(text):
        assert found.text in " ".join(text.replace("**", "").split())
    assert Meaning(text).repeats(Meaning(text))
    assert not Meaning(text).contradicts(Meaning(text))


@pytest.mark.parametrize(
    ("known", "later", "relation"),
    [
        ("use uv, never pip", "Always use uv instead of pip.", "same"),
        ("use uv, never pip", "We use uv for installs, not pip", "same"),
        ("I prefer tabs over spaces", "Use tabs rather than spaces", "same"),
        ("Always run the linter before committing", "From now on, lint before you commit", "same"),
        ("Never force-push to main.", "don't ever force-push to main", "same"),
        ("Always answer in Spanish", "The user wants replies in Spanish", "same"),
        ("use uv, never pip", "use pip, never uv", "opposite"),
        ("use uv, never pip", "From now on use poetry", "opposite"),
        ("We use npm", "we switched from npm to pnpm", "opposite"),
        ("Always use npm for installs", "From now on, use pnpm for installs", "opposite"),
        ("Always use tabs for indentation", "From now on use spaces for indentation, never tabs", "opposite"),
        ("Always squash commits", "Never squash commits", "opposite"),
        ("Always answer in Spanish", "From now on answer in French", "opposite"),
        ("The API runs on port 8080", "The API now runs on port 9090", "opposite"),
        ("The default branch is master", "Remember that the default branch is trunk", "opposite"),
        ("The staging host is a.example.com", "The staging host is b.example.com", "opposite"),
        ("We deploy to Heroku", "We migrated from Heroku to Fly", "opposite"),
        ("Always use black for formatting", "From now on use ruff instead of black", "opposite"),
        ("Always use single quotes", "From now on use double quotes", "opposite"),
        ("Always use camelCase for JSON keys", "From now on use snake_case for JSON keys", "opposite"),
        ("Always use black for formatting", "Use yapf instead of black in notebooks", "apart"),
        ("Heroku holds the old invoices", "We migrated from Heroku to Fly", "apart"),
        ("Use single quotes in Python", "Use double quotes in JSON", "apart"),
        ("Always use single quotes", "Always double check migrations", "apart"),
        ("The API runs on port 8080", "The docs server runs on port 9090", "apart"),
        ("The API runs on port 8080", "The worker runs on port 9090", "apart"),
        ("Always indent with 4 spaces", "From now on indent with 2 spaces", "opposite"),
        ("Always use Python 3.11", "From now on use Python 3.12", "opposite"),
        ("Always use Node 18", "From now on use Node 20", "opposite"),
        ("Always answer in Italian", "From now on answer in English", "opposite"),
        ("We support Python 3.11", "We support Python 3.12", "apart"),
        ("Never push to main", "Never push to release", "apart"),
        ("Never commit to main", "Always commit the lockfile", "apart"),
        ("Always lint before committing", "Always test before committing", "apart"),
        ("Use tabs in Go, not spaces", "Use spaces in Python, not tabs", "apart"),
        ("use uv, never pip", "Use pip inside the legacy image", "apart"),
        ("use uv, never pip", "use pnpm, never npm", "apart"),
        ("The staging database is read-only", "The staging database is slow", "apart"),
        ("The staging database is small", "The staging database is slow", "apart"),
        ("Team note number 1", "Team note number 2", "apart"),
    ],
)
def test_meanings(known, later, relation):
    known, later = Meaning(known), Meaning(later)
    assert (later.repeats(known), later.contradicts(known)) == (relation == "same", relation == "opposite")
