"""A thread of work through the real agents' own UIs, with the default settings of both sides."""

from tests.e2e.rig import Run, Say, UsageLimit, Write
from tests.e2e.test_hooks import QUESTION, briefs, each, injected, install

GOAL = "Migrate the invoice exporter from CSV to Parquet"
CONSTRAINT = "Do not change the column order of the exporter"
DEAD_END = "I tried fastparquet, but it did not work because it drops the decimal precision"


@each
def test_the_fifth_session_knows_what_the_first_was_told_and_found(agent, sandbox):
    install(agent, headless=False)
    with agent.interactive() as ui:
        found = Say(f"{DEAD_END}. The writer is in.\n\nRemaining:\n- [ ] the schema\n- [ ] the reader")
        ui.turn(f"{GOAL}. {CONSTRAINT}.", Write("writer.py", "pass\n"), found)

        ui.command("/clear")
        (brief,) = briefs(ui.turn("continue", Write("schema.py", "pass\n"), Say("The schema is in."))[0].text)
        assert GOAL in brief
        ui.expect("Holdover: briefed on")
        ui.command("/compact")
        sent = ui.turn("Now the reader", Write("reader.py", "pass\n"), Say("Half of it is written."))[0].text
        assert sandbox.model.summary in sent
        (brief,) = briefs(sent)
        assert CONSTRAINT in brief

        ui.command("/clear")
        ui.turn("Carry on", Write("decimals.py", "pass\n"), UsageLimit())
        ui.expect("usage limit")

    with agent.interactive() as ui:
        aside = ui.turn("What does git rerere do?", Say("It replays how you resolved a conflict."))
        assert briefs(aside[0].text) == []

        ui.command("/clear")
        first, later = ui.turn("continue", Run("ls"), Say("Looking at the decimals."))
        (brief,) = briefs(first.text)
        for fact in (GOAL, CONSTRAINT, "fastparquet", "decimals.py", "usage limit"):
            assert fact in brief
        assert "rerere" not in brief
        assert briefs(later.text) == [brief]

        ui.command("/clear")
        sent = ui.turn("Add a dark theme to the login page", Say("Which shade of grey?"))[0].text
        assert briefs(sent) == []
        assert "fastparquet" not in sent
        assert len("".join(injected(sent))) <= 600


@each
def test_case_62_continue_after_a_clear_is_the_work_of_that_window(agent):
    install(agent, headless=False)
    with agent.interactive() as first, agent.interactive() as second:
        first.turn("Fix the negative total", Say(QUESTION))
        assert briefs(second.turn("Price the lanterns", Say("In which currency?"))[0].text) == []
        if agent.name == "claude-code":  # Codex calls no hook at a clear, and its windows must be told apart
            second.command("/clear")  # so that the later work is not passed over merely as running
        first.command("/clear")
        (brief,) = briefs(first.turn("continue", Say("I need that answer."))[0].text)
        assert QUESTION in brief
        assert "In which currency?" not in brief
        assert "still running" not in brief
