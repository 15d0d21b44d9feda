"""Memories in the brief, and at the hooks' moments."""

import pytest

from tests.hook import conftest
from tests.keep import test_keep_model

UV = "use uv, never pip"
hook, model = conftest.hook, test_keep_model.model


def remember(home, cwd, *texts, **options):
    with home.library() as holdover:
        for text in texts:
            holdover.remember(text, cwd=cwd, **options)


def test_without_a_session(home, project, hook):
    remember(home, project, UV)
    brief = home.brief(project)
    assert (brief.outcome, brief.memories[0].text) == ("none", UV)
    assert UV in brief.text and UV in hook(project)
    assert hook(home.folder("other")) == ""


@pytest.mark.parametrize("budget", [40, 150, 600])
def test_many_memories_leave_room_for_the_work(home, project, budget):
    home.claude(project).chat("Fix the total", "Clamped. Round up or down?")
    remember(home, project, *(f"Note {n} " + "word " * 60 for n in range(60)))
    brief = home.brief(project, budget=budget)
    assert len(brief.memories) == 60 and len(brief.text) <= 4 * budget
    assert "Round up or down?" in brief.text
    assert budget < 600 or ("Note 59" in brief.text and "Fix the total" in brief.text)


def test_a_later_order_is_told_before_it_is_kept(home, project):
    home.claude(project, ago=5000).chat(UV)
    home.json("keep", cwd=project)
    home.claude(project).chat("Add a parser").chat("no, use pip, never uv")
    assert f'- {UV} (but later you said: "use pip, never uv")' in home.brief(project).text


@pytest.mark.parametrize(
    "prompt", ["commit to main", "Use pip for now, never uv.", "Fix the typo. Don't use uv, just run it."]
)
def test_an_exception_does_not_overrule_a_preference(home, project, prompt):
    home.claude(project, ago=5000).chat(UV).chat("Never commit to main.")
    home.json("keep", cwd=project)
    home.claude(project).chat(prompt)
    text = home.brief(project).text
    assert f"- {UV}" in text and "- Never commit to main." in text and "disagrees" not in text


def test_a_later_memory_wins(home, project):
    home.claude(project).chat("Add a parser").chat("no, use pip, never uv")
    remember(home, project, UV)
    text = home.brief(project).text
    assert f"- {UV}\n" in text


def test_the_projects_files_are_evidence(home, project):
    home.claude(project).chat("Always use npm.")
    home.json("keep", cwd=project)
    (project / "pnpm-lock.yaml").touch()
    assert home.brief(project).notes == ["A memory disagrees with the project's pnpm-lock.yaml."]
    (project / "package-lock.json").touch()
    assert home.brief(project).notes == []
    remember(home, project, "The schema is in db/schema.sql, for dev/prod and Node.js/Deno.")
    assert home.brief(project).notes == ["A memory names db/schema.sql, which is not there now."]


def test_a_project_departs_from_a_global_memory(home, project):
    remember(home, project, UV, is_global=True)
    remember(home, project, "use pip, never uv")
    assert f"- {UV}" not in home.brief(project).text
    assert f"- {UV}" in home.brief(home.folder("other")).text


@pytest.mark.parametrize("event", ["end", "compacting", "start"])
def test_a_boundary_keeps_in_silence(home, project, hook, event):
    session = home.claude(project).chat(UV)
    told = hook(project, event, session="new" if event == "start" else session.id)
    assert event == "start" or told == ""
    hook.settle()
    assert f"- {UV}" in hook(project, agent="codex")
    assert hook.detached() == []
    assert f"- {UV}" in hook(project, "compacted", session=session.id)


def test_a_scripted_run_is_not_kept(home, project, hook):
    hook(project, "end", session=home.claude(project, headless=True).chat(UV).id)
    hook.settle()
    assert home.json("memory", "list", "--all") == []


def test_the_model_is_asked_once_in_the_background_and_confirms_a_proposal(home, project, hook, model):
    home.configure(model.settings)
    model.answer = [test_keep_model.finding("we don't use an ORM")]
    session = home.claude(project).chat("we don't use an ORM")
    for event in ("compacting", "end"):
        assert hook(project, event, session=session.id) == ""
        hook.settle()
    assert len(model.asked) == 1
    assert [memory["state"] for memory in home.json("memory", "list", "--all")] == ["active"]
