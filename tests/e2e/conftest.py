import os
import sys

import pytest

from tests.e2e.rig import AGENTS, Sandbox

ALWAYS = ("claude-code", "codex")


def require(name):
    if name not in ALWAYS and os.environ.get("HOLDOVER_E2E") != "all":
        pytest.skip(f"{name} is slow: set HOLDOVER_E2E=all to run it")
    if not AGENTS[name].launcher().exists():
        reason = f"{name} {AGENTS[name].pin()['version']} is not installed: run scripts/install-agents {name}"
        if name in ALWAYS and os.environ.get("CI") == "true":
            pytest.fail(reason, pytrace=False)
        pytest.skip(reason)


@pytest.fixture
def sandbox(request, tmp_path_factory):
    """Takes the options of `Sandbox` as an indirect parameter."""
    if sys.platform == "win32":
        pytest.skip("the end-to-end rig needs a POSIX system")
    # A short name: agents make Unix sockets in here, and the length of their paths is limited.
    with Sandbox(tmp_path_factory.mktemp("box"), **getattr(request, "param", {})) as box:
        yield box


@pytest.fixture
def agents(sandbox):
    """`agents(name)` is that agent's driver in the test's sandbox."""
    made = {}

    def get(name):
        if name not in made:
            require(name)
            made[name] = AGENTS[name](sandbox)
        return made[name]

    return get


@pytest.fixture(params=list(AGENTS))
def agent(request, agents):
    """Each agent in turn; narrow it with `parametrize("agent", [...], indirect=True)`."""
    return agents(request.param)
