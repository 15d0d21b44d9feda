"""Skills over time: many of them, projects that move, and redaction rules that improve."""

import json
import shutil
from pathlib import Path

import pytest

from holdover import HoldoverError
from holdover.keep.skills import files
from tests.support.older import TOKEN, lax_rules


@pytest.fixture
def holdover(home):
    for name in (".claude", ".codex"):
        home.folder(name)
    with home.library() as library:
        yield library


def test_case_55_adding_a_skill_costs_the_same_however_many_there_are(holdover, project):
    def steps(numbers):
        counted = []
        holdover.context.db.connection.set_progress_handler(lambda: counted.append(1), 10)
        for number in numbers:
            holdover.add_skill(f"task-{number}", "Use for a task", f"Run job {number}", cwd=project)
        return len(counted)

    first, _, last = steps(range(10)), steps(range(10, 60)), steps(range(60, 70))
    assert last < 1.3 * first
    assert holdover.add_skill("other", "Use so", "Run  job\n7", cwd=project).name == "task-7"
    assert holdover.add_skill("the-task-8", "Use so", "Anew", cwd=project).name == "task-8"
    assert holdover.add_skill("third", "Use so", "Run job 8", cwd=project).name == "third"


@pytest.mark.parametrize("kind", ["repo", "project"])
def test_case_59_copies_are_followed_into_a_renamed_project(holdover, request, kind):
    old = Path(request.getfixturevalue(kind))
    holdover.add_skill("ship", "Use to ship", "One", cwd=old)
    holdover.approve_skill("ship")
    new = old.rename(old.with_name("renamed"))
    copies = [new / folder / "skills/ship/SKILL.md" for folder in (".agents", ".claude")]
    (skill,) = holdover.skills(new)
    assert (skill.project, skill.published) == (str(new), list(map(str, copies)))

    copies[0].write_text("Mine")
    holdover.edit_skill("ship", skill.text.replace("One", "Two"))
    assert holdover.approve_skill("ship").edited == [str(copies[0])]
    assert [copy.read_text().split()[-1] for copy in copies] == ["Mine", "Two"]
    newer = new.rename(new.with_name("again"))
    holdover.forget_skill("ship")
    assert [path.read_text() for path in newer.rglob("SKILL.md")] == ["Mine"]


def test_a_neighbour_with_a_skill_of_that_name_is_not_taken_for_the_project(holdover, home, project):
    holdover.add_skill("ship", "Use to ship", "One", cwd=project)
    holdover.approve_skill("ship")
    theirs = home.folder("code/blog/.claude/skills/ship") / "SKILL.md"
    theirs.write_text("Theirs")
    far = shutil.move(project, home.folder("archive/2030"))
    assert (holdover.skill("ship").project, holdover.skill("ship").published) == (str(project), [])
    assert "a copy is missing" in home.run("skill", "list", "--all").stdout
    with pytest.raises(HoldoverError, match="say where it is now"):
        holdover.approve_skill("ship")
    assert home.json("skill", "approve", "ship", "--cwd", far)["project"] == far
    assert theirs.read_text() == "Theirs"


def test_an_edit_or_approval_of_a_text_that_has_changed_is_refused(holdover, project):
    seen = holdover.add_skill("ship", "Use to ship", "One", cwd=project).text
    holdover.add_skill("ship", "Use to ship", "Two", cwd=project)
    with pytest.raises(HoldoverError, match="has changed"):
        holdover.edit_skill("ship", seen + "Mine", expected=seen)
    with pytest.raises(HoldoverError, match="has changed"):
        holdover.approve_skill("ship", expected=seen)
    assert (holdover.skill("ship").state, len(holdover.skill_history("ship"))) == ("draft", 2)


def test_a_copy_is_followed_into_a_moved_worktree(holdover, home, repo):
    repo.worktree(home.path / "tax", "tax")
    holdover.add_skill("ship", "Use to ship", "One", cwd=repo)
    holdover.approve_skill("ship")
    repo.git("worktree", "move", str(home.path / "tax"), str(home.path / "vat"))
    assert str(home.path / "vat/.claude/skills/ship/SKILL.md") in holdover.skill("ship").published
    holdover.forget_skill("ship")
    assert not list(home.path.rglob("SKILL.md"))


def add_laxly(home, project, monkeypatch, name):
    with monkeypatch.context() as older, home.library() as holdover:
        lax_rules(older)
        holdover.add_skill(name, "Use to ship", f"Log in to {name} with {TOKEN}", cwd=project)
        assert TOKEN in Path(holdover.approve_skill(name).published[0]).read_text()


@pytest.mark.parametrize("command", [("sync",), ("skill", "list")])
def test_case_47_skills_are_redacted_again_and_after_an_older_holdover(home, project, monkeypatch, command):
    home.folder(".claude")
    for name in ("ship", "deploy"):
        add_laxly(home, project, monkeypatch, name)
        home.json(*command)
        assert TOKEN.encode() not in home.stored_bytes()
        assert TOKEN not in "".join(path.read_text() for path in home.path.rglob("SKILL.md"))
    assert [(s["state"], s["edited"]) for s in home.json("skill", "list", "--all")] == [("published", [])] * 2


def test_a_copy_that_cannot_be_redacted_is_named_and_tried_again(holdover, home, project, monkeypatch):
    add_laxly(home, project, monkeypatch, "ship")
    copy, write = project / ".claude/skills/ship/SKILL.md", files.write_atomically

    def refuse(path, content):
        if path == str(copy):
            raise PermissionError(13, "Permission denied")
        write(path, content)

    with monkeypatch.context() as locked:
        locked.setattr(files, "write_atomically", refuse)
        assert holdover.sync().errors == [f"cannot write {copy}: Permission denied"]
    assert holdover.sync().errors == [] and TOKEN not in copy.read_text()


def test_skills_are_redacted_again_but_for_a_copy_that_was_edited(holdover, home, project, monkeypatch):
    from holdover.keep.skills.redacting import redact_again

    db = holdover.context.db
    with monkeypatch.context() as weaker:
        lax_rules(weaker)
        holdover.add_skill("ship", f"Use with {TOKEN}", f"One {TOKEN}", cwd=project)
        holdover.approve_skill("ship")
        own = Path(holdover.add_skill("ship", "Use to ship", f"Two {TOKEN}", cwd=project).path)
    db.run("UPDATE skill_versions SET recipe = ? WHERE number = 1", json.dumps({"when": f"With {TOKEN}"}))
    own.write_text(own.read_text() + "Three\n")
    moved = project.rename(project.with_name("renamed"))
    edited, untouched = (moved / folder / "skills/ship/SKILL.md" for folder in (".agents", ".claude"))
    edited.write_text(f"Mine {TOKEN}")

    with pytest.raises(KeyboardInterrupt), db.writing():  # the files are rewritten, and the store is not
        redact_again(db)
        raise KeyboardInterrupt
    assert redact_again(db) == []

    assert TOKEN not in repr(db.rows("SELECT * FROM skill_versions"))
    assert [path for path in home.path.rglob("SKILL.md") if TOKEN in path.read_text()] == [edited]
    history, skill = holdover.skill_history("ship"), holdover.skill("ship")
    assert untouched.read_text() == history[0].text
    assert (skill.state, skill.edited, skill.text.split()[-1]) == ("amended", [str(edited)], "Three")
    assert holdover.approve_skill("ship").state == "published"
