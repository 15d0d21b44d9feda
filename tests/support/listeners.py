"""Real servers on loopback that record the notifications they get."""

import email
import email.policy
import json
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller

PASSWORD = "s3same-0pen"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        web = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        message, who = body.get("message") or body["text"], self.path.strip("/")
        web.asked.set()
        web.answering.wait(60)
        time.sleep(web.delay)
        taken = web.up and not web.refuses(who, message)
        if taken:
            web.received.append((who, message))
        self.send_response(200 if taken else 503)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


class Web(ThreadingHTTPServer):
    """Takes Apprise's json://. It refuses while not `up`, and hangs while `answering` is cleared."""

    def __init__(self, listener=None):
        super().__init__(("127.0.0.1", 0), Handler, bind_and_activate=not listener)
        if listener:
            self.socket.close()
            self.socket = listener
        self.received, self.up, self.delay = [], True, 0
        self.refuses = lambda who, message: False
        self.asked, self.answering = threading.Event(), threading.Event()
        self.answering.set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.answering.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Senders are killed on purpose."""

    def url(self, who):
        return f"json://bot:{PASSWORD}@127.0.0.1:{self.socket.getsockname()[1]}/{who}"

    def of(self, who):
        return [message for path, message in self.received if path == who]


class Mail:
    def __enter__(self):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.received, self.full = [], set()
        self._server = Controller(self, "127.0.0.1", self.port, server_hostname="localhost", ready_timeout=60)
        self._server.start()
        return self

    def __exit__(self, *_):
        self._server.stop()

    async def handle_DATA(self, server, session, envelope):
        if self.full.intersection(envelope.rcpt_tos):
            return "452 Mailbox full"
        body = email.message_from_bytes(envelope.content, policy=email.policy.default).get_body(["plain"])
        self.received += [(address, body.get_content().strip()) for address in envelope.rcpt_tos]
        return "250 OK"

    def url(self, address):
        return f"mailto://127.0.0.1:{self.port}?smtp=127.0.0.1&from=bot@example.com&to={address}&format=text"
