"""CPU time and peak memory of whole commands, and the generated corpus that they run on."""

import fcntl
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

from tests.support import SHARED
from tests.support.home import COMMAND, Home
from tests.support.repos import Repo
from tests.support.transcripts import ClaudeSession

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
        return used.ru_utime + used.ru_stime, _mib(used), output.read().decode()


def long_run(argv, env, cwd):
    """(CPU seconds, seconds on the clock, peak MiB), with its workers: their resident sizes are added up."""
    began, peak = time.monotonic(), 0
    process = psutil.Popen(list(map(str, argv)), env=env, cwd=cwd, stdout=subprocess.DEVNULL)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children()]))
        time.sleep(0.05)
    if ended[1]:
        raise SystemExit(f"{argv} exited with {os.waitstatus_to_exitcode(ended[1])}")
    used = ended[2]
    return used.ru_utime + used.ru_stime, time.monotonic() - began, max(peak / 2**20, _mib(used))


def _mib(used):
    return used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def cpu(argv, env=None, cwd=None, stdin=""):
    return usage(argv, env, cwd, stdin)[0]


class Cost(NamedTuple):
    start_ups: float
    milliseconds: float


def cost_of(argv, env, cwd=None, stdin="", *, runs=41, before=None, saying=""):
    """A command's CPU time, beside that of a bare Python: the medians of alternating runs.

    A run counts only if it prints `saying`: on a busy machine the hook can give up, which is cheaper.
    """
    bare, ours = [], []
    for _ in range(runs):
        if before:
            before()
        bare.append(cpu([sys.executable, "-c", "pass"], env))
        seconds, _, output = usage(argv, env, cwd, stdin)
        if saying in output:
            ours.append(seconds)
    if len(ours) < runs / 4:
        raise SystemExit(f"{argv} printed {saying!r} in only {len(ours)} of {runs} runs")
    return Cost(median(ours) / median(bare), 1000 * median(ours))


def corpus(sessions):
    """A HOME of generated sessions, kept in the temporary folder. PROJECT is a git repository."""
    path = Path(tempfile.gettempdir()) / f"holdover-corpus-{sessions}"
    if not all((path / part).exists() for part in (".claude", f"{PROJECT}/.git")):
        generator = SHARED / "tools" / "gen_corpus.py"
        if not generator.exists():
            raise SystemExit(f"{generator} is absent")
        shutil.rmtree(path, ignore_errors=True)  # what is left of an earlier one
        subprocess.run([sys.executable, generator, path, str(sessions)], check=True, stdout=sys.stderr)
        files = {f"src/module_{number}.py": f"value = {number}\n" for number in range(200)}
        Repo.create(path / PROJECT).commit("Start", files, when=1_700_000_000)
    return Home(path)


class Workplace:
    """A HOME with the corpus's sessions in it, to which others can be added."""

    _told = False

    def __init__(self, path, sessions):
        generated, home = corpus(sessions), Home(path)
        self.path, self.env, self.data = home.path, home.env, home.data
        self.project = generated.path / PROJECT
        self._shelves = generated.path / ".claude"
        shutil.copytree(self._shelves, self.path / ".claude", copy_function=os.link)
        self.source_bytes = size(self._shelves)

    def command(self, *arguments):
        return [COMMAND, *arguments], self.env, self.project

    def empty(self):
        shutil.rmtree(self.data, ignore_errors=True)

    def first_index(self):
        """(CPU seconds, seconds on the clock, peak MiB, bytes stored)"""
        self.empty()
        return *long_run(*self.command("sync")), size(self.data)

    def settle(self):
        """As in daily use: a configuration file, 30 memories, and a last session that left work open."""
        Home(self.path).configure('[inject]\nmax_age = "30d"\n')
        self.last = ClaudeSession(self.path, self.project, branch="main", ago=3600)
        self.end(self.last)
        for number in range(30):
            text = f"Never import module_{number} from the web layer; use its service instead."
            scope = ["--global"] if number < 10 else []
            usage(*self.command("memory", "add", text, *scope))
        return self

    def end(self, session):
        """End a session on a question, and wait until it is indexed."""
        session.prompt("Fix the rounding of totals").edit("src/module_1.py")
        session.run("pytest -q", "1 failed", exit=1).reply("Round up, or to even?")
        payload = {"hook_event_name": "SessionEnd", "session_id": session.id}
        usage(*self.command("hook", "claude-code"), json.dumps(payload))
        self._await_detached()

    def long_session(self, length):
        """The corpus's longest session over and over, as the project's newest."""
        session = ClaudeSession(self.path, self.project, branch="main", ago=300).prompt("Carry on")
        records = max(self._shelves.rglob("*.jsonl"), key=os.path.getsize).read_bytes()
        while (written := session.path.stat().st_size) < length:
            # With new ids, or the records would be taken for copies.
            session.raw(records.replace(b'"uuid":"', b'"uuid":"%x' % written))
        return session

    def busy_session(self, length):
        """The corpus's sessions one after another, with all their edits, as the project's newest."""
        session = ClaudeSession(self.path, self.project, branch="main", ago=300).prompt("Carry on")
        for path in sorted(self._shelves.rglob("*.jsonl")):
            if session.path.stat().st_size >= length:
                break
            session.raw(path.read_bytes().replace(b'"uuid":"', b'"uuid":"0'))  # or they would be copies
        return session

    def hook_cost(self, agent="claude-code", before=None, runs=41, **fields):
        """A start with a full brief."""
        payload = {"hook_event_name": "SessionStart", "session_id": "new", "cwd": str(self.project), **fields}
        run = (*self.command("hook", agent), json.dumps(payload))

        def prepare():
            self._await_detached()  # or it might index what the hook is meant to
            if before:
                before()

        cost = cost_of(*run, runs=runs, before=prepare, saying="Checked just now")
        if self._await_detached() and not self._told:
            self._told = True
            print("(the next figure leaves out a detached process that the hook started)")
        return cost

    def long_thread(self, sessions):
        """So many more sessions in one thread, each with an instruction, a decision and a to-do."""
        for number in range(sessions):
            session = ClaudeSession(self.path, self.project, branch="main", ago=10 * (sessions - number))
            session.prompt("continue").edit(f"src/module_{number}.py").prompt(f"Never log field_{number}.")
            session.todos(**{f"Document_part_{number}": "pending"}).reply(
                f"I decided to keep table {number}."
            )
        self.end(session)
        return self

    def prompt_cost(self, *, first, runs=41):
        """A first prompt that gets a brief, or a later one that gets nothing."""
        command = self.command("hook", "claude-code")
        about = {"session_id": "new", "cwd": str(self.project)}
        start = json.dumps({"hook_event_name": "SessionStart", **about})
        prompt = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "continue", **about})
        usage(*self.command("install", "claude-code"))

        def prepare():
            usage(*command, start)
            self._await_detached()

        prepare()
        usage(*command, prompt)
        cost = cost_of(
            *command,
            prompt,
            runs=runs,
            before=prepare if first else None,
            saying="Next step?" if first else "",
        )
        usage(*self.command("uninstall", "claude-code"))
        return cost

    def _await_detached(self):
        """Whether a hook has started its detached process since the last call. Waits for its end."""
        path = self.data / "hooks" / "sync.lock"
        if not path.exists():
            return False
        while True:
            with path.open() as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not path.with_suffix(".wanted").exists():
                    path.unlink()
                    return True
            time.sleep(0.05)


def size(folder):
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
