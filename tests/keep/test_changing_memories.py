"""Later words take away no more of a memory than they name, and the user is told what they took."""

import pytest

from holdover import UsageError
from tests.keep import test_safe_memories
from tests.keep.test_safe_memories import BAN, SETUP, texts, told

h, known, said = test_safe_memories.h, test_safe_memories.known, test_safe_memories.said


@pytest.mark.parametrize(
    ("old", "later"),
    [
        ("Never merge PRs without review", "Always merge dependabot PRs without review"),
        ("Always use npm and never touch the prod database", "We switched from npm to pnpm"),
        ("Always use yarn", "We switched from yarn to pnpm, but it broke so we went back"),
        ("Always ask before deleting files", "Never delete files before asking"),
    ],
)
def test_case_38_what_is_not_plainly_reversed_stays(project, known, said, h, old, later):
    known(old)
    said(later)
    assert old in texts(h.memories(project))


def test_case_39_the_other_order_raises_a_doubt(home, project, known, said):
    known("Always deploy staging before production")
    said("From now on deploy production before staging")
    assert "but later you said" in told(home.brief(project).text)[-1]


def test_a_reminder_raises_no_doubt(home, project, known, said):
    known(BAN)
    said("don't forget what I said about pushing to main")
    assert told(home.brief(project).text) == [BAN]


@pytest.mark.parametrize(
    "prompts",
    [
        ["Always use tabs in this repo, not in all my projects"],
        [f"{SETUP}. Write a test that checks our filter blocks that."],
        [f"{SETUP}. Make it sound friendlier."],
        [SETUP, "never mind"],
        [SETUP, "no wait, only in this project"],
        [SETUP, "Actually that's only for today"],
    ],
)
def test_case_35_nothing_is_in_force_in_another_project(home, said, h, prompts):
    said(*prompts)
    assert h.memories(home.folder("other")) == []


def test_a_rule_beside_what_is_taken_back_is_still_proposed(said):
    kept = said(f"{BAN}. Rename the helper to foo.", "scratch that, call it bar")
    assert (kept.saved, texts(kept.proposed)) == ([], [f"{BAN}."])


def test_a_forgotten_rule_can_be_ordered_anew(project, known, said, h):
    h.forget_memory(known(BAN).id)
    assert said(BAN).saved == []  # typed before it was forgotten
    assert texts(said(BAN, ago=-60).saved) == [BAN]


def test_accepting_a_change_supersedes_the_nearest_memory_and_names_it(home, project, known, said, h):
    known("Always use yarn here")
    known("Always run yarn lint before pushing")
    (proposal,) = said("we switched to pnpm last week").proposed
    assert "would supersede: Always use yarn here" in home.run("memory", "review", cwd=project).stdout
    said_so = home.run("memory", "review", "--accept", proposal.id, cwd=project).stdout
    assert said_so.splitlines()[-1].startswith("It supersedes") and "Always use yarn here" in said_so
    assert "Always run yarn lint before pushing" in texts(h.memories(project))


def test_case_39_an_export_does_not_give_a_doubted_memory_alone(home, project, known, said):
    known("Always use yarn here")
    said("we switched to pnpm --> last week")
    home.json("memory", "export", home.path / "all.md", cwd=project)
    assert "but later you said" in (home.path / "all.md").read_text()
    copies = home.json("memory", "import", home.path / "all.md", cwd=home.folder("other"))["memories"]
    assert [copy["text"] for copy in copies] == ["Always use yarn here"]


def test_a_to_do_is_not_imported(home, project):
    (project / "notes.md").write_text("- [x] fix login\n- [ ] migrate to vite\n- Lint first\n")
    done = home.json("memory", "import", "notes.md", cwd=project)
    assert [memory["text"] for memory in done["memories"]] == ["Lint first"]
    assert [skipped["reason"] for skipped in done["skipped"]] == ["it is a to-do"] * 2


def test_the_same_words_are_told_once(home, project, known):
    known(BAN)
    known(BAN, is_global=True)
    text = home.brief(project).text
    assert told(text) == [BAN] and "left out" not in text


def test_what_could_never_be_told_cannot_be_pinned(project, h):
    with pytest.raises(UsageError, match="too long to be told"):
        h.remember("不要推送到主分支" * 170, cwd=project, pin=True)
