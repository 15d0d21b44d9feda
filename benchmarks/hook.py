"""What the session-start hook costs over 1,000 sessions, in bare Python start-ups of CPU time.

It gives a full brief, checked against a git repository, with a configuration file and 30 memories.

usage: python -m benchmarks.hook
"""

import fcntl
import json
import shutil
import tempfile
import time
from pathlib import Path

from benchmarks.timing import PROJECT, corpus, cpu, start_ups, usage
from tests.support.home import COMMAND
from tests.support.transcripts import ClaudeSession, CodexSession


def had_detached(data):
    """Whether a hook has started its detached process since the last call. Waits for its end."""
    path = Path(data, "hooks", "sync.lock")
    if not path.exists():
        return False
    while True:
        with path.open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not path.with_suffix(".wanted").exists():
                path.unlink()
                return True
        time.sleep(0.05)


def main():
    home = corpus(1000)
    project = home.path / PROJECT
    with tempfile.TemporaryDirectory() as scratch:
        # The agents' files are copied, so that sessions can be added to them.
        shutil.copytree(home.path / ".claude", Path(scratch, ".claude"))
        env = home.env | {"HOME": scratch, "HOLDOVER_HOME": scratch}
        Path(scratch, "config.toml").write_text('[inject]\nmax_age = "30d"\n', encoding="utf-8")
        last = ClaudeSession(scratch, project, branch="main", ago=600).prompt("Fix the rounding of totals")
        last.edit("src/module_1.py").run("pytest -q", "1 failed", exit=1).reply("Round up, or to even?")
        cpu([COMMAND, "sync"], env)
        for number in range(30):
            text = f"Never import module_{number} from the web layer; use its service instead."
            cpu([COMMAND, "memory", "add", text, *["--global"] * (number < 10)], env, project)
        end = {"hook_event_name": "SessionEnd", "session_id": last.id}
        cpu([COMMAND, "hook", "claude-code"], env, project, json.dumps(end))
        had_detached(scratch)

        def measure(label, agent, before=None, **fields):
            payload = {"hook_event_name": "SessionStart", "session_id": "new", "cwd": str(project), **fields}
            run = ([COMMAND, "hook", agent], env, project, json.dumps(payload))
            ratio = start_ups(*run, runs=41, before=before)
            if "Checked just now" not in usage(*run)[2]:
                raise SystemExit(f"{label} the hook gave no full brief")
            aside = ", not counting a detached process" if had_detached(scratch) else ""
            print(f"{label:<48}{ratio:5.1f} start-ups{aside}")

        measure("everything indexed:", "claude-code")
        own = CodexSession(scratch, project, ago=1)
        measure(
            "Codex, whose own rollout is new:",
            "codex",
            lambda: own.row("world_state"),
            session_id=own.id,
            transcript_path=str(own.path),
        )
        cpu([COMMAND, "sync"], env)
        measure(
            "the last turn not indexed, as after a kill:", "claude-code", lambda: last.chat("And?", "Up?")
        )


if __name__ == "__main__":
    main()
