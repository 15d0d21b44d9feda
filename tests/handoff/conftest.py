import json
import sys
import time

import psutil
import pytest

from tests.hook.conftest import Hook
from tests.support.listeners import Web

APPEND = "import sys; open(sys.argv[1], 'a', encoding='utf-8').write(sys.argv[-1] + '\\n')"


class Desk:
    """A home whose contacts and commands append to files, and whose library has a clock that can be set."""

    def __init__(self, home):
        self.home = home
        self.hook = Hook(home)
        self.now = None

    def command(self, name, *arguments, code=APPEND):
        return json.dumps([sys.executable, "-IS", "-c", code, str(self.home.path / name), *arguments])

    def configure(self, text="", *, top=""):
        self.home.configure(f"{top}\n{text}\n[contacts.oncall]\ncommand = {self.command('oncall')}\n")

    def notifying(self, flag="just_reset", more="", **options):
        before, after = (
            '{ notify = ["oncall"], message = "going" }',
            '{ notify = ["oncall"], message = "back" }',
        )
        self.configure(f"[flags.{flag}]\nbefore = {before}\nafter = {after}\n{more}", **options)

    def lines(self, name="oncall"):
        path = self.home.path / name
        return path.read_text(encoding="utf-8").splitlines() if path.exists() else []

    def call(self, method, *arguments, env=None, **options):
        with self.home.library(**env or {}) as holdover:
            holdover.context.now = lambda: self.now or time.time()
            holdover._see_to_retries = lambda _: None  # a detached process would go by the real clock
            return getattr(holdover, method)(*arguments, **options)

    def names(self):
        return [flag.name for flag in self.call("flags")]

    def log(self):
        return "\n".join(self.call("handoff_log", 0))

    def start(self, *arguments, **options):
        context = self.hook(*arguments or [self.home.path], **options)
        self.settle()
        return context

    def detached(self):
        found = psutil.process_iter(["cmdline"])
        return [each for each in found if str(self.home.data) in (each.info["cmdline"] or ())]

    def settle(self):
        self.hook.detached = self.detached
        self.hook.settle()


@pytest.fixture
def desk(home):
    made = Desk(home)
    yield made
    for process in made.detached():  # one that stays to retry
        process.kill()


@pytest.fixture
def web():
    with Web() as server:
        yield server
