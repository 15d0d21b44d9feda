"""What the hook may import. Each module costs every session's start, so add to these lists with care."""

import json
import subprocess
import sys

import pytest

from holdover import agents

# Whatever these import in turn is allowed too.
ALWAYS = "atexit __future__ gc json os signal time"
TO_BRIEF = "encodings.ascii errno select sqlite3"
TO_NOTICE_A_FILE = "bisect ntpath zlib"
TO_END = "fcntl"

LIST = "import json, sys; {}; print(json.dumps(sorted(sys.modules)), file=sys.stderr)"
HOOK = "from holdover.hook import clock; clock.INDEX_WORK = 100; from holdover.__main__ import main; main()"

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems need psutil too")


def loaded(home, code, *arguments, stdin="", env=None):
    command = [sys.executable, "-c", LIST.format(code), *arguments]
    done = subprocess.run(
        command, input=stdin, env=home.env | (env or {}), capture_output=True, text=True, check=True
    )
    return set(json.loads(done.stderr)), done.stdout


def beyond(home, modules, *allowed):
    permitted, _ = loaded(home, "import " + ", ".join(" ".join(allowed).split()))
    return {name for name in modules - permitted if name.partition(".")[0] != "holdover"}


@pytest.mark.parametrize("agent", agents.PACKAGES)
def test_a_full_brief(hook, home, repo, agent):
    home.configure('[inject]\nmax_age = "30d"')
    home.claude(repo).prompt("Fix the total").edit("cart.py").run("pytest", exit=1).reply("Up, or down?")
    home.sync()
    own = home.codex(repo, ago=1)
    payload = json.dumps(
        hook.payload(repo, agent=agent, session=own.id, chat="agent:main:main" * (agent == "openclaw"))
    )
    modules, output = loaded(home, HOOK, "hook", agent, stdin=payload)
    assert "Checked just now" in output
    assert beyond(home, modules, ALWAYS, TO_BRIEF, TO_NOTICE_A_FILE, TO_END) == set()
    assert not modules & {"holdover.api", "holdover.cli", "holdover.store.indexer"}


def test_an_end(hook, home, project):
    modules, _ = loaded(home, HOOK, "hook", "claude-code", stdin=json.dumps(hook.payload(project, "end")))
    assert beyond(home, modules, ALWAYS, TO_END) == set()


def test_a_disabled_hook(home):
    code = "from holdover.__main__ import main; main()"
    modules, _ = loaded(home, code, "hook", "codex", env={"HOLDOVER_DISABLE": "1"})
    assert beyond(home, modules, ALWAYS) == set()
    assert not modules & {"holdover.hook.call", "holdover.store", "holdover.agents.jsonl"}
