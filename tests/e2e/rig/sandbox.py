"""A throwaway machine: a home, a git project, a clean environment and a network with only the model on it."""

import json
import os
import shlex
import shutil
import subprocess
import sysconfig
from pathlib import Path

import psutil

from .model import Model
from .network import Network
from .processes import Process, kill_all
from .waiting import DEADLINE, wait_for

GIT_CONFIG = "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"


class Sandbox:
    def __init__(self, root, home_name="home", isolate=True):
        self.root = Path(root).resolve()
        self.home = self.root / home_name
        self.project = self.root / "project"
        self.bin = self.root / "bin"
        self.logs = self.root / "logs"
        self.tmp = self.root / "tmp"
        for folder in (self.home, self.project, self.bin, self.logs, self.tmp):
            folder.mkdir(parents=True, mode=0o700)
        (self.bin / "git").symlink_to(shutil.which("git"))
        # The running virtual environment supplies `holdover` and `python`.
        path = os.pathsep.join([str(self.bin), sysconfig.get_path("scripts"), "/usr/bin", "/bin"])
        self.env = {
            "HOME": str(self.home),
            "PATH": path,
            "TMPDIR": str(self.tmp),
            "XDG_RUNTIME_DIR": str(self.tmp),
            "SHELL": "/bin/bash",
            "TERM": "xterm-256color",
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "DO_NOT_TRACK": "1",
            "HOLDOVER_CLAUDE_MANAGED_DIR": str(self.root / "managed"),
            "GIT_CONFIG_NOSYSTEM": "1",
            "npm_config_offline": "true",
        }
        # Some agents run commands in a login shell, which resets PATH.
        self.write(".profile", f"export PATH={shlex.quote(path)}\n")
        self.write(".gitconfig", GIT_CONFIG)
        self.bulky = []  # folders that are not worth keeping for a look after the test
        self._started = []
        self.network = Network(isolate)
        self.model = Model(self.network.listen())

    def __enter__(self):
        try:
            (self.project / "README.md").write_text("# Shop\n", encoding="utf-8")
            self.git("init")
            self.git("add", "README.md")
            self.git("commit", "-m", "Start the shop")
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_):
        self.close()

    def write(self, path, content):
        """Write text, or anything else as JSON, to a path in the home (or an absolute one)."""
        target = self.home / path
        target.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content, indent=2)
        target.write_text(text, encoding="utf-8")
        return target

    def start(self, *command, cwd=None, env=None, **options):
        """Start a program, by default in the project. `env` adds to the sandbox's environment."""
        cwd = cwd or self.project
        process = Process(
            [*self.network.prefix, *map(str, command)],
            self.logs / f"{len(self._started):02}-{Path(command[0]).stem}",
            cwd=cwd,
            env={**self.env, "PWD": str(cwd), **(env or {})},
            **options,
        )
        self._started.append(process)
        return process

    def run(self, *command, input=None, check=True, timeout=DEADLINE, **options):
        """Run a program to its end. The result has `stdout`, `stderr` and `returncode`."""
        source = self.logs / f"{len(self._started):02}.in"
        source.write_text(input or "", encoding="utf-8")
        with source.open("rb") as stdin:
            process = self.start(*command, stdin=stdin, **options).wait(timeout)
        assert not (check and process.returncode), process.describe()
        return process

    def converse(self, *command, **options):
        """Start a program that takes lines through `send`."""
        return self.start(*command, stdin=subprocess.PIPE, **options)

    def git(self, *arguments):
        return self.run("git", *arguments).stdout.strip()

    def holdover(self, *arguments, **options):
        return self.run("holdover", *arguments, **options)

    def processes(self):
        """All that was started here and still runs, detached children included."""
        return [process for process in psutil.process_iter() if self._owns(process)]

    def _owns(self, process):
        try:
            return self.network.holds(process.pid) or process.environ().get("HOME") == str(self.home)
        except psutil.Error:
            return False

    def close(self):
        def swept():
            kill_all(left := self.processes())
            return not left

        try:
            for process in self._started:
                process.kill()
            wait_for(swept, "the sandbox's processes to end", 60)
        finally:
            self.model.close()
            self.network.close()
            for folder in self.bulky:
                shutil.rmtree(folder, ignore_errors=True)
            with (self.logs / "requests.jsonl").open("w", encoding="utf-8") as log:
                log.writelines(json.dumps(vars(request)) + "\n" for request in self.model.requests)
