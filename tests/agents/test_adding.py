"""An agent is one package, and a line in `PACKAGES`."""

import ast
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import holdover
from holdover import agents

MANUAL = Path(__file__).parents[2] / "docs" / "adding-an-agent.md"


@pytest.fixture
def toy(home, monkeypatch):
    """The manual's example, under a name that a reader's copy of it will not have."""
    package = home.folder("packages/toy")
    manual = MANUAL.read_text(encoding="utf-8").replace("acme", "toy")
    for name, source in re.findall(r"(?s)```\w+\n\S+ toy/(\S+)\n(.*?)```", manual):
        (package / name).write_text(source, encoding="utf-8")
    monkeypatch.setattr(agents, "__path__", [*agents.__path__, str(package.parent)])
    monkeypatch.setitem(agents.PACKAGES, "toy", "toy")
    yield home.folder(".toy")
    for name in [name for name in sys.modules if name.startswith("holdover.agents.toy")]:
        del sys.modules[name]


def test_the_manuals_example_is_read_wired_and_given_skills(home, toy):
    row = {"session": "first", "cwd": str(home.path), "id": "1", "role": "user", "text": "Fix the cart"}
    (toy / "a.toy.jsonl").write_text(json.dumps(row | {"timestamp": "2026-01-02T03:04:05Z"}))
    with home.library() as library:
        assert library.sync(toy).errors == []
        assert [(hit.session.agent, hit.session.id) for hit in library.search("cart")] == [("toy", "first")]
        library.install("toy")
        assert "holdover" in (toy / "config.yaml").read_text(encoding="utf-8")
        assert "function ask(" in (toy / "plugins" / "holdover.js").read_text(encoding="utf-8")
        library.add_skill("release", "Use when releasing", "1. Tag the commit.", is_global=True)
        published = library.approve_skill("release").published
        assert str(home.path / ".agents/skills/release/SKILL.md") in published
        library.uninstall("toy")
        assert [path.name for path in toy.iterdir()] == ["a.toy.jsonl"]


def test_the_manuals_example_pairs_calls_with_their_results(home, toy):
    rows = [
        {"role": "user", "text": "Fix the cart"},
        {"role": "call", "tool": "edit", "arguments": {"path": "cart.py"}},
        {"role": "call", "tool": "shell", "arguments": {"command": "pytest"}},
        {"role": "result", "call": "2", "text": "1 failed", "failed": True},
        {"role": "result", "call": "1", "text": "Done", "failed": False},
    ]
    common = {"session": "first", "cwd": str(home.path), "timestamp": "2026-01-02T03:04:05Z"}
    lines = [json.dumps({**common, **row, "id": str(number)}) for number, row in enumerate(rows)]
    (toy / "a.toy.jsonl").write_text("\n".join(lines))
    with home.library() as library:
        assert library.sync().errors == []
        brief = library.resume(session="first").text
    assert "cart.py" in brief
    assert "1 failed" in brief


def test_finding_the_agents_folders_and_the_caller_loads_no_reader(home):
    code = """import os, sys
from holdover import agents
for agent in agents.every():
    agent.source_folders(os.environ), agent.callers(os.environ)
print(*sys.modules)"""
    loaded = subprocess.check_output([sys.executable, "-c", code], env=home.env, text=True).split()
    inside = tuple(f"holdover.agents.{package}." for package in agents.PACKAGES.values())
    assert [name for name in loaded if name.startswith(inside)] == []


def test_shared_code_names_no_agent():
    top, own = Path(holdover.__file__).parent, set(agents.PACKAGES.values())
    naming = set()
    for path in top.rglob("*.py"):
        if own.isdisjoint(path.relative_to(top).parts):
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                named = isinstance(node, ast.Constant) and node.value in agents.PACKAGES
                imports = isinstance(node, ast.Import | ast.ImportFrom)
                if named or (imports and own.intersection(re.findall(r"\w+", ast.unparse(node)))):
                    naming.add(path.relative_to(top).as_posix())
    # agentmemory's hooks and its export hold Claude Code's tool calls.
    assert naming == {"agents/__init__.py", "compat/observing.py", "team/agentmemory.py"}
