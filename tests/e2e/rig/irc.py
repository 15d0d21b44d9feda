"""The least of an IRC server that a chat gateway needs, so that several people can write to one bot."""

import select

from .waiting import wait_for

NICK = "bot"


class Irc:
    def __init__(self, listener):
        self.port = listener.getsockname()[1]
        self._listener, self._bot, self._heard = listener, None, b""

    def welcome(self, process):
        """Wait for the gateway to connect and join its channel."""
        process.until(lambda: select.select([self._listener], [], [], 0)[0], "the gateway to connect")
        self._bot = self._listener.accept()[0]
        self._expect("USER ")
        self._send(f":irc 001 {NICK} :Welcome")
        self._expect("JOIN ")

    def write(self, person, text, reply):
        """Send a direct message, and wait for one to that person that holds `reply`."""
        self._heard = b""
        self._send(f":{person}!{person}@localhost PRIVMSG {NICK} :{text}")
        self._expect(f"PRIVMSG {person} ", reply)

    def _send(self, line):
        self._bot.sendall(f"{line}\r\n".encode())

    def _expect(self, *parts):
        def heard():
            if select.select([self._bot], [], [], 0)[0]:
                self._heard += self._bot.recv(65536)
            return any(all(part.encode() in line for part in parts) for line in self._heard.splitlines())

        wait_for(heard, f"a line with {parts}", details=lambda: repr(self._heard))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for each in filter(None, (self._bot, self._listener)):
            each.close()
