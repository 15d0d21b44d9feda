import threading

import pytest

from holdover import HoldoverError
from holdover.agents.hermes import memory
from tests.support.home import Home


@pytest.fixture
def holdover(home):
    with home.library() as opened:
        yield opened


@pytest.fixture
def notes(home):
    return home.folder(".hermes/memories") / "MEMORY.md"


def write(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def test_markdown_makes_the_round_trip(home, project, holdover, tmp_path):
    holdover.remember("Answer in Swedish.", is_global=True, kind="preference")
    holdover.remember("Releases need:\n\n- a tag\n```\nmake ship\n```", cwd=project, kind="lesson")
    holdover.remember("The blog is static.", cwd=home.folder("code/blog"))
    file = write(tmp_path / "memories.md", home.run("memory", "export", cwd=project).stdout)
    other = Home(tmp_path / "other")
    added = other.json("memory", "import", file)["memories"]
    assert {(m["text"], m["kind"], m["project"] is None) for m in added} == {
        (m.text, m.kind, m.project is None) for m in holdover.memories(project)
    }
    again = other.json("memory", "import", file)
    assert (again["memories"], again["known"]) == ([], 2)


def test_any_markdown_gives_its_items_and_paragraphs(project, holdover):
    text = (
        "# Notes\n\nStaging runs\non Fly.\n\nRules:\n1. Use tabs.\n\n```\n- code\n```\n| a | b |\n- "
        + "x" * 2001
    )
    done = holdover.import_memories(write(project / "notes.md", text), cwd=project)
    assert [each.text for each in done.memories] == ["Staging runs on Fly.", "Use tabs."]
    assert "2,000" in done.skipped[0].reason


@pytest.mark.parametrize("text", ["- Use tabs\n- Ship on Fly\n", "Use tabs\n§\nShip on Fly\n"])
@pytest.mark.parametrize("change", [("\n", "\r"), ("\n", " \r\n"), (" ", "\xa0")])
def test_line_ends_and_spacing_change_nothing(project, holdover, text, change):
    (file := project / "notes.md").write_bytes(text.replace(*change).encode())
    done = holdover.import_memories(file, cwd=project)
    assert [each.text for each in done.memories] == ["Use tabs", "Ship on Fly"]


def test_an_old_file_neither_outranks_nor_revives_a_memory(project, holdover):
    holdover.remember("Use uv, not pip.", cwd=project)
    holdover.forget_memory(holdover.remember("Staging runs on Fly.", cwd=project).id)
    file = write(project / "old.md", "- Use pip, not uv.\n- Staging runs on Fly.\n")
    assert len(holdover.import_memories(file, cwd=project).skipped) == 2
    assert [each.text for each in holdover.memories(project)] == ["Use uv, not pip."]


def test_an_export_replaces_only_an_export(project, holdover):
    for _ in range(2):
        holdover.export_memories(project / "out.md", cwd=project)
    with pytest.raises(HoldoverError, match="not an earlier export"):
        holdover.export_memories(write(project / "AGENTS.md", "Mine"), cwd=project)
    assert (project / "AGENTS.md").read_text() == "Mine"


def test_hermes_gets_what_is_new_and_gives_it_back_to_its_project(project, holdover, notes):
    write(notes, "The printer is called Gutenberg.")
    holdover.remember("Answer in Swedish.", is_global=True, kind="preference")
    holdover.remember("Staging runs\n§\non Fly.", cwd=project)
    assert len(holdover.export_memories(agent="hermes", cwd=project).memories) == 2
    assert holdover.export_memories(agent="hermes", cwd=project).known == 2
    entries = ["The printer is called Gutenberg.", f"In {project}: Staging runs § on Fly."]
    assert notes.read_text(encoding="utf-8") == "\n§\n".join(entries)
    assert notes.with_name("USER.md").read_text() == "Answer in Swedish."
    done = holdover.import_memories(agent="hermes")
    assert ([(each.text, each.project) for each in done.memories], done.known) == ([(entries[0], None)], 2)


@pytest.mark.parametrize(("limit", "status"), [(22, 1), (23, 0)])
def test_the_size_limit_counts_the_delimiter(home, holdover, notes, limit, status):
    write(
        notes.parent.parent / "config.yaml", f"memory:\n  memory_char_limit: {limit}\n  write_approval: false"
    )
    write(notes, "Ten chars.")
    holdover.remember("Fly hosts.", is_global=True)
    done = home.run("memory", "export", "--agent", "hermes")
    assert (done.returncode, "22 characters" in done.stderr) == (status, bool(status))
    assert len(notes.read_text(encoding="utf-8")) == (10 if status else 23)


def test_a_write_under_the_lock_is_waited_for_and_kept(holdover, notes, monkeypatch):
    fcntl = pytest.importorskip("fcntl")
    holdover.remember("Staging runs on Fly.", is_global=True)
    with open(f"{notes}.lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with monkeypatch.context() as patch, pytest.raises(HoldoverError, match="another process holds"):
            patch.setattr(memory, "PATIENCE", 0.05)
            holdover.export_memories(agent="hermes")
        writer = threading.Timer(0.2, lambda: (write(notes, "Newer."), fcntl.flock(lock, fcntl.LOCK_UN)))
        writer.start()
        holdover.export_memories(agent="hermes")
        writer.join()
    assert notes.read_text(encoding="utf-8") == "Newer.\n§\nStaging runs on Fly."


def test_the_active_profile_and_its_wish_for_approval_are_honoured(home, holdover, notes):
    profile = home.folder(".hermes/profiles/work")
    write(home.path / ".hermes/active_profile", "work\n")
    write(profile / "config.yaml", "memory:\n  write_approval: true\n")
    holdover.remember("Staging runs on Fly.", is_global=True)
    assert "--yes" in home.run("memory", "export", "--agent", "hermes").stderr
    assert not (profile / "memories").exists()
    done = home.json("memory", "export", "--agent", "hermes", "--yes")
    assert done["paths"] == [str(profile / "memories/MEMORY.md")]
