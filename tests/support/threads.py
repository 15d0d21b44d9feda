"""Two pieces of work in one project: one over two sessions, and one that waits for an answer."""

from types import SimpleNamespace

GOAL = "Move the Stripe webhooks onto a queue. Don't change the payments table."
QUESTION = "Should the invoice footer be grey or black?"


def two_threads(home, cwd):
    first = home.claude(cwd, ago=9000).prompt(GOAL).edit("worker.py")
    first.reply("LISTEN/NOTIFY does not work through pgbouncer. The worker is in place.")
    second = home.codex(cwd, ago=7000).prompt("continue").edit("retry.py").reply("Retries are in place.")
    other = home.claude(cwd, ago=5000).prompt("New task: restyle the invoice footer").edit("footer.css")
    other.reply(QUESTION)
    return SimpleNamespace(first=first, second=second, other=other)


def call(home, method, *arguments, **options):
    with home.library() as holdover:
        holdover.sync()
        return getattr(holdover, method)(*arguments, **options)


def grouped(home):
    return [thread.sessions for thread in call(home, "threads")]


def in_chat(home, chat, session, prompt):
    with home.library() as holdover:
        for kind, text in (("prompt", prompt), ("reply", "For which day?")):
            holdover.record(session, kind, text, agent="bot", chat=chat)
