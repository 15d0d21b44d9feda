"""An agent is one package, and a line in `PACKAGES`."""

import ast
import re
import sys
from pathlib import Path

import pytest

import holdover
from holdover import agents

ACME = {
    "__init__.py": """
import os
from holdover.agents.base import Agent, Head, files, folder
from holdover.model import Event

def root(env):
    return folder(env, "ACME_HOME", ".acme")

class Acme(Agent):
    name = "acme"

    def shelves(self, env):
        return [root(env)]

    def sources(self, shelf):
        return files(shelf, ".txt")

    def head(self, source):
        return Head("first", None, 1.0)

    def read(self, source, reading):
        with open(source.path, encoding="utf-8") as file:
            yield Event("prompt", "1", 1.0, file.read(), {})

AGENT = Acme()
""",
    "hook.py": """
from holdover.agents.hooks import Wire

class AcmeWire(Wire):
    program = "acme"

WIRE = AcmeWire()
""",
    "install.py": """
import os
from holdover.agents.acme import root
from holdover.agents.setup import Item, Server, Setup

class AcmeSetup(Setup):
    def folders(self, env):
        return [root(env)]

    def changes(self, env, command):
        return [Item(os.path.join(root(env), "config.yaml"), ("plugins",), "holdover")]

    def servers(self, env, command):
        return [Server(os.path.join(root(env), "config.yaml"), ("mcp", "holdover"), command.server())]

    def skill_folders(self, env):
        return [os.path.join(root(env), "skills")]

SETUP = AcmeSetup()
""",
}


@pytest.fixture
def acme(home, monkeypatch):
    package = home.folder("packages/acme")
    for name, source in ACME.items():
        (package / name).write_text(source, encoding="utf-8")
    monkeypatch.setattr(agents, "__path__", [*agents.__path__, str(package.parent)])
    monkeypatch.setitem(agents.PACKAGES, "acme", "acme")
    yield home.folder(".acme")
    for name in [name for name in sys.modules if name.startswith("holdover.agents.acme")]:
        del sys.modules[name]


def test_a_new_package_is_read_wired_and_given_skills(home, acme):
    (acme / "first.txt").write_text("Fix the cart", encoding="utf-8")
    with home.library() as library:
        library.sync()
        assert [(hit.session.agent, hit.session.id) for hit in library.search("cart")] == [("acme", "first")]
        library.install("acme")
        assert "holdover" in (acme / "config.yaml").read_text(encoding="utf-8")
        library.add_skill("release", "Use when releasing", "1. Tag the commit.", is_global=True)
        assert str(acme / "skills" / "release" / "SKILL.md") in library.approve_skill("release").published
        library.uninstall("acme")
        assert not (acme / "config.yaml").exists()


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
    # agentmemory's hooks send Claude Code's tool calls.
    assert naming == {"agents/__init__.py", "compat/observing.py"}
