"""A PostgreSQL server of the tests' own: a new cluster in a temporary folder, on a socket in that folder."""

import glob
import os
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.parse import quote

import psycopg

INSTALLED = Path(__file__).parents[2] / ".postgres" / "bin"  # where scripts/install-postgres may put it
ADMIN = "admin"
PASSWORD_ROLE = "guarded"  # the one role that must give a password


def programs():
    """The folder with initdb and postgres, or None."""
    folders = [*sorted(glob.glob("/usr/lib/postgresql/*/bin"), reverse=True), INSTALLED, *os.get_exec_path()]
    found = (shutil.which("initdb", path=folder) for folder in folders)
    return next((Path(path).resolve().parent for path in found if path), None) if os.name == "posix" else None


class Postgres:
    def __init__(self, *, durable=False):
        # Not pytest's folder: a socket's path must be short, and the server's user must reach it.
        self.folder = Path(tempfile.mkdtemp(prefix="holdover-pg-"))
        self.data = self.folder / "data"
        self.durable = durable
        self.process = None
        self._run_as = {"cwd": self.folder, "env": {"LC_ALL": "C"}}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            import pwd

            user = pwd.getpwnam("nobody")
            os.chown(self.folder, user.pw_uid, user.pw_gid)
            self._run_as |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}

    def __enter__(self):
        argv = [programs() / "initdb", "-D", self.data, "-U", ADMIN, "-E", "UTF8", "-A", "trust", "--no-sync"]
        subprocess.run(argv, check=True, stdout=subprocess.DEVNULL, **self._run_as)
        rules = f"local all {PASSWORD_ROLE} scram-sha-256\nlocal all all trust\n"
        (self.data / "pg_hba.conf").write_text(rules)
        self.start()
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self.folder)

    def start(self):
        options = ["-c", "listen_addresses=", "-c", f"fsync={'on' if self.durable else 'off'}"]
        argv = [programs() / "postgres", "-D", self.data, "-k", self.folder, "-p", "5432", *options]
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(argv, stdout=log, stderr=log, **self._run_as)
        give_up = time.monotonic() + 60
        while True:
            try:
                self.connect().close()
                return
            except psycopg.OperationalError:
                if self.process.poll() is not None or time.monotonic() > give_up:
                    raise RuntimeError((self.folder / "log").read_text()) from None
                time.sleep(0.05)

    def crash(self):
        """Stop at once, with no checkpoint: the next start recovers from the write-ahead log."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def url(self, role=ADMIN, database="postgres"):
        return f"postgresql://{role}@/{database}?host={quote(str(self.folder), safe='')}&port=5432"

    def connect(self, role=ADMIN, database="postgres"):
        return psycopg.connect(self.url(role, database), autocommit=True)

    def database(self, owner, *roles):
        """The database `team`, emptied. It and the roles are created if need be; none is a superuser."""
        with self.connect() as admin:
            for role in (owner, *roles):
                if not admin.execute("SELECT 1 FROM pg_roles WHERE rolname = %s", [role]).fetchone():
                    admin.execute(f"CREATE ROLE {role} LOGIN")
            if not admin.execute("SELECT 1 FROM pg_database WHERE datname = 'team'").fetchone():
                admin.execute(f"CREATE DATABASE team OWNER {owner}")
        with self.connect(database="team") as admin:
            admin.execute("DROP SCHEMA IF EXISTS holdover CASCADE")
        return "team"
