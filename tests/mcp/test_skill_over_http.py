import json
import shutil
import subprocess
import sys

import pytest

from holdover.wiring import skills
from tests.server.serving import serving


@pytest.mark.skipif(sys.platform == "win32" or not shutil.which("curl"), reason="needs sh and curl")
def test_the_handoff_skills_request_works_as_written(home, project):
    home.claude(project).chat("Fix the negative checkout total", "Round up or down?")
    text = skills.files("pi", home.env)["handoff"][0].content
    script = text.partition("```sh\n")[2].partition("```")[0]
    script = script.replace("FOLDER", str(project)).replace("QUERY", "")

    def ask(**env):
        done = subprocess.run(
            ["sh", "-c", script], env=home.env | env, capture_output=True, check=True, timeout=60
        )
        return json.loads(done.stdout)

    with serving(home) as server:
        brief = ask(AGENTMEMORY_URL=server.url, AGENTMEMORY_SECRET=server.secret)["result"]
        assert "error" in ask(AGENTMEMORY_URL=server.url)
    assert brief["structuredContent"]["question"]["text"] == "Round up or down?"
