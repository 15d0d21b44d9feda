import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from holdover import UsageError
from holdover.keep.skills import document


def add(home, cwd, name="ship", body="1. Run `make ship`.", *more):
    return home.json("skill", "add", name, "--description", "Use to ship: always", *more, cwd=cwd, stdin=body)


def git(folder, *arguments):
    return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True, check=True).stdout


@pytest.fixture
def agents(home):
    for name in (".claude", ".codex", ".gemini", ".hermes/profiles/work"):
        home.folder(name)


def test_a_global_skill_reaches_each_folder_once_and_only_when_approved(home, project, agents):
    assert add(home, project, "Ship It", "Steps", "--global")["published"] == []
    folders = [".agents", ".claude", ".hermes/profiles/work", ".hermes"]
    published = home.json("skill", "approve", "ship-it")["published"]
    assert published == [str(home.path / name / "skills/ship-it/SKILL.md") for name in folders]
    assert Path(published[0]).read_text(encoding="utf-8") == home.run("skill", "show", "ship-it").stdout
    home.json("skill", "forget", "ship-it")
    assert not list(home.path.rglob("ship-it"))


@pytest.mark.parametrize("rules", ["", "!.claude/**\n!.agents/**\n"])
def test_git_status_shows_nothing_new(home, repo, agents, rules):
    repo.commit("Ignore", {".gitignore": rules})
    add(home, repo.path)
    published = home.json("skill", "approve", "ship")["published"]
    assert str(repo.path / ".agents/skills/ship/SKILL.md") in published
    assert not (home.path / ".claude/skills").exists()
    assert git(repo.path, "status", "--porcelain", "--untracked-files=all") == ""


def test_a_renamed_repository_keeps_its_skills(home, repo, agents):
    add(home, repo.path)
    moved = Path(shutil.move(repo.path, repo.path.with_name("moved")))
    assert [skill["name"] for skill in home.json("skill", cwd=moved)] == ["ship"]
    assert home.json("skill", "approve", "ship", cwd=moved)["project"] == str(moved)
    assert home.json("skill", "list", cwd=home.folder("code/other")) == []


def test_the_library_takes_a_whole_skill_file_unless_its_front_matter_is_broken(home, project):
    text = "---\nname: ship\ndescription: {}\n---\nSteps"
    with home.library() as holdover:
        skill = holdover.add_skill("ship", "", text.format("Use to ship"), cwd=project)
        assert (skill.description, skill.text.count("---")) == ("Use to ship", 2)
        with pytest.raises(UsageError, match="not valid YAML"):
            holdover.add_skill("ship", "Ship", text.format("Use when: shipping"), cwd=project)


@pytest.mark.parametrize(
    ("more", "words"), [(b"caf\xe9", "not UTF-8"), (b"go " * 40_000, "at most")], ids=["latin-1", "long"]
)
def test_an_edit_that_cannot_be_read_whole_is_not_published(home, project, agents, more, words):
    with home.library() as holdover:
        own = Path(holdover.add_skill("ship", "Use to ship", "Steps", cwd=project).path)
        own.write_bytes(own.read_bytes() + more)
        with pytest.raises(UsageError, match=words):
            holdover.approve_skill("ship")
        assert holdover.skill("ship").published == []


def test_an_edited_copy_is_never_overwritten_or_removed(home, project, agents):
    add(home, project)
    home.json("skill", "approve", "ship")
    copy = project / ".claude/skills/ship/SKILL.md"
    copy.write_text("Mine")
    refused = home.run("skill", "add", "ship", "--description", "New", "--body", "Other steps", cwd=project)
    assert (refused.returncode, "a person has edited" in refused.stderr) == (1, True)
    assert home.json("skill", "approve", "ship")["edited"] == [str(copy)]
    assert f"Left {copy}" in home.run("skill", "forget", "ship").stdout
    assert copy.read_text() == "Mine"
    assert not (project / ".agents/skills/ship").exists()


def test_someone_elses_skill_of_that_name_stops_the_publishing(home, project, agents):
    theirs = home.folder("code/shop/.agents/skills/ship") / "SKILL.md"
    theirs.write_text("Theirs")
    add(home, project)
    done = home.run("skill", "approve", "ship")
    assert (done.returncode, str(theirs.parent) in done.stderr) == (1, True)
    assert theirs.read_text() == "Theirs"
    assert home.json("skill", "show", "ship")["published"] == []


def test_a_failed_write_is_a_failure(home, project, agents):
    (project / ".agents").write_text("not a folder")
    add(home, project)
    done = home.run("skill", "approve", "ship")
    assert (done.returncode, "cannot write" in done.stderr, done.stdout) == (1, True, "")
    assert home.json("skill", "show", "ship")["state"] == "draft"


def test_every_version_is_kept(home, project):
    with home.library() as holdover:
        holdover.add_skill("ship", "To ship", "One", cwd=project)
        holdover.add_skill("ship", "To ship", "One", cwd=project)
        skill = holdover.add_skill("how-to-ship", "To ship", "Two", cwd=project)
        holdover.edit_skill("ship", skill.text.replace("Two", "Three"))
        Path(skill.path).write_text(skill.text.replace("Two", "Four"), encoding="utf-8")
        history = [(version.change, version.text.split()[-1]) for version in holdover.skill_history("ship")]
    assert history == [("added", "One"), ("added", "Two"), ("edited", "Three"), ("edited", "Four")]


def test_a_broken_edit_is_not_published(home, project, agents):
    Path(add(home, project)["path"]).write_text("---\nname: [\n---\nSteps")
    assert "valid YAML" in home.run("skill", "approve", "ship").stderr


def test_publishing_unasked_passes_over_an_agent_that_wants_to_be_asked(home, project, agents):
    home.configure("[keep]\npublish_skills = true\n")
    (home.path / ".hermes/config.yaml").write_text("skills:\n  write_approval: true\n")
    assert add(home, project)["state"] == "published"
    assert not (home.path / ".hermes/skills").exists()
    home.json("skill", "approve", "ship")
    assert (home.path / ".hermes/skills/ship/SKILL.md").exists()


@pytest.mark.parametrize(
    ("name", "description", "body", "said"),
    [
        ("../up", "To ship", "Steps", "cannot name"),
        ("x" * 65, "To ship", "Steps", "64"),
        ("ship", "d" * 1025, "Steps", "1,024"),
        ("ship", "To ship", " ", "needs a body"),
        ("ship", "To ship", "word " * 20_001, "100,000"),
    ],
    ids=["path", "name", "description", "empty", "body"],
)
def test_bad_input_is_refused_by_name(home, name, description, body, said):
    done = home.run("skill", "add", name, "--description", description, stdin=body)
    assert (done.returncode, said in done.stderr) == (2, True)
    assert not (home.data / "skills").exists()


@settings(max_examples=150)
@given(st.from_regex(r"[a-z0-9]{1,4}(-[a-z0-9]{1,4})?", fullmatch=True), st.text(max_size=30))
def test_any_name_and_description_make_valid_front_matter(name, description):
    assert document.check(name, document.compose(name, f"Use {description}", "---\nSteps")).startswith("Use")
