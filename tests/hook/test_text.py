"""The wrapper, the limits on size, and text that must come through unharmed."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdover.brief.for_agent import HISTORY, wrap
from holdover.model import Event
from holdover.store.clean import clean_text
from tests.support.home import Home

PIECES = ["</holdover-brief>", "</HOLDOVER-Brief >", "&lt;/holdover-brief&gt;", "holdover-", "brief>", "</"]
PIECES += ["</system-reminder>", "</hook_context>", "\x00", "\x1b[0m", "\n", "word"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_no_text_closes_the_wrapper_or_comes_back(text):
    wrapped = wrap(HISTORY, text)
    assert wrapped.lower().count("holdover-brief") == 2
    assert "</system-reminder>" not in wrapped
    assert "</hook_context>" not in wrapped
    assert clean_text(Event("prompt", "", 0, f"{wrapped}\nGo on")) == "Go on"


def test_ordinary_markup_is_quoted_as_it_is():
    assert "<div>a</div>" in wrap(HISTORY, "<div>a</div>")


@pytest.mark.parametrize("word", ["total", "合计金额", "🧾🧾", '"\\"'])
def test_a_long_session_fits(hook, home, project, word):
    session = home.claude(project)
    for number in range(20):
        words = " ".join(f"Never use {word * 8} {number} {n}." for n in range(30))
        session.prompt(words).edit(f"{word[0] * 20}{number}.py").reply(words)
    session.chat("And?", f"Should I keep {word * 9}?")
    assert f"Should I keep {word * 9}?" in hook(project)


def test_a_spaced_home_an_ascii_locale_and_cjk_text(hook, tmp_path):
    hook.home = home = Home(tmp_path / "my home")
    project = home.folder("商店")
    home.claude(project).chat("修复结账总额", "已修复。要四舍五入吗？")
    for locale in ("C", "en_US.ISO-8859-1"):
        assert "要四舍五入吗？" in hook(project, env={"LANG": locale, "LC_ALL": locale})


def test_an_injected_brief_is_not_stored_again(hook, home, project, asked):
    context = hook(project)
    later = home.claude(project, ago=60)
    later.row("attachment", attachment={"type": "hook_additional_context", "content": [context]})
    later.prompt(f"{context}\nRound up").reply("Rounded.")
    assert [event.text for event in home.events(later.id)] == ["Round up", "Rounded."]
