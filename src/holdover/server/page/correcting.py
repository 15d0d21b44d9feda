"""What can be done to a thread on the page, and how that is taken back."""

from holdover.api import Holdover
from holdover.api.work_threads import standing_session
from holdover.errors import HoldoverError
from holdover.server.page.outcomes import Outcome, Undo
from holdover.server.page.request import PageRequest, thread_url
from holdover.store import linker, loops, sessions, threads
from holdover.store.viewer import UNRESTRICTED


def change(page: PageRequest) -> Outcome:
    action = page.choice("do", "done", "reopen", "rename", "join", "split")
    holdover, named = page.holdover, [page.text("id"), *([page.text("other")] if action == "join" else [])]
    undo = _as_they_are(page, named)
    if action == "done":
        holdover.finish_thread(named[0])
        return Outcome("Marked done, until it has new activity.", undo)
    if action == "reopen":
        holdover.reopen_thread(named[0])
        return Outcome("Reopened.", undo)
    if action == "rename":
        holdover.rename_thread(named[0], page.text("title"))
        return Outcome("Renamed.", undo)
    if action == "join":
        joined = holdover.join_threads(*named)
        return Outcome(
            f"Joined. The thread has {len(joined.sessions)} sessions.", undo, thread_url(joined.id)
        )
    return Outcome(f"“{holdover.split_thread(named[0]).title}” is now a thread of its own.", undo)


def change_note(page: PageRequest) -> Outcome:
    if page.choice("do", "add", "forget") == "forget":
        page.holdover.forget_note(page.text("note"))
        return Outcome("Forgotten.")
    restore = _as_they_are(page, [page.text("id")])  # a note with a step opens its thread
    note = page.holdover.add_note(
        page.text("text"),
        next=page.text("next"),
        decided=page.text("decided").splitlines(),
        dead_ends=page.text("dead_ends").splitlines(),
        open=page.text("open").splitlines(),
        session=page.text("id"),
        author="user",
    )

    def undo(holdover: Holdover) -> None:
        restore(holdover)
        holdover.forget_note(note.id)

    return Outcome("Noted. It leads this thread's brief.", undo)


def _as_they_are(page: PageRequest, named: list[str]) -> Undo:
    """What puts back all that the user has said of these threads until now."""
    db, viewer = page.db, page.viewer
    heads = [standing_session(db, viewer, threads.find(db, viewer, name)) for name in named]
    members = [stored for head in heads for stored in threads.members(db, viewer, head)]
    numbers = list({stored.number for stored in members})
    marks = [threads.marks(db, threads.key(stored)) for stored in members]
    states = [(head, loops.filed(db, head)[0]) for head in heads]

    def undo(holdover: Holdover) -> None:
        db = holdover.context.db
        with db.writing(durably=True):
            now = {each.number: each for each in sessions.by_numbers(db, UNRESTRICTED, numbers)}
            if len(now) < len(numbers):
                raise HoldoverError("this cannot be undone: one of its sessions has been forgotten since")
            for old in marks:
                threads.mark(db, old.session, title=old.title, follows=old.follows, reopened=old.reopened)
            linker.catch_up(db)
            for head, state in states:
                if now[head.number].ended == head.ended:  # new activity has the last word
                    loops.set_state(db, head, state)

    return undo
