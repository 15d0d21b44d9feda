"""A stand-in for the background model: an endpoint that records each request, and answers from a file."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

VARIABLE = "JUDGED_SESSION"  # Holdover sends it as the key, which tells the endpoint whose request this is
NOTHING = '{"findings": []}'


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        session = self.headers["Authorization"].removeprefix("Bearer ")
        messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        system, question = (message["content"] for message in messages)
        self.server.asked[session] = system, question
        content = self.server.answer_to(session, question)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": content}}]}).encode())

    def log_message(self, *_):
        pass


class Model(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.asked = folder, {}
        self.settings = (
            f'[keep.model]\nbase_url = "http://127.0.0.1:{self.server_port}/v1"\nname = "files"\n'
            f'key_env = "{VARIABLE}"\ndaily_calls = 10000\n'
        )

    def answer(self, session):
        path = self.folder / "answers" / f"{session}.json"
        return path.read_text(encoding="utf-8") if path.exists() else None

    def answer_to(self, session, question):
        """Memories get new ids in each run, so the ids that the model saw are changed into this run's."""
        answer = self.answer(session) or NOTHING
        ids = {memory["text"]: memory["id"] for memory in json.loads(question)["known"]}
        for path in self.folder.glob(f"requests/*/{session}.json"):
            for memory in json.loads(path.read_text(encoding="utf-8"))["known"]:
                answer = answer.replace(f'"{memory["id"]}"', json.dumps(ids.get(memory["text"])))
        return answer


@contextmanager
def serving(folder):
    with Model(folder) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        try:
            yield model
        finally:
            model.shutdown()
