"""An agent's interactive session, typed into through a pseudo-terminal."""

import os
import re
import select
import sys
import threading
import time

import pyte

from .steps import Say
from .waiting import DEADLINE, wait_for

ROWS, COLUMNS = 60, 200
# Makes the pseudo-terminal the controlling one, without forking a process that has threads.
TAKE_TERMINAL = "import os, sys; os.login_tty(0); os.execvp(sys.argv[1], sys.argv[1:])"
# Keyboard-protocol requests and the like, which the emulator would print or misread.
UNKNOWN_SEQUENCE = re.compile(rb"\x1b\[(?:[<>=][\d;?]*[a-zA-Z]|\?[\d;]*(?:[mnu]|\$p))")


class Terminal:
    def __init__(self, agent, command, **options):
        import termios

        self.agent = agent
        self._screen = pyte.Screen(COLUMNS, ROWS)
        self._screen.write_process_input = self.press  # programs ask where the cursor is
        self._lock = threading.Lock()
        self._closed = False
        self._fd, theirs = os.openpty()
        termios.tcsetwinsize(theirs, (ROWS, COLUMNS))
        taking = (sys.executable, "-I", "-c", TAKE_TERMINAL)
        self.process = agent.sandbox.start(
            *taking, *command, stdin=theirs, start_new_session=False, **options
        )
        os.close(theirs)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        stream = pyte.ByteStream(self._screen)
        while not self._closed:
            if select.select([self._fd], [], [], 0.1)[0]:
                try:
                    data = os.read(self._fd, 65536)
                except OSError:
                    data = b""
                if not data:
                    return
                with self._lock:
                    stream.feed(UNKNOWN_SEQUENCE.sub(b"", data))

    @property
    def screen(self):
        """What the user sees now."""
        with self._lock:
            rows = [self._screen.buffer[row] for row in range(ROWS)]
            return "\n".join("".join(row[x].data for x in range(COLUMNS)).rstrip() for row in rows).rstrip()

    def until(self, condition, what, timeout=DEADLINE):
        wait_for(lambda: condition() or self.process.returncode is not None, what, timeout, self._describe)
        assert self.process.returncode is None or condition(), f"it ended before {what}\n{self._describe()}"

    def _describe(self):
        return f"The screen:\n{self.screen}"

    def expect(self, pattern, timeout=DEADLINE):
        """Wait until the screen matches a regular expression."""
        self.until(lambda: re.search(pattern, self.screen), f"{pattern!r} on the screen", timeout)

    def settle(self, quiet=0.7):
        """Wait until the agent shows no sign of work and the screen stands still, clocks aside."""
        seen, since = None, 0

        def still():
            nonlocal seen, since
            screen = re.sub(r"[\d ]+", "", shown := self.screen)
            if screen != seen or re.search(self.agent.busy, shown):
                seen, since = screen, time.monotonic()
            return time.monotonic() - since > quiet

        self.until(still, "the agent to be idle")

    def press(self, keys):
        os.write(self._fd, keys.encode())

    def type(self, line):
        """Type one line and Enter, without waiting for what follows."""
        before = self.screen
        self.press(line)
        self.until(lambda: self.screen != before, "the typed text to show")
        time.sleep(0.5)  # an Enter that comes with the text is taken for part of a paste
        self.press("\r")

    def command(self, line):
        """Run a slash command and wait until the agent is idle."""
        self.type(line)
        self.settle()

    def turn(self, prompt, *steps):
        """Type a prompt and wait for the scripted reply. Returns the turn's requests to the model."""
        model = self.agent.sandbox.model
        steps = steps or [Say("OK.")]
        before = len(model.turns)
        model.play(self.agent, steps)
        self.type(prompt)
        self.until(lambda: len(model.turns) >= before + len(steps), "the script to be played")
        if isinstance(steps[-1], Say):
            self.expect(r"\W+".join(re.findall(r"[^\W_]+", steps[-1].text)[-5:]))
        self.settle()
        return model.turns[before:]

    def quit(self):
        """Leave as a user does, so that the agent's exit hooks run."""
        self.type(self.agent.quit_command)
        wait_for(lambda: self.process.returncode is not None, "the agent to quit", details=self._describe)
        assert self.process.returncode == 0, self._describe()

    def close(self):
        self.process.kill()
        if not self._closed:
            self._closed = True
            self._reader.join(10)
            os.close(self._fd)
            self.process.log.with_suffix(".screen").write_text(self.screen, encoding="utf-8")

    def __enter__(self):
        return self

    def __exit__(self, error, *_):
        try:
            if not error and self.process.returncode is None:
                self.quit()
        finally:
            self.close()
