"""Comparing what Holdover reads from a sample HOME with the sample's TRUTH.json."""

import json
import shutil
from pathlib import Path

from tests.support import SHARED
from tests.support.home import Home

SAMPLES = SHARED / "samples"
OWN_SAMPLES = Path(__file__).parents[1] / "agents" / "samples"
STOPPED = {"cut_off", "limit", "error"}


def samples(agent):
    """The sample folders of one agent, older formats included."""
    found = [*sorted(SAMPLES.glob(f"{agent}*")), *sorted(OWN_SAMPLES.glob(f"{agent}*"))]
    return [path for path in found if (path / "TRUTH.json").exists()]


def sample_home(sample, target):
    """A writable copy."""
    shutil.copytree(sample / "home", target, copy_function=shutil.copyfile)
    for folder in [target, *(path for path in target.rglob("*") if path.is_dir())]:
        folder.chmod(0o755)
    return Home(target)


def truths(sample):
    return json.loads((sample / "TRUTH.json").read_text(encoding="utf-8"))


def differences(holdover, truth):
    """{field: (found, expected)} for each field of one session that is not as the truth says."""
    if "parent_session_id" in truth:
        return subagent_differences(holdover, truth)
    brief = holdover.resume(session=truth["session_id"])
    session = brief.session
    prompts = [event.text for event in holdover.show(truth["session_id"]).events if event.kind == "prompt"]
    files = truth["files_edited"] + truth.get("subagent_files_edited", [])
    pairs = {
        "cwd": (session.cwd, truth["cwd"]),
        "prompt count": (session.prompts, truth["n_user_prompts"]),
        "first prompt": (prompts[0] if prompts else None, truth["first_user_prompt"]),
        "prompts": (prompts, truth.get("user_prompts", prompts)),
        "files": (sorted(file.path for file in brief.files), sorted(files)),
        "commands": ([{"command": c.command, "exit": c.exit} for c in brief.commands], truth["commands"]),
        "todos": ([todo.text for todo in brief.todos], truth["open_todos"]),
        "question": (brief.question and brief.question.text, truth["open_question"]),
        "ending": (session.ending, truth["ending"]),
    }
    # Hermes' truths give the real branch, which its sample holds only where a command printed it.
    unrecorded = session.agent == "hermes" and session.branch is None
    if truth.get("branch_in_store", True) and not unrecorded:
        pairs["branch"] = (session.branch, truth["branch"])
    if later := truth.get("continued_in"):
        pairs["later ids listed"] = ([s.id for s in holdover.sessions() if s.id in later], [])
    if "killed command is not in the file" in truth.get("note", ""):
        pairs["commands"] = (pairs["commands"][0], truth["commands"][:-1])
    if "not written to the file" in truth.get("notes", "") and session.ending in STOPPED:
        del pairs["ending"]  # the file cannot show why the turn stopped
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


def subagent_differences(holdover, truth):
    """A subagent is no session of its own: its work is part of its parent's."""
    parent = holdover.resume(session=truth["parent_session_id"])
    commands = [{"command": c.command, "exit": c.exit} for c in parent.commands]
    pairs = {
        "listed": (truth["session_id"] in {session.id for session in holdover.sessions()}, False),
        "files missing": (set(truth["files_edited"]) - {file.path for file in parent.files}, set()),
        "commands missing": ([command for command in truth["commands"] if command not in commands], []),
    }
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}
