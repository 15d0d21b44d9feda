"""What is said when a query does not single out one session."""

from __future__ import annotations

from collections.abc import Iterator

from holdover.brief import budget
from holdover.brief.compose import Options
from holdover.brief.wording import Wording, ago, shorten
from holdover.find.present import Presenter
from holdover.find.search import hits
from holdover.find.search.decide import Decision, Work
from holdover.model import Brief, Session
from holdover.redact import redact
from holdover.store import sessions
from holdover.store.database import Database

NEEDS_SOURCE = (
    "Which one do you mean? The request points at something, but names nothing to look for.\n"
    "Give the screenshot's path, the URL, the repository or the app's name, or a few words about the work."
)
NONE = "No session matches that. Try a file name, a URL, a branch or an error's text, or `holdover search`."
HOW_TO_CHOOSE = "Choose one with --session ID, or add a file name, a URL or a branch that sets it apart."


def question_back(presenter: Presenter, decision: Decision, options: Options, home: str) -> Brief:
    shown = [presenter.session(work.latest) for work in decision.works]
    missing = decision.ranking.missing if decision.ranking else []
    notes = [redact(f"No session names {shorten(anchor.text, 120)}.") for anchor in missing] + options.notes
    if decision.outcome == "ambiguous":
        opening = "Which session do you mean?" if shown[1:] else "Is this the session? It fits only in part."
        rows = [budget.fixed("", "", 0, opening)]
        for place, (work, session) in enumerate(zip(decision.works, shown, strict=True), 1):
            rows += _candidate(place, decision, work, session, Wording(session.cwd, home))
        rows.append(budget.fixed(" ", "", 12, HOW_TO_CHOOSE))
    else:
        rows = [budget.fixed("", "", 0, NONE if decision.outcome == "none" else NEEDS_SOURCE)]
    rows += [budget.fixed(" ", "", 13, note) for note in notes]
    text = budget.fit(rows, options.budget)
    return Brief(decision.outcome, candidates=shown, notes=notes, behind=options.behind, text=text)


def about_match(db: Database, decision: Decision) -> list[str]:
    """Notes for a session that was found, but not by quite what was asked for."""
    (work,) = decision.works
    notes = [
        redact(f"No session names {anchor.text}; this one names {form.text}.")
        for anchor, form in (decision.ranking.found if decision.ranking else ())
        if form is not anchor
    ]
    if work.matched is not work.latest:
        earlier = sessions.short_id(db, work.matched)
        notes.append(f"The query fits session {earlier}; this later one carried the same work on.")
    return notes


def _candidate(
    place: int, decision: Decision, work: Work, session: Session, wording: Wording
) -> Iterator[budget.Row]:
    """What tells it from the others: its title, where and when it ran, and the words that matched."""
    title = shorten(wording.plain(session.title), 70)
    yield budget.fixed("", "candidates", 10 + place / 10, f"  {place}. {session.short_id}  {title}")
    state = "unfinished" if work.latest.unfinished else None
    facts = (
        session.cwd and wording.folder(session.cwd),
        session.branch,
        session.agent,
        ago(work.latest.ended),
    )
    yield budget.fixed("", "", 20 + place, "     " + " · ".join(filter(None, (*facts, state))))
    if decision.ranking and work.match:
        at, words = hits.snippet(decision.ranking, work.match)
        cited = f"  #{at}" if at and work.matched is work.latest else ""
        if words.rstrip(".?!") != session.title.rstrip(".?!"):
            yield budget.fixed("", "", 30 + place, f"     {wording.plain(words)}{cited}")
