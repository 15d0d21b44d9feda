"""Real git repositories, made with a clean environment and chosen dates."""

import os
import subprocess
from pathlib import Path


class Repo:
    """A work tree. `when` is always a Unix time, and defaults to now."""

    def __init__(self, path):
        self.path = Path(path).resolve()

    @classmethod
    def create(cls, path, branch="main", *, bare=False, reftable=False):
        Path(path).mkdir(parents=True, exist_ok=True)
        repo = cls(path)
        options = ["--bare"] if bare else []
        options += ["--ref-format=reftable"] if reftable else []
        repo.git("init", "-q", f"--initial-branch={branch}", "--template=", *options)
        return repo

    def __fspath__(self):
        return str(self.path)

    def __str__(self):
        return str(self.path)

    def git(self, *arguments, when=None, check=True):
        """Run git here, and return what it printed."""
        env = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
        env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_EDITOR": "true"}
        for role in ("AUTHOR", "COMMITTER"):
            env |= {f"GIT_{role}_NAME": "Test", f"GIT_{role}_EMAIL": "test@example.com"}
            if when is not None:
                env[f"GIT_{role}_DATE"] = f"@{int(when)} +0000"
        done = subprocess.run(
            ["git", "-c", "protocol.file.allow=always", "-c", "gc.auto=0", *map(str, arguments)],
            cwd=self.path,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            check=False,
        )
        if check and done.returncode:
            raise RuntimeError(f"git {arguments} failed: {done.stderr}{done.stdout}")
        return done.stdout.strip()

    def write(self, name, text="", when=None):
        """Write a file, last modified at `when`, and return its absolute path."""
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        if when is not None:
            os.utime(path, (when, when))
        return str(path)

    def commit(self, subject, files=None, when=None):
        """Write `files` (name to text), commit the whole work tree, and return the hash."""
        for name, text in (files or {}).items():
            self.write(name, text, when)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", subject, when=when)
        return self.git("rev-parse", "HEAD")

    def clone(self, path, *options):
        self.git("clone", "-q", "--template=", *options, self.path.as_uri(), path)
        return Repo(path)

    def worktree(self, path, branch):
        """Add a worktree on a new branch."""
        self.git("worktree", "add", "-q", "-b", branch, path)
        return Repo(path)

    def publish(self, path):
        """Make a bare repository at `path` this one's origin, and push the current branch to it."""
        origin = Repo.create(path, bare=True)
        self.git("remote", "add", "origin", origin)
        self.git("push", "-q", "-u", "origin", "HEAD")
        return origin
