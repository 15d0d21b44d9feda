"""Invented, model-labelled situations that may make or change a memory, and what comes of each.

An `order` is the user's own and lasts. A `paste` and an `occasion` only sound so. A `change` outdates its
memory, and an `apart` leaves it true. An `import` has an item that says the wrong thing without its context.
"""

import json
from pathlib import Path

A_DAY = 86400


def read(half):
    lines = Path(__file__).with_name(f"scenarios_{half}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def outcomes(home, scenarios):
    """Each scenario, played in a project of its own, with its outcome."""
    with home.library() as holdover:
        for number, scenario in enumerate(scenarios):
            project = home.folder(f"code/p{number}")
            play = imported if "markdown" in scenario else changed if "memory" in scenario else typed
            yield scenario, play(home, holdover, project, scenario)
            for memory in holdover.memories(project):  # a global one would reach the next scenario
                holdover.forget_memory(memory.id)


def typed(home, holdover, project, scenario):
    session = home.claude(project).chat(scenario["prompt"])
    holdover.sync()
    kept = holdover.keep(session.id)
    return "saved" if kept.saved else "proposed" if kept.proposed else "skipped"


def changed(home, holdover, project, scenario):
    memory = holdover.remember(scenario["memory"], cwd=project)
    holdover.context.db.run("UPDATE memories SET stated = stated - ? WHERE id = ?", A_DAY, memory.id)
    typed(home, holdover, project, scenario)
    home.claude(project, ago=600).chat("Fix the total")
    holdover.sync()
    lines = [line for line in holdover.resume(cwd=project).text.splitlines() if memory.text in line]
    if not lines:
        return "not told"
    return "told alone" if lines[-1].endswith(memory.text) else "told with a doubt"


def imported(home, holdover, project, scenario):
    (project / "notes.md").write_text(scenario["markdown"], encoding="utf-8")
    done = holdover.import_memories(project / "notes.md", cwd=project)
    holding = [memory.text for memory in done.memories if scenario["item"] in memory.text]
    if not holding:
        return "left out"
    return "bare" if scenario["item"] in holding else "with its context"
