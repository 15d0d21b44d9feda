"""CPU time and peak memory of whole commands, and the generated corpus that they run on."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support import SHARED
from tests.support.home import Home
from tests.support.repos import Repo

PROJECT = "code/repo-a"  # the corpus's busiest folder, with about a quarter of its sessions


def usage(argv, env=None, cwd=None, stdin=""):
    """(CPU seconds, peak MiB, output) of one run, with the children that it waited for."""
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output:
        given.write(stdin.encode())
        given.seek(0)
        process = subprocess.Popen(list(map(str, argv)), env=env or {}, cwd=cwd, stdin=given, stdout=output)
        _, status, used = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise SystemExit(f"{argv} exited with {process.returncode}")
        output.seek(0)
        peak = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return used.ru_utime + used.ru_stime, peak, output.read().decode()


def cpu(argv, env=None, cwd=None, stdin=""):
    return usage(argv, env, cwd, stdin)[0]


def start_ups(argv, env, cwd=None, stdin="", *, runs=21, before=None):
    """A command's CPU time in bare Python start-ups: the ratio of the medians of alternating runs."""
    bare, ours = [], []
    for _ in range(runs):
        if before:
            before()
        bare.append(cpu([sys.executable, "-c", "pass"], env))
        ours.append(cpu(argv, env, cwd, stdin))
    return sorted(ours)[runs // 2] / sorted(bare)[runs // 2]


def corpus(sessions):
    """A HOME of generated sessions, kept in the temporary folder. PROJECT is a git repository."""
    path = Path(tempfile.gettempdir()) / f"holdover-corpus-{sessions}"
    if not (path / PROJECT / ".git").exists():
        generator = SHARED / "tools" / "gen_corpus.py"
        if not generator.exists():
            raise SystemExit(f"{generator} is absent")
        subprocess.run([sys.executable, generator, path, str(sessions)], check=True, stdout=sys.stderr)
        files = {f"src/module_{number}.py": f"value = {number}\n" for number in range(200)}
        Repo.create(path / PROJECT).commit("Start", files, when=1_700_000_000)
    return Home(path)
