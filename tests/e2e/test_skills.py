import pytest

from tests.e2e.rig import Run, Say, Write


def test_approved_skills_are_listed_to_the_agent(agent, sandbox):
    if agent.name == "pi":  # it reads a project's skills only once the project is trusted
        sandbox.write(".pi/agent/trust.json", {str(sandbox.project): True})
    names = {"ship-everywhere": ["--global"], "ship-this-shop": [], "ship-some-day": []}
    for name, scope in names.items():
        sandbox.holdover(
            "skill", "add", name, "--description", f"Use for {name}", "--body", f"Do {name}", *scope
        )
    for name in ("ship-everywhere", "ship-this-shop"):
        sandbox.holdover("skill", "approve", name)
    assert sandbox.git("status", "--porcelain") == ""
    body = str(agent.turn("Hello").requests[0].body)
    assert [name in body for name in names] == [True, True, False]


@pytest.mark.parametrize("agent", ["claude-code"], indirect=True)
def test_what_one_agent_worked_out_is_listed_to_another(agent, agents, sandbox):
    codex = agents("codex")
    script = "test -e ready || { echo 'Error: the queue is not seeded'; exit 1; }\n"
    steps = [Write("scripts/report.sh", script), Run("sh scripts/report.sh"), Run("ls"), Run("cat README.md")]
    turn = agent.turn(
        "Make the report", *steps, Run("cp README.md ready"), Run("sh scripts/report.sh"), Say("Made.")
    )
    sandbox.holdover("keep", "--session", turn.session)
    name = "fix-report-queue-not-seeded"
    assert "cp README.md ready" in sandbox.holdover("skill", "show", name).stdout
    sandbox.holdover("skill", "approve", name)
    assert name in codex.turn("Hello").sent


@pytest.mark.parametrize("agent", ["hermes"], indirect=True)
def test_hermes_reads_exported_memories(agent, sandbox):
    for text in ("Staging runs on Fly.", "The printer is called Gutenberg."):
        sandbox.holdover("memory", "add", text)
    sandbox.holdover("memory", "export", "--agent", "hermes")
    sent = agent.turn("Hello").sent
    assert "Staging runs on Fly." in sent
    assert "Gutenberg" in sent
