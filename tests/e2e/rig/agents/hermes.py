import re
import sqlite3
from contextlib import closing, contextmanager

from ..irc import NICK, Irc
from ..steps import Call
from .base import KEY, MODEL, Agent

CONFIG = """\
model:
  provider: custom
  default: {model}
  base_url: {url}/v1
  api_key: {key}
  context_length: 128000
agent:
  api_max_retries: 1
security:  # these, the catalogue and the language servers would be downloaded
  tirith_enabled: false
  allow_lazy_installs: false
model_catalog:
  enabled: false
lsp:
  enabled: false
approvals:
  destructive_slash_confirm: false
compression:  # so that a few turns are enough to compress
  protect_first_n: 1
  protect_last_n: 2
"""


class Hermes(Agent):
    name = "hermes"
    summary_marks = ("You are a summarization agent",)
    ready, busy, quit_command = "❯", r"msg=interrupt|command in progress", "/quit"

    def configure(self, url):
        self.sandbox.env["PROMPT_TOOLKIT_NO_CPR"] = "1"
        self.sandbox.write(".hermes/config.yaml", CONFIG.format(model=MODEL, url=url, key=KEY))

    def arguments(self, prompt, session):
        return ["chat", "-Q", "-q", prompt, *self._resume(session)]

    def interactive_arguments(self, session):
        return ["chat", *self._resume(session)]

    def _resume(self, session):
        return ["--resume", session] if session else []

    def session_id(self, process):
        if printed := re.search(r"^session_id: (\S+)", process.stderr, re.MULTILINE):
            return printed[1]
        # It is printed only at the end, so not by a turn that was killed.
        with closing(
            sqlite3.connect(f"{self.sandbox.home.as_uri()}/.hermes/state.db?mode=ro", uri=True)
        ) as db:
            return db.execute("SELECT session_id FROM messages ORDER BY id DESC").fetchone()[0]

    def kind_of(self, request):
        if "Review the conversation above" in request.last_user_text:
            return "other"
        return super().kind_of(request)

    def shell_call(self, command):
        return Call("terminal", {"command": command})

    def write_call(self, path, content):
        return Call("write_file", {"path": path, "content": content})

    @contextmanager
    def gateway(self, *people):
        """The messaging gateway, on an IRC server through which these people can write to it."""
        with Irc(self.sandbox.network.listen()) as irc:
            env = {
                "IRC_SERVER": "127.0.0.1",
                "IRC_PORT": str(irc.port),
                "IRC_USE_TLS": "false",
                "IRC_NICKNAME": NICK,
                "IRC_CHANNEL": "#home",
                "IRC_ALLOWED_USERS": ",".join(people),
            }
            process = self.sandbox.start(self.program, "gateway", "run", env=env)
            irc.welcome(process)
            yield irc
            process.kill()

    def run_compaction(self, session):
        with self.interactive(session) as terminal:
            terminal.turn("One moment")  # a resumed session cannot be compressed before its first turn
            terminal.command("/compress")
