"""A program running in the sandbox."""

import contextlib
import shlex
import subprocess

import psutil

from .waiting import DEADLINE, wait_for


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def kill_all(processes):
    """SIGKILL, after stopping them all so that none lives to record the death of another."""
    for signal in (psutil.Process.suspend, psutil.Process.kill):
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                signal(process)
    wait_for(lambda: not any(map(alive, processes)), "killed processes to end", 30)


class Process:
    """Its output goes to files: a pipe would stay open for as long as any detached child does."""

    def __init__(self, command, log, **options):
        self.command, self.log = command, log
        self._out, self._err = log.with_suffix(".out"), log.with_suffix(".err")
        with self._out.open("wb") as out, self._err.open("wb") as err:
            defaults = {"stdin": subprocess.DEVNULL, "stdout": out, "stderr": err, "start_new_session": True}
            self.popen = subprocess.Popen(command, **defaults | options)

    @property
    def stdout(self):
        return self._out.read_text(encoding="utf-8", errors="replace")

    @property
    def stderr(self):
        return self._err.read_text(encoding="utf-8", errors="replace")

    @property
    def returncode(self):
        """None while it runs."""
        return self.popen.poll()

    def describe(self):
        return (
            f"$ {shlex.join(self.command)}\nexit status: {self.returncode}\n"
            f"stdout: {self.stdout[-3000:]}\nstderr: {self.stderr[-3000:]}"
        )

    def wait(self, timeout=DEADLINE):
        wait_for(lambda: self.returncode is not None, "the program to end", timeout, self.describe)
        return self

    def until(self, condition, what, timeout=DEADLINE):
        """Wait for a condition, but no longer than the program runs."""
        wait_for(lambda: condition() or self.returncode is not None, what, timeout, self.describe)
        value = condition()
        assert value, f"the program ended before {what}\n{self.describe()}"
        return value

    def send(self, line):
        self.popen.stdin.write(f"{line}\n".encode())
        self.popen.stdin.flush()

    def hang_up(self):
        if self.popen.stdin:
            with contextlib.suppress(BrokenPipeError):
                self.popen.stdin.close()

    def kill(self):
        """SIGKILL it and its descendants."""
        if self.returncode is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                process = psutil.Process(self.popen.pid)
                kill_all([process, *process.children(recursive=True)])
        self.hang_up()
        self.popen.wait(30)
