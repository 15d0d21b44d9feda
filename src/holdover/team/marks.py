"""What was said of a session's thread, on its way between machines. For each session the later word holds."""

from holdover.store import loops, threads
from holdover.store.clean import scrub
from holdover.store.database import Database
from holdover.store.sessions import Stored
from holdover.team import portable


def of_session(db: Database, stored: Stored) -> portable.ThreadMarks | None:
    own = threads.marks(db, threads.key(stored))
    return portable.ThreadMarks.model_validate(vars(own)) if own.changed else None


def take(db: Database, stored: Stored, new: portable.Session, *, was_dismissed: bool | None = None) -> bool:
    """Returns whether anything changed. `was_dismissed` is what the copy said that `new` has replaced."""
    own = threads.marks(db, threads.key(stored))
    is_later = new.marked > own.changed
    if is_later and (theirs := new.thread_marks):
        title = " ".join(scrub(theirs.title or "").split())[: threads.LONGEST_TITLE] or None
        briefed_on = theirs.briefed_on or own.briefed_on
        threads.save_marks(
            db, threads.Marks(own.session, theirs.changed, title, theirs.follows, briefed_on, theirs.reopened)
        )
    if was_dismissed is not None and (new.owner or new.marked == own.changed):
        counts = new.dismissed != was_dismissed  # or else what the user decided here stands
    else:  # the dismissals of 0.2.0 have no time
        counts = is_later or (new.dismissed and not own.changed)
    is_dismissed = loops.filed(db, stored)[0] == "dismissed"
    # A dismissal, and the lack of one, say nothing of what has happened since.
    if not counts or new.dismissed == is_dismissed or new.ended < stored.ended:
        return is_later
    loops.set_state(db, stored, "dismissed" if new.dismissed else "open")
    return True


def laid_over(theirs: portable.Session, ours: portable.Session) -> portable.Session:
    """Another machine's record of a session, with this machine's marks."""
    dismissed = ours.dismissed if ours.ended >= theirs.ended else theirs.dismissed
    return theirs.model_copy(update={"thread_marks": ours.thread_marks, "dismissed": dismissed})
