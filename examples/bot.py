"""A home-made bot that records its chat, follows the reset policy, and is briefed after each reset.

    python examples/bot.py

Type messages, one a line; /reset resets by hand. `answer` stands in for your model.
"""

import sys
import uuid

from holdover import Holdover

NAME, CHAT = "example-bot", "terminal"


def answer(context: list[str]) -> str:
    return f"Noted, with {len(context)} in context. What comes next?"


class Bot:
    def __init__(self, holdover: Holdover) -> None:
        self.holdover = holdover
        self.session: str | None = None
        self.context: list[str] = []

    def hear(self, text: str) -> None:
        # A bot with an event loop would ask on a timer, and so warn and reset while the chat is quiet.
        due = self.session and self.holdover.reset_due(self.session)
        if text == "/reset" or (due and due.step == "reset"):
            self.reset()
        if text != "/reset":
            self.session = self.session or uuid.uuid4().hex
            self.holdover.record(self.session, "prompt", text, agent=NAME, chat=CHAT)
            self.context.append(text)
            reply = answer(self.context)
            self.holdover.record(self.session, "reply", reply, agent=NAME, chat=CHAT)
            print(reply, flush=True)

    def reset(self) -> None:
        if self.session is None:
            return
        answer([*self.context, self.holdover.notice(self.session)])  # a last chance to save; not shown
        self.holdover.reset(self.session)  # warns the contacts, and keeps the session
        brief = self.holdover.resume(session=self.session)
        self.session, self.context = None, [brief.text]
        self.holdover.fire_flags(agent=NAME, chat=CHAT)  # "Back online"
        print(f"The context was reset. It now holds:\n{brief.text}", flush=True)


def main() -> None:
    with Holdover() as holdover:
        bot = Bot(holdover)
        for line in filter(None, map(str.strip, sys.stdin)):
            bot.hear(line)


if __name__ == "__main__":
    main()
