"""Running the user's configured commands: no shell, a time limit, and nothing shown to anyone."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence

from holdover.config import Places
from holdover.system.processes import kill_group

COMMAND_SECONDS = 300.0


class Runner:
    def __init__(self, places: Places, env: Mapping[str, str]) -> None:
        self.places = places
        self.env = env

    def find(self, program: str) -> str | None:
        """Never in the current folder, which for a hook is some project."""
        program = self.places.expand(program)
        if os.path.dirname(program):
            return shutil.which(os.path.join(self.places.user_home, program))
        folders = filter(os.path.isabs, os.get_exec_path(self.env))
        return next(filter(None, (shutil.which(os.path.join(each, program)) for each in folders)), None)

    def finish(
        self,
        argv: Sequence[str],
        seconds: float,
        stdin: str = "",
        env: Mapping[str, str] | None = None,
        *,
        listen: bool = False,
    ) -> subprocess.CompletedProcess[bytes] | None:
        """None after the time limit. Unless we `listen`, output is dropped: it may hold credentials."""
        program = self.find(argv[0])
        if program is None:
            raise FileNotFoundError(2, "no such program")
        with subprocess.Popen(
            [program, *argv[1:]],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE if listen else subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={**self.env, **(env or {})},
            cwd=self.places.user_home if os.path.isdir(self.places.user_home) else self.places.data,
            start_new_session=True,
        ) as process:
            try:
                output, _ = process.communicate(stdin.encode(errors="replace"), seconds)
            except subprocess.TimeoutExpired:
                return None
            finally:
                if process.poll() is None:
                    kill_group(process)
        return subprocess.CompletedProcess(argv, process.returncode, output)

    def run(
        self,
        argv: Sequence[str],
        seconds: float = COMMAND_SECONDS,
        stdin: str = "",
        env: Mapping[str, str] | None = None,
    ) -> str | None:
        """What went wrong, if anything. It names the program alone, since arguments may hold credentials."""
        try:
            done = self.finish(argv, seconds, stdin, env)
        except (OSError, ValueError) as error:
            return f"cannot run {argv[0]}: {getattr(error, 'strerror', None) or 'a bad argument'}"
        if done is None:
            return f"{argv[0]} did not finish within {seconds:g} s"
        return f"{argv[0]} exited with {done.returncode}" if done.returncode else None
